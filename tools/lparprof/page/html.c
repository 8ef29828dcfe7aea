// SPDX-License-Identifier: GPL-2.0-only
/*
 * --html: one file with the figures as JSON, and the script of html/ that draws them.
 * html/data.js has the types of that JSON.
 */
#include "page/html.h"

/* Rows beyond so many bytes of a sheet are counted and left out. */
#define SHEET_BYTES	(240 << 10)

#define ZONE_STEP_S	(15 * 60)
#define ZONE_LIMIT_S	(2 * 366 * 86400)

/* The largest whole number that JavaScript has exactly. */
#define SAFE_INTEGER	((1ULL << 53) - 1)

static void print_text(FILE *out, const char *before, const char *text)
{
	char shown[TEXT_SIZE];

	fputs(before, out);
	if (text)
		print_json_string(out, text_show(shown, text, true));
	else
		fputs("null", out);
}

static void print_columns(FILE *out, const struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->data_count; i++) {
		const struct column *column = sheet->columns[sheet->data[i]];
		bool is_shown = false;

		for (size_t j = 0; j < sheet->shown_count; j++)
			is_shown |= sheet->shown[j] == sheet->data[i];
		print_text(out, i ? ",{\"key\":" : "{\"key\":", column->key);
		print_text(out, ",\"heading\":", column->heading);
		print_text(out, ",\"help\":", column->help);
		fprintf(out, ",\"type\":\"%s\",\"shown\":%d}", column_type_name(column->type),
			is_shown);
	}
}

/* The cells as --json has them, and then what the row means, if that is known. */
static void print_row(FILE *out, const struct sheet *sheet, size_t row)
{
	const char *meaning = row_meaning(sheet, row);

	for (size_t i = 0; i < sheet->data_count; i++) {
		struct value value = sheet_cell(sheet, row, sheet->data[i]);
		enum column_type type = sheet->columns[sheet->data[i]]->type;

		fputs(i ? "," : "", out);
		if (type != COLUMN_TIME && whole(value) > SAFE_INTEGER)
			type = COLUMN_TEXT;
		print_json_value(out, type, value);
	}
	if (meaning)
		print_text(out, ",", meaning);
}

static void print_sheet(FILE *out, const struct sheet *sheet)
{
	const char *weight = sheet->spec.time ?: sheet->spec.count;
	long limit = ftell(out) + SHEET_BYTES;
	double rest = 0;
	size_t row;

	print_text(out, "{\"name\":", sheet->spec.name);
	print_text(out, ",\"empty\":", sheet->spec.empty);
	print_text(out, ",\"stack\":", sheet->spec.stack);
	print_text(out, ",\"weight\":", weight);
	fprintf(out, ",\"summary\":%d,\"elapsed_ns\":", sheet->spec.is_summary);
	print_json_value(out, COLUMN_NS, sheet->elapsed_ns);
	fputs(",\"columns\":[", out);
	print_columns(out, sheet);
	fputs("],\"rows\":[", out);
	for (row = 0; row < sheet_shown_rows(sheet) && ftell(out) < limit; row++) {
		fputs(row ? ",\n[" : "\n[", out);
		print_row(out, sheet, row);
		putc(']', out);
	}
	fprintf(out, "],\"left_out\":%zu,", sheet->rows - row);
	for (; weight && row < sheet->rows; row++)
		rest += fmax(as_real(sheet_get(sheet, row, weight)), 0);
	fprintf(out, "\"left_out_weight\":%.0f}", rest);
}

static void print_contents(FILE *out, struct page *page)
{
	fputs(",\"sheets\":[", out);
	for (const struct sheet *sheet = page->sheets; sheet; sheet = sheet->next) {
		print_sheet(out, sheet);
		fputs(sheet->next ? ",\n" : "", out);
	}
	fputs("],\"notes\":", out);
	print_json_texts(out, page->notes, page->note_count);
}

/* The page shows times of day as the text would, wherever it is opened.  So it needs the zone. */
static void print_zones(FILE *out, struct period span)
{
	time_t last = span.to_ns / NSEC_PER_SEC, first = span.from_ns / NSEC_PER_SEC;
	struct tm local, before = {};

	first = MAX(first, last - ZONE_LIMIT_S) / ZONE_STEP_S * ZONE_STEP_S;
	for (time_t at = first; at <= last && localtime_r(&at, &local); at += ZONE_STEP_S) {
		if (at != first && local.tm_gmtoff == before.tm_gmtoff)
			continue;
		fprintf(out, "%s{\"from\":%lld,\"offset\":%ld", at == first ? "" : ",", at * 1000LL,
			local.tm_gmtoff * 1000);
		print_text(out, ",\"name\":", local.tm_zone);
		putc('}', out);
		before = local;
	}
}

