// SPDX-License-Identifier: GPL-2.0-only
/*
 * lockprof: which lock, held how long, waited for by whom.
 *
 * This file has the parameters, and the order in which things start and stop.
 */
#include <linux/module.h>
#include <asm/firmware.h>

#include "lib/life.h"
#include "lib/symbol.h"
#include "caller.h"
#include "contention.h"
#include "debugfs.h"
#include "holds.h"
#include "objects.h"
#include "preemption.h"
#include "probes.h"
#include "registry.h"
#include "sysrq.h"
#include "waits.h"

static bool probing;

MODULE_PARM_DESC(enable, "0 stops all counting and keeps the figures (default 1)");

module_param_cb(sysrq, &lockprof_sysrq_ops, NULL, 0644);
MODULE_PARM_DESC(sysrq, "the SysRq letter that prints the worst locks, or off (default y)");

static int check_limit(unsigned int value)
{
	if (value >= 16 && is_power_of_2(value))
		return 0;
	pr_err("%u is not a limit: that must be a power of two, and 16 at least\n", value);
	return -EINVAL;
}

/* At their largest, the number of every row still fits in 16 bits. */
LP_PARAM(max_names, 0444, .value = 256, .max = 4096, .apply = check_limit);
MODULE_PARM_DESC(max_names, "room for names of locks (default 256)");

LP_PARAM(max_sites, 0444, .value = 1024, .max = 16384, .apply = check_limit);
MODULE_PARM_DESC(max_sites, "room for call sites (default 1024)");

LP_PARAM(max_objects, 0444, .value = 512, .max = 32768, .apply = check_limit);
MODULE_PARM_DESC(max_objects, "room for the locks of registered objects (default 512)");

/* Start or stop recording.  Once it has stopped, no CPU is writing figures any more. */
static void run(bool running)
{
	if (running == lp_span.running)
		return;
	if (running) {
		lp_span_run(&lp_span, true);
		lp_span_run(&lockprof_kernel_span, probing);
		lockprof_set_epoch(mftb());
	} else {
		lockprof_set_epoch(LOCKPROF_STOPPED);
		synchronize_rcu();
		lp_span_run(&lockprof_kernel_span, false);
		lp_span_run(&lp_span, false);
	}
}

static int set_probing(bool wanted)
{
	int err = 0;

	if (wanted && !probing)
		err = lockprof_probes_attach();
	else if (!wanted && probing)
		lockprof_probes_detach();
	if (!err)
		probing = wanted;
	lp_span_run(&lockprof_kernel_span, probing && lp_span.running);
	return err;
}

static int start(void)
{
	int err = set_probing(lockprof_wants_kernel);

	if (err)
		return err;
	/* The jump labels are patched one by one, so start the epoch after the last of them. */
	static_branch_enable(&lockprof_enabled);
	run(true);
	return 0;
}

static void stop(void)
{
	run(false);
	static_branch_disable(&lockprof_enabled);
	set_probing(false);
}

static int apply_kernel(unsigned int value)
{
	int err = set_probing(value && lp_span.running);

	if (!err)
		lockprof_wants_kernel = value;
	return err;
}

LP_PARAM(kernel, 0644, .max = 1, .apply = apply_kernel);
MODULE_PARM_DESC(kernel, "1 also counts the waits on every lock of the kernel (default 0)");

static void clear(void)
{
	bool running = lp_span.running;

	run(false);
	lockprof_figures_clear();
	lockprof_objects_clear();
	lockprof_holds_clear();
	lockprof_waits_clear();
	lockprof_contention_clear();
	lockprof_probes_clear();
	lp_span_reset(&lp_span);
	lp_span_reset(&lockprof_kernel_span);
	run(running);
}

static int begin(bool enable)
{
	return enable ? start() : 0;
}

static int on_module(struct notifier_block *block, unsigned long state, void *mod)
{
	lockprof_caller_forget_modules();
	if (state == MODULE_STATE_GOING)
		lockprof_objects_orphan(mod);
	if (lp_module_retires(state)) {
		mutex_lock(&lp_mutex);
		lockprof_contention_retire(mod, state);
		mutex_unlock(&lp_mutex);
	}
	return NOTIFY_DONE;
}

static const struct lp_life_ops life_ops = {
	.begin = begin,
	.start = start,
	.stop = stop,
	.clear = clear,
	.on_module = on_module,
};

static const struct lp_step steps[] = {
	{ .undo = lockprof_free_all },
	{ .run = lp_areas_init, .undo = lp_areas_exit },
	{ .run = lockprof_figures_init },
	{ .run = lockprof_registry_init },
	{ .run = lockprof_objects_init },
	{ .run = lockprof_holds_init, .undo = lockprof_holds_exit },
	{ .undo = lockprof_contention_clear },
	{ .run = lp_life_begin, .undo = lp_life_end },
	{ .run = lockprof_sysrq_init, .undo = lockprof_sysrq_exit },
	{ .run = lockprof_debugfs_init, .undo = lp_tables_remove },
};

static int __init lockprof_init(void)
{
	if (!firmware_has_feature(FW_FEATURE_LPAR)) {
		pr_err("this machine is not an LPAR\n");
		return -ENODEV;
	}
	lockprof_max_names = max_names_param.value;
	lockprof_max_sites = max_sites_param.value;
	lockprof_max_objects = max_objects_param.value;
	lockprof_preemption_init();
	return lp_load(&life_ops, steps, ARRAY_SIZE(steps));
}
module_init(lockprof_init);

static void __exit lockprof_exit(void)
{
	lp_steps_undo(steps, ARRAY_SIZE(steps));
}
module_exit(lockprof_exit);

MODULE_DESCRIPTION("Lock hold and wait statistics for POWER LPARs");
MODULE_LICENSE("GPL");
MODULE_VERSION(LPARPROF_VERSION);
