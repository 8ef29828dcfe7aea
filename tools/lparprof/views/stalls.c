// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof stalls": the stalls of all modules in the order of time, and what is stuck now.
 */
#include <fnmatch.h>

#include "base/when.h"
#include "views/calls.h"

/* For a module that logs no stalls: what has gone on for this long is stuck. */
#define DEFAULT_STALL_US	10000
/* Of totals, the report has the worst stalls of so long a time before they were taken. */
#define RECENT_NS		(24 * 3600 * NSEC_PER_SEC)

#define CALL_KINDS	"hcall rtas preempted"
#define LOCK_KINDS	"lock_wait lock_hold"
#define KINDS		CALL_KINDS " " LOCK_KINDS
#define PLUMBING	"*enter_rtas* *rtas_call* *replay_soft_* *_irq_restore* *_unlock_irq*"
#define HOLDER		"holder holder_pid holder_cpu holder_preempted holder_cgroup holder_stack"

#define EVENT_COLUMNS	"start +log_ns duration_ns kind name cpu pid +tid comm state"
#define CALL_COLUMNS	" result +rc +preempted steal_ns"
#define LOCK_COLUMNS	" +type +mode holder +holder_pid +holder_cpu +holder_preempted"

enum { KIND, NAMES, LONGER, KERNEL, WIDE };

static const struct column columns[] = {
	{ "start", "START", COLUMN_TIME, "when it began, by the clock of that moment" },
	{ "log_ns", "LOG", COLUMN_LOG, "the same on the clock of dmesg" },
	{ "duration_ns", "TOOK", COLUMN_NS, "how long it took, or has so far" },
	{ "kind", "KIND", COLUMN_TEXT, "hcall, rtas, preempted, lock_wait or lock_hold" },
	{ "name", "NAME", COLUMN_TEXT, "the call or lock, or what the CPU waited for" },
	{ "cpu", "CPU", COLUMN_ID, "where it ended, or is", 3 },
	{ "pid", "PID", COLUMN_ID, "the process", 1 },
	{ "tid", "TID", COLUMN_ID, "its thread" },
	{ "comm", "COMMAND", COLUMN_TEXT, "the name of that thread" },
	{ "state", "STATE", COLUMN_TEXT, "done, stuck, or migration" },
	{ "result", "RESULT", COLUMN_TEXT, "what a call returned", 5, true },
	{ "rc", "RC", COLUMN_ID, "the same as a number" },
	{ "preempted", "PREEMPTED", COLUMN_ID, "1 if the hypervisor took the CPU meanwhile" },
	{ "steal_ns", "STOLEN", COLUMN_NS, "for at least so long", 4, true },
	{ "type", "TYPE", COLUMN_TEXT, "of the lock" },
	{ "mode", "MODE", COLUMN_TEXT, "in which it was wanted" },
	{ "holder", "HOLDER", COLUMN_TEXT, "the command that held it", 0, true },
	{ "holder_pid", "H-PID", COLUMN_ID, "that process" },
	{ "holder_cpu", "H-CPU", COLUMN_ID, "its CPU, for a lock that spins" },
	{ "holder_preempted", "H-PREEMPT", COLUMN_ID, "1 if the hypervisor took that CPU" },
	{ "holder_cgroup", "H-CGROUP", COLUMN_TEXT, "its service or container" },
	{ "holder_stack", "H-STACK", COLUMN_TEXT, "where it was" },
	{ "caller", "CALLER", COLUMN_TEXT, "the function that was held up", 2 },
	{ "stack", "STACK", COLUMN_TEXT, "its callers too, outermost first", 6 },
	{ "frame", "FRAME", COLUMN_TEXT, "in top: one of those, innermost first" },
	{}
};

/* Each module's table of stalls is "stalls"; this one has what is going on. */
static const struct origin {
	const struct module *module;
	const char *going_on;
} origins[] = { { HCALL_INST, "inflight" }, { LOCKPROF, "waiting" }, {} };

