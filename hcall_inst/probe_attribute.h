/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The part of the exit probe that runs at detail=2: who made the call, and why.
 * The rules at the top of probe.c hold here too.
 */
#ifndef _HCALL_INST_PROBE_ATTRIBUTE_H
#define _HCALL_INST_PROBE_ATTRIBUTE_H

#include <asm/interrupt.h>

#include "lib/keyed.h"
#include "probe.h"
#include "record.h"

/* How far up the stack a driver is looked for. */
#define HCALL_ORIGIN_FRAMES 24

static __always_inline void charge(struct hcall_cost *cost, u64 tb)
{
	cost->calls++;
	cost->tb += tb;
}

/*
 * Whether the frame after this one belongs to code that was interrupted.  An
 * interrupt that was replayed when that code enabled them has no marked frame, but
 * its registers lie at the boundary too.
 */
static __always_inline bool ends_interrupt(const struct hcall_cpu *cpu, const unsigned long *frame)
{
	unsigned long size = frame[0] - (unsigned long)frame;

	if (in_task())
		return false;
	return (unsigned long)*cpu->irq_regs - (unsigned long)frame < size ||
	       (size >= STACK_INT_FRAME_SIZE &&
		frame[STACK_INT_FRAME_MARKER_LONGS] == STACK_FRAME_REGS_MARKER);
}

/* The nearest return address in a module, or 0. */
static __always_inline u64 find_origin(const struct hcall_cpu *cpu, const unsigned long *frame)
{
	const unsigned long last = ((unsigned long)frame | (THREAD_SIZE - 1)) -
				   STACK_FRAME_MIN_SIZE;

	for (int i = 0; i < HCALL_ORIGIN_FRAMES; i++) {
		if (frame[STACK_FRAME_LR_SAVE] >= cpu->shared->modules_start)
			return frame[STACK_FRAME_LR_SAVE];
		if (frame[0] <= (unsigned long)frame || frame[0] > last ||
		    ends_interrupt(cpu, frame))
			break;
		frame = (const unsigned long *)frame[0];
	}
	return 0;
}

static __always_inline void charge_caller(const struct hcall_cpu *cpu,
					  struct hcall_callers_tasks *tables, u64 row, u64 tb,
					  const unsigned long *args)
{
	const unsigned long *frame = hcall_caller_frame(args);
	struct hcall_caller *caller = NULL;

	if (likely(cpu->shared->stack_known))
		caller = lp_keyed_row(tables->callers, row, frame[STACK_FRAME_LR_SAVE],
				      find_origin(cpu, frame));
	charge(likely(caller) ? &caller->cost : &tables->other_callers[row - 1], tb);
}

static __always_inline void charge_task(struct hcall_callers_tasks *tables, u64 row, u64 tb)
{
	u64 pid = (u32)HCALL_PID_INTERRUPT, comm0 = 0, comm1 = 0;
	struct hcall_task *task;

	if (in_task()) {
		pid = (u32)current->tgid;
		comm0 = hcall_comm_word(current, 0);
		comm1 = hcall_comm_word(current, 1);
	}
	task = lp_keyed_row(tables->tasks, pid << 32 | row, comm0, comm1);
	charge(likely(task) ? &task->cost : &tables->other_tasks[row - 1], tb);
}

/* The number of the system call under way, or an enum hcall_context. */
static __always_inline u64 find_syscall(void)
{
	const struct pt_regs *regs = current->thread.regs;

	if (!in_task())
		return HCALL_IN_INTERRUPT;
	if (current->flags & (PF_KTHREAD | PF_IO_WORKER) || !regs)
		return HCALL_IN_KTHREAD;

	switch (TRAP(regs)) {
	case INTERRUPT_SYSCALL:
	case 0x3000:	/* scv */
		return min_t(u64, regs->gpr[0], U16_MAX);
	case INTERRUPT_DATA_STORAGE:
	case INTERRUPT_DATA_SEGMENT:
	case INTERRUPT_INST_STORAGE:
	case INTERRUPT_INST_SEGMENT:
		return HCALL_IN_FAULT;
	default:
		return HCALL_IN_EXCEPTION;
	}
}

static __always_inline void charge_syscall(struct hcall_syscalls_devices *tables, u64 row, u64 tb)
{
	struct hcall_syscall *syscall;

	syscall = lp_keyed_row(tables->syscalls, find_syscall() << 32 | row, 0, 0);
	charge(likely(syscall) ? &syscall->cost : &tables->other_syscalls[row - 1], tb);
}

static __always_inline void charge_device(struct hcall_syscalls_devices *tables, u64 row, u64 tb,
					  u64 unit, enum hcall_outcome outcome)
{
	struct hcall_device *device = lp_keyed_row(tables->devices, row, unit, 0);
	struct hcall_device_cost *cost = device ? &device->cost : &tables->other_devices[row - 1];

	charge(&cost->cost, tb);
	cost->errors += outcome == HCALL_ERROR;
	cost->retries += outcome == HCALL_RETRY;
	cost->normal += outcome == HCALL_NORMAL;

	if (device && !device->histogram && tables->histograms_used < HCALL_DEVICE_HISTOGRAMS)
		device->histogram = &tables->histograms[tables->histograms_used++];
	if (device && device->histogram)
		device->histogram->calls[lp_histogram_bucket(tb)]++;
	else
		tables->lost_histograms++;
}

/* The caller's frame, and the arguments in it, are still there when a call exits. */
static __always_inline void attribute(struct hcall_cpu *cpu, const struct hcall_slot *slot,
				      const unsigned long *args, u64 tb, long rc)
{
	struct hcall_syscalls_devices *syscalls_devices =
		cpu->shared->syscalls_devices[cpu->number];
	struct hcall_callers_tasks *callers_tasks = cpu->shared->callers_tasks[cpu->number];
	u64 row = slot - cpu->slots + 1;

	if (slot->kind == HCALL_UNIT || slot->kind == HCALL_LIOBN)
		charge_device(syscalls_devices, row, tb, args[0],
			      hcall_outcome(&cpu->shared->classes, slot->opcode, rc));
	charge_caller(cpu, callers_tasks, row, tb, args);
	charge_task(callers_tasks, row, tb);
	charge_syscall(syscalls_devices, row, tb);
}

#endif /* _HCALL_INST_PROBE_ATTRIBUTE_H */
