// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof locks": holds and waits of named and rebuilt locks, and waits on all
 * locks of the kernel.
 */
#include <fnmatch.h>

#include "view.h"

#define LOCK_KEYS	"name type mode group index"
#define COUNTERS	"locks hold_tb blocks wait_tb preempted"
#define MAXIMA		"max_hold_tb max_wait_tb"

static const struct table_spec tables[] = {
	{ "locks", LOCK_KEYS, "name type mode group", COUNTERS, MAXIMA },
	{ "sites", "name type mode site", "name type mode site", COUNTERS, MAXIMA,
	  .on_request = true },
	{ "contention", "lock type mode site", "lock type mode site", "blocks wait_tb",
	  "max_wait_tb" },
	{}
};

/* Whether an object's row is missing from @later, or is another object's by then. */
static bool has_gone(struct rows row, const struct table *later)
{
	struct value keys[TABLE_COLUMNS];
	struct rows now;

	for (size_t i = 0; i < later->key_count; i++)
		keys[i] = get(row, later->header->names[later->keys[i]]);
	now = table_find(later, keys, later->key_count);
	for (size_t i = 0; i < row.header->width; i++)
		if (row.header->roles[i] == ROLE_SUM &&
		    value_compare(get(now, row.header->names[i]), row.cells[i]) < 0)
			return true;
	return false;
}

/* An object that goes takes its whole past to "(gone)", which is no news of this interval. */
static void subtract(struct pool *pool, struct capture *change, const struct capture *after,
		     const struct capture *before)
{
	const struct table *now;
	struct table *then;

	if (!capture_has(after, "locks") || !capture_has(before, "locks"))
		return;
	now = capture_table(after, "locks");
	then = table_copy(pool, capture_table(before, "locks"));
	for_each_row(row, then)
		if (!isnan(as_real(get(row, "index"))) && has_gone(row, now))
			set_cell(row, "index", string("(gone)"));
	capture_replace(change,
			table_subtract(pool, now, table_group(pool, then, LOCK_KEYS, NULL)));
}

static const struct module lock_module = {
	.name = "lockprof",
	.directory = "lockprof",
	.tables = tables,
	.subtract = subtract,
};

static const struct column columns[] = {
	{ "name", "LOCK", COLUMN_TEXT, "its name; with --kernel its symbol, if it has one" },
	{ "type", "TYPE", COLUMN_TEXT, "spinlock, rwlock, mutex, rwsem and so on", 5 },
	{ "mode", "MODE", COLUMN_TEXT, "read, or write for all that is exclusive" },
	{ "group", "OBJECT", COLUMN_TEXT, "the type of object that it is in" },
	{ "index", "INDEX", COLUMN_TEXT, "which object; (gone) sums the unregistered" },
	{ "site", "SITE", COLUMN_TEXT, "the code that took or wanted it" },
	{ "locks", "TAKEN", COLUMN_COUNT, "times taken" },
	{ "locks_per_s", "TAKEN/S", COLUMN_RATE, "times taken in a second" },
	{ "hold_ns", "HELD", COLUMN_NS, "time held; not known for an rwsem's readers" },
	{ "mean_hold_ns", "AVG-HOLD", COLUMN_NS, "the mean hold", 6 },
	{ "max_hold_ns", "MAX-HOLD", COLUMN_NS, "the longest hold, if new in an interval", 3 },
	{ "blocks", "WAITS", COLUMN_COUNT, "times that a taker had to wait" },
	{ "blocks_per_s", "WAITS/S", COLUMN_RATE, "waits in a second", 4 },
	{ "contended", "WAITS%", COLUMN_SHARE, "WAITS, of TAKEN", 8 },
	{ "wait_ns", "WAITED", COLUMN_NS, "time spent waiting" },
	{ "mean_wait_ns", "AVG-WAIT", COLUMN_NS, "the mean wait", 7 },
	{ "max_wait_ns", "MAX-WAIT", COLUMN_NS, "the longest wait, if new in an interval", 2 },
	{ "preempted", "PREEMPTED", COLUMN_COUNT,
	  "holds during which the hypervisor took the holder's virtual CPU", 1 },
	{ "elapsed_ns", "ELAPSED", COLUMN_NS, "the time that the totals cover" },
	{}
};

