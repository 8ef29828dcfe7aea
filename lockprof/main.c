// SPDX-License-Identifier: GPL-2.0-only
/*
 * lockprof: which lock, held how long, waited for by whom.
 *
 * This file has the parameters, and the order in which things start and stop.
 */
#include <linux/module.h>
#include <asm/firmware.h>

#include "lib/helpers.h"
#include "lib/life.h"
#include "lib/preemptible.h"
#include "lib/symbol.h"
#include "attribution.h"
#include "caller.h"
#include "contention.h"
#include "cpu_holds.h"
#include "debugfs.h"
#include "doings.h"
#include "hcalls.h"
#include "identity.h"
#include "latency.h"
#include "objects.h"
#include "preemption.h"
#include "probes.h"
#include "registry.h"
#include "stalls.h"
#include "sysrq.h"
#include "task_holds.h"
#include "turns.h"
#include "wait_rows.h"
#include "waits.h"
#include "witness.h"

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

static void set_key(struct static_key_false *key, bool on)
{
	if (on)
		static_branch_enable(key);
	else
		static_branch_disable(key);
}

/* Have the CPUs charge the ledger at @level, whose memory is there. */
static void run_detail(unsigned int level)
{
	unsigned int before = lockprof_ledger.level;

	if (level == before)
		return;
	if (level > before)
		lp_ledger_run(&lockprof_ledger, level);
	if (level < DETAIL_HOLDS)
		lockprof_hcalls_watch(false);
	set_key(&lockprof_detail_keys[DETAIL_WAITS - 1], level >= DETAIL_WAITS);
	set_key(&lockprof_detail_keys[DETAIL_HOLDS - 1], level >= DETAIL_HOLDS);
	set_key(&lockprof_plain, level < DETAIL_HOLDS && static_key_enabled(&lockprof_enabled));
	/* Each CPU's copy of the epoch depends on the level. */
	lockprof_set_epoch(lockprof_epoch_tb);
	if (level == DETAIL_HOLDS)
		lockprof_hcalls_watch(true);
	if (level < before) {
		synchronize_rcu();
		lp_ledger_run(&lockprof_ledger, level);
	}
}

static int reserve_detail(unsigned int level)
{
	if (level < DETAIL_WAITS)
		return 0;
	return lp_ledger_alloc(&lockprof_ledger) ?: lockprof_witness_alloc() ?:
	       level < DETAIL_HOLDS ? 0 : lockprof_doings_alloc();
}

/* Start or stop recording.  Once it has stopped, no CPU is writing figures any more. */
static void run(bool running)
{
	if (running == lp_span.running)
		return;
	if (running) {
		lp_span_run(&lp_span, true);
		lp_span_run(&lockprof_kernel_span, probing);
		run_detail(lockprof_wants_detail);
		lockprof_set_epoch(mftb());
	} else {
		lockprof_set_epoch(LOCKPROF_STOPPED);
		synchronize_rcu();
		run_detail(0);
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
	static_branch_enable(&lockprof_plain);
	run(true);
	return 0;
}

static void stop(void)
{
	run(false);
	static_branch_disable(&lockprof_plain);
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

static int apply_detail(unsigned int value)
{
	int err = lp_phase == LP_LIVE ? reserve_detail(value) : 0;

	if (err)
		return err;
	if (lp_phase == LP_LIVE && value > lockprof_wants_detail)
		lp_ledger_clear_levels(&lockprof_ledger, lockprof_wants_detail + 1, value);
	lockprof_wants_detail = value;
	if (lp_span.running)
		run_detail(value);
	return 0;
}

LP_PARAM(detail, 0644, .max = DETAIL_HOLDS, .apply = apply_detail);
MODULE_PARM_DESC(detail,
		 "1: who waits and who holds, with kernel=1; 2: also what holders do (default 0)");

static void clear(void)
{
	bool running = lp_span.running;

	run(false);
	lockprof_figures_clear();
	lockprof_objects_clear();
	lockprof_doings_clear();
	lockprof_latency_clear();
	lockprof_waits_clear();
	lockprof_wait_rows_clear();
	lockprof_contention_clear();
	lockprof_probes_clear();
	lp_stalls_clear();
	lp_ledger_clear(&lockprof_ledger);
	lp_span_reset(&lp_span);
	lp_span_reset(&lockprof_kernel_span);
	run(running);
}

static int begin(bool enable)
{
	return reserve_detail(lockprof_wants_detail) ?: enable ? start() : 0;
}

/*
 * Most machines have no module with named or rebuilt locks, so the CPUs get the memory for
 * those when the first one has been linked to us.  None of its code has run by then.
 */
static int reserve_named_locks(void)
{
	int err;

	mutex_lock(&lp_mutex);
	err = lockprof_figures_alloc() ?: lockprof_cpu_holds_alloc() ?:
	      lp_area_alloc(&lockprof_waits_area);
	mutex_unlock(&lp_mutex);
	return err;
}

static int on_module(struct notifier_block *block, unsigned long state, void *mod)
{
	lockprof_caller_forget_modules();
	if (state == MODULE_STATE_COMING && lp_may_have_users())
		return notifier_from_errno(reserve_named_locks());
	if (state == MODULE_STATE_GOING)
		lockprof_objects_orphan(mod);
	if (lp_module_retires(state)) {
		mutex_lock(&lp_mutex);
		lockprof_contention_retire(mod, state);
		lp_ledger_forget_addresses(&lockprof_ledger);
		if (state == MODULE_STATE_LIVE)
			lockprof_hcalls_watch(lockprof_ledger.level == DETAIL_HOLDS);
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
	{ .undo = lp_preemptible_exit },
	{ .run = lp_areas_init, .undo = lp_areas_exit },
	{ .run = lockprof_figures_init },
	{ .run = lockprof_registry_init },
	{ .run = lockprof_objects_init },
	{ .run = lockprof_task_holds_init, .undo = lockprof_task_holds_exit },
	{ .run = lockprof_caller_init },
	{ .run = lockprof_identity_init },
	{ .run = lockprof_turns_init },
	{ .run = lockprof_latency_init },
	{ .run = lockprof_waits_init },
	{ .run = lockprof_contention_init, .undo = lockprof_contention_clear },
	{ .run = lockprof_attribution_init, .undo = lockprof_attribution_exit },
	{ .undo = lockprof_witness_exit },
	{ .undo = lockprof_doings_exit },
	{ .run = lockprof_stalls_init, .undo = lp_stalls_exit },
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
