// SPDX-License-Identifier: GPL-2.0-only
/*
 * The figures that hcalls and RTAS calls have in common.
 */
#include <fnmatch.h>

#include "views/calls.h"

const struct column call_columns[] = {
	{ "name", "NAME", COLUMN_TEXT, "the call, or its number if it has no name" },
	{ "opcode", "OPCODE", COLUMN_HEX, "the number of an hcall" },
	{ "token", "TOKEN", COLUMN_HEX, "the number of an RTAS call" },
	{ "cpu", "CPU", COLUMN_ID, "where it ran" },
	{ "core", "CORE", COLUMN_ID, "that CPU's core" },
	{ "node", "NODE", COLUMN_ID, "its NUMA node" },
	{ "caller", "CALLER", COLUMN_TEXT, "the function that made the call" },
	{ "origin", "ORIGIN", COLUMN_TEXT, "the nearest function of a module behind it" },
	{ "driver", "DRIVER", COLUMN_TEXT, "that module, or else 'kernel'" },
	{ "pid", "PID", COLUMN_ID, "the process" },
	{ "comm", "COMMAND", COLUMN_TEXT, "the name of its thread" },
	{ "cgroup", "CGROUP", COLUMN_TEXT, "its service or container, as a path" },
	{ "stack", "STACK", COLUMN_TEXT, "the functions behind the call, outermost first" },
	{ "syscall", "SYSCALL", COLUMN_TEXT, "the way into the kernel" },
	{ "device", "DEVICE", COLUMN_TEXT, "the adapter, by its Linux name" },
	{ "unit", "UNIT", COLUMN_HEX, "its unit address or DMA window" },
	{ "rc", "RC", COLUMN_ID, "the return code" },
	{ "result", "RESULT", COLUMN_TEXT, "its name" },
	{ "outcome", "OUTCOME", COLUMN_TEXT, "success, normal, retry or error" },
	{ "gravity", "GRAVITY", COLUMN_COUNT, "of the code: 0 success, to 4 hardware failure" },
	{ "meaning", "MEANING", COLUMN_TEXT, "what the call does, or the code says", 9 },
	{ "calls", "CALLS", COLUMN_COUNT, "how many" },
	{ "calls_per_s", "CALLS/S", COLUMN_RATE, "how many in a second", 2 },
	{ "total_ns", "TOTAL", COLUMN_NS, "their time on the wall clock" },
	{ "share", "SHARE", COLUMN_SHARE, "of all such calls' time; by rc, of its calls", 4 },
	{ "mean_ns", "MEAN", COLUMN_NS, "the time of one", 3 },
	{ "min_ns", "MIN", COLUMN_NS, "the shortest" },
	{ "p50_ns", "P50", COLUMN_NS, "the median, to within a quarter", 6 },
	{ "p90_ns", "P90", COLUMN_NS, "the 90th percentile, likewise" },
	{ "p99_ns", "P99", COLUMN_NS, "the 99th percentile, likewise", 1 },
	{ "max_ns", "MAX", COLUMN_NS, "the longest; in an interval, if a new record", 1 },
	{ "errors", "ERRORS", COLUMN_COUNT, "calls that failed" },
	{ "retries", "RETRIES", COLUMN_COUNT, "calls that were told to come again", 1 },
	{ "normal", "NORMAL", COLUMN_COUNT, "calls with a routine code, as H_PTEG_FULL", 5, true },
	{ "purr_ns", "PURR", COLUMN_NS, "this thread's share of its core meanwhile", 7 },
	{ "suspended_ns", "SUSPENDED", COLUMN_NS, "TOTAL less PURR: the most it was off its core" },
	{ "from_ns", "FROM", COLUMN_NS, "--histogram: calls of at least this" },
	{ "to_ns", "TO", COLUMN_NS, "--histogram: and less than this" },
	{ "cumulative", "CUMUL", COLUMN_SHARE, "--histogram: the share up to here", 1 },
	{ "bar", "", COLUMN_BAR, "", 2 },
	{ "kind", "KIND", COLUMN_TEXT, "hcall or rtas", 3 },
	{ "start", "START", COLUMN_TIME, "--slowest: when it began" },
	{ "log_ns", "LOG", COLUMN_LOG, "--slowest: the same on the clock of dmesg" },
	{ "duration_ns", "TOOK", COLUMN_NS, "--slowest: how long it took, or has so far" },
	{ "state", "STATE", COLUMN_TEXT, "--slowest: done, or running", 2 },
	{}
};

/* Decimal or hex; a leading 0 does not make it octal. */
bool parse_call_number(const char *word, u64 *id)
{
	return parse_u64(word, strncasecmp(word, "0x", 2) ? 10 : 16, id);
}

