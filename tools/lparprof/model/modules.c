// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel modules, and what the columns of their tables mean.
 */
#include "model/snapshot.h"

#define OUTCOMES	"errors retries normal detailed_calls"
#define CPU_SUMS	"hcall_tb hcall_purr cedes cede_tb steal_tb dispatches online_tb preemptions"
#define WAITS		"entitlement_wait_tb processor_wait_tb"
#define POOL_SUMS	"pool_idle_tb pool_size_tb pool_span_tb"
#define EXTREMES	.maxima = "max_tb", .minima = "min_tb"
#define ATTRIBUTION	.generation = "attribution_generation", .on_request = true
#define RECORDS		.keys = "kind id cpu start_tb", .texts = "kind name comm stack"
#define STALL_TOTALS	{ "stall_totals", "kind", "kind", "stalls tb" }
#define CALLS_BY(name, texts, numbers) {					\
	#name, "kind id " #texts numbers, "kind " #texts, "calls tb",		\
	.generation = #name "_generation", .on_request = true,			\
}

static const struct table_spec hcall_tables[] = {
	{ "calls", "opcode", "name", "calls tb purr " OUTCOMES, EXTREMES },
	/* Tables are read in this order, so the histograms go right between their sums. */
	{ "latency", "kind id from_tb", "kind", "calls" },
	{ "rtas", "token", "name", "calls tb " OUTCOMES, EXTREMES },
	{ "percpu", "cpu opcode", NULL, "calls tb purr " OUTCOMES, EXTREMES, .on_request = true },
	{ "cpus", "cpu", NULL, CPU_SUMS " " WAITS " donated_purr expropriated_purr dispersions" },
	{ "partition", "mode", "mode",
	  "tb changes entitled_tb entitled_span_tb consumed_tb consumed_span_tb " POOL_SUMS },
	{ "returns", "opcode rc", "name outcome", "calls" },
	{ "slowest", RECORDS, .kind = TABLE_RECORDS },
	STALL_TOTALS,
	{ "stalls", "seq start_tb", "kind name comm stack result", .kind = TABLE_RECORDS },
	{ "inflight", RECORDS, .kind = TABLE_STATE },
	{ "callers", "opcode caller origin", "caller origin", "calls tb", ATTRIBUTION },
	{ "tasks", "opcode pid comm", "comm", "calls tb", ATTRIBUTION },
	{ "syscalls", "opcode syscall", "syscall", "calls tb", ATTRIBUTION },
	{ "devices", "opcode unit", NULL, "calls tb errors retries normal", ATTRIBUTION },
	{ "device_latency", "opcode unit from_tb", NULL, "calls", ATTRIBUTION },
	CALLS_BY(services, comm cgroup, ""),
	CALLS_BY(paths, comm cgroup driver caller origin syscall, ""),
	CALLS_BY(places, comm cgroup driver, " cpu"),
	CALLS_BY(stacks, comm cgroup driver caller origin syscall stack, ""),
	CALLS_BY(stack_places, comm cgroup driver stack, " cpu"),
	/* The command makes these two from sysfs and the device tree. */
	{ "units", "space unit", "space name", .kind = TABLE_STATE, .on_request = true },
	{ "tokens", "token", "name", .kind = TABLE_STATE, .on_request = true },
	/* It makes these two from the kernel's dispatch trace log, while a view has that open. */
	{ "dispatches", "cpu reason resumed_by", "reason resumed_by",
	  "calls " WAITS " away_tb other_core other_chip other_node", .on_request = true },
	{ "dispatch_waits", "reason resumed_by from_tb", "reason resumed_by", "calls",
	  .on_request = true },
	{}
};

#define SAMPLES_BY(name, numbers, texts) {						\
	#name, "context event since_tb " numbers " " #texts, "context event " #texts,	\
	"samples", .generation = #name "_generation", .on_request = true,		\
}

static const struct table_spec perfmon_tables[] = {
	{ "counters", "context event since_tb cpu", "context event state counted_as",
	  "count enabled_ns running_ns waiting_ns samples dropped throttled" },
	{ "regions", "context region event since_tb", "context region event",
	  "calls count lost wall_tb cpu_tb waiting_tb" },
	{ "latency", "region since_tb from_tb", "region", "calls" },
	{ "refused", "function", "function reason", .kind = TABLE_STATE },
	{ "samples", "context event since_tb symbol comm", "context event symbol comm", "samples" },
	SAMPLES_BY(sample_services, "", comm cgroup),
	SAMPLES_BY(sample_tasks, "pid", comm cgroup),
	SAMPLES_BY(sample_stacks, "", comm cgroup symbol stack),
	{ "names", "name", "name kind", .kind = TABLE_STATE, .on_request = true },
	{}
};

