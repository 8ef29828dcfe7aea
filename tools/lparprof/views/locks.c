// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof locks": holds and waits of named and rebuilt locks, waits on all locks of the
 * kernel, and who is stuck on one now.
 */
#include "views/locks.h"

#define WAITER	"+cpu pid +tid comm +cgroup"
#define HOLDER	"holder holder_pid +holder_cpu holder_preempted holder_cgroup +holder_site"

/* If lockprof logs no stalls: a task that has waited for this long is stuck. */
#define DEFAULT_STALL_US 10000

static const struct column columns[] = {
	{ "name", "LOCK", COLUMN_TEXT, "its name; with --kernel its symbol, if it has one" },
	{ "type", "TYPE", COLUMN_TEXT, "spinlock, rwlock, mutex, rwsem and so on", 5 },
	{ "mode", "MODE", COLUMN_TEXT, "read, or write for all that is exclusive" },
	{ "group", "OBJECT", COLUMN_TEXT, "the type of object that it is in" },
	{ "index", "INDEX", COLUMN_TEXT, "which object; (gone) sums the unregistered" },
	{ "site", "SITE", COLUMN_TEXT, "the code that took or wanted it" },
	{ "cpu", "CPU", COLUMN_ID, "where the waiter is" },
	{ "pid", "PID", COLUMN_ID, "the process that waited" },
	{ "tid", "TID", COLUMN_ID, "its thread" },
	{ "comm", "COMMAND", COLUMN_TEXT, "the name of that thread" },
	{ "cgroup", "CGROUP", COLUMN_TEXT, "its service or container" },
	{ "stack", "STACK", COLUMN_TEXT, "its callers, outermost first" },
	{ "holder", "HOLDER", COLUMN_TEXT, "the command that held it for most of the wait" },
	{ "holder_pid", "H-PID", COLUMN_ID, "that process", 4 },
	{ "holder_cpu", "H-CPU", COLUMN_ID, "its CPU, for a lock that spins" },
	{ "holder_cgroup", "H-CGROUP", COLUMN_TEXT, "its service or container" },
	{ "holder_site", "H-SITE", COLUMN_TEXT, "where it took a named or rebuilt lock", 3, true },
	{ "holder_stack", "H-STACK", COLUMN_TEXT, "where it was meanwhile, or took the lock" },
	{ "locks", "TAKEN", COLUMN_COUNT, "times taken" },
	{ "locks_per_s", "TAKEN/S", COLUMN_RATE, "times taken in a second" },
	{ "hold_ns", "HELD", COLUMN_NS, "time held; not known for an rwsem's readers" },
	{ "mean_hold_ns", "AVG-HOLD", COLUMN_NS, "the mean hold", 6 },
	{ "p50_hold_ns", "P50-HOLD", COLUMN_NS, "the median hold, to within a quarter", 9, true },
	{ "p90_hold_ns", "P90-HOLD", COLUMN_NS, "the 90th percentile, likewise" },
	{ "p99_hold_ns", "P99-HOLD", COLUMN_NS, "the 99th percentile, likewise", 4, true },
	{ "max_hold_ns", "MAX-HOLD", COLUMN_NS, "the longest hold; in an interval, see --hold", 3 },
	{ "hcall", "HCALL", COLUMN_TEXT, "an hcall that the holder made" },
	{ "opcode", "OPCODE", COLUMN_HEX, "its number" },
	{ "hcalls", "HCALLS", COLUMN_COUNT, "hcalls that holders made", 9, true },
	{ "hcalls_per_hold", "PER-HOLD", COLUMN_REAL, "how many in one hold", 2 },
	{ "hcall_ns", "IN-HCALLS", COLUMN_NS, "their time" },
	{ "mean_hcall_ns", "MEAN", COLUMN_NS, "the time of one", 3 },
	{ "hcall_share", "HCALL%", COLUMN_SHARE, "IN-HCALLS, of the time held", 1, true },
	{ "blocks", "WAITS", COLUMN_COUNT, "times that a taker had to wait" },
	{ "blocks_per_s", "WAITS/S", COLUMN_RATE, "waits in a second", 4 },
	{ "contended", "WAITS%", COLUMN_SHARE, "WAITS, of TAKEN", 8 },
	{ "wait_ns", "WAITED", COLUMN_NS, "time spent waiting" },
	{ "mean_wait_ns", "AVG-WAIT", COLUMN_NS, "the mean wait", 7 },
	{ "p50_wait_ns", "P50-WAIT", COLUMN_NS, "the median wait, to within a quarter", 9, true },
	{ "p90_wait_ns", "P90-WAIT", COLUMN_NS, "the 90th percentile, likewise" },
	{ "p99_wait_ns", "P99-WAIT", COLUMN_NS, "the 99th percentile, likewise", 6, true },
	{ "max_wait_ns", "MAX-WAIT", COLUMN_NS, "the longest wait", 2 },
	{ "preempted", "PREEMPTED", COLUMN_COUNT,
	  "holds during which the hypervisor took the holder's virtual CPU", 1 },
	{ "holder_preempted", "H-PREEMPT", COLUMN_COUNT,
	  "spins on a holder whose virtual CPU the hypervisor took", 1, true },
	{ "holder_preempted_ns", "H-P-WAITED", COLUMN_NS, "the time of those" },
	{ "duration_ns", "SO-FAR", COLUMN_NS, "how long a task that is stuck has waited" },
	{ "from_ns", "FROM", COLUMN_NS, "--histogram: of at least this" },
	{ "to_ns", "TO", COLUMN_NS, "--histogram: and less than this" },
	{ "cumulative", "CUMUL", COLUMN_SHARE, "--histogram: the share up to here", 1 },
	{ "bar", "", COLUMN_BAR, "", 2 },
	{ "elapsed_ns", "ELAPSED", COLUMN_NS, "the time that the totals cover" },
	{}
};

