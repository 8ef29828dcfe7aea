/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A module's log of stalls, with its parameter stall_us and its tables.
 *
 * Stalls are rare, so all CPUs share one log.  They also come in bursts, from NMIs, and on
 * virtual CPUs that may be preempted at any point, so no writer waits for another.  A writer
 * takes a free entry, fills it in, and exchanges it for the oldest in a ring.  That one goes
 * through the shelves, each of which swaps it for a shorter or an outdated one if it can;
 * what comes out at the end is freed.  Entries never move, so a reader looks only at them.
 *
 * The inline functions call nothing and use no global, for the bolted probes.
 */
#ifndef _LPARPROF_STALL_H
#define _LPARPROF_STALL_H

#include <linux/atomic.h>
#include <linux/preempt.h>
#include <asm/reg.h>

#include "stack.h"

#define LP_STALL_COLUMNS	"seq kind name cpu pid comm start_tb tb stack id rc preempted " \
				"start_ns tid"
#define LP_STALL_TOTALS_COLUMNS	"kind stalls tb"

#define LP_STALL_FRAMES		48
#define LP_STALL_NEWEST		128
#define LP_STALL_SHELVES	3	/* the longest of a minute, of a day, and of all */
#define LP_STALL_LONGEST	24	/* on each shelf */
#define LP_STALL_ENTRIES	256	/* the rest is for writers that are at work */

#define LP_STALL_PID_INTERRUPT	(-1)
#define LP_STALL_UNKNOWN	(-1)	/* for @preempted */
#define LP_STALL_NO_ID		U64_MAX
#define LP_STALL_NO_RC		S64_MIN

enum lp_stall_kind {
	LP_STALL_HCALL,
	LP_STALL_RTAS,
	LP_STALL_PREEMPTED,
	LP_STALL_LOCK_WAIT,
	LP_STALL_LOCK_HOLD,
	LP_STALL_KINDS
};

/**
 * struct lp_stall - an entry; a module may have more fields after it
 * @seq: counts from 1; 0 while the entry is free or being written
 * @start_tb: when the stall began
 * @tb: its length
 * @wall_ns: lp_wall_ns() at the time
 * @id: an opcode, a token, or LP_STALL_NO_ID
 * @rc: the result, or LP_STALL_NO_RC
 * @comm: the name of the thread
 * @pid: its process, or LP_STALL_PID_INTERRUPT
 * @tid: the thread
 * @cpu: where the stall ended
 * @kind: an enum lp_stall_kind
 * @preempted: whether the hypervisor took the CPU away meanwhile, or LP_STALL_UNKNOWN
 * @depth: of @stack
 * @index: the entry's place in the log
 * @stack: see stack.h
 */
struct lp_stall {
	u64 seq;
	u64 start_tb;
	u64 tb;
	s64 wall_ns;
	u64 id;
	s64 rc;
	u64 comm[TASK_COMM_LEN / sizeof(u64)];
	s32 pid;
	s32 tid;
	u32 cpu;
	u8 kind;
	s8 preempted;
	u8 depth;
	u8 index;
	unsigned long stack[LP_STALL_FRAMES];
};

struct lp_stall_log {
	size_t entry_bytes;
	u64 shelf_life_tb[LP_STALL_SHELVES];

	/* A reset clears from here on. */
	atomic64_t seq ____cacheline_aligned;
	atomic64_t lost;
	atomic64_t stalls[LP_STALL_KINDS];
	atomic64_t tb[LP_STALL_KINDS];
	unsigned long taken[BITS_TO_LONGS(LP_STALL_ENTRIES)];
	struct lp_stall *newest[LP_STALL_NEWEST];
	struct lp_stall *longest[LP_STALL_SHELVES][LP_STALL_LONGEST];
	u64 entries[];
};

/**
 * struct lp_stall_ops - what a module adds to the log
 * @entry_bytes: the size of its entries, which start with a struct lp_stall
 * @more_bytes: other memory that it has for the sake of stalls
 * @kinds: a bit for each kind that it logs
 * @bolted: touching the log must never cause a hash fault
 * @put_name: prints the column "name"
 * @put_more: prints its columns after LP_STALL_COLUMNS; may be NULL
 * @on_threshold: lp_stall_tb has changed while the module is live; may be NULL
 *
 * The functions run under lp_mutex.  An entry is printed once, and its text kept: at the
 * first read, or before a module goes.  So it may hold addresses of any module.
 */
struct lp_stall_ops {
	size_t entry_bytes;
	size_t more_bytes;
	unsigned int kinds;
	bool bolted;
	void (*put_name)(struct seq_file *m, const struct lp_stall *stall);
	void (*put_more)(struct seq_file *m, const struct lp_stall *stall);
	void (*on_threshold)(void);
};

extern struct lp_stall_log *lp_stalls;

/* An event at least this long is a stall.  Never 0, and U64_MAX if none is. */
extern u64 lp_stall_tb;

static __always_inline struct lp_stall *lp_stall_at(const struct lp_stall_log *log, size_t index)
{
	return (void *)log->entries + index * log->entry_bytes;
}

