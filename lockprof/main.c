// SPDX-License-Identifier: GPL-2.0-only
/*
 * lockprof: which lock, held how long, waited for by whom.
 *
 * This file has the parameters, and the order in which things start and stop.
 */
#include <linux/module.h>
#include <linux/reboot.h>
#include <asm/firmware.h>
#include <lparprof/param.h>
#include <lparprof/symbol.h>

#include "contention.h"

/* Serialises every change of state, and readers against them. */
DEFINE_MUTEX(lockprof_mutex);

struct lp_span lockprof_span, lockprof_kernel_span;

unsigned int lockprof_max_names __read_mostly;
unsigned int lockprof_max_sites __read_mostly;
unsigned int lockprof_max_objects __read_mostly;

DEFINE_STATIC_KEY_FALSE(lockprof_enabled);
EXPORT_SYMBOL_GPL(lockprof_enabled);

static enum { LOADING, LIVE, GOING } phase;
static bool probing;

static int apply_enable(unsigned int value);
static int apply_reset(unsigned int value);
static int apply_kernel(unsigned int value);

static struct lp_param enable = {
	.value = 1, .max = 1, .lock = &lockprof_mutex, .apply = apply_enable,
};

module_param_cb(enable, &lp_param_ops, &enable, 0644);
MODULE_PARM_DESC(enable, "0 stops all counting and keeps the figures (default 1)");

static struct lp_param reset = {
	.max = 1, .trigger = true, .lock = &lockprof_mutex, .apply = apply_reset,
};

module_param_cb(reset, &lp_param_ops, &reset, 0644);
MODULE_PARM_DESC(reset, "write 1 to zero the figures");

static struct lp_param kernel = { .max = 1, .lock = &lockprof_mutex, .apply = apply_kernel };
module_param_cb(kernel, &lp_param_ops, &kernel, 0644);
MODULE_PARM_DESC(kernel, "1 also counts the waits on every lock of the kernel (default 0)");

static int check_limit(unsigned int value)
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

int lockprof_no_memory(const char *what)
{
	pr_err("no memory for %s\n", what);
	return -ENOMEM;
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

static void stop_for_good(void)
{
	mutex_lock(&lockprof_mutex);
	stop();
	WRITE_ONCE(enable.value, 0);
	phase = GOING;
	mutex_unlock(&lockprof_mutex);
}

static int apply_enable(unsigned int value)
{
	if (phase == GOING && value) {
		pr_err("enable: the module or the machine is shutting down\n");
		return -ESHUTDOWN;
	}
	if (phase != LIVE)
		return 0;
	if (value)
		return start();
	stop();
	return 0;
}

static int apply_kernel(unsigned int value)
{
	return set_probing(value && lockprof_span.running);
}

static int apply_reset(unsigned int value)
{
	bool running = lockprof_span.running;

	if (phase != LIVE || !value)
		return 0;
	run(false);
	lockprof_rows_clear(LOCKPROF_FIRST_ROW, lockprof_first_object_row() - LOCKPROF_FIRST_ROW);
	lockprof_objects_clear();
	lockprof_side_clear();
	lockprof_contention_clear();
	lockprof_probes_clear();
	lp_span_reset(&lockprof_span);
	lp_span_reset(&lockprof_kernel_span);
	run(running);
	return 0;
}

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

/* kexec goes on with the MMU off, where a busy lock must not lead into a module. */
static int on_reboot(struct notifier_block *block, unsigned long action, void *unused)
{
	stop_for_good();
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

static int notifiers_init(void)
{
	register_module_notifier(&module_notifier);
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

static void notifiers_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_module_notifier(&module_notifier);
}

static int go_live(void)
{
	int err = 0;

	mutex_lock(&lockprof_mutex);
	if (phase == LOADING) {
		err = enable.value ? start() : 0;
		phase = err ? GOING : LIVE;
	}
	mutex_unlock(&lockprof_mutex);
	return err;
}

/* In the order in which they start.  One that fails has undone itself, and said why. */
static const struct {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	{ lockprof_cpus_init, lockprof_cpus_exit },
	{ lockprof_registry_init, lockprof_registry_exit },
	{ lockprof_objects_init, lockprof_objects_exit },
	{ lockprof_record_init, lockprof_record_exit },
	{ lockprof_side_init, lockprof_side_exit },
	/* Its memory comes with the first kernel=1. */
	{ NULL, lockprof_contention_free },
	{ notifiers_init, notifiers_exit },
	{ go_live, stop_for_good },
	{ lockprof_sysrq_init, lockprof_sysrq_exit },
	{ lockprof_debugfs_init, lockprof_debugfs_exit },
};

static void unwind(size_t count)
{
	while (count--)
		parts[count].exit();
}

static int __init lockprof_init(void)
{
	if (!firmware_has_feature(FW_FEATURE_LPAR)) {
		pr_err("this machine is not an LPAR\n");
		return -ENODEV;
	}
	lockprof_max_names = max_names.value;
	lockprof_max_sites = max_sites.value;
	lockprof_max_objects = max_objects.value;
	lp_span_init(&lockprof_span);

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		int err = parts[i].init ? parts[i].init() : 0;

		if (err) {
			unwind(i);
			return err;
		}
	}
	return 0;
}
module_init(lockprof_init);

static void __exit lockprof_exit(void)
{
	unwind(ARRAY_SIZE(parts));
}
module_exit(lockprof_exit);

MODULE_DESCRIPTION("Lock hold and wait statistics for POWER LPARs");
MODULE_LICENSE("GPL");
MODULE_VERSION(LPARPROF_VERSION);
