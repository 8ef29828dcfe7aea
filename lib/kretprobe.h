/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A kretprobe that can be attached and detached again and again, keeps count of the
 * calls that it missed, and can tell when the kernel has switched it off.  The module's
 * lock protects all of this.
 *
 * Get every kprobe from kmalloc().  The core walks over it to find other kprobes, also
 * where a hash fault on module memory would be fatal.
 */
#ifndef _LPARPROF_KRETPROBE_H
#define _LPARPROF_KRETPROBE_H

#include <linux/kprobes.h>

#ifndef CONFIG_KRETPROBES
static inline struct kretprobe *get_kretprobe(struct kretprobe_instance *call)
{
	return NULL;
}
#endif

#define LP_FTRACE_IS_OFF "ftrace is switched off: the sysctl kernel.ftrace_enabled is 0"

/**
 * struct lp_kretprobe - starts out zeroed
 * @probe: the kernel's
 * @entry_handler: the owner's
 * @handler: the owner's
 * @declined: calls that a handler would not or could not take; they count as missed
 * @missed: the calls that the kprobes core had missed when we last looked
 * @nmissed: the core's own count of them at that time, which has only 32 bits
 * @attached: whether @probe is registered
 */
struct lp_kretprobe {
	struct kretprobe probe;
	kretprobe_handler_t entry_handler;
	kretprobe_handler_t handler;
	atomic_long_t declined;
	u64 missed;
	u32 nmissed;
	bool attached;
};

int lp_kprobes_get(void);
void lp_kprobes_put(void);
bool lp_run_as_kprobe(struct kprobe *probe, struct pt_regs *regs);
const char *lp_kprobes_why_not(void);

int lp_kretprobe_register(struct lp_kretprobe *ret, const struct kretprobe *settings);
int lp_kretprobe_attach(struct lp_kretprobe *ret, const struct kretprobe *settings);
void lp_kretprobe_detach(struct lp_kretprobe *ret);
u64 lp_kretprobe_missed(struct lp_kretprobe *ret);
const char *lp_kretprobe_why_not(const struct lp_kretprobe *ret);
size_t lp_kretprobe_bytes(const struct lp_kretprobe *ret);

#endif /* _LPARPROF_KRETPROBE_H */