#define FIGURES		"locks +locks_per_s hold_ns mean_hold_ns p50_hold_ns +p90_hold_ns " \
			"p99_hold_ns max_hold_ns hcalls +hcall_ns hcall_share blocks " \
			"+blocks_per_s contended wait_ns mean_wait_ns +p50_wait_ns +p90_wait_ns " \
			"+p99_wait_ns max_wait_ns preempted"
#define WAITS		"blocks blocks_per_s wait_ns mean_wait_ns p50_wait_ns +p90_wait_ns " \
			"p99_wait_ns max_wait_ns holder_preempted +holder_preempted_ns"
#define KERNEL_SOURCES	"source.contention source.spinlocks source.rwlocks source.mutexes " \
			"source.rwsems source.semaphores source.other_locks"
#define HOLD_SOURCES	"source.preempted source.hcalls"

static void prepare(struct query *query, struct reader *reader)
{
	struct pool pool = {};
	struct lock_plan plan = plan_locks(&pool, query);

	need_tables(reader, LOCKPROF, plan.table);
	need_tables(reader, LOCKPROF, plan.waits);
	need_tables(reader, LOCKPROF, plan.holds ? "hold_latency hold_hcalls" : NULL);
	if (is_by(query, "hcall") && !reader->input)
		need_module(reader, HCALL_INST);
	if (plan.is_kernel)
		need_level(reader, LOCKPROF, "kernel", 1);
	if (plan.detail)
		need_level(reader, LOCKPROF, "detail", plan.detail);
	else if (query->own[LOCKS_HOLD] && reader->is_timed)
		need_level(reader, LOCKPROF, "detail", 2);
	pool_free(&pool);
}

/* The tables of detail=1 have a count of 0 where nobody could tell. */
static void put_preempted(const struct context *ctx, struct sheet *sheet, struct rows row)
{
	if (as_real(get(row, "holder_checked")) == 0)
		return;
	put(sheet, "holder_preempted", get(row, "holder_preempted"));
	put(sheet, "holder_preempted_ns", to_ns(ctx->capture, get(row, "holder_preempted_tb")));
}

static void add_row(const struct context *ctx, struct sheet *sheet, const struct lock_times *times,
		    struct rows row)
{
	struct value hold_ns = to_ns(ctx->capture, get(row, "hold_tb"));
	struct value wait_ns = to_ns(ctx->capture, get(row, "wait_tb"));
	struct value locks = get(row, "locks"), blocks = get(row, "blocks");

