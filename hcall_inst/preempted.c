// SPDX-License-Identifier: GPL-2.0-only
/*
 * Logs the stalls of a virtual CPU that was ready and was not run.
 *
 * The hypervisor adds each wait to a sum in the VPA and tells nobody.  But the tick of a CPU
 * that was away for long is overdue when it comes back.  So each CPU looks at the sum at
 * every timer interrupt, which also shows what was held up, and on its way into and out of
 * idle.  These looks also keep the time of day for the hcall probes, which can call no clock.
 */
#include <linux/cpu.h>
#include <asm/processor.h>

#include "lib/tracepoint.h"
#include "lib/vpa.h"
#include "lib/wall.h"
#include "preempted.h"
#include "probe_stall.h"

#define IDLE_EXIT ((unsigned int)-1)

static u64 tick_tb __read_mostly;
static bool counts_exits;

static void check_wall_clock(struct hcall_steal *steal, u64 now_tb)
{
	s64 wall_ns;

	if (now_tb - steal->wall_checked_tb < tick_tb / 2)
		return;
	steal->wall_checked_tb = now_tb;
	wall_ns = lp_wall_ns();
	/* All CPUs read this line, so it is written only when the clock has moved. */
	if (abs(wall_ns - READ_ONCE(hcall_shared->wall_ns)) > LP_WALL_ERROR_NS)
		WRITE_ONCE(hcall_shared->wall_ns, wall_ns);
}

/*
 * Whether the steal time between two looks was one wait, which has just ended.  If the CPU
 * went on without a tick, it may be a sum of many short ones.
 */
static bool is_one_wait(const struct hcall_steal *steal, u64 stolen_tb, u64 rest_tb, u32 yields)
{
	if (rest_tb <= max(2 * tick_tb, stolen_tb / 8))
		return true;
	/* PowerVM dispatches whole cores, so a thread may sleep through its siblings' waits. */
	return steal->ceding && (counts_exits || yields - steal->yields <= 2);
}

static void log_wait(u64 now_tb, u64 stolen_tb, u64 entitlement_tb, const struct pt_regs *regs)
{
	struct lp_stall *stall = lp_stall_begin(LP_STALL_PREEMPTED, now_tb - stolen_tb, stolen_tb);

	if (!stall)
		return;
	lp_stall_set_task(stall);
	stall->id = entitlement_tb > stolen_tb / 2 ? HCALL_FOR_ENTITLEMENT : HCALL_FOR_PROCESSOR;
	hcall_stall_set_stolen(hcall_shared, stall, stolen_tb);
	if (regs)
		stall->depth = lp_stack_save_regs(stall->stack, LP_STALL_FRAMES, regs);
	lp_stall_commit(stall);
}

/* Interrupts are off.  @regs is what a timer interrupted, or NULL. */
static void look(struct hcall_cpu *state, const struct pt_regs *regs)
{
	struct hcall_steal *steal = &state->steal;
	struct hcall_steal_mark *mark = &steal->marks[steal->newest];
	/* In this order, a wait in between is not taken to have come after the look. */
	u64 look_tb = mftb(), steal_tb = hcall_steal_tb();
	u64 entitlement_tb = hcall_entitlement_wait_tb(), stolen_tb = steal_tb - mark->steal_tb;
	u32 yields = be32_to_cpu(READ_ONCE(local_paca->lppaca_ptr->yield_count));

	if (unlikely(stolen_tb >= READ_ONCE(lp_stall_tb)) && mark->last_tb && !state->paused &&
	    READ_ONCE(hcall_detail)) {
		u64 now_tb = mftb();
		s64 rest_tb = now_tb - mark->last_tb - stolen_tb;
		/* After a migration the sums are another hypervisor's, and may be anything. */
		bool is_real = (s64)stolen_tb > 0 && rest_tb >= -(s64)tick_tb;

		if (is_real && is_one_wait(steal, stolen_tb, max_t(s64, rest_tb, 0), yields))
			log_wait(now_tb, stolen_tb, entitlement_tb - steal->entitlement_tb, regs);
		else if (is_real && !is_idle_task(current))
			state->lost[HCALL_LOST_PREEMPTED]++;
	}

	if (stolen_tb || !mark->last_tb) {
		steal->newest = (steal->newest + 1) % HCALL_STEAL_MARKS;
		mark = &steal->marks[steal->newest];
		/* The hcall of a hash fault or an NMI may read the marks at any point. */
		WRITE_ONCE(mark->last_tb, 0);
		WRITE_ONCE(mark->steal_tb, steal_tb);
		WRITE_ONCE(mark->first_tb, look_tb);
	}
	WRITE_ONCE(mark->last_tb, look_tb);
	steal->yields = yields;
	steal->entitlement_tb = entitlement_tb;
	check_wall_clock(steal, look_tb);
}

static void on_timer(void *unused, struct pt_regs *regs)
{
	look(hcall_cpu(smp_processor_id()), regs);
}

/* State 0 spins in the guest, as all do with powersave=off. */
static void on_idle(void *unused, unsigned int idle_state, unsigned int cpu)
{
	struct hcall_cpu *state = hcall_cpu(smp_processor_id());
	unsigned long flags;

	local_irq_save(flags);
	look(state, NULL);
	state->steal.ceding = idle_state && idle_state != IDLE_EXIT &&
			      cpuidle_disable != IDLE_POWERSAVE_OFF;
	local_irq_restore(flags);
}

static struct lp_probe probes[] = {
	{ .name = "timer_interrupt_entry", .func = on_timer },
	{ .name = "cpu_idle", .func = on_idle },
};

int hcall_preempted_attach(void)
{
	struct hcall_cpu *state;
	int err;

	tick_tb = ppc_tb_freq / HZ;
	counts_exits = lp_vpa_counts_exits();
	hcall_shared->counts_steal = !lp_vpa_why_no_steal();
	hcall_shared->wall_ns = lp_wall_ns();
	for_each_in_area_resched(state, &hcall_states)
		memset(&state->steal, 0, sizeof(state->steal));
	/* Every kernel with tracepoints has these two. */
	err = lp_probes_find(probes, ARRAY_SIZE(probes)) ?
	      lp_probes_attach(probes, ARRAY_SIZE(probes)) : -ENODEV;
	if (err)
		pr_err("cannot attach to the timer and idle tracepoints: %pe\n", ERR_PTR(err));
	return err;
}

void hcall_preempted_detach(void)
{
	lp_probes_detach(probes, ARRAY_SIZE(probes));
}

void hcall_preempted_info(struct seq_file *m)
{
	const struct hcall_cpu *state;
	u64 lost = 0;

	for_each_in_area_resched(state, &hcall_states)
		lost += READ_ONCE(state->lost[HCALL_LOST_PREEMPTED]);
	lp_info_u64(m, "lost.preempted", lost);
}
