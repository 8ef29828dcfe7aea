/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What contention.c records, for the files that read it.
 */
#ifndef _LOCKPROF_WAITS_H
#define _LOCKPROF_WAITS_H

#include "lib/keyed.h"
#include "contention.h"

#define ROWS		1024
#define MAX_SPINS	8
#define SLEEPER_BITS	9
#define SLEEPER_WAYS	8

enum { KEY_SITE, KEY_LOCK, KEY_FLAGS };
enum { BLOCKS, WAIT_TB, MAX_WAIT_TB, WAIT_FIGURES };

struct row {
	u64 key[3];
	u64 figure[WAIT_FIGURES];
};

struct table {
	struct row other;
	struct row rows[ROWS];
};

struct wait {
	const void *lock;
	u64 start_tb;
	unsigned long site;	/* 0 for a part of another wait */
	unsigned long symbol;	/* the lock, if it has a name */
	unsigned int flags;
};

/* Interrupts are off around it. */
struct cpu_waits {
	bool busy;
	unsigned int depth;
	u64 lost;
	struct wait spins[MAX_SPINS];	/* these nest through interrupts */
	struct table table;
};

/* Waits that may sleep, and so change CPU.  Only a task itself touches the ways that it took. */
struct sleepers {
	struct task_struct *tasks[SLEEPER_WAYS];
	struct wait waits[SLEEPER_WAYS];
} ____cacheline_aligned;

struct shared {
	struct sleepers sleepers[BIT(SLEEPER_BITS)];
	struct table scratch;	/* for SysRq, which cannot allocate */
};

extern struct lockprof_area lockprof_waits_area;

/* Set once the memory is all there, which is then kept. */
extern struct shared *lockprof_waits_shared;

static inline struct cpu_waits *waits_of(unsigned int cpu)
{
	return lockprof_area_of(&lockprof_waits_area, cpu);
}

static inline const char *type_word(unsigned int flags)
{
	if (flags & WAIT_MUTEX)
		return "mutex";
	if (flags & WAIT_RT)
		return "rtmutex";
	if (flags & WAIT_PERCPU)
		return "percpu_rwsem";
	if (flags & (WAIT_READ | WAIT_WRITE))
		return flags & WAIT_SPIN ? "rwlock" : "rwsem";
	return flags & WAIT_SPIN ? "spinlock" : "semaphore";
}

static __always_inline void add_waits(struct table *table, u64 site, u64 lock, u64 flags,
				      u64 blocks, u64 wait_tb, u64 max_wait_tb)
{
	struct row *row = lp_keyed_row(table->rows, site, lock, flags) ?: &table->other;

	row->figure[BLOCKS] += blocks;
	row->figure[WAIT_TB] += wait_tb;
	if (max_wait_tb > row->figure[MAX_WAIT_TB])
		row->figure[MAX_WAIT_TB] = max_wait_tb;
}

#endif /* _LOCKPROF_WAITS_H */
