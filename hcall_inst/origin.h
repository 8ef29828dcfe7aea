/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The origin of a call: the nearest function of a module on the stack.  This is part of the
 * bolted probes, and reads only the stack that it is given.
 */
#ifndef _HCALL_INST_ORIGIN_H
#define _HCALL_INST_ORIGIN_H

#include "state.h"

/* The highest address at which this stack can have a frame. */
static __always_inline unsigned long hcall_last_frame(const unsigned long *frame)
{
	return ((unsigned long)frame | (THREAD_SIZE - 1)) - STACK_FRAME_MIN_SIZE;
}

/* Whether @frame, whose link is valid, is an interrupt's or an exception's. */
static __always_inline bool hcall_has_registers(const unsigned long *frame)
{
	return frame[0] - (unsigned long)frame >= STACK_INT_FRAME_SIZE &&
	       frame[STACK_INT_FRAME_MARKER_LONGS] == STACK_FRAME_REGS_MARKER;
}

static __always_inline const struct pt_regs *hcall_registers(const unsigned long *frame)
{
	return (const void *)frame + STACK_INT_FRAME_REGS;
}

/*
 * Whether the frame after this one belongs to code that was interrupted.  An
 * interrupt that was replayed when that code enabled them has no marked frame, but
 * its registers lie at the boundary too.
 */
static __always_inline bool hcall_ends_interrupt(const struct hcall_cpu *cpu,
						 const unsigned long *frame)
{
	unsigned long size = frame[0] - (unsigned long)frame;

	return unlikely(size > sizeof(struct pt_regs)) && !in_task() &&
	       ((unsigned long)*cpu->irq_regs - (unsigned long)frame < size ||
		hcall_has_registers(frame));
}

/* @ip is in the function that has @frame.  Return: a return address, or 0. */
static __always_inline u64 hcall_find_origin(const struct hcall_cpu *cpu, unsigned long ip,
					     const unsigned long *frame)
{
	const unsigned long modules = cpu->shared->modules_start;

	for (; ip < modules; ip = frame[STACK_FRAME_LR_SAVE]) {
		if (frame[0] <= (unsigned long)frame || frame[0] > hcall_last_frame(frame) ||
		    hcall_ends_interrupt(cpu, frame))
			return 0;
		frame = (const unsigned long *)frame[0];
	}
	return ip;
}

#endif /* _HCALL_INST_ORIGIN_H */
