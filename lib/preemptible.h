/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A kretprobe on a function that may be preempted.  Its owner's lock protects it.
 *
 * An optimized kprobe saves and restores every register, with preemption on.  A task
 * that is moved to another CPU in between gets back the r13 of the old one, and the two
 * CPUs then share a paca.  Every kretprobe returns through such a kprobe, and may enter
 * through another.  A trap does not have this fault, and the core falls back to one
 * wherever a kprobe has a post_handler, even a disabled kprobe.
 *
 * ftrace_regs_caller, the other way in, has the same fault in older kernels.  There is
 * no way around that one.
 */
#ifndef _LPARPROF_PREEMPTIBLE_H
#define _LPARPROF_PREEMPTIBLE_H

#include "kretprobe.h"

struct lp_preemptible {
	struct lp_kretprobe ret;
	struct kprobe entry_trap, return_trap;	/* registered if they have an address */
};

int lp_check_ftrace(void);
void lp_preemptible_detach(struct lp_preemptible *probe);
int lp_preemptible_attach(struct lp_preemptible *probe, const struct kretprobe *settings);

#endif /* _LPARPROF_PREEMPTIBLE_H */
