// SPDX-License-Identifier: GPL-2.0-only
/*
 * --trace: rows with a start and a duration in Chrome's trace event format, which Perfetto opens.
 *
 * Each kind of row is a "process" there, and each CPU or task a "thread" in it.  A viewer
 * may drop slices of one thread that overlap, so such a row gets a further track.
 */
#include "page/format.h"

struct track {
	size_t group;
	const char *name;
	u64 end_ns;
};

/* The pages of a run make one trace. */
static struct {
	struct pool pool;
	const char **groups;
	struct track *tracks;
	size_t group_count, track_count, events;
} trace;

static void print_text(FILE *out, const char *text)
{
	char shown[TEXT_SIZE];

	print_json_string(out, text_show(shown, text, true));
}

static void begin_event(FILE *out, char phase, size_t group, size_t track, const char *name)
{
	fprintf(out, "%s\n{\"ph\":\"%c\",\"pid\":%zu,\"tid\":%zu,\"name\":",
		trace.events++ ? "," : "", phase, group, track);
	print_text(out, name);
}

static void print_name(FILE *out, size_t group, size_t track, const char *what, const char *name)
{
	begin_event(out, 'M', group, track, what);
	fputs(",\"args\":{\"name\":", out);
	print_text(out, name);
	fputs("}}", out);
}

/* The numbers of groups count from 1. */
static size_t find_group(FILE *out, const char *name)
{
	for (size_t i = 0; i < trace.group_count; i++)
		if (!strcmp(trace.groups[i], name))
			return i + 1;
	trace.groups = grow(trace.groups, trace.group_count, sizeof(*trace.groups));
	trace.groups[trace.group_count++] = pool_printf(&trace.pool, "%s", name);
	print_name(out, trace.group_count, 0, "process_name", name);
	return trace.group_count;
}

/* A thread that has the number of a process is taken for its main one, so ours lie above. */
static size_t track_number(size_t index)
{
	return 1000 + index;
}

static size_t find_track(FILE *out, size_t group, const char *name, u64 start_ns, u64 end_ns)
{
	size_t i = 0;

	while (i < trace.track_count &&
	       (trace.tracks[i].group != group || trace.tracks[i].end_ns > start_ns ||
		strcmp(trace.tracks[i].name, name)))
		i++;
	if (i == trace.track_count) {
		trace.tracks = grow(trace.tracks, trace.track_count++, sizeof(*trace.tracks));
		trace.tracks[i] = (struct track) { group, pool_printf(&trace.pool, "%s", name) };
		print_name(out, group, track_number(i), "thread_name", name);
	}
	trace.tracks[i].end_ns = end_ns;
	return track_number(i);
}

/* A task that waits for a lock, or holds one, may sleep and move.  All else holds up a CPU. */
static const char *track_name(struct pool *pool, const struct sheet *sheet, size_t row)
{
	struct value pid = sheet_get(sheet, row, "pid"), cpu = sheet_get(sheet, row, "cpu");

	if (is_number(pid) && starts_with(as_text(sheet_get(sheet, row, "kind")), "lock"))
		return pool_printf(pool, "%s %llu", as_text(sheet_get(sheet, row, "comm")),
				   pid.number);
	return is_number(cpu) ? pool_printf(pool, "CPU %llu", cpu.number) : "CPU -";
}

static void print_arguments(FILE *out, const struct sheet *sheet, size_t row)
{
	char text[TEXT_SIZE];
	size_t count = 0;

	fputs(",\"args\":{", out);
	for (size_t i = 0; i < sheet->data_count; i++) {
		const struct column *column = sheet->columns[sheet->data[i]];
		struct value value = sheet_cell(sheet, row, sheet->data[i]);

		if (!is_known(value))
			continue;
		fprintf(out, "%s\"%s\":", count++ ? "," : "", column->key);
		if (format_plain(text, column->type, value))
			print_json_string(out, text);
		else
			fputs(text, out);
	}
	fputs("}}", out);
}

static void print_slice(FILE *out, struct page *page, const struct sheet *sheet, size_t row)
{
	const char *kind = as_text(sheet_get(sheet, row, "kind"));
	double ns = as_real(sheet_get(sheet, row, "duration_ns"));
	struct value start = sheet_get(sheet, row, "start");
	size_t group, track;
	u64 end_ns;

	if (!is_number(start) || !(ns >= 0 && ns < 1e18)) {
		page_note(page, "the trace leaves out the stalls whose time is not known");
		return;
	}
	end_ns = start.number + llround(ns);
	group = find_group(out, kind);
	track = find_track(out, group, track_name(&page->pool, sheet, row), start.number, end_ns);
	begin_event(out, 'X', group, track, as_text(sheet_get(sheet, row, "name")));
	fputs(",\"cat\":", out);
	print_text(out, kind);
	/* Viewers read a fraction as a double, which is too coarse for a time since 1970. */
	fprintf(out, ",\"ts\":%llu,\"dur\":%llu", start.number / 1000,
		end_ns / 1000 - start.number / 1000);
	print_arguments(out, sheet, row);
}

static void print(const struct printer *printer, struct page *page)
{
	struct sheet *sheet = page_main_sheet(page);

	if (!printer->pages)
		fputs("{\"traceEvents\":[", printer->out);
	if (!sheet)
		return;
	sheet->rows = sheet_shown_rows(sheet);
	sheet_sort(sheet, "+start");
	/* In a series, what is stuck would come again in each interval, and once more when done. */
	for (size_t row = 0; row < sheet->rows && !ferror(printer->out); row++)
		if (!printer->is_series || !is_text(sheet_get(sheet, row, "state"), "stuck"))
			print_slice(printer->out, page, sheet, row);
}

static void finish(const struct printer *printer)
{
	fputs(printer->pages ? "\n]}\n" : "{\"traceEvents\":[]}\n", printer->out);
	pool_free(&trace.pool);
	free(trace.groups);
	free(trace.tracks);
}

const struct format trace_format = {
	"trace", 0, "a trace for Perfetto, in Chrome's JSON format", print, .finish = finish,
	.lacks_notes = true, .needs_times = true,
};
