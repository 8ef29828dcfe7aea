// SPDX-License-Identifier: GPL-2.0-only
/*
 * --json; docs/formats.md describes it.
 */
#include "page/format.h"

#define OUTPUT_FORMAT	1

void print_json_value(FILE *out, enum column_type type, struct value value)
{
	char text[TEXT_SIZE];

	if (!is_known(value))
		fputs("null", out);
	else if (format_plain(text, type, value))
		print_json_string(out, text);
	else
		fputs_unlocked(text, out);
}

static void print_json_row(FILE *out, const struct sheet *sheet, size_t row)
{
	putc('{', out);
	for (size_t i = 0; i < sheet->data_count; i++) {
		const struct column *column = sheet->columns[sheet->data[i]];

		if (i)
			putc_unlocked(',', out);
		putc_unlocked('"', out);
		fputs_unlocked(column->key, out);
		putc_unlocked('"', out);
		putc_unlocked(':', out);
		print_json_value(out, column->type, sheet_cell(sheet, row, sheet->data[i]));
	}
	putc('}', out);
}

/* One line, so that intervals make a stream of JSON lines. */
static void print(const struct printer *printer, struct page *page)
{
	FILE *out = printer->out;

	fprintf(out, "{\"format\":%d,\"view\":\"%s\",\"time\":", OUTPUT_FORMAT, page->view);
	print_json_time(out, page->snapshot);
	fprintf(out,
		",\"interval\":%s,\"elapsed_ns\":", page->snapshot->is_interval ? "true" : "false");
	print_json_value(out, COLUMN_NS, page->sheets ? page->sheets->elapsed_ns : unknown());
	fputs(",\"system\":", out);
	print_json_facts(out, page->snapshot);
	for (const struct sheet *sheet = page->sheets; sheet; sheet = sheet->next) {
		fprintf(out, ",\"%s\":[", sheet->spec.name);
		for (size_t row = 0; row < sheet_shown_rows(sheet) && !ferror(out); row++) {
			fputs(row ? "," : "", out);
			print_json_row(out, sheet, row);
		}
		putc(']', out);
	}
	fputs(",\"notes\":", out);
	print_json_texts(out, page->notes, page->note_count);
	fputs("}\n", out);
}

const struct format json_format = {
	"json", 'J', "JSON in base units, one line for each interval", print,
};
