// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof partition": whether the partition got the processors that it needed.  The
 * headings are those of lparstat.
 */
#include "sources/dispatch_log.h"
#include "views/partition.h"

#define CAPACITY	"entitled physc entitled_share pool_idle"
#define SPLIT		" entitlement_wait_share processor_wait_share "
#define WAIT_TIMES	"+steal_ns +entitlement_wait_ns +processor_wait_ns +online_ns "
#define SWITCHES	"+dispatches dispatches_per_s +preemptions preemptions_per_s +moved_share"
#define ALL		"+type mode smt cpus +cores +weight " CAPACITY " +pool_size donated " \
			"+expropriated +steal_share" SPLIT WAIT_TIMES SWITCHES " +changes"

enum { DISPATCHES, HISTOGRAM };

static const struct column columns[] = {
	{ "type", "TYPE", COLUMN_TEXT, "of the processors: shared or dedicated" },
	{ "mode", "MODE", COLUMN_TEXT, "capped, uncapped, dedicated or donating" },
	{ "smt", "SMT", COLUMN_COUNT, "the online threads of a core", 2 },
	{ "cpus", "LCPU", COLUMN_COUNT, "the online CPUs, which are threads", 4 },
	{ "cores", "VCPU", COLUMN_COUNT, "the online cores, which are virtual processors" },
	{ "weight", "WEIGHT", COLUMN_COUNT, "its claim on the pool's spare processors" },
	{ "entitled", "ENT", COLUMN_REAL, "the processors that it is entitled to" },
	{ "physc", "PHYSC", COLUMN_REAL, "the physical processors that it consumed" },
	{ "entitled_share", "%ENTC", COLUMN_SHARE, "PHYSC as a share of ENT" },
	{ "pool_idle", "APP", COLUMN_REAL, "the idle processors in its pool" },
	{ "pool_size", "PSIZE", COLUMN_REAL, "all processors in its pool" },
	{ "donated", "DONATED", COLUMN_REAL, "dedicated processors lent to the pool", 0, true },
	{ "expropriated", "TAKEN", COLUMN_REAL, "those that the hypervisor took for itself" },
#include "views/wait_columns.h"
	{ "dispatches", "DISPATCHES", COLUMN_COUNT, "how often a virtual CPU got a real one" },
	{ "dispatches_per_s", "VCSW/S", COLUMN_RATE, "the same in a second", 1 },
	{ "preemptions", "PREEMPTIONS", COLUMN_COUNT, "how often one lost it while not idle" },
	{ "preemptions_per_s", "PREEMPT/S", COLUMN_RATE, "the same in a second", 3 },
	{ "moved_share", "MOVED", COLUMN_SHARE, "of the dispatches, those on another processor" },
	{ "changes", "CHANGES", COLUMN_COUNT, "of the mode, entitlement, pool or online CPUs" },
	{ "reason", "REASON", COLUMN_TEXT, "--dispatches: why it left its processor" },
	{ "resumed_by", "RESUMED-BY", COLUMN_TEXT, "why it got one again" },
	{ "count", "COUNT", COLUMN_COUNT, "how often" },
	{ "count_per_s", "COUNT/S", COLUMN_RATE, "the same in a second", 5 },
	{ "wait_ns", "WAITED", COLUMN_NS, "the time that it was ready to run, and did not" },
	{ "p50_ns", "P50", COLUMN_NS, "half of the waits were no longer", 3, true },
	{ "p99_ns", "P99", COLUMN_NS, "99 in 100 were no longer", 0, true },
	{ "away_ns", "AWAY", COLUMN_NS, "the time before it was ready, as while ceded" },
	{ "other_core_share", "OTHER-CORE", COLUMN_SHARE, "it came back on another core", 1 },
	{ "other_chip_share", "OTHER-CHIP", COLUMN_SHARE, "on another chip as well", 2, true },
	{ "other_node_share", "OTHER-NODE", COLUMN_SHARE, "on another socket or drawer", 4, true },
	{ "from_ns", "FROM", COLUMN_NS, "--histogram: waits of at least this" },
	{ "to_ns", "TO", COLUMN_NS, "and less than this" },
	{ "cumulative", "CUMULATIVE", COLUMN_SHARE, "the waits up to here" },
	{ "bar", "", COLUMN_BAR, "COUNT, drawn" },
	{}
};

