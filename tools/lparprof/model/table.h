/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LPARPROF_TABLE_H
#define LPARPROF_TABLE_H

#include "model/cell.h"

#define TABLE_COLUMNS	64

/* Files of debugfs report a size of 0, so tar and scp copy them as empty. */
#define EMPTY_COPY	"tar and scp copy nothing from debugfs, but 'cp -r' does"

/**
 * struct table_spec - what the columns of a module's table mean; each is a list of names
 * @name: the file's name
 * @keys: these tell the rows apart, and sort them
 * @texts: these are text, even where they look like numbers
 * @sums: counters, which are added over rows and subtracted over time
 * @maxima: extremes, known for an interval only if it set a new one
 * @minima: likewise
 * @kind: for an interval, TABLE_COUNTERS are subtracted, TABLE_RECORDS keep the
 *	rows that are new, and a TABLE_STATE is taken as it is at the end
 * @generation: a key of "info" that changes when this table alone is cleared
 * @on_request: large or seldom wanted, so read only after need_tables() and by "save"
 *
 * Any other column is carried along.  All but @keys may be missing from a file.
 */
struct table_spec {
	const char *name;
	const char *keys;
	const char *texts;
	const char *sums;
	const char *maxima;
	const char *minima;
	enum { TABLE_COUNTERS, TABLE_RECORDS, TABLE_STATE } kind;
	const char *generation;
	bool on_request;
};

enum role { ROLE_LABEL, ROLE_TEXT, ROLE_SUM, ROLE_MAXIMUM, ROLE_MINIMUM };

struct table_header {
	const struct table_spec *spec;
	size_t width;
	const char *names[TABLE_COLUMNS];
	enum role roles[TABLE_COLUMNS];
};

/* The rows are sorted by the keys, and no two have the same. */
struct table {
	const struct table_header *header;
	size_t key_count;
	size_t keys[TABLE_COLUMNS];
	size_t rows;
	struct cell *cells;
};

/* Rows from @cells up to @end; as one row, the first of them. */
struct rows {
	const struct table_header *header;
	struct cell *cells;
	const struct cell *end;
};

static inline struct rows table_rows(const struct table *table)
{
	return (struct rows) {
		table->header, table->cells, table->cells + table->rows * table->header->width,
	};
}

static inline bool any_row(struct rows rows)
{
	return rows.cells != rows.end;
}

static inline struct rows rest_of(struct rows rows)
{
	rows.cells += rows.header->width;
	return rows;
}

#define for_each_of(row, range)	for (struct rows row = range; any_row(row); row = rest_of(row))
#define for_each_row(row, table) for_each_of(row, table_rows(table))

/* The header's width if it has no such column. */
size_t column_index(const struct table_header *header, const char *name);

struct value named_value(const struct table_header *header, const struct cell *cells,
			 const char *column);

/* Unknown if there is no such column, or no row.  It is inline to keep @row in registers. */
static inline struct value get(struct rows row, const char *column)
{
	return any_row(row) ? named_value(row.header, row.cells, column) : unknown();
}

struct value sum_of(struct rows rows, const char *column);

/* The row must have the column, and must come from table_copy(). */
void set_cell(struct pool *pool, struct rows row, const char *column, struct value value);

struct table *table_parse(struct pool *pool, const struct table_spec *spec, char *columns,
			  char *text);
const char *table_line(const struct table_header *header, const struct cell *cells);
char *put_value(char *to, struct value value);

/* The rows whose first @count keys are @keys.  @table may be NULL, and then has none. */
struct rows table_find(const struct table *table, const struct value *keys, size_t count);

#define find_rows(table, ...) \
	table_find(table, (struct value[]){ __VA_ARGS__ }, \
		   ARRAY_SIZE(((struct value[]){ __VA_ARGS__ })))

/* The row of @table that has the same keys as @row, which may be from another table. */
struct rows table_find_same(const struct table *table, struct rows row);

int table_compare_rows(const struct table *table, const struct cell *a, const struct cell *b);
struct table *table_like(struct pool *pool, const struct table *table);
struct cell *table_append(struct table *table, const struct cell *cells);
struct table *table_copy(struct pool *pool, const struct table *table);
void table_detach(struct pool *pool, struct table *table);
struct table *table_group(struct pool *pool, const struct table *table, const char *keys);
struct table *table_subtract(struct pool *pool, const struct table *after,
			     const struct table *before);

/* histogram.c; @buckets have the columns "from_tb to_tb calls", and rise. */
struct value histogram_percentile(struct rows buckets, unsigned int percent, struct value min_tb,
				  struct value max_tb);
bool histogram_fits(struct rows buckets, struct value calls, struct value tb, struct value max_tb);
u128 histogram_calls_below(struct rows buckets, u64 limit_tb);

#endif
