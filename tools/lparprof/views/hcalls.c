// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof hcalls": hypervisor calls, in total or by who made them.
 */
#include "views/calls.h"

#define OUTCOMES	" errors retries"
#define CLOCKS		" purr_ns +suspended_ns normal"
#define HISTOGRAM	"name +opcode from_ns to_ns calls cumulative bar"
#define NO_CALLS	"No such hcall was made."
#define DRILL_ROWS	8

enum { DEVICE = CALL_FLAGS };

/* Without --by, a flame graph is grouped by caller where the filters allow it. */
static struct call_question question_of(struct pool *pool, const struct query *query)
{
	struct call_question question = { "opcode", query->by, query_filters(pool, query) };

	if (query->own[DEVICE])
		question.filters = list_add(pool, question.filters, " ", "device");
	if (!query->by && query->wants_stacks && call_question_allows(pool, &question, "caller"))
		question.by = filter_of(query, "stack") ? "stack" : "caller";
	call_question_ask(pool, &question);
	return question;
}

/* Which of the tables that have more than counts and times a row comes from. */
enum figures { CALLS, PERCPU, RETURNS, DEVICES, ATTRIBUTION };

static enum figures figures_of(const struct call_question *question)
{
	enum figures figures = CALLS;

	for_each_word(name, "calls percpu returns devices") {
		if (!strcmp(name, question->table->name))
			break;
		figures++;
	}
	return figures;
}

static struct sheet_spec sheet_for(struct pool *pool, const struct call_question *question)
{
	static const char *const columns[] = {
		[CALLS] = CALL_SUMS " " CALL_LATENCY OUTCOMES CLOCKS,
		[PERCPU] = CALL_SUMS " +min_ns max_ns" OUTCOMES CLOCKS,
		[RETURNS] = "calls calls_per_s share +meaning",
		[DEVICES] = CALL_SUMS " p50_ns +p90_ns p99_ns" OUTCOMES " normal",
		[ATTRIBUTION] = CALL_SUMS,
	};
	/* A filter alone leaves the columns as they are without it. */
	enum figures figures = question->by ? figures_of(question) : CALLS;
	struct sheet_spec spec = call_question_sheet(pool, question, columns[figures]);

	spec.name = "hcalls";
	spec.empty = NO_CALLS;
	/* The calls that a full table has no row for are in "(other)", which no filter matches. */
	spec.blind_if = pool_printf(pool, "source.hcall lost.opcodes lost.%s %s",
				    question->table->name,
				    question->table->detail ? "lost.attribution detail" : "");
	if (figures == RETURNS) {
		spec.sort = "calls";
		spec.time = NULL;
		spec.stack = "name result";
	}
	return spec;
}

static void check_names(const struct query *query)
{
	char full[WORD_SIZE + 2];
	u64 opcode;

	for_each_call_name(word, query) {
		const struct hcall *hcall = hcall_list;
		struct guess guess = { .word = full };

		snprintf(full, sizeof(full), "%s%s", strncasecmp(word, "H_", 2) ? "H_" : "", word);
		for (; hcall->name && !call_matches(word, number(hcall->opcode), hcall->name);
		     hcall++)
			guess_try(&guess, hcall->name);
		guess.word = word;
		if (!hcall->name && !parse_call_number(word, &opcode))
			guess_die(&guess, "hcall", "'lparprof hcalls --list' has the names");
	}
}

static void prepare(struct query *query, struct reader *reader)
{
	struct call_question question;
	struct pool pool = {};

	check_names(query);
	if (query->own[CALL_SLOWEST]) {
		if (query->by || query->own[DEVICE] || query->own[CALL_HISTOGRAM])
			die(EX_USAGE, "--slowest takes no --by, --device or --histogram");
		check_slowest_filters(query);
		need_level(reader, HCALL_INST, "detail", 1);
		return;
	}
	question = question_of(&pool, query);
	if (query->own[CALL_HISTOGRAM] && figures_of(&question) != CALLS &&
	    figures_of(&question) != DEVICES)
		die(EX_USAGE,
		    "no table has histograms by %s; there are those by hcall and by device",
		    question.words);
	call_question_prepare(&question, reader);
	if (figures_of(&question) == DEVICES)
		need_tables(reader, HCALL_INST, "device_latency units");
	if (query->own[CALL_HISTOGRAM] && !question.table->detail)
		need_level(reader, HCALL_INST, "detail", 1);
	pool_free(&pool);
}

