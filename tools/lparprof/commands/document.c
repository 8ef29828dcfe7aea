// SPDX-License-Identifier: GPL-2.0-only
/*
 * What --html adds to a command's own page: every view that has figures, and the charts.
 */
#include <unistd.h>

#include "commands/document.h"
#include "findings/findings.h"

/**
 * struct tab - a part of the document, if the input has its figures
 * @section: the heading that it stands under
 * @title: its own
 * @excerpt: what it shows
 * @sort: replaces the order of the main sheet, so that a cut drops what matters least
 */
struct tab {
	const char *section, *title;
	struct excerpt excerpt;
	const char *sort;
};

/* Of tabs with the same section and title, the first that has figures is shown. */
static const struct tab tabs[] = {
	{ "Stalls", "Stuck, then longest", { "stalls" }, "-state duration_ns" },
	{ "Calls", "Hcalls", { "hcalls" } },
	{ "Calls", "Results", { "hcalls", "by=rc", "+returns" } },
	{ "Calls", "Callers", { "hcalls", "by=caller", "+callers" } },
	{ "Calls", "Tasks", { "hcalls", "by=task", "+tasks" } },
	{ "Calls", "Services", { "hcalls", "by=cgroup", "+services" } },
	{ "Calls", "Devices", { "hcalls", "by=device", "+devices device_latency" } },
	{ "Calls", "Slowest", { "hcalls", "slowest", "+slowest inflight" } },
	{ "Calls", "Firmware", { "rtas" } },
	{ "Locks", "Kernel locks", { "locks", "kernel", "contention" } },
	{ "Locks", "Named locks", { "locks", "by=lock" } },
	{ "Locks", "Their sites", { "locks", "by=site", "+sites" } },
	{ "Flame graphs", "Time in hcalls", { "hcalls", "by=comm by=stack folded", "+stacks" } },
	{ "Flame graphs", "Time in hcalls", { "hcalls", "folded", "+callers" } },
	{ "Flame graphs", "Waits on kernel locks", { "locks", "kernel folded", "+contention" } },
	{ "Flame graphs", "Waits on named locks", { "locks", "folded", "+sites" } },
	{ "Flame graphs", "Stalls", { "stalls", "folded", "+stalls" }, "duration_ns" },
	{ "Flame graphs", "PMU samples", { "events", "by=symbol folded", "+samples" } },
	{ "Processors", "Partition", { "partition" } },
	{ "Processors", "CPUs", { "cpus" } },
	{ "Processors", "PMU events", { "events", NULL, "+counters regions samples" } },
};

/* Does nothing unless the format is --html.  @path is the argument of --file. */
void document_prepare(struct job *job, const char *path)
{
	if (!job->printer.format->is_document)
		return;
	if (!*html_script)
		die(EX_UNAVAILABLE,
		    "this lparprof was built without the chart library that --html needs; run 'make assets' and build it again");
	if (!path && isatty(STDOUT_FILENO))
		die(EX_USAGE, "--html is not for a terminal; add --file page.html");
	if (job->printer.columns)
		die(EX_USAGE, "--html has every column, so it takes no --output");
	if (reader_is_recording(&job->reader) && job->timing.interval_ns)
		die(EX_USAGE, "--html charts every interval of a recording, so it takes none");
	if (job->timing.count > 1)
		die(EX_USAGE,
		    "--html takes no count; for charts over time, run 'lparprof record' and give its folder to --input");
	job->timing.count = 1;
	/* A recording is read again for the tables, so that its steps need not have them all. */
	if (reader_is_recording(&job->reader))
		findings_need_tables(&job->reader);
	else
		need_all_tables(&job->reader);
}

static bool is_taken(const struct appendix *appendix, const struct tab *tab)
{
	for (const struct part *part = appendix->parts; part; part = part->next)
		if (!strcmp(part->section, tab->section) && !strcmp(part->title, tab->title))
			return true;
	return false;
}

static void add_part(struct appendix *appendix, const struct printer *printer,
		     const struct tab *tab, const struct snapshot *snapshot)
{
	struct printer order = { .sort = tab->sort };
	struct part *part, **last = &appendix->parts;
	const struct sheet_spec *spec;
	struct page page;

	page_init(&page, tab->excerpt.view, snapshot);
	if (is_taken(appendix, tab) || !excerpt_build(&tab->excerpt, &page) || !page.sheets) {
		page_free(&page);
		return;
	}
	part = must(malloc(sizeof(*part)));
	*part = (struct part) {
		tab->section, tab->title, excerpt_command(&page.pool, &tab->excerpt),
		has_word(tab->excerpt.options, "folded"),
	};
	spec = page_main_sheet(&page) ? &page_main_sheet(&page)->spec : NULL;
	if (part->is_flame && spec && spec->stack)
		order.columns = pool_printf(&page.pool, "%s %s", spec->stack,
					    spec->time ?: spec->count);
	else
		order.top = printer->top;
	page_arrange(&order, &page);
	part->page = page;
	while (*last)
		last = &(*last)->next;
	*last = part;
}

static bool has_tab(const struct view *view)
{
	for (size_t i = 0; i < ARRAY_SIZE(tabs); i++)
		if (!strcmp(tabs[i].excerpt.view, view->name))
			return true;
	return false;
}

