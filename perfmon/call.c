// SPDX-License-Identifier: GPL-2.0-only
/*
 * Measures calls of probed functions over their time on a CPU, however often they sleep or move.
 *
 * A call subtracts two readings, which are the CPU's counters plus offsets.  When a task leaves
 * its CPU inside a call, its reading is put into a table of sleepers.  When it gets a CPU
 * again, that CPU's offsets are set so that the reading carries on from there.  A call that
 * keeps its CPU touches nothing but that CPU's memory.
 */
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "lib/helpers.h"
#include "lib/tracepoint.h"
#include "call.h"

/* A reading's missed time has 32 bits, and lasts for two minutes on a CPU in these units. */
#define PERFMON_CLOCK_SHIFT 4

/* A task is in one of this many places of the table, whose keys fill a cache line. */
#define WAYS 16

/**
 * struct stint - the task that is on a CPU
 * @depth: how many calls it has open
 * @layout: the context's layout under which they began
 * @valid: the slots that had a counter at the last reading
 * @last_clock: when that was
 * @switching: on_switch() is running, so a function that it calls is not to be measured
 * @offset: what to add to the CPU's counters
 */
struct stint {
	unsigned long depth;
	u64 layout;
	unsigned long valid;
	u64 last_clock;
	bool switching;
	struct perfmon_reading offset;
};

struct sleeper {
	unsigned long depth;
	u64 layout;
	struct perfmon_reading reading;
};

static struct lp_area stints = { "the probes' readings", sizeof(struct stint) };

/*
 * A place is claimed with cmpxchg().  Only its task's switches touch it after that, and the
 * scheduler orders those.  A task runs again before it ends, so no place is left behind.
 */
static struct task_struct **sleeping;
static struct sleeper *sleepers;
static unsigned int hash_bits;
static bool follows_switches;

/* With PMU interrupts masked. */
static __always_inline void take(struct stint *stint, const struct perfmon_cpu *cpu, u32 slots,
				 u64 now_tb, struct perfmon_reading *reading)
{
	struct perfmon_reading *offset = &stint->offset;
	u64 clock = now_tb >> PERFMON_CLOCK_SHIFT;
	/* It is never 0, so that a missing counter shows; and a migration can set the time back. */
	u64 step = max_t(s64, clock - stint->last_clock, 1);
	unsigned long valid = 0;

	stint->last_clock = clock;
	offset->clock += step;
	reading->clock = offset->clock;
	for (unsigned long left = slots; left; left &= left - 1) {
		unsigned int slot = __ffs(left);
		struct perf_event *perf = cpu->counters[slot].perf;
		u64 raw = 0;

		if (likely(perfmon_is_usable(perf))) {
			raw = perfmon_raw(perf);
			valid |= BIT(slot);
		} else {
			offset->missed[slot] += step;
		}
		reading->count[slot] = raw + offset->count[slot];
		reading->missed[slot] = offset->missed[slot];
	}
	offset->epoch += valid != stint->valid;
	stint->valid = valid;
	reading->epoch = cpu->epoch + offset->epoch;
}

/* Return: false if the call cannot be measured, and perfmon_call_end() is not to follow. */
notrace bool perfmon_call_begin(struct perfmon_call *call)
{
	const struct perfmon_cpu *cpu;
	struct stint *stint;
	unsigned long flags;
	bool taken;

	powerpc_local_irq_pmu_save(flags);
	stint = perfmon_here(&stints);
	taken = !stint->switching;
	if (likely(taken)) {
		cpu = call->region->cpus[raw_smp_processor_id()];
		call->layout = READ_ONCE(cpu->ctx->layout);
		stint->depth = likely(stint->layout == call->layout) ? stint->depth + 1 : 1;
		stint->layout = call->layout;
		call->switches = lp_task_switches();
		call->start_tb = mftb();
		take(stint, cpu, call->layout, call->start_tb, &call->start);
		call->valid = stint->valid;
	}
	powerpc_local_irq_pmu_restore(flags);
	return taken;
}

