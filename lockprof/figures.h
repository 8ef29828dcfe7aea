/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every CPU has an array of rows of figures:
 *
 *	for each name and mode, the row of the sites that found no room
 *	for each site, a row for each name that it has taken
 *	for each lock of a registered object, a row for each mode
 *
 * An event goes to its site's row, and a name's figures are the sum of its
 * sites.  The lock of an object counts in the object's row as well.
 */
#ifndef _LOCKPROF_FIGURES_H
#define _LOCKPROF_FIGURES_H

#include <linux/percpu.h>
#include <asm/local.h>
#include <lockprof.h>

#include "state.h"

/* In the order of the tables' columns. */
enum lockprof_figure {
	FIGURE_LOCKS,
	FIGURE_HOLD,
	FIGURE_BLOCKS,
	FIGURE_WAIT,
	FIGURE_MAX_HOLD,
	FIGURE_MAX_WAIT,
	FIGURE_PREEMPTED,
	FIGURES
};

/*
 * 64 bytes, so that a row never straddles cache lines.  The times of a row that all CPUs
 * share can pass 2^64 within a year, so there the carries are counted.  In a CPU's own row,
 * a hold up to @ordinary_tb is neither a new maximum nor a stall.
 */
struct lockprof_row {
	u64 figure[FIGURES];
	union {
		struct {
			atomic_t hold_carries, wait_carries;
		};
		u64 ordinary_tb;
	};
};

static inline bool lockprof_is_empty(const u128 *figures)
{
	return !figures[FIGURE_LOCKS] && !figures[FIGURE_BLOCKS];
}

static inline unsigned int lockprof_first_site_row(void)
{
	return lockprof_max_names * LOCKPROF_MODES;
}

static inline unsigned int lockprof_first_object_row(void)
{
	return lockprof_first_site_row() + lockprof_max_sites;
}

static inline unsigned int lockprof_rows(void)
{
	return lockprof_first_object_row() + lockprof_max_objects;
}

/*
 * An event that started before this time is not recorded.  The hot paths keep preemption
 * off from reading it until they have written, so synchronize_rcu() waits for them.
 */
extern u64 lockprof_epoch_tb;
#define LOCKPROF_STOPPED U64_MAX

/**
 * struct recorder - a CPU's own state, kept in the rows of name 0, which does not exist
 * @busy: 0, or while the CPU is updating a row, a value above any timebase
 * @epoch_tb: a copy of lockprof_epoch_tb; LOCKPROF_STOPPED at detail=2, which has no short way
 * @preempt_word: this CPU's lockprof_preempt_word()
 * @row_serials: a copy of lockprof_row_serials
 * @lost_holds: those whose end was not seen
 *
 * The copies are here so that the hot path need not load the address of a global.
 */
struct recorder {
	unsigned long busy;
	u64 epoch_tb;
	const __be32 *preempt_word;
	const u64 *row_serials;
	local_t lost_holds;
};

DECLARE_PER_CPU(void *, lockprof_recorders);
extern struct lockprof_row *lockprof_shared_rows;

/* By row: the serial number of the object that has it, or 0. */
extern u64 *lockprof_row_serials;

int lockprof_figures_init(void);
int lockprof_figures_alloc(void);
void lockprof_figures_clear(void);
void lockprof_figures_recheck(void);
void lockprof_figures_info(struct seq_file *m);
void lockprof_set_epoch(u64 epoch_tb);
void lockprof_check_timebase(u64 start_tb);
void lockprof_merge(u128 *sum, const u128 *figures);
void lockprof_merge_row(u128 *sum, const struct lockprof_row *row);
void lockprof_row_read(unsigned int row, u128 *sum, bool may_sleep);
void lockprof_rows_clear(unsigned int first, unsigned int count);
void lockprof_add_shared(struct lockprof_row *row, const u128 *figures);
void lockprof_add_event(struct lockprof_row *shared, bool lock, u64 hold_tb, bool block,
			u64 wait_tb, bool preempted);

#endif /* _LOCKPROF_FIGURES_H */