/* The PCI functions that share a DMA window have one name, such as "eth0+eth1". */
static bool names_the_device(const struct context *ctx, struct value name)
{
	return strstr(pool_printf(ctx->pool, "+%s+", as_text(name)),
		      pool_printf(ctx->pool, "+%s+", ctx->query->own[DEVICE]));
}

static void check_device(const struct context *ctx)
{
	struct guess guess = { .word = ctx->query->own[DEVICE] };
	u64 unit;

	if (!guess.word || parse_call_number(guess.word, &unit))
		return;
	for_each_row(row, table_of(ctx, "units")) {
		if (names_the_device(ctx, get(row, "name")))
			return;
		guess_try(&guess, as_text(get(row, "name")));
	}
	guess_die(&guess, "device", "'lparprof hcalls --by device' shows them");
}

static bool is_the_hcall(const struct context *ctx, struct value opcode)
{
	return !ctx->query->own[CALL_NAMES] ||
	       call_is_chosen(ctx->query, opcode,
			      as_text(hcall_name(ctx->pool, ctx->capture, opcode)));
}

static bool is_in_scope(const struct context *ctx, struct rows row)
{
	const char *device = ctx->query->own[DEVICE];
	u64 unit;

	if (device && parse_call_number(device, &unit))
		return !value_compare(get(row, "unit"), number(unit));
	if (device)
		return names_the_device(ctx, device_name(ctx->pool, ctx->capture, row));
	return is_chosen_row(ctx, row);
}

static bool is_chosen_record(const struct context *ctx, struct rows row)
{
	return is_text(get(row, "kind"), "hcall") && is_in_scope(ctx, row) &&
	       is_the_hcall(ctx, get(row, "id"));
}

static struct value span_ns(const struct context *ctx, const struct call_question *question)
{
	struct value span = call_question_span(ctx, question);

	if (figures_of(question) == DEVICES)
		page_note(ctx->page,
			  "only hcalls that name an adapter or a DMA window have a device");
	return span;
}

static struct value driver_of(struct pool *pool, struct rows row)
{
	const char *origin = as_text(get(row, "origin")), *caller = as_text(get(row, "caller"));
	const char *code = strchr(origin, ':') ? origin : caller;

	if (!strchr(code, ':'))
		return string(*caller == '(' ? caller : "kernel");
	return string(pool_printf(pool, "%.*s", (int)strcspn(code, ":"), code));
}

static struct rows buckets_of(const struct context *ctx, enum figures figures, struct rows row)
{
	if (figures == CALLS)
		return call_buckets(ctx->capture, "hcall", get(row, "opcode"));
	return find_rows(table_of(ctx, "device_latency"), get(row, "opcode"), get(row, "unit"));
}

/* Fills the columns that name the row.  put() ignores those that the sheet lacks. */
static void put_identity(const struct context *ctx, struct sheet *sheet, enum figures figures,
			 struct rows row)
{
	struct value opcode = get(row, "opcode");

	put(sheet, "name", hcall_name(ctx->pool, ctx->capture, opcode));
	put(sheet, "opcode", only_number(opcode));
	if (figures == PERCPU) {
		put(sheet, "cpu", get(row, "cpu"));
		/* By CPU alone, a large machine has too many rows to look for more. */
		if (is_known(get(row, "core")) || is_known(get(row, "node")))
			put_from(sheet, row, "core node");
	} else if (figures == RETURNS) {
		put(sheet, "rc", get(row, "rc").kind == VALUE_TEXT ? unknown() : get(row, "rc"));
		put(sheet, "result", get(row, "name"));
		put(sheet, "outcome", get(row, "outcome"));
	} else if (figures == DEVICES) {
		put(sheet, "device", device_name(ctx->pool, ctx->capture, row));
		put(sheet, "unit", only_number(get(row, "unit")));
	} else if (figures == ATTRIBUTION) {
		put_call_dimensions(sheet, row);
		if (!is_known(get(row, "driver")))
			put(sheet, "driver", driver_of(ctx->pool, row));
		/* A driver that makes the call itself must not appear twice in a stack. */
		if (!ctx->query->wants_stacks ||
		    value_compare(get(row, "origin"), get(row, "caller")))
			put(sheet, "origin", get(row, "origin"));
		put(sheet, "pid", only_number(get(row, "pid")));
	}
}

static void add_row(const struct context *ctx, struct sheet *sheet, enum figures figures,
		    struct rows row, struct value all_tb)
{
	struct value opcode = get(row, "opcode");