/* @word is a number, or a name or pattern in any case; "H_" and "ibm," may be left off. */
bool call_matches(const char *word, struct value id, const char *name)
{
	const char *bare = starts_with(name, "H_") ? name + 2 : strchrnul(name, ',');
	u64 wanted;

	if (parse_call_number(word, &wanted))
		return is_number(id) && id.number == wanted;
	return !fnmatch(word, name, FNM_CASEFOLD) ||
	       (*bare && !fnmatch(word, bare + (*bare == ','), FNM_CASEFOLD));
}

/* The lists are separated by commas, so the "ibm," of an RTAS call's name is skipped. */
const char *next_call_name(const char **names, char word[WORD_SIZE])
{
	while (next_word(names, word))
		if (**names != ',' || !(*names)[1] ||
		    (strcasecmp(word, "ibm") && strcasecmp(word, "qemu")))
			return word;
	return NULL;
}

bool call_is_chosen(const struct query *query, struct value id, const char *name)
{
	for_each_call_name(word, query)
		if (call_matches(word, id, name))
			return true;
	return !query->own[CALL_NAMES];
}

struct rows call_buckets(const struct capture *capture, const char *kind, struct value id)
{
	return find_rows(optional_table(capture, "latency"), string(kind), id);
}

/* The row, or none if it has no call that was made at detail=1 or more. */
static struct rows details_of(struct rows row)
{
	return as_real(get(row, "detailed_calls")) == 0 ? (struct rows) {} : row;
}

/* Reads a column that needs detail=1 or more.  It is unknown if no call was made at that level. */
struct value detailed(struct rows row, const char *column)
{
	return get(details_of(row), column);
}

/* The column "share" is the row's time divided by @all_tb. */
void put_call_sums(struct sheet *sheet, const struct capture *capture, struct rows row,
		   struct value all_tb)
{
	struct value calls = get(row, "calls"), tb = get(row, "tb");
	struct value total = to_ns(capture, tb), purr = to_ns(capture, get(row, "purr"));
	double suspended = as_real(total) - as_real(purr);
	struct rows details = details_of(row);

	put(sheet, "calls", calls);
	put(sheet, "calls_per_s", per_second(calls, sheet->elapsed_ns));
	put(sheet, "total_ns", total);
	put(sheet, "share", ratio(tb, all_tb));
	put(sheet, "mean_ns", ratio(total, calls));
	put(sheet, "min_ns", to_ns(capture, get(details, "min_tb")));
	put(sheet, "max_ns", to_ns(capture, get(details, "max_tb")));
	put(sheet, "errors", get(details, "errors"));
	put(sheet, "retries", get(details, "retries"));
	put(sheet, "normal", get(details, "normal"));
	put(sheet, "purr_ns", purr);
	/* The timebase and the PURR are read a moment apart, so the difference can be negative. */
	put(sheet, "suspended_ns", real(suspended < 0 ? 0 : suspended));
}

static bool has_lost_histograms(const struct capture *capture)
{
	for_each_row(row, capture->info)
		if (!fnmatch("lost.*histograms", as_text(get(row, "key")), 0) &&
		    as_real(get(row, "value")) > 0)
			return true;
	return false;
}

/* Whether the row may show percentiles from @buckets.  Notes say why not, or why they look odd. */
static bool percentiles_agree(const struct context *ctx, struct rows row, struct rows buckets)
{
	struct value calls = get(row, "calls"), tb = get(row, "tb");
	struct value p99_tb = histogram_percentile(buckets, 99, unknown(), unknown());

	/* The mean has the calls made at detail=0 too, and another note says so. */
	if (as_real(get(row, "detailed_calls")) < 0.99 * as_real(calls))
		return true;
	if (!histogram_fits(buckets, calls, tb, detailed(row, "max_tb"))) {
		page_note(ctx->page,
			  "percentiles are left out where a slow call ended during a reading");
		return false;
	}
	if (!ctx->page->is_mixed && as_real(ratio(tb, calls)) > 2 * as_real(p99_tb))
		page_note(ctx->page,
			  "a MEAN far above P99 is due to a few very slow calls; see --histogram");
	return true;
}

void put_call_latency(const struct context *ctx, struct sheet *sheet,
		      struct rows row, struct rows buckets)
{
	struct value least = detailed(row, "min_tb"), most = detailed(row, "max_tb");
	double expected = fmin(as_real(get(row, "detailed_calls")), as_real(get(row, "calls")));

	/* If some CPUs ran out of histograms, percentiles from the others would be biased. */
	if (as_real(sum_of(buckets, "calls")) < 0.99 * expected &&
	    has_lost_histograms(ctx->capture)) {
		page_note(ctx->page, "percentiles are left out where a histogram lacks calls");
		return;
	}
	if (!percentiles_agree(ctx, row, buckets))
		return;
	put(sheet, "p50_ns", to_ns(ctx->capture, histogram_percentile(buckets, 50, least, most)));
	put(sheet, "p90_ns", to_ns(ctx->capture, histogram_percentile(buckets, 90, least, most)));
	put(sheet, "p99_ns", to_ns(ctx->capture, histogram_percentile(buckets, 99, least, most)));
}

