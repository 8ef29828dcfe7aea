// SPDX-License-Identifier: GPL-2.0-only
/*
 * hcall_inst: counts and times an LPAR's hypervisor and RTAS calls.
 *
 * This file has the parameters, and the order in which things start and stop.
 */
#include <linux/module.h>
#include <asm/cputable.h>
#include <asm/firmware.h>

#include "lib/life.h"
#include "lib/preemptible.h"
#include "attach.h"
#include "attribution.h"
#include "cpus.h"
#include "crash.h"
#include "debugfs.h"
#include "inquiry.h"
#include "partition.h"
#include "preempted.h"
#include "purr.h"
#include "rtas.h"
#include "rtas_probe.h"
#include "stalls.h"
#include "tables.h"

static int apply_detail(unsigned int value);

LP_PARAM(detail, 0644, .value = 1, .max = HCALL_DETAIL_STACKS, .apply = apply_detail);
MODULE_PARM_DESC(detail, "0: counts and sums; 1: also latency, return codes and stalls (default); 2: also who calls; 3: also their stacks");

LP_PARAM(purr, 0444, .value = 1, .max = 1);
MODULE_PARM_DESC(purr, "0 does not read the PURR (default 1)");

LP_PARAM(force, 0444, .max = 1);
MODULE_PARM_DESC(force, "1 loads even if this kernel's hcall tracing seems to corrupt the stack");

MODULE_PARM_DESC(enable, "0 detaches every probe and keeps the figures (default 1)");

/* With the probes attached, have them record or not. */
static void run(bool running)
{
	/* The span starts first and stops last, so that it covers every call that is counted. */
	if (running) {
		lp_span_run(&lp_span, true);
		hcall_attribution_run(detail_param.value);
	}
	hcall_state_run(running);
	hcall_rtas_run(running);
	hcall_cpus_run(running);
	hcall_partition_run(running);
	if (!running) {
		hcall_attribution_run(0);
		lp_span_run(&lp_span, false);
	}
}

static const struct lp_step probes[] = {
	{ .run = hcall_rtas_attach, .undo = hcall_rtas_detach },
	{ .run = hcall_purr_attach, .undo = hcall_purr_detach },
	{ .run = hcall_cpus_attach, .undo = hcall_cpus_detach },
	{ .run = hcall_preempted_attach, .undo = hcall_preempted_detach },
	{ .run = hcall_attach, .undo = hcall_detach },
};

static int start(void)
{
	int err = lp_steps_run(probes, ARRAY_SIZE(probes));

	if (!err)
		run(true);
	return err;
}

static void stop(void)
{
	run(false);
	lp_steps_undo(probes, ARRAY_SIZE(probes));
}

static void clear(void)
{
	bool running = lp_span.running;

	run(false);
	hcall_state_clear();
	lp_ledger_clear(&hcall_ledger);
	hcall_rtas_clear();
	hcall_rtas_clear_missed();
	hcall_cpus_clear();
	lp_stalls_clear();
	hcall_partition_clear();
	lp_span_reset(&lp_span);
	run(running);
}

static int begin(bool enable)
{
	/* The parameters are in sysfs already, and may have been written since. */
	int err = hcall_attribution_reserve(detail_param.value);

	if (err)
		return err;
	hcall_state_set_detail(detail_param.value);
	hcall_stalls_apply_threshold();
	return enable ? start() : 0;
}

static const struct lp_life_ops life_ops = {
	.begin = begin,
	.start = start,
	.stop = stop,
	.clear = clear,
	.on_module = hcall_attribution_on_module,
};

static int apply_detail(unsigned int value)
{
	int err;

	if (lp_phase != LP_LIVE || value == detail_param.value)
		return 0;
	err = hcall_attribution_reserve(value);
	if (err)
		return err;
	if (value > detail_param.value) {
		lp_ledger_clear_levels(&hcall_ledger, detail_param.value + 1, value);
		hcall_attribution_run(lp_span.running ? value : 0);
	}
	hcall_state_set_detail(value);
	hcall_attribution_run(lp_span.running ? value : 0);
	return 0;
}

static int find_probes(void)
{
	return hcall_attach_init(force_param.value);
}

static const struct lp_step steps[] = {
	{ .undo = lp_preemptible_exit },
	{ .run = lp_areas_init, .undo = lp_areas_exit },
	{ .run = hcall_state_init, .undo = hcall_state_exit },
	{ .run = find_probes },
	{ .run = hcall_inquiry_init, .undo = hcall_inquiry_exit },
	{ .run = hcall_cpus_init, .undo = hcall_cpus_exit },
	{ .undo = hcall_attribution_exit },
	{ .run = hcall_stalls_init, .undo = lp_stalls_exit },
	{ .run = hcall_crash_init, .undo = hcall_crash_exit },
	{ .run = lp_life_begin, .undo = lp_life_end },
	{ .run = hcall_debugfs_init, .undo = hcall_debugfs_exit },
};

static int __init hcall_inst_init(void)
{
	if (!firmware_has_feature(FW_FEATURE_LPAR)) {
		pr_err("this machine is not an LPAR, so it makes no hypervisor calls\n");
		return -ENODEV;
	}
	hcall_has_purr = purr_param.value && cpu_has_feature(CPU_FTR_PURR);
	return lp_load(&life_ops, steps, ARRAY_SIZE(steps));
}
module_init(hcall_inst_init);

static void __exit hcall_inst_exit(void)
{
	lp_steps_undo(steps, ARRAY_SIZE(steps));
}
module_exit(hcall_inst_exit);

MODULE_DESCRIPTION("Hypervisor and RTAS call statistics for POWER LPARs");
MODULE_LICENSE("GPL");
MODULE_VERSION(LPARPROF_VERSION);
