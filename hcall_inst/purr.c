// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sum of all CPUs' PURRs, without interrupting any CPU for it.
 *
 * A thread can read only its own PURR.  So each CPU notes it when it is running anyway:
 * when it cedes, when it wakes, and in a deferrable timer, which rides on the tick.  A
 * reader carries each CPU's last reading forward, at the pace that this CPU's PURR last
 * kept in the same state.  The next reading corrects that guess, so errors do not add up.
 */
#include <linux/cpuhotplug.h>
#include <linux/seqlock.h>
#include <linux/timer.h>

#include "lib/helpers.h"
#include "lib/tracepoint.h"
#include "purr.h"
#include "state.h"

#define READING_PERIOD	(HZ / 10)
/* In a shorter stretch, the way into and out of idle would distort the pace. */
#define STEADY_TB	(ppc_tb_freq / 100)
#define PACE_SHIFT	16

enum { AWAKE, CEDED, STATES };

/* The PURR grew by @purr in @tb ticks. */
struct pace {
	u64 purr;
	u64 tb;
};

struct reading {
	bool online;
	unsigned int state;
	u64 tb;
	u64 purr;
	u64 sum;		/* of the growth up to this reading */
	struct pace paces[STATES];
};

struct meter {
	seqcount_t sequence;
	struct reading last;	/* written by its own CPU, with interrupts off */
	struct timer_list timer;
	u64 reported;		/* the reader's */
};

static DEFINE_PER_CPU(struct meter, meters);
static int hotplug_state;

static void take_reading(bool online, unsigned int state)
{
	struct reading *last;
	unsigned long flags;
	u64 now_purr, now_tb;

	local_irq_save(flags);
	last = this_cpu_ptr(&meters.last);
	now_purr = mfspr(SPRN_PURR);
	now_tb = mftb();
	raw_write_seqcount_begin(this_cpu_ptr(&meters.sequence));
	if (last->online) {
		/* A migration can set either clock, but no PURR outruns the timebase. */
		s64 tb = max_t(s64, now_tb - last->tb, 0);
		struct pace now = { clamp_t(s64, now_purr - last->purr, 0, tb), tb };
		struct pace *pace = &last->paces[last->state];

		last->sum += now.purr;
		if (now.tb >= min_t(u64, pace->tb, STEADY_TB))
			*pace = now;
	}
	last->online = online;
	last->state = state;
	last->tb = now_tb;
	last->purr = now_purr;
	raw_write_seqcount_end(this_cpu_ptr(&meters.sequence));
	local_irq_restore(flags);
}

/* State 0 spins in the guest; every deeper one cedes.  Leaving any of them is state -1. */
static void on_idle(void *unused, unsigned int idle_state, unsigned int cpu)
{
	unsigned int state = (int)idle_state > 0 ? CEDED : AWAKE;

	if (this_cpu_read(meters.last.online) && state != this_cpu_read(meters.last.state))
		take_reading(true, state);
}

static struct lp_probe idle_probe = { .name = "cpu_idle", .func = on_idle };

/* The interrupt that wakes a CPU can run this before the CPU has left its idle state. */
static void on_timer(struct timer_list *timer)
{
	take_reading(true, this_cpu_read(meters.last.state));
	mod_timer(timer, jiffies + READING_PERIOD);
}

/* The hotplug callbacks run on @cpu. */
static int on_online(unsigned int cpu)
{
	struct timer_list *timer = per_cpu_ptr(&meters.timer, cpu);

	take_reading(true, AWAKE);
	timer_setup(timer, on_timer, TIMER_DEFERRABLE | TIMER_PINNED);
	/* Soon, since there is no pace to go by yet. */
	mod_timer(timer, jiffies + 1);
	return 0;
}

static int on_offline(unsigned int cpu)
{
	timer_delete_sync(per_cpu_ptr(&meters.timer, cpu));
	take_reading(false, AWAKE);
	return 0;
}

static u64 estimate(struct meter *meter)
{
	const struct pace *pace;
	unsigned int sequence;
	struct reading last;

	do {
		sequence = raw_read_seqcount_begin(&meter->sequence);
		last = meter->last;
	} while (read_seqcount_retry(&meter->sequence, sequence));

	pace = &last.paces[last.state];
	if (last.online && pace->tb)
		last.sum += mul_u64_u32_shr(max_t(s64, mftb() - last.tb, 0),
					    (pace->purr << PACE_SHIFT) / pace->tb, PACE_SHIFT);
	/* After too high a guess, the figure stands still until the truth has caught up. */
	meter->reported = max(meter->reported, last.sum);
	return meter->reported;
}

/* Only differences of *@purr mean anything, and it may wrap.  Return: whether there is a PURR. */
bool hcall_purr_sum(u64 *purr)
{
	unsigned int cpu;
	u64 sum = 0;

	*purr = 0;
	if (!hotplug_state)
		return false;
	for_each_cpu(cpu, &hcall_states.cpus) {
		sum += estimate(per_cpu_ptr(&meters, cpu));
		cond_resched();
	}
	*purr = sum;
	return true;
}

int hcall_purr_attach(void)
{
	int err;

	if (!hcall_has_purr || !lp_probes_find(&idle_probe, 1))
		return 0;
	err = lp_probes_attach(&idle_probe, 1);
	if (err) {
		pr_err("cannot attach to the cpu_idle tracepoint: %pe\n", ERR_PTR(err));
		return err;
	}
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "hcall_inst/purr:online", on_online,
				on_offline);
	if (err < 0)
		lp_probes_detach(&idle_probe, 1);
	else
		hotplug_state = err;
	return lp_check_hotplug_state(err);
}

void hcall_purr_detach(void)
{
	if (!hotplug_state)
		return;
	cpuhp_remove_state(hotplug_state);
	hotplug_state = 0;
	lp_probes_detach(&idle_probe, 1);
}