	sheet_add_row(sheet);
	put_identity(ctx, sheet, figures, row);
	if (hcall_kind(opcode) == HCALL_AWAY && figures != RETURNS) {
		page_note(ctx->page,
			  "%s waits or runs a guest; that is no overhead, and has no share",
			  as_text(hcall_name(ctx->pool, ctx->capture, opcode)));
		all_tb = unknown();
	}
	put_call_sums(sheet, ctx->capture, row, all_tb);

	if (figures == CALLS || figures == DEVICES) {
		put_call_latency(ctx, sheet, row, buckets_of(ctx, figures, row));
	} else if (figures == RETURNS) {
		struct rows all = find_rows(table_of(ctx, "returns"), opcode);

		put(sheet, "share", ratio(get(row, "calls"), sum_of(all, "calls")));
		put(sheet, "gravity", number(result_gravity(as_text(get(row, "name")))));
		put(sheet, "meaning", string(row_meaning(sheet, sheet->rows - 1)));
	}
}

static bool is_in_totals(const struct context *ctx, struct rows row)
{
	return is_the_hcall(ctx, get(row, "opcode")) &&
		hcall_kind(get(row, "opcode")) != HCALL_AWAY;
}

static void note_tasks(const struct context *ctx, const struct table *table)
{
	if (!ctx->snapshot->input && system_in_pid_namespace())
		page_note(ctx->page, "pids are those of the host, not of this pid namespace");
	for_each_row(row, table)
		if (is_by(ctx->query, "task") && !is_known(get(row, "pid")) &&
		    *as_text(get(row, "comm")) != '(')
			page_note(ctx->page,
				  "a row without a pid sums short processes of one name");
}

static struct sheet *add_table(const struct context *ctx)
{
	const struct call_question question = question_of(ctx->pool, ctx->query);
	const struct sheet_spec spec = sheet_for(ctx->pool, &question);
	struct sheet *sheet = view_sheet_over(ctx, &spec, span_ns(ctx, &question));
	const struct table *table = call_question_rows(ctx, &question, is_in_scope);
	struct value all_tb = overhead_tb(table_rows(table));
	enum figures figures = figures_of(&question);

	if (!strcmp(question.table->name, "tasks"))
		note_tasks(ctx, table);
	for_each_row(row, table)
		if (is_the_hcall(ctx, get(row, "opcode")))
			add_row(ctx, sheet, figures, row, all_tb);
	if (!question.table->detail)
		note_detail(ctx, table);
	if (!question.by && question.filters && figures != DEVICES)
		page_note(ctx->page, "no table has %s by %s",
			  question.table->detail ? "latency or errors" : "percentiles",
			  strcmp(question.words, "pid") ? question.words : "task");
	add_call_totals(ctx, &question, table, is_in_totals);
	return sheet;
}

static void add_histograms(const struct context *ctx)
{
	const struct call_question question = question_of(ctx->pool, ctx->query);
	enum figures figures = figures_of(&question);
	struct sheet_spec spec = {
		.name = "histogram", .empty = NO_CALLS,
		.blind_if = "source.hcall detail lost.histograms lost.device_histograms",
		.columns = figures == DEVICES ? "device " HISTOGRAM : HISTOGRAM,
	};
	struct sheet *sheet = view_sheet_over(ctx, &spec, span_ns(ctx, &question));

	for_each_row(row, table_of(ctx, question.table->name)) {
		struct value opcode = get(row, "opcode");

		if (is_the_hcall(ctx, opcode) && is_in_scope(ctx, row))
			add_histogram(ctx, sheet, buckets_of(ctx, figures, row),
				      hcall_name(ctx->pool, ctx->capture, opcode), opcode,
				      device_name(ctx->pool, ctx->capture, row));
	}
	/* This ends the program if the input has no table of histograms at all. */
	table_of(ctx, "latency");
	note_if_no_detail(ctx);
}

static void build(const struct context *ctx)
{
	check_device(ctx);
	check_places(ctx);
	if (ctx->query->own[CALL_SLOWEST])
		add_slowest(ctx, "name +opcode " CALL_RECORD, is_chosen_record);
	else if (ctx->query->own[CALL_HISTOGRAM])
		add_histograms(ctx);
	else
		add_table(ctx);
	note_hidden_hcalls(ctx);
}

