/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A view turns a snapshot into a page.  To add one, write its file and name it in
 * list.h; cpus.c is a short example.  It then has intervals, commands, --input,
 * every format, top, save and diff.  Its optional callbacks add it to report and export.
 */
#ifndef LPARPROF_VIEW_H
#define LPARPROF_VIEW_H

#include "page/format.h"
#include "page/metrics.h"
#include "sources/setting.h"

/* The rows that a sheet of the report should have at most. */
#define REPORT_ROWS	3

/* In place of an empty sheet whose module may have missed something; the argument says why. */
#define EMPTY_BUT_BLIND	"Nothing of this kind is on record, but %s."

/**
 * struct flag - an option; a table of them ends with an empty one
 * @name: its long form
 * @letter: its short form, or 0
 * @argument: the name of its argument in --help, or NULL if it has none.  The
 *	arguments of a "LIST" that is given several times are joined with spaces,
 *	and those of "NAMES" and "WHAT" with commas
 * @help: one line
 */
struct flag {
	const char *name;
	char letter;
	const char *argument;
	const char *help;
};

/* Groups of the common options. */
enum {
	TAKES_INPUT	= 1 << 0,	/* --input */
	TAKES_TIME	= 1 << 1,	/* --load, an interval or a command */
	TAKES_FORMAT	= 1 << 2,	/* --json, --csv, --top, --file */
	TAKES_COLUMNS	= 1 << 3,	/* --output, --sort */
	TAKES_STACKS	= 1 << 4,	/* --folded */
	TAKES_BY	= 1 << 5,
	TAKES_CPU	= 1 << 6,
	TAKES_PID	= 1 << 7,
	TAKES_LIST	= 1 << 8,
	TAKES_DIMENSIONS = 1 << 9,	/* more than one word in --by */
	TAKES_TRACE	= 1 << 10,	/* --trace */
	TAKES_DOCUMENT	= 1 << 11,	/* --html */
	TAKES_SIDES	= 1 << 12,	/* --per, and a second --from and --to */
};

/* The argument of a filter; @text is NULL if it was not given.  Only numbers have @bounds. */
struct ranges {
	const char *text;
	u64 (*bounds)[2];
	size_t count;
};

enum { FILTER_CORE, FILTER_NODE, FILTER_COMM, FILTER_CGROUP, FILTER_DRIVER, FILTER_STACK, FILTERS };

/**
 * struct filter - an option that chooses rows by the column of its own name
 * @flag: the option
 * @matches: for text, whether one name of its argument chooses a cell; it may change both.
 *	NULL for numbers
 */
struct filter {
	struct flag flag;
	bool (*matches)(char *name, char *text);
};

extern const struct filter filters[FILTERS];

/**
 * struct query - what the user asks of a view
 * @by: some of its groupings, joined by commas; or NULL
 * @cpus: --cpu
 * @pids: --pid
 * @filters: the other filters
 * @wants_stacks: the output is for a flame graph
 * @has_command: a command follows "--"
 * @own: by their place in its table of flags, the arguments of its own options:
 *	NULL for one that was not given, and "" for a switch that was
 */
struct query {
	const char *by;
	struct ranges cpus, pids, filters[FILTERS];
	bool wants_stacks, has_command;
	const char *own[12];
};

/* The argument of a view's callbacks.  @snapshot and @pool are shortcuts to those of @page. */
struct context {
	const struct view *view;
	const struct query *query;
	const struct capture *capture;
	struct page *page;
	const struct snapshot *snapshot;
	struct pool *pool;
};