#define FIGURES		" locks +locks_per_s hold_ns mean_hold_ns max_hold_ns blocks " \
			"+blocks_per_s contended wait_ns mean_wait_ns max_wait_ns preempted"
#define WAITS		" blocks blocks_per_s wait_ns mean_wait_ns max_wait_ns"

/* How to sum a table's rows: @keys are the table's, and @names the same in a sheet. */
struct grouping {
	const char *by;
	const char *table;
	const char *keys;
	const char *names;
	const char *columns;
};

static const struct grouping named_groupings[] = {
	{ "lock", "locks", "name type mode group", "group name type mode",
	  "name type mode group" FIGURES },
	{ "site", "sites", "name type mode site", "name type mode site",
	  "name type mode site" FIGURES },
	{ "object", "locks", LOCK_KEYS, "group index name type mode",
	  "name type mode group index" FIGURES },
	{ "type", "locks", "group mode", "group mode", "group mode" FIGURES },
	{}
}, kernel_groupings[] = {
	{ "site", "contention", "lock type mode site", "name type mode site",
	  "site type mode name" WAITS },
	{ "lock", "contention", "lock type mode", "name type mode", "name type mode" WAITS },
	{ "type", "contention", "type mode", "type mode", "type mode" WAITS },
	{}
};

static bool of_kernel, by_hold;
static const char *pattern;

static const struct grouping *find_grouping(const struct grouping *grouping, const char *by)
{
	while (grouping->by && strcasecmp(grouping->by, by))
		grouping++;
	return grouping;
}

static const struct grouping *chosen_grouping(void)
{
	const struct grouping *all = of_kernel ? kernel_groupings : named_groupings;

	return find_grouping(all, options.by ?: options.folded ? "site" : all->by);
}

static bool is_kernel(const struct grouping *grouping)
{
	return !strcmp(grouping->table, "contention");
}

static void prepare(void)
{
	if (!chosen_grouping()->by)
		die(EX_USAGE, "the kernel's own locks belong to no object");
	if (of_kernel && by_hold)
		die(EX_USAGE, "of the kernel's own locks only the waits are known, not the holds");
	need_tables(&lock_module, chosen_grouping()->table);
	if (of_kernel)
		need_level(&lock_module, "kernel", 1);
}

static struct value name_of(struct rows row)
{
	return is_known(get(row, "lock")) ? get(row, "lock") : get(row, "name");
}

/* The module's part of a name may be left out. */
static bool is_chosen(struct rows row)
{
	const char *name = as_text(name_of(row)), *member = strchr(name, ':');

	return !pattern || !fnmatch(pattern, name, FNM_CASEFOLD) ||
	       (member && !fnmatch(pattern, member + 1, FNM_CASEFOLD));
}

static struct value span_of(const struct capture *capture, const struct grouping *grouping)
{
	return is_kernel(grouping) ? to_ns(capture, info(capture, "kernel_elapsed_tb")) :
				     elapsed_ns(capture);
}

static void add_row(struct page *page, struct sheet *sheet, const struct capture *capture,
		    struct rows row)
{
	static const char *const copied[] = {
		"type", "mode", "group", "site", "locks", "blocks", "preempted",
	};
	struct value hold_ns = to_ns(capture, get(row, "hold_tb"));
	struct value wait_ns = to_ns(capture, get(row, "wait_tb"));
	struct value locks = get(row, "locks"), blocks = get(row, "blocks");
	struct value index = get(row, "index");