static struct value numeric_fact(const struct context *ctx, const char *key)
{
	u64 n;

	return parse_u64(snapshot_fact(ctx->snapshot, key) ?: "", 10, &n) ? number(n) : unknown();
}

/* What the module found at the end of the span.  Where it cannot tell, lparcfg may. */
static const char *mode_of(const struct context *ctx, struct rows cpus)
{
	const char *mode = as_text(info(ctx->capture, "partition.mode"));
	double is_shared = as_real(numeric_fact(ctx, "shared_processors"));
	double is_capped = as_real(numeric_fact(ctx, "capped"));

	if (has_word("capped uncapped", mode))
		return mode;
	if (!strcmp(mode, "dedicated") || is_shared == 0)
		return whole(numeric_fact(ctx, "donating")) || whole(get(cpus, "donated_purr")) ?
		       "donating" : "dedicated";
	return isnan(is_capped) ? NULL : is_capped ? "capped" : "uncapped";
}

static const char *type_of(const struct context *ctx, const char *mode)
{
	if (mode)
		return has_word("capped uncapped", mode) ? "shared" : "dedicated";
	return is_text(info(ctx->capture, "partition.mode"), "shared") ||
	       whole(numeric_fact(ctx, "shared_processors")) ? "shared" : NULL;
}

/* A mean number of processors, over the part of the time for which @sums knows it. */
static struct value processors(struct rows sums, const char *tb, const char *span_tb)
{
	return ratio(sum_of(sums, tb), sum_of(sums, span_tb));
}

static struct value entitled_by_lparcfg(const struct context *ctx)
{
	return ratio(numeric_fact(ctx, "entitled_capacity"), number(100));
}

/* QEMU's emulated PURR is a copy of the timebase, and runs on while KVM runs another thread. */
static bool counts_steal_as_consumed(const struct context *ctx, struct value physc,
				     struct rows cpus)
{
	double tb = as_real(info(ctx->capture, "elapsed_tb"));
	double steal = as_real(get(cpus, "steal_tb")) / tb;

	return !strcmp(snapshot_fact(ctx->snapshot, "hypervisor") ?: "", "KVM") && steal > 0.05 &&
	       as_real(physc) > as_real(get(cpus, "online_tb")) / tb - steal / 4;
}

static void put_switches(struct sheet *sheet, const struct capture *capture, struct rows cpus)
{
	put_waits(sheet, capture, cpus);
	put_from(sheet, cpus, "dispatches preemptions");
	put(sheet, "dispatches_per_s", per_second(get(cpus, "dispatches"), sheet->elapsed_ns));
	put(sheet, "preemptions_per_s", per_second(get(cpus, "preemptions"), sheet->elapsed_ns));
	put(sheet, "moved_share", ratio(get(cpus, "dispersions"), get(cpus, "dispatches")));
}

/* No rows if the module is older than this table. */
static struct rows partition_sums(const struct context *ctx)
{
	const struct table *table = optional_table(ctx->capture, "partition");

	return table ? table_rows(table) : (struct rows) {};
}

static struct rows all_cpus(const struct context *ctx)
{
	const struct table *table = optional_table(ctx->capture, "cpus");

	return table ? table_rows(table_group(ctx->pool, table, "")) : (struct rows) {};
}

static struct sheet *add_partition(const struct context *ctx, const struct sheet_spec *spec,
				   struct rows cpus)
{
	struct rows sums = partition_sums(ctx);
	struct value entitled = processors(sums, "entitled_tb", "entitled_span_tb");
	struct value physc = processors(sums, "consumed_tb", "consumed_span_tb");
	struct value tb = info(ctx->capture, "elapsed_tb");
	const char *mode = mode_of(ctx, cpus), *type = type_of(ctx, mode);
	struct sheet *sheet = view_sheet(ctx, spec);

