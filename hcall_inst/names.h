/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names and classes for numbers.  A lookup returns NULL for a number that has no name.
 */
#ifndef _HCALL_INST_NAMES_H
#define _HCALL_INST_NAMES_H

#include <linux/types.h>

/* The last two name a device in their first argument. */
enum hcall_kind { HCALL_PLAIN, HCALL_AWAY, HCALL_UNIT, HCALL_LIOBN };

/* HCALL_NORMAL is a refusal that a healthy kernel meets every day, and copes with. */
enum hcall_outcome { HCALL_SUCCESS, HCALL_ERROR, HCALL_RETRY, HCALL_NORMAL, HCALL_OUTCOMES };

/* The class of the numbers from @first to @last, for one opcode or, if that is 0, for all. */
struct hcall_class {
	s32 first;
	s32 last;
	u16 opcode;
	u16 class;
};

/*
 * The probes' copy of the lists, which they cannot read in the module's own data: the
 * opcodes that are not plain, and the return codes that are not errors.  The first entry
 * that matches counts, and an entry of zeros ends each list.
 */
struct hcall_classes {
	struct hcall_class kinds[48];
	struct hcall_class outcomes[64];
};

static __always_inline unsigned int hcall_class_of(const struct hcall_class *list, u64 opcode,
						   s64 number, unsigned int otherwise)
{
	for (; list->first; list++)
		if (number >= list->first && number <= list->last &&
		    (!list->opcode || list->opcode == opcode))
			return list->class;
	return otherwise;
}

static __always_inline enum hcall_outcome hcall_outcome(const struct hcall_classes *classes,
							u64 opcode, long rc)
{
	return rc ? hcall_class_of(classes->outcomes, opcode, rc, HCALL_ERROR) : HCALL_SUCCESS;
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
void hcall_list_classes(struct hcall_classes *classes);
const char *hcall_syscall_name(u64 number);
const char *hcall_rtas_name(u32 token);

#endif /* _HCALL_INST_NAMES_H */