#define for_each_origin(each) for (const struct origin *(each) = origins; (each)->module; (each)++)

/* The argument of --longer, or 0 without it. */
static double least_ns(const struct query *query)
{
	const char *text = query->own[LONGER];
	u64 ns = 0;

	/* A bare number would be seconds, where many mean milliseconds. */
	if (text && (!parse_duration(text, &ns) || !strpbrk(text, "smhdw")))
		die(EX_USAGE, "--longer: '%s' is not a time with a unit, like 500us, 50ms or 2s",
		    text);
	return ns;
}

/* "lock" stands for both kinds of lock stalls. */
static bool kind_matches(const char *word, const char *kind)
{
	return !strcasecmp(word, kind) || (!strcasecmp(word, "lock") && starts_with(kind, "lock_"));
}

static void check_kind(const char *word)
{
	struct guess guess = { .word = word };

	for_each_word(kind, KINDS) {
		if (kind_matches(word, kind))
			return;
		guess_try(&guess, kind);
	}
	guess_die(&guess, "kind", "there are: " KINDS);
}

static void prepare(struct query *query, struct reader *reader)
{
	least_ns(query);
	for_each_word(word, query->own[KIND])
		check_kind(word);
	if (query->own[KERNEL]) {
		need_module(reader, LOCKPROF);
		need_level(reader, LOCKPROF, "kernel", 1);
	}
	if (reader->is_timed)
		need_level(reader, HCALL_INST, "detail", 1);
}

static bool is_chosen_kind(const struct query *query, const char *kind)
{
	for_each_word(word, query->own[KIND])
		if (kind_matches(word, kind))
			return true;
	return !query->own[KIND];
}

static bool is_chosen_name(const struct query *query, struct rows row)
{
	struct value id = is_text(get(row, "kind"), "preempted") ? unknown() : get(row, "id");
	const char *names = query->own[NAMES];
	char word[WORD_SIZE];

	while (next_call_name(&names, word))
		if (call_matches(word, id, as_text(get(row, "name"))))
			return true;
	return !query->own[NAMES];
}

/* A wait of unknown length began before lockprof looked, so it is taken to be long. */
static bool is_shorter(const struct capture *capture, struct rows row, double ns)
{
	return as_real(to_ns(capture, get(row, "tb"))) < ns;
}

static const char *kind_of(struct rows row)
{
	return is_known(get(row, "kind")) ? as_text(get(row, "kind")) : "lock_wait";
}

static bool is_chosen(const struct context *ctx, const struct capture *capture, struct rows row)
{
	return is_chosen_row(ctx, row) && is_chosen_kind(ctx->query, kind_of(row)) &&
	       is_chosen_name(ctx->query, row) && !is_shorter(capture, row, least_ns(ctx->query));
}

/* Cuts the innermost function off a stack, which is NULL once it has none. */
static const char *pop_frame(char **stack)
{
	char *frame = *stack, *last = frame ? strrchr(frame, ';') : NULL;

	if (!last) {
		*stack = NULL;
		return frame;
	}
	*last = '\0';
	return last + 1;
}

static char *copy_stack(struct pool *pool, struct value stack)
{
	return is_known(stack) ? pool_printf(pool, "%s", as_text(stack)) : NULL;
}

/* Whether the function only leads into firmware, or lets an overdue tick in. */
static bool is_plumbing(const char *frame)
{
	for_each_word(pattern, PLUMBING)
		if (!fnmatch(pattern, frame, 0))
			return true;
	return false;
}

static struct value caller_of(struct pool *pool, struct rows row)
{
	const char *frame;
	char *stack;

	if (is_known(get(row, "site")))
		return get(row, "site");
	stack = copy_stack(pool, get(row, "stack"));
	do {
		frame = pop_frame(&stack);
	} while (stack && is_plumbing(frame));
	return string(frame);
}

