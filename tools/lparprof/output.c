// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pages for programs: JSON, CSV and folded stacks.  docs/formats.md describes them.
 */
#include <json.h>
#include <time.h>

#include "file.h"
#include "layout.h"
#include "options.h"
#include "output.h"

#define TIME_FORMAT	"%Y-%m-%dT%H:%M:%S"

/* A cell that starts with one of these is a formula to a spreadsheet. */
static const char formula_starts[] = "=+-@";

bool parse_time(const char *text, u64 *ns)
{
	struct tm utc = {};
	const char *rest = strptime(text, TIME_FORMAT, &utc);
	u64 fraction = 0, unit = NSEC_PER_SEC;

	if (!rest || utc.tm_year < 70 || utc.tm_year > 500)
		return false;
	if (*rest == '.')
		for (rest++; *rest >= '0' && *rest <= '9'; rest++)
			fraction += (*rest - '0') * (unit /= 10);
	*ns = timegm(&utc) * NSEC_PER_SEC + fraction;
	return !strcmp(rest, "Z") || !strcmp(rest, "+00:00");
}

/* A known value in base units.  Returns whether it is a text, rather than a number. */
static bool format_plain(char text[TEXT_SIZE], enum column_type type, struct value value)
{
	if (value.kind == VALUE_TEXT) {
		text_show(text, value.text, true);
		return true;
	}
	if (type == COLUMN_TIME && is_number(value)) {
		time_t seconds = value.number / NSEC_PER_SEC;
		struct tm utc;

		text += strftime(text, TEXT_SIZE, TIME_FORMAT, gmtime_r(&seconds, &utc));
		sprintf(text, ".%03uZ", (unsigned int)(value.number % NSEC_PER_SEC / 1000000));
		return true;
	}
	if (value.kind == VALUE_NUMBER)
		put_decimal(text, value.number, 0);
	else if (value.kind == VALUE_NEGATIVE)
		sprintf(text, "%lld", value.negative);
	else if ((type == COLUMN_NS || type == COLUMN_COUNT) && fabs(value.real) < 9e18)
		put_decimal(stpcpy(text, value.real <= -0.5 ? "-" : ""), llround(fabs(value.real)),
			    0);
	else
		sprintf(text, "%.9g", value.real);
	return type == COLUMN_TEXT;
}

void print_json_string(FILE *out, const char *ascii_or_utf8)
{
	struct json_object *object = must(json_object_new_string(ascii_or_utf8));

	fputs(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE), out);
	json_object_put(object);
}

void print_json_value(FILE *out, enum column_type type, struct value value)
{
	char text[TEXT_SIZE];

	if (!is_known(value))
		fputs("null", out);
	else if (format_plain(text, type, value))
		print_json_string(out, text);
	else
		fputs(text, out);
}

void print_json_texts(FILE *out, const char *const *texts, size_t count)
{
	putc('[', out);
	for (size_t i = 0; i < count; i++) {
		fputs(i ? "," : "", out);
		print_json_value(out, COLUMN_TEXT, string(texts[i]));
	}
	putc(']', out);
}

void print_json_facts(FILE *out, const struct snapshot *snapshot)
{
	putc('{', out);
	for (size_t i = 0; i < snapshot->fact_count; i++) {
		fputs(i ? "," : "", out);
		print_json_value(out, COLUMN_TEXT, string(snapshot->facts[i].key));
		putc(':', out);
		print_json_value(out, COLUMN_TEXT, string(snapshot->facts[i].value));
	}
	putc('}', out);
}

static void print_json_row(FILE *out, const struct sheet *sheet, size_t row)
{
	putc('{', out);
	for (size_t i = 0; i < sheet->data_count; i++) {
		const struct column *column = sheet->columns[sheet->data[i]];

		fputs(i ? ",\"" : "\"", out);
		fputs(column->key, out);
		fputs("\":", out);
		print_json_value(out, column->type,
				 sheet->cells[row * sheet->width + sheet->data[i]]);
	}
	putc('}', out);
}

