/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names and classes for numbers.  A lookup returns NULL for a number that has no name.
 */
#ifndef _HCALL_INST_NAMES_H
#define _HCALL_INST_NAMES_H

#include <linux/limits.h>
#include <linux/types.h>

enum hcall_kind { HCALL_PLAIN, HCALL_UNIT, HCALL_LIOBN, HCALL_AWAY };
enum hcall_outcome { HCALL_SUCCESS, HCALL_RETRY, HCALL_ERROR };

/*
 * The probes' copy of the two lists: the opcodes that are not plain and the return
 * codes that are not errors.  Each ends at the number 0.
 */
struct hcall_class {
	u16 number;
	u16 class;
};

struct hcall_classes {
	struct hcall_class kinds[48];
	struct hcall_class outcomes[24];
};

static __always_inline unsigned int hcall_class_of(const struct hcall_class *list, u64 number,
						   unsigned int otherwise)
{
	for (; number <= U16_MAX && list->number; list++)
		if (list->number == number)
			return list->class;
	return otherwise;
}

/* What a CPU was doing, if not a system call. */
enum hcall_context {
	HCALL_IN_INTERRUPT = 0x10000,
	HCALL_IN_KTHREAD,
	HCALL_IN_FAULT,
	HCALL_IN_EXCEPTION,
};

const char *hcall_name(u64 opcode);
const char *hcall_rc_name(long rc);
enum hcall_outcome hcall_outcome(long rc);
void hcall_list_classes(struct hcall_classes *classes);
const char *hcall_syscall_name(u64 number);
const char *hcall_rtas_name(u32 token);

#endif /* _HCALL_INST_NAMES_H */