/* Whether the event in @slot, which this CPU uses, counts the running task. */
static __always_inline bool is_about_us(const struct perfmon_region *region,
					const struct perfmon_cpu *cpu, unsigned int slot)
{
	const struct task_struct *task = cpu->ctx->events[slot]->task;

	return likely(!task || task == current) &&
	       (likely(!(cpu->shut & BIT(slot))) || region->always);
}

static noinline void lose(const struct perfmon_call *call, const struct perfmon_cpu *cpu,
			  bool switched)
{
	struct perfmon_region_cpu *figures = perfmon_here(&call->region->figures);
	unsigned int slot;

	figures->switched += switched;
	figures->restarted += !switched;
	for_each_set_bit(slot, &cpu->used, PERFMON_MAX_EVENTS)
		figures->events[slot].lost += is_about_us(call->region, cpu, slot);
}

static __always_inline void account(const struct perfmon_call *call, const struct perfmon_cpu *cpu,
				    const struct perfmon_reading *end, u64 wall_tb)
{
	struct perfmon_region_cpu *figures = perfmon_here(&call->region->figures);
	struct perfmon_timing_cpu *timing = perfmon_here(&call->region->timing);
	u64 clock = end->clock - call->start.clock;
	bool wanted = !(u32)call->layout, strayed = false;

	for (unsigned long left = (u32)call->layout; left; left &= left - 1) {
		unsigned int slot = __ffs(left);
		struct perfmon_passages *passages = &figures->events[slot];
		struct perfmon_times *times = &timing->events[slot];
		u32 missed = end->missed[slot] - call->start.missed[slot];

		if (unlikely(!(cpu->used & BIT(slot)))) {
			/* cpu= leaves this CPU out.  That matters if it began on another. */
			passages->lost += !!(call->valid & BIT(slot));
			strayed |= call->valid & BIT(slot);
			continue;
		}
		if (!is_about_us(call->region, cpu, slot))
			continue;
		wanted = true;
		if (unlikely(missed)) {
			if (!(cpu->ctx->taking_turns & BIT(slot)) || clock > U32_MAX) {
				passages->lost++;
				strayed |= !cpu->counters[slot].failed;
				continue;
			}
			times->waiting_tb += (u64)missed << PERFMON_CLOCK_SHIFT;
		}
		passages->calls++;
		passages->count += end->count[slot] - call->start.count[slot];
		times->wall_tb += wall_tb;
		times->cpu_tb += clock << PERFMON_CLOCK_SHIFT;
	}
	if (unlikely(strayed))
		figures->switched++;
	if (likely(wanted))
		timing->wall.calls[lp_histogram_bucket(wall_tb)]++;
}

notrace void perfmon_call_end(const struct perfmon_call *call)
{
	struct perfmon_reading end;
	const struct perfmon_cpu *cpu;
	struct stint *stint;
	unsigned long flags;
	u64 now_tb;

	powerpc_local_irq_pmu_save(flags);
	stint = perfmon_here(&stints);
	cpu = call->region->cpus[raw_smp_processor_id()];
	if (unlikely(call->layout != READ_ONCE(cpu->ctx->layout))) {
		lose(call, cpu, false);
	} else if (unlikely(!stint->depth || stint->layout != call->layout ||
			    (!follows_switches && call->switches != lp_task_switches()))) {
		/* The table had no room for its task. */
		lose(call, cpu, true);
	} else {
		stint->depth--;
		now_tb = mftb();
		take(stint, cpu, call->layout, now_tb, &end);
		if (likely(end.epoch == call->start.epoch))
			account(call, cpu, &end, max_t(s64, now_tb - call->start_tb, 0));
		else
			lose(call, cpu, false);
	}
	powerpc_local_irq_pmu_restore(flags);
}

static unsigned int first_place(const struct task_struct *task)
{
	return hash_ptr(task, hash_bits) * WAYS;
}

