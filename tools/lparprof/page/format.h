/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A format prints pages.  To add one, write its file and name it in list.h.
 */
#ifndef LPARPROF_FORMAT_H
#define LPARPROF_FORMAT_H

#include "base/text.h"
#include "page/sheet.h"

/**
 * struct printer - how the pages of one run of the command are printed
 * @format: the one that was chosen
 * @sort: the argument of --sort, or NULL
 * @columns: likewise of --output
 * @top: likewise of --top, or 0
 * @is_series: a page is printed for each interval
 * @out: where to
 * @pages: how many have been printed
 * @said: hashes of the notes of the last page, as far as they fit
 */
struct printer {
	const struct format *format;
	const char *sort, *columns;
	u64 top;
	bool is_series;
	FILE *out;
	size_t pages;
	u64 said[32];
};

/**
 * struct format - one way to print a page
 * @name: its option, without the dashes
 * @letter: its short option, or 0
 * @help: one line
 * @print: the sheets are sorted already
 * @finish: optional.  Ends the output after the last page of a view
 * @lacks_notes: it has no place for notes, so they go to standard error
 * @is_prose: it is read by people: it tells of cuts itself, and is spared repeated notes
 * @needs_stacks: only the views that have stacks take it
 * @needs_times: only the view of single events takes it
 * @is_document: only the commands with TAKES_DOCUMENT take it; see commands/document.c
 */
struct format {
	const char *name;
	char letter;
	const char *help;
	void (*print)(const struct printer *printer, struct page *page);
	void (*finish)(const struct printer *printer);
	bool lacks_notes, is_prose, needs_stacks, needs_times, is_document;
};

#define FORMAT(name) name##_format
extern const struct format
#include "page/list.h"
	*const formats[];

/* print.c */
void page_arrange(const struct printer *printer, struct page *page);
void print_page(struct printer *printer, struct page *page);
void print_finish(const struct printer *printer);

/* json.c */
void print_json_value(FILE *out, enum column_type type, struct value value);

/* meaning.c */
const char *row_meaning(const struct sheet *sheet, size_t row);

/* cell.c: a value for people, and one in base units for programs. */
char *format_value(char text[TEXT_SIZE], enum column_type type, struct value value);
char *put_formatted(char to[TEXT_SIZE], enum column_type type, struct value value);
double format_bound(enum column_type type, size_t width);
const char *format_span(struct pool *pool, const struct snapshot *snapshot);
const char *format_ns(struct pool *pool, struct value ns);
bool format_plain(char text[TEXT_SIZE], enum column_type type, struct value value);

#endif
