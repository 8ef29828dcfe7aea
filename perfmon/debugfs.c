// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files of perfmon/ and their columns.  Both are public interface: a new
 * column goes at the end.
 */
#include "lib/bolt.h"
#include "attribution.h"
#include "code.h"
#include "debugfs.h"
#include "function.h"
#include "names.h"
#include "readings.h"
#include "region.h"
#include "sampler.h"
#include "scope.h"
#include "turns.h"

static const char *const loss_keys[PERFMON_LOSSES] = {
	[PERFMON_LOST_COUNTERS]		= "lost.counters",
	[PERFMON_LOST_THROTTLED]	= "lost.throttled",
	[PERFMON_LOST_DEFERRED]		= "lost.samples_deferred",
	[PERFMON_LOST_SYMBOL]		= "lost.samples_unnamed",
	[PERFMON_LOST_SWITCHED]		= "lost.region_switched",
	[PERFMON_LOST_RESTARTED]	= "lost.region_restarted",
	[PERFMON_LOST_MISSED]		= "lost.function_missed",
};

/* The recorder reads all the time, and must not wake every CPU for a context without events. */
static void update(struct perfmon_context *ctx)
{
	if (perfmon_next_event(ctx, &(int) { -1 }))
		lp_on_each_cpu(perfmon_update_here, ctx);
}

/* Add a context's losses to @losses.  Return: its memory, less its areas. */
static size_t sum_context(struct perfmon_context *ctx, u128 *losses)
{
	size_t bytes = sizeof(*ctx);
	const struct perfmon_counter *counter;
	struct perfmon_region *region;
	struct perfmon_event *event;
	unsigned int number;

	update(ctx);
	for_each_event(event, ctx) {
		perfmon_event_losses(event, losses, true);
		bytes += event->profile.bytes;
		for_each_counter(counter, number, event) {
			bytes += perfmon_sampler_bytes(counter->sampler) +
				 (counter->perf ? sizeof(struct perf_event) : 0);
			cond_resched();
		}
	}
	list_for_each_entry(region, &ctx->regions, node)
		perfmon_region_losses(region, losses);
	return bytes;
}

static int show_info(struct seq_file *m)
{
	size_t bytes = perfmon_functions_bytes() + perfmon_scopes_bytes();
	struct perfmon_context *ctx;
	u128 losses[PERFMON_LOSSES];

	perfmon_profiles_collect();
	perfmon_functions_poll();
	memcpy(losses, perfmon_past_losses, sizeof(losses));
	list_for_each_entry(ctx, &perfmon_contexts, node)
		bytes += sum_context(ctx, losses);

	lp_info_common(m, bytes + lp_ledger_bytes(&perfmon_ledger));
	perfmon_attribution_info(m);
	if (perfmon_pmu_name())
		lp_info_text(m, "pmu", perfmon_pmu_name());
	lp_info_source(m, "source.pmu", perfmon_pmu_name() ? NULL :
		       "the kernel has no driver for this PMU; only software events work");
	perfmon_functions_info(m);
	lp_info_text(m, "check.bolting", lp_faults_make_hcalls() ?
		     "the overflow handler and the probes' guard are bolted into the hash table" :
		     "not needed: page faults make no hcalls here");
	lp_info_text(m, "check.event_names", perfmon_has_native_names() ?
		     "taken from the PMU's driver" : "no PMU driver lists any");
	lp_info_u64(m, "turn_ms", PERFMON_TURN_MS);
	lp_info_u64(m, "limit.events", PERFMON_MAX_EVENTS);
	lp_info_u64(m, "limit.symbols", PERFMON_MAX_SYMBOLS);
	lp_info_u64(m, "limit.deferred", PERFMON_DEFERRED);
	for (int i = 0; i < PERFMON_LOSSES; i++)
		lp_info_u64(m, loss_keys[i], losses[i]);
	if (*perfmon_error)
		lp_info_text(m, "last_error", perfmon_error);
	return 0;
}

static const char *state_of(const struct perfmon_context *ctx,
			    const struct perfmon_counter *counter, unsigned int number)
{
	if (READ_ONCE(counter->failed))
		return "failed";
	if (READ_ONCE(counter->exited))
		return "exited";
	if (!lp_span.running)
		return "disabled";
	if (counter->seq != READ_ONCE(per_cpu(perfmon_hotplug_seq, number)))
		return "offline";
	return READ_ONCE(ctx->running) ? "counting" : "stopped";
}

static void show_counter(struct seq_file *m, const struct perfmon_event *event,
			 const struct perfmon_counter *counter, unsigned int number)
{
	bool sampling = perfmon_is_sampling(event);

	lp_put_text(m, event->ctx->name);
	lp_put_text(m, event->string);
	lp_put_sum(m, number);
	lp_put_known(m, !READ_ONCE(counter->failed),
		     READ_ONCE(counter->count) - counter->reset_count);
	lp_put_sum(m, READ_ONCE(counter->tally.enabled_ns));
	lp_put_sum(m, READ_ONCE(counter->running_ns) - counter->reset_running_ns);
	lp_put_word(m, state_of(event->ctx, counter, number));
	lp_put_known(m, sampling, READ_ONCE(counter->tally.samples));
	lp_put_known(m, sampling, READ_ONCE(counter->tally.dropped));
	lp_put_known(m, sampling, READ_ONCE(counter->tally.throttled));
	lp_put_sum(m, event->since_tb);
	lp_put_sum(m, READ_ONCE(counter->waiting_ns) - counter->reset_waiting_ns);
	lp_put_known(m, event->code, event->code);
	lp_put_word(m, event->scope ? NULL : perfmon_counted_as(event->spec.code, event->code));
	lp_put_known(m, event->group, event->group);
	lp_end_row(m);
	cond_resched();
}

