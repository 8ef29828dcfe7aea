// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calls that no hypervisor would produce on request.  They go to the probes as
 * the tracepoints would deliver them, but never to the hypervisor.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/printk.h>
#include <linux/sched.h>

#include "load.h"
#include "state.h"

/* What plpar_hcall_norets() leaves in its caller's stack frame. */
struct fake_frame {
	unsigned long word[16];
} __aligned(16);

#define FIRST_ARG (IS_ENABLED(CONFIG_PPC64_ELF_ABI_V2) ? 5 : 7)

static void fire_entry(u64 opcode, struct fake_frame *frame)
{
	for (const struct tracepoint_func *f = attached(&hcall_tracepoints[HCALL_ENTRY]); f->func;
	     f++)
		((void (*)(void *, unsigned long, unsigned long *))f->func)(f->data, opcode,
			&frame->word[FIRST_ARG]);
}

static void fire_exit(u64 opcode, long rc)
{
	for (const struct tracepoint_func *f = attached(&hcall_tracepoints[HCALL_EXIT]); f->func;
	     f++)
		((void (*)(void *, unsigned long, long, unsigned long *))f->func)(f->data, opcode,
			rc, NULL);
}

/* Make the call that has just begun look older.  No other tracer may be attached. */
static void backdate(u64 opcode, s64 tb, s64 purr)
{
	const struct tracepoint_func *probe = attached(&hcall_tracepoints[HCALL_ENTRY]);
	struct hcall_start *start;
	struct hcall_cpu *state;

	probe += is_replies_probe(probe);
	if (!probe->data || !(tb || purr))
		return;
	state = ((struct hcall_cpu **)probe->data)[smp_processor_id()];
	start = &state->slots[hcall_home(opcode)].start;
	if (state->slots[hcall_home(opcode)].gate != (u64)&state->slots[hcall_home(opcode)])
		start = &state->frames[(state->depth - 1) % HCALL_NESTING].start;
	start->tb -= tb;
	start->purr -= purr;
}

/*
 * inject OPCODE COUNT RC TB PURR FIRST_ARG STEPS
 *
 * TB and PURR are added to each call's duration.  With STEPS, a sum of these,
 * each call differs from the one before in: 1 opcode, 2 return code, 4 first
 * argument, 8 the place that it is made from, 16 the system call, from 1000 up.
 * With 32 they come from a place that has no symbol.
 */
s64 do_inject(const s64 *arg)
{
	const unsigned long place = ppc_function_entry(schedule);
	unsigned long *syscall = &current->thread.regs->gpr[0], real_syscall = *syscall;
	struct fake_frame frame = {};
	s64 i;

	for (i = 0; i < arg[1] && keep_going(); i++) {
		u64 opcode = arg[0] + (arg[6] & 1 ? 4 * i : 0);

		frame.word[FIRST_ARG] = arg[5] + (arg[6] & 4 ? i : 0);
		frame.word[STACK_FRAME_LR_SAVE] = arg[6] & 8 ? place + 4 * i : _THIS_IP_;
		if (arg[6] & 32)
			frame.word[STACK_FRAME_LR_SAVE] = (unsigned long)&frame;
		local_irq_disable();
		*syscall = arg[6] & 16 ? 1000 + i : real_syscall;
		fire_entry(opcode, &frame);
		backdate(opcode, arg[3], arg[4]);
		fire_exit(opcode, arg[2] - (arg[6] & 2 ? i : 0));
		*syscall = real_syscall;
		local_irq_enable();
	}
	return i;
}

/* begin OPCODE: half a call.  Keep to one CPU, and end the latest call first. */
s64 do_begin(const s64 *arg)
{
	static DEFINE_PER_CPU(struct fake_frame, frame);

	local_irq_disable();
	fire_entry(arg[0], this_cpu_ptr(&frame));
	local_irq_enable();
	return 0;
}

/* end OPCODE RC */
s64 do_end(const s64 *arg)
{
	local_irq_disable();
	fire_exit(arg[0], arg[1]);
	local_irq_enable();
	return 0;
}

/* hold OPCODE MILLISECONDS: a call that keeps its CPU; it starts between two lines of the log. */
s64 do_hold(const s64 *arg)
{
	preempt_disable();
	pr_info("hcall_load: before the call\n");
	do_begin(arg);
	pr_info("hcall_load: in the call\n");
	mdelay(arg[1]);
	do_end((const s64 []){ arg[0], H_SUCCESS });
	preempt_enable();
	return 0;
}