static bool is_migration(struct rows row)
{
	return is_text(get(row, "kind"), "rtas") && rtas_is_away(get(row, "name"));
}

static void add_stall(const struct context *ctx, struct sheet *sheet,
		      const struct capture *capture, struct rows row, const char *state)
{
	struct value result = get(row, "result"), rc = get(row, "rc");
	char text[TEXT_SIZE];

	if (!is_known(result) && is_known(rc))
		result = string(pool_printf(ctx->pool, "%s", format_value(text, COLUMN_ID, rc)));
	sheet_add_row(sheet);
	put_from(sheet, row, "name cpu pid tid comm rc preempted type mode stack " HOLDER);
	put_record_times(sheet, ctx->snapshot, capture, row);
	put(sheet, "kind", string(kind_of(row)));
	put(sheet, "state", string(is_migration(row) ? "migration" : state));
	put(sheet, "result", result);
	put(sheet, "steal_ns", to_ns(capture, get(row, "steal_tb")));
	put(sheet, "caller", caller_of(ctx->pool, row));
}

static struct rows rows_of(const struct capture *capture, const char *name)
{
	const struct table *table = capture ? optional_table(capture, name) : NULL;

	return table ? table_rows(table) : (struct rows) {};
}

static double threshold_ns(const struct capture *capture)
{
	return 1000.0 * (whole(info(capture, "stall_us")) ?: DEFAULT_STALL_US);
}

static void add_stalls(const struct context *ctx, struct sheet *sheet, const struct origin *origin)
{
	const struct capture *capture = snapshot_capture(ctx->snapshot, origin->module);

	for_each_of(row, rows_of(capture, "stalls")) {
		/* A recording may span reboots, at each of which the log's clock starts again. */
		if (is_known(get(row, "log_ns")))
			sheet->spec.sort = "+start";
		if (is_chosen(ctx, capture, row))
			add_stall(ctx, sheet, capture, row, "done");
	}
	for_each_of(row, rows_of(capture, origin->going_on)) {
		bool is_away = is_text(get(row, "kind"), "hcall") && !is_overhead(capture, row);

		if (!is_away && !is_shorter(capture, row, threshold_ns(capture)) &&
		    is_chosen(ctx, capture, row))
			add_stall(ctx, sheet, capture, row, "stuck");
	}
}

/* Why the module's log has none of the stalls that happened, or NULL. */
static const char *why_no_log(struct pool *pool, const struct capture *capture)
{
	const char *name = capture->module->name;

	if (!optional_table(capture, "stalls"))
		return pool_printf(pool, "these figures of %s have no stall log", name);
	if (as_real(info(capture, "enabled")) == 0)
		return pool_printf(pool, "%s is disabled", name);
	for_each_word(key, capture->module == HCALL_INST ? "stall_us detail" : "stall_us")
		if (as_real(info(capture, key)) == 0)
			return pool_printf(pool, "%s had %s=0, and logs no stalls", name, key);
	return NULL;
}

/*
 * lost.stalls also counts those that a recording has kept, so the totals tell how many are
 * missing.  The two tables are read a moment apart, so they alone would not do either.
 */
static double missing_stalls(const struct capture *capture)
{
	const struct table *log = optional_table(capture, "stalls");
	double lost = as_real(info(capture, "lost.stalls"));

	if (!log || !optional_table(capture, "stall_totals"))
		return lost;
	return fmin(lost, as_real(sum_of(rows_of(capture, "stall_totals"), "stalls")) - log->rows);
}

/* What keeps a module from seeing one kind: a key of its "info" that is 0, or a text but "ok". */
static const struct {
	const char *kind, *key, *text;
} blind_spots[] = {
	{ "rtas", "source.rtas", "RTAS calls are not seen" },
	{ "preempted", "source.steal", "preempted CPUs are not seen" },
	{ "lock_wait", "kernel", "waits for the kernel's own locks are logged only with --kernel" },
};

