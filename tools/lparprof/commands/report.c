// SPDX-License-Identifier: GPL-2.0-only
/*
 * The commands that take snapshots and print them: a view by itself, report and save.
 */
#include "commands/document.h"
#include "findings/findings.h"

static void show_view(struct job *job, const struct snapshot *snapshot)
{
	struct page page;

	page_init(&page, job->view->name, snapshot);
	view_build(job->view, &job->query, &page);
	print_page(&job->printer, &page);
}

static int run_view(const struct options *options)
{
	struct job job = job_new(options);
	struct snapshot none = {}, *names;
	struct context ctx;
	struct page page;

	if (!options->list) {
		job_prepare(&job);
		return measure(&job, show_view, options->file, ACCESS_USUAL);
	}
	if (job.reader.is_timed)
		die(EX_USAGE, "--list takes no interval and no command");
	page_init(&page, job.view->name, &none);
	page.title = "known names";
	ctx = view_context(job.view, &job.query, &page);
	names = job.view->list(&ctx, &job.reader);
	job_print(&job, &page, options->file);
	snapshot_free(names);
	return 0;
}

const struct command show_command = {
	.operands = TIME_OPERANDS,
	.takes = TAKES_INPUT | TAKES_TIME | TAKES_FORMAT,
	.run = run_view,
};

static void show_report(struct job *job, const struct snapshot *snapshot)
{
	const char *absent = NULL;
	struct page page;

	page_init(&page, report_command.name, snapshot);
	page.is_mixed = true;
	page.fits_screen = true;
	for_each_view(view) {
		struct context ctx = view_context(*view, &job->query, &page);

		if (ctx.capture && (*view)->report)
			(*view)->report(&ctx);
	}
	findings_report(&job->reader, &page);
	for_each_module(module) {
		const struct capture *capture = snapshot_capture(snapshot, module);

		if (capture)
			note_shortfalls(&page, capture, NULL);
		else
			absent = list_add(&page.pool, absent, ", ", module->name);
	}
	if (absent && !snapshot->is_gap)
		page_note(&page, "not loaded: %s", absent);
	print_page(&job->printer, &page);
}

static int run_report(const struct options *options)
{
	struct job job = job_new(options);

	document_prepare(&job, options->file);
	need_any_module(&job.reader);
	findings_need_tables(&job.reader);
	return measure(&job, job.printer.format->is_document ? document_show : show_report,
		       options->file, ACCESS_USUAL);
}

const struct command report_command = {
	.name = "report",
	.operands = TIME_OPERANDS,
	.summary = "one screen on everything; the default",
	.examples = "lparprof                    since the modules were loaded\n"
		    "lparprof 5                  every five seconds\n"
		    "lparprof -- make            while make runs\n"
		    "lparprof --input slow.json  from a snapshot",
	.takes = TAKES_INPUT | TAKES_TIME | TAKES_FORMAT | TAKES_DOCUMENT,
	.run = run_report,
};

static void show_snapshot(struct job *job, const struct snapshot *snapshot)
{
	snapshot_print(job->printer.out, snapshot);
}

static int run_save(const struct options *options)
{
	struct job job = job_new(options);

	if (!*options->operands)
		die(EX_USAGE, "'save' needs the name of a file");
	if (job.timing.count > 1)
		die(EX_USAGE, "a snapshot holds one interval, so 'save' takes no count");
	if (reader_is_recording(&job.reader) && job.timing.interval_ns)
		die(EX_USAGE, "a snapshot holds one span; choose it with --from and --to");
	job.timing.count = 1;
	need_all_tables(&job.reader);
	if (job.view)
		view_prepare(job.view, &job.query, &job.reader);
	need_any_module(&job.reader);
	/* A snapshot names tasks, so it is as private as the tables in debugfs. */
	return measure(&job, show_snapshot, *options->operands, ACCESS_PRIVATE);
}

const struct command save_command = {
	.name = "save",
	.operands = "FILE [interval] [-- command]",
	.summary = "write a snapshot, for --input and diff",
	.examples = "lparprof save now.json                        the totals\n"
		    "lparprof save run.json -- ./benchmark         what happened during a command\n"
		    "lparprof save hcalls --by caller run.json 10  with all that this view needs",
	.takes = TAKES_INPUT | TAKES_TIME,
	.takes_view = true,
	.names = 1,
	.run = run_save,
};
