// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sheets as text for people, in readable units and aligned columns.
 *
 * libsmartcols is not used: on the 120,000 rows of a large LPAR it alone takes more
 * time and memory than the whole command may.
 */
#include <sys/ioctl.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "layout.h"
#include "output.h"

#define BAR_WIDTH	32
#define NARROWEST_TEXT	10
#define BOLD		"\033[1m"
#define PLAIN		"\033[0m"

/* printf() would take most of the time of a long table. */
char *put_decimal(char *to, u64 n, int decimals)
{
	char digits[24];
	int count = 0;

	do {
		digits[count++] = '0' + n % 10;
		n /= 10;
	} while (n || count <= decimals);
	while (count--) {
		*to++ = digits[count];
		if (count && count == decimals)
			*to++ = '.';
	}
	*to = '\0';
	return to;
}

/* Three digits, or all those before the point.  What is not 0 never shows as 0. */
static char *put_rounded(char *to, double x, int most_decimals)
{
	static const double scale[] = { 1, 10, 100 };
	int decimals = MIN(x < 9.995 ? 2 : x < 99.95 ? 1 : 0, most_decimals);
	double scaled = round(x * scale[decimals]);

	if (x >= 1e18)
		return to + sprintf(to, "%.3g", x);
	if (!x)
		return stpcpy(to, "0");
	if (!scaled)
		*to++ = '<';
	return put_decimal(to, MAX(scaled, 1), decimals);
}

static void put_scaled(char *to, double x, const char *const units[4], int least_decimals)
{
	int unit = 0;

	for (; x >= 999.5 && unit < 3; unit++)
		x /= 1000;
	stpcpy(put_rounded(to, x, unit ? 2 : least_decimals), units[unit]);
}

static void format_figure(char *to, enum column_type type, double x)
{
	static const char *const times[] = { "ns", "us", "ms", "s" };
	static const char *const counts[] = { "", "k", "M", "G" };

	if (x < 0) {
		*to++ = '-';
		x = -x;
	}
	if (type == COLUMN_NS)
		put_scaled(to, x, times, 0);
	else if (type == COLUMN_RATE)
		put_scaled(to, x, counts, 2);
	else if (type == COLUMN_SHARE)
		stpcpy(put_rounded(to, 100 * x, 2), "%");
	else
		put_rounded(to, x, type == COLUMN_REAL ? 2 : 0);
}

static void format_local_time(char text[TEXT_SIZE], u64 ns)
{
	time_t seconds = ns / NSEC_PER_SEC;
	struct tm local;

	text += strftime(text, TEXT_SIZE, "%F %T", localtime_r(&seconds, &local));
	sprintf(text, ".%03u", (unsigned int)(ns % NSEC_PER_SEC / 1000000));
}

char *format_value(char text[TEXT_SIZE], enum column_type type, struct value value)
{
	if (value.kind == VALUE_TEXT) {
		text_show(text, value.text, text_locale_is_utf8());
	} else if (!is_known(value)) {
		stpcpy(text, type == COLUMN_BAR ? "" : "-");
	} else if (type == COLUMN_BAR) {
		size_t length = ceil(MAX(MIN(as_real(value), 1), 0) * BAR_WIDTH);

		memset(text, '#', length);
		text[length] = '\0';
	} else if (is_number(value) && type == COLUMN_TIME) {
		format_local_time(text, value.number);
	} else if (is_number(value) && type == COLUMN_LOG) {
		put_decimal(text, value.number / 1000, 6);
	} else if (is_number(value) && type == COLUMN_HEX) {
		sprintf(text, "0x%llx", value.number);
	} else if (is_number(value) && type <= COLUMN_COUNT) {
		put_decimal(text, value.number, 0);
	} else if (value.kind == VALUE_NEGATIVE && type <= COLUMN_COUNT) {
		sprintf(text, "%lld", value.negative);
	} else {
		format_figure(text, type, as_real(value));
	}
	return text;
}

const char *format_ns(struct pool *pool, struct value ns)
{
	char text[TEXT_SIZE];

	return pool_printf(pool, "%s", format_value(text, COLUMN_NS, ns));
}

static const char *heading(const struct sheet *sheet, size_t column)
{
	return !column && sheet->spec.heading ? sheet->spec.heading :
						sheet->columns[column]->heading;
}

static char *format_cell(char text[TEXT_SIZE], const struct sheet *sheet, size_t row, size_t column)
{
	if (row == LAYOUT_HEADINGS)
		return format_value(text, COLUMN_TEXT, string(heading(sheet, column)));
	return format_value(text, sheet->columns[column]->type,
			    sheet->cells[row * sheet->width + column]);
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
		if (column_at(layout, i)->spare >= column_at(layout, victim)->spare)
			victim = i;
	if (layout->sheet->is_chosen || !column_at(layout, victim)->spare)
		return false;
	layout->count--;
	for (size_t i = victim; i < layout->count; i++) {
		layout->columns[i] = layout->columns[i + 1];
		layout->widths[i] = layout->widths[i + 1];
	}
	return true;
}

/* Only names are cut; a figure that lost a digit would be another figure. */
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

