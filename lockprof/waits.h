/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_WAITS_H
#define _LOCKPROF_WAITS_H

#include "lib/area.h"
#include "lib/keyed.h"

/* The flags of the contention_begin tracepoint, whose header a module cannot include. */
#define WAIT_SPIN	BIT(0)
#define WAIT_READ	BIT(1)
#define WAIT_WRITE	BIT(2)
#define WAIT_RT		BIT(3)
#define WAIT_PERCPU	BIT(4)
#define WAIT_MUTEX	BIT(5)

#define WAIT_ROWS		1024
#define MAX_SPINS	8
#define SLEEPER_BITS	9
#define SLEEPER_WAYS	8
#define MAX_SLEEPERS	(SLEEPER_WAYS << SLEEPER_BITS)

enum { KEY_SITE, KEY_LOCK, KEY_FLAGS };
enum { BLOCKS, WAIT_TB, MAX_WAIT_TB, WAIT_FIGURES };

struct wait_row {
	u64 key[3];
	u64 figure[WAIT_FIGURES];
};

struct wait_table {
	struct wait_row other;
	struct wait_row rows[WAIT_ROWS];
};

struct wait {
	const void *lock;
	u64 start_tb;
	unsigned long site;	/* 0 if this is part of a wait for an outer lock */
	unsigned long symbol;	/* the lock, if it has a name */
	unsigned long sp;	/* tells an interrupt's wait for the same lock from this one */
	unsigned int switches;	/* of the task; see lockprof_is_spinning() */
	unsigned int flags;
};

/* Only its own CPU writes it, with interrupts off.  @busy keeps NMIs out. */
struct cpu_waits {
	bool busy;
	unsigned int depth;
	u64 lost;
	struct wait spins[MAX_SPINS];	/* these nest through interrupts */
	struct wait_table table;
};

/* Waits that may sleep, and so change CPU.  Only a task itself touches the ways that it took. */
struct sleepers {
	struct task_struct *tasks[SLEEPER_WAYS];
	struct wait waits[SLEEPER_WAYS];
} ____cacheline_aligned;

struct wait_shared {
	struct sleepers sleepers[BIT(SLEEPER_BITS)];
	struct wait_table scratch;	/* for SysRq, which cannot allocate */
};

extern struct lp_area lockprof_waits_area;

/* NULL until the first kernel=1 has allocated all memory, which stays until unload. */
extern struct wait_shared *lockprof_waits_shared;

static __always_inline void add_waits(struct wait_table *table, u64 site, u64 lock, u64 flags,
				      u64 blocks, u64 wait_tb, u64 max_wait_tb)
{
	struct wait_row *row = lp_keyed_row(table->rows, site, lock, flags) ?: &table->other;

	row->figure[BLOCKS] += blocks;
	row->figure[WAIT_TB] += wait_tb;
	if (max_wait_tb > row->figure[MAX_WAIT_TB])
		row->figure[MAX_WAIT_TB] = max_wait_tb;
}

int lockprof_waits_alloc(void);
void lockprof_waits_abandon(void);
void lockprof_waits_clear(void);
bool lockprof_is_spinning(const void *lock, unsigned long sp);
void lockprof_wait_begin(const void *lock, unsigned int flags, unsigned long ip, unsigned long sp);
void lockprof_wait_end(const void *lock);

#endif /* _LOCKPROF_WAITS_H */
