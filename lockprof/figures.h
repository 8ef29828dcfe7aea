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

/* Padded, so that a row never straddles cache lines. */
struct lockprof_row {
	u64 figure[FIGURES];
	u64 pad;
};

static inline bool lockprof_is_maximum(enum lockprof_figure figure)
{
	return figure == FIGURE_MAX_HOLD || figure == FIGURE_MAX_WAIT;
}

/* Add figures, which their CPU may be writing, to a reader's. */
static inline void lockprof_merge(u64 *sum, const u64 *figures)
{
	for (int i = 0; i < FIGURES; i++) {
		u64 value = READ_ONCE(figures[i]);

		sum[i] = lockprof_is_maximum(i) ? max(sum[i], value) : sum[i] + value;
	}
}

static inline bool lockprof_is_empty(const u64 *figures)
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
 * @epoch_tb: a copy of lockprof_epoch_tb, which saves the hot path its address
 * @row_serials: a copy of lockprof_row_serials, likewise
 */
struct recorder {
	unsigned long busy;
	u64 epoch_tb;
	const u64 *row_serials;
};

DECLARE_PER_CPU(void *, lockprof_recorders);
extern struct lockprof_row *lockprof_shared_rows;

/* By row: the serial number of the object that has it, or 0. */
extern u64 *lockprof_row_serials;

int lockprof_figures_init(void);
void lockprof_figures_exit(void);
size_t lockprof_figures_bytes(void);
void lockprof_figures_clear(void);
void lockprof_figures_info(struct seq_file *m);
void lockprof_set_epoch(u64 epoch_tb);
void lockprof_check_timebase(u64 start_tb);
void lockprof_row_read(unsigned int row, u64 *sum);
void lockprof_rows_clear(unsigned int first, unsigned int count);
void lockprof_add_shared(struct lockprof_row *row, const u64 *figures);
void lockprof_add_event(struct lockprof_row *shared, bool lock, u64 hold_tb, bool block,
			u64 wait_tb, bool preempted);

#endif /* _LOCKPROF_FIGURES_H */
