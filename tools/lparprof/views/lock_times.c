// SPDX-License-Identifier: GPL-2.0-only
/*
 * What "lparprof locks" takes from the histograms of waits and holds, and from the hcalls that
 * were made during the holds.
 */
#include "model/hcall.h"
#include "views/locks.h"

#define KEY_COLUMNS "type mode group site pid comm cgroup stack holder holder_cgroup " \
		    "holder_site holder_stack"

/* A key of "info" that counts events which a histogram lacks though its row has them. */
#define LOST_BUCKETS "lost.wait_latency lost.contention_latency lost.service_latency " \
		     "lost.task_latency lost.stack_latency lost.hold_latency lost.attribution"

/* @table by the plan's keys and then by @more; NULL if the input lacks it. */
static const struct table *by_plan(const struct context *ctx, const struct lock_plan *plan,
				   const char *table, const char *more)
{
	if (!table || !optional_table(ctx->capture, table))
		return NULL;
	return chosen_rows(ctx, table, pool_printf(ctx->pool, "%s %s", plan->keys, more),
			   is_chosen_lock);
}

/* The rows of a table from by_plan() that go with @row. */
static struct rows rows_like(const struct table *table, const struct lock_plan *plan,
			     struct rows row)
{
	struct value keys[TABLE_COLUMNS];
	size_t count = 0;

	for_each_word(key, plan->keys)
		keys[count++] = get(row, key);
	return table_find(table, keys, count);
}

static bool sees_hcalls(const struct capture *capture)
{
	return is_text(info(capture, "source.hcalls"), "ok");
}

struct lock_times find_lock_times(const struct context *ctx, const struct lock_plan *plan)
{
	const char *hcalls = plan->holds && sees_hcalls(ctx->capture) ? "hold_hcalls" : NULL;

	return (struct lock_times) {
		plan, by_plan(ctx, plan, plan->waits, "from_tb"),
		by_plan(ctx, plan, plan->holds, "from_tb"), by_plan(ctx, plan, hcalls, ""),
	};
}

/* Whether a histogram has so few of its row's events that its percentiles would mislead. */
static bool is_partial(const struct context *ctx, struct rows buckets, struct value count)
{
	if (!(as_real(sum_of(buckets, "calls")) < 0.99 * as_real(count)))
		return false;
	for_each_word(key, LOST_BUCKETS)
		if (whole(info(ctx->capture, key)))
			return true;
	return false;
}

/*
 * The modules keep the longest since the reset, which is an interval's only if it is new.  The
 * last bucket tells it to within a quarter, and the row's own sums may narrow that.
 */
static struct value longest_tb(const struct context *ctx, struct rows buckets, struct value count,
			       struct value sum_tb)
{
	double tb = as_real(histogram_percentile(buckets, 100, unknown(), unknown()));

	if (as_real(count) == 1 && optional_table(ctx->capture, "wait_latency"))
		return sum_tb;
	if (isnan(tb))
		return unknown();
	page_note(ctx->page,
		  "an interval's maximum is to within a quarter, unless it is a new record");
	return real(fmax(fmin(tb, as_real(sum_tb)), as_real(ratio(sum_tb, count))));
}

/* @what is "wait" or "hold".  With @is_whole, @buckets cover the same time as @row. */
static void put_spread(const struct context *ctx, struct sheet *sheet, const char *what,
		       struct rows row, struct value count, struct rows buckets, bool is_whole)
{
	static const unsigned int percents[] = { 50, 90, 99 };
	char key[WORD_SIZE];
	struct value max_tb;

