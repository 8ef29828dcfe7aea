// SPDX-License-Identifier: GPL-2.0-only
/*
 * perfmon.h as it is without CONFIG_PERFMON.  This loads only if every call
 * answers as promised.
 */
#include <perfmon.h>

static int __init stubs_init(void)
{
	struct perfmon_context *ctx = perfmon_create_context("stubs");
	struct perfmon_event *event = perfmon_add_event(ctx, "cycles", NULL, NULL);
	struct perfmon_region *region = perfmon_create_region(ctx, "stubs");
	struct perfmon_mark mark;
	u64 value = 7, dropped = 1, throttled = 1;
	const long errors[] = {
		PTR_ERR(ctx), PTR_ERR(event), PTR_ERR(region),
		perfmon_add_events(ctx, "cycles", NULL, NULL),
		perfmon_start(ctx), perfmon_stop(ctx),
		perfmon_read(event, &value), perfmon_read_local(event, &value),
	};

	perfmon_defer_samples(ctx);
	perfmon_start_nowait(ctx);
	perfmon_region_begin(region, &mark);
	perfmon_region_end(region, &mark);
	perfmon_stop_nowait(ctx);
	perfmon_sample_hook();
	perfmon_read_losses(event, &dropped, &throttled);
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (errors[i] != -EOPNOTSUPP)
			return -EINVAL;
	if (value != 7 || dropped || throttled || perfmon_get_event(ctx, 0) ||
	    *perfmon_event_string(event) || !*perfmon_last_error(ctx))
		return -EINVAL;
	perfmon_destroy_context(ctx);
	return 0;
}
module_init(stubs_init);

static void __exit stubs_exit(void)
{
}
module_exit(stubs_exit);

MODULE_DESCRIPTION("The stubs of perfmon.h, for tests");
MODULE_LICENSE("GPL");
