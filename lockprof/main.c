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
#include "contention.h"

/* Serialises every change of state, and readers against them. */
DEFINE_MUTEX(lockprof_mutex);

struct lp_span lockprof_span, lockprof_kernel_span;

unsigned int lockprof_max_names __read_mostly;
unsigned int lockprof_max_sites __read_mostly;
unsigned int lockprof_max_objects __read_mostly;

DEFINE_STATIC_KEY_FALSE(lockprof_enabled);
EXPORT_SYMBOL_GPL(lockprof_enabled);

static bool probing;

static int apply_kernel(struct lp_param *param, unsigned int value);

static struct lp_param kernel = { .max = 1, .lock = &lockprof_mutex, .apply = apply_kernel };
module_param_cb(kernel, &lp_param_ops, &kernel, 0644);
MODULE_PARM_DESC(kernel, "1 also counts the waits on every lock of the kernel (default 0)");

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

bool lockprof_wants_kernel(void)
{
	return kernel.value;
}

/* On return from stopping, no CPU is writing figures any more. */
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
	int err = set_probing(kernel.value);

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
	return set_probing(value && lockprof_span.running);
}

static void clear(void)
{
	bool running = lockprof_span.running;

	run(false);
	lockprof_record_clear();
	lockprof_objects_clear();
	lockprof_side_clear();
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

	err = lockprof_cpus_init();
	if (err)
		return err;
	err = lockprof_registry_init();
	if (err)
		goto exit_cpus;
	err = lockprof_objects_init();
	if (err)
		goto exit_registry;
	err = lockprof_record_init();
	if (err)
		goto exit_objects;
	err = lockprof_side_init();
	if (err)
		goto exit_record;
	register_module_notifier(&module_notifier);
	err = lp_life_begin(&life);
	if (err)
		goto exit_contention;
	err = lockprof_sysrq_init();
	if (err)
		goto end_life;
	err = lockprof_debugfs_init();
	if (err)
		goto exit_sysrq;
	return 0;

exit_sysrq:
	lockprof_sysrq_exit();
end_life:
	lp_life_end(&life);
exit_contention:
	unregister_module_notifier(&module_notifier);
	lockprof_contention_free();
	lockprof_side_exit();
exit_record:
	lockprof_record_exit();
exit_objects:
	lockprof_objects_exit();
exit_registry:
	lockprof_registry_exit();
exit_cpus:
	lockprof_cpus_exit();
	return err;
}
module_init(lockprof_init);

static void __exit lockprof_exit(void)
{
	lockprof_debugfs_exit();
	lockprof_sysrq_exit();
	lp_life_end(&life);
	unregister_module_notifier(&module_notifier);
	lockprof_contention_free();
	lockprof_side_exit();
	lockprof_record_exit();
	lockprof_objects_exit();
	lockprof_registry_exit();
	lockprof_cpus_exit();
}
module_exit(lockprof_exit);

MODULE_DESCRIPTION("Lock hold and wait statistics for POWER LPARs");
MODULE_LICENSE("GPL");
MODULE_VERSION(LPARPROF_VERSION);
