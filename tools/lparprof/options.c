// SPDX-License-Identifier: GPL-2.0-only
/*
 * The command line.  A table of flags drives both parsing and --help.
 */
#include <ctype.h>
#include <getopt.h>

#include "options.h"

#define FLAG_LIMIT	48
#define FIRST_FLAG	256
#define SHORTEST_S	0.01
#define LONGEST_S	(366 * 86400.0)

struct ranges {
	struct {
		u64 first, last;
	} *each;
	size_t count;
};

struct options options;

static struct ranges cpus, pids;

static bool take_number(const char **text, u64 *n)
{
	size_t digits;

	*text += strspn(*text, " ");
	digits = strspn(*text, "0123456789");
	*n = strtoull(*text, NULL, 10);
	*text += digits;
	*text += strspn(*text, " ");
	return digits && digits < 11;
}

static void add_ranges(struct ranges *ranges, const char *option, const char *list)
{
	const char *at = list;

	do {
		u64 first, last;
		bool good = take_number(&at, &first);

		last = first;
		if (good && *at == '-') {
			at++;
			good = take_number(&at, &last) && last >= first;
		}
		if (!good)
			die(EX_USAGE, "%s: '%s' is not a list like 0,2,8-15", option, list);
		ranges->each = grow(ranges->each, ranges->count, sizeof(*ranges->each));
		ranges->each[ranges->count].first = first;
		ranges->each[ranges->count++].last = last;
		at += *at == ',';
	} while (*at);
}

static bool in_ranges(const struct ranges *ranges, struct value value)
{
	for (size_t i = 0; is_number(value) && i < ranges->count; i++)
		if (value.number >= ranges->each[i].first && value.number <= ranges->each[i].last)
			return true;
	return !ranges->count;
}

bool cpu_is_chosen(struct value cpu)
{
	return in_ranges(&cpus, cpu);
}

bool pid_is_chosen(struct value pid)
{
	return in_ranges(&pids, pid);
}

static void set_cpus(const char *list)
{
	add_ranges(&cpus, "--cpu", list);
}

static void set_pids(const char *list)
{
	add_ranges(&pids, "--pid", list);
}

static void set_top(const char *text)
{
	if (!parse_u64(text, 10, &options.top) || !options.top)
		die(EX_USAGE, "--top: '%s' is not a number of rows, from 1 up", text);
}

const struct flag common_flags[] = {
	{ "by", 'b', "WHAT", "a row for each:", .text = &options.by, .groups = TAKES_BY },
	{ "cpu", 'C', "LIST", "only these CPUs, as in 0,2,8-15",
	  .text = &options.cpus, .set = set_cpus, .groups = TAKES_CPU },
	{ "pid", 'p', "LIST", "only these processes",
	  .text = &options.pids, .set = set_pids, .groups = TAKES_PID },
	{ "list", 'l', NULL, "list the known names", &options.list, .groups = TAKES_LIST },
	{ "top", 'n', "N", "only the first N rows", .set = set_top, .groups = TAKES_FORMAT },
	{ "sort", 's', "COLUMNS", "sort by these; +COLUMN rises, -COLUMN falls",
	  .text = &options.sort, .groups = TAKES_COLUMNS },
	{ "output", 'o', "COLUMNS", "show these; +COLUMNS adds to the usual ones; or all",
	  .text = &options.output, .groups = TAKES_COLUMNS },
	{ "json", 'J', NULL, "JSON in base units, one line for each interval",
	  &options.json, .groups = TAKES_FORMAT },
	{ "csv", 0, NULL, "CSV in base units", &options.csv, .groups = TAKES_FORMAT },
	{ "folded", 0, NULL, "folded stacks, for a flame graph",
	  &options.folded, .groups = TAKES_FOLDED },
	{ "file", 0, "FILE", "write there, whole or not at all",
	  .text = &options.file, .groups = TAKES_FORMAT },
	{ "input", 'i', "PATH", "read a snapshot or a folder of tables, not this machine",
	  .text = &options.input, .groups = TAKES_INPUT },
	{ "load", 0, NULL, "load what modules it needs, and unload them afterwards",
	  &options.load, .groups = TAKES_TIME },
	{ "help", 'h', NULL, "show this help", &options.help, .groups = ~0U },
	{ "version", 'V', NULL, "show the version", &options.version, .groups = ~0U },
	{}
};