	if (!is_known(entitled))
		entitled = entitled_by_lparcfg(ctx);
	if (counts_steal_as_consumed(ctx, physc, cpus)) {
		physc = unknown();
		if (!spec->heading)
			page_note(ctx->page,
				  "no PHYSC: this PURR runs on while its CPU waits, as an emulated one does");
	}
	sheet_add_row(sheet);
	put(sheet, "type", string(type));
	put(sheet, "mode", string(mode));
	for_each_word(key, "smt cpus cores weight")
		put(sheet, key,
		    only_number(info(ctx->capture, pool_printf(ctx->pool, "partition.%s", key))));
	put(sheet, "entitled", entitled);
	put(sheet, "physc", physc);
	put(sheet, "entitled_share", ratio(physc, entitled));
	put(sheet, "pool_idle", processors(sums, "pool_idle_tb", "pool_span_tb"));
	put(sheet, "pool_size", processors(sums, "pool_size_tb", "pool_span_tb"));
	if (type && !strcmp(type, "dedicated")) {
		put(sheet, "donated", ratio(get(cpus, "donated_purr"), tb));
		put(sheet, "expropriated", ratio(get(cpus, "expropriated_purr"), tb));
	}
	put(sheet, "changes", any_row(sums) ? sum_of(sums, "changes") : unknown());
	put_switches(sheet, ctx->capture, cpus);
	return sheet;
}

/* Says why a figure is missing, or that it covers only a part of the time. */
static void note_span(const struct context *ctx, const char *heading, const char *span_tb,
		      const char *source)
{
	struct rows sums = partition_sums(ctx);
	struct value span = sum_of(sums, span_tb), all = sum_of(sums, "tb");
	struct value why = info(ctx->capture, source);
	bool has_why = is_known(why) && !is_text(why, "ok");

	if (!whole(span) && has_why)
		page_note(ctx->page, "no %s: %s", heading, as_text(why));
	else if (as_real(span) < 0.99 * as_real(all))
		page_note(ctx->page, "%s is known for only %s of these %s%s%s", heading,
			  format_ns(ctx->pool, to_ns(ctx->capture, span)),
			  format_ns(ctx->pool, to_ns(ctx->capture, all)),
			  has_why ? ": " : "", has_why ? as_text(why) : "");
}

static void note_changes(const struct context *ctx)
{
	struct rows sums = partition_sums(ctx);
	const char *modes = NULL;

	if (!whole(sum_of(sums, "changes")))
		return;
	page_note(ctx->page,
		  "the mode, entitlement, pool or CPUs changed; ENT is the mean, and MODE, SMT and LCPU are the last");
	for_each_of(row, sums)
		modes = list_add(ctx->pool, modes, ", ",
				 pool_printf(ctx->pool, "%s for %s", as_text(get(row, "mode")),
					     format_ns(ctx->pool,
						       to_ns(ctx->capture, get(row, "tb")))));
	if (any_row(rest_of(sums)))
		page_note(ctx->page, "it was %s", modes);
}

static void add_notes(const struct context *ctx, const struct sheet *sheet)
{
	struct value how = info(ctx->capture, "check.consumed");
	struct value split = info(ctx->capture, "source.partition.entitlement_wait");

	if (!optional_table(ctx->capture, "partition")) {
		page_note(ctx->page,
			  "these figures are from an hcall_inst that did not yet measure the partition");
		return;
	}
	if (!whole(sum_of(partition_sums(ctx), "entitled_span_tb")) &&
	    is_known(entitled_by_lparcfg(ctx)))
		page_note(ctx->page,
			  "ENT is from lparcfg, so a change in this time would not show");
	else
		note_span(ctx, "ENT", "entitled_span_tb", "source.partition.entitlement");
	note_span(ctx, "PHYSC", "consumed_span_tb", "source.partition.consumed");
	if (is_known(sheet_get(sheet, 0, "physc")) && starts_with(as_text(how), "estimated"))
		page_note(ctx->page, "PHYSC is %s", as_text(how));
	if (!is_text(sheet_get(sheet, 0, "type"), "dedicated"))
		note_span(ctx, "APP", "pool_span_tb", "source.partition.pool");
	if (is_known(sheet_get(sheet, 0, "steal_share")) && is_known(split) &&
	    !is_text(split, "ok"))
		page_note(ctx->page, "no ENT-WAIT: %s", as_text(split));
	note_changes(ctx);
}

