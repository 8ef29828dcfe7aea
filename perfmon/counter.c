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
#include "names.h"
#include "readings.h"
#include "sampler.h"

/* The seq of a counter that was closed on purpose. */
#define CLOSED UINT_MAX

static int hotplug_state;

/* Counters that a task passes to their CPU, or takes from it, in one IPI. */
struct handover {
	struct perfmon_cpu *cpu;
	unsigned long slots;
	unsigned int seq;
	struct perf_event *perf[PERFMON_MAX_EVENTS];	/* an ERR_PTR() if it was not opened */
};

static void install(void *data)
{
	struct handover *new = data;
	struct perfmon_cpu *cpu = new->cpu;
	unsigned int slot;

	perfmon_update(cpu);
	for_each_set_bit(slot, &new->slots, PERFMON_MAX_EVENTS) {
		struct perfmon_counter *counter = &cpu->counters[slot];
		struct perf_event *perf = new->perf[slot];

		counter->seq = new->seq;
		if (IS_ERR(perf)) {
			counter->exited = PTR_ERR(perf) == -ESRCH;
			counter->failed = !counter->exited;
			continue;
		}
		counter->perf = perf;
		counter->off_ns = perfmon_off_ns(perf);
		counter->base = perfmon_raw(perf);
	}
	WRITE_ONCE(cpu->used, cpu->used | new->slots);
	cpu->epoch++;
	perfmon_publish(cpu);
}

static void uninstall(void *data)
{
	struct handover *old = data;
	struct perfmon_cpu *cpu = old->cpu;
	unsigned int slot;

	perfmon_update(cpu);
	for_each_set_bit(slot, &old->slots, PERFMON_MAX_EVENTS) {
		struct perfmon_counter *counter = &cpu->counters[slot];

		old->perf[slot] = counter->perf;
		counter->perf = NULL;
		counter->base = 0;
		counter->seq = CLOSED;
	}
	cpu->epoch++;
	perfmon_publish(cpu);
}

static void release(const struct handover *handover)
{
	for (int slot = 0; slot < PERFMON_MAX_EVENTS; slot++)
		if (!IS_ERR_OR_NULL(handover->perf[slot]))
			perf_event_release_kernel(handover->perf[slot]);
}

static bool is_wanted(const struct perfmon_event *event)
{
	return lp_span.running && !event->parked;
}

static void close_cpu(struct perfmon_cpu *cpu, bool failed_too)
{
	unsigned int seq = READ_ONCE(per_cpu(perfmon_hotplug_seq, cpu->number)), slot;
	struct handover old = { .cpu = cpu };

	for_each_set_bit(slot, &cpu->used, PERFMON_MAX_EVENTS) {
		const struct perfmon_counter *counter = &cpu->counters[slot];

		if (counter->seq == CLOSED)
			continue;
		if (counter->seq != seq || !is_wanted(cpu->ctx->events[slot]) ||
		    (failed_too && counter->failed))
			old.slots |= BIT(slot);
	}
	if (old.slots) {
		perfmon_on_cpu(cpu->number, uninstall, &old);
		release(&old);
	}
}

/* Close the counters that are no longer wanted, and those that perf has dropped. */
void perfmon_counters_close(struct perfmon_context *ctx)
{
	struct perfmon_cpu *cpu;

	for_each_in_area(cpu, &ctx->cpus)
		close_cpu(cpu, false);
}

static struct perf_event *open_counter(struct perfmon_event *event, struct perfmon_cpu *cpu)
{
	struct perfmon_counter *counter = &cpu->counters[event->slot];
	const struct perfmon_spec *spec = &event->spec;
	struct perf_event_attr attr = {
		.type = spec->type,
		.size = sizeof(attr),
		.config = spec->config,
		.sample_period = spec->period ?: spec->freq,
		.freq = !!spec->freq,
		/* A pinned event is never multiplexed, so its count is exact or an error. */
		.pinned = true,
		.exclude_user = !(spec->domains & PERFMON_USER),
		.exclude_kernel = !(spec->domains & PERFMON_KERNEL),
		.exclude_hv = !(spec->domains & PERFMON_HV),
	};
	perf_overflow_handler_t handler;
	struct perf_event *perf;