/* @by_cpu is the same span with a row for each CPU, which a large machine's @snapshot lacks. */
static void add_parts(struct appendix *appendix, const struct printer *printer,
		      const struct snapshot *snapshot, const struct snapshot *by_cpu)
{
	for (const struct tab *tab = tabs; tab < tabs + ARRAY_SIZE(tabs); tab++)
		add_part(appendix, printer, tab,
			 by_cpu && !strcmp(tab->excerpt.view, cpus_view.name) ? by_cpu : snapshot);
	for_each_view(view)
		if (!has_tab(*view))
			add_part(appendix, printer,
				 &(struct tab) { "More", (*view)->name, { (*view)->name } },
				 snapshot);
}

/* The span of @snapshot once more: with all tables, or with a row for each CPU. */
static struct snapshot *take_again(const struct reader *reader, const struct snapshot *snapshot,
				   bool by_cpu)
{
	struct reader copy = *reader;

	memset(copy.tables, 0, sizeof(copy.tables));
	if (by_cpu)
		need_tables(&copy, HCALL_INST, NULL);
	else
		need_all_tables(&copy);
	copy.needs_each_cpu = by_cpu;
	reader_span(&copy, snapshot->start_ns, snapshot->time_ns);
	return reader_next(&copy, snapshot->time_ns - snapshot->start_ns);
}

/* The report's first line, and what every view would say of losses. */
static void add_overview(struct page *page, const struct snapshot *snapshot)
{
	const char *absent = NULL;

	excerpt_build(&(struct excerpt) { "cpus", "report", "cpus calls" }, page);
	for_each_module(module) {
		if (snapshot_capture(snapshot, module))
			note_shortfalls(page, snapshot_capture(snapshot, module), NULL);
		else
			absent = list_add(&page->pool, absent, ", ", module->name);
	}
	if (absent)
		page_note(page, "not loaded: %s", absent);
}

/* Prints the page with the parts and, for a recording, the charts of @period.  Frees them all. */
static void print_with(struct job *job, struct page *page, struct appendix *appendix,
		       const struct reader *reader, struct period period)
{
	const struct snapshot *snapshot = appendix->snapshot;
	struct snapshot *all = NULL, *by_cpu = NULL;

	if (reader_is_recording(reader)) {
		charts_read(&appendix->timeline, reader, period);
		all = take_again(reader, snapshot, false);
		by_cpu = take_again(reader, snapshot, true);
	}
	add_parts(appendix, &job->printer, all ?: snapshot, by_cpu);
	page->appendix = appendix;
	print_page(&job->printer, page);

	for (struct part *part; (part = appendix->parts); free(part)) {
		appendix->parts = part->next;
		page_free(&part->page);
	}
	timeline_free(&appendix->timeline);
	snapshot_free(by_cpu);
	snapshot_free(all);
}

static struct period period_of(const struct snapshot *snapshot)
{
	return (struct period) { snapshot->start_ns, snapshot->time_ns };
}

/* As print_page(), for a page about a snapshot of the job's reader. */
void document_print(struct job *job, struct page *page)
{
	if (!job->printer.format->is_document) {
		print_page(&job->printer, page);
		return;
	}
	add_overview(page, page->snapshot);
	print_with(job, page, &(struct appendix) { page->snapshot }, &job->reader,
		   period_of(page->snapshot));
}

/* The document of "report", which has every finding and not just the first few. */
void document_show(struct job *job, const struct snapshot *snapshot)
{
	struct findings *findings = findings_of(&job->reader, snapshot);
	struct page page;

	page_init(&page, "report", snapshot);
	findings_add_sheets(findings, &page);
	findings_free(findings);
	document_print(job, &page);
}

static bool has_sheet(const struct page *page, const char *name)
{
	const struct sheet *sheet = page->sheets;

	while (sheet && strcmp(sheet->spec.name, name))
		sheet = sheet->next;
	return sheet;
}

/* The findings of B, each marked with how it has changed since A. */
struct findings *changed_findings(struct side *each)
{
	struct findings *earlier = findings_of(&each[A].reader, each[A].snapshot);
	struct findings *later = findings_of(&each[B].reader, each[B].snapshot);

	findings_compare(later, earlier);
	findings_free(earlier);
	return later;
}

/* Both spans, and the length of the longer on either side, to show whether a change lasted. */
static struct period period_around(const struct period *both, const struct reader *reader)
{
	u64 margin_ns = MAX(both[A].to_ns - both[A].from_ns, both[B].to_ns - both[B].from_ns);
	u64 from_ns = MIN(both[A].from_ns, both[B].from_ns);

	return (struct period) {
		MAX(from_ns - MIN(margin_ns, from_ns), reader->first_ns),
		MIN(MAX(both[A].to_ns, both[B].to_ns) + margin_ns, reader->last_ns),
	};
}

/* As job_print(), for a page with the changes or the findings.  A document has both. */
void document_compare(struct job *job, struct page *page, struct sides *sides, const char *path)
{
	struct side *a = &sides->each[A], *b = &sides->each[B];
	struct appendix appendix = { b->snapshot };
	struct period period = period_of(b->snapshot);

	if (!job->printer.format->is_document) {
		job_print(job, page, path);
		return;
	}
	if (!has_sheet(page, "findings")) {
		struct findings *findings = changed_findings(sides->each);

		findings_add_sheets(findings, page);
		findings_free(findings);
	}
	if (!has_sheet(page, "changes"))
		add_changes(page, job, sides);
	if (reader_is_recording(&b->reader) && !strcmp(a->reader.input, b->reader.input)) {
		appendix.sides[A] = period_of(a->snapshot);
		appendix.sides[B] = period;
		period = period_around(appendix.sides, &b->reader);
	}
	job->printer.out = output_open(path, ACCESS_USUAL);
	print_with(job, page, &appendix, &b->reader, period);
	output_close(job->printer.out);
}
