// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding, grouping and subtracting the rows of tables.  All three rest on the
 * rows being sorted.
 */
#include <assert.h>

#include "model/table.h"

static ATTRIBUTE(noinline) size_t search_column(const struct table_header *header, const char *name)
{
	size_t i = 0;

	/* No column's name is empty, and two letters tell most of them apart. */
	while (i < header->width && (*header->names[i] != *name || header->names[i][1] != name[1] ||
				     strcmp(header->names[i], name)))
		i++;
	return i;
}

size_t column_index(const struct table_header *header, const char *name)
{
	/* A loop over rows asks for the same names again and again. */
	static __thread uint8_t hints[256];
	uint8_t *hint = &hints[hint_for(name)];

	if (*hint >= header->width || strcmp(header->names[*hint], name))
		*hint = search_column(header, name);
	return *hint;
}

struct value named_value(const struct table_header *header, const struct cell *cells,
			 const char *column)
{
	size_t i = column_index(header, column);

	return i < header->width ? cell_value(cells[i]) : unknown();
}

void set_cell(struct pool *pool, struct rows row, const char *column, struct value value)
{
	size_t i = column_index(row.header, column);

	assert(i < row.header->width);
	row.cells[i] = cell_of(pool, value);
}

/* Unknown if any part is. */
struct value sum_of(struct rows rows, const char *column)
{
	size_t i = any_row(rows) ? column_index(rows.header, column) : 0;
	struct value sum = number(0);

	for_each_of(row, rows)
		sum = plus(sum, i < row.header->width ? cell_value(row.cells[i]) : unknown());
	return sum;
}

/* By the keys of @table. */
int table_compare_rows(const struct table *table, const struct cell *a, const struct cell *b)
{
	int order = 0;

	for (size_t i = 0; !order && i < table->key_count; i++)
		order = cell_compare(a[table->keys[i]], b[table->keys[i]]);
	return order;
}

/* The first row that is not below @keys, or with @bias -1 the first above them. */
static struct cell *bound(const struct table *table, const struct value *keys, size_t count,
			  int bias)
{
	size_t low = 0, high = table->rows, width = table->header->width;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct cell *row = table->cells + middle * width;
		int order = 0;

		for (size_t i = 0; !order && i < count; i++)
			order = value_compare(cell_value(row[table->keys[i]]), keys[i]);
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

static struct value merge_values(enum role role, struct value a, struct value b)
{
	if (role == ROLE_SUM)
		return plus(a, b);
	if (role == ROLE_LABEL || role == ROLE_TEXT)
		return value_compare(a, b) ? unknown() : a;
	if (!is_known(a) || !is_known(b))
		return unknown();
	return (value_compare(a, b) > 0) == (role == ROLE_MAXIMUM) ? a : b;
}

/* Appends one row that stands for all @count of @rows. */
static void append_merged(struct pool *pool, struct table *table, const struct cell **rows,
			  size_t count)
{
	const struct table_header *header = table->header;
	struct cell *cells = table_append(table, *rows);
	struct value merged[TABLE_COLUMNS];

	if (count == 1)
		return;
	for (size_t i = 0; i < header->width; i++)
		merged[i] = cell_value(cells[i]);
	while (--count) {
		rows++;
		for (size_t i = 0; i < header->width; i++)
			merged[i] = merge_values(header->roles[i], merged[i],
						 cell_value((*rows)[i]));
	}
	for (size_t i = 0; i < header->width; i++)
		cells[i] = cell_of(pool, merged[i]);
}

static int compare_rows_at(const void *a, const void *b, void *table)
{
	return table_compare_rows(table, *(const struct cell **)a, *(const struct cell **)b);
}

enum order { UNSORTED, SORTED, SORTED_AND_DISTINCT };

static enum order order_of(const struct table *table)
{
	enum order found = SORTED_AND_DISTINCT;

	for_each_row(row, table) {
		int order = any_row(rest_of(row)) ?
			    table_compare_rows(table, row.cells, rest_of(row).cells) : -1;

		if (order > 0)
			return UNSORTED;
		if (!order)
			found = SORTED;
	}
	return found;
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

struct cell *table_append(struct table *table, const struct cell *cells)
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

/* Copies the header, texts and boxes into @pool, so that the table outlasts their sources. */
void table_detach(struct pool *pool, struct table *table)
{
	struct cell *end = table->cells + table->rows * table->header->width;
	struct cell *last = table->cells;
	struct table_header *header;
	size_t size = sizeof(*header);
	char *to;

	for (size_t i = 0; i < table->header->width; i++)
		size += strlen(table->header->names[i]) + 1;
	for (struct cell *cell = table->cells; cell != end; cell++) {
		if (cell_points(*cell)) {
			size += strlen(as_text(cell_value(*cell))) + 1;
			last = cell + 1;
		}
	}
	header = memcpy(pool_adopt(pool, malloc(size)), table->header, sizeof(*header));
	to = (char *)(header + 1);
	for (size_t i = 0; i < header->width; i++) {
		header->names[i] = to;
		to = stpcpy(to, table->header->names[i]) + 1;
	}
	for (struct cell *cell = table->cells; cell != last; cell++) {
		struct value value;

		if (!cell_points(*cell))
			continue;
		value = cell_value(*cell);
		*cell = cell_of(pool, value.kind == VALUE_TEXT ? string(to) : value);
		to = stpcpy(to, as_text(value)) + 1;
	}
	table->header = header;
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
	const struct cell **rows;
	enum order order;

	*groups = *table;
	groups->key_count = 0;
	for_each_word(key, keys) {
		size_t i = column_index(table->header, key);

		/* A column that the file lacks is unknown in every row. */
		if (i < table->header->width)
			groups->keys[groups->key_count++] = i;
	}
	order = order_of(groups);
	if (order == SORTED_AND_DISTINCT)
		return groups;

	rows = must(reallocarray(NULL, table->rows, sizeof(*rows)));
	for (size_t i = 0; i < table->rows; i++)
		rows[i] = table->cells + i * table->header->width;
	if (order == UNSORTED)
		qsort_r(rows, table->rows, sizeof(*rows), compare_rows_at, groups);
	groups = table_like(pool, groups);
	for (size_t first = 0, next = 1; first < table->rows; first = next++) {
		while (next < table->rows && !table_compare_rows(groups, rows[first], rows[next]))
			next++;
		append_merged(pool, groups, rows + first, next - first);
	}
	free(rows);
	return groups;
}

/* Returns whether anything happened in the row. */
static bool subtract_row(struct pool *pool, const struct table_header *header, struct cell *cells,
			 struct rows before)
{
	bool active = false;

	for (size_t i = 0; i < header->width; i++) {
		struct value old = get(before, header->names[i]), new = cell_value(cells[i]);
		enum role role = header->roles[i];

		if (role == ROLE_SUM && is_number(new)) {
			/* A counter that was unknown before is taken to have started at 0. */
			active |= whole(new) != whole(old);
			cells[i] = cell_of(pool, whole(new) < whole(old) ? unknown() :
						 number(whole(new) - whole(old)));
		} else if ((role == ROLE_MAXIMUM || role == ROLE_MINIMUM) &&
			   !value_compare(new, old)) {
			cells[i] = (struct cell) {};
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
		struct cell *cells = table_append(change, row.cells);
		struct rows old = table_find_same(before, row);

		if (header->spec->kind == TABLE_RECORDS)
			change->rows -= any_row(old);
		else if (header->spec->kind == TABLE_COUNTERS)
			change->rows -= !subtract_row(pool, header, cells, old);
	}
	return change;
}