	put_lock_keys(ctx, sheet, row);
	put_from(sheet, row, "locks blocks preempted");
	put(sheet, "locks_per_s", per_second(locks, sheet->elapsed_ns));
	put(sheet, "hold_ns", hold_ns);
	put(sheet, "mean_hold_ns", ratio(hold_ns, locks));
	put(sheet, "blocks_per_s", per_second(blocks, sheet->elapsed_ns));
	put(sheet, "contended", ratio(blocks, locks));
	put(sheet, "wait_ns", wait_ns);
	put(sheet, "mean_wait_ns", ratio(wait_ns, blocks));
	put_preempted(ctx, sheet, row);
	put_lock_times(ctx, sheet, times, row);
}

/* The names, and then the figures; but a stack is long, and so comes last. */
static const char *columns_of(struct pool *pool, const struct lock_plan *plan)
{
	const char *names = NULL, *stacks = "";

	for_each_word(name, plan->names) {
		if (ends_with(name, "stack"))
			stacks = list_add(pool, stacks, " ", name);
		else
			names = list_add(pool, names, " ", name);
	}
	return pool_printf(pool, "%s %s %s", names, plan->is_kernel ? WAITS : FIGURES, stacks);
}

static struct sheet *new_sheet(const struct context *ctx, const struct lock_plan *plan)
{
	struct value span = to_ns(ctx->capture, info(ctx->capture, plan->span));
	bool by_hold = ctx->query->own[LOCKS_HOLD];
	struct sheet_spec spec = {
		.name = "locks", .columns = columns_of(ctx->pool, plan), .keys = plan->row_keys,
		.sort = by_hold ? "hold_ns wait_ns locks" : "wait_ns hold_ns locks",
		.blind_if = "lost.names lost.sites",
		.count = "locks", .time = by_hold ? "hold_ns" : "wait_ns",
		.stack = plan->frames,
		.empty = has_lock_filter(ctx) ? "No such named or rebuilt lock was taken." :
			 "No named or rebuilt lock was taken; --kernel shows waits on all others.",
	};

	if (plan->is_kernel) {
		struct value watched = to_ns(ctx->capture, info(ctx->capture, "kernel_elapsed_tb"));

		span = as_real(span) < as_real(watched) ? span : watched;
		spec.name = "contention";
		spec.sort = "wait_ns blocks";
		spec.count = "blocks";
		spec.blind_if = plan->detail ? KERNEL_SOURCES " lost.attribution lost.waits" :
					       KERNEL_SOURCES " lost.contention lost.waits";
		if (!(as_real(watched) > 0))
			spec.empty = "The kernel's locks were not watched; that needs kernel=1.";
		else if (!(as_real(span) > 0))
			spec.empty = "Who waits was not recorded; that needs lockprof's detail=1.";
		else if (has_lock_filter(ctx))
			spec.empty = "No such wait is on record.";
		else
			spec.empty = "Nobody waited for a lock and got it.";
	}
	return view_sheet_over(ctx, &spec, span);
}

static struct sheet *add_table(const struct context *ctx, const struct lock_plan *plan)
{
	struct lock_times times = find_lock_times(ctx, plan);
	struct sheet *sheet = new_sheet(ctx, plan);

	for_each_row(row, chosen_rows(ctx, plan->table, plan->keys, is_chosen_lock))
		add_row(ctx, sheet, &times, row);
	return sheet;
}

/* A wait of unknown length began before lockprof looked, so it is taken to be long. */
static bool is_stuck(const struct context *ctx, struct rows row)
{
	double least_ns = 1000.0 * (whole(info(ctx->capture, "stall_us")) ?: DEFAULT_STALL_US);

	return !(as_real(to_ns(ctx->capture, get(row, "tb"))) < least_ns) &&
		is_chosen_lock(ctx, row);
}

/* The tasks that were stuck when the snapshot was taken.  NULL if the input does not say. */
static struct sheet *add_waiting(const struct context *ctx, const char *more_columns)
{
	struct sheet_spec spec = {
		.name = "waiting", .heading = "STUCK ON", .sort = "duration_ns",
		.columns = list_add(ctx->pool,
				    "name +type +mode +site duration_ns " WAITER " " HOLDER, " ",
				    more_columns),
	};
	struct sheet *sheet;

	if (!optional_table(ctx->capture, "waiting"))
		return NULL;
	sheet = view_sheet(ctx, &spec);
	for_each_row(row, table_of(ctx, "waiting")) {
		if (!is_stuck(ctx, row))
			continue;
		put_lock_keys(ctx, sheet, row);
		put_from(sheet, row, "cpu tid holder_pid holder_cpu holder_preempted");
		put(sheet, "duration_ns", to_ns(ctx->capture, get(row, "tb")));
	}
	return sheet;
}

