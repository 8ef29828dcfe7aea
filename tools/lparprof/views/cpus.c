// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof cpus": each CPU's time in the hypervisor, stolen and ceded.
 */
#include "views/calls.h"
#include "views/partition.h"

#define SHARES	"hcall_share steal_share cede_share"
#define WAITS	"hcall_share steal_share entitlement_wait_share processor_wait_share cede_share"
#define TIMES	" hcall_ns purr_ns steal_ns +entitlement_wait_ns +processor_wait_ns +cede_ns " \
		"+online_ns "
#define SUMS	"+hcall_ns +steal_ns +online_ns"
#define CALLS	"hcalls hcalls_per_s rtas_calls errors retries normal"

static const struct column columns[] = {
#include "views/wait_columns.h"
	{ "cpus", "CPUS", COLUMN_COUNT, "how many are online" },
	{ "name", "NAME", COLUMN_TEXT, "in a diff: steal, or dispatches" },
	{ "hcall_share", "HYPERVISOR", COLUMN_SHARE, "of the time online, that in hcalls" },
	{ "cede_share", "CEDED", COLUMN_SHARE, "at most that given back when idle", 2 },
	{ "hcall_ns", "IN-HCALLS", COLUMN_NS, "the time in hcalls", 1 },
	{ "purr_ns", "PURR", COLUMN_NS, "this thread's share of its core meanwhile", 4 },
	{ "cede_ns", "CEDED-TIME", COLUMN_NS, "the time of CEDED" },
	{ "cedes", "CEDES", COLUMN_COUNT, "how often it was given back", 3 },
	{ "dispatches", "DISPATCHES", COLUMN_COUNT, "how often it got a real CPU" },
	{ "dispatches_per_s", "DISP/S", COLUMN_RATE, "the same in a second", 3 },
	{ "preemptions", "PREEMPTIONS", COLUMN_COUNT, "how often it lost it while not idle" },
	{ "hcalls", "HCALLS", COLUMN_COUNT, "the report: hypervisor calls", 1 },
	{ "hcalls_per_s", "HCALLS/S", COLUMN_RATE, "the report: the same in a second" },
	{ "rtas_calls", "RTAS", COLUMN_COUNT, "the report: RTAS calls", 1 },
	{ "errors", "ERRORS", COLUMN_COUNT, "the report: calls of both kinds that failed" },
	{ "retries", "RETRIES", COLUMN_COUNT, "the report: that were told to come again" },
	{ "normal", "NORMAL", COLUMN_COUNT, "the report: that had a routine code", 2, true },
	{}
};

/* @row is that of one CPU, or the sum of several. */
static void add_row(struct sheet *sheet, const struct capture *capture, struct rows row)
{
	struct value online_tb = get(row, "online_tb");

	sheet_add_row(sheet);
	put_from(sheet, row, "cedes dispatches preemptions");
	put_waits(sheet, capture, row);
	put(sheet, "hcall_share", ratio(get(row, "hcall_tb"), online_tb));
	put(sheet, "cede_share", ratio(get(row, "cede_tb"), online_tb));
	put(sheet, "hcall_ns", to_ns(capture, get(row, "hcall_tb")));
	put(sheet, "purr_ns", to_ns(capture, get(row, "hcall_purr")));
	put(sheet, "cede_ns", to_ns(capture, get(row, "cede_tb")));
	put(sheet, "dispatches_per_s", per_second(get(row, "dispatches"), sheet->elapsed_ns));
}

static struct sheet *add_sum(const struct context *ctx,
			     const struct sheet_spec *spec, row_filter keep)
{
	struct sheet *sheet = view_sheet(ctx, spec);
	const struct table *cpus = chosen_rows(ctx, "cpus", "cpu", keep);

	add_row(sheet, ctx->capture, table_rows(table_group(ctx->pool, cpus, "")));
	put(sheet, "cpus", sum_of(table_rows(cpus), "online"));
	return sheet;
}

