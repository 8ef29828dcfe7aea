/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the files of "lparprof locks" share.
 */
#ifndef LPARPROF_LOCKS_H
#define LPARPROF_LOCKS_H

#include "views/view.h"

/* The places of its own options in its table of flags. */
enum { LOCKS_KERNEL, LOCKS_PATTERN, LOCKS_HOLD, LOCKS_HISTOGRAM };

/**
 * struct lock_plan - which tables answer a query, and how their rows are summed
 * @table: the table of sums
 * @keys: the columns of @table that tell the rows of the sheet apart
 * @names: the same as a sheet has them, in the order for its text
 * @frames: the same, root first, for a flame graph
 * @row_keys: the same in the order in which "diff" names a row
 * @waits: the table with the histograms of the waits by @keys, or NULL if none has them
 * @holds: likewise for the holds
 * @span: the key of "info" with the time that @table covers
 * @detail: the level of lockprof's parameter from which @table is filled
 * @is_kernel: the rows are waits on any lock of the kernel, and not named locks
 */
struct lock_plan {
	const char *table;
	const char *keys;
	const char *names;
	const char *frames;
	const char *row_keys;
	const char *waits;
	const char *holds;
	const char *span;
	unsigned int detail;
	bool is_kernel;
};

/* lock_plan.c */
struct lock_plan plan_locks(struct pool *pool, const struct query *query);
struct value lock_name(struct rows row);
bool has_lock_filter(const struct context *ctx);
bool is_chosen_lock(const struct context *ctx, struct rows row);

/* lock_times.c */
struct lock_times {
	const struct lock_plan *plan;
	const struct table *waits, *holds, *hcalls;
};

struct lock_times find_lock_times(const struct context *ctx, const struct lock_plan *plan);
void put_lock_times(const struct context *ctx, struct sheet *sheet, const struct lock_times *times,
		    struct rows row);
void put_lock_keys(const struct context *ctx, struct sheet *sheet, struct rows row);
void add_lock_histogram(const struct context *ctx, const struct lock_plan *plan);
void add_lock_hcalls(const struct context *ctx, const struct lock_plan *plan);

#endif
