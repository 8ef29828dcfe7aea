// SPDX-License-Identifier: GPL-2.0-only
/*
 * --csv; docs/formats.md describes it.
 */
#include "page/format.h"

/* A cell that starts with one of these is a formula to a spreadsheet. */
static const char formula_starts[] = "=+-@";

static bool starts_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr(formula_starts, *text);
}

static void print_csv_value(FILE *out, enum column_type type, struct value value)
{
	char text[TEXT_SIZE];
	bool quoted;

	if (!is_known(value))
		return;
	if (!format_plain(text, type, value)) {
		fputs(text, out);
		return;
	}
	quoted = strpbrk(text, ",;\" ") || !*text;
	fputs(quoted ? "\"" : "", out);
	for (const char *at = text; *at; at++) {
		/* Where the list separator is ';', a spreadsheet starts a cell after each. */
		if ((at == text || at[-1] == ';') && starts_formula(at))
			putc('\'', out);
		if (*at == '"')
			putc('"', out);
		putc(*at, out);
	}
	fputs(quoted ? "\"" : "", out);
}

/* @start is the first cell of each line and its comma, or empty. */
static void print_rows(FILE *out, const struct sheet *sheet, const char *start)
{
	for (size_t row = 0; row < sheet_shown_rows(sheet) && !ferror(out); row++) {
		fputs(start, out);
		for (size_t i = 0; i < sheet->data_count; i++) {
			if (i)
				putc(',', out);
			print_csv_value(out, sheet->columns[sheet->data[i]]->type,
					sheet_cell(sheet, row, sheet->data[i]));
		}
		putc('\n', out);
	}
}

static void print_cells(FILE *out, const struct sheet *sheet, const char *start)
{
	for (size_t row = 0; row < sheet_shown_rows(sheet) && !ferror(out); row++) {
		for (size_t i = 0; i < sheet->data_count; i++) {
			const struct column *column = sheet->columns[sheet->data[i]];

			fprintf(out, "%s%s,%zu,%s,", start, sheet->spec.name, row + 1, column->key);
			print_csv_value(out, column->type, sheet_cell(sheet, row, sheet->data[i]));
			putc('\n', out);
		}
	}
}

/* Sheets with different columns share the file as a line for each cell. */
static void print(const struct printer *printer, struct page *page)
{
	const struct sheet *table = page->is_mixed ? NULL : page_main_sheet(page);
	char time[WORD_SIZE] = "";
	FILE *out = printer->out;
	const char *start;

	if (page->snapshot->time_ns)
		format_utc(time, page->snapshot->time_ns);
	start = printer->is_series ? pool_printf(&page->pool, "%s,", time) : "";
	if (!printer->pages) {
		fputs(printer->is_series ? "time," : "", out);
		for (size_t i = 0; table && i < table->data_count; i++)
			fprintf(out, "%s%s", i ? "," : "", table->columns[table->data[i]]->key);
		fputs(table ? "\n" : "table,row,key,value\n", out);
	}
	if (table)
		print_rows(out, table, start);
	for (const struct sheet *sheet = page->sheets; sheet && !table; sheet = sheet->next)
		print_cells(out, sheet, start);
}

const struct format csv_format = { "csv", 0, "CSV in base units", print, .lacks_notes = true };
