/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The commands of hcall_load.ko.
 */
#ifndef _HCALL_LOAD_H
#define _HCALL_LOAD_H

#include <asm/hvcall.h>
#include <asm/reg.h>

#include "attached.h"
#include "command.h"

/* As the first argument, this makes H_SET_SPRG0 change nothing. */
#define SAME_SPRG0 mfspr(SPRN_SPRG0)

enum { HCALL_EXIT, HCALL_ENTRY, HCALL_TRACEPOINTS };
extern struct lp_probe hcall_tracepoints[HCALL_TRACEPOINTS];

s64 do_call(const s64 *arg);
s64 do_callers(const s64 *arg);
s64 do_maze(const s64 *arg);
s64 do_interrupted(const s64 *arg);
s64 do_spin(const s64 *arg);

s64 do_inject(const s64 *arg);
s64 do_begin(const s64 *arg);
s64 do_end(const s64 *arg);
s64 do_hold(const s64 *arg);

s64 do_stolen(const s64 *arg);
s64 do_deep(const s64 *arg);
s64 do_interrupted_once(const s64 *arg);
s64 do_stolen_asleep(const s64 *arg);

int rtas_load_init(void);
void rtas_load_exit(void);
s64 do_rtas(const s64 *arg);
s64 do_rtas_token(const s64 *arg);
s64 do_rtas_interrupted(const s64 *arg);
s64 do_rtas_set_back(const s64 *arg);

extern const char replies_start[], replies_end[];
bool is_replies_probe(const struct tracepoint_func *func);
void replies_exit(void);
s64 do_strict(const s64 *arg);
s64 do_refuse(const s64 *arg);
s64 do_relent(const s64 *arg);

s64 do_powervm(const s64 *arg);
void powervm_exit(void);

s64 do_allot(const s64 *arg);
s64 do_consume(const s64 *arg);
s64 do_withhold(const s64 *arg);
s64 do_migrate(const s64 *arg);
s64 do_dedicate(const s64 *arg);
s64 do_vpa(const s64 *arg);
void capacity_exit(void);

s64 do_steal(const s64 *arg);
s64 do_bolted(const s64 *arg);
s64 do_evict(const s64 *arg);
s64 do_recode(const s64 *arg);
s64 do_fragment(const s64 *arg);
s64 do_squat(const s64 *arg);
s64 do_rebooting(const s64 *arg);
s64 do_crowd(const s64 *arg);
void machine_load_exit(void);

s64 do_time(const s64 *arg);
s64 do_time_update(const s64 *arg);
s64 do_empty_probes(const s64 *arg);
s64 do_evict_probes(const s64 *arg);

#endif /* _HCALL_LOAD_H */
