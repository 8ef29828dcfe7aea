/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LPARPROF_OPTIONS_H
#define LPARPROF_OPTIONS_H

#include "value.h"

/**
 * struct flag - an option; a table of them ends with an empty one
 * @name: its long form
 * @letter: its short form, or 0
 * @argument: the name of its argument in --help, or NULL if it has none
 * @help: one line
 * @on: set to true if it is given
 * @text: set to its argument
 * @set: called with its argument; may die(EX_USAGE, ...)
 * @groups: for the common options alone: the commands that take it
 */
struct flag {
	const char *name;
	char letter;
	const char *argument;
	const char *help;
	bool *on;
	const char **text;
	void (*set)(const char *argument);
	unsigned int groups;
};

/* Groups of the common options. */
enum {
	TAKES_INPUT	= 1 << 0,	/* --input */
	TAKES_TIME	= 1 << 1,	/* --load, an interval or a command */
	TAKES_FORMAT	= 1 << 2,	/* --json, --csv, --top, --file */
	TAKES_COLUMNS	= 1 << 3,	/* --output, --sort */
	TAKES_FOLDED	= 1 << 4,
	TAKES_BY	= 1 << 5,
	TAKES_CPU	= 1 << 6,
	TAKES_PID	= 1 << 7,
	TAKES_LIST	= 1 << 8,
};

struct options {
	const char *input;
	const char *file;
	const char *output;
	const char *sort;
	const char *by;		/* one of the view's groupings, or NULL */
	const char *cpus;	/* as given; see cpu_is_chosen() */
	const char *pids;	/* likewise */
	u64 top;
	bool json, csv, folded, list, load, help, version;

	u64 interval_ns;	/* 0 if none was given */
	u64 count;		/* 0 for no end */
	bool is_brief;		/* the interval is from measure_briefly() */
	char **command;		/* after "--", or NULL */
	char **operands;	/* what is left, ended by NULL */
};

extern struct options options;
extern const struct flag common_flags[];

bool flag_is_taken(const struct flag *common, unsigned int groups);
void options_parse(int argc, char **argv, const char *name, unsigned int groups,
		   const struct flag *own);
void options_take_time(void);
const char *options_take_operand(void);

/* For a view that has no totals to show: if no time was given, measure one second. */
void measure_briefly(void);
bool is_timed(void);
bool is_by(const char *grouping);

/* True for everything if the option was not given. */
bool cpu_is_chosen(struct value cpu);
bool pid_is_chosen(struct value pid);

#endif