	if (!(as_real(count) > 0))
		return;
	if (is_whole && is_partial(ctx, buckets, count)) {
		page_note(ctx->page, "percentiles are left out where a histogram is incomplete");
		buckets = (struct rows) {};
	}
	snprintf(key, sizeof(key), "max_%s_tb", what);
	max_tb = get(row, key);
	snprintf(key, sizeof(key), "%s_tb", what);
	if (!is_known(max_tb) && ctx->snapshot->is_interval)
		max_tb = longest_tb(ctx, is_whole ? buckets : (struct rows) {}, count,
				    get(row, key));
	snprintf(key, sizeof(key), "max_%s_ns", what);
	put(sheet, key, to_ns(ctx->capture, max_tb));

	for (size_t i = 0; i < ARRAY_SIZE(percents); i++) {
		struct value tb = histogram_percentile(buckets, percents[i], unknown(), max_tb);

		snprintf(key, sizeof(key), "p%u_%s_ns", percents[i], what);
		put(sheet, key,
		    to_ns(ctx->capture, is_known(tb) && as_real(count) == 1 && is_whole ?
						    max_tb : tb));
	}
}

/* Whether detail=2 was on for as long as the sheet covers, give or take the switching. */
static bool covers_holds(const struct context *ctx, const struct sheet *sheet)
{
	return as_real(to_ns(ctx->capture, info(ctx->capture, "holds_elapsed_tb"))) >=
	       0.99 * as_real(sheet->elapsed_ns);
}

/* The maxima, percentiles and hcalls of the sheet's last row, which shows @row. */
void put_lock_times(const struct context *ctx, struct sheet *sheet, const struct lock_times *times,
		    struct rows row)
{
	struct rows holds = rows_like(times->holds, times->plan, row), hcalls;
	bool is_whole = covers_holds(ctx, sheet);

	put_spread(ctx, sheet, "wait", row, get(row, "blocks"),
		   rows_like(times->waits, times->plan, row), true);
	if (times->plan->is_kernel)
		return;
	put(sheet, "max_hold_ns", to_ns(ctx->capture, get(row, "max_hold_tb")));
	put_spread(ctx, sheet, "hold", row, get(row, "locks"), holds, is_whole);
	if (!any_row(holds))
		return;
	if (!is_whole)
		page_note(ctx->page,
			  "percentiles of holds, and HCALL%%, cover only the time at detail=2");
	if (!times->hcalls)
		return;
	hcalls = rows_like(times->hcalls, times->plan, row);
	put(sheet, "hcall_share", ratio(sum_of(hcalls, "tb"), sum_of(holds, "tb")));
	if (is_whole) {
		put(sheet, "hcalls", sum_of(hcalls, "calls"));
		put(sheet, "hcall_ns", to_ns(ctx->capture, sum_of(hcalls, "tb")));
	}
}

/* Starts a row with all that tells it from the others. */
void put_lock_keys(const struct context *ctx, struct sheet *sheet, struct rows row)
{
	struct value name = lock_name(row), index = get(row, "index");

	sheet_add_row(sheet);
	put_from(sheet, row, KEY_COLUMNS);
	put(sheet, "pid", only_number(get(row, "pid")));
	/* A flame graph needs a first frame, so a lock without a name goes by its type. */
	if (!is_known(name) && ctx->query->wants_stacks)
		name = string(pool_printf(ctx->pool, "(%s)", as_text(get(row, "type"))));
	put(sheet, "name", name);
	if (index.kind == VALUE_NUMBER || index.kind == VALUE_NEGATIVE)
		index = string(pool_printf(ctx->pool, "%lld", index.negative));
	put(sheet, "index", index);
}

static void add_buckets(const struct context *ctx, struct sheet *sheet, struct rows buckets)
{
	struct value total = sum_of(buckets, "calls"), so_far = number(0);
	u128 tallest = 0;

	for_each_of(bucket, buckets)
		tallest = MAX(tallest, whole(get(bucket, "calls")));
	for_each_of(bucket, buckets) {
		so_far = plus(so_far, get(bucket, "calls"));
		put_lock_keys(ctx, sheet, bucket);
		put(sheet, "from_ns", to_ns(ctx->capture, get(bucket, "from_tb")));
		put(sheet, "to_ns", to_ns(ctx->capture, get(bucket, "to_tb")));
		put(sheet, ctx->query->own[LOCKS_HOLD] ? "locks" : "blocks", get(bucket, "calls"));
		put(sheet, "cumulative", ratio(so_far, total));
		put(sheet, "bar", ratio(get(bucket, "calls"), number(tallest)));
	}
}