static const char *note_blind_spots(const struct context *ctx, const struct capture *capture)
{
	const char *why = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(blind_spots); i++) {
		struct value value = info(capture, blind_spots[i].key);

		if (!is_known(value) || is_text(value, "ok") || whole(value) ||
		    !is_chosen_kind(ctx->query, blind_spots[i].kind))
			continue;
		why = blind_spots[i].text;
		page_note(ctx->page, "%s%s%s", why, is_number(value) ? "" : ": ",
			  is_number(value) ? "" : as_text(value));
	}
	return why;
}

/* Says what the module's log cannot show.  Returns why it may have missed a stall, or NULL. */
static const char *note_limits(const struct context *ctx, const struct capture *capture)
{
	const char *name = capture->module->name, *why = why_no_log(ctx->pool, capture);
	double missing = missing_stalls(capture), unsure = as_real(info(capture, "lost.preempted"));

	if (why) {
		page_note(ctx->page, "%s", why);
		return why;
	}
	why = note_blind_spots(ctx, capture);
	if (ctx->query->own[LONGER] && least_ns(ctx->query) < threshold_ns(capture))
		page_note(ctx->page, "%s logs nothing shorter than %s; see its parameter stall_us",
			  name, format_ns(ctx->pool, real(threshold_ns(capture))));
	if (unsure > 0 && is_chosen_kind(ctx->query, "preempted"))
		page_note(ctx->page,
			  "%s lost the single waits of a CPU that had no tick, %.0f times", name,
			  unsure);
	if (!(missing > 0))
		return why;
	page_note(ctx->page, "%s lost %.0f more stalls: its log keeps the newest and the longest",
		  name, missing);
	return pool_printf(ctx->pool, "%s lost some", name);
}

static bool is_wanted(const struct query *query, const struct module *module)
{
	for_each_word(kind, module == LOCKPROF ? LOCK_KINDS : CALL_KINDS)
		if (is_chosen_kind(query, kind))
			return true;
	return false;
}

static void build(const struct context *ctx)
{
	static const struct sheet_spec spec = {
		.name = "stalls", .sort = "+log_ns +start",
		.columns = EVENT_COLUMNS CALL_COLUMNS LOCK_COLUMNS
			   " +holder_cgroup +holder_stack caller stack",
		.time = "duration_ns", .stack = "comm stack name",
	};
	struct sheet *sheet = view_sheet(ctx, &spec);
	const char *why = NULL;
	bool has_log = false;

	sheet->spec.is_uncut = ctx->query->own[WIDE];
	ctx->page->is_news = true;
	for_each_origin(origin) {
		const struct capture *capture = snapshot_capture(ctx->snapshot, origin->module);
		const char *name = origin->module->name;

		if (!is_wanted(ctx->query, origin->module))
			continue;
		add_stalls(ctx, sheet, origin);
		has_log |= !!capture;
		if (capture)
			why = note_limits(ctx, capture) ?: why;
		else
			page_note(ctx->page, "%s %s not loaded, so stalls of %s are not seen", name,
				  ctx->snapshot->input ? "was" : "is",
				  origin->module == LOCKPROF ? "locks" : "calls and CPUs");
	}
	if (!has_log)
		why = "the module that logs these is missing";
	sheet->is_blind = why;
	sheet->spec.empty = why ? pool_printf(ctx->pool, EMPTY_BUT_BLIND, why) :
				  "No such stall is on record, and nothing is stuck.";
}

static bool is_recent(const struct context *ctx, const struct sheet *sheet, size_t row)
{
	double end_ns = as_real(sheet_get(sheet, row, "start")) +
			as_real(sheet_get(sheet, row, "duration_ns"));

	return ctx->snapshot->is_interval ||
	       !(as_real(snapshot_time(ctx->snapshot)) - end_ns > RECENT_NS);
}

