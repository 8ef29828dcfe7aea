// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps a perf counter open for each event on each of its CPUs.
 *
 * perf drops a CPU's counters when it goes offline, so they are opened again when it
 * returns.  A work item does that, since opening a counter can take the hotplug lock.
 */
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "lib/helpers.h"
#include "handover.h"
#include "place.h"
#include "readings.h"
#include "sampler.h"
#include "turns.h"

static int hotplug_state;

static void close_cpu(struct perfmon_cpu *cpu, bool failed_too)
{
	unsigned int seq = READ_ONCE(per_cpu(perfmon_hotplug_seq, cpu->number)), slot;
	unsigned long slots = 0;

	for_each_set_bit(slot, &cpu->used, PERFMON_MAX_EVENTS) {
		const struct perfmon_counter *counter = &cpu->counters[slot];
		const struct perfmon_event *event = cpu->ctx->events[slot];

		if (counter->seq == PERFMON_CLOSED)
			continue;
		if (counter->seq != seq || !perfmon_is_wanted(event) ||
		    counter->code != event->code || (failed_too && counter->failed))
			slots |= BIT(slot);
	}
	perfmon_close(cpu, slots, false);
}

static void close_all(struct perfmon_context *ctx)
{
	struct perfmon_cpu *cpu;

	for_each_in_area_resched(cpu, &ctx->cpus)
		close_cpu(cpu, false);
	perfmon_turns_enrol();
}

/* Close the counters that are no longer wanted, and those that perf has dropped. */
void perfmon_counters_close(struct perfmon_context *ctx)
{
	down_write(&perfmon_turns_lock);
	close_all(ctx);
	up_write(&perfmon_turns_lock);
}

/* The slots of the events that take no turns, and are to have a counter on a CPU but do not. */
static unsigned long lacking(const struct perfmon_context *ctx, unsigned int number)
{
	const struct perfmon_event *event;
	unsigned long slots = 0;

	for_each_event(event, ctx) {
		const struct perfmon_counter *counter = perfmon_counter_of(event, number);

		if (perfmon_is_wanted(event) && !event->takes_turns &&
		    cpumask_test_cpu(number, &event->cpus) &&
		    (!counter || (counter->seq == PERFMON_CLOSED && !counter->exited)))
			slots |= BIT(event->slot);
	}
	return slots;
}

static int open_cpu(struct perfmon_context *ctx, unsigned int number, unsigned long needed)
{
	unsigned long left = lacking(ctx, number);
	struct perfmon_handover new;
	struct perfmon_event *event;

	if (!perfmon_handover_begin(&new, ctx, number))
		return 0;
	while ((event = perfmon_next_to_open(ctx, &left))) {
		unsigned int slot = event->slot;
		int err;

		/* A counter that has failed stays so until a reset, and is not opened. */
		if (new.cpu->counters[slot].failed) {
			new.perf[slot] = ERR_PTR(-ENODATA);
			new.slots |= BIT(slot);
			continue;
		}
		err = perfmon_open(&new, event);
		if (err == -EBUSY && perfmon_turns_make_room(number))
			err = perfmon_open(&new, event);
		if (perfmon_cpu_has_gone(&new, err)) {
			new.slots &= ~BIT(slot);
		} else if (err && err != -ESRCH) {
			err = perfmon_explain(event, number, err, 0);
			if (needed & BIT(slot)) {
				perfmon_release(&new);
				return err;
			}
		}
	}
	perfmon_install(&new);
	return 0;
}

/**
 * perfmon_counters_open() - open the counters that a context lacks
 * @ctx: the context
 * @needed: the slots whose failure is an error; others become "not counted"
 *
 * Return: 0, or a logged error, after which the caller closes what was opened.
 */
int perfmon_counters_open(struct perfmon_context *ctx, unsigned long needed)
{
	unsigned int number;
	int err;

	down_write(&perfmon_turns_lock);
	close_all(ctx);
	err = needed ? perfmon_place(ctx) : 0;
	/* Placing may have changed the codes of events that have counters. */
	close_all(ctx);
	for_each_cpu(number, &ctx->cpus.cpus) {
		err = err ?: open_cpu(ctx, number, needed);
		perfmon_turns_deal(number);
		cond_resched();
	}
	up_write(&perfmon_turns_lock);
	return err;
}

