// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files of lockprof/ and their columns.  Both are public interface: a new
 * column goes at the end.
 */
#include "contention.h"
#include "debugfs.h"
#include "holds.h"
#include "locks.h"
#include "preemption.h"
#include "probes.h"
#include "slowpaths.h"
#include "sysrq.h"

#define FIGURE_COLUMNS "locks hold_tb blocks wait_tb max_hold_tb max_wait_tb preempted"

static int show_info(struct seq_file *m)
{
	lp_info_common(m, lockprof_allocated_bytes + lockprof_contention_bytes() +
		       lockprof_slowpaths_bytes());
	lockprof_locks_info(m);
	lockprof_figures_info(m);
	lockprof_holds_info(m);
	lp_info_u64(m, "kernel", lockprof_wants_kernel);
	lp_info_u64(m, "kernel_elapsed_tb", lp_span_elapsed_tb(&lockprof_kernel_span));
	lockprof_probes_info(m);
	lockprof_contention_info(m);
	lockprof_sysrq_info(m);
	lockprof_preemption_info(m);
	return 0;
}

static struct lp_table tables[] = {
	{ "info", LP_INFO_COLUMNS, show_info },
	{ "locks", "name type mode group index " FIGURE_COLUMNS, lockprof_locks_show },
	{ "sites", "name mode site " FIGURE_COLUMNS " type", lockprof_sites_show },
	{ "contention", "site type lock blocks wait_tb max_wait_tb mode",
	  lockprof_contention_show },
};

int lockprof_debugfs_init(void)
{
	return lp_tables_create("lockprof", tables, ARRAY_SIZE(tables));
}