static void put_to_sleep(struct stint *stint, const struct perfmon_cpu *cpu,
			 struct task_struct *task)
{
	unsigned int first = first_place(task);

	for (unsigned int i = first; i < first + WAYS; i++) {
		if (READ_ONCE(sleeping[i]) || cmpxchg(&sleeping[i], NULL, task))
			continue;
		sleepers[i].depth = stint->depth;
		sleepers[i].layout = stint->layout;
		take(stint, cpu, stint->layout, mftb(), &sleepers[i].reading);
		return;
	}
}

static void carry_on(struct stint *stint, const struct perfmon_cpu *cpu,
		     const struct sleeper *sleeper)
{
	const struct perfmon_reading *then = &sleeper->reading;
	struct perfmon_reading *offset = &stint->offset, now;

	stint->depth = sleeper->depth;
	stint->layout = sleeper->layout;
	take(stint, cpu, stint->layout, mftb(), &now);
	offset->epoch += then->epoch - now.epoch;
	offset->clock += then->clock - now.clock;
	for (unsigned long left = (u32)stint->layout; left; left &= left - 1) {
		unsigned int slot = __ffs(left);

		offset->count[slot] += then->count[slot] - now.count[slot];
		offset->missed[slot] += then->missed[slot] - now.missed[slot];
	}
}

static notrace void on_switch(void *data, bool preempt, struct task_struct *prev,
			      struct task_struct *next)
{
	const struct perfmon_cpu *cpu = perfmon_here(&perfmon_default->cpus);
	struct stint *stint = perfmon_here(&stints);
	unsigned int first = first_place(next);
	u64 layout = READ_ONCE(cpu->ctx->layout);
	unsigned long flags;

	powerpc_local_irq_pmu_save(flags);
	WRITE_ONCE(stint->switching, true);
	if (stint->depth && stint->layout == layout && !prev->exit_state)
		put_to_sleep(stint, cpu, prev);
	stint->depth = 0;
	for (unsigned int i = first; i < first + WAYS; i++) {
		if (READ_ONCE(sleeping[i]) != next)
			continue;
		carry_on(stint, cpu, &sleepers[i]);
		/* Whoever claims the place next must not overwrite what was just being read. */
		smp_store_release(&sleeping[i], NULL);
		break;
	}
	WRITE_ONCE(stint->switching, false);
	powerpc_local_irq_pmu_restore(flags);
}

static struct lp_probe switch_probe = { "sched_switch", on_switch };

size_t perfmon_calls_bytes(void)
{
	return sleeping ? (WAYS << hash_bits) * (sizeof(*sleeping) + sizeof(*sleepers)) : 0;
}

/* Get ready for probes, unless that is done.  The table is four times as large as @open_calls. */
int perfmon_calls_start(unsigned int open_calls)
{
	size_t places = roundup_pow_of_two(max(4 * open_calls, 2U * WAYS));
	int err;

	if (sleeping)
		return 0;
	err = lp_area_alloc(&stints);
	if (err)
		return perfmon_no_memory(stints.what);
	sleeping = kvzalloc(places * (sizeof(*sleeping) + sizeof(*sleepers)),
			    GFP_KERNEL | __GFP_NOWARN);
	if (sleeping) {
		sleepers = (struct sleeper *)(sleeping + places);
		hash_bits = ilog2(places / WAYS);
		follows_switches = lp_probes_find(&switch_probe, 1);
		if (!follows_switches || !lp_probes_attach(&switch_probe, 1))
			return 0;
	}
	kvfree(sleeping);
	sleeping = NULL;
	lp_area_free(&stints);
	return perfmon_no_memory("the table of sleeping calls");
}

/* Call once no function is probed. */
void perfmon_calls_stop(void)
{
	if (!sleeping)
		return;
	if (follows_switches)
		lp_probes_detach(&switch_probe, 1);
	kvfree(sleeping);
	sleeping = NULL;
	lp_area_free(&stints);
}
