// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starts, stops and reads a context.  Nothing here sleeps.
 *
 * perf cannot group a kernel's counters, and sleeps to switch one on or off.  So
 * ours run all the time, and a start or stop only decides whether what they count
 * from then on is added up.  Each CPU takes that step for all of a context's
 * counters at once.
 */
#include <linux/math64.h>
#include <linux/sched/clock.h>

#include "readings.h"

static void check_health(struct perfmon_counter *counter)
{
	const struct perf_event *perf = counter->perf;

	switch (READ_ONCE(perf->state)) {
	case PERF_EVENT_STATE_ERROR:
		counter->failed = true;
		break;
	case PERF_EVENT_STATE_EXIT:
		/* This overwrites an error state, which then shows only as time off the PMU. */
		if (!counter->exited && perfmon_off_ns(perf) != counter->off_ns)
			counter->failed = true;
		counter->exited = true;
		break;
	default:
		break;
	}
}

/* Give perfmon_read_local() what it needs, after any change to a CPU's counters. */
void perfmon_publish(const struct perfmon_cpu *cpu)
{
	struct perfmon_local *locals = per_cpu_ptr(cpu->ctx->locals, cpu->number);
	unsigned int slot;

	for_each_set_bit(slot, &cpu->used, PERFMON_MAX_EVENTS) {
		const struct perfmon_counter *counter = &cpu->counters[slot];
		bool counts = cpu->running && !(cpu->shut & BIT(slot));

		locals[slot].offset = counter->count - counter->base;
		locals[slot].perf = counts && !counter->gap ? counter->perf : NULL;
	}
}

/* Bring a CPU's figures up to date, and have it follow the context's start or stop. */
void perfmon_update(struct perfmon_cpu *cpu)
{
	unsigned int seq = per_cpu(perfmon_hotplug_seq, cpu->number), slot;
	bool running = READ_ONCE(cpu->ctx->running);
	u64 raw[PERFMON_MAX_EVENTS];
	unsigned long flags;
	u64 now_ns, ns;

	powerpc_local_irq_pmu_save(flags);
	/* Read all counters first, so that they cover nearly the same instructions. */
	for_each_set_bit(slot, &cpu->used, PERFMON_MAX_EVENTS)
		raw[slot] = cpu->counters[slot].perf ? perfmon_raw(cpu->counters[slot].perf) : 0;

	now_ns = local_clock();
	/* A migration can set the clock back. */
	ns = cpu->running ? max_t(s64, now_ns - cpu->updated_ns, 0) : 0;
	cpu->updated_ns = now_ns;

	for_each_set_bit(slot, &cpu->used, PERFMON_MAX_EVENTS) {
		struct perfmon_counter *counter = &cpu->counters[slot];
		bool counts = cpu->running && !(cpu->shut & BIT(slot));

		if (counter->perf)
			check_health(counter);
		if (counter->seq == seq && !counter->exited) {
			counter->tally.enabled_ns += ns;
			if (counts && cpu->waiting & BIT(slot))
				counter->waiting_ns += ns;
			else if (counts && !counter->failed)
				counter->running_ns += ns;
		}
		if (counts)
			WRITE_ONCE(counter->count, counter->count + raw[slot] - counter->base);
		counter->base = raw[slot];
	}

	if (cpu->running != running) {
		cpu->running = running;
		cpu->epoch++;
	}
	perfmon_publish(cpu);
	powerpc_local_irq_pmu_restore(flags);
}

/* Call with preemption disabled. */
void perfmon_update_here(void *data)
{
	const struct perfmon_context *ctx = data;

	perfmon_update(perfmon_here(&ctx->cpus));
}

static bool can_wait(void)
{
	return in_task() && !irqs_disabled();
}

static void set_running(struct perfmon_context *ctx, bool running)
{
	if (running)
		WRITE_ONCE(ctx->has_run, true);
	WRITE_ONCE(ctx->running, running);
}

static int run(struct perfmon_context *ctx, bool running)
{
	if (!can_wait())
		return -EWOULDBLOCK;
	set_running(ctx, running);
	on_each_cpu(perfmon_update_here, ctx, true);
	return 0;
}

int perfmon_start(struct perfmon_context *ctx)
{
	return run(ctx, true);
}
EXPORT_SYMBOL_GPL(perfmon_start);

int perfmon_stop(struct perfmon_context *ctx)
{
	return run(ctx, false);
}
EXPORT_SYMBOL_GPL(perfmon_stop);

/* Sends the IPIs for a caller that cannot: an NMI, or a probe inside the IPI code. */
void perfmon_announce(struct irq_work *work)
{
	struct perfmon_context *ctx = container_of(work, struct perfmon_context, announce);
	unsigned long flags;
	unsigned int number;

	raw_spin_lock_irqsave(&ctx->announce_lock, flags);
	/* A csd that is still busy has yet to run, and will see the new state. */
	smp_mb();
	for_each_online_cpu(number) {
		struct perfmon_cpu *cpu = lp_area_of(&ctx->cpus, number);

		smp_call_function_single_async(number, &cpu->csd);
	}
	raw_spin_unlock_irqrestore(&ctx->announce_lock, flags);
}

