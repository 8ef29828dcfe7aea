/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For kernel=1: each CPU's sums of waits by site and lock, and their histograms.  Only the
 * CPU itself adds to them, and it takes a new row or cell only with interrupts off.
 *
 * A row uses few of a histogram's buckets, so those are cells in a table of their own.
 */
#ifndef _LOCKPROF_WAIT_ROWS_H
#define _LOCKPROF_WAIT_ROWS_H

#include <linux/percpu.h>

#include "lib/area.h"
#include "lib/histogram.h"
#include "lib/keyed.h"
#include "charge.h"

#define WAIT_ROWS	1024
#define CELL_BITS	12
#define WAIT_CELLS	BIT(CELL_BITS)

/* A cell is 0, or has 1 + row * LP_HISTOGRAM_BUCKETS + bucket above a count of this many bits. */
#define COUNT_BITS	46

enum { KEY_SITE, KEY_LOCK, KEY_FLAGS };

struct wait_row {
	u64 key[3];
	u64 figure[WAIT_FIGURES];
};

struct wait_table {
	struct wait_row rows[WAIT_ROWS];
};

/* @other sums the waits that found no row; @lost_cells counts those that found no cell. */
struct wait_rows {
	struct wait_table *table;
	u64 *cells;
	u64 lost_cells;
	struct wait_row other;
};

DECLARE_PER_CPU(struct wait_rows, lockprof_wait_rows);

/* The CPUs have theirs from the first kernel=1 until unload.  Any context. */
struct wait_rows *lockprof_next_wait_rows(int *cpu);

#define for_each_wait_rows(own) for (int __cpu = -1; ((own) = lockprof_next_wait_rows(&__cpu));)

static inline unsigned int cell_row(u64 cell)
{
	return ((cell >> COUNT_BITS) - 1) / LP_HISTOGRAM_BUCKETS;
}

static inline unsigned int cell_bucket(u64 cell)
{
	return ((cell >> COUNT_BITS) - 1) % LP_HISTOGRAM_BUCKETS;
}

static inline u64 cell_count(u64 cell)
{
	return cell & (BIT_ULL(COUNT_BITS) - 1);
}

static __always_inline u64 cell_key(size_t row, u64 wait_tb)
{
	return 1 + row * LP_HISTOGRAM_BUCKETS + lp_histogram_bucket(wait_tb);
}

/* After cells have been freed a key may have two, so readers add them up. */
static __always_inline void count_in_cell(struct wait_rows *own, size_t row, u64 wait_tb)
{
	const u64 key = cell_key(row, wait_tb);
	size_t at = hash_32(key, CELL_BITS);

	static_assert(WAIT_ROWS * LP_HISTOGRAM_BUCKETS < BIT(64 - COUNT_BITS));
	for (size_t step = 1; step <= LP_KEYED_PROBES; step++) {
		u64 cell = READ_ONCE(own->cells[at]);

		if (likely(cell >> COUNT_BITS == key) || !cell) {
			WRITE_ONCE(own->cells[at], (cell | key << COUNT_BITS) + 1);
			return;
		}
		at = (at + step) % WAIT_CELLS;
	}
	own->lost_cells++;
}

static __always_inline void sum_wait(const struct wait *wait, u64 wait_tb)
{
	struct wait_rows *own = raw_cpu_ptr(&lockprof_wait_rows);
	struct wait_row *row;

	row = lp_keyed_row(own->table->rows, wait->site, wait->identity, wait->flags);
	if (likely(row))
		count_in_cell(own, row - own->table->rows, wait_tb);
	else
		row = &own->other;
	add_wait(row->figure, wait_tb);
	add_preempted(row->figure, wait, wait_tb);
}

/* The same, if the row and the cell are each in the first place where they can be. */
static __always_inline bool try_sum_sleep(const struct wait *wait, u64 wait_tb)
{
	const struct wait_rows *own = raw_cpu_ptr(&lockprof_wait_rows);
	size_t at = lp_keyed_home(WAIT_ROWS, wait->site, wait->identity, wait->flags);
	struct wait_row *row = &own->table->rows[at];
	u64 key, count, *cell;

	if (unlikely(READ_ONCE(row->key[KEY_SITE]) != wait->site ||
		     row->key[KEY_LOCK] != wait->identity || row->key[KEY_FLAGS] != wait->flags))
		return false;
	key = cell_key(at, wait_tb);
	cell = &own->cells[hash_32(key, CELL_BITS)];
	count = READ_ONCE(*cell);
	if (unlikely(count >> COUNT_BITS != key))
		return false;
	WRITE_ONCE(*cell, count + 1);
	add_wait(row->figure, wait_tb);
	return true;
}

int lockprof_wait_rows_alloc(void);
void lockprof_wait_rows_clear(void);

#endif /* _LOCKPROF_WAIT_ROWS_H */
