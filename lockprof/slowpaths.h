/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_SLOWPATHS_H
#define _LOCKPROF_SLOWPATHS_H

#include <linux/types.h>

/* The kinds of wait that a kernel may or may not be able to show. */
enum wait_kind {
	SPINLOCKS,
	RWLOCKS,
	INTERRUPT_READERS,	/* of rwlocks, in an interrupt or with softirqs off */
	MUTEXES,
	RWSEMS,
	SEMAPHORES,
	OTHER_LOCKS,		/* per-CPU rwsems and rt-mutexes */
	WAIT_KINDS
};

int lockprof_slowpaths_attach(enum wait_kind kind);
void lockprof_slowpaths_detach(void);
const char *lockprof_slowpaths_why_not(enum wait_kind kind);
u64 lockprof_slowpaths_missed(void);
size_t lockprof_slowpaths_bytes(void);

#endif /* _LOCKPROF_SLOWPATHS_H */