	if (perfmon_is_sampling(event) && !counter->sampler) {
		counter->sampler = perfmon_sampler_create(event, cpu);
		if (!counter->sampler)
			return ERR_PTR(-ENOMEM);
	}
	handler = counter->sampler ? counter->sampler->overflow : NULL;
	perf = perf_event_create_kernel_counter(&attr, cpu->number, event->task, handler,
						counter->sampler);
	if (!IS_ERR(perf) && READ_ONCE(perf->state) == PERF_EVENT_STATE_ERROR) {
		perf_event_release_kernel(perf);
		return ERR_PTR(-EBUSY);
	}
	return perf;
}

static int explain(const struct perfmon_event *event, unsigned int number, int err)
{
	const char *why;

	switch (err) {
	case -EBUSY:
		why = "no free counter can count it; perf or other events hold them";
		break;
	case -ENOMEM:
		why = "out of memory";
		break;
	case -ENOENT:
	case -EOPNOTSUPP:
		why = perfmon_pmu_name() ? "this PMU does not have it" : "this machine has no PMU";
		err = -EOPNOTSUPP;
		break;
	default:
		why = "the PMU rejects its code or modifiers";
	}
	return perfmon_fail(err, "event \"%s\": CPU %u: %s", event->string, number, why);
}

static bool lacks_counter(const struct perfmon_event *event, unsigned int number)
{
	const struct perfmon_counter *counter = perfmon_counter_of(event, number);

	if (!is_wanted(event) || !cpumask_test_cpu(number, &event->cpus))
		return false;
	return !counter || (counter->seq == CLOSED && !counter->exited);
}

static int open_cpu(struct perfmon_context *ctx, unsigned int number, unsigned long needed)
{
	struct handover new = {
		.cpu = lp_area_of(&ctx->cpus, number),
		.seq = READ_ONCE(per_cpu(perfmon_hotplug_seq, number)),
	};
	struct perfmon_event *event;

	if (!(new.seq & 1))
		return 0;
	for_each_event(event, ctx) {
		unsigned int slot = event->slot;
		int err;

		if (!lacks_counter(event, number))
			continue;
		/* A counter that has failed stays so until a reset, and is not opened. */
		new.perf[slot] = new.cpu->counters[slot].failed ? ERR_PTR(-ENODATA) :
								  open_counter(event, new.cpu);
		err = PTR_ERR_OR_ZERO(new.perf[slot]);
		/* The CPU has gone offline meanwhile.  A PMU's own -ENODEV is a failure. */
		if (err == -ENODEV && new.seq != READ_ONCE(per_cpu(perfmon_hotplug_seq, number)))
			continue;
		if (err && err != -ESRCH && err != -ENODATA) {
			err = explain(event, number, err);
			if (needed & BIT(slot)) {
				release(&new);
				return err;
			}
		}
		new.slots |= BIT(slot);
	}
	if (new.slots)
		perfmon_on_cpu(number, install, &new);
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
	int err = 0;

	perfmon_counters_close(ctx);
	for_each_cpu(number, &ctx->cpus.cpus)
		err = err ?: open_cpu(ctx, number, needed);
	return err;
}

static void forget(void *data)
{
	const struct handover *old = data;

	WRITE_ONCE(old->cpu->used, old->cpu->used & ~old->slots);
	old->cpu->epoch++;
}

/* Clear the slots of events whose counters are closed, for other events to use. */
void perfmon_counters_forget(struct perfmon_context *ctx, unsigned long slots)
{
	unsigned int number, slot;

	for_each_cpu(number, &ctx->cpus.cpus) {
		struct handover old = { .cpu = lp_area_of(&ctx->cpus, number), .slots = slots };

		perfmon_on_cpu(number, forget, &old);
		for_each_set_bit(slot, &slots, PERFMON_MAX_EVENTS) {
			perfmon_sampler_free(old.cpu->counters[slot].sampler);
			memset(&old.cpu->counters[slot], 0, sizeof(old.cpu->counters[slot]));
		}
	}
}

static void reset_cpu(void *data)
{
	struct perfmon_cpu *cpu = data;
	unsigned int slot;

	perfmon_update(cpu);
	for_each_set_bit(slot, &cpu->used, PERFMON_MAX_EVENTS) {
		struct perfmon_counter *counter = &cpu->counters[slot];

		counter->reset_count = counter->count;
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

	for_each_in_area(cpu, &ctx->cpus) {
		perfmon_on_cpu(cpu->number, reset_cpu, cpu);
		close_cpu(cpu, true);
		for_each_set_bit(slot, &cpu->used, PERFMON_MAX_EVENTS)
			if (cpu->counters[slot].seq == CLOSED)
				WRITE_ONCE(cpu->counters[slot].failed, false);
	}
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
