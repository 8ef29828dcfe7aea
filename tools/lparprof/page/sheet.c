// SPDX-License-Identifier: GPL-2.0-only
/*
 * Filling, sorting and choosing from sheets.
 */
#include <assert.h>

#include "page/sheet.h"

struct order {
	const struct sheet *sheet;
	size_t count;
	struct {
		size_t column;
		int sign;
	} by[2 * SHEET_COLUMNS];
};

void page_init(struct page *page, const char *view, const struct snapshot *snapshot)
{
	*page = (struct page) { .view = view, .snapshot = snapshot };
	for (size_t i = 0; i < snapshot->note_count; i++)
		page_note(page, "%s", snapshot->notes[i]);
}

void page_free(struct page *page)
{
	for (struct sheet *sheet = page->sheets; sheet; sheet = sheet->next) {
		free(sheet->cells);
		pool_free(&sheet->boxes);
	}
	free(page->notes);
	pool_free(&page->pool);
	*page = (struct page) {};
}

void page_note(struct page *page, const char *format, ...)
{
	const char *note;
	va_list args;

	va_start(args, format);
	note = pool_vprintf(&page->pool, format, args);
	va_end(args);
	for (size_t i = 0; i < page->note_count; i++)
		if (!strcmp(page->notes[i], note))
			return;
	page->notes = grow(page->notes, page->note_count, sizeof(*page->notes));
	page->notes[page->note_count++] = note;
}

struct sheet *page_main_sheet(const struct page *page)
{
	struct sheet *sheet = page->sheets;

	while (sheet && sheet->spec.is_summary)
		sheet = sheet->next;
	return sheet;
}

static const struct column *find_column(const struct column *column, const char *key)
{
	while (column->key && (*column->key != *key || strcmp(column->key, key)))
		column++;
	assert(column->key);
	return column;
}

static void add_once(size_t *list, size_t *count, size_t column)
{
	for (size_t i = 0; i < *count; i++)
		if (list[i] == column)
			return;
	list[(*count)++] = column;
}

/* Have JSON and CSV print the column unless it is a bar, and text too if @is_shown. */
static void select_column(struct sheet *sheet, size_t column, bool is_shown)
{
	if (is_shown)
		add_once(sheet->shown, &sheet->shown_count, column);
	if (sheet->columns[column]->type != COLUMN_BAR)
		add_once(sheet->data, &sheet->data_count, column);
}

struct sheet *sheet_new(struct page *page, const struct column *all, const struct sheet_spec *spec,
			struct value elapsed_ns)
{
	struct sheet *sheet = pool_alloc(&page->pool, 1, sizeof(*sheet)), **last = &page->sheets;

	sheet->spec = *spec;
	sheet->all = all;
	sheet->limit = SIZE_MAX;
	sheet->elapsed_ns = elapsed_ns;
	for_each_word(key, spec->columns) {
		assert(sheet->width < SHEET_COLUMNS);
		sheet->columns[sheet->width] = find_column(all, key + (*key == '+'));
		select_column(sheet, sheet->width++, *key != '+');
	}
	for (size_t i = 0; i < sheet->width; i++) {
		uint8_t hint = hint_for(sheet->columns[i]->key);

		while (sheet->hints[hint])
			hint++;
		sheet->hints[hint] = i + 1;
	}
	while (*last)
		last = &(*last)->next;
	*last = sheet;
	return sheet;
}

void sheet_add_row(struct sheet *sheet)
{
	size_t size = sheet->width * sizeof(*sheet->cells);

	sheet->cells = grow(sheet->cells, sheet->rows, size);
	memset(sheet->cells + sheet->rows++ * sheet->width, 0, size);
}

static ATTRIBUTE(noinline) size_t search_column(const struct sheet *sheet, const char *key)
{
	const struct column *column = find_column(sheet->all, key);
	size_t i = 0;

	while (i < sheet->width && sheet->columns[i] != column)
		i++;
	return i;
}