	sheet_add_row(sheet);
	for (size_t i = 0; i < ARRAY_SIZE(copied); i++)
		put(sheet, copied[i], get(row, copied[i]));
	/* A stack needs a root. */
	put(sheet, "name", is_known(name_of(row)) || !options.folded ? name_of(row) :
			   string(pool_printf(&page->pool, "(%s)", as_text(get(row, "type")))));
	if (index.kind == VALUE_NUMBER || index.kind == VALUE_NEGATIVE)
		index = string(pool_printf(&page->pool, "%lld", index.negative));
	put(sheet, "index", index);
	put(sheet, "locks_per_s", per_second(locks, sheet->elapsed_ns));
	put(sheet, "hold_ns", hold_ns);
	put(sheet, "mean_hold_ns", ratio(hold_ns, locks));
	put(sheet, "max_hold_ns", to_ns(capture, get(row, "max_hold_tb")));
	put(sheet, "blocks_per_s", per_second(blocks, sheet->elapsed_ns));
	put(sheet, "contended", ratio(blocks, locks));
	put(sheet, "wait_ns", wait_ns);
	put(sheet, "mean_wait_ns", ratio(wait_ns, blocks));
	if (as_real(blocks) > 0)
		put(sheet, "max_wait_ns", to_ns(capture, get(row, "max_wait_tb")));
}

static struct sheet *new_sheet(struct page *page, const struct capture *capture,
			       const struct grouping *grouping)
{
	struct sheet_spec spec = {
		.name = "locks", .columns = grouping->columns, .keys = grouping->names,
		.sort = by_hold ? "hold_ns wait_ns locks" : "wait_ns hold_ns locks",
		.count = "locks", .time = by_hold ? "hold_ns" : "wait_ns",
		.stack = !strcmp(grouping->by, "site") ? "name site" : grouping->names,
		.empty = pattern ? "No such lock was taken." :
			 "No named or rebuilt lock was taken; --kernel shows waits on all others.",
	};

	if (is_kernel(grouping)) {
		spec.name = "contention";
		spec.sort = "wait_ns blocks";
		spec.count = "blocks";
		spec.empty = as_real(span_of(capture, grouping)) > 0 ? "Nobody waited for a lock." :
			     "The kernel's locks were not watched; that needs kernel=1.";
	}
	return sheet_new(page, columns, &spec, span_of(capture, grouping));
}

static struct sheet *add_table(struct page *page, const struct capture *capture,
			       const struct grouping *grouping)
{
	struct sheet *sheet = new_sheet(page, capture, grouping);

	for_each_row(row, table_group(&page->pool, capture_table(capture, grouping->table),
				      grouping->keys, is_chosen))
		add_row(page, sheet, capture, row);
	return sheet;
}

/* The sum of what is known: an rwsem's readers must not blank out all other holds. */
static struct value total_of(const struct sheet *sheet, const struct table *table,
			     const char *column)
{
	struct value sum = number(0);
	bool any = !sheet->rows;

	for_each_row(row, table) {
		if (is_chosen(row) && is_known(get(row, column))) {
			sum = plus(sum, get(row, column));
			any = true;
		}
	}
	return any && as_real(sheet->elapsed_ns) > 0 ? sum : unknown();
}

static void build(struct page *page, const struct capture *capture)
{
	const struct grouping *grouping = chosen_grouping();
	const struct table *table = capture_table(capture, grouping->table);
	struct sheet *sheet = add_table(page, capture, grouping), *totals;
	const struct sheet_spec spec = {
		.name = "totals", .is_summary = true,
		.columns = of_kernel ? "elapsed_ns blocks wait_ns" :
				       "elapsed_ns locks hold_ns blocks wait_ns preempted",
	};

	totals = sheet_new(page, columns, &spec, sheet->elapsed_ns);
	sheet_add_row(totals);
	put(totals, "elapsed_ns", sheet->elapsed_ns);
	put(totals, "locks", total_of(sheet, table, "locks"));
	put(totals, "hold_ns", to_ns(capture, total_of(sheet, table, "hold_tb")));
	put(totals, "blocks", total_of(sheet, table, "blocks"));
	put(totals, "wait_ns", to_ns(capture, total_of(sheet, table, "wait_tb")));
	put(totals, "preempted", total_of(sheet, table, "preempted"));
}