static void print_span(FILE *out, const char *before, struct period span)
{
	fprintf(out, "%s[%llu,%llu]", before, span.from_ns / NSEC_PER_MSEC,
		span.to_ns / NSEC_PER_MSEC);
}

static struct period period_of(const struct snapshot *snapshot)
{
	double longest_ns = 0;

	for_each_capture(capture, snapshot)
		longest_ns = fmax(longest_ns, as_real(elapsed_ns(capture)));
	longest_ns = fmin(longest_ns, snapshot->time_ns / 2);
	return (struct period) {
		snapshot->start_ns ?: snapshot->time_ns - (u64)longest_ns,
		snapshot->time_ns,
	};
}

static void print_times(FILE *out, const struct appendix *appendix)
{
	const struct timeline *timeline = &appendix->timeline;
	struct period span = period_of(appendix->snapshot);

	fprintf(out, ",\"interval\":%d", appendix->snapshot->is_interval);
	print_span(out, ",\"span\":", span);
	print_span(out, ",\"sides\":[", appendix->sides[0]);
	print_span(out, ",", appendix->sides[1]);
	if (timeline->steps)
		span = (struct period) {
			MIN(span.from_ns, *timeline->starts_ns), MAX(span.to_ns, timeline->end_ns),
		};
	fputs("],\"zones\":[", out);
	print_zones(out, span);
	putc(']', out);
}

static void print_data(FILE *out, struct page *page)
{
	struct appendix *appendix = page->appendix;

	print_text(out, "{\"version\":\"" VERSION "\",\"view\":", page->view);
	print_text(out, ",\"title\":", page->title);
	print_times(out, appendix);
	fputs(",\"system\":", out);
	print_json_facts(out, appendix->snapshot);
	print_contents(out, page);
	fputs(",\"parts\":[", out);
	for (struct part *part = appendix->parts; part; part = part->next) {
		print_text(out, "\n{\"section\":", part->section);
		print_text(out, ",\"title\":", part->title);
		print_text(out, ",\"command\":", part->command);
		fprintf(out, ",\"flame\":%d", part->is_flame);
		print_contents(out, &part->page);
		fputs(part->next ? "}," : "}", out);
	}
	fputs("],\"timeline\":", out);
	timeline_print(out, &appendix->timeline);
	putc('}', out);
}

/* For a reader whose mail or ticket system runs no scripts. */
static void print_as_text(FILE *out, struct page *page)
{
	text_format.print(&(struct printer) { .format = &text_format, .out = out }, page);
}

/* Prints what @print does, so that no name in it can begin or end an element. */
static void print_escaped(FILE *out, void (*print)(FILE *, struct page *), struct page *page,
			  const char *less_than, const char *ampersand)
{
	size_t size;
	char *text;
	FILE *memory = must(open_memstream(&text, &size));

	print(memory, page);
	if (ferror(memory) || fclose(memory))
		must(NULL);
	for (const char *at = text; *at; at++) {
		size_t plain = strcspn(at, "<&");

		fwrite(at, 1, plain, out);
		at += plain;
		if (!*at)
			break;
		fputs(*at == '<' ? less_than : ampersand, out);
	}
	free(text);
}

static void print(const struct printer *printer, struct page *page)
{
	FILE *out = printer->out;

	fprintf(out, "%s<style>\n%s</style>\n</head>\n<body>\n<noscript>\n", html_markup,
		html_style);
	fputs("<p>The charts and tables of this page need JavaScript.</p>\n<pre>", out);
	print_escaped(out, print_as_text, page, "&lt;", "&amp;");
	fputs("</pre>\n</noscript>\n<script type=\"application/json\" id=\"data\">\n", out);
	print_escaped(out, print_data, page, "\\u003c", "&");
	fprintf(out, "\n</script>\n<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
		html_script);
}

const struct format html_format = {
	"html", 0, "one page with findings, charts and all tables", print,
	.is_prose = true, .is_document = true,
};
