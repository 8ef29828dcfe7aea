// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof rtas": calls to run-time firmware.
 */
#include "hcall.h"
#include "layout.h"

/* A call that is running is in the report if it has taken this long. */
#define STUCK_NS	10000000

#define HISTOGRAM	"name +token from_ns to_ns calls cumulative bar"
#define RECORD		"name +kind start +log_ns duration_ns cpu pid comm"
#define NO_CALLS	"No such RTAS call was made."

static const struct sheet_spec calls_sheet = {
	.name = "rtas", .columns = "name +token " CALL_SUMS " " CALL_LATENCY " errors retries",
	.sort = "total_ns", .keys = "name", .count = "calls", .time = "total_ns", .stack = "name",
	.empty = NO_CALLS,
};

static const struct sheet_spec histogram_sheet = {
	.name = "histogram", .columns = HISTOGRAM, .empty = NO_CALLS,
};

static void prepare(void)
{
	if (call_options.slowest && call_options.histogram)
		die(EX_USAGE, "give --slowest or --histogram, not both");
	if ((options.cpus || options.pids) && !call_options.slowest)
		die(EX_USAGE, "no table has RTAS calls by CPU or process, but that of --slowest");
	if (call_options.names)
		need_tables(&hcall_module, "tokens");
	if (call_options.slowest || call_options.histogram)
		need_level(&hcall_module, "detail", 1);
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

static void check_names(const struct capture *capture)
{
	const char *names = call_options.names;
	char word[WORD_SIZE];
	u64 token;

	while (next_word(&names, word)) {
		struct guess guess = { .word = word };

		if (!parse_call_number(word, &token) &&
		    !is_in(capture_table(capture, "rtas"), word, &guess) &&
		    !(capture_has(capture, "tokens") &&
		      is_in(capture_table(capture, "tokens"), word, &guess)))
			guess_die(&guess, "RTAS call", "'lparprof rtas --list' has the names");
	}
}

static bool is_chosen(struct rows row)
{
	return call_is_chosen(get(row, "token"), as_text(get(row, "name")));
}

static bool is_chosen_record(struct rows row)
{
	return !strcmp(as_text(get(row, "kind")), "rtas") && cpu_is_chosen(get(row, "cpu")) &&
	       pid_is_chosen(get(row, "pid")) &&
	       call_is_chosen(get(row, "id"), as_text(get(row, "name")));
}

static struct sheet *add_table(struct page *page, const struct capture *capture)
{
	struct sheet *sheet = sheet_new(page, call_columns, &calls_sheet, elapsed_ns(capture));
	const struct table *table = capture_table(capture, "rtas");
	struct value all_tb = sum_of(table_rows(table), "tb");

	for_each_row(row, table) {
		if (!is_chosen(row))
			continue;
		sheet_add_row(sheet);
		put(sheet, "name", get(row, "name"));
		put(sheet, "token", only_number(get(row, "token")));
		put_call_sums(sheet, capture, row, all_tb);
		put_call_latency(page, sheet, capture, row,
				 call_buckets(capture, "rtas", get(row, "token")));
	}
	note_detail(page, capture, table);
	if (!sees_rtas(capture))
		sheet->spec.empty = "RTAS calls cannot be seen on this kernel.";
	return sheet;
}

static void add_histogram(struct sheet *sheet, const struct capture *capture, struct value name,
			  struct value token)
{
	static const char *const keys[] = { "name", "token", NULL };
	struct value values[] = { name, token };

	add_histogram_rows(sheet, capture,
			   call_buckets(capture, "rtas", is_known(token) ? token : name), keys,
			   values);
}

static void add_histograms(struct page *page, const struct capture *capture)
{
	struct sheet *sheet = sheet_new(page, call_columns, &histogram_sheet, elapsed_ns(capture));

	for_each_row(row, capture_table(capture, "rtas"))
		if (is_chosen(row))
			add_histogram(sheet, capture, get(row, "name"),
				      only_number(get(row, "token")));
	need_detail_in(page, capture);
}

static void build(struct page *page, const struct capture *capture)
{
	check_names(capture);
	if (call_options.slowest)
		add_slowest(page, capture, "name +token " CALL_RECORD, is_chosen_record);
	else if (call_options.histogram)
		add_histograms(page, capture);
	else
		add_table(page, capture);
}

/* The least that the slowest call can have taken, by the histograms. */
static struct value slowest_bucket_ns(const struct capture *capture)
{
	struct value from_tb = unknown();

	for_each_row(row, capture_table(capture, "latency"))
		if (is_overhead(row) && value_compare(get(row, "from_tb"), from_tb) > 0)
			from_tb = get(row, "from_tb");
	return to_ns(capture, from_tb);
}

/* An interval's slowest call is on record only if it is among the slowest of all. */
static void check_slowest(struct page *page, struct sheet *sheet, const struct capture *capture)
{
	struct value least_ns = slowest_bucket_ns(capture);

	sheet_sort(sheet, sheet->spec.sort);
	if (!is_known(least_ns) ||
	    (sheet->rows && value_compare(sheet_get(sheet, 0, "duration_ns"), least_ns) >= 0))
		return;
	sheet->rows = 0;
	page_note(page, "the slowest call took %s or more, but is not on record",
		  format_ns(&page->pool, least_ns));
}

/* The slowest call of either kind, and those that seem stuck. */
static void report_records(struct page *page, const struct capture *capture)
{
	static const struct sheet_spec slowest = {
		.name = "slowest", .columns = RECORD, .sort = "duration_ns", .heading = "SLOWEST",
	}, running = {
		.name = "running", .columns = RECORD, .sort = "duration_ns", .heading = "STUCK",
	};
	struct sheet *sheet = sheet_new(page, call_columns, &slowest, elapsed_ns(capture));
	size_t stuck = 0;

	add_records(page, sheet, capture, "slowest", NULL);
	sheet->limit = 1;
	if (page->snapshot->is_interval)
		check_slowest(page, sheet, capture);

	sheet = sheet_new(page, call_columns, &running, elapsed_ns(capture));
	add_records(page, sheet, capture, "inflight", is_overhead);
	sheet_sort(sheet, running.sort);
	while (stuck < sheet->rows && as_real(sheet_get(sheet, stuck, "duration_ns")) >= STUCK_NS)
		stuck++;
	sheet->rows = stuck;
	sheet->limit = REPORT_ROWS;
}

static void report(struct page *page, const struct capture *capture)
{
	struct sheet *sheet;

	if (!capture_has(capture, "rtas"))
		return;
	sheet = add_table(page, capture);
	sheet->limit = REPORT_ROWS;
	sheet->spec.empty = NULL;
	sheet->spec.heading = "RTAS CALL";
	report_records(page, capture);
}

static void list(struct page *page)
{
	static const struct sheet_spec spec = { .name = "rtas", .columns = "token name" };
	struct sheet *sheet = sheet_new(page, call_columns, &spec, unknown());
	struct snapshot *snapshot;
	const struct capture *capture;

	need_tables(&hcall_module, "tokens");
	if (options.input || !system_is_power()) {
		snapshot = snapshot_take(options.input);
	} else {
		snapshot = snapshot_new();
		capture_parse(&snapshot->pool, snapshot_add(snapshot, &hcall_module), "tokens",
			      describe_rtas_tokens(&snapshot->pool));
	}
	capture = snapshot_capture(snapshot, &hcall_module);
	if (!capture)
		die(EX_DATAERR, "%s has no figures of hcall_inst", options.input);
	for_each_row(row, capture_table(capture, "tokens")) {
		if (!is_chosen(row))
			continue;
		sheet_add_row(sheet);
		put(sheet, "token", only_number(get(row, "token")));
		put(sheet, "name",
		    string(pool_printf(&page->pool, "%s", as_text(get(row, "name")))));
	}
	snapshot_free(snapshot);
}

static void prepare_drill(void)
{
	need_level(&hcall_module, "detail", 1);
}

static void drill(struct page *page, const struct capture *capture, const struct sheet *opened)
{
	add_histogram(sheet_new(page, call_columns, &histogram_sheet, elapsed_ns(capture)), capture,
		      sheet_get(opened, 0, "name"), sheet_get(opened, 0, "token"));
}

static const struct flag flags[] = {
	{ "call", 'c', "LIST", "only these: names in any case, patterns, or tokens",
	  .set = add_call_names },
	{ "histogram", 'H', NULL, "how their times are spread", &call_options.histogram },
	{ "slowest", 'S', NULL, "the slowest single calls, and those running now",
	  &call_options.slowest },
	{}
};

const struct view rtas_view = {
	.name = "rtas",
	.summary = "calls to run-time firmware",
	.examples =
		"lparprof rtas                            since hcall_inst was loaded\n"
		"lparprof rtas --slowest                  which froze the machine, when, for whom\n"
		"lparprof rtas -c event-scan --histogram  the spread of one",
	.module = &hcall_module,
	.table = "rtas",
	.columns = call_columns,
	.flags = flags,
	.takes = TAKES_CPU | TAKES_PID | TAKES_FOLDED,
	.prepare = prepare,
	.build = build,
	.report = report,
	.list = list,
	.export = export_rtas,
	.prepare_drill = prepare_drill,
	.drill = drill,
};