static int show_counters(struct seq_file *m)
{
	const struct perfmon_counter *counter;
	struct perfmon_context *ctx;
	struct perfmon_event *event;
	unsigned int number;

	/* A change of turns in between would give the events of a group different times. */
	down_write(&perfmon_turns_lock);
	list_for_each_entry(ctx, &perfmon_contexts, node) {
		update(ctx);
		for_each_event(event, ctx)
			for_each_counter(counter, number, event)
				show_counter(m, event, counter, number);
	}
	up_write(&perfmon_turns_lock);
	return 0;
}

static void show_times(struct seq_file *m, const struct perfmon_region *region, unsigned int slot)
{
	u128 wall_tb = 0, cpu_tb = 0, waiting_tb = 0;
	const struct perfmon_timing_cpu *timing;
	bool is_timed = region->timing.bytes;

	for_each_in_area_resched(timing, &region->timing) {
		wall_tb += READ_ONCE(timing->events[slot].wall_tb);
		waiting_tb += READ_ONCE(timing->events[slot].waiting_tb);
		cpu_tb += READ_ONCE(timing->events[slot].cpu_tb);
	}
	lp_put_known(m, is_timed, wall_tb);
	lp_put_known(m, is_timed, cpu_tb);
	lp_put_known(m, is_timed, waiting_tb);
}

static void show_region(struct seq_file *m, const struct perfmon_region *region,
			const struct perfmon_event *event)
{
	u128 calls = 0, count = 0, lost = region->missed;
	const struct perfmon_region_cpu *figures;

	for_each_in_area_resched(figures, &region->figures) {
		const struct perfmon_passages *passages = &figures->events[event->slot];

		calls += READ_ONCE(passages->calls);
		count += READ_ONCE(passages->count);
		lost += READ_ONCE(passages->lost);
	}
	lp_put_text(m, region->name);
	lp_put_text(m, event->string);
	lp_put_sum(m, calls);
	lp_put_known(m, calls || !lost, count);
	lp_put_text(m, event->ctx->name);
	lp_put_sum(m, lost);
	lp_put_known(m, event->overhead != PERFMON_UNKNOWN, event->overhead);
	lp_put_sum(m, max(region->since_tb, event->since_tb));
	show_times(m, region, event->slot);
	lp_end_row(m);
}

static int show_regions(struct seq_file *m)
{
	struct perfmon_context *ctx;
	struct perfmon_region *region;
	struct perfmon_event *event;

	perfmon_functions_poll();
	list_for_each_entry(ctx, &perfmon_contexts, node)
		list_for_each_entry(region, &ctx->regions, node)
			for_each_event(event, ctx)
				show_region(m, region, event);
	return 0;
}

static int show_latency(struct seq_file *m)
{
	const struct perfmon_timing_cpu *timing;
	struct perfmon_region *region;

	list_for_each_entry(region, &perfmon_default->regions, node) {
		for (unsigned int bucket = 0; bucket < LP_HISTOGRAM_BUCKETS; bucket++) {
			u128 calls = 0;

			for_each_in_area_resched(timing, &region->timing)
				calls += READ_ONCE(timing->wall.calls[bucket]);
			if (!calls)
				continue;
			lp_put_text(m, region->name);
			lp_put_sum(m, region->since_tb);
			lp_put_bucket(m, bucket, calls);
		}
	}
	return 0;
}

static struct lp_table tables[] = {
	{ "info", LP_INFO_COLUMNS, show_info },
	{ "counters",
	  "context event cpu count enabled_ns running_ns state samples dropped throttled since_tb waiting_ns code counted_as group",
	  show_counters },
	{ "samples", "context event symbol samples comm since_tb", perfmon_show_samples },
	{ "regions",
	  "region event calls count context lost overhead since_tb wall_tb cpu_tb waiting_tb",
	  show_regions },
	{ "latency", "region since_tb from_tb to_tb calls", show_latency },
	{ "refused", "function reason", perfmon_show_refused },
	{ "sample_services", "context event since_tb comm cgroup samples",
	  perfmon_show_attribution },
	{ "sample_tasks", "context event since_tb pid comm cgroup samples",
	  perfmon_show_attribution },
	{ "sample_stacks", "context event since_tb comm cgroup symbol stack samples",
	  perfmon_show_attribution },
	{ "names", "name kind code", perfmon_show_names },
};

int perfmon_debugfs_init(void)
{
	return lp_tables_create("perfmon", tables, ARRAY_SIZE(tables));
}
