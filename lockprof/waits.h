/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The waits in progress: on named and rebuilt locks, and with kernel=1 on all.
 */
#ifndef _LOCKPROF_WAITS_H
#define _LOCKPROF_WAITS_H

#include <linux/hash.h>

#include "lib/area.h"
#include "wait.h"

#define MAX_SPINS	12
#define SLEEPER_BITS	9
#define SLEEPER_WAYS	8
#define MAX_SLEEPERS	(SLEEPER_WAYS << SLEEPER_BITS)

/* Added to a task's address for its wait on a named or rebuilt lock. */
#define SLEEPER_IS_NAMED 1UL

/* Only its own CPU writes it, with interrupts off.  @busy keeps NMIs out. */
struct cpu_waits {
	bool busy;
	unsigned int depth;
	u64 lost;
	struct wait spins[MAX_SPINS];	/* these nest through interrupts */
};

/*
 * Waits that may sleep, and so change CPU.  Only a task itself touches the ways that it took.
 * @spilled counts the ways in use but for the first, so that most searches end there.
 */
struct sleepers {
	unsigned long tasks[SLEEPER_WAYS];
	atomic_t spilled;
	struct wait waits[SLEEPER_WAYS];
} ____cacheline_aligned;

extern struct lp_area lockprof_waits_area;
extern struct sleepers *lockprof_sleepers;

/* Whether the tracepoints see every wait for a spinlock.  If not, they are used for none. */
extern bool lockprof_spinlocks_traced;

static __always_inline struct sleepers *sleepers_of(const struct task_struct *task)
{
	return &lockprof_sleepers[hash_32((unsigned long)task, SLEEPER_BITS)];
}

/* The index in @set of the wait that has this word in @tasks, or -1. */
static __always_inline int find_sleeper(const struct sleepers *set, unsigned long task)
{
	if (likely(READ_ONCE(set->tasks[0]) == task))
		return 0;
	if (likely(!atomic_read(&set->spilled)))
		return -1;
	for (int way = 1; way < SLEEPER_WAYS; way++)
		if (READ_ONCE(set->tasks[way]) == task)
			return way;
	return -1;
}

int lockprof_waits_init(void);
void lockprof_waits_abandon(void);
void lockprof_waits_clear(void);
void lockprof_waits_info(struct seq_file *m);
bool lockprof_copy_wait(struct wait *copy, const struct wait *wait);
bool lockprof_is_spinning(const void *lock, unsigned long sp);
void lockprof_wait_begin(const void *lock, unsigned int flags, unsigned long ip, unsigned long sp);
void lockprof_wait_end(const void *lock);
void lockprof_on_contention_begin(void *unused, void *lock, unsigned int flags);
void lockprof_on_contention_end(void *unused, void *lock, int ret);
u64 lockprof_named_wait_begin(const void *lock, unsigned int flags, unsigned int row,
			      unsigned int holder_row);
void lockprof_named_wait_end(unsigned int flags, u64 start_tb, u64 now_tb);

#endif /* _LOCKPROF_WAITS_H */
