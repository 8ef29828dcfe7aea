// SPDX-License-Identifier: GPL-2.0-only
/*
 * Regions: what the counters of a CPU advance by between two points in the code.
 *
 * The first reading travels in the caller's mark, so passages nest and recurse
 * freely.  The difference belongs to the task only if that kept its CPU all along.
 */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "lib/helpers.h"
#include "state.h"

#define CALIBRATION_PASSES 8

/* This CPU's state, if the region is being measured here. */
static __always_inline struct perfmon_cpu *measuring_cpu(const struct perfmon_region *region)
{
	struct perfmon_cpu *cpu = READ_ONCE(*raw_cpu_ptr(region->cpus));

	return likely(cpu && (cpu->running || region->always)) ? cpu : NULL;
}

/* Return: a bit for each counter that gave a reading. */
static __always_inline unsigned long read_counters(const struct perfmon_cpu *cpu, u64 *raw)
{
	unsigned long valid = 0;

	for (unsigned long left = cpu->used; left; left &= left - 1) {
		unsigned int slot = __ffs(left);
		struct perf_event *perf = cpu->counters[slot].perf;

		if (unlikely(!perf || perf->state < PERF_EVENT_STATE_INACTIVE ||
			     perfmon_is_throttled(perf)))
			continue;
		raw[slot] = perfmon_raw(perf);
		valid |= BIT(slot);
	}
	return valid;
}

void notrace perfmon_region_begin(struct perfmon_region *region, struct perfmon_mark *mark)
{
	struct perfmon_cpu *cpu;
	unsigned long flags;

	powerpc_local_irq_pmu_save(flags);
	cpu = measuring_cpu(region);
	mark->switches = lp_task_switches();
	/* A CPU that has counters has an epoch above 0. */
	mark->epoch = cpu ? cpu->epoch : 0;
	mark->valid = cpu ? read_counters(cpu, mark->raw) : 0;
	powerpc_local_irq_pmu_restore(flags);
}
EXPORT_SYMBOL_GPL(perfmon_region_begin);

static __always_inline void account(struct perfmon_region_cpu *figures,
				    const struct perfmon_cpu *cpu, bool measuring,
				    const struct perfmon_mark *mark)
{
	u64 raw[PERFMON_MAX_EVENTS];
	unsigned long valid = 0;

	if (unlikely(mark->switches != lp_task_switches()))
		figures->switched++;
	else if (unlikely(mark->epoch != cpu->epoch || !measuring))
		figures->restarted++;
	else
		valid = read_counters(cpu, raw) & mark->valid;

	for (unsigned long left = cpu->used; left; left &= left - 1) {
		unsigned int slot = __ffs(left);
		const struct task_struct *task = cpu->ctx->events[slot]->task;
		struct perfmon_passages *passages = &figures->events[slot];

		/* An event with pid= knows nothing of other tasks' passages. */
		if (unlikely(task) && task != current)
			continue;
		if (likely(valid & BIT(slot))) {
			passages->calls++;
			passages->count += raw[slot] - mark->raw[slot];
		} else {
			passages->lost++;
		}
	}
}

void notrace perfmon_region_end(struct perfmon_region *region, const struct perfmon_mark *mark)
{
	struct perfmon_cpu *cpu;
	unsigned long flags;
	bool measuring;

	powerpc_local_irq_pmu_save(flags);
	cpu = READ_ONCE(*raw_cpu_ptr(region->cpus));
	measuring = measuring_cpu(region) && READ_ONCE(perfmon_span.running);
	if (likely(cpu && (measuring || mark->valid)))
		account(raw_cpu_ptr(region->figures), cpu, measuring, mark);
	else if (mark->valid)
		/* It has moved to a CPU that none of the events is for. */
		raw_cpu_ptr(region->figures)->switched++;
	powerpc_local_irq_pmu_restore(flags);
}
EXPORT_SYMBOL_GPL(perfmon_region_end);

/* A region that is in no table yet, or NULL. */
struct perfmon_region *perfmon_region_alloc(struct perfmon_context *ctx, const char *name)
{
	size_t size = strlen(name) + 1;
	struct perfmon_region *region;

	region = kzalloc(struct_size(region, name, size), GFP_KERNEL | __GFP_NOWARN);
	if (!region)
		return NULL;
	region->figures = alloc_percpu_gfp(struct perfmon_region_cpu, GFP_KERNEL | __GFP_NOWARN);
	if (!region->figures) {
		kfree(region);
		return NULL;
	}
	region->cpus = ctx->cpus;
	region->since_tb = mftb();
	INIT_LIST_HEAD(&region->node);
	memcpy(region->name, name, size);
	return region;
}

void perfmon_region_free(struct perfmon_region *region)
{
	list_del(&region->node);
	free_percpu(region->figures);
	kfree(region);
}

void perfmon_region_losses(const struct perfmon_region *region, u64 *losses)
{
	unsigned int number;

	losses[PERFMON_LOST_MISSED] += region->missed;
	for_each_possible_cpu(number) {
		const struct perfmon_region_cpu *figures = per_cpu_ptr(region->figures, number);

		losses[PERFMON_LOST_SWITCHED] += READ_ONCE(figures->switched);
		losses[PERFMON_LOST_RESTARTED] += READ_ONCE(figures->restarted);
	}
}

/* Free a region that has been in the table; info goes on counting its losses. */
void perfmon_region_remove(struct perfmon_region *region)
{
	perfmon_region_losses(region, perfmon_past_losses);
	perfmon_region_free(region);
}

