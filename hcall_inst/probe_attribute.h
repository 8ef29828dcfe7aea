/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The part of the probes that runs from detail=2 on: who made the call, and why.
 * The rules at the top of probe.c hold here too.
 */
#ifndef _HCALL_INST_PROBE_ATTRIBUTE_H
#define _HCALL_INST_PROBE_ATTRIBUTE_H

#include <linux/bitfield.h>
#include <asm/interrupt.h>

#include "lib/stack.h"
#include "charge.h"
#include "origin.h"
#include "probe.h"

#define HEAD(field, value) ((u64)(value) << __bf_shf(HCALL_HEAD_##field))

static __always_inline void charge(struct lp_book *book, u64 *counters, u64 tb)
{
	if (likely(counters)) {
		counters[HCALL_CALLS]++;
		counters[HCALL_TB] += tb;
	} else {
		book->lost++;
	}
}

/* The number of the system call under way, or an enum hcall_context.  Not for an interrupt. */
static __always_inline u64 find_syscall(void)
{
	const struct pt_regs *regs = current->thread.regs;

	if (unlikely(current->flags & (PF_KTHREAD | PF_IO_WORKER) || !regs))
		return HCALL_IN_KTHREAD;
	if (likely(TRAP(regs) == INTERRUPT_SYSCALL) || TRAP(regs) == 0x3000 /* scv */)
		return min_t(u64, regs->gpr[0], U16_MAX);
	switch (TRAP(regs)) {
	case INTERRUPT_DATA_STORAGE:
	case INTERRUPT_DATA_SEGMENT:
	case INTERRUPT_INST_STORAGE:
	case INTERRUPT_INST_SEGMENT:
		return HCALL_IN_FAULT;
	default:
		return HCALL_IN_EXCEPTION;
	}
}

/* Fill in the words that say who made @call.  A call in an interrupt is not the task's. */
static __always_inline void find_who(struct lp_page *page, u64 *key, u64 call)
{
	if (likely(in_task())) {
		key[HCALL_KEY_HEAD] = call | HEAD(SYSCALL, find_syscall()) |
				      HEAD(CGROUP, lp_page_cgroup(page, current));
		key[HCALL_KEY_COMM] = lp_comm_word(current, 0);
		key[HCALL_KEY_COMM_END] = lp_comm_word(current, 1);
	} else {
		key[HCALL_KEY_HEAD] = call | HEAD(SYSCALL, HCALL_IN_INTERRUPT);
		key[HCALL_KEY_COMM] = 0;
		key[HCALL_KEY_COMM_END] = LP_KEY_INTERRUPT;
	}
}

/*
 * The token of the stack from @frame up, and its origin.  A full walk costs three times
 * what a hash of the return addresses does, so it is made only for a hash that is new.
 * An interrupt's stack ends where it began: the code that it came in is no cause of it.
 */
static __always_inline u64 find_stack(const struct hcall_cpu *cpu, struct lp_page *page,
				      const unsigned long *frame, u64 *origin)
{
	const unsigned long last = hcall_last_frame(frame), modules = cpu->shared->modules_start;
	const unsigned long *at = frame;
	u64 token = lp_stack_hash_begin(page);
	unsigned int depth = HCALL_STACK_FRAMES;
	unsigned long *ips;

	for (*origin = 0;; at = (const unsigned long *)at[0]) {
		token = lp_stack_hash(page, token, at[STACK_FRAME_LR_SAVE]);
		if (at[STACK_FRAME_LR_SAVE] >= modules && !*origin)
			*origin = at[STACK_FRAME_LR_SAVE];
		if (at[0] > last)
			break;
		if (likely(at[0] - (unsigned long)at - 1 < sizeof(struct pt_regs)))
			continue;
		if (at[0] <= (unsigned long)at || hcall_ends_interrupt(cpu, at))
			break;
		/* The address of a fault in the kernel is in no return address. */
		if (hcall_has_registers(at))
			token = lp_stack_hash(page, token, hcall_registers(at)->nip);
	}
	token = lp_stack_hash_end(token);
	if (likely(lp_page_has_stack(page, token)))
		return token;

	ips = lp_page_stack_space(page, HCALL_STACK_FRAMES);
	if (!ips)
		return LP_NO_TOKEN;
	if (!in_task()) {
		depth = 1;
		for (const unsigned long *up = frame; up != at; up = (const unsigned long *)up[0])
			depth++;
	}
	depth = min(depth, lp_stack_walk(ips, HCALL_STACK_FRAMES, frame[STACK_FRAME_LR_SAVE],
					 (unsigned long)frame));
	lp_page_add_stack(page, token, depth);
	return token;
}

