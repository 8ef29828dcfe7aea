/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Event strings: NAME[:MODIFIER]...  The parser depends on nothing but the string
 * functions, so that it also builds on the host for its fuzzer.
 */
#ifndef _PERFMON_SPEC_H
#define _PERFMON_SPEC_H

#include <linux/types.h>

#define PERFMON_USER	1
#define PERFMON_KERNEL	2
#define PERFMON_HV	4

/* The kernel's own limits, which it would apply in silence. */
#define PERFMON_MAX_FREQ	100000
#define PERFMON_MIN_CLOCK_NS	10000

/* Some bytes of a string that lives elsewhere. */
struct perfmon_text {
	const char *at;
	size_t length;
};

/**
 * struct perfmon_name - an event that has the same name everywhere
 * @name: what users write
 * @type: for perf_event_attr
 * @config: likewise
 * @native: what a PMU's own list calls it, if not @name
 */
struct perfmon_name {
	const char *name;
	u32 type;
	u64 config;
	const char *native;
};

/* Ends with a NULL name. */
extern const struct perfmon_name perfmon_generic_names[];

/**
 * struct perfmon_machine - what a string's meaning depends on
 * @cpus: one more than the highest CPU number
 * @find_native: looks a name up in the PMU's list, in any letter case
 */
struct perfmon_machine {
	unsigned int cpus;
	bool (*find_native)(struct perfmon_text name, u64 *code);
};

/**
 * struct perfmon_spec - the meaning of a string
 * @type: for perf_event_attr
 * @config: likewise, with mask= applied
 * @domains: where to count; never 0
 * @period: or 0
 * @freq: or 0
 * @pid: or 0
 * @cpus: the list of cpu=, or empty
 * @why: after a failure, what is wrong with @bad
 * @bad: after a failure, the part of the string to blame
 */
struct perfmon_spec {
	u32 type;
	u64 config;
	unsigned int domains;
	u64 period;
	u64 freq;
	u64 pid;
	struct perfmon_text cpus;
	const char *why;
	struct perfmon_text bad;
};

bool perfmon_text_is(struct perfmon_text text, const char *word);
bool perfmon_list_next(const char **list, struct perfmon_text *item);
int perfmon_spec_parse(struct perfmon_spec *spec, struct perfmon_text string,
		       const struct perfmon_machine *machine);
bool perfmon_spec_has_cpu(const struct perfmon_spec *spec, unsigned int cpu);

#endif /* _PERFMON_SPEC_H */