#define LOCK_KEYS	"name type mode group index"
#define COUNTERS	"locks hold_tb blocks wait_tb preempted"
#define MAXIMA		"max_hold_tb max_wait_tb"
#define WAIT_TEXTS	"name type mode site comm stack holder holder_cgroup holder_site holder_stack"
#define LOCK_MODE	"lock type mode "
#define WAITER		LOCK_MODE "site comm cgroup holder holder_cgroup"
#define STACKS		" stack holder_site holder_stack"
#define LOCK_SITE	"name type mode group site"
#define WAIT_SUMS	"blocks wait_tb holder_preempted holder_preempted_tb holder_checked"
#define DETAIL(span)	.generation = span "_generation", .on_request = true
#define WAIT_FIGURES(span) .sums = WAIT_SUMS, .maxima = "max_wait_tb", DETAIL(span)
#define BUCKETS_BY(name, span, texts, numbers) \
	{ name, LOCK_MODE #texts numbers " from_tb", LOCK_MODE #texts, "calls", DETAIL(span) }

static const struct table_spec lock_tables[] = {
	{ "locks", LOCK_KEYS, "name type mode group", COUNTERS, MAXIMA },
	{ "sites", "name type mode site", "name type mode site", COUNTERS, MAXIMA,
	  .on_request = true },
	{ "wait_latency", LOCK_SITE " from_tb", LOCK_SITE, "calls" },
	{ "contention", "lock type mode site", "lock type mode site", WAIT_SUMS, "max_wait_tb" },
	{ "contention_latency", "lock type mode site from_tb", "lock type mode site", "calls" },
	{ "services", WAITER, WAITER, WAIT_FIGURES("services") },
	{ "tasks", WAITER " pid", WAITER, WAIT_FIGURES("tasks") },
	{ "stacks", WAITER STACKS, WAITER STACKS, WAIT_FIGURES("stacks") },
	BUCKETS_BY("service_latency", "services", comm cgroup holder holder_cgroup, ""),
	BUCKETS_BY("task_latency", "tasks", comm, " pid"),
	BUCKETS_BY("stack_latency", "stacks", stack, ""),
	{ "hold_latency", LOCK_SITE " from_tb", LOCK_SITE, "calls tb", DETAIL("holds") },
	{ "hold_hcalls", LOCK_SITE " opcode", LOCK_SITE, "calls tb", DETAIL("holds") },
	STALL_TOTALS,
	{ "stalls", "seq start_tb", "kind " WAIT_TEXTS, .kind = TABLE_RECORDS },
	{ "waiting", "pid tid cpu start_tb", "cgroup " WAIT_TEXTS, .kind = TABLE_STATE },
	{}
};

/* Whether an object's row is missing from @later, or is another object's by then. */
static bool has_gone(struct rows row, const struct table *later)
{
	struct rows now = table_find_same(later, row);

	for (size_t i = 0; i < row.header->width; i++)
		if (row.header->roles[i] == ROLE_SUM &&
		    value_compare(get(now, row.header->names[i]), cell_value(row.cells[i])) < 0)
			return true;
	return false;
}

/*
 * When an object is unregistered, lockprof adds its totals to the row "(gone)".  Move
 * the earlier reading there too, or those totals would look like activity in this interval.
 */
static void subtract_locks(struct pool *pool, struct capture *change, const struct capture *after,
			   const struct capture *before)
{
	const struct table *now = optional_table(after, "locks");
	struct table *then = optional_table(before, "locks");

	if (!now || !then)
		return;
	then = table_copy(pool, then);
	for_each_row(row, then)
		if (!isnan(as_real(get(row, "index"))) && has_gone(row, now))
			set_cell(pool, row, "index", string("(gone)"));
	capture_replace(change, table_subtract(pool, now, table_group(pool, then, LOCK_KEYS)));
}

const struct module modules[] = {
	{ "hcall_inst", "hcall_prof", hcall_tables },
	{ "lockprof", "lockprof", lock_tables, subtract_locks },
	{ "perfmon", "perfmon", perfmon_tables },
	{}
};
