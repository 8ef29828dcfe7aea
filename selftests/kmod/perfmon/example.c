// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/string.h>
#include <perfmon.h>

static struct perfmon_context *ctx;
static atomic_t ticks;
static char page[4096];

static void on_tick(struct perfmon_event *event, struct pt_regs *regs, void *data)
{
	atomic_inc(data);
}

static int __init example_init(void)
{
	struct perfmon_event *instructions, *clock;
	struct perfmon_region *wipe;
	struct perfmon_mark mark;
	u64 count;
	int err, i;

	ctx = perfmon_create_context("example");
	if (IS_ERR(ctx))
		return PTR_ERR(ctx);
	instructions = perfmon_add_event(ctx, "instructions:k", NULL, NULL);
	clock = perfmon_add_event(ctx, "cpu-clock:freq=100", on_tick, &ticks);
	wipe = perfmon_create_region(ctx, "wipe");
	err = PTR_ERR_OR_ZERO(instructions) ?: PTR_ERR_OR_ZERO(clock) ?: PTR_ERR_OR_ZERO(wipe);
	err = err ?: perfmon_start(ctx);

	for (i = 0; !err && i < 100; i++) {
		perfmon_region_begin(wipe, &mark);
		memzero_explicit(page, sizeof(page));
		perfmon_region_end(wipe, &mark);
	}

	err = err ?: perfmon_read(instructions, &count);
	if (err)
		perfmon_destroy_context(ctx);
	else
		pr_info("example: %llu instructions on all CPUs\n", count);
	return err;
}
module_init(example_init);

static void __exit example_exit(void)
{
	perfmon_destroy_context(ctx);
	pr_info("example: %d ticks\n", atomic_read(&ticks));
}
module_exit(example_exit);

MODULE_DESCRIPTION("An example of perfmon.h");
MODULE_LICENSE("GPL");
