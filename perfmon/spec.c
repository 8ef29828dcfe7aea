// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parser of event strings.
 */
#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/limits.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#include "spec.h"

#define HW PERF_TYPE_HARDWARE
#define SW PERF_TYPE_SOFTWARE

const struct perfmon_name perfmon_generic_names[] = {
	{ "cycles",			HW, PERF_COUNT_HW_CPU_CYCLES, "cpu-cycles" },
	{ "cpu-cycles",			HW, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions",		HW, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references",		HW, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses",		HW, PERF_COUNT_HW_CACHE_MISSES },
	{ "branches",			HW, PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
					"branch-instructions" },
	{ "branch-instructions",	HW, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses",		HW, PERF_COUNT_HW_BRANCH_MISSES },
	{ "stalled-cycles-frontend",	HW, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend",	HW, PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "cpu-clock",			SW, PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock",			SW, PERF_COUNT_SW_TASK_CLOCK },
	{ "page-faults",		SW, PERF_COUNT_SW_PAGE_FAULTS },
	{ "faults",			SW, PERF_COUNT_SW_PAGE_FAULTS },
	{ "minor-faults",		SW, PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ "major-faults",		SW, PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ "context-switches",		SW, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cs",				SW, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cpu-migrations",		SW, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "migrations",			SW, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "alignment-faults",		SW, PERF_COUNT_SW_ALIGNMENT_FAULTS },
	{ "emulation-faults",		SW, PERF_COUNT_SW_EMULATION_FAULTS },
	{ }
};

enum setting { KEY_MASK, KEY_PERIOD, KEY_FREQ, KEY_PID, KEY_CPU, KEY_NAME, KEYS };

static const char *const key_names[KEYS] = { "mask", "period", "freq", "pid", "cpu", "name" };

struct parser {
	struct perfmon_spec *spec;
	const struct perfmon_machine *machine;
	const struct perfmon_name *generic;
	unsigned int keys_seen;
};

bool perfmon_text_is(struct perfmon_text text, const char *word)
{
	return strlen(word) == text.length && !strncasecmp(text.at, word, text.length);
}

/* Take what comes before the next @separator from @rest, whose "at" is NULL after the last. */
static struct perfmon_text cut(struct perfmon_text *rest, char separator)
{
	const char *end = memchr(rest->at, separator, rest->length);
	struct perfmon_text head = { rest->at, end ? end - rest->at : rest->length };

	rest->at = end ? end + 1 : NULL;
	rest->length = end ? rest->length - head.length - 1 : 0;
	return head;
}

/* Take the next item of a list.  A comma before a digit continues a CPU list. */
bool perfmon_list_next(const char **list, struct perfmon_text *item)
{
	const char *at = *list;

	while (*at == ',' || isspace(*at))
		at++;
	item->at = at;
	while (*at && !isspace(*at) && (*at != ',' || isdigit(at[1])))
		at++;
	item->length = at - item->at;
	*list = at;
	return item->length;
}

/* Digits and nothing else.  A leading 0x makes them hexadecimal. */
static int parse_number(struct perfmon_text text, unsigned int base, u64 *value)
{
	bool overflow = false;

	if (text.length > 2 && !strncasecmp(text.at, "0x", 2)) {
		text.at += 2;
		text.length -= 2;
		base = 16;
	}
	*value = 0;
	for (size_t i = 0; i < text.length; i++) {
		unsigned char c = text.at[i];
		unsigned int digit = isdigit(c) ? c - '0' : tolower(c) - 'a' + 10;

		if (!isxdigit(c) || digit >= base)
			return -EINVAL;
		overflow |= *value > (U64_MAX - digit) / base;
		*value = *value * base + digit;
	}
	if (!text.length)
		return -EINVAL;
	return overflow ? -ERANGE : 0;
}

static int parse_range(struct perfmon_text range, u64 *first, u64 *last)
{
	int err = parse_number(cut(&range, '-'), 10, first);

	*last = *first;
	if (!err && range.at)
		err = parse_number(range, 10, last);
	return !err && *last < *first ? -EINVAL : err;
}

bool perfmon_spec_has_cpu(const struct perfmon_spec *spec, unsigned int cpu)
{
	struct perfmon_text rest = spec->cpus;
	u64 first, last;

	while (rest.at)
		if (!parse_range(cut(&rest, ','), &first, &last) && first <= cpu && cpu <= last)
			return true;
	return !spec->cpus.at;
}

static int refuse(struct parser *p, int err, const char *why, struct perfmon_text bad)
{
	p->spec->why = why;
	p->spec->bad = bad;
	return err;
}

static int parse_name(struct parser *p, struct perfmon_text name)
{
	int err = -EINVAL;

	if (!name.length)
		return refuse(p, -EINVAL, "empty name", name);
	for (const struct perfmon_name *known = perfmon_generic_names; known->name; known++) {
		if (perfmon_text_is(name, known->name)) {
			p->generic = known;
			p->spec->type = known->type;
			p->spec->config = known->config;
			return 0;
		}
	}
	p->spec->type = PERF_TYPE_RAW;
	if (p->machine->find_native(name, &p->spec->config))
		return 0;
	if (tolower(name.at[0]) == 'r')
		err = parse_number((struct perfmon_text){ name.at + 1, name.length - 1 }, 16,
				   &p->spec->config);
	if (err == -ERANGE)
		return refuse(p, err, "more than 64 bits in", name);
	return err ? refuse(p, -ENOENT, "unknown name", name) : 0;
}

static int parse_domains(struct parser *p, struct perfmon_text modifier)
{
	static const char letters[] = { 'u', 'k', 'h' };

	if (!modifier.length)
		return refuse(p, -EINVAL, "empty modifier", modifier);
	for (size_t i = 0; i < modifier.length; i++) {
		const char *letter = memchr(letters, tolower(modifier.at[i]), sizeof(letters));

		if (!letter)
			return refuse(p, -EINVAL, "unknown modifier", modifier);
		if (p->spec->domains & 1U << (letter - letters))
			return refuse(p, -EINVAL, "repeated modifier", modifier);
		p->spec->domains |= 1U << (letter - letters);
	}
	return 0;
}

static int parse_cpus(struct parser *p, struct perfmon_text list)
{
	p->spec->cpus = list;
	while (list.at) {
		struct perfmon_text range = cut(&list, ',');
		u64 first, last;
		int err = parse_range(range, &first, &last);

		if (err == -EINVAL)
			return refuse(p, err, "bad CPU or range", range);
		if (err || last >= p->machine->cpus)
			return refuse(p, -ERANGE, "this machine cannot have CPU", range);
	}
	return 0;
}

/* A generic event takes a mask by way of the code that this PMU has for it. */
static int apply_mask(struct parser *p, u64 mask, struct perfmon_text modifier)
{
	struct perfmon_spec *spec = p->spec;

	if (spec->type == PERF_TYPE_SOFTWARE)
		return refuse(p, -EINVAL, "a software event takes no", modifier);
	if (spec->type == PERF_TYPE_HARDWARE) {
		const char *name = p->generic->native ?: p->generic->name;

		if (!p->machine->find_native((struct perfmon_text){ name, strlen(name) },
					     &spec->config))
			return refuse(p, -EOPNOTSUPP, "this PMU lists no code to take", modifier);
		spec->type = PERF_TYPE_RAW;
	}
	spec->config |= mask;
	return 0;
}

static int apply_number(struct parser *p, enum setting key, u64 value, struct perfmon_text modifier)
{
	struct perfmon_spec *spec = p->spec;
	bool clock = spec->type == PERF_TYPE_SOFTWARE && spec->config <= PERF_COUNT_SW_TASK_CLOCK;

	if (key == KEY_MASK)
		return apply_mask(p, value, modifier);
	if (key == KEY_PID) {
		spec->pid = value;
		return value && value <= INT_MAX ? 0 : refuse(p, -ERANGE, "no task has", modifier);
	}

	if (spec->period || spec->freq)
		return refuse(p, -EINVAL, "period= and freq= exclude each other:", modifier);
	if (key == KEY_FREQ && (!value || value > PERFMON_MAX_FREQ))
		return refuse(p, -ERANGE, "not from 1 to 100000:", modifier);
	if (!value || value > S64_MAX)
		return refuse(p, -ERANGE, "not from 1 to 2^63 - 1:", modifier);
	if (key == KEY_PERIOD && clock && value < PERFMON_MIN_CLOCK_NS)
		return refuse(p, -ERANGE, "a clock needs 10000 ns or more:", modifier);
	*(key == KEY_FREQ ? &spec->freq : &spec->period) = value;
	return 0;
}

/* name= says what a raw code stands for, to whoever reads the tables. */
static int check_label(struct parser *p, struct perfmon_text label, struct perfmon_text modifier)
{
	for (size_t i = 0; i < label.length; i++) {
		unsigned char c = label.at[i];

		if (c > 'z' || !(isalnum(c) || c == '_' || c == '-' || c == '.'))
			return refuse(p, -EINVAL, "bad character in", modifier);
	}
	return 0;
}

static int parse_modifier(struct parser *p, struct perfmon_text modifier)
{
	struct perfmon_text value = modifier, name = cut(&value, '=');
	enum setting key = 0;
	u64 number;
	int err;

	while (key < KEYS && !perfmon_text_is(name, key_names[key]))
		key++;
	if (key == KEYS)
		return parse_domains(p, modifier);
	if (!value.length)
		return refuse(p, -EINVAL, "no value for", modifier);
	if (p->keys_seen & 1U << key)
		return refuse(p, -EINVAL, "repeated modifier", modifier);
	p->keys_seen |= 1U << key;

	if (key == KEY_CPU)
		return parse_cpus(p, value);
	if (key == KEY_NAME)
		return check_label(p, value, modifier);
	err = parse_number(value, 10, &number);
	if (err)
		return refuse(p, err, err == -ERANGE ? "more than 64 bits in" : "bad number in",
			      modifier);
	return apply_number(p, key, number, modifier);
}

/* @spec points into @string afterwards.  Returns 0, or an errno with why and bad set. */
int perfmon_spec_parse(struct perfmon_spec *spec, struct perfmon_text string,
		       const struct perfmon_machine *machine)
{
	struct parser p = { .spec = spec, .machine = machine };
	int err;

	memset(spec, 0, sizeof(*spec));
	err = parse_name(&p, cut(&string, ':'));
	while (!err && string.at)
		err = parse_modifier(&p, cut(&string, ':'));
	if (!spec->domains)
		spec->domains = PERFMON_USER | PERFMON_KERNEL | PERFMON_HV;
	return err;
}