/* The sheet's width if it has no such column. */
size_t sheet_column(const struct sheet *sheet, const char *key)
{
	/* The linker merges equal string constants, so the address is usually enough. */
	for (uint8_t hint = hint_for(key); sheet->hints[hint]; hint++)
		if (sheet->columns[sheet->hints[hint] - 1]->key == key)
			return sheet->hints[hint] - 1;
	return search_column(sheet, key);
}

void sheet_set(struct sheet *sheet, size_t row, const char *key, struct value value)
{
	size_t i = sheet_column(sheet, key);

	if (i < sheet->width)
		sheet_row(sheet, row)[i] = cell_of(&sheet->boxes, value);
}

void put(struct sheet *sheet, const char *key, struct value value)
{
	sheet_set(sheet, sheet->rows - 1, key, value);
}

void put_from(struct sheet *sheet, struct rows row, const char *keys)
{
	for_each_word(key, keys)
		put(sheet, key, get(row, key));
}

struct value sheet_get(const struct sheet *sheet, size_t row, const char *key)
{
	size_t i = sheet_column(sheet, key);

	return i < sheet->width ? sheet_cell(sheet, row, i) : unknown();
}

/* As sheet_get(), for code that works on the sheets of any view: @key need not be the view's. */
struct value sheet_find(const struct sheet *sheet, size_t row, const char *key)
{
	for (size_t i = 0; i < sheet->width; i++)
		if (!strcmp(sheet->columns[i]->key, key))
			return sheet_cell(sheet, row, i);
	return unknown();
}

size_t sheet_shown_rows(const struct sheet *sheet)
{
	return MIN(sheet->rows, sheet->limit);
}

/* Finds a column by its key or heading, or ends the program with a suggestion. */
static size_t named_column(const struct sheet *sheet, const char *name)
{
	struct guess guess = { .word = name };
	char known[SHEET_COLUMNS * WORD_SIZE] = "there are", *end = strchr(known, '\0');

	for (size_t i = 0; i < sheet->width; i++)
		if (!strcasecmp(name, sheet->columns[i]->key))
			return i;
	for (size_t i = 0; i < sheet->width; i++) {
		if (!strcasecmp(name, sheet->columns[i]->heading))
			return i;
		guess_try(&guess, sheet->columns[i]->key);
		end = stpcpy(stpcpy(end, " "), sheet->columns[i]->key);
	}
	for (const struct column *column = sheet->all; column->key; column++)
		if (!strcasecmp(name, column->key) || !strcasecmp(name, column->heading))
			die(EX_USAGE, "this table has no column '%s'; %s", name, known);
	guess_die(&guess, "column", known);
}

bool column_is_name(const struct column *column)
{
	return column->type == COLUMN_TEXT || column->type == COLUMN_ID ||
	       column->type == COLUMN_HEX;
}

/* Stands for a row while it is sorted.  Rows need to be looked at only if their ranks are equal. */
struct ticket {
	uint32_t rank, row;
};

/* The value's place in the order of compare_rows(), as far as the bits of a float can tell it. */
static uint32_t rank_of(struct value value, int sign)
{
	const uint32_t zero = 1U << 31;
	double x = sign * (value.kind == VALUE_TEXT ? INFINITY : as_real(value));
	union {
		float real;
		uint32_t bits;
	} size = { MIN(fabs(x), 1e38) };

	return !is_known(value) ? UINT32_MAX : x < 0 ? zero - size.bits : zero + size.bits;
}

/* Unknown values sort last, whether the order rises or falls. */
static int compare_rows(const struct order *order, size_t a, size_t b)
{
	for (size_t i = 0; i < order->count; i++) {
		struct value x = sheet_cell(order->sheet, a, order->by[i].column);
		struct value y = sheet_cell(order->sheet, b, order->by[i].column);
		int result = is_known(y) - is_known(x) ?: order->by[i].sign * value_compare(x, y);

		if (result)
			return result;
	}
	return 0;
}