static void add_places(const struct context *ctx, const char *place)
{
	const struct sheet_spec spec = {
		.name = "waits", .sort = place, .keys = place,
		.time = "steal_ns", .empty = "No such CPU was online.",
		.columns = pool_printf(ctx->pool, "%s steal_share" SPLIT WAIT_TIMES SWITCHES " %s",
				       place, wider_places(place)),
	};
	struct sheet *sheet = view_sheet(ctx, &spec);

	for_each_row(row, chosen_rows(ctx, "cpus", place, is_chosen_cpu)) {
		sheet_add_row(sheet);
		put_from(sheet, row, PLACES);
		put_switches(sheet, ctx->capture, row);
	}
}

static void build(const struct context *ctx)
{
	const struct query *query = ctx->query;
	bool has_places = query->by || query->cpus.text;
	const struct sheet_spec spec = {
		.name = "partition", .columns = ALL,
		.is_summary = has_places || query->own[DISPATCHES] || query->own[HISTOGRAM],
	};

	add_notes(ctx, add_partition(ctx, &spec, all_cpus(ctx)));
	if (query->own[HISTOGRAM])
		add_dispatch_histogram(ctx);
	else if (query->own[DISPATCHES])
		add_dispatches(ctx);
	else if (has_places)
		add_places(ctx, chosen_place(ctx, "cpu"));
}

static void prepare(struct query *query, struct reader *reader)
{
	if (query->own[HISTOGRAM] && (query->by || query->cpus.text))
		die(EX_USAGE,
		    "--histogram takes no --by or --cpu: the waits are kept for all CPUs together");
	if (!query->own[DISPATCHES] && !query->own[HISTOGRAM])
		return;
	need_tables(reader, HCALL_INST, "dispatches dispatch_waits");
	if (!reader->input)
		dispatch_log_open(reader);
}

/* Where the hypervisor tells neither the entitlement nor the waits, the report has no such line. */
static void report(const struct context *ctx)
{
	static const struct sheet_spec spec = {
		.name = "partition", .is_summary = true, .heading = "PARTITION",
		.columns = "mode smt " CAPACITY " donated" SPLIT,
	};
	struct rows cpus = all_cpus(ctx);

	if (whole(sum_of(partition_sums(ctx), "entitled_span_tb")) ||
	    is_known(get(cpus, "processor_wait_tb")))
		add_partition(ctx, &spec, cpus);
}

static const struct flag flags[] = {
	[DISPATCHES] = { "dispatches", 'D', NULL,
			 "why virtual CPUs left their processors, from the dispatch trace log" },
	[HISTOGRAM] = { "histogram", 'H', NULL, "how their waits are spread, from that log" },
	{}
};

const struct view partition_view = {
	.name = "partition",
	.summary = "entitlement, the pool, and why virtual CPUs waited",
	.examples = "lparprof partition 5                  every five seconds\n"
		    "lparprof partition --by core 10 1     which cores wait, and for what\n"
		    "lparprof partition --dispatches 10 1  why they lost their processors",
	.module = HCALL_INST,
	.table = "cpus",
	.sources = "source.purr source.idle source.steal source.dispatches",
	.columns = columns,
	.flags = flags,
	.groupings = PLACES,
	.takes = TAKES_CPU,
	.prepare = prepare,
	.build = build,
	.report = report,
	.export = export_partition,
};
