// SPDX-License-Identifier: GPL-2.0-only
/*
 * lparprof: where an LPAR's kernel time goes.
 *
 *   tables -> snapshot -> difference -> view -> page -> text, JSON, CSV, top, ...
 */
#include <ctype.h>
#include <locale.h>

#include "command.h"
#include "file.h"
#include "measure.h"
#include "output.h"

static const struct view *shown_view;

static void show_view(FILE *out, const struct snapshot *snapshot)
{
	struct page page;

	page_init(&page, shown_view->name, snapshot);
	view_build(shown_view, &page);
	print_page(out, &page, false);
	page_free(&page);
}

static int run_list(const struct view *view)
{
	struct snapshot none = {};
	struct page page;
	FILE *out;

	if (is_timed())
		die(EX_USAGE, "--list takes no interval and no command");
	out = output_open(options.file, 0666);
	page_init(&page, view->name, &none);
	page.title = "known names";
	view->list(&page);
	print_page(out, &page, false);
	page_free(&page);
	output_close(out);
	return 0;
}

static int run_view(const struct view *view)
{
	options_take_time();
	if (options.list)
		return run_list(view);
	shown_view = view;
	view_prepare(view);
	return measure(show_view, options.file, 0666);
}

static __noreturn void die_unknown_command(const char *name)
{
	struct guess guess = { .word = name };

	for_each_view(view)
		guess_try(&guess, (*view)->name);
	for (const struct command *const *command = commands; *command; command++)
		guess_try(&guess, (*command)->name);
	guess_die(&guess, "command", "see 'lparprof --help'");
}

static const struct command *find_command(const char *name)
{
	const struct command *const *command = commands;

	while (*command && strcmp((*command)->name, name))
		command++;
	return *command;
}

static unsigned int takes_of(const struct command *command, const struct view *view)
{
	unsigned int takes = command->takes;

	if (!view)
		return takes;
	takes |= TAKES_COLUMNS | (view->takes & ~TAKES_FOLDED) | (view->groupings ? TAKES_BY : 0);
	if (command->run == run_view)
		takes |= view->takes | (view->list ? TAKES_LIST : 0);
	return takes;
}

int main(int argc, char **argv)
{
	struct command alone = {
		.operands = TIME_OPERANDS, .takes = TAKES_INPUT | TAKES_TIME | TAKES_FORMAT,
		.run = run_view,
	};
	const struct command *command = &report_command;
	bool is_named = argc > 1 && isalpha((unsigned char)*argv[1]);
	const struct view *view = NULL;
	int status = 0, words = is_named;

	/* Numbers are the same in every locale. */
	setlocale(LC_CTYPE, "");
	signals_catch();

	if (is_named && !strcmp(argv[1], "help")) {
		is_named = argc > 2;
		words += is_named;
		options.help = true;
	}
	if (is_named) {
		view = view_find(argv[words]);
		alone.name = argv[words];
		command = view ? &alone : find_command(argv[words]);
		if (!command)
			die_unknown_command(argv[words]);
	}
	if (command->takes_view && argv[words + 1]) {
		view = view_find(argv[words + 1]);
		words += !!view;
	}
	options_parse(argc - words, argv + words, command->name, takes_of(command, view),
		      view ? view->flags : command->flags);

	if (options.version)
		puts("lparprof " VERSION);
	else if (options.help && !is_named)
		print_overview();
	else if (options.help)
		print_help(command, view, takes_of(command, view));
	else
		status = command->run(view);
	output_flush(stdout);
	signals_obey();
	return status;
}
