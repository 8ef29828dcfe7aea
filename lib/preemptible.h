/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A kretprobe on a function that may be preempted.  The module's lock protects it.
 *
 * An optimized kprobe saves and restores every register with preemption enabled.  A task
 * that moves to another CPU in between gets back the r13 of the old one, and the two CPUs
 * then share a paca.  Every kretprobe returns through such a kprobe, and may enter through
 * another.  A trap does not have this fault, and the core falls back to one wherever a
 * kprobe has a post_handler, even a disabled kprobe.
 *
 * A kprobe at an ftrace site enters through ftrace_regs_caller, which has the same fault
 * in most kernels.  So that kprobe stays disabled.  Our own ftrace callback takes its place:
 * it comes through ftrace_caller, which leaves r13 alone, and runs the kprobe's handler.
 */
#ifndef _LPARPROF_PREEMPTIBLE_H
#define _LPARPROF_PREEMPTIBLE_H

#include <linux/ftrace.h>

#include "kretprobe.h"

/* Without WITH_ARGS, ftrace_caller does not let a callback change the return address. */
#if defined(CONFIG_PREEMPTION) && defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS)
#define LP_OWN_FTRACE_OPS
#endif

struct lp_preemptible {
	struct lp_kretprobe ret;
	struct kprobe entry_trap;	/* registered if it has an address */
#ifdef LP_OWN_FTRACE_OPS
	struct ftrace_ops ops;
#endif
};

int lp_preemptible_register(struct lp_preemptible *probe, const struct kretprobe *settings);
int lp_preemptible_enable(struct lp_preemptible *probe);
int lp_preemptible_attach(struct lp_preemptible *probe, const struct kretprobe *settings);
void lp_preemptible_detach(struct lp_preemptible *probe);
void lp_preemptible_exit(void);

#endif /* _LPARPROF_PREEMPTIBLE_H */