/* The sum of what is known: an rwsem's readers must not blank out all other holds. */
static struct value total_of(const struct sheet *sheet, const struct table *table,
			     const char *column)
{
	struct value sum = number(0);
	bool any = !sheet->rows && !sheet->is_blind;

	for_each_row(row, table) {
		if (is_known(get(row, column))) {
			sum = plus(sum, get(row, column));
			any = true;
		}
	}
	return any && as_real(sheet->elapsed_ns) > 0 ? sum : unknown();
}

static void add_totals(const struct context *ctx, const struct lock_plan *plan,
		       const struct sheet *sheet)
{
	const char *keys = table_of(ctx, plan->table)->header->spec->keys;
	const struct table *table = chosen_rows(ctx, plan->table, keys, is_chosen_lock);
	const struct sheet_spec spec = {
		.name = "totals", .is_summary = true,
		.columns = plan->is_kernel ? "elapsed_ns blocks wait_ns" :
					     "elapsed_ns locks hold_ns blocks wait_ns preempted",
	};
	struct sheet *totals = view_sheet_over(ctx, &spec, sheet->elapsed_ns);

	sheet_add_row(totals);
	put(totals, "elapsed_ns", sheet->elapsed_ns);
	put(totals, "locks", total_of(sheet, table, "locks"));
	put(totals, "hold_ns", to_ns(ctx->capture, total_of(sheet, table, "hold_tb")));
	put(totals, "blocks", total_of(sheet, table, "blocks"));
	put(totals, "wait_ns", to_ns(ctx->capture, total_of(sheet, table, "wait_tb")));
	put(totals, "preempted", total_of(sheet, table, "preempted"));
}

/* The plan for one grouping, and none of the user's other options. */
static struct lock_plan plan_by(const struct context *ctx, const char *by, bool is_kernel)
{
	const struct query query = { .by = by, .own[LOCKS_KERNEL] = is_kernel ? "" : NULL };

	return plan_locks(ctx->pool, &query);
}

/* A further table on the page, which says nothing if it is empty.  NULL if the input lacks it. */
static struct sheet *add_side_table(const struct context *ctx, struct lock_plan plan,
				    const char *heading)
{
	struct sheet *sheet;

	if (!optional_table(ctx->capture, plan.table))
		return NULL;
	sheet = add_table(ctx, &plan);
	sheet->spec.empty = NULL;
	sheet->spec.heading = heading;
	return sheet;
}

static struct sheet *add_kernel_waits(const struct context *ctx)
{
	return add_side_table(ctx, plan_by(ctx, "site", true), "WAITING IN");
}

static void build(const struct context *ctx)
{
	struct lock_plan plan = plan_locks(ctx->pool, ctx->query);

	if (ctx->query->own[LOCKS_HISTOGRAM]) {
		add_lock_histogram(ctx, &plan);
	} else if (is_by(ctx->query, "hcall")) {
		add_lock_hcalls(ctx, &plan);
	} else {
		add_totals(ctx, &plan, add_table(ctx, &plan));
		add_waiting(ctx, "stack +holder_stack");
	}
}

/* Most machines have no named or rebuilt lock, so the plain view has the kernel's waits too. */
static void supplement(const struct context *ctx)
{
	const struct query *query = ctx->query;

	if (!plan_locks(ctx->pool, query).is_kernel && !query->by && !query->own[LOCKS_HOLD] &&
	    !query->own[LOCKS_HISTOGRAM] && whole(info(ctx->capture, "kernel_elapsed_tb")))
		add_kernel_waits(ctx);
}

static void shorten(struct sheet *sheet)
{
	if (sheet)
		sheet->limit = REPORT_ROWS;
}

static void report(const struct context *ctx)
{
	shorten(add_waiting(ctx, "+stack +holder_stack"));
	shorten(add_side_table(ctx, plan_by(ctx, "lock", false), "LOCK"));
	shorten(add_kernel_waits(ctx));
}