/* A crowded page gives up the code first, and the name and the cgroup last. */
static __always_inline u64 *coarse_path(struct lp_page *page, enum hcall_shape shape,
					const u64 *fine, unsigned int words)
{
	u64 key[HCALL_STACK_WORDS] = {
		fine[HCALL_KEY_HEAD] | HCALL_HEAD_SYSCALL, fine[HCALL_KEY_COMM],
		fine[HCALL_KEY_COMM_END], LP_KEY_OTHER, LP_KEY_OTHER, LP_NO_TOKEN,
	};
	u64 *counters = lp_page_row(page, shape, key, words, HCALL_COUNTERS, LP_ROOM_COARSE);

	key[HCALL_KEY_HEAD] &= ~HCALL_HEAD_CGROUP;
	key[HCALL_KEY_COMM] = 0;
	key[HCALL_KEY_COMM_END] = LP_KEY_OTHER;
	return counters ?: lp_page_row(page, shape, key, words, HCALL_COUNTERS, LP_ROOM_ALL);
}

/* Return: the row's note, or NULL if it is a coarse one. */
static __always_inline u64 *charge_path(struct lp_book *book, struct lp_page *page, const u64 *key,
					bool stacks, u64 tb)
{
	enum hcall_shape shape = stacks ? HCALL_SHAPE_STACK : HCALL_SHAPE_PATH;
	unsigned int words = stacks ? HCALL_STACK_WORDS : HCALL_PATH_WORDS;
	u64 *counters = lp_page_noted_row(page, shape, key, words, HCALL_COUNTERS, 1, LP_ROOM_FINE);

	if (unlikely(!counters)) {
		charge(book, coarse_path(page, shape, key, words), tb);
		return NULL;
	}
	charge(book, counters, tb);
	return lp_not_null(lp_row_notes(counters, HCALL_COUNTERS));
}

static __always_inline u64 *coarse_task(struct lp_page *page, u64 *key)
{
	u64 *counters;

	key[HCALL_KEY_HEAD] |= HCALL_HEAD_PID;
	counters = lp_page_row(page, HCALL_SHAPE_TASK, key, HCALL_TASK_WORDS, HCALL_COUNTERS,
			       LP_ROOM_COARSE);
	key[HCALL_KEY_COMM] = 0;
	key[HCALL_KEY_COMM_END] = LP_KEY_OTHER;
	return counters ?: lp_page_row(page, HCALL_SHAPE_TASK, key, HCALL_TASK_WORDS,
				       HCALL_COUNTERS, LP_ROOM_ALL);
}

/*
 * @path is the key of the call's path, and @note the note in its row.  That has the process
 * that last took the path, plus 1, and the offset of its row, which mostly saves a search.
 */
static __always_inline void charge_task(struct lp_book *book, struct lp_page *page, const u64 *path,
					u64 *note, u64 tb)
{
	u64 pid = (u32)current->tgid, key[HCALL_TASK_WORDS], *counters;

	if (likely(note && *note >> 32 == pid + 1)) {
		charge(book, lp_not_null((void *)page + (u32)*note), tb);
		return;
	}
	key[HCALL_KEY_HEAD] = (path[HCALL_KEY_HEAD] & HCALL_HEAD_CALL) |
			      HEAD(PID,
				   path[HCALL_KEY_COMM_END] == LP_KEY_INTERRUPT ? U32_MAX : pid);
	key[HCALL_KEY_COMM] = path[HCALL_KEY_COMM];
	key[HCALL_KEY_COMM_END] = path[HCALL_KEY_COMM_END];
	counters = lp_page_row(page, HCALL_SHAPE_TASK, key, HCALL_TASK_WORDS, HCALL_COUNTERS,
			       LP_ROOM_FINE);
	if (counters && note)
		*note = (pid + 1) << 32 | ((void *)counters - (void *)page);
	charge(book, counters ?: coarse_task(page, key), tb);
}

