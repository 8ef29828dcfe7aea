// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof partition --dispatches": the sheets about the dispatch trace log.
 */
#include "sources/dispatch_log.h"
#include "views/partition.h"

#define FIGURES	"reason resumed_by count count_per_s wait_ns +entitlement_wait_ns " \
		"+processor_wait_ns p50_ns p99_ns +away_ns other_core_share other_chip_share " \
		"other_node_share"
#define NO_ENTRIES	"The hypervisor logged no such dispatch."

/* Ends the program if the input has no such table, and notes what the log cannot tell. */
static const struct table *logged(const struct context *ctx, const char *name)
{
	const struct table *all = optional_table(ctx->capture, "dispatches");
	const char *hypervisor = snapshot_fact(ctx->snapshot, "hypervisor") ?: "";
	struct value lost = number(0);

	if (!all)
		die(EX_DATAERR,
		    "%s has no dispatches; save it with 'lparprof save partition --dispatches FILE SECONDS'",
		    ctx->snapshot->input ?: "this interval");
	for_each_row(row, all)
		if (is_text(get(row, "reason"), DISPATCH_LOST))
			lost = plus(lost, get(row, "calls"));
	if (whole(lost))
		page_note(ctx->page,
			  "%.0f of %.0f entries were overwritten before they could be read",
			  as_real(lost), as_real(sum_of(table_rows(all), "calls")));
	if (!strcmp(hypervisor, "KVM"))
		page_note(ctx->page,
			  "KVM logs every return to the guest as a time slice, after an hcall too, and not why it left");
	if (!strcmp(hypervisor, "QEMU"))
		page_note(ctx->page, "QEMU's emulation writes nothing to the log");
	return table_of(ctx, name);
}

/* The table "dispatches" of the chosen CPUs, with their @place where it has their number. */
static const struct table *by_place(const struct context *ctx, const char *place)
{
	const struct table *all = logged(ctx, "dispatches");
	struct table *chosen = table_like(ctx->pool, all);

	for_each_row(row, all)
		if (is_chosen_cpu(ctx, row))
			table_append(chosen, row.cells);
	for_each_row(row, chosen)
		set_cell(ctx->pool, row, "cpu", !place ? unknown() :
			 get(find_rows(table_of(ctx, "cpus"), get(row, "cpu")), place));
	return table_group(ctx->pool, chosen, "cpu reason resumed_by");
}

static struct value percentile_ns(const struct context *ctx, struct rows row, unsigned int percent)
{
	struct rows buckets = find_rows(optional_table(ctx->capture, "dispatch_waits"),
					get(row, "reason"), get(row, "resumed_by"));

	return to_ns(ctx->capture, histogram_percentile(buckets, percent, unknown(), unknown()));
}

static void put_figures(const struct context *ctx, struct sheet *sheet, struct rows row)
{
	struct value entitlement_tb = get(row, "entitlement_wait_tb");
	struct value processor_tb = get(row, "processor_wait_tb"), count = get(row, "calls");

	put(sheet, "wait_ns", to_ns(ctx->capture, plus_known(entitlement_tb, processor_tb)));
	put(sheet, "entitlement_wait_ns", to_ns(ctx->capture, entitlement_tb));
	put(sheet, "processor_wait_ns", to_ns(ctx->capture, processor_tb));
	put(sheet, "away_ns", to_ns(ctx->capture, get(row, "away_tb")));
	put(sheet, "other_core_share", ratio(get(row, "other_core"), count));
	put(sheet, "other_chip_share", ratio(get(row, "other_chip"), count));
	put(sheet, "other_node_share", ratio(get(row, "other_node"), count));
	if (ctx->query->by || ctx->query->cpus.text)
		return;
	put(sheet, "p50_ns", percentile_ns(ctx, row, 50));
	put(sheet, "p99_ns", percentile_ns(ctx, row, 99));
}

void add_dispatches(const struct context *ctx)
{
	const char *place = chosen_place(ctx, NULL);
	const struct sheet_spec spec = {
		.name = "dispatches", .sort = "wait_ns count", .count = "count", .time = "wait_ns",
		.keys = pool_printf(ctx->pool, "%s reason resumed_by", place ?: ""),
		.columns = pool_printf(ctx->pool, "%s " FIGURES, place ?: ""), .empty = NO_ENTRIES,
	};
	struct sheet *sheet = view_sheet(ctx, &spec);

	for_each_row(row, by_place(ctx, place)) {
		sheet_add_row(sheet);
		put(sheet, place ?: "cpu", get(row, "cpu"));
		put_from(sheet, row, "reason resumed_by");
		put(sheet, "count", get(row, "calls"));
		put(sheet, "count_per_s", per_second(get(row, "calls"), sheet->elapsed_ns));
		put_figures(ctx, sheet, row);
	}
}

void add_dispatch_histogram(const struct context *ctx)
{
	static const struct sheet_spec spec = {
		.name = "histogram", .columns = "reason from_ns to_ns count cumulative bar",
		.empty = NO_ENTRIES,
	};
	const struct table *all = table_group(ctx->pool, logged(ctx, "dispatch_waits"),
					      "reason from_tb");
	struct sheet *sheet = view_sheet(ctx, &spec);

	for_each_row(bucket, all) {
		struct rows same = find_rows(all, get(bucket, "reason")), so_far = same;
		u128 tallest = 0;

		so_far.end = rest_of(bucket).cells;
		for_each_of(other, same)
			tallest = MAX(tallest, whole(get(other, "calls")));
		sheet_add_row(sheet);
		put_from(sheet, bucket, "reason");
		put(sheet, "from_ns", to_ns(ctx->capture, get(bucket, "from_tb")));
		put(sheet, "to_ns", to_ns(ctx->capture, get(bucket, "to_tb")));
		put(sheet, "count", get(bucket, "calls"));
		put(sheet, "cumulative", ratio(sum_of(so_far, "calls"), sum_of(same, "calls")));
		put(sheet, "bar", ratio(get(bucket, "calls"), number(tallest)));
	}
}