/* A @screen_width of 0 has room for everything. */
void layout_init(struct layout *layout, const struct sheet *sheet, size_t screen_width)
{
	char text[TEXT_SIZE];

	*layout = (struct layout) { .sheet = sheet, .count = sheet->shown_count };
	for (size_t i = 0; i < layout->count; i++) {
		layout->columns[i] = sheet->shown[i];
		layout->widths[i] =
			strlen(format_cell(text, sheet, LAYOUT_HEADINGS, sheet->shown[i]));
	}
	for (size_t row = 0; row < sheet_shown_rows(sheet); row++) {
		for (size_t i = 0; i < layout->count; i++) {
			size_t width =
				text_width(format_cell(text, sheet, row, layout->columns[i]));

			layout->widths[i] = MAX(layout->widths[i], width);
		}
	}
	while (screen_width && line_width(layout) > screen_width &&
	       (drop_a_column(layout) || narrow_a_text(layout)))
		;
	/* A second space between the columns, if there is room. */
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
		size_t padding;

		text_cut(format_cell(text, layout->sheet, row, layout->columns[i]),
			 MAX(layout->widths[i], 1));
		padding = layout->widths[i] - text_width(text);
		spaces += left ? 0 : padding;
		if (*text) {
			end = stpcpy((char *)memset(end, ' ', spaces) + spaces, text);
			spaces = 0;
		}
		spaces += 1 + layout->extra_gap + (left ? padding : 0);
	}
	*end = '\0';
	return line;
}

/* Where, when and for how long. */
const char *page_heading(struct page *page)
{
	const struct snapshot *snapshot = page->snapshot;
	const char *host = snapshot_fact(snapshot, "hostname"), *span = "totals";
	struct value elapsed = page->sheets ? page->sheets->elapsed_ns : unknown();
	char when[TEXT_SIZE] = "";

	if (page->title)
		return page->title;
	if (is_known(elapsed))
		span = pool_printf(&page->pool, "%s of %s",
				   snapshot->is_interval ? "interval" : span,
				   format_ns(&page->pool, elapsed));
	if (snapshot->time_ns) {
		format_local_time(when, snapshot->time_ns);
		stpcpy(strchr(when, '.'), "  ");
	}
	return pool_printf(&page->pool, "%s%s%s%s", host ?: "", host ? "  " : "", when, span);
}

static void print_line(FILE *out, const char *text)
{
	char shown[TEXT_SIZE];

	fprintf(out, "%s\n", text_show(shown, text, text_locale_is_utf8()));
}

struct style {
	size_t width;
	const char *gap;	/* before each sheet and the notes */
	bool bold;
};

static void print_sheet(FILE *out, const struct sheet *sheet, const struct style *style)
{
	struct layout layout;

	if (!sheet->rows) {
		if (sheet->spec.empty)
			fprintf(out, "%s%s\n", style->gap, sheet->spec.empty);
		return;
	}
	layout_init(&layout, sheet, style->width);
	fprintf(out, "%s%s%s%s\n", style->gap, style->bold ? BOLD : "",
		layout_line(&layout, LAYOUT_HEADINGS), style->bold ? PLAIN : "");
	for (size_t row = 0; row < sheet_shown_rows(sheet) && !ferror(out); row++) {
		fputs(layout_line(&layout, row), out);
		putc('\n', out);
	}
}

/* With the heading, a line for the prompt, and @most rows of each sheet. */
static size_t page_height(const struct page *page, const struct style *style, size_t most)
{
	size_t gap = strlen(style->gap), lines = 2 + (page->note_count ? gap : 0);

	for (size_t i = 0; i < page->note_count; i++)
		lines += (strlen("note: ") + strlen(page->notes[i]) - 1) / style->width + 1;
	for (const struct sheet *sheet = page->sheets; sheet; sheet = sheet->next)
		if (sheet->rows || sheet->spec.empty)
			lines += gap + 1 + MIN(sheet_shown_rows(sheet), most);
	return lines;
}

/* Take rows from the longest sheet until all fits; blank lines go before too many rows do. */
static void fit_height(struct page *page, struct style *style, size_t height)
{
	if (page_height(page, style, 2) > height)
		style->gap = "";
	while (page_height(page, style, SIZE_MAX) > height) {
		struct sheet *longest = NULL;

		for (struct sheet *sheet = page->sheets; sheet; sheet = sheet->next)
			if (sheet_shown_rows(sheet) >= (longest ? sheet_shown_rows(longest) : 2))
				longest = sheet;
		if (!longest)
			return;
		longest->limit = sheet_shown_rows(longest) - 1;
	}
}

void print_text(FILE *out, struct page *page, bool one_screen)
{
	struct style style = { .gap = "\n" };
	struct winsize screen;

	if (isatty(fileno(out))) {
		/* A serial console does not know its size. */
		if (ioctl(fileno(out), TIOCGWINSZ, &screen) || !screen.ws_col || !screen.ws_row)
			screen = (struct winsize) { .ws_row = 24, .ws_col = 80 };
		style.width = screen.ws_col;
		style.bold = strcmp(getenv("TERM") ?: "dumb", "dumb") &&
			     !strlen(getenv("NO_COLOR") ?: "");
		if (one_screen)
			fit_height(page, &style, screen.ws_row);
	}
	print_line(out, page_heading(page));
	for (const struct sheet *sheet = page->sheets; sheet; sheet = sheet->next)
		print_sheet(out, sheet, &style);
	for (size_t i = 0; i < page->note_count; i++) {
		fprintf(out, "%snote: ", i ? "" : style.gap);
		print_line(out, page->notes[i]);
	}
}
