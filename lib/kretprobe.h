/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A kretprobe that is attached and detached again and again, and keeps count of the
 * calls that it missed.  Its owner's lock protects it.
 */
#ifndef _LPARPROF_KRETPROBE_H
#define _LPARPROF_KRETPROBE_H

#include <linux/kprobes.h>

struct lp_kretprobe {
	struct kretprobe probe;
	u64 missed_before;	/* in its earlier attachments */
	bool attached;
};

u64 lp_kretprobe_missed(const struct lp_kretprobe *ret);
int lp_kretprobe_attach(struct lp_kretprobe *ret, const struct kretprobe *settings);
void lp_kretprobe_detach(struct lp_kretprobe *ret);

#endif /* _LPARPROF_KRETPROBE_H */