static void run_nowait(struct perfmon_context *ctx, bool running)
{
	preempt_disable();
	set_running(ctx, running);
	/* Queue the work while this CPU is stopped, so that doing so is not counted. */
	if (running)
		irq_work_queue(&ctx->announce);
	perfmon_update_here(ctx);
	if (!running)
		irq_work_queue(&ctx->announce);
	preempt_enable();
}

void perfmon_start_nowait(struct perfmon_context *ctx)
{
	run_nowait(ctx, true);
}
EXPORT_SYMBOL_GPL(perfmon_start_nowait);

void perfmon_stop_nowait(struct perfmon_context *ctx)
{
	run_nowait(ctx, false);
}
EXPORT_SYMBOL_GPL(perfmon_stop_nowait);

static_assert(offsetof(struct perfmon_event, locals) == 0);

/* The slow path of perfmon_read_local(): the counter is stopped, or is not on the PMU. */
int __perfmon_read_idle(const struct perfmon_event *event, u64 *value)
{
	struct perfmon_cpu *cpu = perfmon_here(&event->ctx->cpus);
	struct perfmon_counter *counter = &cpu->counters[event->slot];

	if (!(cpu->used & BIT(event->slot)))
		return cpumask_test_cpu(cpu->number, &event->cpus) ? -EAGAIN : -ENXIO;
	if (counter->perf)
		check_health(counter);
	if (counter->failed || counter->gap)
		return -ENODATA;
	if (!counter->exited && counter->seq != raw_cpu_read(perfmon_hotplug_seq))
		return -EAGAIN;
	if (cpu->running && cpu->waiting & BIT(event->slot))
		return -EBUSY;

	*value = counter->count;
	if (cpu->running && counter->perf && !(cpu->shut & BIT(event->slot)))
		*value += perfmon_raw(counter->perf) - counter->base;
	return 0;
}
EXPORT_SYMBOL_GPL(__perfmon_read_idle);

int perfmon_read(const struct perfmon_event *event, u64 *value)
{
	const struct perfmon_counter *counter;
	unsigned int number;
	u64 sum = 0;

	if (!can_wait())
		return -EWOULDBLOCK;
	if (!READ_ONCE(lp_span.running))
		return -EAGAIN;

	on_each_cpu(perfmon_update_here, event->ctx, true);
	for_each_counter(counter, number, event) {
		if (READ_ONCE(counter->failed) || READ_ONCE(counter->gap))
			return -ENODATA;
		sum += READ_ONCE(counter->count);
	}
	*value = sum;
	return 0;
}
EXPORT_SYMBOL_GPL(perfmon_read);

/* @value * @part / @whole, to 32 bits of those two.  RHEL 8.6 exports no exact function. */
static u64 scale(u64 value, u64 part, u64 whole)
{
	int shift = max(fls64(part | whole) - 32, 0);

	return mul_u64_u32_div(value, part >> shift, max(whole >> shift, 1ULL));
}

int perfmon_read_scaled(const struct perfmon_event *event, u64 *value, unsigned int *permille)
{
	u64 count, running_us = 0, waiting_us = 0;
	const struct perfmon_counter *counter;
	int err = perfmon_read(event, &count);
	unsigned int number;

	if (err)
		return err;
	/* In nanoseconds, the times of 2,048 CPUs would overflow within four months. */
	for_each_counter(counter, number, event) {
		running_us += DIV_ROUND_UP(READ_ONCE(counter->running_ns), NSEC_PER_USEC);
		waiting_us += DIV_ROUND_UP(READ_ONCE(counter->waiting_ns), NSEC_PER_USEC);
	}
	if (waiting_us && !running_us)
		return -EBUSY;
	*value = count + (waiting_us ? scale(count, waiting_us, running_us) : 0);
	*permille = waiting_us ? scale(1000, running_us, running_us + waiting_us) : 1000;
	return 0;
}
EXPORT_SYMBOL_GPL(perfmon_read_scaled);

void perfmon_event_losses(const struct perfmon_event *event, u128 *losses, bool may_sleep)
{
	const struct perfmon_counter *counter;
	unsigned int number;

	losses[PERFMON_LOST_SYMBOL] += event->profile.unnamed;
	for_each_counter(counter, number, event) {
		losses[PERFMON_LOST_COUNTERS] += READ_ONCE(counter->failed);
		losses[PERFMON_LOST_THROTTLED] += READ_ONCE(counter->tally.throttled);
		losses[PERFMON_LOST_DEFERRED] += READ_ONCE(counter->tally.dropped);
		if (may_sleep)
			cond_resched();
	}
}

void perfmon_read_losses(const struct perfmon_event *event, u64 *dropped, u64 *throttled)
{
	u128 losses[PERFMON_LOSSES] = { };

	perfmon_event_losses(event, losses, false);
	*dropped = losses[PERFMON_LOST_DEFERRED];
	*throttled = losses[PERFMON_LOST_THROTTLED];
}
EXPORT_SYMBOL_GPL(perfmon_read_losses);
