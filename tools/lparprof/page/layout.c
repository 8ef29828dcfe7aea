// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rows of a sheet in aligned columns, for text output and for "top".
 *
 * libsmartcols is not used: on the 120,000 rows of a large LPAR it alone takes more
 * time and memory than the whole command may.
 */
#include "page/layout.h"

#define NARROWEST_TEXT	10

/* Returns its width on a terminal. */
static inline size_t format_cell(char text[TEXT_SIZE], const struct sheet *sheet, size_t row,
				 size_t i)
{
	struct value value;

	if (row == LAYOUT_HEADINGS)
		value = string((i ? NULL : sheet->spec.heading) ?: sheet->columns[i]->heading);
	else
		value = sheet_cell(sheet, row, i);
	if (value.kind == VALUE_TEXT)
		return text_width(format_value(text, COLUMN_TEXT, value));
	return put_formatted(text, sheet->columns[i]->type, value) - text;
}

static const struct column *column_at(const struct layout *layout, size_t i)
{
	return layout->sheet->columns[layout->columns[i]];
}

static bool is_left(const struct column *column)
{
	return column->type == COLUMN_TEXT || column->type == COLUMN_BAR ||
	       column->type == COLUMN_TIME;
}

static size_t line_width(const struct layout *layout)
{
	size_t width = 0;

	for (size_t i = 0; i < layout->count; i++)
		width += layout->widths[i] + !!i;
	return width;
}

static bool drop_a_column(struct layout *layout)
{
	size_t victim = 0;

	for (size_t i = 0; i < layout->count; i++)
		if (column_at(layout, i)->drop_rank >= column_at(layout, victim)->drop_rank)
			victim = i;
	if (layout->sheet->is_chosen || !column_at(layout, victim)->drop_rank)
		return false;
	layout->count--;
	for (size_t i = victim; i < layout->count; i++) {
		layout->columns[i] = layout->columns[i + 1];
		layout->widths[i] = layout->widths[i + 1];
	}
	return true;
}

/* Only text is cut, because a number that lost a digit would be wrong. */
static bool narrow_a_text(struct layout *layout)
{
	size_t *widest = NULL;

	for (size_t i = 0; i < layout->count; i++)
		if (column_at(layout, i)->type == COLUMN_TEXT &&
		    layout->widths[i] > (widest ? *widest : NARROWEST_TEXT))
			widest = &layout->widths[i];
	if (widest)
		--*widest;
	return widest;
}

/* Gives each column the room that its widest cell needs. */
void layout_measure(struct layout *layout, const struct sheet *sheet)
{
	double bounds[SHEET_COLUMNS] = {};
	char text[TEXT_SIZE];

	*layout = (struct layout) { .sheet = sheet, .count = sheet->shown_count };
	for (size_t i = 0; i < layout->count; i++) {
		layout->columns[i] = sheet->shown[i];
		format_cell(text, sheet, LAYOUT_HEADINGS, sheet->shown[i]);
		layout->widths[i] = strlen(text);
	}
	for (size_t row = 0; row < sheet_shown_rows(sheet); row++) {
		for (size_t i = 0; i < layout->count; i++) {
			double x = as_real(sheet_cell(sheet, row, layout->columns[i]));
			size_t width;

			/* Most figures are known to fit without being formatted. */
			if (x >= 0 && x < bounds[i])
				continue;
			width = format_cell(text, sheet, row, layout->columns[i]);
			layout->widths[i] = MAX(layout->widths[i], width);
			bounds[i] = format_bound(column_at(layout, i)->type, layout->widths[i]);
		}
	}
}

/* A @screen_width of 0 has room for everything. */
void layout_fit(struct layout *layout, size_t screen_width)
{
	while (screen_width && line_width(layout) > screen_width &&
	       (drop_a_column(layout) || narrow_a_text(layout)))
		;
	for (size_t i = 0; i < layout->count; i++)
		layout->is_path[i] = ends_with(column_at(layout, i)->key, "stack") ||
				     ends_with(column_at(layout, i)->key, "cgroup");
	/* Put a second space between the columns if there is room. */
	if (!screen_width || line_width(layout) + layout->count - 1 <= screen_width)
		layout->extra_gap = 1;
}

/* A row, or LAYOUT_HEADINGS.  The text lasts until the next call. */
const char *layout_line(const struct layout *layout, size_t row)
{
	static char line[SHEET_COLUMNS * 2 * (TEXT_SIZE + 1)];
	char text[TEXT_SIZE], *end = line;
	size_t spaces = 0;

	for (size_t i = 0; i < layout->count; i++) {
		bool left = is_left(column_at(layout, i));
		size_t padding, width;

		width = format_cell(text, layout->sheet, row, layout->columns[i]);
		if (width > layout->widths[i]) {
			if (layout->is_path[i] && row != LAYOUT_HEADINGS)
				text_cut_start(text, MAX(layout->widths[i], 1));
			else
				text_cut(text, MAX(layout->widths[i], 1));
			width = text_width(text);
		}
		padding = layout->widths[i] - width;
		spaces += left ? 0 : padding;
		if (*text) {
			end = (char *)memset(end, ' ', spaces) + spaces;
			end = mempcpy(end, text, text[width] ? strlen(text) : width);
			spaces = 0;
		}
		spaces += 1 + layout->extra_gap + (left ? padding : 0);
	}
	*end = '\0';
	return line;
}

/* The first line of a page names the host, the time of day and the time covered. */
const char *page_heading(struct page *page)
{
	const struct snapshot *snapshot = page->snapshot;
	const char *host = snapshot_fact(snapshot, "hostname"), *span = page->span ?: "totals";
	struct value elapsed = page->sheets ? page->sheets->elapsed_ns : unknown();
	char when[TEXT_SIZE] = "";

	if (page->title)
		return page->title;
	if (is_known(elapsed) && snapshot->is_interval)
		span = "interval";
	/* A table that was never switched on covers no time, whatever the interval was. */
	if (as_real(elapsed) > 0)
		span = pool_printf(&page->pool, "%s of %s", span, format_ns(&page->pool, elapsed));
	if (snapshot->is_gap)
		span = "gap";
	if (snapshot->start_ns)
		snprintf(when, sizeof(when), "%s  ", format_span(&page->pool, snapshot));
	else if (snapshot->time_ns)
		stpcpy(strchr(format_value(when, COLUMN_TIME, snapshot_time(snapshot)), '.'), "  ");
	return pool_printf(&page->pool, "%s%s%s%s", host ?: "", host ? "  " : "", when, span);
}
