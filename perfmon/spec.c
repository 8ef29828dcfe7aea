// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parser of event strings.
 */
#include <linux/bitmap.h>
#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/kernel.h>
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
	unsigned long *cpus;
	unsigned int keys_seen;
};

/*
 * Copy the next item of a list to @item, cut to fit, and advance @list past it.  A comma
 * before a digit separates nothing, since it continues a CPU list.
 */
bool perfmon_list_next(const char **list, char *item, size_t size)
{
	const char *start = *list + strspn(*list, PERFMON_SEPARATORS), *end = start;

	while (!strchr(PERFMON_SEPARATORS, *end) || (*end == ',' && isdigit(end[1])))
		end++;
	snprintf(item, size, "%.*s", (int)(end - start), start);
	*list = end;
	return *item;
}

/* Decimal, or hexadecimal after 0x.  A leading 0 does not mean octal. */
static int parse_number(const char *text, u64 *value)
{
	return kstrtoull(text, strncasecmp(text, "0x", 2) ? 10 : 16, value);
}

static int refuse(struct parser *p, int err, const char *why, const char *bad)
{
	p->spec->why = why;
	p->spec->bad = bad;
	return err;
}

static int parse_name(struct parser *p, const char *name)
{
	int err = -EINVAL;

	if (!*name)
		return refuse(p, -EINVAL, "empty name", name);
	for (const struct perfmon_name *known = perfmon_generic_names; known->name; known++) {
		if (!strcasecmp(name, known->name)) {
			p->generic = known;
			p->spec->type = known->type;
			p->spec->config = known->config;
			return 0;
		}
	}
	p->spec->type = PERF_TYPE_RAW;
	if (p->machine->find_native(name, &p->spec->config))
		return 0;
	if (tolower(*name) == 'r')
		err = kstrtoull(name + 1, 16, &p->spec->config);
	if (err == -ERANGE)
		return refuse(p, err, "more than 64 bits in", name);
	return err ? refuse(p, -ENOENT, "unknown name", name) : 0;
}

static int parse_domains(struct parser *p, const char *modifier)
{
	static const char letters[] = { 'u', 'k', 'h' };

	if (!*modifier)
		return refuse(p, -EINVAL, "empty modifier", modifier);
	for (const char *c = modifier; *c; c++) {
		const char *letter = memchr(letters, tolower(*c), sizeof(letters));

		if (!letter)
			return refuse(p, -EINVAL, "unknown modifier", modifier);
		if (p->spec->domains & 1U << (letter - letters))
			return refuse(p, -EINVAL, "repeated modifier", modifier);
		p->spec->domains |= 1U << (letter - letters);
	}
	return 0;
}

/* cpulist_parse() takes no hexadecimal, and does not say which range is wrong. */
static int parse_cpus(struct parser *p, char *list)
{
	while (list) {
		char *range = strsep(&list, ","), *end = range;
		u64 first = 0, last = 0;
		int err = parse_number(strsep(&end, "-"), &first);

		err = err ?: parse_number(end ?: range, &last);
		if (end)
			end[-1] = '-';
		if (err == -EINVAL || (!err && last < first))
			return refuse(p, -EINVAL, "bad CPU or range", range);
		if (err || last >= p->machine->cpus)
			return refuse(p, -ERANGE, "this machine cannot have CPU", range);
		bitmap_set(p->cpus, first, last - first + 1);
	}
	return 0;
}

/* A generic event takes a mask by way of the code that this PMU has for it. */
static int apply_mask(struct parser *p, u64 mask, const char *modifier)
{
	struct perfmon_spec *spec = p->spec;

	if (spec->type == PERF_TYPE_SOFTWARE)
		return refuse(p, -EINVAL, "a software event takes no", modifier);
	if (spec->type == PERF_TYPE_HARDWARE) {
		if (!p->machine->find_native(p->generic->native ?: p->generic->name, &spec->config))
			return refuse(p, -EOPNOTSUPP, "this PMU lists no code to take", modifier);
		spec->type = PERF_TYPE_RAW;
	}
	spec->config |= mask;
	return 0;
}

static int apply_number(struct parser *p, enum setting key, u64 value, const char *modifier)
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
static int check_label(struct parser *p, const char *label, const char *modifier)
{
	for (; *label; label++)
		if (!isascii(*label) || !(isalnum(*label) || strchr("_-.", *label)))
			return refuse(p, -EINVAL, "bad character in", modifier);
	return 0;
}

static int parse_modifier(struct parser *p, char *modifier)
{
	size_t length = strcspn(modifier, "=");
	char *value = modifier + length + !!modifier[length];
	enum setting key = 0;
	u64 number;
	int err;

	while (key < KEYS && (strncasecmp(modifier, key_names[key], length) ||
			      key_names[key][length]))
		key++;
	if (key == KEYS)
		return parse_domains(p, modifier);
	if (!*value)
		return refuse(p, -EINVAL, "no value for", modifier);
	if (p->keys_seen & 1U << key)
		return refuse(p, -EINVAL, "repeated modifier", modifier);
	p->keys_seen |= 1U << key;

	if (key == KEY_CPU)
		return parse_cpus(p, value);
	if (key == KEY_NAME)
		return check_label(p, value, modifier);
	err = parse_number(value, &number);
	if (err)
		return refuse(p, err, err == -ERANGE ? "more than 64 bits in" : "bad number in",
			      modifier);
	return apply_number(p, key, number, modifier);
}

/*
 * Parse @string, which is cut up in the process, into @spec and the zeroed bitmap @cpus.
 * Return: 0, or an errno with @spec's why and bad set.
 */
int perfmon_spec_parse(struct perfmon_spec *spec, unsigned long *cpus, char *string,
		       const struct perfmon_machine *machine)
{
	struct parser p = { .spec = spec, .machine = machine, .cpus = cpus };
	int err;

	memset(spec, 0, sizeof(*spec));
	err = parse_name(&p, strsep(&string, ":"));
	while (!err && string)
		err = parse_modifier(&p, strsep(&string, ":"));
	if (!(p.keys_seen & 1U << KEY_CPU))
		bitmap_set(cpus, 0, machine->cpus);
	if (!spec->domains)
		spec->domains = PERFMON_USER | PERFMON_KERNEL | PERFMON_HV;
	return err;
}