static void export(struct exporter *exporter, const struct capture *capture)
{
	static const struct metric named[] = {
		{ "wait_tb", "lock_wait_seconds_total",
		  "Time spent waiting for named and rebuilt locks." },
		{ "blocks", "lock_waits_total", "Times that a taker had to wait." },
		{ "locks", "lock_acquisitions_total", "Times taken." },
		{ "hold_tb", "lock_hold_seconds_total", "Time held." },
		{ "preempted", "lock_preempted_holds_total",
		  "Holds during which the hypervisor took the holder's virtual CPU." },
		{}
	}, kernel[] = {
		{ "wait_tb", "kernel_lock_wait_seconds_total",
		  "Time spent waiting for any lock of the kernel." },
		{ "blocks", "kernel_lock_waits_total", "Waits for any lock of the kernel." },
		{}
	};

	export_table(exporter, capture, capture_table(capture, "locks"),
		     "lock=name type mode object=group", named);
	if (optional_table(capture, "contention"))
		export_table(exporter, capture, capture_table(capture, "contention"),
			     "lock type mode", kernel);
}

/* Whether a row of a table is of the lock, or the type of object, that the opened row shows. */
static bool belongs_to(struct rows row, const struct sheet *opened)
{
	for_each_word(key, "name type mode group")
		if (sheet_column(opened, key) < opened->width &&
		    (strcmp(key, "group") || column_index(row.header, key) < row.header->width) &&
		    value_compare(sheet_get(opened, 0, key),
				  strcmp(key, "name") ? get(row, key) : lock_name(row)))
			return false;
	return true;
}

/* Returns the sheet, or NULL if the input lacks the table. */
static struct sheet *add_parts(const struct context *ctx, struct lock_plan plan,
			       const struct sheet *opened)
{
	struct lock_times times = find_lock_times(ctx, &plan);
	struct sheet *sheet;

	if (!optional_table(ctx->capture, plan.table))
		return NULL;
	sheet = new_sheet(ctx, &plan);
	for_each_row(row, chosen_rows(ctx, plan.table, plan.keys, NULL))
		if (belongs_to(row, opened))
			add_row(ctx, sheet, &times, row);
	return sheet;
}

static void drill(const struct context *ctx, const struct sheet *opened)
{
	bool is_kernel = plan_locks(ctx->pool, ctx->query).is_kernel;
	const char *by = !is_kernel && is_by(ctx->query, "type") ? "object" : "site";
	struct sheet *holders;

	add_parts(ctx, plan_by(ctx, by, is_kernel), opened);
	holders = is_kernel ? add_parts(ctx, plan_by(ctx, "holder", true), opened) : NULL;
	if (holders) {
		holders->spec.name = "holders";
		holders->spec.empty = NULL;
	}
}

static const struct flag flags[] = {
	[LOCKS_KERNEL] = { "kernel", 'k', NULL, "waits on every lock of the kernel" },
	[LOCKS_PATTERN] = { "lock", 'c', "PATTERN", "only locks of this name, in any case" },
	[LOCKS_HOLD] = { "hold", 0, NULL,
			 "rank by time held; while measuring, add its percentiles and hcalls" },
	[LOCKS_HISTOGRAM] = { "histogram", 'H', NULL, "how the waits are spread, or the holds" },
	{}
};

const struct view locks_view = {
	.name = "locks",
	.summary = "which lock, held how long, waited for by whom",
	.examples = "lparprof locks                           all that is counted, since load\n"
		    "lparprof locks --by site -c tx 5         who takes one of them\n"
		    "lparprof locks --by hcall 10 1           the hcalls that their holders make\n"
		    "lparprof locks --kernel -- make          waits on any lock while make runs\n"
		    "lparprof locks --by stack,holder 10 1    who waits where, and for whom\n"
		    "lparprof locks --by stack --folded 30 1  for a flame graph",
	.module = LOCKPROF,
	.table = "locks",
	.sources = KERNEL_SOURCES " source.interrupt_readers source.lock_names " HOLD_SOURCES,
	.columns = columns,
	.flags = flags,
	.groupings = "lock site object type task comm cgroup stack holder holder_stack hcall",
	.filters = "comm cgroup stack",
	.takes = TAKES_PID | TAKES_DIMENSIONS | TAKES_STACKS,
	.prepare = prepare,
	.build = build,
	.supplement = supplement,
	.report = report,
	.compare = compare_locks,
	.export = export,
	.drill = drill,
	.drill_tables = "sites services",
};
