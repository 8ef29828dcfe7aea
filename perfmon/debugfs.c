// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files of perfmon/ and their columns.  Both are public interface: a new
 * column goes at the end.
 */
#include "state.h"

static struct dentry *directory;

static const char *const loss_keys[PERFMON_LOSSES] = {
	[PERFMON_LOST_COUNTERS]		= "lost.counters",
	[PERFMON_LOST_THROTTLED]	= "lost.throttled",
	[PERFMON_LOST_DEFERRED]		= "lost.samples_deferred",
	[PERFMON_LOST_SYMBOL]		= "lost.samples_unnamed",
	[PERFMON_LOST_SWITCHED]		= "lost.region_switched",
	[PERFMON_LOST_RESTARTED]	= "lost.region_restarted",
	[PERFMON_LOST_MISSED]		= "lost.function_missed",
};

/* Add a context's losses to @losses.  Return: its memory. */
static size_t survey(struct perfmon_context *ctx, u64 *losses)
{
	size_t bytes = sizeof(*ctx);
	struct perfmon_region *region;
	unsigned int number;

	on_each_cpu(perfmon_fold_here, ctx, true);
	for (int slot = 0; slot < PERFMON_MAX_EVENTS; slot++) {
		if (ctx->events[slot]) {
			perfmon_event_losses(ctx->events[slot], losses);
			bytes += perfmon_profile_bytes(ctx->events[slot]->profile);
		}
	}
	list_for_each_entry(region, &ctx->regions, node) {
		perfmon_region_losses(region, losses);
		bytes += num_possible_cpus() * sizeof(struct perfmon_region_cpu);
	}
	for_each_possible_cpu(number) {
		const struct perfmon_cpu *cpu = perfmon_cpu_of(ctx, number);

		bytes += cpu ? sizeof(*cpu) : 0;
		for (int slot = 0; cpu && slot < PERFMON_MAX_EVENTS; slot++)
			bytes += perfmon_sampler_bytes(cpu->counters[slot].sampler) +
				 (cpu->counters[slot].perf ? sizeof(struct perf_event) : 0);
	}
	return bytes;
}

static int show_info(struct seq_file *m)
{
	size_t bytes = perfmon_functions_bytes();
	struct perfmon_context *ctx;
	u64 losses[PERFMON_LOSSES];

	perfmon_profiles_collect();
	perfmon_functions_poll();
	memcpy(losses, perfmon_past_losses, sizeof(losses));
	list_for_each_entry(ctx, &perfmon_contexts, node)
		bytes += survey(ctx, losses);

	lp_info_common(m, &perfmon_span, bytes);
	if (perfmon_pmu_name())
		lp_info_text(m, "pmu", perfmon_pmu_name());
	lp_info_source(m, "source.pmu", perfmon_pmu_name() ? NULL :
		       "the kernel has no driver for this PMU; only software events work");
	perfmon_functions_info(m);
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
	if (!perfmon_span.running)
		return "disabled";
	if (counter->boot != READ_ONCE(per_cpu(perfmon_boot, number)))
		return "offline";
	return READ_ONCE(ctx->running) ? "counting" : "stopped";
}

/* A @number of nr_cpu_ids stands for CPUs that are not known. */
static void show_counter(struct seq_file *m, const struct perfmon_event *event,
			 const struct perfmon_counter *counter, unsigned int number)
{
	bool sampling = perfmon_is_sampling(event);

	lp_put_text(m, event->ctx->name);
	lp_put_text(m, event->string);
	lp_put_known(m, number < nr_cpu_ids, number);
	lp_put_known(m, !READ_ONCE(counter->failed),
		     READ_ONCE(counter->count) - counter->reset_count);
	lp_put_sum(m, READ_ONCE(counter->tally.enabled_ns));
	lp_put_sum(m, READ_ONCE(counter->tally.running_ns));
	lp_put_word(m, state_of(event->ctx, counter, number));
	lp_put_known(m, sampling, READ_ONCE(counter->tally.samples));
	lp_put_known(m, sampling, READ_ONCE(counter->tally.dropped));
	lp_put_known(m, sampling, READ_ONCE(counter->tally.throttled));
	lp_put_sum(m, event->since_tb);
	lp_end_row(m);
}

static void show_event(struct seq_file *m, const struct perfmon_event *event)
{
	static const struct perfmon_counter unknown = { .failed = true };
	unsigned int number;

	for_each_possible_cpu(number)
		if (perfmon_counter_of(event, number))
			show_counter(m, event, perfmon_counter_of(event, number), number);
	if (event->incomplete)
		show_counter(m, event, &unknown, nr_cpu_ids);
}

static int show_counters(struct seq_file *m)
{
	struct perfmon_context *ctx;

	list_for_each_entry(ctx, &perfmon_contexts, node) {
		on_each_cpu(perfmon_fold_here, ctx, true);
		for (int slot = 0; slot < PERFMON_MAX_EVENTS; slot++)
			if (ctx->events[slot])
				show_event(m, ctx->events[slot]);
	}
	return 0;
}

static struct lp_table tables[] = {
	{ "info", LP_INFO_COLUMNS, show_info },
	{ "counters",
	  "context event cpu count enabled_ns running_ns state samples dropped throttled since_tb",
	  show_counters },
	{ "samples", "context event symbol samples comm since_tb", perfmon_show_samples },
	{ "regions", "region event calls count context lost overhead since_tb",
	  perfmon_show_regions },
	{ "names", "name kind code", perfmon_show_names },
};

int perfmon_debugfs_init(void)
{
	directory = lp_tables_create("perfmon", tables, ARRAY_SIZE(tables), &perfmon_mutex);
	return PTR_ERR_OR_ZERO(directory);
}

void perfmon_debugfs_exit(void)
{
	debugfs_remove(directory);
}