static void report(const struct context *ctx)
{
	static const struct sheet_spec failures = {
		.name = "failures", .sort = "gravity calls", .heading = "UNSUCCESSFUL",
		.columns =
			"name +opcode rc result outcome calls calls_per_s share +gravity meaning",
	};
	struct sheet *sheet = add_table(ctx);

	sheet->limit = 2 * REPORT_ROWS;
	sheet->spec.heading = "HCALL";
	if (!optional_table(ctx->capture, "returns"))
		return;
	sheet = view_sheet(ctx, &failures);
	sheet->limit = REPORT_ROWS;
	for_each_row(row, table_of(ctx, "returns"))
		if (has_word("error retry", as_text(get(row, "outcome"))))
			add_row(ctx, sheet, RETURNS, row, unknown());
}

static struct snapshot *list(const struct context *ctx, struct reader *reader)
{
	static const struct sheet_spec spec = {
		.name = "hcalls", .columns = "opcode name meaning", .is_uncut = true,
	};
	struct sheet *sheet;

	check_names(ctx->query);
	if (is_by(ctx->query, "rc")) {
		list_return_codes(ctx);
		return NULL;
	}
	sheet = view_sheet(ctx, &spec);
	for (const struct hcall *hcall = hcall_list; hcall->name; hcall++) {
		if (!call_is_chosen(ctx->query, number(hcall->opcode), hcall->name))
			continue;
		sheet_add_row(sheet);
		put(sheet, "opcode", number(hcall->opcode));
		put(sheet, "name", string(hcall->name));
		put(sheet, "meaning", string(call_meaning(hcall->name)));
	}
	return NULL;
}

static void drill(const struct context *ctx, const struct sheet *opened)
{
	static const struct sheet_spec callers = {
		.name = "callers", .columns = "caller origin " CALL_SUMS, .sort = "total_ns",
		.empty = "No callers are on record.",
	}, histogram = {
		.name = "histogram", .columns = "name from_ns to_ns calls cumulative bar",
		.empty = "No latency is on record.",
	};
	struct value opcode = sheet_get(opened, 0, "opcode"), name = sheet_get(opened, 0, "name");
	struct value span = to_ns(ctx->capture, info(ctx->capture, "attribution_elapsed_tb"));
	struct value all_tb;
	struct sheet *sheet = view_sheet_over(ctx, &callers, span);
	struct rows rows;

	if (!is_known(opcode))
		opcode = name;
	rows = find_rows(optional_table(ctx->capture, "callers"), opcode);
	all_tb = sum_of(rows, "tb");
	for_each_of(row, rows)
		add_row(ctx, sheet, ATTRIBUTION, row, all_tb);
	sheet->limit = DRILL_ROWS;
	add_histogram(ctx, view_sheet(ctx, &histogram), call_buckets(ctx->capture, "hcall", opcode),
		      name, opcode, unknown());
	if (ctx->query->by || question_of(ctx->pool, ctx->query).filters)
		page_note(ctx->page, "these are all calls of %s, on every CPU", as_text(name));
}

static const struct flag flags[] = {
	[CALL_NAMES] = { "hcall", 'c', "LIST",
			 "only these: names in any case, patterns, decimal or hex" },
	[CALL_HISTOGRAM] = { "histogram", 'H', NULL, "how their times are spread" },
	[CALL_SLOWEST] = { "slowest", 'S', NULL, "the slowest calls, and those running now" },
	[DEVICE] = { "device", 'd', "NAME", "only those about this adapter" },
	{}
};

const struct view hcalls_view = {
	.name = "hcalls",
	.summary = "hypervisor calls",
	.examples = "lparprof hcalls 1                          every second\n"
		    "lparprof hcalls --by device 10 1           which adapter, and how slow\n"
		    "lparprof hcalls -c '*tce*' --by caller 5   who maps DMA\n"
		    "lparprof hcalls -c h_enter --by rc -- make what comes back\n"
		    "lparprof hcalls -c 0x120 --histogram       the spread of H_SEND_LOGICAL_LAN\n"
		    "lparprof hcalls --by cgroup,driver 10 1    which service, through what\n"
		    "lparprof hcalls --cgroup db2 --by comm 5   within one service\n"
		    "lparprof hcalls --by stack --folded 30 1   for a flame graph",
	.module = HCALL_INST,
	.table = "calls",
	.sources = "source.hcall source.purr source.callers",
	.columns = call_columns,
	.flags = flags,
	.groupings = "cpu core node comm cgroup task driver caller stack syscall device rc",
	.filters = CALL_FILTERS,
	.takes = TAKES_CPU | TAKES_PID | TAKES_DIMENSIONS | TAKES_STACKS,
	.prepare = prepare,
	.build = build,
	.report = report,
	.list = list,
	.export = export_hcalls,
	.drill = drill,
	.drill_tables = "callers",
	.drill_detail = 2,
};
