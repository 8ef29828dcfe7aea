/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a view has to say: a page of sheets and notes, in base units and in no
 * format yet.  Text, JSON, CSV, folded stacks, "top" and "diff" all start here.
 */
#ifndef LPARPROF_SHEET_H
#define LPARPROF_SHEET_H

#include "model/snapshot.h"

#define SHEET_COLUMNS	48

enum column_type {
	COLUMN_TEXT,
	COLUMN_ID,	/* a whole number that names something */
	COLUMN_HEX,	/* likewise, in hex for people */
	COLUMN_COUNT,
	COLUMN_NS,	/* a duration; the key ends in _ns */
	COLUMN_RATE,	/* a count per second */
	COLUMN_SHARE,	/* 1 is 100% */
	COLUMN_REAL,
	COLUMN_TIME,	/* nanoseconds since 1970 */
	COLUMN_LOG,	/* nanoseconds on the kernel log's clock */
	COLUMN_BAR,	/* 0 to 1, drawn; left out of JSON and CSV */
};

/**
 * struct column - one row of a view's table of columns, which ends with an empty one
 * @key: its name in JSON and CSV, which is a promise
 * @heading: its name in text; --output and --sort take either, in any case
 * @type: its unit and format
 * @help: for --help
 * @drop_rank: on a terminal that is too narrow, the highest goes first; 0 stays
 * @is_optional: older modules and snapshots lack it, so text leaves it out if no row has it
 */
struct column {
	const char *key;
	const char *heading;
	enum column_type type;
	const char *help;
	int drop_rank;
	bool is_optional;
};

struct sheet;

/**
 * struct sheet_spec - one table of output; all but the first two are optional
 * @name: the key of its rows in JSON
 * @columns: keys, in order.  One with a '+' in front is in text only by --output
 * @sort: keys to sort by.  Figures go from the largest and names from the first;
 *	a '+' or '-' in front asks for rising or falling
 * @keys: for "diff", the columns that tell a row from the others
 * @count: for "diff" and --folded, the column that counts
 * @time: likewise the one that sums time, which then is the weight
 * @stack: for --folded, the columns that make a stack, root first
 * @empty: what text says instead of a table with no rows; NULL says nothing
 * @blind_if: keys of the module's "info" that can make @empty untrue: a "source." that
 *	is not ok, a "lost." that is not 0, or a level that is 0
 * @heading: replaces that of the first column, to tell the sheets of the report apart
 * @print_text: prints its rows for people in place of a table, unless --output is given
 * @is_summary: one row of totals, which --output, --sort and --top leave alone
 * @is_uncut: on a narrow terminal its lines wrap, and lose nothing
 */
struct sheet_spec {
	const char *name;
	const char *columns;
	const char *sort;
	const char *keys;
	const char *count;
	const char *time;
	const char *stack;
	const char *empty;
	const char *blind_if;
	const char *heading;
	void (*print_text)(FILE *out, const struct sheet *sheet, size_t width, bool bold);
	bool is_summary, is_uncut;
};

struct sheet {
	struct sheet_spec spec;
	const struct column *all;
	const struct column *columns[SHEET_COLUMNS];
	size_t width;
	uint8_t hints[256];		/* 1 + each column, by the address of its key */
	struct cell *cells;
	struct pool boxes;		/* of the cells */
	size_t rows;
	size_t limit;			/* rows to show at most */
	struct value elapsed_ns;	/* the time that the figures cover */

	/* Indexes of @columns: those for text, and those for JSON and CSV. */
	size_t shown[SHEET_COLUMNS], shown_count;
	size_t data[SHEET_COLUMNS], data_count;
	bool is_blind;			/* one of spec.blind_if holds */
	bool is_chosen;			/* by --output, so none is to be dropped */
	bool is_superseded;		/* another says more, so text leaves it out */
	struct sheet *next;
};

struct page {
	struct pool pool;		/* for texts and tables that the sheets need */
	const char *view;
	const char *title;		/* replaces the heading of text */
	const char *span;		/* replaces "totals" in that heading */
	bool is_mixed;			/* it has no main sheet, so CSV needs them all */
	bool fits_screen;			/* rows are left out until it fits the screen */
	bool is_news;			/* text skips a further interval that has none */
	const struct snapshot *snapshot;
	struct sheet *sheets;
	struct appendix *appendix;	/* for --html */
	const char **notes;
	size_t note_count;
};

void page_init(struct page *page, const char *view, const struct snapshot *snapshot);
void page_free(struct page *page);

/* What was lost, unavailable or is not as it seems.  A repeated note is dropped. */
__printf(2, 3) void page_note(struct page *page, const char *format, ...);

/* The first sheet that is no summary: the one that the options are about.  May be NULL. */
struct sheet *page_main_sheet(const struct page *page);

struct sheet *sheet_new(struct page *page, const struct column *all, const struct sheet_spec *spec,
			struct value elapsed_ns);

/* Start a row, all unknown, and fill it.  A column that only other sheets have is ignored. */
void sheet_add_row(struct sheet *sheet);
void put(struct sheet *sheet, const char *key, struct value value);

/* Fill the columns of @keys from those of @row that have the same names. */
void put_from(struct sheet *sheet, struct rows row, const char *keys);

static inline struct cell *sheet_row(const struct sheet *sheet, size_t row)
{
	return sheet->cells + row * sheet->width;
}

static inline struct value sheet_cell(const struct sheet *sheet, size_t row, size_t column)
{
	return cell_value(sheet_row(sheet, row)[column]);
}

/* As put(), for any row. */
void sheet_set(struct sheet *sheet, size_t row, const char *key, struct value value);

struct value sheet_get(const struct sheet *sheet, size_t row, const char *key);
struct value sheet_find(const struct sheet *sheet, size_t row, const char *key);
size_t sheet_column(const struct sheet *sheet, const char *key);
size_t sheet_shown_rows(const struct sheet *sheet);
bool column_is_name(const struct column *column);
void sheet_sort(struct sheet *sheet, const char *order);
void sheet_hide_absent(struct sheet *sheet);
void sheet_choose(struct sheet *sheet, const char *names);

#endif
