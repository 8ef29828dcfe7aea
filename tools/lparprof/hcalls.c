// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof hcalls": hypervisor calls, in total or by who made them.
 */
#include "hcall.h"
#include "layout.h"

#define OUTCOMES	" errors retries"
#define CLOCKS		" purr_ns +suspended_ns"
#define NO_CALLS	"No such hcall was made."
#define DRILL_ROWS	8

/**
 * struct grouping - what a row stands for, and the table that knows
 * @by: the word of --by
 * @table: the table
 * @detail: the level at which the module fills it
 * @sheet: its output
 */
struct grouping {
	const char *by;
	const char *table;
	unsigned int detail;
	struct sheet_spec sheet;
};

#define SHEET(own, figures, row_keys, frames) {						\
	.name = "hcalls", .columns = own " " figures, .sort = "total_ns", .keys = row_keys,	\
	.count = "calls", .time = "total_ns", .stack = frames, .empty = NO_CALLS,		\
}

enum { BY_NAME, BY_CPU, BY_CALLER, BY_TASK, BY_SYSCALL, BY_DEVICE, BY_RC };

static const struct grouping groupings[] = {
	[BY_NAME] = { "name", "calls", 0,
		SHEET("name +opcode", CALL_SUMS " " CALL_LATENCY OUTCOMES CLOCKS, "name", "name") },
	[BY_CPU] = { "cpu", "percpu", 0,
		SHEET("cpu name +opcode", CALL_SUMS " +min_ns max_ns" OUTCOMES CLOCKS,
		      "cpu name", "cpu name") },
	[BY_CALLER] = { "caller", "callers", 2,
		SHEET("name +opcode caller origin +driver", CALL_SUMS,
		      "name caller origin", "driver origin caller name") },
	[BY_TASK] = { "task", "tasks", 2,
		SHEET("name +opcode pid comm", CALL_SUMS, "name pid comm", "comm pid name") },
	[BY_SYSCALL] = { "syscall", "syscalls", 2,
		SHEET("name +opcode syscall", CALL_SUMS, "name syscall", "syscall name") },
	[BY_DEVICE] = { "device", "devices", 2,
		SHEET("device +unit name +opcode", CALL_SUMS " p50_ns +p90_ns p99_ns" OUTCOMES,
		      "device name", "device name") },
	[BY_RC] = { "rc", "returns", 1, {
		.name = "hcalls", .sort = "calls", .keys = "name result", .count = "calls",
		.columns = "name +opcode rc result outcome calls calls_per_s share",
		.stack = "name result", .empty = NO_CALLS } },
};

static const char *device;

/* A row_filter has no other way to these. */
static const struct capture *filtered;
static struct pool *filter_pool;

/* A flame graph is about callers, unless --by says otherwise. */
static const struct grouping *chosen_grouping(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++)
		if (is_by(groupings[i].by))
			return &groupings[i];
	return &groupings[options.folded && !options.cpus && !options.pids && !device ? BY_CALLER :
											BY_NAME];
}

/* The one table that has what both --by and the filters ask about. */
static const struct grouping *source_grouping(void)
{
	const struct {
		const char *option;
		bool given;
		const struct grouping *needs;
	} filters[] = {
		{ "--cpu", options.cpus, &groupings[BY_CPU] },
		{ "--pid", options.pids, &groupings[BY_TASK] },
		{ "--device", device, &groupings[BY_DEVICE] },
	};
	const struct grouping *source = chosen_grouping();
	const char *because = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		if (!filters[i].given)
			continue;
		if (source != &groupings[BY_NAME] && source != filters[i].needs)
			die(EX_USAGE, "no table can answer %s together with %s%s",
			    filters[i].option, because ?: "--by ", because ? "" : source->by);
		source = filters[i].needs;
		because = filters[i].option;
	}
	return source;
}