/* The views of calls and of locks report what is stuck. */
static void report(const struct context *ctx)
{
	static const struct sheet_spec spec = {
		.name = "stalls", .sort = "duration_ns", .heading = "STALL",
		.columns = "name kind start +log_ns duration_ns +cpu pid comm holder caller +stack",
	};
	struct sheet *sheet = NULL;

	for_each_origin(origin) {
		const struct capture *capture = snapshot_capture(ctx->snapshot, origin->module);

		if (!sheet && capture && optional_table(capture, "stalls"))
			sheet = view_sheet(ctx, &spec);
		for_each_of(row, rows_of(capture, "stalls")) {
			add_stall(ctx, sheet, capture, row, "done");
			sheet->rows -= is_migration(row) || !is_recent(ctx, sheet, sheet->rows - 1);
		}
	}
	if (!sheet)
		return;
	sheet->limit = REPORT_ROWS;
	/* The slowest call is then either here too, or old news, and the screen is short. */
	for (struct sheet *each = ctx->page->sheets; each && sheet->rows; each = each->next)
		each->is_superseded |= !strcmp(each->spec.name, "slowest");
}

static void add_frames(const struct context *ctx, const char *name, const char *heading,
		       struct value all)
{
	struct sheet_spec spec = { .name = name, .columns = "frame", .heading = heading };
	char *stack = copy_stack(ctx->pool, all);
	struct sheet *sheet = stack ? view_sheet(ctx, &spec) : NULL;

	while (stack) {
		sheet_add_row(sheet);
		put(sheet, "frame", string(pop_frame(&stack)));
	}
}

static void drill(const struct context *ctx, const struct sheet *opened)
{
	static const struct sheet_spec specs[] = {
		{ "stall", "start duration_ns kind name state" },
		{ "task", "comm pid tid cpu log_ns result steal_ns" },
		{ "holder", "holder holder_pid holder_cpu holder_preempted holder_cgroup" },
	};
	bool has_holder = is_known(sheet_get(opened, 0, "holder"));

	for (size_t i = 0; i < ARRAY_SIZE(specs) - !has_holder; i++) {
		struct sheet *sheet = view_sheet(ctx, &specs[i]);

		sheet_add_row(sheet);
		for_each_word(key, specs[i].columns)
			put(sheet, key, sheet_get(opened, 0, key));
	}
	add_frames(ctx, "stack", "STACK", sheet_get(opened, 0, "stack"));
	add_frames(ctx, "holder_stack", "HOLDER'S STACK", sheet_get(opened, 0, "holder_stack"));
}

static const struct flag flags[] = {
	[KIND] = { "kind", 0, "LIST", "only these: hcall, rtas, preempted, lock_wait, lock_hold" },
	[NAMES] = { "name", 'c', "LIST", "only these calls or locks: names or patterns" },
	[LONGER] = { "longer", 0, "TIME", "only those of at least this, as in 50ms" },
	[KERNEL] = { "kernel", 'k', NULL, "have waits for the kernel's own locks logged too" },
	[WIDE] = { "wide", 'w', NULL, "on a terminal, wrap lines and show whole stacks" },
	{}
};

const struct view stalls_view = {
	.name = "stalls",
	.summary = "what held the machine up and when, and what is stuck now",
	.examples = "lparprof stalls                           all that are on record\n"
		    "lparprof stalls 1                         follow them as they happen\n"
		    "lparprof stalls --kind rtas --longer 1s   only these\n"
		    "lparprof stalls --trace --file t.json     to open in Perfetto",
	.module = HCALL_INST,
	.other_module = LOCKPROF,
	.table = "stalls",
	.columns = columns,
	.flags = flags,
	.filters = "core node comm stack",
	.takes = TAKES_CPU | TAKES_PID | TAKES_STACKS | TAKES_TRACE,
	.prepare = prepare,
	.build = build,
	.report = report,
	.compare = compare_stalls,
	.drill = drill,
};
