// SPDX-License-Identifier: GPL-2.0-only
#include <linux/of.h>

#include "names.h"

/* A list ends with an entry without a name, whose class is that of all others. */
struct named_number {
	long number;
	const char *name;
	unsigned int class;
};

static const struct named_number opcodes[] = {
#define HCALL(opcode, name, kind) { opcode, name, HCALL_##kind },
#include "lib/hcall_list.h"
	{ .class = HCALL_PLAIN }
};

static const struct named_number return_codes[] = {
#define HCALL_RC(code, name, outcome) { code, name, HCALL_##outcome },
#include "lib/hcall_rc_list.h"
	{ .class = HCALL_ERROR }
};

static const struct named_number *find(const struct named_number *list, long number)
{
	while (list->name && list->number != number)
		list++;
	return list;
}

const char *hcall_name(u64 opcode)
{
	return find(opcodes, opcode)->name;
}

const char *hcall_rc_name(long rc)
{
	return find(return_codes, rc)->name;
}

enum hcall_outcome hcall_outcome(long rc)
{
	return find(return_codes, rc)->class;
}

static void list_classes(struct hcall_class *to, size_t room, const struct named_number *list,
			 unsigned int usual)
{
	for (; list->name; list++) {
		if (!list->number || list->class == usual)
			continue;
		if (WARN_ON_ONCE(!--room))
			return;
		*to++ = (struct hcall_class) { list->number, list->class };
	}
}

/* @classes starts out zeroed. */
void hcall_list_classes(struct hcall_classes *classes)
{
	list_classes(classes->kinds, ARRAY_SIZE(classes->kinds), opcodes, HCALL_PLAIN);
	list_classes(classes->outcomes, ARRAY_SIZE(classes->outcomes), return_codes, HCALL_ERROR);
}

/* @number may also be an enum hcall_context. */
const char *hcall_syscall_name(u64 number)
{
	static const char *const names[] = {
#include "syscall_names.h"
	};

	switch (number) {
	case HCALL_IN_INTERRUPT:
		return "interrupt";
	case HCALL_IN_KTHREAD:
		return "kernel thread";
	case HCALL_IN_FAULT:
		return "page fault";
	case HCALL_IN_EXCEPTION:
		return "exception";
	default:
		return number < ARRAY_SIZE(names) ? names[number] : NULL;
	}
}

/* /rtas also has properties of one cell that are no tokens, and may equal one. */
static bool names_a_function(const struct property *property)
{
	static const char *const prefixes[] = {
		"#", "linux,", "phandle", "ibm,phandle", "rtas-display-device",
		"rtas-error-log-max", "rtas-event-scan-rate", "rtas-size", "rtas-version",
		"ibm,associativity", "ibm,max-", "ibm,current-associativity",
		"ibm,display-line-length", "ibm,display-number-of-lines",
		"ibm,display-truncation-length", "ibm,form-feed", "ibm,flash-block-version",
		"ibm,recoverable-epow3", "ibm,numa-", "ibm,errinjct-tokens",
		"ibm,configure-kernel-dump-", "power-on-max-latency", "power-on-triggers",
		"rtas-indicators", "rtas-sensors", "ibm,indicator-", "ibm,sensor-",
	};

	for (int i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (str_has_prefix(property->name, prefixes[i]))
			return false;
	return property->length == sizeof(__be32);
}

/* The kernel never lets go of /rtas, so the name outlives this call. */
const char *hcall_rtas_name(u32 token)
{
	struct device_node *node = of_find_node_by_path("/rtas");
	const struct property *property;
	const char *name = NULL;

	if (!node)
		return NULL;
	for_each_property_of_node(node, property)
		if (names_a_function(property) && be32_to_cpup(property->value) == token)
			name = property->name;
	of_node_put(node);
	return name;
}
