// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names and kinds of the calls in the tables of hcall_inst.
 */
#include "model/hcall.h"

const struct hcall hcall_list[] = {
#define HCALL(opcode, name, kind) { opcode, name, HCALL_##kind },
#include "lib/hcall_list.h"
	{}
};

const struct hcall rtas_list[] = {
#define RTAS_CALL(name, kind) { 0, name, HCALL_##kind },
#include "lib/rtas_list.h"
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

/* A table by CPU has an opcode in thousands of rows, so the usual ones are written only once. */
static const char *hex_name(struct pool *pool, u64 opcode)
{
	static char names[0x1000][sizeof("0xfff")];

	if (opcode >= ARRAY_SIZE(names))
		return pool_printf(pool, "0x%llx", opcode);
	if (!*names[opcode])
		snprintf(names[opcode], sizeof(*names), "0x%llx", opcode);
	return names[opcode];
}

/* For an opcode that is not in our list, use the module's name: the module may be newer. */
struct value hcall_name(struct pool *pool, const struct capture *capture, struct value opcode)
{
	const struct hcall *hcall = find_hcall(opcode);
	struct value name;

	if (hcall || !is_number(opcode))
		return hcall ? string(hcall->name) : opcode;
	name = get(find_rows(optional_table(capture, "calls"), opcode), "name");
	return is_known(name) ? name : string(hex_name(pool, opcode.number));
}

/* Sums the time of these hcalls, except those that wait for a migration or run a guest. */
struct value overhead_tb(struct rows rows)
{
	struct value sum = number(0);

	for_each_of(row, rows)
		if (hcall_kind(get(row, "opcode")) != HCALL_AWAY)
			sum = plus(sum, get(row, "tb"));
	return sum;
}

/* Whether the RTAS call lasts for as long as a migration does. */
bool rtas_is_away(struct value name)
{
	for (const struct hcall *call = rtas_list; call->name; call++)
		if (call->kind == HCALL_AWAY && !strcmp(call->name, as_text(name)))
			return true;
	return false;
}

/* Whether the call's time is overhead, as in overhead_tb().  @row has a kind and an id. */
bool is_overhead(const struct capture *capture, struct rows row)
{
	struct value id = get(row, "id"), name = get(row, "name");

	if (is_text(get(row, "kind"), "hcall"))
		return hcall_kind(id) != HCALL_AWAY;
	if (!is_known(name))
		name = get(find_rows(optional_table(capture, "rtas"), id), "name");
	return !rtas_is_away(name);
}

/* The table "cpus" of hcall_inst, or NULL. */
const struct table *cpus_of(const struct snapshot *snapshot)
{
	const struct capture *capture = snapshot_capture(snapshot, HCALL_INST);

	return capture ? optional_table(capture, "cpus") : NULL;
}

bool sees_rtas(const struct capture *capture)
{
	return is_text(info(capture, "source.rtas"), "ok");
}

/* Returns the Linux name of the row's unit or DMA window, or else its number in hex. */
struct value device_name(struct pool *pool, const struct capture *capture, struct rows row)
{
	const char *space = hcall_kind(get(row, "opcode")) == HCALL_LIOBN ? "liobn" : "unit";
	struct value unit = get(row, "unit"), name;

	if (!is_number(unit))
		return unit;
	name = get(find_rows(optional_table(capture, "units"), string(space), unit), "name");
	return is_known(name) ? name : string(pool_printf(pool, "0x%llx", unit.number));
}
