// SPDX-License-Identifier: GPL-2.0-only
/*
 * The commands that take a little, or all, of every module: report and save.
 */
#include "command.h"
#include "measure.h"
#include "output.h"

static void show_report(FILE *out, const struct snapshot *snapshot)
{
	const struct capture *capture;
	const char *absent = NULL;
	struct page page;

	page_init(&page, report_command.name, snapshot);
	for_each_view(view) {
		capture = snapshot_capture(snapshot, (*view)->module);
		if (capture && (*view)->report)
			(*view)->report(&page, capture);
	}
	for_each_module(module) {
		capture = snapshot_capture(snapshot, *module);
		if (capture)
			note_shortfalls(&page, capture);
		else
			absent = pool_printf(&page.pool, "%s%s%s", absent ?: "", absent ? ", " : "",
					     (*module)->name);
	}
	if (absent)
		page_note(&page, "not loaded: %s", absent);
	print_page(out, &page, true);
	page_free(&page);
}

static int run_report(const struct view *unused)
{
	options_take_time();
	views_prepare_all();
	return measure(show_report, options.file, 0666);
}

const struct command report_command = {
	.name = "report",
	.operands = TIME_OPERANDS,
	.summary = "one screen on everything; the default",
	.examples = "lparprof                    since the modules were loaded\n"
		    "lparprof 5                  every five seconds\n"
		    "lparprof -- make            while make runs\n"
		    "lparprof --input slow.json  from a snapshot",
	.takes = TAKES_INPUT | TAKES_TIME | TAKES_FORMAT,
	.run = run_report,
};

static int run_save(const struct view *view)
{
	const char *path = options_take_operand();

	if (!path)
		die(EX_USAGE, "'save' needs the name of a file");
	options_take_time();
	if (options.count > 1)
		die(EX_USAGE, "a snapshot holds one interval, so 'save' takes no count");
	options.count = 1;
	need_all_tables();
	if (view)
		view_prepare(view);
	views_prepare_all();
	/* It names tasks, as the tables do that only root may read. */
	return measure(snapshot_print, path, 0600);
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
	.run = run_save,
};
