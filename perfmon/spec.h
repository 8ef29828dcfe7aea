/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Event strings: NAME[:MODIFIER]...  The parser depends on nothing but the kernel's
 * string and bitmap functions, so that it also builds on the host for its fuzzer.
 */
#ifndef _PERFMON_SPEC_H
#define _PERFMON_SPEC_H

#include <linux/types.h>

#define PERFMON_USER	1
#define PERFMON_KERNEL	2
#define PERFMON_HV	4

/* perf would clamp values to these limits without saying so. */
#define PERFMON_MAX_FREQ	100000
#define PERFMON_MIN_CLOCK_NS	10000

#define PERFMON_SEPARATORS ", \t\n\v\f\r"

/**
 * struct perfmon_name - an event that has the same name everywhere
 * @name: what users write
 * @type: the type in perf_event_attr
 * @config: the config in perf_event_attr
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
	bool (*find_native)(const char *name, u64 *code);
};

/**
 * struct perfmon_spec - the meaning of a string
 * @type: the type in perf_event_attr
 * @config: the config in perf_event_attr, with mask= applied
 * @domains: where to count; never 0
 * @period: the value of period=, or 0
 * @freq: the value of freq=, or 0
 * @pid: the value of pid=, or 0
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
	const char *why;
	const char *bad;
};

bool perfmon_list_next(const char **list, char *item, size_t size);
int perfmon_spec_parse(struct perfmon_spec *spec, unsigned long *cpus, char *string,
		       const struct perfmon_machine *machine);

#endif /* _PERFMON_SPEC_H */
