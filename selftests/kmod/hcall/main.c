// SPDX-License-Identifier: GPL-2.0-only
/*
 * Known loads for hcall_inst, through /proc/hcall_load: see command.h.
 */
#include <linux/module.h>

#include "load.h"

struct lp_probe hcall_tracepoints[HCALL_TRACEPOINTS] = {
	[HCALL_EXIT] = { .name = "hcall_exit" },
	[HCALL_ENTRY] = { .name = "hcall_entry" },
};

static const struct command commands[] = {
	{ "call", do_call },
	{ "callers", do_callers },
	{ "maze", do_maze },
	{ "interrupted", do_interrupted },
	{ "spin", do_spin },
	{ "inject", do_inject },
	{ "begin", do_begin },
	{ "end", do_end },
	{ "hold", do_hold },
	{ "stolen", do_stolen },
	{ "stolen_asleep", do_stolen_asleep },
	{ "deep", do_deep },
	{ "interrupted_once", do_interrupted_once },
	{ "rtas", do_rtas },
	{ "rtas_token", do_rtas_token },
	{ "rtas_interrupted", do_rtas_interrupted },
	{ "rtas_set_back", do_rtas_set_back },
	{ "strict", do_strict },
	{ "refuse", do_refuse },
	{ "relent", do_relent },
	{ "steal", do_steal },
	{ "bolted", do_bolted },
	{ "evict", do_evict },
	{ "powervm", do_powervm },
	{ "allot", do_allot },
	{ "consume", do_consume },
	{ "withhold", do_withhold },
	{ "migrate", do_migrate },
	{ "dedicate", do_dedicate },
	{ "vpa", do_vpa },
	{ "recode", do_recode },
	{ "fragment", do_fragment },
	{ "squat", do_squat },
	{ "rebooting", do_rebooting },
	{ "crowd", do_crowd },
	{ "time", do_time },
	{ "time_update", do_time_update },
	{ "empty_probes", do_empty_probes },
	{ "evict_probes", do_evict_probes },
	{}
};

static struct command_file file = { .commands = commands };

static int __init load_init(void)
{
	int err;

	if (!lp_probes_find(hcall_tracepoints, HCALL_TRACEPOINTS))
		return -ENODEV;
	err = rtas_load_init();
	if (err)
		return err;
	err = command_file_create("hcall_load", &file);
	if (err)
		rtas_load_exit();
	return err;
}
module_init(load_init);

static void __exit load_exit(void)
{
	static const s64 off[MAX_ARGS];

	remove_proc_entry("hcall_load", NULL);
	do_empty_probes(off);
	do_evict_probes(off);
	replies_exit();
	capacity_exit();
	powervm_exit();
	machine_load_exit();
	rtas_load_exit();
}
module_exit(load_exit);

MODULE_DESCRIPTION("Known hypervisor and RTAS calls, for tests");
MODULE_LICENSE("GPL");
