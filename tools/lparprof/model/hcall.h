/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LPARPROF_HCALL_H
#define LPARPROF_HCALL_H

#include "model/snapshot.h"

enum hcall_kind { HCALL_PLAIN, HCALL_UNIT, HCALL_LIOBN, HCALL_AWAY };

struct hcall {
	u64 opcode;
	const char *name;
	enum hcall_kind kind;
};

/* Each is ended by an empty one.  RTAS calls have no fixed number. */
extern const struct hcall hcall_list[], rtas_list[];

enum hcall_kind hcall_kind(struct value opcode);
struct value hcall_name(struct pool *pool, const struct capture *capture, struct value opcode);
struct value overhead_tb(struct rows rows);
bool rtas_is_away(struct value name);
bool is_overhead(const struct capture *capture, struct rows row);
const struct table *cpus_of(const struct snapshot *snapshot);
bool sees_rtas(const struct capture *capture);
struct value device_name(struct pool *pool, const struct capture *capture, struct rows row);

#endif
