// SPDX-License-Identifier: GPL-2.0-only
/*
 * perfmon: PMU counters and sampling handlers for kernel code, by event name.
 *
 * This file has the parameters, and the order in which things start and stop.
 */
#include <linux/module.h>
#include <linux/reboot.h>
#include <lparprof/param.h>

#include "state.h"

#define MAX_LIST	2047
#define EMPTY_LIST	"none"

/* Serialises every change of state, and readers against them. */
DEFINE_MUTEX(perfmon_mutex);

struct lp_span perfmon_span;

/* The last line that perfmon_fail() logged. */
char perfmon_error[PERFMON_ERROR_SIZE];

/* What events and regions that have gone had lost. */
u64 perfmon_past_losses[PERFMON_LOSSES];

static enum { LOADING, LIVE, GOING } phase;

/* Log why a call fails.  Return: @err. */
int perfmon_fail(int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vscnprintf(perfmon_error, sizeof(perfmon_error), format, args);
	va_end(args);
	pr_err("%s\n", perfmon_error);
	return err;
}

int perfmon_no_memory(const char *what)
{
	return perfmon_fail(-ENOMEM, "out of memory for %s", what);
}

static void stop(void)
{
	struct perfmon_context *ctx;

	perfmon_functions_detach();
	lp_span_run(&perfmon_span, false);
	list_for_each_entry(ctx, &perfmon_contexts, node)
		perfmon_counters_close(ctx);
}

static int start(void)
{
	struct perfmon_context *ctx;
	int err = 0;

	lp_span_run(&perfmon_span, true);
	list_for_each_entry(ctx, &perfmon_contexts, node)
		err = err ?: perfmon_counters_open(ctx, ~0UL);
	err = err ?: perfmon_functions_attach();
	if (err) {
		stop();
		return err;
	}
	list_for_each_entry(ctx, &perfmon_contexts, node)
		perfmon_regions_calibrate(ctx);
	return 0;
}

static int refuse_when_going(const char *name)
{
	return perfmon_fail(-ESHUTDOWN, "%s: the module or the machine is shutting down", name);
}

static int apply_enable(unsigned int value)
{
	if (phase == GOING && value)
		return refuse_when_going("enable");
	if (phase != LIVE || value == perfmon_span.running)
		return 0;
	if (value)
		return start();
	stop();
	return 0;
}

static struct lp_param enable = {
	.value = 1, .max = 1, .lock = &perfmon_mutex, .apply = apply_enable,
};

module_param_cb(enable, &lp_param_ops, &enable, 0644);
MODULE_PARM_DESC(enable, "0 gives up every counter and probe, and keeps the figures (default 1)");

static int apply_reset(unsigned int value)
{
	struct perfmon_context *ctx;

	if (phase != LIVE || !value)
		return 0;
	perfmon_functions_poll();
	list_for_each_entry(ctx, &perfmon_contexts, node) {
		for (int slot = 0; slot < PERFMON_MAX_EVENTS; slot++)
			if (ctx->events[slot])
				perfmon_profile_clear(ctx->events[slot]);
		/* This spoils the regions that are open, before their figures go. */
		perfmon_counters_reset(ctx);
		perfmon_regions_reset(ctx);
	}
	memset(perfmon_past_losses, 0, sizeof(perfmon_past_losses));
	lp_span_reset(&perfmon_span);
	return 0;
}

static struct lp_param reset = {
	.max = 1, .trigger = true, .lock = &perfmon_mutex, .apply = apply_reset,
};

module_param_cb(reset, &lp_param_ops, &reset, 0644);
MODULE_PARM_DESC(reset, "write 1 to zero the figures");

/* A parameter that is a list.  At insmod the text waits for go_live(). */
struct list_param {
	int (*replace)(const char *list);
	char text[MAX_LIST + 1];
};

static int change_list(struct list_param *param, const char *name, const char *text)
{
	const char *rest = text;
	struct perfmon_text first;
	int err;

	if (phase == GOING)
		return refuse_when_going(name);
	if (strnlen(text, MAX_LIST + 1) > MAX_LIST)
		return perfmon_fail(-E2BIG, "%s: longer than %d bytes", name, MAX_LIST);
	if (!perfmon_list_next(&rest, &first))
		return perfmon_fail(-EINVAL, "%s: empty; write \"%s\" to clear the list", name,
				    EMPTY_LIST);
	if (sysfs_streq(text, EMPTY_LIST))
		text = "";

	if (phase == LIVE) {
		err = param->replace(text);
		if (err)
			return err;
		perfmon_regions_calibrate(perfmon_default);
	}
	strscpy(param->text, skip_spaces(text), sizeof(param->text));
	strim(param->text);
	return 0;
}

static int set_list(const char *text, const struct kernel_param *kp)
{
	int err;

	mutex_lock(&perfmon_mutex);
	err = change_list(kp->arg, kp->name, text);
	mutex_unlock(&perfmon_mutex);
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

static void stop_for_good(void)
{
	mutex_lock(&perfmon_mutex);
	stop();
	WRITE_ONCE(enable.value, 0);
	phase = GOING;
	mutex_unlock(&perfmon_mutex);
}

/* kexec brings offline CPUs back, which must not get counters that outlive us. */
static int on_reboot(struct notifier_block *nb, unsigned long action, void *unused)
{
	stop_for_good();
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

static int __init go_live(void)
{
	int err;

	mutex_lock(&perfmon_mutex);
	lp_span_run(&perfmon_span, enable.value);
	err = events.replace(events.text) ?: functions.replace(functions.text);
	if (!err)
		perfmon_regions_calibrate(perfmon_default);
	phase = err ? GOING : LIVE;
	mutex_unlock(&perfmon_mutex);
	return err;
}

static int __init perfmon_init(void)
{
	int err;

	lp_span_init(&perfmon_span);
	err = perfmon_names_init() ?: perfmon_sample_init();
	if (err)
		return err;
	err = perfmon_counters_init();
	if (err)
		goto exit_sample;
	err = perfmon_contexts_init();
	if (err)
		goto exit_counters;
	err = go_live() ?: perfmon_debugfs_init();
	if (err)
		goto exit_contexts;
	register_reboot_notifier(&reboot_notifier);
	return 0;

exit_contexts:
	stop_for_good();
	perfmon_contexts_exit();
	perfmon_profiles_exit();
exit_counters:
	perfmon_counters_exit();
exit_sample:
	perfmon_sample_exit();
	return err;
}
module_init(perfmon_init);

static void __exit perfmon_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	perfmon_debugfs_exit();
	stop_for_good();
	perfmon_contexts_exit();
	perfmon_profiles_exit();
	perfmon_counters_exit();
	perfmon_sample_exit();
}
module_exit(perfmon_exit);

MODULE_DESCRIPTION("PMU counters and sampling handlers for kernel code");
MODULE_LICENSE("GPL");
MODULE_VERSION(LPARPROF_VERSION);
