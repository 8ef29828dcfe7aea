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
#include "attach.h"
#include "cpus.h"
#include "crash.h"
#include "debugfs.h"
#include "rtas.h"
#include "rtas_probe.h"
#include "tables.h"

static int apply_detail(struct lp_param *param, unsigned int value);

static struct lp_param detail = {
	.value = 1, .max = 2, .lock = &hcall_mutex, .apply = apply_detail,
};

module_param_cb(detail, &lp_param_ops, &detail, 0644);
MODULE_PARM_DESC(detail, "0: counts and sums; 1: also latency and return codes (default); 2: also who calls");

static struct lp_param purr = { .value = 1, .max = 1, .lock = &hcall_mutex };
module_param_cb(purr, &lp_param_ops, &purr, 0444);
MODULE_PARM_DESC(purr, "0 does not read the PURR (default 1)");

static struct lp_param force = { .max = 1, .lock = &hcall_mutex };
module_param_cb(force, &lp_param_ops, &force, 0444);
MODULE_PARM_DESC(force, "1 loads even if this kernel's hcall tracing seems to corrupt the stack");

/* With the probes attached, have them record or not. */
static void run(bool running)
{
	/* The span starts first and stops last, so that it covers every call that is counted. */
	if (running) {
		lp_span_run(&hcall_span, true);
		lp_span_run(&hcall_attribution_span, detail.value == 2);
	}
	hcall_state_run(running);
	hcall_rtas_run(running);
	hcall_cpus_run(running);
	if (!running) {
		lp_span_run(&hcall_attribution_span, false);
		lp_span_run(&hcall_span, false);
	}
}

static int start(void)
{
	int err;

	err = hcall_rtas_attach();
	if (err)
		return err;
	err = hcall_cpus_attach();
	if (err)
		goto detach_rtas;
	err = hcall_attach();
	if (err)
		goto detach_cpus;
	run(true);
	return 0;

detach_cpus:
	hcall_cpus_detach();
detach_rtas:
	hcall_rtas_detach();
	return err;
}

static void stop(void)
{
	run(false);
	hcall_detach();
	hcall_cpus_detach();
	hcall_rtas_detach();
}

static void clear(void)
{
	bool running = hcall_span.running;

	run(false);
	hcall_state_clear();
	hcall_attribution_clear();
	hcall_rtas_clear();
	hcall_rtas_clear_missed();
	hcall_cpus_clear();
	lp_span_reset(&hcall_span);
	run(running);
}

static int begin(bool enable)
{
	/* The parameters are in sysfs already, and may have been written since. */
	int err = hcall_state_reserve(detail.value);

	if (err)
		return err;
	hcall_state_set_detail(detail.value);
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
	.span = &hcall_span,
	.enable = LP_LIFE_ENABLE(&hcall_mutex),
	.reset = LP_LIFE_RESET(&hcall_mutex),
};

module_param_cb(enable, &lp_param_ops, &life.enable, 0644);
MODULE_PARM_DESC(enable, "0 detaches every probe and keeps the figures (default 1)");
module_param_cb(reset, &lp_param_ops, &life.reset, 0644);
MODULE_PARM_DESC(reset, "write 1 to zero the figures");

static int apply_detail(struct lp_param *param, unsigned int value)
{
	int err;

	if (life.phase != LP_LIVE || value == param->value)
		return 0;
	err = hcall_state_reserve(value);
	if (err)
		return err;
	if (value == 2)
		hcall_attribution_clear();
	hcall_state_set_detail(value);
	lp_span_run(&hcall_attribution_span, hcall_span.running && value == 2);
	return 0;
}

static int __init hcall_inst_init(void)
{
	int err;

	if (!firmware_has_feature(FW_FEATURE_LPAR)) {
		pr_err("this machine is not an LPAR, so it makes no hypervisor calls\n");
		return -ENODEV;
	}
	hcall_has_purr = purr.value && cpu_has_feature(CPU_FTR_PURR);
	lp_span_init(&hcall_span);

	err = hcall_state_init();
	if (err)
		return err;
	err = hcall_attach_init(force.value) ?: hcall_cpus_init();
	if (err)
		goto exit_state;
	hcall_attribution_init();
	err = hcall_crash_init();
	if (err)
		goto exit_attribution;
	err = lp_life_begin(&life);
	if (err)
		goto exit_crash;
	err = hcall_debugfs_init();
	if (err)
		goto end_life;
	return 0;

end_life:
	lp_life_end(&life);
exit_crash:
	hcall_crash_exit();
exit_attribution:
	hcall_attribution_exit();
	hcall_cpus_exit();
exit_state:
	hcall_state_exit();
	return err;
}
module_init(hcall_inst_init);

static void __exit hcall_inst_exit(void)
{
	hcall_debugfs_exit();
	lp_life_end(&life);
	hcall_crash_exit();
	hcall_attribution_exit();
	hcall_cpus_exit();
	hcall_state_exit();
}
module_exit(hcall_inst_exit);

MODULE_DESCRIPTION("Hypervisor and RTAS call statistics for POWER LPARs");
MODULE_LICENSE("GPL");
MODULE_VERSION(LPARPROF_VERSION);