static void forget(void *data)
{
	const struct perfmon_handover *old = data;

	old->cpu->gated &= ~old->slots;
	old->cpu->shut &= ~old->slots;
	WRITE_ONCE(old->cpu->used, old->cpu->used & ~old->slots);
	old->cpu->epoch++;
}

/* Clear the slots of events whose counters are closed, for other events to use. */
void perfmon_counters_forget(struct perfmon_context *ctx, unsigned long slots)
{
	unsigned int number, slot;

	down_write(&perfmon_turns_lock);
	for_each_cpu(number, &ctx->cpus.cpus) {
		struct perfmon_handover old = { lp_area_of(&ctx->cpus, number), slots };

		perfmon_on_cpu(number, forget, &old);
		for_each_set_bit(slot, &slots, PERFMON_MAX_EVENTS) {
			perfmon_sampler_free(old.cpu->counters[slot].sampler);
			memset(&old.cpu->counters[slot], 0, sizeof(old.cpu->counters[slot]));
		}
	}
	up_write(&perfmon_turns_lock);
}

static void reset_cpu(void *data)
{
	struct perfmon_cpu *cpu = data;
	unsigned int slot;

	perfmon_update(cpu);
	for_each_set_bit(slot, &cpu->used, PERFMON_MAX_EVENTS) {
		struct perfmon_counter *counter = &cpu->counters[slot];

		counter->reset_count = counter->count;
		counter->reset_running_ns = counter->running_ns;
		counter->reset_waiting_ns = counter->waiting_ns;
		WRITE_ONCE(counter->gap, counter->gap || counter->failed);
		memset(&counter->tally, 0, sizeof(counter->tally));
		perfmon_sampler_reset(counter->sampler);
	}
	cpu->epoch++;
}

/*
 * Zero the tables' figures, and give counters that have failed another try.  Their
 * owner is not told of a reset and may subtract two readings, so its reads go on failing.
 */
void perfmon_counters_reset(struct perfmon_context *ctx)
{
	struct perfmon_cpu *cpu;
	unsigned int slot;

	perfmon_set_layout(ctx, ctx->layout);
	down_write(&perfmon_turns_lock);
	for_each_in_area_resched(cpu, &ctx->cpus) {
		perfmon_on_cpu(cpu->number, reset_cpu, cpu);
		close_cpu(cpu, true);
		for_each_set_bit(slot, &cpu->used, PERFMON_MAX_EVENTS)
			if (cpu->counters[slot].seq == PERFMON_CLOSED)
				WRITE_ONCE(cpu->counters[slot].failed, false);
	}
	up_write(&perfmon_turns_lock);
	perfmon_counters_open(ctx, 0);
}

static void reopen(struct work_struct *work)
{
	struct perfmon_context *ctx;

	mutex_lock(&lp_mutex);
	list_for_each_entry(ctx, &perfmon_contexts, node)
		perfmon_counters_open(ctx, 0);
	mutex_unlock(&lp_mutex);
}

static DECLARE_WORK(reopen_work, reopen);

static void note_hotplug(void)
{
	struct perfmon_context *ctx;

	rcu_read_lock();
	local_irq_disable();
	list_for_each_entry_rcu(ctx, &perfmon_contexts, node)
		perfmon_update_here(ctx);
	__this_cpu_inc(perfmon_hotplug_seq);
	local_irq_enable();
	rcu_read_unlock();
}

static int cpu_comes(unsigned int number)
{
	note_hotplug();
	/* At high priority on the new CPU, the work runs before the tasks that move there. */
	queue_work_on(number, system_highpri_wq, &reopen_work);
	return 0;
}

static int cpu_goes(unsigned int number)
{
	note_hotplug();
	return 0;
}

int perfmon_counters_init(void)
{
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perfmon:online", cpu_comes,
					  cpu_goes);
	return lp_check_hotplug_state(hotplug_state);
}

void perfmon_counters_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	cancel_work_sync(&reopen_work);
}
