// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files of hcall_prof/ and their columns.  Both are public interface: a new
 * column goes at the end.  hcall_inst/cpuN are the files of a kernel with
 * CONFIG_HCALL_STATS, for the scripts that read those.
 */
#include "attach.h"
#include "attribution.h"
#include "cpus.h"
#include "debugfs.h"
#include "partition.h"
#include "preempted.h"
#include "rtas.h"
#include "stalls.h"
#include "tables.h"

#define MAINLINE "hcall_inst"

static struct dentry *mainline;

static int show_info(struct seq_file *m)
{
	lp_info_common(m, hcall_rtas_bytes() + lp_stalls_bytes() + lp_ledger_bytes(&hcall_ledger));
	lp_info_u64(m, "detail", hcall_detail);
	hcall_attach_info(m);
	lp_info_source(m, "source.purr",
		       hcall_has_purr ? NULL : "this CPU has no PURR, or purr=0 was given");
	lp_info_source(m, "source.cpu_files",
		       mainline ? NULL : "the kernel has its own " MAINLINE "/");
	hcall_cpus_info(m);
	hcall_partition_info(m);
	hcall_dispatch_log_info(m);
	hcall_calls_info(m);
	hcall_rtas_info(m);
	lp_stalls_info(m);
	hcall_preempted_info(m);
	lp_ledger_info(&hcall_ledger, m);
	return 0;
}

static struct lp_table tables[] = {
	{ "info", LP_INFO_COLUMNS, show_info },
	{ "calls", "opcode name calls tb purr min_tb max_tb errors retries detailed_calls normal",
	  hcall_show_calls },
	{ "percpu", "cpu opcode calls tb purr errors retries detailed_calls min_tb max_tb normal",
	  hcall_show_percpu },
	{ "latency", "kind id from_tb to_tb calls", hcall_show_latency },
	{ "returns", "opcode rc name calls outcome", hcall_show_returns },
	{ "services", "kind id comm cgroup calls tb", hcall_show_attribution },
	{ "paths", "kind id comm cgroup driver caller origin syscall calls tb",
	  hcall_show_attribution },
	{ "places", "kind id cpu comm cgroup driver calls tb", hcall_show_attribution },
	{ "stacks", "kind id comm cgroup driver caller origin syscall stack calls tb",
	  hcall_show_attribution },
	{ "stack_places", "kind id cpu comm cgroup driver stack calls tb", hcall_show_attribution },
	{ "callers", "opcode caller origin calls tb", hcall_show_attribution },
	{ "tasks", "opcode pid comm calls tb", hcall_show_attribution },
	{ "syscalls", "opcode syscall calls tb", hcall_show_attribution },
	{ "devices", "opcode unit calls tb errors retries normal", hcall_show_attribution },
	{ "device_latency", "opcode unit from_tb to_tb calls", hcall_show_attribution },
	{ "slowest", "kind name cpu pid comm start_tb tb id start_ns", hcall_show_slowest },
	{ "inflight", "kind name cpu pid comm start_tb tb id start_ns stack", hcall_show_inflight },
	{ "stalls", LP_STALL_COLUMNS " steal_tb result", lp_stalls_show },
	{ "stall_totals", LP_STALL_TOTALS_COLUMNS, lp_stalls_show_totals },
	{ "rtas", "token name calls tb min_tb max_tb errors retries detailed_calls normal",
	  hcall_show_rtas },
	{ "cpus", HCALL_CPUS_COLUMNS, hcall_show_cpus },
	{ "partition", HCALL_PARTITION_COLUMNS, hcall_show_partition },
	{ "dispatch_log", "cpu entries", hcall_show_dispatch_log },
	{ "processors", "processor chip node", hcall_show_processors },
};

static int cpu_show(struct seq_file *m, void *unused)
{
	const struct hcall_cpu *state = hcall_cpu((unsigned long)m->private);
	int err;

	if (!state)
		return 0;
	if (mutex_lock_killable(&lp_mutex))
		return -EINTR;
	err = hcall_show_mainline(m, state);
	mutex_unlock(&lp_mutex);
	return err;
}
DEFINE_SHOW_ATTRIBUTE(cpu);

static int create_mainline(void)
{
	struct dentry *last = debugfs_lookup(MAINLINE, NULL);
	unsigned int cpu;

	if (last) {
		dput(last);
		pr_info("the kernel has its own " MAINLINE "/; our figures are in hcall_prof/\n");
		return 0;
	}

	mainline = debugfs_create_dir(MAINLINE, NULL);
	last = mainline;
	for_each_possible_cpu(cpu) {
		char name[sizeof("cpu4294967295")];

		if (IS_ERR(last))
			break;
		snprintf(name, sizeof(name), "cpu%u", cpu);
		last = debugfs_create_file(name, 0444, mainline, (void *)(unsigned long)cpu,
					   &cpu_fops);
		cond_resched();
	}
	if (!IS_ERR(last))
		return 0;

	pr_err("cannot create " MAINLINE "/ in debugfs: %pe\n", last);
	debugfs_remove(mainline);
	return PTR_ERR(last);
}

int hcall_debugfs_init(void)
{
	int err = create_mainline();

	if (err)
		return err;
	err = lp_tables_create("hcall_prof", tables, ARRAY_SIZE(tables));
	if (err)
		debugfs_remove(mainline);
	return err;
}

void hcall_debugfs_exit(void)
{
	lp_tables_remove();
	debugfs_remove(mainline);
}