static __noreturn void die_unknown_option(const struct option *longs, const char *name,
					  const char *given)
{
	char word[WORD_SIZE], advice[2 * WORD_SIZE], known[WORD_SIZE];
	struct guess guess = { .word = word };

	if (optopt >= FIRST_FLAG)
		die(EX_USAGE, "--%s takes no argument", longs[optopt - FIRST_FLAG].name);
	snprintf(advice, sizeof(advice), "see 'lparprof %s --help'", name);
	if (optopt)
		die(EX_USAGE, "'%s' has no option '-%c'; %s", name, optopt, advice);
	snprintf(word, sizeof(word), "%.*s", (int)strcspn(given, "="), given);
	for (const struct flag *flag = common_flags; flag->name; flag++)
		if (!strcmp(flag->name, word + 2))
			die(EX_USAGE, "'%s' has no option '%s'; %s", name, word, advice);
	for (; longs->name; longs++) {
		snprintf(known, sizeof(known), "--%s", longs->name);
		guess_try(&guess, known);
	}
	guess_die(&guess, "option", advice);
}

static void apply(const struct flag *flag)
{
	if (flag->argument && !*optarg)
		die(EX_USAGE, "the argument of --%s is empty", flag->name);
	if (flag->on)
		*flag->on = true;
	if (flag->text)
		*flag->text = optarg;
	if (flag->set)
		flag->set(optarg);
}

static void parse_flags(int argc, char **argv, const char *name, const struct flag **flags)
{
	char letters[2 * FLAG_LIMIT + 2] = ":", *letter = letters + 1;
	struct option longs[FLAG_LIMIT + 1] = {};
	int found;

	for (int i = 0; flags[i]; i++) {
		longs[i] = (struct option){ flags[i]->name, !!flags[i]->argument, NULL,
					    FIRST_FLAG + i };
		if (flags[i]->letter)
			*letter++ = flags[i]->letter;
		if (flags[i]->letter && flags[i]->argument)
			*letter++ = ':';
	}
	while ((found = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		int i = 0;

		if (found == ':')
			die(EX_USAGE, "%s needs an argument", argv[optind - 1]);
		if (found == '?')
			die_unknown_option(longs, name, argv[optind - 1]);
		while (found != FIRST_FLAG + i && found != flags[i]->letter)
			i++;
		apply(flags[i]);
	}
}

bool flag_is_taken(const struct flag *common, unsigned int groups)
{
	return common->groups == ~0U || common->groups & groups;
}

/* The command @name takes the common options of @groups, and its @own, which may be NULL. */
void options_parse(int argc, char **argv, const char *name, unsigned int groups,
		   const struct flag *own)
{
	const struct flag *flags[FLAG_LIMIT + 1] = {}, **next = flags;

	for (; own && own->name; own++)
		*next++ = own;
	for (const struct flag *flag = common_flags; flag->name; flag++)
		if (flag_is_taken(flag, groups))
			*next++ = flag;
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "--")) {
			options.command = argv + i + 1;
			argv[i] = NULL;
			argc = i;
		}
	}
	parse_flags(argc, argv, name, flags);
	options.operands = argv + optind;

	if (options.json + options.csv + options.folded > 1)
		die(EX_USAGE, "give only one of --json, --csv and --folded");
	if (options.input && options.load)
		die(EX_USAGE, "--load is about this machine, and --input about another; give one");
	if (options.command && !(groups & TAKES_TIME))
		die(EX_USAGE, "'%s' runs no command", name);
	if (options.command && !*options.command)
		die(EX_USAGE, "no command follows '--'");
}

/* NULL if there is none left. */
const char *options_take_operand(void)
{
	return *options.operands ? *options.operands++ : NULL;
}

/* The operands that are left: [interval [count]]. */
void options_take_time(void)
{
	const char *interval = options_take_operand(), *count = options_take_operand();
	double seconds;
	char *end;

	if (!interval)
		return;
	seconds = strtod(interval, &end);
	if (!isdigit((unsigned char)*interval) && *interval != '.')
		die(EX_USAGE, "'%s' is not an interval; a command to run goes after '--'",
		    interval);
	if ((*end && strcmp(end, "s")) || !(seconds >= SHORTEST_S && seconds <= LONGEST_S))
		die(EX_USAGE, "'%s' is not an interval: give seconds, from 0.01 to a year",
		    interval);
	options.interval_ns = llround(seconds * NSEC_PER_SEC);
	if (count && (!parse_u64(count, 10, &options.count) || !options.count))
		die(EX_USAGE, "'%s' is not a count of intervals, from 1 up", count);
	if (*options.operands)
		die(EX_USAGE, "'%s' is one argument too many", *options.operands);
	if (options.command)
		die(EX_USAGE, "give an interval or a command, not both");
}

bool is_timed(void)
{
	return options.interval_ns || options.command;
}

void measure_briefly(void)
{
	if (is_timed() || options.input)
		return;
	options.interval_ns = NSEC_PER_SEC;
	options.count = 1;
	options.is_brief = true;
}

bool is_by(const char *grouping)
{
	return options.by && !strcasecmp(options.by, grouping);
}
