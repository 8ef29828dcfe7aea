// SPDX-License-Identifier: GPL-2.0-only
/*
 * Known stalls and known stacks.
 */
#include <linux/delay.h>
#include <linux/timer.h>
#include <asm/lppaca.h>
#include <asm/paca.h>
#include <asm/time.h>

#include "load.h"

/*
 * stolen MS RUN_MS ENTITLEMENT OPCODE TICK: act a wait for a processor, or for entitlement,
 * and then RUN_MS without a tick.  With an OPCODE all that is inside a call, and with TICK
 * the overdue tick is inside it too.  Use "powervm" first.
 */
s64 do_stolen(const s64 *arg)
{
	const s64 call[MAX_ARGS] = { arg[3] };
	struct lp_vpa_waits *vpa;
	u64 start_tb;

	preempt_disable();
	vpa = lp_vpa_waits(get_lppaca());
	if (arg[3])
		do_begin(call);
	local_irq_disable();
	start_tb = mftb();
	mdelay(arg[0]);
	/* If the host has held the emulator up, that was stolen too. */
	be64_add_cpu(arg[2] ? &vpa->ready_enqueue_tb : &vpa->enqueue_dispatch_tb,
		     mftb() - start_tb + 1);
	be32_add_cpu((__be32 *)&get_lppaca()->yield_count, 2);
	mdelay(arg[1]);
	if (arg[4])
		local_irq_enable();
	if (arg[3])
		do_end(call);
	local_irq_enable();
	preempt_enable();
	return 0;
}

struct sleeper {
	u64 steal_tb, dispatches;
	u64 long_enough_tb;
};

static void on_idle(void *data, unsigned int state, unsigned int cpu)
{
	struct sleeper *sleeper = data;

	sleeper->long_enough_tb = mftb() + 2 * sleeper->steal_tb + 4 * ppc_tb_freq / HZ;
}

static void on_timer(void *data, struct pt_regs *regs)
{
	struct sleeper *sleeper = data;

	if (!is_idle_task(current) || !sleeper->steal_tb || mftb() < sleeper->long_enough_tb)
		return;
	be64_add_cpu(&lp_vpa_waits(get_lppaca())->enqueue_dispatch_tb, sleeper->steal_tb);
	be32_add_cpu((__be32 *)&get_lppaca()->yield_count, 2 * sleeper->dispatches);
	sleeper->steal_tb = 0;
}

/*
 * stolen_asleep TB DISPATCHES: act steal time that came in so many waits while the CPU ceded,
 * in the first sleep that is well longer.  For one CPU.  Returns TB if there was no such sleep.
 */
s64 do_stolen_asleep(const s64 *arg)
{
	struct sleeper sleeper = { arg[0], arg[1], U64_MAX };
	struct lp_probe probes[] = {
		{ "cpu_idle", on_idle, &sleeper }, { "timer_interrupt_entry", on_timer, &sleeper },
	};
	int err = lp_probes_find(probes, 2) ? lp_probes_attach(probes, 1) : -ENODEV;

	if (err)
		return err;
	/* The priority puts this probe ahead of hcall_inst's. */
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		err = tracepoint_probe_register_prio(probes[1].tp, on_timer, &sleeper, INT_MAX);
	msleep(5000);
	lp_probes_detach(probes, err ? 1 : 2);
	return err ?: sleeper.steal_tb;
}

static noinline void descend(s64 levels, u64 opcode)
{
	if (levels > 1)
		descend(levels - 1, opcode);
	else
		plpar_hcall_norets(opcode, SAME_SPRG0);
	barrier();
}

/* deep OPCODE LEVELS: a real call from that many nested calls of one function. */
s64 do_deep(const s64 *arg)
{
	if (arg[1] > 64)
		return -EINVAL;
	descend(arg[1], arg[0]);
	return 0;
}

struct waker {
	struct timer_list timer;
	struct task_struct *task;
	u64 opcode;
	bool fired;
};

static void call_from_timer(struct timer_list *timer)
{
	struct waker *waker = container_of(timer, struct waker, timer);

	if (current != waker->task) {
		mod_timer(timer, jiffies + HZ / 10);
		return;
	}
	plpar_hcall_norets(waker->opcode, SAME_SPRG0);
	WRITE_ONCE(waker->fired, true);
}

/* This has no stack frame, so only an interrupt's registers tell of it and its caller. */
static noinline notrace void spin_in_leaf(const bool *fired)
{
	while (!READ_ONCE(*fired) && !need_resched())
		barrier();
}

/* interrupted_once OPCODE: a real call from a soft interrupt, which comes in spin_in_leaf(). */
s64 do_interrupted_once(const s64 *arg)
{
	struct waker waker = { .task = current, .opcode = arg[0] };

	timer_setup_on_stack(&waker.timer, call_from_timer, TIMER_PINNED);
	mod_timer(&waker.timer, jiffies + HZ / 10);
	/* Before Linux 6.5, timers wait for ksoftirqd whenever that is runnable. */
	while (!READ_ONCE(waker.fired) && keep_going())
		spin_in_leaf(&waker.fired);
	timer_delete_sync(&waker.timer);
	timer_destroy_on_stack(&waker.timer);
	return 0;
}
