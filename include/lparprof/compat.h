/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every difference between the kernels that we build for.
 */
#ifndef _LPARPROF_COMPAT_H
#define _LPARPROF_COMPAT_H

#include <linux/ptrace.h>
#include <linux/tracepoint.h>
#include <linux/version.h>

/* ppc_function_entry() */
#if __has_include(<asm/text-patching.h>)
#include <asm/text-patching.h>
#else
#include <asm/code-patching.h>
#endif

/* Where an interrupt's stack frame holds STACK_FRAME_REGS_MARKER, in words. */
#ifndef STACK_INT_FRAME_MARKER_LONGS
#define STACK_INT_FRAME_MARKER_LONGS	STACK_FRAME_MARKER
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define timer_destroy_on_stack	destroy_timer_on_stack
#endif

/* Undo what a tracepoint's first probe set up. */
static inline void lp_tracepoint_unregfunc(struct tracepoint *tp)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
	tp->ext->unregfunc();
#else
	tp->unregfunc();
#endif
}

#endif /* _LPARPROF_COMPAT_H */