static int compare_tickets(const void *a, const void *b, void *order)
{
	const struct ticket *left = a, *right = b;

	return compare_rows(order, left->row, right->row) ?:
	       (left->row > right->row) - (left->row < right->row);
}

/* Splits them by each bit of the rank, from @bit down.  qsort() is slower, and makes a copy. */
static void sort_tickets(struct ticket *tickets, size_t count, uint32_t bit, struct order *order)
{
	size_t low = 0;

	if (count < 2)
		return;
	if (!bit) {
		qsort_r(tickets, count, sizeof(*tickets), compare_tickets, order);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		struct ticket ticket = tickets[i];

		tickets[i] = tickets[low];
		tickets[low] = ticket;
		low += !(ticket.rank & bit);
	}
	sort_tickets(tickets, low, bit / 2, order);
	sort_tickets(tickets + low, count - low, bit / 2, order);
}

static void sort_rows(struct sheet *sheet, struct order *order)
{
	struct ticket *tickets = must(reallocarray(NULL, sheet->rows, sizeof(*tickets)));
	size_t size = sheet->width * sizeof(*sheet->cells);

	for (size_t row = 0; row < sheet->rows; row++)
		tickets[row] = (struct ticket) {
			rank_of(sheet_cell(sheet, row, order->by->column), order->by->sign), row,
		};
	sort_tickets(tickets, sheet->rows, 1U << 31, order);
	/* Move the rows in place, one cycle of the permutation at a time. */
	for (size_t first = 0; first < sheet->rows; first++) {
		struct cell kept[SHEET_COLUMNS];
		size_t to = first;

		if (tickets[first].row == first)
			continue;
		memcpy(kept, sheet_row(sheet, first), size);
		do {
			size_t from = tickets[to].row;

			memcpy(sheet_row(sheet, to), from == first ? kept : sheet_row(sheet, from),
			       size);
			tickets[to].row = to;
			to = from;
		} while (to != first);
	}
	free(tickets);
}

/* Rows that are equal in the columns @names are ordered by all columns, from the left. */
void sheet_sort(struct sheet *sheet, const char *names)
{
	struct order order = { sheet };
	char name[WORD_SIZE];

	for (; order.count < SHEET_COLUMNS && next_word(&names, name); order.count++) {
		size_t column = named_column(sheet, name + (*name == '+' || *name == '-'));
		bool rising = *name == '+' ||
			      (*name != '-' && column_is_name(sheet->columns[column]));

		order.by[order.count].column = column;
		order.by[order.count].sign = rising ? 1 : -1;
	}
	if (!order.count || !sheet->rows)
		return;
	for (size_t i = 0; i < sheet->width; i++) {
		order.by[order.count].column = i;
		order.by[order.count++].sign = 1;
	}
	sort_rows(sheet, &order);
}

void sheet_hide_absent(struct sheet *sheet)
{
	size_t kept = 0;

	for (size_t i = 0; i < sheet->shown_count; i++) {
		size_t column = sheet->shown[i];
		bool stays = !sheet->columns[column]->is_optional;

		for (size_t row = 0; !stays && row < sheet->rows; row++)
			stays = is_known(sheet_cell(sheet, row, column));
		if (stays)
			sheet->shown[kept++] = column;
	}
	sheet->shown_count = kept;
}

/* As for --output: "a,b" shows these, "+a,b" adds them, and "all" is all. */
void sheet_choose(struct sheet *sheet, const char *names)
{
	sheet->is_chosen = true;
	if (*names != '+' || !strcasecmp(names, "+all")) {
		sheet->shown_count = 0;
		sheet->data_count = 0;
	}
	for_each_word(name, names) {
		const char *bare = name + (*name == '+');

		if (strcasecmp(bare, "all"))
			select_column(sheet, named_column(sheet, bare), true);
		else
			for (size_t i = 0; i < sheet->width; i++)
				select_column(sheet, i, true);
	}
	if (!sheet->shown_count)
		die(EX_USAGE, "--output names no column");
}