static void build(const struct context *ctx)
{
	static const struct sheet_spec summary = {
		.name = "summary", .is_summary = true,
		.columns = "cpus " WAITS TIMES "dispatches_per_s",
	};
	const char *place = chosen_place(ctx, "cpu");
	const struct sheet_spec each = {
		.name = "cpus", .sort = place, .keys = place,
		.time = "hcall_ns", .empty = "No such CPU was online.",
		.columns = pool_printf(ctx->pool, "%s " WAITS TIMES
				       "cedes +dispatches dispatches_per_s +preemptions %s",
				       place, wider_places(place)),
	};
	struct sheet *sheet;

	add_sum(ctx, &summary, is_chosen_cpu);
	sheet = view_sheet(ctx, &each);
	for_each_row(row, chosen_rows(ctx, "cpus", place, is_chosen_cpu)) {
		add_row(sheet, ctx->capture, row);
		put_from(sheet, row, "cpu core node");
	}
}

/* Sums over the calls made at detail=1 or more.  It is unknown if all were made at detail=0. */
static struct value outcomes(struct rows hcalls, struct rows rtas, const char *column)
{
	struct value sum = any_row(hcalls) || any_row(rtas) ? unknown() : number(0);
	struct rows both[] = { hcalls, rtas };

	for (size_t i = 0; i < ARRAY_SIZE(both); i++)
		for_each_of(row, both[i])
			sum = plus_known(sum, detailed(row, column));
	return sum;
}

static void report(const struct context *ctx)
{
	static const struct sheet_spec summary = {
		.name = "summary", .is_summary = true,
		.columns = "cpus " SHARES " +entitlement_wait_share +processor_wait_share "
			   SUMS " " CALLS,
	};
	struct sheet *sheet = add_sum(ctx, &summary, NULL);
	struct rows hcalls = table_rows(table_of(ctx, "calls")), rtas = {};

	if (sees_rtas(ctx->capture)) {
		rtas = table_rows(table_of(ctx, "rtas"));
		put(sheet, "rtas_calls", sum_of(rtas, "calls"));
	}
	put(sheet, "hcalls", sum_of(hcalls, "calls"));
	put(sheet, "hcalls_per_s", per_second(sum_of(hcalls, "calls"), sheet->elapsed_ns));
	put(sheet, "errors", outcomes(hcalls, rtas, "errors"));
	put(sheet, "retries", outcomes(hcalls, rtas, "retries"));
	put(sheet, "normal", outcomes(hcalls, rtas, "normal"));
}

static void compare(const struct context *ctx)
{
	static const struct sheet_spec steal = {
		.name = "cpus", .columns = "name dispatches steal_ns", .keys = "name",
		.count = "dispatches", .time = "steal_ns",
	};
	struct sheet *sheet = view_sheet(ctx, &steal);
	struct rows cpus = table_rows(table_of(ctx, "cpus"));

	sheet_add_row(sheet);
	put(sheet, "name", string("steal"));
	put(sheet, "steal_ns", to_ns(ctx->capture, sum_of(cpus, "steal_tb")));
	sheet_add_row(sheet);
	put(sheet, "name", string("dispatches"));
	put(sheet, "dispatches", sum_of(cpus, "dispatches"));
}

const struct view cpus_view = {
	.name = "cpus",
	.summary = "each CPU's time in the hypervisor, stolen and ceded",
	.examples = "lparprof cpus 1                     every second\n"
		    "lparprof cpus --sort steal --top 8  the CPUs that wait the most\n"
		    "lparprof cpus --by node 5           each NUMA node's",
	.module = HCALL_INST,
	.table = "cpus",
	.sources = "source.hcall source.purr source.idle source.steal source.dispatches",
	.columns = columns,
	.groupings = PLACES,
	.takes = TAKES_CPU,
	.build = build,
	.report = report,
	.compare = compare,
	.export = export_cpus,
};