/* One line, so that intervals make a stream of JSON lines. */
static void print_json(FILE *out, const struct page *page)
{
	fprintf(out, "{\"format\":%d,\"view\":\"%s\",\"time\":", OUTPUT_FORMAT, page->view);
	print_json_value(out, COLUMN_TIME, snapshot_time(page->snapshot));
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

/* With an interval, each line starts with the time at which it ended. */
static void start_csv_line(FILE *out, const struct page *page, bool is_header)
{
	if (!options.interval_ns || options.is_brief)
		return;
	if (is_header)
		fputs("time", out);
	else
		print_csv_value(out, COLUMN_TIME, snapshot_time(page->snapshot));
	putc(',', out);
}

static void print_csv_sheet(FILE *out, const struct page *page, const struct sheet *sheet,
			    bool first)
{
	if (first) {
		start_csv_line(out, page, true);
		for (size_t i = 0; i < sheet->data_count; i++)
			fprintf(out, "%s%s", i ? "," : "", sheet->columns[sheet->data[i]]->key);
		putc('\n', out);
	}
	for (size_t row = 0; row < sheet_shown_rows(sheet) && !ferror(out); row++) {
		start_csv_line(out, page, false);
		for (size_t i = 0; i < sheet->data_count; i++) {
			if (i)
				putc(',', out);
			print_csv_value(out, sheet->columns[sheet->data[i]]->type,
					sheet->cells[row * sheet->width + sheet->data[i]]);
		}
		putc('\n', out);
	}
}

/* Sheets with different columns share one file as a line for each cell. */
static void print_csv_cells(FILE *out, const struct page *page, bool first)
{
	if (first) {
		start_csv_line(out, page, true);
		fputs("table,row,key,value\n", out);
	}
	for (const struct sheet *sheet = page->sheets; sheet; sheet = sheet->next) {
		for (size_t row = 0; row < sheet_shown_rows(sheet) && !ferror(out); row++) {
			for (size_t i = 0; i < sheet->data_count; i++) {
				const struct column *column = sheet->columns[sheet->data[i]];

				start_csv_line(out, page, false);
				fprintf(out, "%s,%zu,%s,", sheet->spec.name, row + 1, column->key);
				print_csv_value(out, column->type,
						sheet->cells[row * sheet->width + sheet->data[i]]);
				putc('\n', out);
			}
		}
	}
}

static void print_stack(FILE *out, const struct sheet *sheet, size_t row)
{
	const char *keys = sheet->spec.stack;
	char key[WORD_SIZE], text[TEXT_SIZE];
	size_t frames = 0;

	while (next_word(&keys, key)) {
		struct value value = sheet_get(sheet, row, key);
		const struct column *column;

		if (!is_known(value))
			continue;
		column = sheet->columns[sheet_column(sheet, key)];
		fputs(frames++ ? ";" : "", out);
		if (column->type != COLUMN_TEXT)
			fprintf(out, "%s ", column->key);
		format_plain(text, column->type, value);
		for (const char *at = text; *at; at++)
			fprintf(out, *at == ';' ? "\\%03o" : "%c", *at);
	}
	fputs(frames ? "" : "(unknown)", out);
}

/* Flame graph tools take a weight that is a whole number: nanoseconds, or else a count. */
static void print_folded(FILE *out, const struct sheet *sheet)
{
	if (!sheet || !sheet->spec.stack)
		die(EX_USAGE,
		    "this table has no stacks for --folded; try 'lparprof hcalls --folded'");
	for (size_t row = 0; row < sheet_shown_rows(sheet) && !ferror(out); row++) {
		double weight =
			as_real(sheet_get(sheet, row, sheet->spec.time ?: sheet->spec.count));

		if (weight >= 0.5) {
			print_stack(out, sheet, row);
			fprintf(out, " %.0f\n", round(weight));
		}
	}
}

void print_page(FILE *out, struct page *page, bool one_screen)
{
	static bool first = true;

	page_arrange(page);
	if (options.json) {
		print_json(out, page);
	} else if (options.csv && (one_screen || !page_main_sheet(page))) {
		print_csv_cells(out, page, first);
	} else if (options.csv) {
		print_csv_sheet(out, page, page_main_sheet(page), first);
	} else if (options.folded) {
		print_folded(out, page_main_sheet(page));
	} else {
		fputs(first ? "" : "\n", out);
		print_text(out, page, one_screen && !options.top);
	}
	output_flush(out);
	for (size_t i = 0; (options.csv || options.folded) && i < page->note_count; i++)
		warn("note: %s", page->notes[i]);
	first = false;
}
