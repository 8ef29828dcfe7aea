// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rows of counts and of regions.  An event that took turns is scaled up to the time
 * for which it was due, and a region loses what its probes counted.
 */
#include "views/events.h"

static bool is_chosen_counter(const struct context *ctx, struct rows row)
{
	return event_is_chosen(ctx, row) && is_chosen_cpu(ctx, row);
}

/* Returns the longest time for which any CPU had one of these counters enabled. */
static struct value longest_ns(const struct context *ctx, struct rows rows)
{
	struct value longest = unknown();

	for_each_of(row, rows)
		if (value_compare(get(row, "enabled_ns"), longest) > 0 &&
		    is_chosen_counter(ctx, row))
			longest = get(row, "enabled_ns");
	return longest;
}

struct value longest_counted_ns(const struct context *ctx)
{
	return longest_ns(ctx, table_rows(table_of(ctx, "counters")));
}

/* Older modules have no column for the time spent waiting, since none was. */
static struct value counted_share(struct value counted, struct value waiting)
{
	return whole(waiting) ? ratio(counted, plus(counted, waiting)) : real(1);
}

static struct value rounded(double count)
{
	return count >= 0 && count < 0x1p95 ? number(count + 0.5) : unknown();
}

static struct value scaled(struct value count, struct value share)
{
	return as_real(share) == 1 ? count : rounded(as_real(count) / as_real(share));
}

static struct value share_of(struct rows row)
{
	return counted_share(get(row, "running_ns"), get(row, "waiting_ns"));
}

/*
 * CPUs differ in their load, so each is scaled by itself; one that had no turn gets the mean
 * rate.  A task is one load wherever it runs, and its moment on some CPU proves nothing.
 */
static struct value estimate(const struct context *ctx, struct rows total, struct rows cpus)
{
	double per_ns = as_real(ratio(get(total, "count"), get(total, "running_ns")));
	struct value sum = number(0);

	if (!whole(get(total, "waiting_ns")) || !isfinite(per_ns) ||
	    event_is_followed(as_text(get(total, "event"))))
		return scaled(get(total, "count"), share_of(total));
	for_each_of(cpu, cpus) {
		if (!is_chosen_cpu(ctx, cpu))
			continue;
		if (as_real(share_of(cpu)) > 0)
			sum = plus(sum, scaled(get(cpu, "count"), share_of(cpu)));
		else
			sum = plus(sum, rounded(per_ns * whole(get(cpu, "waiting_ns"))));
	}
	return sum;
}

static void start_row(const struct context *ctx, struct sheet *sheet, struct rows row,
		      struct value share)
{
	sheet_add_row(sheet);
	put(sheet, "event", string(shown_event(ctx, row)));
	put(sheet, "counted_share", share);
	put(sheet, "raw_count", get(row, "count"));
	put_from(sheet, row, "context cpu region calls lost overhead");
	if (as_real(share) == 0)
		page_note(ctx->page, "%s: not counted, as it had no turn; measure for longer",
			  shown_event(ctx, row));
	else if (as_real(share) < 1)
		page_note(ctx->page, "the events did not all fit the PMU and took turns; %s",
			  "a count is scaled up from the share of the time that is under SCALED-FROM");
}

/* Text has the share only if some event took turns. */
static void hide_shares_of_all(struct sheet *sheet)
{
	size_t column = sheet_column(sheet, "counted_share"), kept = 0;

	for (size_t row = 0; row < sheet->rows; row++)
		if (as_real(sheet_cell(sheet, row, column)) < 1)
			return;
	for (size_t i = 0; i < sheet->shown_count; i++)
		if (sheet->shown[i] != column)
			sheet->shown[kept++] = sheet->shown[i];
	sheet->shown_count = kept;
}

void fill_counts(const struct context *ctx, struct sheet *sheet, bool by_cpu)
{
	const struct table *counters = table_of(ctx, "counters");

	for_each_row(row, chosen_rows(ctx, "counters", sheet->spec.keys, is_chosen_counter)) {
		struct rows cpus = find_rows(counters, get(row, "context"), get(row, "event"));
		struct value ns = by_cpu ? get(row, "enabled_ns") : longest_ns(ctx, cpus);
		struct value count = by_cpu ? scaled(get(row, "count"), share_of(row)) :
					      estimate(ctx, row, cpus);

		start_row(ctx, sheet, row, share_of(row));
		put_from(sheet, row, "group code");
		put(sheet, "count", count);
		put(sheet, "count_per_s", per_second(count, ns));
		put(sheet, "counted_ns", ns);
		if (!is_known(count))
			put(sheet, "ratio_name", string("not counted"));
	}
	add_ratios(ctx, sheet, "count_per_s");
	hide_shares_of_all(sheet);
}

/* Returns the count less the probes' overhead, or unknown if no passage could be measured. */
static struct value net_count(struct rows row, struct value share)
{
	struct value count = scaled(get(row, "count"), share), calls = get(row, "calls");
	u128 own;

