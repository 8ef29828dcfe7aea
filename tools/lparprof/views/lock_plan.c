// SPDX-License-Identifier: GPL-2.0-only
/*
 * From the options of "lparprof locks" to the tables that answer them.
 */
#include <fnmatch.h>

#include "views/locks.h"

/* The groupings and filters that only the kernel's waits at detail=1 have. */
#define OF_WAITERS	"task comm cgroup stack holder holder_stack pid"

/* Every column that can tell rows of the kernel's waits apart, in the order for each use. */
#define TEXT_ORDER	"site name type mode pid comm cgroup holder holder_cgroup holder_site " \
			"stack holder_stack"
#define FRAME_ORDER	"cgroup comm pid stack name site holder_cgroup holder holder_site " \
			"holder_stack"
#define ROW_ORDER	"name type mode site pid comm cgroup stack holder holder_cgroup " \
			"holder_site holder_stack"

static const struct {
	const char *by;
	struct lock_plan plan;
} named_plans[] = {
	{ "site", { "sites", "name type mode site", "name type mode site", "name site",
		    "name type mode site", "wait_latency", "hold_latency" } },
	{ "object", { "locks", "name type mode group index", "name type mode group index",
		      "group index name type mode", "group index name type mode" } },
	{ "type", { "locks", "group mode", "group mode", "group mode", "group mode", "wait_latency",
		    "hold_latency" } },
	{ "lock", { "locks", "name type mode group", "name type mode group", "group name type mode",
		    "group name type mode", "wait_latency", "hold_latency" } },
};

static const struct {
	const char *by, *keys;
} kernel_keys[] = {
	{ "site", "site" }, { "task", "pid comm" }, { "comm", "comm" }, { "cgroup", "cgroup" },
	{ "stack", "stack" }, { "holder", "holder holder_cgroup" },
	{ "holder_stack", "holder holder_cgroup holder_site holder_stack" },
};

/* The first that has every column that is asked about is the smallest. */
static const char *const sum_tables[] = { "contention", "services", "tasks", "stacks", NULL };
static const char *const wait_tables[] = {
	"contention_latency", "service_latency", "task_latency", "stack_latency", NULL
};

static bool has_any(const char *list, const char *words)
{
	for_each_word(word, words)
		if (has_word(list, word))
			return true;
	return false;
}

static bool has_keys(const char *table, const char *columns)
{
	const struct table_spec *spec = LOCKPROF->tables;

	while (strcmp(spec->name, table))
		spec++;
	for_each_word(column, columns)
		if (!has_word(spec->keys, column))
			return false;
	return true;
}

static const char *first_with(const char *const *table, const char *columns)
{
	while (*table && !has_keys(*table, columns))
		table++;
	return *table;
}

/* The words of @order that are in @keys, where a table's "lock" is a sheet's "name". */
static const char *in_order(struct pool *pool, const char *order, const char *keys)
{
	const char *words = NULL;

	for_each_word(word, order)
		if (has_word(keys, strcmp(word, "name") ? word : "lock"))
			words = list_add(pool, words, " ", word);
	return words;
}

/* Rows are by lock as well, unless they are by type. */
static const char *keys_of(struct pool *pool, const char *by)
{
	const char *keys = has_word(by, "type") && !has_word(by, "lock") ? "type mode" :
									  "lock type mode";

	for (size_t i = 0; i < ARRAY_SIZE(kernel_keys); i++)
		for_each_word(key, has_word(by, kernel_keys[i].by) ? kernel_keys[i].keys : NULL)
			if (!has_word(keys, key))
				keys = list_add(pool, keys, " ", key);
	return keys;
}

static struct lock_plan plan_kernel(struct pool *pool, const struct query *query, const char *by)
{
	struct lock_plan plan = { .keys = keys_of(pool, by), .is_kernel = true };
	const char *columns = list_add(pool, plan.keys, " ", query_filters(pool, query) ?: "");
	bool by_site = has_word(by, "site");

