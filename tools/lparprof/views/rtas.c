// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof rtas": calls to run-time firmware.
 */
#include "views/calls.h"

/* A call that is running is in the report if it has taken this long. */
#define STUCK_NS	10000000

#define HISTOGRAM	"name +token from_ns to_ns calls cumulative bar"
#define RECORD		"name +kind start +log_ns duration_ns cpu pid comm"
#define NO_CALLS	"No such RTAS call was made."

static const struct sheet_spec calls_sheet = {
	.name = "rtas",
	.columns = "name +token " CALL_SUMS " " CALL_LATENCY " errors retries normal",
	.sort = "total_ns", .keys = "name", .count = "calls", .time = "total_ns", .stack = "name",
	.empty = NO_CALLS, .blind_if = "source.rtas lost.rtas_tokens lost.rtas_missed",
};

static const struct sheet_spec histogram_sheet = {
	.name = "histogram", .columns = HISTOGRAM, .empty = NO_CALLS,
	.blind_if = "source.rtas detail lost.rtas_histograms",
};

/* It has no table if the table "rtas" answers. */
static struct call_question question_of(struct pool *pool, const struct query *query)
{
	struct call_question question = { "token", query->by, query_filters(pool, query) };

	if (question.by || (question.filters && !query->own[CALL_SLOWEST]))
		call_question_ask(pool, &question);
	return question;
}

static void prepare(struct query *query, struct reader *reader)
{
	struct pool pool = {};
	const struct call_question question = question_of(&pool, query);

	if (query->own[CALL_SLOWEST] && query->own[CALL_HISTOGRAM])
		die(EX_USAGE, "give --slowest or --histogram, not both");
	if (query->own[CALL_SLOWEST] && query->by)
		die(EX_USAGE, "--slowest takes no --by");
	if (query->own[CALL_SLOWEST])
		check_slowest_filters(query);
	if (query->own[CALL_HISTOGRAM] && question.table)
		die(EX_USAGE, "no table has histograms of RTAS calls by %s", question.words);
	if (question.table)
		call_question_prepare(&question, reader);
	pool_free(&pool);
	if (query->own[CALL_NAMES])
		need_tables(reader, HCALL_INST, "tokens");
	if (query->own[CALL_SLOWEST] || query->own[CALL_HISTOGRAM])
		need_level(reader, HCALL_INST, "detail", 1);
}

static bool is_in(const struct table *table, const char *word, struct guess *guess)
{
	for_each_row(row, table) {
		const char *name = as_text(get(row, "name"));

		if (call_matches(word, get(row, "token"), name))
			return true;
		guess_try(guess, strchr(name, ',') ? strchr(name, ',') + 1 : name);
	}
	return false;
}

static void check_names(const struct context *ctx)
{
	u64 token;

	for_each_call_name(word, ctx->query) {
		struct guess guess = { .word = word };

		if (!parse_call_number(word, &token) &&
		    !is_in(table_of(ctx, "rtas"), word, &guess) &&
		    !(optional_table(ctx->capture, "tokens") &&
		      is_in(table_of(ctx, "tokens"), word, &guess)))
			guess_die(&guess, "RTAS call", "'lparprof rtas --list' has the names");
	}
}

static bool is_chosen(const struct context *ctx, struct rows row)
{
	return call_is_chosen(ctx->query, get(row, "token"), as_text(get(row, "name")));
}

static bool is_chosen_record(const struct context *ctx, struct rows row)
{
	return is_text(get(row, "kind"), "rtas") && is_chosen_row(ctx, row) &&
	       call_is_chosen(ctx->query, get(row, "id"), as_text(get(row, "name")));
}

static struct sheet *add_table(const struct context *ctx)
{
	struct sheet *sheet = view_sheet(ctx, &calls_sheet);
	const struct table *table = table_of(ctx, "rtas");
	struct value all_tb = sum_of(table_rows(table), "tb");

	for_each_row(row, table) {
		if (!is_chosen(ctx, row))
			continue;
		sheet_add_row(sheet);
		put(sheet, "name", get(row, "name"));
		put(sheet, "token", only_number(get(row, "token")));
		if (rtas_is_away(get(row, "name")))
			page_note(ctx->page, "%s spans a migration, so its time is no stall",
				  as_text(get(row, "name")));
		put_call_sums(sheet, ctx->capture, row, all_tb);
		put_call_latency(ctx, sheet, row,
				 call_buckets(ctx->capture, "rtas", get(row, "token")));
	}
	note_detail(ctx, table);
	return sheet;
}

