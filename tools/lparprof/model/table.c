// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding, grouping and subtracting the rows of tables.  All three rest on the
 * rows being sorted.
 */
#include <assert.h>

#include "model/table.h"

size_t column_index(const struct table_header *header, const char *name)
{
	size_t i = 0;

	while (i < header->width && (*header->names[i] != *name || strcmp(header->names[i], name)))
		i++;
	return i;
}

struct value get(struct rows row, const char *column)
{
	size_t i;

	if (!any_row(row))
		return unknown();
	i = column_index(row.header, column);
	return i < row.header->width ? row.cells[i] : unknown();
}

void set_cell(struct rows row, const char *column, struct value value)
{
	size_t i = column_index(row.header, column);

	assert(i < row.header->width);
	row.cells[i] = value;
}

/* Unknown if any part is. */
struct value sum_of(struct rows rows, const char *column)
{
	struct value sum = number(0);

	for_each_of(row, rows)
		sum = plus(sum, get(row, column));
	return sum;
}

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct value *left = a, *right = b;
	const struct table *table = context;
	int order = 0;

	for (size_t i = 0; !order && i < table->key_count; i++)
		order = value_compare(left[table->keys[i]], right[table->keys[i]]);
	return order;
}

/* The first row that is not below @keys, or with @bias -1 the first above them. */
static struct value *bound(const struct table *table, const struct value *keys, size_t count,
			   int bias)
{
	size_t low = 0, high = table->rows, width = table->header->width;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		int order = 0;

		for (size_t i = 0; !order && i < count; i++)
			order = value_compare(table->cells[middle * width + table->keys[i]],
					      keys[i]);
		if ((order ?: bias) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return table->cells + low * width;
}

struct rows table_find(const struct table *table, const struct value *keys, size_t count)
{
	if (!table)
		return (struct rows) {};
	assert(count <= table->key_count);
	return (struct rows) {
		table->header, bound(table, keys, count, 1), bound(table, keys, count, -1),
	};
}

struct rows table_find_same(const struct table *table, struct rows row)
{
	struct value keys[TABLE_COLUMNS];

	for (size_t i = 0; i < table->key_count; i++)
		keys[i] = get(row, table->header->names[table->keys[i]]);
	return table_find(table, keys, table->key_count);
}

static struct value merge_cells(enum role role, struct value a, struct value b)
{
	int order = value_compare(a, b);

	if (role == ROLE_SUM)
		return plus(a, b);
	if (role == ROLE_LABEL || role == ROLE_TEXT)
		return order ? unknown() : a;
	if (!is_known(a) || !is_known(b))
		return unknown();
	return (order > 0) == (role == ROLE_MAXIMUM) ? a : b;
}

static void merge_equal_rows(struct table *table)
{
	const struct table_header *header = table->header;
	struct value *last = NULL;
	size_t rows = 0;

	for_each_row(row, table) {
		if (last && !compare_rows(last, row.cells, table)) {
			for (size_t i = 0; i < header->width; i++)
				last[i] = merge_cells(header->roles[i], last[i], row.cells[i]);
		} else {
			last = table->cells + rows++ * header->width;
			memmove(last, row.cells, header->width * sizeof(*last));
		}
	}
	table->rows = rows;
}

static bool is_sorted(struct table *table)
{
	for_each_row(row, table)
		if (any_row(rest_of(row)) &&
		    compare_rows(row.cells, rest_of(row).cells, table) >= 0)
			return false;
	return true;
}

/* A table with no rows, and room for those of @table. */
struct table *table_like(struct pool *pool, const struct table *table)
{
	struct table *copy = pool_alloc(pool, 1, sizeof(*copy));

	*copy = *table;
	copy->cells = pool_alloc(pool, table->rows, table->header->width * sizeof(*copy->cells));
	copy->rows = 0;
	return copy;
}

struct value *table_append(struct table *table, const struct value *cells)
{
	size_t width = table->header->width;

	return memcpy(table->cells + table->rows++ * width, cells, width * sizeof(*cells));
}

/* The copy has cells of its own, which may be changed. */
struct table *table_copy(struct pool *pool, const struct table *table)
{
	struct table *copy = table_like(pool, table);

	for_each_row(row, table)
		table_append(copy, row.cells);
	return copy;
}

/**
 * table_group() - one row for each value of some columns
 * @pool: owns the result, which may share its cells with @table
 * @table: the rows
 * @keys: the columns; "" sums all rows in one
 *
 * Sums add up and extremes combine; they are unknown if a part is.  Any other
 * column is known where the merged rows agree.
 *
 * Return: a table that is sorted by @keys.
 */
struct table *table_group(struct pool *pool, const struct table *table, const char *keys)
{
	struct table *groups = pool_alloc(pool, 1, sizeof(*groups));

	*groups = *table;
	groups->key_count = 0;
	for_each_word(key, keys) {
		size_t i = column_index(table->header, key);

		/* A column that the file lacks is unknown in every row. */
		if (i < table->header->width)
			groups->keys[groups->key_count++] = i;
	}
	if (is_sorted(groups))
		return groups;

	groups = table_copy(pool, groups);
	qsort_r(groups->cells, groups->rows, table->header->width * sizeof(*groups->cells),
		compare_rows, groups);
	merge_equal_rows(groups);
	return groups;
}

/* Returns whether anything happened in the row. */
static bool subtract_row(const struct table_header *header, struct value *cells, struct rows before)
{
	bool active = false;

	for (size_t i = 0; i < header->width; i++) {
		struct value old = get(before, header->names[i]), *cell = &cells[i];
		enum role role = header->roles[i];

		if (role == ROLE_SUM && is_number(*cell)) {
			/* A counter that was unknown before is taken to have started at 0. */
			active |= whole(*cell) != whole(old);
			*cell = whole(*cell) < whole(old) ? unknown() :
							    number(whole(*cell) - whole(old));
		} else if ((role == ROLE_MAXIMUM || role == ROLE_MINIMUM) &&
			   !value_compare(*cell, old)) {
			*cell = unknown();
		}
	}
	return active;
}

/*
 * What happened between two readings of a table, which have the same keys.  Rows
 * in which no counter moved are left out; one that ran backwards is unknown.
 */
struct table *table_subtract(struct pool *pool, const struct table *after,
			     const struct table *before)
{
	const struct table_header *header = after->header;
	struct table *change = table_like(pool, after);

	for_each_row(row, after) {
		struct value *cells = table_append(change, row.cells);
		struct rows old = table_find_same(before, row);

		if (header->spec->kind == TABLE_RECORDS)
			change->rows -= any_row(old);
		else if (header->spec->kind == TABLE_COUNTERS)
			change->rows -= !subtract_row(header, cells, old);
	}
	return change;
}
