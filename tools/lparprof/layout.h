/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LPARPROF_LAYOUT_H
#define LPARPROF_LAYOUT_H

#include "sheet.h"
#include "text.h"

#define LAYOUT_HEADINGS	SIZE_MAX

struct layout {
	const struct sheet *sheet;
	size_t count;
	size_t extra_gap;
	size_t columns[SHEET_COLUMNS];
	size_t widths[SHEET_COLUMNS];
};

void layout_init(struct layout *layout, const struct sheet *sheet, size_t screen_width);
const char *layout_line(const struct layout *layout, size_t row);
char *put_decimal(char *to, u64 n, int decimals);
char *format_value(char text[TEXT_SIZE], enum column_type type, struct value value);
const char *format_ns(struct pool *pool, struct value ns);
const char *page_heading(struct page *page);
void print_text(FILE *out, struct page *page, bool one_screen);

#endif
