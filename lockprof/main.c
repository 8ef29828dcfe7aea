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

static struct dentry *directory;
static bool probing;

module_param_cb(sysrq, &lockprof_sysrq_ops, NULL, 0644);
MODULE_PARM_DESC(sysrq, "the SysRq letter that prints the worst locks, or off (default y)");

static int check_limit(struct lp_param *param, unsigned int value)
{
	if (value >= 16 && is_power_of_2(value))
		return 0;
	pr_err("%u is not a limit: that must be a power of two, and 16 at least\n", value);
	return -EINVAL;
}

/* At their largest, the number of every row still fits in 16 bits. */
static struct lp_param max_names = {
	.value = 256, .max = 4096, .lock = &lockprof_mutex, .apply = check_limit,
};

module_param_cb(max_names, &lp_param_ops, &max_names, 0444);
MODULE_PARM_DESC(max_names, "room for names of locks (default 256)");

static struct lp_param max_sites = {
	.value = 1024, .max = 16384, .lock = &lockprof_mutex, .apply = check_limit,
};

module_param_cb(max_sites, &lp_param_ops, &max_sites, 0444);
MODULE_PARM_DESC(max_sites, "room for call sites (default 1024)");

static struct lp_param max_objects = {
	.value = 512, .max = 32768, .lock = &lockprof_mutex, .apply = check_limit,
};

module_param_cb(max_objects, &lp_param_ops, &max_objects, 0444);
MODULE_PARM_DESC(max_objects, "room for the locks of registered objects (default 512)");

/* Start or stop recording.  Once it has stopped, no CPU is writing figures any more. */
static void run(bool running)
{
	if (running == lockprof_span.running)
		return;
	if (running) {
		lp_span_run(&lockprof_span, true);
		lp_span_run(&lockprof_kernel_span, probing);
		lockprof_set_epoch(mftb());
	} else {
		lockprof_set_epoch(LOCKPROF_STOPPED);
		synchronize_rcu();
		lp_span_run(&lockprof_kernel_span, false);
		lp_span_run(&lockprof_span, false);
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
	lp_span_run(&lockprof_kernel_span, probing && lockprof_span.running);
	return err;
}

static int start(void)
{
	int err = set_probing(lockprof_wants_kernel);

	if (err)
		return err;
	/* Sites are patched one by one, so holds count only from when all of them are. */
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

static int apply_kernel(struct lp_param *param, unsigned int value)
{
	int err = set_probing(value && lockprof_span.running);

	if (!err)
		lockprof_wants_kernel = value;
	return err;
}

static struct lp_param kernel = { .max = 1, .lock = &lockprof_mutex, .apply = apply_kernel };
module_param_cb(kernel, &lp_param_ops, &kernel, 0644);
MODULE_PARM_DESC(kernel, "1 also counts the waits on every lock of the kernel (default 0)");

static void clear(void)
{
	bool running = lockprof_span.running;

	run(false);
	lockprof_figures_clear();
	lockprof_objects_clear();
	lockprof_holds_clear();
	lockprof_waits_clear();
	lockprof_contention_clear();
	lockprof_probes_clear();
	lp_span_reset(&lockprof_span);
	lp_span_reset(&lockprof_kernel_span);
	run(running);
}

static int begin(bool enable)
{
	return enable ? start() : 0;
}

static const struct lp_life_ops life_ops = {
	.begin = begin,
	.start = start,
	.stop = stop,
	.clear = clear,
};

static struct lp_life life = {
	.ops = &life_ops,
	.span = &lockprof_span,
	.enable = LP_LIFE_ENABLE(&lockprof_mutex),
	.reset = LP_LIFE_RESET(&lockprof_mutex),
};

module_param_cb(enable, &lp_param_ops, &life.enable, 0644);
MODULE_PARM_DESC(enable, "0 stops all counting and keeps the figures (default 1)");
module_param_cb(reset, &lp_param_ops, &life.reset, 0644);
MODULE_PARM_DESC(reset, "write 1 to zero the figures");

static int on_module(struct notifier_block *block, unsigned long state, void *mod)
{
	lockprof_caller_forget_modules();
	if (state == MODULE_STATE_GOING)
		lockprof_objects_orphan(mod);
	if (lp_module_retires(state)) {
		mutex_lock(&lockprof_mutex);
		lockprof_contention_retire(mod, state);
		mutex_unlock(&lockprof_mutex);
	}
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

/* Each of these copes with an init that failed or never ran. */
static void free_memory(void)
{
	lockprof_contention_clear();
	lockprof_waits_free();
	lockprof_holds_exit();
	lockprof_objects_exit();
	lockprof_registry_exit();
	lockprof_figures_exit();
}

static int __init lockprof_init(void)
{
	int err;

	if (!firmware_has_feature(FW_FEATURE_LPAR)) {
		pr_err("this machine is not an LPAR\n");
		return -ENODEV;
	}
	lockprof_max_names = max_names.value;
	lockprof_max_sites = max_sites.value;
	lockprof_max_objects = max_objects.value;
	lp_span_init(&lockprof_span);
	lockprof_preemption_init();

	err = lockprof_figures_init() ?: lockprof_registry_init() ?: lockprof_objects_init() ?:
	      lockprof_holds_init();
	if (err)
		goto free;
	register_module_notifier(&module_notifier);
	err = lp_life_begin(&life);
	if (err)
		goto unregister;
	err = lockprof_sysrq_init();
	if (err)
		goto end_life;
	directory = lockprof_debugfs_create();
	err = PTR_ERR_OR_ZERO(directory);
	if (!err)
		return 0;

	lockprof_sysrq_exit();
end_life:
	lp_life_end(&life);
unregister:
	unregister_module_notifier(&module_notifier);
free:
	free_memory();
	return err;
}
module_init(lockprof_init);

static void __exit lockprof_exit(void)
{
	debugfs_remove(directory);
	lockprof_sysrq_exit();
	lp_life_end(&life);
	unregister_module_notifier(&module_notifier);
	free_memory();
}
module_exit(lockprof_exit);

MODULE_DESCRIPTION("Lock hold and wait statistics for POWER LPARs");
MODULE_LICENSE("GPL");
MODULE_VERSION(LPARPROF_VERSION);