static struct value name_of(const struct context *ctx, struct rows row)
{
	struct value token = get(row, "token");
	struct value name = get(find_rows(table_of(ctx, "rtas"), token), "name");

	/* The tables are read one after the other, so a token may be in the later one alone. */
	if (is_known(name) || !is_number(token))
		return is_known(name) ? name : token;
	return string(pool_printf(ctx->pool, "0x%llx", token.number));
}

static bool is_chosen_token(const struct context *ctx, struct rows row)
{
	return call_is_chosen(ctx->query, get(row, "token"), as_text(name_of(ctx, row)));
}

static bool is_in_totals(const struct context *ctx, struct rows row)
{
	return is_chosen_token(ctx, row) && !rtas_is_away(name_of(ctx, row));
}

static void add_attribution(const struct context *ctx, const struct call_question *question)
{
	struct sheet_spec spec = call_question_sheet(ctx->pool, question, CALL_SUMS);
	const struct table *table;
	struct sheet *sheet;
	struct value all_tb;

	spec.name = calls_sheet.name;
	spec.empty = NO_CALLS;
	spec.blind_if = pool_printf(ctx->pool, "%s lost.%s lost.attribution detail",
				    calls_sheet.blind_if, question->table->name);
	sheet = view_sheet_over(ctx, &spec, call_question_span(ctx, question));
	table = call_question_rows(ctx, question, is_chosen_row);
	all_tb = sum_of(table_rows(table), "tb");
	for_each_row(row, table) {
		if (!is_chosen_token(ctx, row))
			continue;
		sheet_add_row(sheet);
		put(sheet, "name", name_of(ctx, row));
		put(sheet, "token", only_number(get(row, "token")));
		put_call_dimensions(sheet, row);
		put_call_sums(sheet, ctx->capture, row, all_tb);
	}
	add_call_totals(ctx, question, table, is_in_totals);
}

static void add_histograms(const struct context *ctx)
{
	struct sheet *sheet = view_sheet(ctx, &histogram_sheet);

	for_each_row(row, table_of(ctx, "rtas")) {
		struct value token = get(row, "token");

		if (is_chosen(ctx, row))
			add_histogram(ctx, sheet, call_buckets(ctx->capture, "rtas", token),
				      get(row, "name"), token, unknown());
	}
	note_if_no_detail(ctx);
}

static void build(const struct context *ctx)
{
	const struct call_question question = question_of(ctx->pool, ctx->query);

	check_names(ctx);
	check_places(ctx);
	if (ctx->query->own[CALL_SLOWEST])
		add_slowest(ctx, "name +token " CALL_RECORD, is_chosen_record);
	else if (ctx->query->own[CALL_HISTOGRAM])
		add_histograms(ctx);
	else if (question.table)
		add_attribution(ctx, &question);
	else
		add_table(ctx);
}

/* Returns the start of the highest bucket in use, which is a lower bound for the slowest call. */
static struct value slowest_bucket_ns(const struct capture *capture)
{
	struct value from_tb = unknown();

	for_each_row(row, capture_table(capture, "latency"))
		if (is_overhead(capture, row) && value_compare(get(row, "from_tb"), from_tb) > 0)
			from_tb = get(row, "from_tb");
	return to_ns(capture, from_tb);
}

/* An interval's slowest call is on record only if it is among the slowest of all. */
static void check_slowest(const struct context *ctx, struct sheet *sheet)
{
	struct value least_ns = slowest_bucket_ns(ctx->capture);

	sheet_sort(sheet, sheet->spec.sort);
	if (!is_known(least_ns) ||
	    (sheet->rows && value_compare(sheet_get(sheet, 0, "duration_ns"), least_ns) >= 0))
		return;
	sheet->rows = 0;
	page_note(ctx->page, "the slowest call took %s or more, but is not on record",
		  format_ns(ctx->pool, least_ns));
}

static bool is_stall(const struct context *ctx, struct rows row)
{
	return is_overhead(ctx->capture, row);
}

