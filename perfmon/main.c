// SPDX-License-Identifier: GPL-2.0-only
/*
 * perfmon: PMU counters and sampling handlers for kernel code, by event name.
 *
 * This file has the parameters, and the order in which things start and stop.
 */
#include <linux/module.h>

#include "lib/life.h"
#include "lib/preemptible.h"
#include "attribution.h"
#include "debugfs.h"
#include "function.h"
#include "names.h"
#include "probe.h"
#include "sampler.h"
#include "turns.h"

#define MAX_LIST	4000
#define EMPTY_LIST	"none"

static void stop(void)
{
	struct perfmon_context *ctx;

	perfmon_functions_detach();
	lp_span_run(&lp_span, false);
	list_for_each_entry(ctx, &perfmon_contexts, node)
		perfmon_counters_close(ctx);
	perfmon_attribution_run();
}

static int start(void)
{
	struct perfmon_context *ctx;
	int err = 0;

	lp_span_run(&lp_span, true);
	perfmon_attribution_run();
	list_for_each_entry(ctx, &perfmon_contexts, node)
		err = err ?: perfmon_counters_open(ctx, ~0UL);
	err = err ?: perfmon_functions_attach();
	if (err) {
		stop();
		return err;
	}
	list_for_each_entry(ctx, &perfmon_contexts, node)
		if (ctx != perfmon_default)
			perfmon_regions_calibrate(ctx);
	perfmon_functions_calibrate();
	return 0;
}

static void clear(void)
{
	struct perfmon_context *ctx;
	struct perfmon_event *event;

	perfmon_functions_poll();
	list_for_each_entry(ctx, &perfmon_contexts, node) {
		/* This comes first, so that regions that are open add nothing afterwards. */
		perfmon_counters_reset(ctx);
		perfmon_regions_reset(ctx);
		for_each_event(event, ctx)
			perfmon_profile_clear(&event->profile);
	}
	memset(perfmon_past_losses, 0, sizeof(perfmon_past_losses));
	lp_ledger_clear(&perfmon_ledger);
	lp_span_reset(&lp_span);
}

MODULE_PARM_DESC(enable, "0 gives up every counter and probe, and keeps the figures (default 1)");

static int apply_sample_detail(unsigned int value)
{
	return lp_phase == LP_LIVE ? perfmon_attribution_set(value) : 0;
}

LP_PARAM(sample_detail, 0644, .max = 1, .apply = apply_sample_detail);
MODULE_PARM_DESC(sample_detail, "1 also keeps samples by task, cgroup and stack");

/* A parameter that is a list.  At insmod the text waits for begin(). */
struct list_param {
	int (*replace)(const char *list);
	char text[MAX_LIST + 1];
};

static int change_list(struct list_param *param, const char *name, const char *text)
{
	int err;

	if (lp_phase == LP_GOING)
		return lp_life_refuse(name);
	if (strnlen(text, MAX_LIST + 1) > MAX_LIST)
		return perfmon_fail(-E2BIG, "%s: longer than %d bytes", name, MAX_LIST);
	if (!text[strspn(text, LP_LIST_SEPARATORS)])
		return perfmon_fail(-EINVAL, "%s: empty; write \"%s\" to clear the list", name,
				    EMPTY_LIST);
	if (sysfs_streq(text, EMPTY_LIST))
		text = "";

	if (lp_phase == LP_LIVE) {
		err = param->replace(text);
		if (err)
			return err;
		perfmon_functions_calibrate();
	}
	strscpy(param->text, skip_spaces(text), sizeof(param->text));
	strim(param->text);
	return 0;
}

static int set_list(const char *text, const struct kernel_param *kp)
{
	int err;

	mutex_lock(&lp_mutex);
	err = change_list(kp->arg, kp->name, text);
	mutex_unlock(&lp_mutex);
	return err;
}

/* The module's parameter lock keeps set_list() out. */
static int get_list(char *buffer, const struct kernel_param *kp)
{
	const struct list_param *param = kp->arg;

	return scnprintf(buffer, PAGE_SIZE, "%s\n", *param->text ? param->text : EMPTY_LIST);
}

static const struct kernel_param_ops list_ops = { .set = set_list, .get = get_list };

static int replace_events(const char *list)
{
	return perfmon_events_replace(perfmon_default, list);
}

static struct list_param events = { .replace = replace_events };
module_param_cb(events, &list_ops, &events, 0600);
MODULE_PARM_DESC(events, "event strings to count, such as cycles,instructions:k; or none");

static struct list_param functions = { .replace = perfmon_functions_replace };
module_param_cb(functions, &list_ops, &functions, 0600);
MODULE_PARM_DESC(functions, "kernel functions to measure with those events; or none");

static int set_function_calls(unsigned int value)
{
	perfmon_function_calls = value;
	return 0;
}

LP_PARAM(function_calls, 0644, .max = 65536, .apply = set_function_calls);
MODULE_PARM_DESC(function_calls,
		 "open calls that each function added from now on can have (0: 1024 + 4 per CPU)");

static int begin(bool enable)
{
	int err;

	lp_span_run(&lp_span, enable);
	err = perfmon_attribution_set(sample_detail_param.value) ?:
	      events.replace(events.text) ?: functions.replace(functions.text);
	if (err)
		stop();
	else
		perfmon_functions_calibrate();
	return err;
}

static const struct lp_life_ops life_ops = {
	.begin = begin,
	.start = start,
	.stop = stop,
	.clear = clear,
	.on_module = perfmon_contexts_on_module,
};

static const struct lp_step steps[] = {
	{ .run = perfmon_names_init },
	{ .run = perfmon_samplers_init, .undo = perfmon_samplers_exit },
	{ .run = perfmon_turns_init, .undo = perfmon_turns_exit },
	{ .run = perfmon_counters_init, .undo = perfmon_counters_exit },
	{ .undo = lp_preemptible_exit },
	{ .run = lp_areas_init, .undo = lp_areas_exit },
	{ .undo = perfmon_profiles_exit },
	{ .run = perfmon_contexts_init, .undo = perfmon_contexts_exit },
	{ .run = perfmon_functions_init, .undo = perfmon_functions_exit },
	{ .run = lp_life_begin, .undo = lp_life_end },
	{ .run = perfmon_debugfs_init, .undo = lp_tables_remove },
};

static int __init perfmon_init(void)
{
	return lp_load(&life_ops, steps, ARRAY_SIZE(steps));
}
module_init(perfmon_init);

static void __exit perfmon_exit(void)
{
	lp_steps_undo(steps, ARRAY_SIZE(steps));
}
module_exit(perfmon_exit);

MODULE_DESCRIPTION("PMU counters and sampling handlers for kernel code");
MODULE_LICENSE("GPL");
MODULE_VERSION(LPARPROF_VERSION);