static void check_names(void)
{
	const char *names = call_options.names;
	char word[WORD_SIZE], full[WORD_SIZE + 2];
	u64 opcode;

	while (next_word(&names, word)) {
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

static void prepare(void)
{
	const struct grouping *source;

	check_names();
	if (call_options.slowest) {
		if (options.by || device || call_options.histogram)
			die(EX_USAGE, "--slowest takes no --by, --device or --histogram");
		need_level(&hcall_module, "detail", 1);
		return;
	}
	source = source_grouping();
	if (call_options.histogram && source != &groupings[BY_NAME] &&
	    source != &groupings[BY_DEVICE])
		die(EX_USAGE,
		    "no table has histograms by %s; there are those by hcall and by device",
		    source->by);
	need_tables(&hcall_module, source->table);
	if (source == &groupings[BY_DEVICE])
		need_tables(&hcall_module, "device_latency units");
	if (source->detail || call_options.histogram)
		need_level(&hcall_module, "detail", source->detail ?: 1);
}

/* The functions that share a DMA window are named "eth0+eth1". */
static bool names_the_device(struct value name)
{
	return strstr(pool_printf(filter_pool, "+%s+", as_text(name)),
		      pool_printf(filter_pool, "+%s+", device));
}

static bool is_the_device(struct rows row)
{
	u64 unit;

	if (parse_call_number(device, &unit))
		return !value_compare(get(row, "unit"), number(unit));
	return names_the_device(device_name(filter_pool, filtered, row));
}

static void check_device(const struct capture *capture)
{
	struct guess guess = { .word = device };
	u64 unit;

	if (!device || parse_call_number(device, &unit))
		return;
	for_each_row(row, capture_table(capture, "units")) {
		if (names_the_device(get(row, "name")))
			return;
		guess_try(&guess, as_text(get(row, "name")));
	}
	guess_die(&guess, "device", "'lparprof hcalls --by device' shows them");
}

static bool is_the_hcall(struct value opcode)
{
	return !call_options.names ||
	       call_is_chosen(opcode, as_text(hcall_name(filter_pool, filtered, opcode)));
}

static bool is_in_scope(struct rows row)
{
	return cpu_is_chosen(get(row, "cpu")) && pid_is_chosen(get(row, "pid")) &&
	       (!device || is_the_device(row));
}

static bool is_chosen_record(struct rows row)
{
	return !strcmp(as_text(get(row, "kind")), "hcall") && is_in_scope(row) &&
	       is_the_hcall(get(row, "id"));
}

static struct value span_ns(struct page *page, const struct capture *capture,
			    const struct grouping *source)
{
	struct value whole = elapsed_ns(capture);
	struct value part = to_ns(capture, info(capture, "attribution_elapsed_tb"));

	if (source->detail == 1)
		need_detail_in(page, capture);
	if (source->detail < 2)
		return whole;
	if (!(as_real(part) > 0) && options.input)
		die(EX_DATAERR,
		    "%s has no figures by %s; save it with 'lparprof save hcalls --by %s FILE SECONDS'",
		    options.input, source->by, source->by);
	if (as_real(part) < 0.99 * as_real(whole))
		page_note(page, "figures by %s cover the %s at detail=2, of %s in all", source->by,
			  format_ns(&page->pool, part), format_ns(&page->pool, whole));
	if (source == &groupings[BY_DEVICE])
		page_note(page, "only hcalls that name an adapter or a DMA window have a device");
	return part;
}

static struct value driver_of(struct pool *pool, struct rows row)
{
	const char *origin = as_text(get(row, "origin")), *caller = as_text(get(row, "caller"));
	const char *code = strchr(origin, ':') ? origin : caller;

	if (!strchr(code, ':'))
		return string(*caller == '(' ? caller : "kernel");
	return string(pool_printf(pool, "%.*s", (int)strcspn(code, ":"), code));
}

static struct rows device_buckets(const struct capture *capture, struct rows row)
{
	struct value keys[] = { get(row, "opcode"), get(row, "unit") };

	return table_find(capture_table(capture, "device_latency"), keys, 2);
}

/* What tells the row from the others of its hcall. */
static void put_identity(struct page *page, struct sheet *sheet, const struct capture *capture,
			 const struct grouping *source, struct rows row)
{
	struct value opcode = get(row, "opcode");

	put(sheet, "name", hcall_name(&page->pool, capture, opcode));
	put(sheet, "opcode", only_number(opcode));
	switch (source - groupings) {
	case BY_CPU:
		put(sheet, "cpu", get(row, "cpu"));
		break;
	case BY_CALLER:
		put(sheet, "caller", get(row, "caller"));
		put(sheet, "driver", driver_of(&page->pool, row));
		/* A driver that makes the call itself is not to be twice in a stack. */
		if (!options.folded || value_compare(get(row, "origin"), get(row, "caller")))
			put(sheet, "origin", get(row, "origin"));
		break;
	case BY_TASK:
		put(sheet, "pid", only_number(get(row, "pid")));
		put(sheet, "comm", get(row, "comm"));
		break;
	case BY_SYSCALL:
		put(sheet, "syscall", get(row, "syscall"));
		break;
	case BY_DEVICE:
		put(sheet, "device", device_name(&page->pool, capture, row));
		put(sheet, "unit", only_number(get(row, "unit")));
		break;
	case BY_RC:
		put(sheet, "rc", get(row, "rc").kind == VALUE_TEXT ? unknown() : get(row, "rc"));
		put(sheet, "outcome", get(row, "outcome"));
		put(sheet, "result", get(row, "name"));
		break;
	}
}

static void add_row(struct page *page, struct sheet *sheet, const struct capture *capture,
		    const struct grouping *source, struct rows row, struct value all_tb)
{
	struct value opcode = get(row, "opcode");

	sheet_add_row(sheet);
	put_identity(page, sheet, capture, source, row);
	if (hcall_kind(opcode) == HCALL_AWAY && source != &groupings[BY_RC]) {
		page_note(page, "%s waits or runs a guest; that is no overhead, and has no share",
			  as_text(hcall_name(&page->pool, capture, opcode)));
		all_tb = unknown();
	}
	put_call_sums(sheet, capture, row, all_tb);

	if (source == &groupings[BY_NAME]) {
		put_call_latency(page, sheet, capture, row, call_buckets(capture, "hcall", opcode));
	} else if (source == &groupings[BY_DEVICE]) {
		put_call_latency(page, sheet, capture, row, device_buckets(capture, row));
	} else if (source == &groupings[BY_RC]) {
		struct rows all = table_find(capture_table(capture, source->table), &opcode, 1);

		put(sheet, "share", ratio(get(row, "calls"), sum_of(all, "calls")));
	}
}

/* The rows of @source that the filters let through, merged by hcall if that is the grouping. */
static const struct table *chosen_rows(struct page *page, const struct capture *capture,
				       const struct grouping *source)
{
	const struct table *table = capture_table(capture, source->table);

	if (!options.cpus && !options.pids && !device)
		return table;
	return table_group(&page->pool, table,
			   source == chosen_grouping() ? table->header->spec->keys : "opcode",
			   is_in_scope);
}

static void check_cpus(const struct capture *capture)
{
	for_each_row(row, capture_table(capture, "cpus"))
		if (cpu_is_chosen(get(row, "cpu")))
			return;
	die(EX_USAGE, "--cpu: none of the CPUs %s was online", options.cpus);
}

static struct sheet *add_table(struct page *page, const struct capture *capture,
			       const struct sheet_spec *spec)
{
	const struct grouping *source = source_grouping();
	struct sheet *sheet = sheet_new(page, call_columns, spec, span_ns(page, capture, source));
	const struct table *table = chosen_rows(page, capture, source);
	struct value all_tb = overhead_tb(table_rows(table));

	for_each_row(row, table)
		if (is_the_hcall(get(row, "opcode")))
			add_row(page, sheet, capture, source, row, all_tb);
	if (!source->detail)
		note_detail(page, capture, table);
	if (source != chosen_grouping() && source != &groupings[BY_DEVICE])
		page_note(page, "no table has %s by %s", source->detail ? "latency or errors" :
			  "percentiles", source->by);
	return sheet;
}

static void add_histograms(struct page *page, const struct capture *capture)
{
	static const char *const keys[] = { "name", "opcode", "device", NULL };
	const struct grouping *source = source_grouping();
	bool by_device = source == &groupings[BY_DEVICE];
	struct sheet_spec spec = {
		.name = "histogram", .empty = NO_CALLS,
		.columns = by_device ? "device name +opcode from_ns to_ns calls cumulative bar" :
				       "name +opcode from_ns to_ns calls cumulative bar",
	};
	struct sheet *sheet = sheet_new(page, call_columns, &spec, span_ns(page, capture, source));

	for_each_row(row, capture_table(capture, source->table)) {
		struct value opcode = get(row, "opcode");
		struct value values[] = {
			hcall_name(&page->pool, capture, opcode),
			only_number(opcode),
			device_name(&page->pool, capture, row),
		};

		if (is_the_hcall(opcode) && is_in_scope(row))
			add_histogram_rows(sheet, capture,
					   by_device ? device_buckets(capture, row) :
						       call_buckets(capture, "hcall", opcode),
					   keys, values);
	}
	/* An input that has no histograms at all is refused. */
	capture_table(capture, "latency");
	need_detail_in(page, capture);
}

static void begin(struct page *page, const struct capture *capture)
{
	filtered = capture;
	filter_pool = &page->pool;
	check_device(capture);
	if (options.cpus && !page->snapshot->is_interval)
		check_cpus(capture);
}

static void build(struct page *page, const struct capture *capture)
{
	begin(page, capture);
	if (call_options.slowest)
		add_slowest(page, capture, "name +opcode " CALL_RECORD, is_chosen_record);
	else if (call_options.histogram)
		add_histograms(page, capture);
	else
		add_table(page, capture, &chosen_grouping()->sheet);
}

static void report(struct page *page, const struct capture *capture)
{
	static const struct sheet_spec failures = {
		.name = "failures", .sort = "calls", .heading = "UNSUCCESSFUL",
		.columns = "name +opcode +rc result outcome calls calls_per_s share",
	};
	struct sheet *sheet;

	begin(page, capture);
	sheet = add_table(page, capture, &groupings[BY_NAME].sheet);
	sheet->limit = 2 * REPORT_ROWS;
	sheet->spec.heading = "HCALL";
	if (!capture_has(capture, "returns"))
		return;
	sheet = sheet_new(page, call_columns, &failures, elapsed_ns(capture));
	sheet->limit = REPORT_ROWS;
	for_each_row(row, capture_table(capture, "returns"))
		if (has_word("error retry", as_text(get(row, "outcome"))))
			add_row(page, sheet, capture, &groupings[BY_RC], row, unknown());
}

static void list(struct page *page)
{
	static const struct sheet_spec spec = { .name = "hcalls", .columns = "opcode name" };
	struct sheet *sheet = sheet_new(page, call_columns, &spec, unknown());

	check_names();
	for (const struct hcall *hcall = hcall_list; hcall->name; hcall++) {
		if (!call_is_chosen(number(hcall->opcode), hcall->name))
			continue;
		sheet_add_row(sheet);
		put(sheet, "opcode", number(hcall->opcode));
		put(sheet, "name", string(hcall->name));
	}
}

static void prepare_drill(void)
{
	need_tables(&hcall_module, "callers");
	need_level(&hcall_module, "detail", 2);
}

static void drill(struct page *page, const struct capture *capture, const struct sheet *opened)
{
	static const char *const keys[] = { "name", NULL };
	static const struct sheet_spec callers = {
		.name = "callers", .columns = "caller origin " CALL_SUMS, .sort = "total_ns",
		.empty = "No callers are on record.",
	}, histogram = {
		.name = "histogram", .columns = "name from_ns to_ns calls cumulative bar",
		.empty = "No latency is on record.",
	};
	struct value opcode = sheet_get(opened, 0, "opcode"), name = sheet_get(opened, 0, "name");
	struct value span = to_ns(capture, info(capture, "attribution_elapsed_tb"));
	struct sheet *sheet = sheet_new(page, call_columns, &callers, span);

	if (!is_known(opcode))
		opcode = name;
	if (capture_has(capture, "callers")) {
		struct rows rows = table_find(capture_table(capture, "callers"), &opcode, 1);
		struct value all_tb = sum_of(rows, "tb");

		for_each_of(row, rows)
			add_row(page, sheet, capture, &groupings[BY_CALLER], row, all_tb);
	}
	sheet->limit = DRILL_ROWS;
	sheet = sheet_new(page, call_columns, &histogram, elapsed_ns(capture));
	add_histogram_rows(sheet, capture, call_buckets(capture, "hcall", opcode), keys, &name);
	if (options.by || options.cpus || options.pids || device)
		page_note(page, "these are all calls of %s, on every CPU", as_text(name));
}

static const struct flag flags[] = {
	{ "hcall", 'c', "LIST", "only these: names in any case, patterns, decimal or hex",
	  .set = add_call_names },
	{ "device", 'd', "NAME", "only those about this adapter", .text = &device },
	{ "histogram", 'H', NULL, "how their times are spread", &call_options.histogram },
	{ "slowest", 'S', NULL, "the slowest single calls, and those running now",
	  &call_options.slowest },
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
		    "lparprof hcalls --folded 30 1 >stacks      for a flame graph",
	.module = &hcall_module,
	.table = "calls",
	.columns = call_columns,
	.flags = flags,
	.groupings = "cpu caller task syscall device rc",
	.takes = TAKES_CPU | TAKES_PID | TAKES_FOLDED,
	.prepare = prepare,
	.build = build,
	.report = report,
	.list = list,
	.export = export_hcalls,
	.prepare_drill = prepare_drill,
	.drill = drill,
};
