// SPDX-License-Identifier: GPL-2.0-only
/*
 * Printing a page in the chosen format.
 */
#include "base/file.h"
#include "page/format.h"

const struct format *const formats[] = {
#define FORMAT(name) (&name##_format)
#include "page/list.h"
	NULL
};

/* Sort every sheet, and apply --sort, --output and --top. */
void page_arrange(const struct printer *printer, struct page *page)
{
	struct sheet *main_sheet = page_main_sheet(page);

	for (struct sheet *sheet = page->sheets; sheet; sheet = sheet->next) {
		sheet_sort(sheet, (sheet == main_sheet ? printer->sort : NULL) ?: sheet->spec.sort);
		sheet_hide_absent(sheet);
		if (sheet == main_sheet && printer->columns)
			sheet_choose(sheet, printer->columns);
		if (printer->top && !sheet->spec.is_summary)
			sheet->limit = printer->top;
	}
}

/* Print the page, and free it. */
void print_page(struct printer *printer, struct page *page)
{
	page_arrange(printer, page);
	printer->format->print(printer, page);
	output_flush(printer->out);
	for (size_t i = 0; printer->format->lacks_notes && i < page->note_count; i++)
		warn("note: %s", page->notes[i]);
	printer->pages++;
	page_free(page);
}
