// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files of lockprof/ and their columns.  Both are public interface: a new
 * column goes at the end.
 */
#include "attribution.h"
#include "contention.h"
#include "cpu_holds.h"
#include "debugfs.h"
#include "doings.h"
#include "hcalls.h"
#include "latency.h"
#include "locks.h"
#include "preemption.h"
#include "probes.h"
#include "registry.h"
#include "slowpaths.h"
#include "stalls.h"
#include "sysrq.h"
#include "task_holds.h"
#include "waiting.h"
#include "waits.h"

#define FIGURE_COLUMNS "locks hold_tb blocks wait_tb max_hold_tb max_wait_tb preempted"
#define BUCKET		" from_tb to_tb calls"
#define WAITS		" blocks wait_tb max_wait_tb"
#define PREEMPTED	" holder_preempted holder_preempted_tb"

static int show_info(struct seq_file *m)
{
	lp_info_common(m, lockprof_allocated_bytes + lockprof_contention_bytes() +
		       lockprof_slowpaths_bytes() + lockprof_doings_bytes() + lp_stalls_bytes() +
		       lp_ledger_bytes(&lockprof_ledger));
	lockprof_locks_info(m);
	lockprof_figures_info(m);
	lockprof_cpu_holds_info(m);
	lockprof_task_holds_info(m);
	lp_info_u64(m, "kernel", lockprof_wants_kernel);
	lp_info_u64(m, "kernel_elapsed_tb", lp_span_elapsed_tb(&lockprof_kernel_span));
	lockprof_probes_info(m);
	lockprof_contention_info(m);
	lockprof_waits_info(m);
	lockprof_latency_info(m);
	lp_stalls_info(m);
	lp_info_u64(m, "detail", lockprof_wants_detail);
	lp_ledger_info(&lockprof_ledger, m);
	lockprof_doings_info(m);
	lockprof_hcalls_info(m);
	lockprof_sysrq_info(m);
	lockprof_preemption_info(m);
	return 0;
}

static struct lp_table tables[] = {
	{ "info", LP_INFO_COLUMNS, show_info },
	{ "locks", "name type mode group index " FIGURE_COLUMNS, lockprof_locks_show },
	{ "sites", "name mode site " FIGURE_COLUMNS " type", lockprof_sites_show },
	{ "wait_latency", ROW_COLUMNS BUCKET, lockprof_latency_show },
	{ "contention", "site type lock" WAITS " mode" PREEMPTED, lockprof_contention_show },
	{ "contention_latency", "site type lock mode" BUCKET, lockprof_contention_show_latency },
	{ "waiting", WAITING_COLUMNS, lockprof_waiting_show },
	{ "stalls", STALL_COLUMNS, lp_stalls_show },
	{ "stall_totals", LP_STALL_TOTALS_COLUMNS, lp_stalls_show_totals },

	{ "services", "lock type mode site comm cgroup holder holder_cgroup" WAITS PREEMPTED
	  " holder_checked", lockprof_attribution_show },
	{ "service_latency", "lock type mode comm cgroup holder holder_cgroup" BUCKET,
	  lockprof_attribution_show },
	{ "tasks", "lock type mode site pid comm cgroup holder holder_cgroup" WAITS,
	  lockprof_attribution_show },
	{ "task_latency", "lock type mode pid comm" BUCKET, lockprof_attribution_show },
	{ "stacks",
	  "lock type mode site comm cgroup stack holder holder_cgroup holder_site holder_stack"
	  WAITS PREEMPTED " holder_checked", lockprof_attribution_show },
	{ "stack_latency", "lock type mode stack" BUCKET, lockprof_attribution_show },
	{ "hold_latency", ROW_COLUMNS BUCKET " tb", lockprof_attribution_show },
	{ "hold_hcalls", ROW_COLUMNS " opcode calls tb", lockprof_attribution_show },
};

int lockprof_debugfs_init(void)
{
	return lp_tables_create("lockprof", tables, ARRAY_SIZE(tables));
}
