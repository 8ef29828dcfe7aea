/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_WAIT_H
#define _LOCKPROF_WAIT_H

#include "holder.h"

/**
 * struct wait - one wait in progress.  Only its own task or interrupt writes it
 * @start_tb: when it began; 0 while the rest is not valid
 * @lock: for what
 * @site: the return address into the code that wants the lock; 0 if this is part of a wait
 *	for an outer lock
 * @frame: the stack frame of that code, or 0
 * @identity: see identity.h
 * @stack: a token for the waiter's stack, or NOT_SEEN
 * @stint: for a spin, that of the task on its CPU
 * @sp: for a spin; tells an interrupt's wait for the same lock from this one
 * @named: the wait for a named or rebuilt lock inside which the kernel began this one
 * @attachment: tells a wait whose end was missed while kernel=1 was off
 * @mark: for a spin, lockprof_preempt_mark() at the start
 * @cgroup: a token for the waiter's cgroup, or NOT_SEEN
 * @row: that of the site of a named or rebuilt lock; 0 for a wait that the kernel reported
 * @flags: see flags.h
 * @is_settled: @holder is final
 * @holder: who held the lock at the start, and once settled, for the longest part of the wait
 */
struct wait {
	u64 start_tb;
	const void *lock;
	unsigned long site;
	unsigned long frame;
	u64 identity;
	u64 stack;
	unsigned long stint;
	unsigned long sp;
	struct wait *named;
	u16 attachment;
	__be32 mark;
	u32 cgroup;
	u16 row;
	u8 flags;
	bool is_settled;
	struct holder holder;
};

#endif /* _LOCKPROF_WAIT_H */
