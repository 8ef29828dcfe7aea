// SPDX-License-Identifier: GPL-2.0-only
/*
 * Regions: what the counters of a CPU advance by between two points in the code.
 *
 * The first reading travels in the caller's mark, so passages nest and recurse
 * freely.  The difference belongs to the task only if that kept its CPU all along.
 * A mark may be dropped, so nothing can follow its task; call.c does that for functions.
 */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "lib/helpers.h"
#include "region.h"
#include "turns.h"

#define CALIBRATION_PASSES 8

static __always_inline bool is_measured(const struct perfmon_region *region,
					const struct perfmon_cpu *cpu)
{
	return likely(cpu->used && (cpu->running || region->always));
}

/* Return: a bit for each counter that gave a reading. */
static __always_inline unsigned long read_counters(const struct perfmon_cpu *cpu, u64 *raw)
{
	unsigned long valid = 0;

	for (unsigned long left = cpu->used; left; left &= left - 1) {
		unsigned int slot = __ffs(left);
		struct perf_event *perf = cpu->counters[slot].perf;

		if (unlikely(!perfmon_is_usable(perf)))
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
	cpu = region->cpus[raw_smp_processor_id()];
	mark->switches = lp_task_switches();
	if (is_measured(region, cpu)) {
		mark->epoch = cpu->epoch;
		mark->valid = read_counters(cpu, mark->raw);
	} else {
		mark->epoch = 0;
		mark->valid = 0;
	}
	powerpc_local_irq_pmu_restore(flags);
}
EXPORT_SYMBOL_GPL(perfmon_region_begin);

static __always_inline void account(struct perfmon_region_cpu *figures,
				    const struct perfmon_cpu *cpu, bool measuring,
				    unsigned long shut, const struct perfmon_mark *mark)
{
	u64 raw[PERFMON_MAX_EVENTS];
	unsigned long valid = 0;

	if (unlikely(mark->switches != lp_task_switches()))
		figures->switched++;
	else if (unlikely(mark->epoch != cpu->epoch || !measuring))
		figures->restarted++;
	else
		valid = read_counters(cpu, raw) & mark->valid;

	for (unsigned long left = cpu->used & ~shut; left; left &= left - 1) {
		unsigned int slot = __ffs(left);
		const struct task_struct *task = cpu->ctx->events[slot]->task;
		struct perfmon_passages *passages = &figures->events[slot];

		/* An event with pid= does not count other tasks, so skip their passages. */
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
	cpu = region->cpus[raw_smp_processor_id()];
	measuring = is_measured(region, cpu) && READ_ONCE(lp_span.running);
	if (likely(measuring || mark->valid))
		account(perfmon_here(&region->figures), cpu, measuring,
			region->always ? 0 : cpu->shut, mark);
	powerpc_local_irq_pmu_restore(flags);
}
EXPORT_SYMBOL_GPL(perfmon_region_end);

/* Return: a region that is not yet on its context's list, or NULL without memory. */
struct perfmon_region *perfmon_region_alloc(struct perfmon_context *ctx, const char *name)
{
	size_t size = strlen(name) + 1;
	struct perfmon_region *region;

	region = kzalloc(struct_size(region, name, size), GFP_KERNEL | __GFP_NOWARN);
	if (!region)
		return NULL;
	region->figures.what = "a region";
	region->figures.bytes = sizeof(struct perfmon_region_cpu);
	if (lp_area_alloc(&region->figures)) {
		kfree(region);
		return NULL;
	}
	region->cpus = ctx->cpus.memory;
	region->since_tb = mftb();
	INIT_LIST_HEAD(&region->node);
	memcpy(region->name, name, size);
	return region;
}

int perfmon_region_add_timing(struct perfmon_region *region)
{
	region->timing.what = "a function";
	region->timing.bytes = sizeof(struct perfmon_timing_cpu);
	return lp_area_alloc(&region->timing);
}

void perfmon_region_free(struct perfmon_region *region)
{
	list_del(&region->node);
	lp_area_free(&region->timing);
	lp_area_free(&region->figures);
	kfree(region);
}

void perfmon_region_losses(const struct perfmon_region *region, u128 *losses)
{
	const struct perfmon_region_cpu *figures;

	losses[PERFMON_LOST_MISSED] += region->missed;
	for_each_in_area_resched(figures, &region->figures) {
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

	mutex_lock(&lp_mutex);
	err = perfmon_check_name("region", name) ?: add_region(ctx, name, &region);
	perfmon_unlock(ctx, err);
	return err ? ERR_PTR(err) : region;
}
EXPORT_SYMBOL_GPL(perfmon_create_region);

/* Zero the figures of a slot that no CPU uses. */
void perfmon_regions_forget(struct perfmon_context *ctx, unsigned int slot)
{
	struct perfmon_region_cpu *figures;
	struct perfmon_timing_cpu *timing;
	struct perfmon_region *region;

	list_for_each_entry(region, &ctx->regions, node) {
		for_each_in_area_resched(figures, &region->figures)
			figures->events[slot] = (struct perfmon_passages){ };
		for_each_in_area_resched(timing, &region->timing)
			timing->events[slot] = (struct perfmon_times){ };
	}
}

struct zeroing {
	struct perfmon_region *region;
	unsigned int number;
};

static void zero_figures(void *data)
{
	const struct zeroing *z = data;

	memset(lp_area_of(&z->region->figures, z->number), 0, z->region->figures.bytes);
	if (cpumask_test_cpu(z->number, &z->region->timing.cpus))
		memset(lp_area_of(&z->region->timing, z->number), 0, z->region->timing.bytes);
}

void perfmon_regions_reset(struct perfmon_context *ctx)
{
	struct perfmon_region *region;
	unsigned int number;

	list_for_each_entry(region, &ctx->regions, node) {
		region->missed = 0;
		for_each_cpu(number, &region->figures.cpus)
			perfmon_on_cpu(number, zero_figures, &(struct zeroing){ region, number });
	}
}

struct calibration {
	struct perfmon_event *event;
	struct perfmon_region *region;
	void (*pass)(struct perfmon_region *region);
};

/* Runs bound to one CPU.  The pass that counts least is the one that nothing disturbed. */
static int calibrate_here(void *data)
{
	const struct calibration *c = data;
	struct perfmon_region_cpu *figures = perfmon_here(&c->region->figures);
	struct perfmon_passages *passages = &figures->events[c->event->slot];
	const struct perfmon_cpu *cpu = perfmon_here(&c->event->ctx->cpus);

	for (int i = 0; i < CALIBRATION_PASSES; i++) {
		unsigned long epoch = READ_ONCE(cpu->epoch);

		*passages = (struct perfmon_passages){ };
		c->pass(c->region);
		if (passages->calls == 1 && !(READ_ONCE(cpu->waiting) & BIT(c->event->slot)) &&
		    epoch == READ_ONCE(cpu->epoch))
			c->event->overhead = min(c->event->overhead, passages->count);
	}
	return 0;
}

/* Return: the CPU on which it was tried, or nr_cpu_ids. */
static unsigned int calibrate_once(struct calibration *c)
{
	unsigned int number;

	cpus_read_lock();
	for_each_online_cpu(number) {
		if (perfmon_counter_of(c->event, number)) {
			smp_call_on_cpu(number, calibrate_here, c, false);
			break;
		}
	}
	cpus_read_unlock();
	return number;
}

/**
 * perfmon_calibrate() - find what each event counts in a passage that does nothing
 * @ctx: the context whose events get their overhead
 * @region: a region that is not on the list of @ctx; NULL makes the overheads unknown
 * @pass: goes through @region once
 */
void perfmon_calibrate(struct perfmon_context *ctx, struct perfmon_region *region,
		       void (*pass)(struct perfmon_region *region))
{
	struct perfmon_event *event;
	unsigned int number;

	for_each_event(event, ctx) {
		struct calibration calibration = { event, region, pass };

		event->overhead = PERFMON_UNKNOWN;
		/* An event with pid= does not count the worker that calibrates. */
		if (!region || event->task)
			continue;
		region->always = true;
		for (int turn = 0; turn < PERFMON_MAX_EVENTS; turn++) {
			number = calibrate_once(&calibration);
			if (!event->takes_turns || event->overhead != PERFMON_UNKNOWN ||
			    number >= nr_cpu_ids)
				break;
			perfmon_turns_advance(number);
		}
	}
}

static void empty_passage(struct perfmon_region *region)
{
	struct perfmon_mark mark;

	perfmon_region_begin(region, &mark);
	perfmon_region_end(region, &mark);
}

/* For regions made by perfmon_create_region().  Probed functions cost more: see function.c. */
void perfmon_regions_calibrate(struct perfmon_context *ctx)
{
	struct perfmon_region *region;

	if (list_empty(&ctx->regions) || !lp_span.running)
		return;
	region = perfmon_region_alloc(ctx, "");
	perfmon_calibrate(ctx, region, empty_passage);
	if (region)
		perfmon_region_free(region);
}
