// SPDX-License-Identifier: GPL-2.0-only
#include <linux/of.h>
#include <asm/hvcall.h>

#include "names.h"

/* A list ends with an entry without a name. */
struct named_number {
	long number;
	const char *name;
	unsigned int class;
};

static const struct named_number opcodes[] = {
#define HCALL(opcode, name, kind) { opcode, name, HCALL_##kind },
#include "lib/hcall_list.h"
	{}
};

static const struct named_number return_codes[] = {
#define HCALL_RC(code, name, outcome) { code, name, HCALL_##outcome },
#include "lib/hcall_rc_list.h"
	{}
};

static const struct {
	const char *hcall, *rc;
} routine[] = {
#define HCALL_ROUTINE(hcall, rc) { hcall, rc },
#include "lib/hcall_routine_list.h"
};

static const char *name_of(const struct named_number *list, long number)
{
	while (list->name && list->number != number)
		list++;
	return list->name;
}

static long number_of(const struct named_number *list, const char *name)
{
	while (!WARN_ON_ONCE(!list->name) && strcmp(list->name, name))
		list++;
	return list->number;
}

const char *hcall_name(u64 opcode)
{
	return name_of(opcodes, opcode);
}

const char *hcall_rc_name(long rc)
{
	/* Each of these codes names one bit of the call's flags. */
	if (rc >= -511 && rc <= -256)
		return "H_UNSUPPORTED_FLAG";
	return name_of(return_codes, rc);
}

/* Add the entries of @list whose class is not @usual, and leave room for the end mark. */
static void list_classes(struct hcall_class *to, const struct hcall_class *end,
			 const struct named_number *list, unsigned int usual)
{
	for (; list->name; list++)
		if (list->number && list->class != usual && !WARN_ON_ONCE(to + 1 == end))
			*to++ = (struct hcall_class) { list->number, list->number, 0, list->class };
}

/* @classes starts out zeroed. */
void hcall_list_classes(struct hcall_classes *classes)
{
	struct hcall_class *to = classes->outcomes;

	static_assert(ARRAY_SIZE(routine) + 2 < ARRAY_SIZE(classes->outcomes));
	for (size_t i = 0; i < ARRAY_SIZE(routine); i++) {
		long rc = number_of(return_codes, routine[i].rc);

		*to++ = (struct hcall_class) {
			rc, rc, number_of(opcodes, routine[i].hcall), HCALL_NORMAL
		};
	}
	/* This call returns the vector of the interrupt that ended the guest's run. */
	*to++ = (struct hcall_class) { 0x100, 0x1fff, H_ENTER_NESTED, HCALL_SUCCESS };
	/* LoPAR keeps this range for "function in progress". */
	*to++ = (struct hcall_class) { 0x100000, 0xfffffff, 0, HCALL_RETRY };
	list_classes(to, classes->outcomes + ARRAY_SIZE(classes->outcomes), return_codes,
		     HCALL_ERROR);
	list_classes(classes->kinds, classes->kinds + ARRAY_SIZE(classes->kinds), opcodes,
		     HCALL_PLAIN);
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

static const struct named_number rtas_calls[] = {
#define RTAS_CALL(name, kind) { 0, name, HCALL_##kind },
#include "lib/rtas_list.h"
};

/* The place in rtas_list.h of a name, or its length. */
static size_t rtas_rank(const char *name)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(rtas_calls) && strcmp(rtas_calls[i].name, name))
		i++;
	return i;
}

/* rtas_list.h has the rule.  The kernel never lets go of /rtas, so the name stays valid. */
const char *hcall_rtas_name(u32 token)
{
	struct device_node *node = of_find_node_by_path("/rtas");
	size_t matches = 0, first = ARRAY_SIZE(rtas_calls);
	const struct property *property;
	const char *name = NULL;

	if (!node)
		return NULL;
	for_each_property_of_node(node, property) {
		if (property->length != sizeof(__be32) || be32_to_cpup(property->value) != token)
			continue;
		first = min(first, rtas_rank(property->name));
		name = matches++ ? NULL : property->name;
	}
	of_node_put(node);
	return first < ARRAY_SIZE(rtas_calls) ? rtas_calls[first].name : name;
}
