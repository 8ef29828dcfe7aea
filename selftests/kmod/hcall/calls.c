// SPDX-License-Identifier: GPL-2.0-only
/*
 * Real hcalls.  Give these H_SET_SPRG0 or an opcode that no hypervisor has.
 */
#include <linux/delay.h>
#include <linux/spinlock.h>
#include <linux/timer.h>

#include "load.h"

/* call OPCODE COUNT */
s64 do_call(const s64 *arg)
{
	s64 done;

	for (done = 0; done < arg[1] && keep_going(); done++)
		plpar_hcall_norets(arg[0], SAME_SPRG0);
	return done;
}

/* Between them, these two use all three of the kernel's ways to make an hcall. */
static noinline void first_caller(u64 opcode, s64 count)
{
	unsigned long results[PLPAR_HCALL_BUFSIZE];

	while (count-- > 0)
		plpar_hcall(opcode, results, SAME_SPRG0);
}

static noinline void second_caller(u64 opcode, s64 count)
{
	unsigned long results[PLPAR_HCALL9_BUFSIZE];

	while (count-- > 0) {
		if (count % 2)
			plpar_hcall9(opcode, results, SAME_SPRG0);
		else
			plpar_hcall_norets(opcode, SAME_SPRG0);
	}
}

/* callers OPCODE FIRST_COUNT SECOND_COUNT */
s64 do_callers(const s64 *arg)
{
	first_caller(arg[0], arg[1]);
	second_caller(arg[0], arg[2]);
	return 0;
}

/* The names are long, so that a stack of these is as long as a stack's text may be. */
#define TURN(side) side##_with_a_name_so_long_that_forty_frames_of_it_fill_the_text_of_any_stack

static void TURN(left)(u64 opcode, u64 way);
static void TURN(right)(u64 opcode, u64 way);

static __always_inline void go_on(u64 opcode, u64 way)
{
	if (way == 1)
		plpar_hcall_norets(opcode, SAME_SPRG0);
	else if (way % 2)
		TURN(left)(opcode, way / 2);
	else
		TURN(right)(opcode, way / 2);
}

/* Their ends differ, or the compiler would make one function of them. */
static noinline void TURN(left)(u64 opcode, u64 way)
{
	go_on(opcode, way);
	barrier();
}

static noinline void TURN(right)(u64 opcode, u64 way)
{
	go_on(opcode, way);
	cpu_relax();
}

/* maze OPCODE COUNT: one call from each of that many stacks, slowly enough for all to be named. */
s64 do_maze(const s64 *arg)
{
	for (u32 i = 0; i < arg[1] && keep_going(); i++) {
		go_on(arg[0], BIT_ULL(48) | (u64)i << 24);
		usleep_range(2000, 3000);
	}
	return 0;
}

struct interrupter {
	struct timer_list timer;
	u64 opcode;
	s64 left;
};

static void interrupt_caller(struct timer_list *timer)
{
	struct interrupter *interrupter = container_of(timer, struct interrupter, timer);

	plpar_hcall_norets(interrupter->opcode, SAME_SPRG0);
	WRITE_ONCE(interrupter->left, interrupter->left - 1);
	if (interrupter->left)
		mod_timer(timer, jiffies + 1);
}

/*
 * interrupted OPCODE COUNT: call until a timer has made COUNT calls of its own.
 * The loop is nearly all hcall, so most of those nest.  Returns our calls.
 */
s64 do_interrupted(const s64 *arg)
{
	struct interrupter interrupter = { .opcode = arg[0], .left = max(arg[1], 1LL) };
	s64 done;

	timer_setup_on_stack(&interrupter.timer, interrupt_caller, TIMER_PINNED);
	mod_timer(&interrupter.timer, jiffies + 1);
	for (done = 0; READ_ONCE(interrupter.left) && keep_going(); done++)
		plpar_hcall_norets(arg[0], SAME_SPRG0);
	timer_delete_sync(&interrupter.timer);
	timer_destroy_on_stack(&interrupter.timer);
	return done;
}

/*
 * spin OPCODE COUNT [CONFER]: each call under one spinlock, for all CPUs to fight over.
 * With CONFER, a waiter makes the traced H_CONFER that the spinlocks of older kernels make.
 */
s64 do_spin(const s64 *arg)
{
	static DEFINE_SPINLOCK(contended);
	s64 done;

	for (done = 0; done < arg[1] && keep_going(); done++) {
		local_irq_disable();
		while (arg[2] && arch_spin_is_locked(&contended.rlock.raw_lock))
			plpar_hcall_norets(H_CONFER, -1, 0);
		spin_lock(&contended);
		plpar_hcall_norets(arg[0], SAME_SPRG0);
		udelay(5);
		spin_unlock_irq(&contended);
	}
	return done;
}