	if (has_word(by, "object"))
		die(EX_USAGE, "the kernel's own locks belong to no object");
	if (query->own[LOCKS_HOLD] || has_word(by, "hcall"))
		die(EX_USAGE, "of the kernel's own locks only the waits are known, not the holds");
	plan.table = first_with(sum_tables, columns);
	if (!plan.table)
		die(EX_USAGE, "stacks are not kept for each process; use --by comm or --comm");
	plan.waits = first_with(wait_tables, columns);
	plan.detail = strcmp(plan.table, "contention") != 0;
	plan.span = pool_printf(pool, "%s_elapsed_tb", plan.detail ? plan.table : "kernel");
	plan.row_keys = in_order(pool, ROW_ORDER, plan.keys);
	plan.names = by_site && !plan.detail && has_word(plan.keys, "lock") ?
		     "site type mode name" : in_order(pool, TEXT_ORDER, plan.keys);
	plan.frames = has_word(plan.keys, "lock") && (plan.detail || by_site) ?
		      in_order(pool, FRAME_ORDER, plan.keys) : plan.row_keys;
	return plan;
}

static struct lock_plan plan_named(const struct query *query, const char *by)
{
	size_t i = 0, last = ARRAY_SIZE(named_plans) - 1;
	struct lock_plan plan;

	while (i < last && !has_word(by, named_plans[i].by))
		i++;
	for (size_t other = i + 1; other < last; other++)
		if (has_word(by, named_plans[other].by))
			die(EX_USAGE,
			    "named locks have rows by %s or by %s, but not by both at once",
			    named_plans[i].by, named_plans[other].by);
	if (has_word(by, "type") && has_word(by, "lock"))
		i = last;
	plan = named_plans[i].plan;
	plan.span = "elapsed_tb";
	if (has_word(by, "hcall") || (query->own[LOCKS_HOLD] && query->own[LOCKS_HISTOGRAM])) {
		plan.span = "holds_elapsed_tb";
		plan.detail = 2;
	}
	if (has_word(by, "hcall") && !plan.holds)
		die(EX_USAGE,
		    "hcalls are not kept for each object; use --by hcall or --by site,hcall");
	if (has_word(by, "hcall") && query->own[LOCKS_HISTOGRAM])
		die(EX_USAGE, "the hcalls under a lock have no histogram");
	return plan;
}

/* Ends the program if no table can answer. */
struct lock_plan plan_locks(struct pool *pool, const struct query *query)
{
	bool is_kernel = query->own[LOCKS_KERNEL] ||
			 has_any(query_dimensions(pool, query), OF_WAITERS);
	bool by_site = query->wants_stacks || (is_kernel && !query->own[LOCKS_HISTOGRAM]);
	const char *by = query->by ?: by_site ? "site" : "lock";
	struct lock_plan plan = is_kernel ? plan_kernel(pool, query, by) : plan_named(query, by);

	if (query->own[LOCKS_HISTOGRAM] && !plan.waits)
		die(EX_USAGE, "no histogram is kept by %s; try fewer dimensions and filters",
		    query_dimensions(pool, query));
	return plan;
}

struct value lock_name(struct rows row)
{
	return is_known(get(row, "lock")) ? get(row, "lock") : get(row, "name");
}

bool has_lock_filter(const struct context *ctx)
{
	return ctx->query->own[LOCKS_PATTERN] || query_filters(ctx->pool, ctx->query);
}

/* The module's part of a name may be left out. */
bool is_chosen_lock(const struct context *ctx, struct rows row)
{
	const char *name = as_text(lock_name(row)), *member = strchr(name, ':');
	const char *pattern = ctx->query->own[LOCKS_PATTERN];

	return (!pattern || !fnmatch(pattern, name, FNM_CASEFOLD) ||
		(member && !fnmatch(pattern, member + 1, FNM_CASEFOLD))) && is_chosen_row(ctx, row);
}