/* The slowest call of either kind, and those that seem stuck. */
static void report_records(const struct context *ctx)
{
	static const struct sheet_spec slowest = {
		.name = "slowest", .columns = RECORD, .sort = "duration_ns", .heading = "SLOWEST",
	}, running = {
		.name = "running", .columns = RECORD, .sort = "duration_ns", .heading = "STUCK",
	};
	struct sheet *sheet = view_sheet(ctx, &slowest);
	size_t stuck = 0;

	add_records(ctx, sheet, "slowest", is_stall);
	sheet->limit = 1;
	if (ctx->snapshot->is_interval)
		check_slowest(ctx, sheet);

	sheet = view_sheet(ctx, &running);
	add_records(ctx, sheet, "inflight", is_stall);
	sheet_sort(sheet, running.sort);
	while (stuck < sheet->rows && as_real(sheet_get(sheet, stuck, "duration_ns")) >= STUCK_NS)
		stuck++;
	sheet->rows = stuck;
	sheet->limit = REPORT_ROWS;
}

static void report(const struct context *ctx)
{
	struct sheet *sheet;

	if (!optional_table(ctx->capture, "rtas"))
		return;
	sheet = add_table(ctx);
	sheet->limit = REPORT_ROWS;
	sheet->spec.empty = NULL;
	sheet->spec.heading = "RTAS CALL";
	report_records(ctx);
}

static struct snapshot *list(const struct context *ctx, struct reader *reader)
{
	static const struct sheet_spec spec = {
		.name = "rtas", .columns = "token name meaning", .is_uncut = true,
	};
	struct sheet *sheet = view_sheet(ctx, &spec);
	struct snapshot *snapshot;

	if (!ctx->query->own[CALL_NAMES])
		list_rtas_statuses(ctx);
	if (!reader->input && !system_is_power()) {
		list_known_rtas_calls(ctx, sheet);
		return NULL;
	}
	need_tables(reader, HCALL_INST, "tokens");
	if (reader->input) {
		snapshot = reader_take(reader);
	} else {
		snapshot = snapshot_new();
		capture_parse(&snapshot->pool, snapshot_add(snapshot, HCALL_INST), "tokens",
			      describe_rtas_tokens(&snapshot->pool));
	}
	for_each_row(row, capture_table(need_capture(snapshot, HCALL_INST), "tokens")) {
		if (!is_chosen(ctx, row))
			continue;
		sheet_add_row(sheet);
		put(sheet, "token", only_number(get(row, "token")));
		put(sheet, "name", get(row, "name"));
		put(sheet, "meaning", string(call_meaning(as_text(get(row, "name")))));
	}
	return snapshot;
}

static void drill(const struct context *ctx, const struct sheet *opened)
{
	struct value name = sheet_get(opened, 0, "name"), token = sheet_get(opened, 0, "token");
	struct rows buckets = call_buckets(ctx->capture, "rtas", is_known(token) ? token : name);

	add_histogram(ctx, view_sheet(ctx, &histogram_sheet), buckets, name, token, unknown());
}

static const struct flag flags[] = {
	[CALL_NAMES] = { "call", 'c', "LIST", "only these: names in any case, patterns or tokens" },
	[CALL_HISTOGRAM] = { "histogram", 'H', NULL, "how their times are spread" },
	[CALL_SLOWEST] = { "slowest", 'S', NULL, "the slowest calls, and those running now" },
	{}
};

const struct view rtas_view = {
	.name = "rtas",
	.summary = "calls to run-time firmware",
	.examples = "lparprof rtas                            since hcall_inst was loaded\n"
		"lparprof rtas --slowest                  which froze the machine, when, for whom\n"
		"lparprof rtas --by cgroup,comm 60 1      which service makes them\n"
		"lparprof rtas -c event-scan --histogram  the spread of one",
	.module = HCALL_INST,
	.table = "rtas",
	.sources = "source.rtas",
	.columns = call_columns,
	.flags = flags,
	.groupings = "cpu core node comm cgroup driver stack syscall",
	.filters = CALL_FILTERS,
	.takes = TAKES_CPU | TAKES_PID | TAKES_DIMENSIONS | TAKES_STACKS,
	.prepare = prepare,
	.build = build,
	.report = report,
	.list = list,
	.export = export_rtas,
	.drill = drill,
	.drill_detail = 1,
};
