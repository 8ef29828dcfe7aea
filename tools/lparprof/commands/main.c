// SPDX-License-Identifier: GPL-2.0-only
/*
 * lparprof: where an LPAR's kernel time goes.
 *
 *   source -> snapshot -> difference -> view -> page -> text, JSON, CSV, top, ...
 */
#include <ctype.h>
#include <locale.h>
#include <malloc.h>
#include <unistd.h>

#include "commands/command.h"

static const struct view *find_view(const char *name)
{
	for_each_view(view)
		if (!strcmp((*view)->name, name))
			return *view;
	return NULL;
}

static const struct command *find_command(const char *name)
{
	struct guess guess = { .word = name };

	for_each_view(view)
		guess_try(&guess, (*view)->name);
	for_each_command(command) {
		if (!strcmp((*command)->name, name))
			return *command;
		guess_try(&guess, (*command)->name);
	}
	guess_die(&guess, "command", "see 'lparprof --help'");
}

/* For the tables of large machines. */
static void tune_libc(void)
{
	static char buffer[64 << 10];

	/*
	 * Large blocks are to grow without a copy, and to go back to the kernel when freed.  Left
	 * to itself, the C library raises the first limit to the largest block freed so far.
	 */
	mallopt(M_MMAP_THRESHOLD, 512 << 10);
	mallopt(M_TRIM_THRESHOLD, 4 << 20);
	if (!isatty(STDOUT_FILENO))
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
}

int main(int argc, char **argv)
{
	struct options options = { .command = &report_command, .name = report_command.name };
	bool is_named = argc > 1 && isalpha((unsigned char)*argv[1]);
	int status = 0, words = is_named;

	/* Numbers are the same in every locale. */
	setlocale(LC_CTYPE, "");
	tune_libc();
	signals_catch();

	if (is_named && !strcmp(argv[1], "help")) {
		is_named = argc > 2;
		words += is_named;
		options.help = "";
	}
	if (is_named) {
		options.name = argv[words];
		options.view = find_view(options.name);
		options.command = options.view ? &show_command : find_command(options.name);
	}
	if (options.command->takes_view && argv[words + 1]) {
		options.view = find_view(argv[words + 1]);
		words += !!options.view;
	}
	options_parse(&options, argc - words, argv + words);

	if (options.version)
		puts("lparprof " VERSION);
	else if (options.help && !is_named)
		print_overview(&options);
	else if (options.help)
		print_help(&options);
	else
		status = options.command->run(&options);
	pool_free(&options.pool);
	output_flush(stdout);
	signals_reraise();
	return status;
}
