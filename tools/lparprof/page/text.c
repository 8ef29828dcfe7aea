// SPDX-License-Identifier: GPL-2.0-only
/*
 * The default format: text for people, fitted to the terminal.
 */
#include <sys/ioctl.h>
#include <unistd.h>

#include "page/layout.h"

#define BOLD	"\033[1m"
#define PLAIN	"\033[0m"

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
		if (sheet->spec.empty) {
			fputs(style->gap, out);
			print_line(out, sheet->spec.empty);
		}
		return;
	}
	layout_init(&layout, sheet, sheet->spec.is_uncut ? 0 : style->width);
	fprintf(out, "%s%s%s%s\n", style->gap, style->bold ? BOLD : "",
		layout_line(&layout, LAYOUT_HEADINGS), style->bold ? PLAIN : "");
	for (size_t row = 0; row < sheet_shown_rows(sheet) && !ferror(out); row++) {
		fputs(layout_line(&layout, row), out);
		putc('\n', out);
	}
}

/* Counts the lines of the page with at most @most rows in each sheet, and one for the prompt. */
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

/* Drops rows of the longest sheet until the page fits.  A very short screen loses the gaps too. */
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

static void print(const struct printer *printer, struct page *page)
{
	struct style style = { .gap = "\n" };
	FILE *out = printer->out;
	struct winsize screen;

	if (isatty(fileno(out))) {
		/* A serial console does not know its size. */
		if (ioctl(fileno(out), TIOCGWINSZ, &screen) || !screen.ws_col || !screen.ws_row)
			screen = (struct winsize) { .ws_row = 24, .ws_col = 80 };
		style.width = screen.ws_col;
		style.bold = strcmp(getenv("TERM") ?: "dumb", "dumb") &&
			     !strlen(getenv("NO_COLOR") ?: "");
		if (page->fits_screen && !printer->top)
			fit_height(page, &style, screen.ws_row);
	}
	fputs(printer->pages ? "\n" : "", out);
	print_line(out, page_heading(page));
	for (const struct sheet *sheet = page->sheets; sheet; sheet = sheet->next)
		print_sheet(out, sheet, &style);
	for (size_t i = 0; i < page->note_count; i++) {
		fprintf(out, "%snote: ", i ? "" : style.gap);
		print_line(out, page->notes[i]);
	}
}

const struct format text_format = { "text", .print = print };
