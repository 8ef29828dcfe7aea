// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adding the tables of two intervals: the reverse of table_subtract().
 */
#include "model/sum.h"

/* In place of a CPU's number: the sum of all CPUs. */
#define ALL_CPUS	"(all)"

/* Whether the table has one row of counters for each CPU.  @table may be NULL. */
bool table_is_by_cpu(const struct table *table)
{
	return table && table->header->spec->kind == TABLE_COUNTERS &&
	       !strcmp(table->header->spec->keys, "cpu");
}

static bool is_folded(const struct table *table)
{
	return table_is_by_cpu(table) && is_text(get(table_rows(table), "cpu"), ALL_CPUS);
}

/* Sums a table by CPU in one row, whose "online" says how many were. */
struct table *table_fold(struct pool *pool, const struct table *table)
{
	struct table *folded = table_copy(pool, table_group(pool, table, ""));

	folded->keys[folded->key_count++] = column_index(table->header, "cpu");
	for_each_row(row, folded) {
		set_cell(pool, row, "cpu", string(ALL_CPUS));
		if (column_index(row.header, "online") < row.header->width)
			set_cell(pool, row, "online", sum_of(table_rows(table), "online"));
	}
	return folded;
}

/*
 * An interval's extreme is known only if it is a new record.  So in unbroken time, one that
 * is known also beats those that are not.  Across a reset or a gap it need not.
 */
static struct value join_values(enum role role, struct value old, struct value new,
				bool is_unbroken)
{
	if (role == ROLE_SUM)
		return plus(old, new);
	if (role != ROLE_MAXIMUM && role != ROLE_MINIMUM)
		return new;
	if (!is_known(old) || !is_known(new))
		return !is_unbroken ? unknown() : is_known(old) ? old : new;
	return (value_compare(old, new) > 0) == (role == ROLE_MAXIMUM) ? old : new;
}

/* Merges rows of @earlier, whose columns may be those of an older module, with @later's. */
static void merge(struct pool *pool, struct table *sum, const struct table *earlier,
		  const struct table *later, bool is_unbroken)
{
	const struct table_header *header = later->header;
	struct rows new = table_rows(later);
	struct cell old[TABLE_COLUMNS], none = {};
	size_t from[TABLE_COLUMNS];

	for (size_t i = 0; earlier && i < header->width; i++)
		from[i] = i < earlier->header->width &&
			  !strcmp(earlier->header->names[i], header->names[i]) ? i :
			  column_index(earlier->header, header->names[i]);
	for_each_of(row, earlier ? table_rows(earlier) : (struct rows) {}) {
		int order = 1;

		for (size_t i = 0; i < header->width; i++)
			old[i] = from[i] < row.header->width ? row.cells[from[i]] : none;
		for (; any_row(new) && (order = table_compare_rows(later, new.cells, old)) < 0;
		     new = rest_of(new))
			table_append(sum, new.cells);
		for (size_t i = 0; !order && i < header->width; i++)
			old[i] = cell_of(pool, join_values(header->roles[i], cell_value(old[i]),
							   cell_value(new.cells[i]), is_unbroken));
		if (!order)
			new = rest_of(new);
		table_append(sum, old);
	}
	for_each_of(row, new)
		table_append(sum, row.cells);
}

/**
 * table_join() - what happened in two intervals together
 * @pool: owns all of the result
 * @earlier: may be NULL, which makes the result a copy
 * @later: has the same spec, and gives the result its columns
 * @is_unbroken: both come from one run of the module's counters, with no time left out
 *
 * Return: a table in which sums are added, and other columns have their later value.
 */
struct table *table_join(struct pool *pool, const struct table *earlier, const struct table *later,
			 bool is_unbroken)
{
	struct table *sum = pool_alloc(pool, 1, sizeof(*sum));

	if (earlier && is_folded(earlier) != is_folded(later)) {
		earlier = table_fold(pool, earlier);
		later = table_fold(pool, later);
	}
	*sum = *later;
	sum->rows = 0;
	sum->cells = pool_adopt(pool, reallocarray(NULL, later->rows + 1 +
						   (earlier ? earlier->rows : 0),
						   later->header->width * sizeof(*sum->cells)));
	merge(pool, sum, earlier, later, is_unbroken);
	table_detach(pool, sum);
	return sum;
}
