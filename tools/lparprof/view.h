/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A view turns a snapshot into a page.  To add one, write its file and name it in
 * view_list.h; cpus.c is a short example.  It then has intervals, commands,
 * --input, every format, and a place in report, top, save, diff and export.
 */
#ifndef LPARPROF_VIEW_H
#define LPARPROF_VIEW_H

#include "export.h"
#include "options.h"
#include "setting.h"
#include "sheet.h"

/* The rows that a sheet of the report should have at most. */
#define REPORT_ROWS	3

/**
 * struct view - one subcommand that shows figures
 * @name: the subcommand
 * @summary: one line for --help
 * @examples: lines for its own --help
 * @module: whose tables it reads
 * @table: the one of those without which it has nothing to show
 * @columns: every column that one of its sheets can have
 * @flags: its own options, which set variables of its file; may be NULL
 * @groupings: the words that --by takes; may be NULL
 * @takes: any of TAKES_CPU, TAKES_PID and TAKES_FOLDED
 * @prepare: optional.  Refuses a mix of options that no table can answer, and calls
 *	need_tables(), need_level() and need_setting().  It runs once, with the module
 *	loaded, and only if the user named this view, alone or after a command.
 *	So with no options given, @build must do without it
 * @build: adds its sheets.  The main one has the same columns for the same options
 * @report: optional.  Adds its part of the report, or nothing; sheet names must not
 *	clash with those of other views
 * @compare: optional.  Takes the place of @build in a "diff" that names no view
 * @list: optional.  Adds a sheet for --list; needs no module
 * @export: optional.  Writes its metrics
 * @prepare_drill: optional.  As @prepare, when "top" opens a row; what it needs is
 *	given up when the row is closed
 * @drill: optional.  Adds sheets about that row, which is the one row of @row: it
 *	has the columns of the main sheet
 *
 * Losses, missing sources and a disabled module are noted for every view.
 */
struct view {
	const char *name;
	const char *summary;
	const char *examples;
	const struct module *module;
	const char *table;
	const struct column *columns;
	const struct flag *flags;
	const char *groupings;
	unsigned int takes;
	void (*prepare)(void);
	void (*build)(struct page *page, const struct capture *capture);
	void (*report)(struct page *page, const struct capture *capture);
	void (*compare)(struct page *page, const struct capture *capture);
	void (*list)(struct page *page);
	void (*export)(struct exporter *exporter, const struct capture *capture);
	void (*prepare_drill)(void);
	void (*drill)(struct page *page, const struct capture *capture, const struct sheet *row);
};

/* Each view, and all of them, ended by NULL. */
#define VIEW(name) name##_view
extern const struct view
#include "view_list.h"
	*const views[];

#define for_each_view(each)	for (const struct view *const *(each) = views; *(each); (each)++)

const struct view *view_find(const char *name);
__noreturn void die_not_loaded(const struct module *module);
void view_prepare(const struct view *view);
void views_prepare_all(void);
void view_build(const struct view *view, struct page *page);
void note_shortfalls(struct page *page, const struct capture *capture);

#endif
