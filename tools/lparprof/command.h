/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LPARPROF_COMMAND_H
#define LPARPROF_COMMAND_H

#include "view.h"

/**
 * struct command - a subcommand that is not a view, but works on all of them
 * @name: the subcommand
 * @operands: what follows its options, for --help
 * @summary: one line
 * @examples: lines for its own --help
 * @takes: the groups of common options
 * @takes_view: a view may be named next, and brings its options
 * @flags: its own options; may be NULL
 * @columns: for --help; may be NULL
 * @run: returns the exit status.  @view is the one that was named, or NULL
 */
struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *examples;
	unsigned int takes;
	bool takes_view;
	const struct flag *flags;
	const struct column *columns;
	int (*run)(const struct view *view);
};

#define TIME_OPERANDS	"[interval [count]] [-- command]"

extern const struct command report_command, top_command, save_command, diff_command;
extern const struct command export_command, reset_command, enable_command, disable_command;

/* Ended by NULL. */
extern const struct command *const commands[];

void print_overview(void);
void print_help(const struct command *command, const struct view *view, unsigned int takes);

#endif