	if (!is_number(count) || !is_number(calls) || (!whole(calls) && as_real(get(row, "lost"))))
		return unknown();
	if (!is_number(get(row, "overhead")))
		return count;
	if (__builtin_mul_overflow(whole(calls), whole(get(row, "overhead")), &own))
		return unknown();
	return number(whole(count) > own ? whole(count) - own : 0);
}

/* A function's histogram has the calls that any event counts: this row's only if all agree. */
static bool has_all_calls(const struct context *ctx, struct rows row)
{
	struct rows events = find_rows(table_of(ctx, "regions"), get(row, "context"),
				       get(row, "region"));
	const char *event = as_text(get(row, "event"));
	struct pool pool = {};
	bool same = true;

	for_each_word(key, "cpu pid process children cgroup") {
		const char *own = event_setting(&pool, event, key);

		for_each_of(other, events)
			same &= !own ||
				!strcmp(own,
					event_setting(&pool, as_text(get(other, "event")), key) ?:
												  "");
	}
	pool_free(&pool);
	return same;
}

static void put_times(const struct context *ctx, struct sheet *sheet, struct rows row,
		      const struct table *latency)
{
	static const struct {
		const char *key;
		unsigned int percent;
	} percentiles[] = { { "p50_ns", 50 }, { "p90_ns", 90 }, { "p99_ns", 99 } };
	struct rows buckets = find_rows(latency, get(row, "region"));

	if (!is_known(get(row, "wall_tb")))
		return;
	put(sheet, "mean_ns", to_ns(ctx->capture, ratio(get(row, "wall_tb"), get(row, "calls"))));
	put(sheet, "on_cpu_ns", to_ns(ctx->capture, ratio(get(row, "cpu_tb"), get(row, "calls"))));
	if (!has_all_calls(ctx, row)) {
		page_note(ctx->page,
			  "percentiles are left out: another event counts other tasks' calls");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		put(sheet, percentiles[i].key,
		    to_ns(ctx->capture, histogram_percentile(buckets, percentiles[i].percent,
							     unknown(), unknown())));
}

static bool is_shown_region(const struct context *ctx, struct rows row)
{
	const char *list = ctx->query->own[EVENT_FUNCTIONS];

	/* A pattern may match many functions that nobody calls. */
	return region_is_chosen(ctx, row) &&
	       (!list || whole(get(row, "calls")) || whole(get(row, "lost")) ||
		list_has(list, as_text(get(row, "region"))));
}

static void note_refused(const struct context *ctx)
{
	const struct table *refused = optional_table(ctx->capture, "refused");

	for_each_of(row, table_find(refused, NULL, 0))
		if (function_matches(ctx->query->own[EVENT_FUNCTIONS],
				     as_text(get(row, "function"))))
			page_note(ctx->page, "left out: %s", as_text(get(row, "reason")));
}

void fill_regions(const struct context *ctx, struct sheet *sheet)
{
	const struct table *latency = optional_table(ctx->capture, "latency");
	const struct table *counters = table_of(ctx, "counters");

	if (latency)
		latency = table_group(ctx->pool, latency, "region from_tb");
	for_each_row(row, chosen_rows(ctx, "regions", sheet->spec.keys, is_shown_region)) {
		u128 on_cpu = whole(get(row, "cpu_tb")), waiting = whole(get(row, "waiting_tb"));
		struct value share = counted_share(number(on_cpu - MIN(waiting, on_cpu)),
						   number(waiting));

		start_row(ctx, sheet, row, share);
		put_from(sheet, find_rows(counters, get(row, "context"), get(row, "event")),
			 "group");
		put(sheet, "count", net_count(row, share));
		put(sheet, "count_per_call", ratio(net_count(row, share), get(row, "calls")));
		put_times(ctx, sheet, row, latency);
	}
	add_ratios(ctx, sheet, "count_per_call");
	hide_shares_of_all(sheet);
	note_refused(ctx);
}

void note_troubles(const struct context *ctx)
{
	for_each_row(row, chosen_rows(ctx, "counters", "context event", is_chosen_counter)) {
		const char *label = shown_event(ctx, row);

		if (!is_known(get(row, "count")))
			page_note(ctx->page,
				  "%s: not counted on every CPU; perf may hold the counters",
				  label);
		if (as_real(get(row, "throttled")) > 0)
			page_note(ctx->page, "%s: throttled, so its count and samples are short",
				  label);
		if (is_known(get(row, "counted_as")) && !events_by_region(ctx->query))
			page_note(ctx->page, "%s: counted as %s to make room, which leaves out %s",
				  label, as_text(get(row, "counted_as")), "the idle loop");
		if (event_has_letter(label, 'H') && !event_has_letter(label, 'K') &&
		    !event_has_letter(label, 'U'))
			page_note(ctx->page, "%s: H counts in the hypervisor, as h does; %s", label,
				  "it is not perf's \"host\"");
	}
}
