/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A kprobe at the start of a function that can keep the function from running.
 */
#ifndef _SELFTESTS_DIVERT_H
#define _SELFTESTS_DIVERT_H

#include <linux/kprobes.h>
#include <linux/mm.h>

/* Count a call that a module makes.  Return: whether it has brought @left down to 0. */
static inline bool is_nth_call(const struct pt_regs *regs, unsigned int *left)
{
	return in_task() && is_vmalloc_addr((void *)regs->link) && *left && !--*left;
}

static notrace void do_nothing(void)
{
}

/* Have the call return @result.  The pre_handler must return what this does. */
static inline int divert(struct pt_regs *regs, long result)
{
	regs->gpr[3] = result;
	regs_set_return_ip(regs, ppc_function_entry(do_nothing));
	return 1;
}

/* This keeps the kprobe from being optimized, after which it could not divert a call. */
static void after_call(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

#define DIVERTING_KPROBE(name, handler) \
	{ .symbol_name = name, .pre_handler = handler, .post_handler = after_call }

#endif /* _SELFTESTS_DIVERT_H */