static int add_region(struct perfmon_context *ctx, const char *name, struct perfmon_region **new)
{
	struct perfmon_region *region;

	list_for_each_entry(region, &ctx->regions, node)
		if (!strcmp(region->name, name))
			return perfmon_fail(-EEXIST, "region \"%s\" exists already", name);
	*new = perfmon_region_alloc(ctx, name);
	if (!*new)
		return perfmon_no_memory("a region");
	list_add_tail(&(*new)->node, &ctx->regions);
	if (list_is_singular(&ctx->regions))
		perfmon_regions_calibrate(ctx);
	return 0;
}

struct perfmon_region *perfmon_create_region(struct perfmon_context *ctx, const char *name)
{
	struct perfmon_region *region = NULL;
	int err;

	mutex_lock(&perfmon_mutex);
	err = perfmon_check_name("region", name) ?: add_region(ctx, name, &region);
	perfmon_unlock(ctx, err);
	return err ? ERR_PTR(err) : region;
}
EXPORT_SYMBOL_GPL(perfmon_create_region);

/* Zero the figures of a slot that no CPU uses. */
void perfmon_regions_forget(struct perfmon_context *ctx, unsigned int slot)
{
	struct perfmon_region *region;
	unsigned int number;

	list_for_each_entry(region, &ctx->regions, node)
		for_each_possible_cpu(number)
			per_cpu_ptr(region->figures, number)->events[slot] =
				(struct perfmon_passages){ };
}

static void zero_figures(void *figures)
{
	unsigned long flags;

	powerpc_local_irq_pmu_save(flags);
	memset(figures, 0, sizeof(struct perfmon_region_cpu));
	powerpc_local_irq_pmu_restore(flags);
}

void perfmon_regions_reset(struct perfmon_context *ctx)
{
	struct perfmon_region *region;
	unsigned int number;

	list_for_each_entry(region, &ctx->regions, node) {
		region->missed = 0;
		for_each_possible_cpu(number)
			perfmon_on_cpu(number, zero_figures, per_cpu_ptr(region->figures, number));
	}
}

struct calibration {
	struct perfmon_event *event;
	struct perfmon_region *region;
	void (*pass)(struct perfmon_region *region);
};

/* Bound to a CPU.  The cheapest pass is the one that nothing disturbed. */
static int calibrate_here(void *data)
{
	const struct calibration *c = data;
	struct perfmon_passages *passages;

	passages = &raw_cpu_ptr(c->region->figures)->events[c->event->slot];
	for (int i = 0; i < CALIBRATION_PASSES; i++) {
		*passages = (struct perfmon_passages){ };
		c->pass(c->region);
		if (passages->calls == 1)
			c->event->overhead = min(c->event->overhead, passages->count);
	}
	return 0;
}

/**
 * perfmon_calibrate() - find what each event counts in a passage that does nothing
 * @ctx: whose events get their overhead
 * @region: which is in no table; NULL, for want of memory, makes the overheads unknown
 * @pass: goes through @region once
 */
void perfmon_calibrate(struct perfmon_context *ctx, struct perfmon_region *region,
		       void (*pass)(struct perfmon_region *region))
{
	for (int slot = 0; slot < PERFMON_MAX_EVENTS; slot++) {
		struct calibration calibration = { ctx->events[slot], region, pass };
		unsigned int number;

		if (!calibration.event)
			continue;
		calibration.event->overhead = PERFMON_UNKNOWN;
		/* Another task's counter does not see us. */
		if (!region || calibration.event->task)
			continue;
		region->always = true;
		cpus_read_lock();
		for_each_online_cpu(number) {
			if (perfmon_counter_of(calibration.event, number)) {
				smp_call_on_cpu(number, calibrate_here, &calibration, false);
				break;
			}
		}
		cpus_read_unlock();
	}
}

static void empty_passage(struct perfmon_region *region)
{
	struct perfmon_mark mark;

	perfmon_region_begin(region, &mark);
	perfmon_region_end(region, &mark);
}

void perfmon_regions_calibrate(struct perfmon_context *ctx)
{
	struct perfmon_region *region;

	if (list_empty(&ctx->regions) || !perfmon_span.running)
		return;
	if (ctx == perfmon_default) {
		perfmon_functions_calibrate();
		return;
	}
	region = perfmon_region_alloc(ctx, "");
	perfmon_calibrate(ctx, region, empty_passage);
	if (region)
		perfmon_region_free(region);
}

static void show_row(struct seq_file *m, const struct perfmon_region *region,
		     const struct perfmon_event *event)
{
	struct perfmon_passages sum = { .lost = region->missed };
	unsigned int number;

	for_each_possible_cpu(number) {
		const struct perfmon_passages *passages =
			&per_cpu_ptr(region->figures, number)->events[event->slot];

		sum.calls += READ_ONCE(passages->calls);
		sum.count += READ_ONCE(passages->count);
		sum.lost += READ_ONCE(passages->lost);
	}
	lp_put_text(m, region->name);
	lp_put_text(m, event->string);
	lp_put_sum(m, sum.calls);
	lp_put_known(m, sum.calls || !sum.lost, sum.count);
	lp_put_text(m, event->ctx->name);
	lp_put_sum(m, sum.lost);
	lp_put_known(m, event->overhead != PERFMON_UNKNOWN, event->overhead);
	lp_put_sum(m, max(region->since_tb, event->since_tb));
	lp_end_row(m);
}

int perfmon_show_regions(struct seq_file *m)
{
	struct perfmon_context *ctx;
	struct perfmon_region *region;

	perfmon_functions_poll();
	list_for_each_entry(ctx, &perfmon_contexts, node)
		list_for_each_entry(region, &ctx->regions, node)
			for (int slot = 0; slot < PERFMON_MAX_EVENTS; slot++)
				if (ctx->events[slot])
					show_row(m, region, ctx->events[slot]);
	return 0;
}