/* A row for each bucket that has calls.  @id is an opcode or a token. */
void add_histogram(const struct context *ctx, struct sheet *sheet, struct rows buckets,
		   struct value name, struct value id, struct value device)
{
	struct value total = sum_of(buckets, "calls"), so_far = number(0);
	u128 tallest = 0;

	for_each_of(bucket, buckets)
		tallest = MAX(tallest, whole(get(bucket, "calls")));
	for_each_of(bucket, buckets) {
		struct value calls = get(bucket, "calls");

		so_far = plus(so_far, calls);
		sheet_add_row(sheet);
		put(sheet, "name", name);
		put(sheet, "opcode", only_number(id));
		put(sheet, "token", only_number(id));
		put(sheet, "device", device);
		put(sheet, "from_ns", to_ns(ctx->capture, get(bucket, "from_tb")));
		put(sheet, "to_ns", to_ns(ctx->capture, get(bucket, "to_tb")));
		put(sheet, "calls", calls);
		put(sheet, "cumulative", ratio(so_far, total));
		put(sheet, "bar", ratio(calls, number(tallest)));
	}
}

/* Returns the time @ago_ns before @now_ns, or unknown if the clock had not started by then. */
static struct value earlier(struct value now_ns, double ago_ns)
{
	if (!is_number(now_ns) || !(fabs(ago_ns) < 1e18) || ago_ns >= as_real(now_ns))
		return unknown();
	return number(now_ns.number - llround(ago_ns));
}

/*
 * Fills in start, log_ns and duration_ns for a row that has start_tb and tb.  A time that was
 * noted at the event is better than one worked out now: the clock may have been stepped since.
 */
void put_record_times(struct sheet *sheet, const struct snapshot *snapshot,
		      const struct capture *capture, struct rows row)
{
	double ago_tb = as_real(info(capture, "now_tb")) - as_real(get(row, "start_tb"));
	double ago_ns = as_real(to_ns(capture, real(ago_tb)));
	struct value start = get(row, "start_ns"), log = get(row, "log_ns");

	put(sheet, "start", is_number(start) ? start : earlier(snapshot_time(snapshot), ago_ns));
	put(sheet, "log_ns", is_number(log) ? log : earlier(info(capture, "now_log_ns"), ago_ns));
	put(sheet, "duration_ns", to_ns(capture, get(row, "tb")));
}

/* Adds those rows of "slowest" or "inflight" that @keep accepts, or all if it is NULL. */
void add_records(const struct context *ctx, struct sheet *sheet, const char *table, row_filter keep)
{
	for_each_row(row, table_of(ctx, table)) {
		if (keep && !keep(ctx, row))
			continue;
		sheet_add_row(sheet);
		put_from(sheet, row, "kind name cpu pid comm");
		put(sheet, "opcode", get(row, "id"));
		put(sheet, "token", get(row, "id"));
		put_record_times(sheet, ctx->snapshot, ctx->capture, row);
		put(sheet, "state", string(strcmp(table, "inflight") ? "done" : "running"));
	}
}

void add_slowest(const struct context *ctx, const char *columns, row_filter keep)
{
	struct sheet_spec spec = {
		.name = "slowest", .columns = columns, .sort = "duration_ns",
		.empty = "No such call is on record.", .blind_if = "detail",
	};
	struct sheet *sheet = view_sheet(ctx, &spec);

	add_records(ctx, sheet, "slowest", keep);
	add_records(ctx, sheet, "inflight", keep);
	note_if_no_detail(ctx);
	if (ctx->snapshot->is_interval)
		page_note(ctx->page,
			  "only calls that made the 16 slowest since load or reset are on record");
	else if (ctx->query->own[CALL_NAMES] || query_filters(ctx->pool, ctx->query))
		page_note(ctx->page, "the filter chooses among the 16 slowest of all such calls");
}

/* Add a note if the table on the page is one that is not filled at the module's level. */
void note_if_no_detail(const struct context *ctx)
{
	if (as_real(info(ctx->capture, "detail")) == 0)
		page_note(ctx->page, "hcall_inst had detail=0, at which this table does not grow");
}

/* Say why @table, of calls, has dashes or covers less than it seems to. */
void note_detail(const struct context *ctx, const struct table *table)
{
	double calls = as_real(sum_of(table_rows(table), "calls"));
	double seen = as_real(sum_of(table_rows(table), "detailed_calls"));

	if (calls && !seen)
		page_note(ctx->page,
			  "latency and errors are not recorded at detail=0; see 'lparprof enable'");
	else if (seen < 0.99 * calls)
		page_note(ctx->page,
			  "latency, errors and retries leave out the calls made at detail=0");
	if (!ctx->snapshot->is_interval || !(seen > 0))
		return;
	for_each_row(row, table)
		if (!is_known(get(row, "max_tb")))
			page_note(ctx->page,
				  "an interval's maximum is known only if it is a new record");
}
