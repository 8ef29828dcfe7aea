// SPDX-License-Identifier: GPL-2.0-only
/*
 * This module's side of the stall log: its columns, and the threshold in the probes.
 */
#include <linux/cpu.h>

#include "preempted.h"
#include "probe_stall.h"
#include "rtas.h"
#include "stalls.h"
#include "tables.h"

static void put_name(struct seq_file *m, const struct lp_stall *stall)
{
	if (stall->kind == LP_STALL_PREEMPTED)
		lp_put_word(m, stall->id == HCALL_FOR_ENTITLEMENT ? "entitlement" : "processor");
	else if (stall->kind == LP_STALL_RTAS)
		hcall_put_name(m, hcall_rtas_name(stall->id), stall->id);
	else
		hcall_put_name(m, hcall_name(stall->id), stall->id);
}

static void put_more(struct seq_file *m, const struct lp_stall *stall)
{
	lp_put_known(m, stall->preempted != LP_STALL_UNKNOWN,
		     container_of(stall, struct hcall_stall, stall)->steal_tb);
	lp_put_word(m, stall->kind == LP_STALL_HCALL ? hcall_rc_name(stall->rc) : NULL);
}

/* The next call of each opcode then takes the rare path, which works its limit out again. */
static void forget_limits(struct hcall_cpu *state)
{
	for (unsigned int i = 0; i <= HCALL_SLOTS; i++)
		WRITE_ONCE(state->slots[i].range_tb, 0);
}

static void forget_limits_here(void *unused)
{
	forget_limits(hcall_cpu(smp_processor_id()));
}

/* Under lp_mutex.  The probes have no test of their own for a stall: see range_tb. */
void hcall_stalls_apply_threshold(void)
{
	unsigned int cpu;

	cpus_read_lock();
	WRITE_ONCE(hcall_shared->stall_tb, lp_stall_tb);
	lp_on_each_cpu(forget_limits_here, NULL);
	for_each_cpu_andnot(cpu, &hcall_states.cpus, cpu_online_mask) {
		forget_limits(hcall_cpu(cpu));
		cond_resched();
	}
	cpus_read_unlock();
}

int hcall_stalls_init(void)
{
	static const struct lp_stall_ops ops = {
		.entry_bytes = sizeof(struct hcall_stall),
		.more_bytes = RTAS_FLIGHTS * sizeof(struct hcall_stack),
		.kinds = BIT(LP_STALL_HCALL) | BIT(LP_STALL_RTAS) | BIT(LP_STALL_PREEMPTED),
		.bolted = true,
		.put_name = put_name,
		.put_more = put_more,
		.on_threshold = hcall_stalls_apply_threshold,
	};
	int err = lp_stalls_init(&ops);

	hcall_shared->stalls = lp_stalls;
	return err;
}