static __always_inline struct lp_stall *lp_stall_take(struct lp_stall_log *log)
{
	for (size_t word = 0; word < ARRAY_SIZE(log->taken); word++) {
		unsigned long taken;

		while (~(taken = READ_ONCE(log->taken[word]))) {
			size_t index = word * BITS_PER_LONG + __builtin_ctzl(~taken);

			if (cmpxchg(&log->taken[word], taken, taken | (taken + 1)) != taken)
				continue;
			lp_stall_at(log, index)->index = index;
			return lp_stall_at(log, index);
		}
	}
	return NULL;
}

static __always_inline void lp_stall_free(struct lp_stall_log *log, struct lp_stall *stall)
{
	unsigned long *word = &log->taken[stall->index / BITS_PER_LONG], taken;
	unsigned long bit = BIT_MASK(stall->index);

	WRITE_ONCE(stall->seq, 0);
	/* This is a full barrier, so a reader sees that 0 before any change by the next writer. */
	do {
		taken = READ_ONCE(*word);
	} while (cmpxchg(word, taken, taken & ~bit) != taken);
	atomic64_inc(&log->lost);
}

/* Name the running task, even if this is an interrupt. */
static __always_inline void lp_stall_set_task(struct lp_stall *stall)
{
	stall->pid = current->tgid;
	stall->tid = current->pid;
	__builtin_memcpy(&stall->comm[0], current->comm, sizeof(u64));
	__builtin_memcpy(&stall->comm[1], current->comm + sizeof(u64), sizeof(u64));
}

static __always_inline void lp_stall_count(struct lp_stall_log *log, enum lp_stall_kind kind,
					   u64 tb, bool has_entry)
{
	atomic64_add(tb, &log->tb[kind]);
	atomic64_inc(&log->stalls[kind]);
	if (!has_entry) {
		atomic64_inc(&log->seq);
		atomic64_inc(&log->lost);
	}
}

/* lp_stall_begin(), inline, and but for @wall_ns. */
static __always_inline struct lp_stall *__lp_stall_begin(struct lp_stall_log *log,
							 enum lp_stall_kind kind, u64 start_tb,
							 u64 tb)
{
	struct lp_stall *stall = lp_stall_take(log);

	lp_stall_count(log, kind, tb, stall);
	if (!stall)
		return NULL;
	stall->kind = kind;
	stall->start_tb = start_tb;
	stall->tb = tb;
	stall->id = LP_STALL_NO_ID;
	stall->rc = LP_STALL_NO_RC;
	stall->preempted = LP_STALL_UNKNOWN;
	stall->depth = 0;
	stall->cpu = local_paca->paca_index;
	lp_stall_set_task(stall);
	if (!in_task())
		stall->pid = LP_STALL_PID_INTERRUPT;
	return stall;
}

/* An entry's claim to a place on a shelf.  If it is reused meanwhile, the exchange fails. */
static __always_inline u64 lp_stall_merit(const struct lp_stall *stall, u64 life_tb)
{
	s64 age_tb;
	u64 tb;

	if (!stall)
		return 0;
	tb = READ_ONCE(stall->tb);
	age_tb = mfspr(SPRN_TBRL) - READ_ONCE(stall->start_tb) - tb;
	return age_tb > (s64)life_tb ? 1 : tb + 1;
}

/* Offer @stall to a shelf.  Return: the entry that has no place there now, or NULL. */
static __always_inline struct lp_stall *lp_stall_shelve(struct lp_stall **shelf, u64 life_tb,
							struct lp_stall *stall)
{
	struct lp_stall **place, *loser;

	do {
		u64 least = lp_stall_merit(stall, life_tb);

		place = NULL;
		loser = stall;
		for (struct lp_stall **at = shelf; at < shelf + LP_STALL_LONGEST; at++) {
			struct lp_stall *other = READ_ONCE(*at);
			u64 merit = lp_stall_merit(other, life_tb);

			if (merit < least) {
				least = merit;
				place = at;
				loser = other;
			}
		}
	} while (place && cmpxchg(place, loser, stall) != loser);
	return loser;
}

/* lp_stall_commit(), inline. */
static __always_inline void __lp_stall_commit(struct lp_stall_log *log, struct lp_stall *stall)
{
	/* This is a full barrier, so a reader that finds the number finds the rest. */
	u64 seq = atomic64_inc_return(&log->seq);

	WRITE_ONCE(stall->seq, seq);
	stall = xchg(&log->newest[seq % LP_STALL_NEWEST], stall);
	for (size_t i = 0; stall && i < LP_STALL_SHELVES; i++)
		stall = lp_stall_shelve(log->longest[i], log->shelf_life_tb[i], stall);
	if (stall)
		lp_stall_free(log, stall);
}

/* In any context, with preemption off from the one to the other. */
struct lp_stall *lp_stall_begin(enum lp_stall_kind kind, u64 start_tb, u64 tb);
void lp_stall_commit(struct lp_stall *stall);

/* Count a stall in the totals, and as one that has no entry.  Any context. */
void lp_stall_skip(enum lp_stall_kind kind, u64 tb);

/* Under lp_mutex. */
int lp_stalls_show(struct seq_file *m);
int lp_stalls_show_totals(struct seq_file *m);
void lp_stalls_info(struct seq_file *m);
size_t lp_stalls_bytes(void);
void lp_stalls_clear(void);

/* From the module's init, before lp_life_begin(), and from its exit. */
int lp_stalls_init(const struct lp_stall_ops *module_ops);
void lp_stalls_exit(void);

#endif /* _LPARPROF_STALL_H */
