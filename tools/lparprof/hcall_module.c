// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tables of hcall_inst, and the names of hcalls.
 */
#include "hcall.h"

#define OUTCOMES	"errors retries detailed_calls"
#define EXTREMES	.maxima = "max_tb", .minima = "min_tb"
#define ATTRIBUTION	.generation = "attribution_generation", .on_request = true
#define RECORDS		.keys = "kind id cpu start_tb", .texts = "kind name comm"

static const struct table_spec tables[] = {
	{ "calls", "opcode", "name", "calls tb purr " OUTCOMES, EXTREMES },
	{ "percpu", "cpu opcode", NULL, "calls tb purr " OUTCOMES, EXTREMES, .on_request = true },
	{ "rtas", "token", "name", "calls tb " OUTCOMES, EXTREMES },
	{ "cpus", "cpu", NULL, "hcall_tb hcall_purr cedes cede_tb steal_tb dispatches online_tb" },
	{ "latency", "kind id from_tb", "kind", "calls" },
	{ "returns", "opcode rc", "name outcome", "calls" },
	{ "slowest", RECORDS, .kind = TABLE_RECORDS },
	{ "inflight", RECORDS, .kind = TABLE_STATE },
	{ "callers", "opcode caller origin", "caller origin", "calls tb", ATTRIBUTION },
	{ "tasks", "opcode pid comm", "comm", "calls tb", ATTRIBUTION },
	{ "syscalls", "opcode syscall", "syscall", "calls tb", ATTRIBUTION },
	{ "devices", "opcode unit", NULL, "calls tb errors retries", ATTRIBUTION },
	{ "device_latency", "opcode unit from_tb", NULL, "calls", ATTRIBUTION },
	/* These two come from sysfs and the device tree. */
	{ "units", "space unit", "space name", .kind = TABLE_STATE, .on_request = true },
	{ "tokens", "token", "name", .kind = TABLE_STATE, .on_request = true },
	{}
};

static void collect(struct pool *pool, struct capture *capture)
{
	for (const struct table_spec *spec = tables; spec->name; spec++) {
		if (!is_needed(&hcall_module, spec))
			continue;
		if (!strcmp(spec->name, "units"))
			capture_parse(pool, capture, spec->name, describe_units(pool));
		if (!strcmp(spec->name, "tokens"))
			capture_parse(pool, capture, spec->name, describe_rtas_tokens(pool));
	}
}

const struct module hcall_module = {
	.name = "hcall_inst",
	.directory = "hcall_prof",
	.tables = tables,
	.collect = collect,
};

const struct hcall hcall_list[] = {
#define HCALL(opcode, name, kind) { opcode, name, HCALL_##kind },
#include "lib/hcall_list.h"
	{}
};

static int compare_opcodes(const void *a, const void *b)
{
	const struct hcall *left = a, *right = b;

	return (left->opcode > right->opcode) - (left->opcode < right->opcode);
}

static const struct hcall *find_hcall(struct value opcode)
{
	struct hcall wanted = { .opcode = opcode.number };

	if (!is_number(opcode))
		return NULL;
	return bsearch(&wanted, hcall_list, ARRAY_SIZE(hcall_list) - 1, sizeof(wanted),
		       compare_opcodes);
}

enum hcall_kind hcall_kind(struct value opcode)
{
	const struct hcall *hcall = find_hcall(opcode);

	return hcall ? hcall->kind : HCALL_PLAIN;
}

/* A newer module may know a name that this program does not. */
struct value hcall_name(struct pool *pool, const struct capture *capture, struct value opcode)
{
	const struct hcall *hcall = find_hcall(opcode);
	struct value name;

	if (hcall || !is_number(opcode))
		return hcall ? string(hcall->name) : opcode;
	name = get(table_find(capture_table(capture, "calls"), &opcode, 1), "name");
	return is_known(name) ? name : string(pool_printf(pool, "0x%llx", opcode.number));
}

/* The time of these hcalls, less those that wait for a migration or run a guest. */
struct value overhead_tb(struct rows rows)
{
	struct value sum = number(0);

	for_each_of(row, rows)
		if (hcall_kind(get(row, "opcode")) != HCALL_AWAY)
			sum = plus(sum, get(row, "tb"));
	return sum;
}

/* For a row that has a kind and an id. */
bool is_overhead(struct rows row)
{
	return strcmp(as_text(get(row, "kind")), "hcall") ||
	       hcall_kind(get(row, "id")) != HCALL_AWAY;
}

bool sees_rtas(const struct capture *capture)
{
	return !strcmp(as_text(info(capture, "source.rtas")), "ok");
}