static void report_table(struct page *page, const struct capture *capture,
			 const struct grouping *grouping, const char *heading)
{
	struct sheet *sheet;

	if (!capture_has(capture, grouping->table))
		return;
	sheet = add_table(page, capture, grouping);
	sheet->limit = REPORT_ROWS;
	sheet->spec.empty = NULL;
	sheet->spec.heading = heading;
}

static void report(struct page *page, const struct capture *capture)
{
	report_table(page, capture, named_groupings, "LOCK");
	report_table(page, capture, kernel_groupings, "WAITING IN");
}

static void export(struct exporter *exporter, const struct capture *capture)
{
	static const struct metric named[] = {
		{ "wait_tb", "lock_wait_seconds_total", METRIC_COUNTER_TB,
		  "Time spent waiting for named and rebuilt locks." },
		{ "blocks", "lock_waits_total", METRIC_COUNTER, "Times that a taker had to wait." },
		{ "locks", "lock_acquisitions_total", METRIC_COUNTER, "Times taken." },
		{ "hold_tb", "lock_hold_seconds_total", METRIC_COUNTER_TB, "Time held." },
		{ "preempted", "lock_preempted_holds_total", METRIC_COUNTER,
		  "Holds during which the hypervisor took the holder's virtual CPU." },
		{}
	}, kernel[] = {
		{ "wait_tb", "kernel_lock_wait_seconds_total", METRIC_COUNTER_TB,
		  "Time spent waiting for any lock of the kernel." },
		{ "blocks", "kernel_lock_waits_total", METRIC_COUNTER,
		  "Waits for any lock of the kernel." },
		{}
	};

	export_table(exporter, capture, capture_table(capture, "locks"),
		     "lock=name type mode object=group", named);
	if (capture_has(capture, "contention"))
		export_table(exporter, capture, capture_table(capture, "contention"),
			     "lock type mode", kernel);
}

static void prepare_drill(void)
{
	need_tables(&lock_module, "sites");
}

/* Whether a row of a table has the name, type and mode that the opened row shows. */
static bool belongs_to(struct rows row, const struct sheet *opened)
{
	static const char *const keys[] = { "name", "type", "mode" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (sheet_column(opened, keys[i]) < opened->width &&
		    value_compare(sheet_get(opened, 0, keys[i]),
				  i ? get(row, keys[i]) : name_of(row)))
			return false;
	return true;
}

static void drill(struct page *page, const struct capture *capture, const struct sheet *opened)
{
	const struct grouping *all = of_kernel ? kernel_groupings : named_groupings;
	bool of_objects = !of_kernel && is_by("type");
	const struct grouping *grouping = find_grouping(all, of_objects ? "object" : "site");
	struct sheet *sheet = new_sheet(page, capture, grouping);

	if (!capture_has(capture, grouping->table))
		return;
	for_each_row(row, capture_table(capture, grouping->table))
		if (belongs_to(row, opened) &&
		    (!of_objects ||
		     !value_compare(get(row, "group"), sheet_get(opened, 0, "group"))))
			add_row(page, sheet, capture, row);
}

static const struct flag flags[] = {
	{ "kernel", 'k', NULL, "waits on every lock of the kernel", &of_kernel },
	{ "lock", 'c', "PATTERN", "only locks of this name, in any case", .text = &pattern },
	{ "hold", 0, NULL, "rank and weigh by time held, not by time waited", &by_hold },
	{}
};

const struct view locks_view = {
	.name = "locks",
	.summary = "which lock, held how long, waited for by whom",
	.examples = "lparprof locks                      named and rebuilt locks, since load\n"
		    "lparprof locks --by site -c tx 5    who takes one of them\n"
		    "lparprof locks --by object          a row for each registered object\n"
		    "lparprof locks --kernel -- make     waits on any lock while make runs\n"
		    "lparprof locks -k --folded 30 1     for a flame graph",
	.module = &lock_module,
	.table = "locks",
	.columns = columns,
	.flags = flags,
	.groupings = "lock site object type",
	.takes = TAKES_FOLDED,
	.prepare = prepare,
	.build = build,
	.report = report,
	.export = export,
	.prepare_drill = prepare_drill,
	.drill = drill,
};