/**
 * struct view - one subcommand that shows figures
 * @name: the subcommand
 * @summary: one line for --help
 * @examples: lines for its own --help
 * @module: whose tables it reads
 * @other_module: optional.  It reads this one's too, and either will do
 * @table: the one of those without which it has nothing to show
 * @sources: optional.  Of the module's "source." keys, those that its figures come from;
 *	NULL for all
 * @columns: every column that one of its sheets can have
 * @flags: its own options; may be NULL
 * @groupings: the words that --by takes; may be NULL
 * @filters: the names of those in filters[] that it takes; may be NULL
 * @takes: any of TAKES_CPU, TAKES_PID, TAKES_DIMENSIONS and TAKES_STACKS
 * @prepare: optional.  Refuses a mix of options that no table can answer, and calls
 *	need_tables(), need_level() and need_items().  It runs once, with the module
 *	loaded, and only if the user named this view, alone or after a command.
 *	So with no options given, @build must do without it.  It may complete
 *	the query with what it finds on the machine
 * @build: adds its sheets.  The main one has the same columns for the same options
 * @supplement: optional; adds sheets after those, when the view is shown on its own
 * @report: optional.  Adds its part of the report, or nothing; sheet names must not
 *	clash with those of other views
 * @compare: optional.  Takes the place of @build in a "diff" that names no view
 * @list: optional.  Adds a sheet for --list.  Returns the snapshot that the sheet
 *	points into, if it took one
 * @export: optional.  Writes its metrics
 * @drill: optional.  Adds sheets about a row that "top" has opened, which is the one row
 *	of @row: it has the columns of the main sheet
 * @drill_tables: the tables "on_request" that @drill reads
 * @drill_detail: the level of the module's "detail" while that row is open; 0 leaves it alone
 *
 * Losses, missing @sources and a disabled module are noted for every view of one module.
 */
struct view {
	const char *name;
	const char *summary;
	const char *examples;
	const struct module *module, *other_module;
	const char *table;
	const char *sources;
	const struct column *columns;
	const struct flag *flags;
	const char *groupings;
	const char *filters;
	unsigned int takes;
	void (*prepare)(struct query *query, struct reader *reader);
	void (*build)(const struct context *ctx);
	void (*supplement)(const struct context *ctx);
	void (*report)(const struct context *ctx);
	void (*compare)(const struct context *ctx);
	struct snapshot *(*list)(const struct context *ctx, struct reader *reader);
	void (*export)(struct exporter *exporter, const struct capture *capture);
	void (*drill)(const struct context *ctx, const struct sheet *row);
	const char *drill_tables;
	unsigned int drill_detail;
};

/* Each view, and all of them, ended by NULL. */
#define VIEW(name) name##_view
extern const struct view
#include "views/list.h"
	*const views[];

#define for_each_view(each)	for (const struct view *const *(each) = views; *(each); (each)++)

void view_prepare(const struct view *view, struct query *query, struct reader *reader);
const struct capture *view_capture(const struct view *view, const struct snapshot *snapshot);
struct context view_context(const struct view *view, const struct query *query, struct page *page);
void view_build(const struct view *view, const struct query *query, struct page *page);
struct sheet *view_sheet(const struct context *ctx, const struct sheet_spec *spec);
struct sheet *view_sheet_over(const struct context *ctx, const struct sheet_spec *spec,
			      struct value span_ns);
void note_shortfalls(struct page *page, const struct capture *capture, const char *used);

/* comparisons.c */
void compare_locks(const struct context *ctx);
void compare_stalls(const struct context *ctx);

typedef bool (*row_filter)(const struct context *ctx, struct rows row);

static inline const struct table *table_of(const struct context *ctx, const char *name)
{
	return capture_table(ctx->capture, name);
}

/* choice.c */
const char *check_groupings(struct pool *pool, const struct view *view, const char *by);
bool is_by(const struct query *query, const char *grouping);
const char *filter_of(const struct query *query, const char *column);
const char *query_filters(struct pool *pool, const struct query *query);
const char *query_dimensions(struct pool *pool, const struct query *query);
struct value place_of(const struct context *ctx, struct rows row, const char *column);
bool is_chosen_cpu(const struct context *ctx, struct rows row);
bool is_chosen_pid(const struct context *ctx, struct rows row);
bool is_chosen_row(const struct context *ctx, struct rows row);
const struct table *choose_rows(const struct context *ctx, const struct table *all,
				const char *keys, row_filter keep);
const struct table *chosen_rows(const struct context *ctx, const char *table, const char *keys,
				row_filter keep);

#endif