static __always_inline void charge_device(struct lp_book *book, struct lp_page *page, u64 call,
					  u64 tb, u64 unit, enum hcall_outcome outcome)
{
	u64 key[HCALL_DEVICE_WORDS] = {
		call | HEAD(OUTCOME, outcome) | HEAD(BUCKET, lp_histogram_bucket(tb)), unit,
	};
	u64 *counters = lp_page_row(page, HCALL_SHAPE_DEVICE, key, HCALL_DEVICE_WORDS,
				    HCALL_COUNTERS, LP_ROOM_FINE);

	if (unlikely(!counters)) {
		key[HCALL_KEY_HEAD] &= ~HCALL_HEAD_BUCKET;
		key[HCALL_KEY_UNIT] = LP_KEY_OTHER;
		counters = lp_page_row(page, HCALL_SHAPE_DEVICE, key, HCALL_DEVICE_WORDS,
				       HCALL_COUNTERS, LP_ROOM_ALL);
	}
	charge(book, counters, tb);
}

static __always_inline struct lp_book *book_of(struct hcall_cpu *cpu)
{
	if (unlikely(!cpu->book))
		cpu->book = cpu->shared->books[cpu->number];
	return cpu->book;
}

/* The caller's frame, and the arguments in it, are still there when a call exits. */
static __always_inline void attribute(struct hcall_cpu *cpu, u64 opcode, long rc,
				      const struct hcall_slot *slot, const unsigned long *args,
				      u64 tb, bool stacks)
{
	struct lp_book *book = book_of(cpu);
	const unsigned long *frame = hcall_caller_frame(args);
	struct lp_page *page = lp_book_open(book);
	u64 call = slot - cpu->slots, key[HCALL_STACK_WORDS];

	if (unlikely(!page)) {
		book->lost++;
		return;
	}
	if (slot->kind >= HCALL_UNIT)
		charge_device(book, page, call, tb, args[0],
			      hcall_outcome(&cpu->shared->classes, opcode, rc));
	if (unlikely(!cpu->shared->stack_known)) {
		key[HCALL_KEY_CALLER] = LP_KEY_OTHER;
		key[HCALL_KEY_ORIGIN] = LP_KEY_OTHER;
		key[HCALL_KEY_STACK] = LP_NO_TOKEN;
	} else if (stacks) {
		key[HCALL_KEY_CALLER] = frame[STACK_FRAME_LR_SAVE];
		key[HCALL_KEY_STACK] = find_stack(cpu, page, frame, &key[HCALL_KEY_ORIGIN]);
	} else {
		key[HCALL_KEY_CALLER] = frame[STACK_FRAME_LR_SAVE];
		key[HCALL_KEY_ORIGIN] = hcall_find_origin(cpu, key[HCALL_KEY_CALLER], frame);
	}
	find_who(page, key, call);
	charge_task(book, page, key, charge_path(book, page, key, stacks, tb), tb);
	lp_book_close(book);
}

/*
 * These are not inline, so that the probes save no registers for them at the lower levels.
 * The first three arguments are in the registers in which the exit probe gets them.
 */
static noinline __probe void attribute_path(struct hcall_cpu *cpu, u64 opcode, long rc,
					    const struct hcall_slot *slot,
					    const unsigned long *args, u64 tb)
{
	attribute(cpu, opcode, rc, slot, args, tb, false);
}

static noinline __probe void attribute_stack(struct hcall_cpu *cpu, u64 opcode, long rc,
					     const struct hcall_slot *slot,
					     const unsigned long *args, u64 tb)
{
	attribute(cpu, opcode, rc, slot, args, tb, true);
}

/* An RTAS call is charged here too, since an hcall that found the book open would be lost. */
void __probe hcall_probe_charge_rtas(struct hcall_cpu *cpu, unsigned int row, u64 tb,
				     u64 origin, const unsigned long *ips, unsigned int depth)
{
	struct lp_book *book = book_of(cpu);
	struct lp_page *page = lp_book_open(book);
	u64 key[HCALL_STACK_WORDS];

	if (!page) {
		book->lost++;
		return;
	}
	find_who(page, key, HCALL_RTAS_CALL + row);
	key[HCALL_KEY_CALLER] = 0;
	key[HCALL_KEY_ORIGIN] = origin;
	key[HCALL_KEY_STACK] = ips ? lp_page_stack(page, ips, depth) : LP_NO_TOKEN;
	if (ips)
		charge_path(book, page, key, true, tb);
	else
		charge_path(book, page, key, false, tb);
	lp_book_close(book);
}

#endif /* _HCALL_INST_PROBE_ATTRIBUTE_H */
