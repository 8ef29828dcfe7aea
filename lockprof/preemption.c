// SPDX-License-Identifier: GPL-2.0-only
/*
 * How to tell that a lock's holder was preempted, which depends on the hypervisor.
 *
 * PowerVM follows LoPAR: yield_count changes only when a virtual CPU is preempted, cedes
 * or confers.  That holds for dedicated processors too.  Its sums of steal time are no
 * substitute, because LoPAR allows them to stay at 0.
 *
 * KVM changes yield_count at every exit, an hcall included.  But it adds to
 * enqueue_dispatch_tb exactly when the CPU's thread was ready and not run.
 *
 * QEMU's emulation changes yield_count whenever it leaves its loop, and keeps no steal.
 */
#include <asm/firmware.h>

#include "lib/info.h"
#include "lib/vpa.h"
#include "preemption.h"

DEFINE_STATIC_KEY_FALSE(lockprof_watch_steal);

/* A partition never migrates to another kind of hypervisor, so this is decided once. */
void lockprof_preemption_init(void)
{
	if (lp_vpa_counts_exits())
		static_branch_enable(&lockprof_watch_steal);
}

/* Why holds that were preempted cannot be told from others here, or NULL.  Any context. */
const char *lockprof_why_no_preempted(void)
{
	if (static_key_enabled(&lockprof_watch_steal) || !firmware_has_feature(FW_FEATURE_SPLPAR))
		return lp_vpa_why_no_steal();
	return NULL;
}

void lockprof_preemption_info(struct seq_file *m)
{
	lp_info_source(m, "source.preempted", lockprof_why_no_preempted());
	lp_info_text(m, "check.preempted", static_key_enabled(&lockprof_watch_steal) ?
		     "by steal time, since this hypervisor counts every exit as a dispatch" :
		     "by the dispatch count");
}