void add_lock_histogram(const struct context *ctx, const struct lock_plan *plan)
{
	const bool of_holds = ctx->query->own[LOCKS_HOLD];
	const char *name = table_of(ctx, of_holds ? plan->holds : plan->waits)->header->spec->name;
	const struct table *table = by_plan(ctx, plan, name, "from_tb");
	const struct sheet_spec spec = {
		.name = "histogram",
		.columns = pool_printf(ctx->pool, "%s from_ns to_ns %s cumulative bar", plan->names,
				       of_holds ? "locks" : "blocks"),
		.empty = of_holds ? "No such lock was held." : "Nobody waited for such a lock.",
		.blind_if = pool_printf(ctx->pool, "%s%s" LOST_BUCKETS, plan->detail ? "detail " :
					"",
					plan->is_kernel ? "kernel " : ""),
	};
	struct sheet *sheet = view_sheet_over(ctx, &spec,
					      to_ns(ctx->capture, info(ctx->capture, plan->span)));

	for (struct rows rest = table_rows(table); any_row(rest);) {
		struct rows buckets = rows_like(table, plan, rest);

		add_buckets(ctx, sheet, buckets);
		rest.cells += buckets.end - buckets.cells;
	}
}

/* --by hcall: a row for each opcode that was called with each lock held. */
void add_lock_hcalls(const struct context *ctx, const struct lock_plan *plan)
{
	const struct capture *hcall_inst = snapshot_capture(ctx->snapshot, HCALL_INST);
	const struct capture none = { HCALL_INST };
	const struct table *holds = by_plan(ctx, plan, "hold_latency", "");
	const struct sheet_spec spec = {
		.name = "held_hcalls", .sort = "hcall_ns hcalls",
		.columns = pool_printf(ctx->pool,
				       "%s hcall +opcode hcalls hcalls_per_hold hcall_ns %s",
				       plan->names, "mean_hcall_ns hcall_share"),
		.keys = pool_printf(ctx->pool, "%s hcall", plan->row_keys),
		.stack = pool_printf(ctx->pool, "%s hcall", plan->frames),
		.count = "hcalls", .time = "hcall_ns",
		.empty = has_lock_filter(ctx) ? "No hcall was made with such a lock held." :
			 "No hcall was made with a named or rebuilt lock held.",
		.blind_if =
			"detail source.hcalls lost.nested_holds lost.hold_hcalls lost.attribution",
	};
	struct sheet *sheet = view_sheet_over(ctx, &spec,
					      to_ns(ctx->capture, info(ctx->capture, plan->span)));

	for_each_row(row,
		     chosen_rows(ctx, "hold_hcalls", list_add(ctx->pool, plan->keys, " ", "opcode"),
				 is_chosen_lock)) {
		struct value ns = to_ns(ctx->capture, get(row, "tb"));
		struct rows held = rows_like(holds, plan, row);

		put_lock_keys(ctx, sheet, row);
		put(sheet, "hcall", hcall_name(ctx->pool, hcall_inst ?: &none, get(row, "opcode")));
		put(sheet, "opcode", only_number(get(row, "opcode")));
		put(sheet, "hcalls", get(row, "calls"));
		put(sheet, "hcalls_per_hold", ratio(get(row, "calls"), get(held, "calls")));
		put(sheet, "hcall_ns", ns);
		put(sheet, "mean_hcall_ns", ratio(ns, get(row, "calls")));
		put(sheet, "hcall_share", ratio(get(row, "tb"), get(held, "tb")));
	}
}
