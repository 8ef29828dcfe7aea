// SPDX-License-Identifier: GPL-2.0-only
/*
 * The two ends of a hold that needs more than its sums: every hold at detail=2, and a stall.
 */
#include <linux/hash.h>
#include <linux/mm.h>

#include "lib/bolt.h"
#include "lib/helpers.h"
#include "lib/histogram.h"
#include "charge.h"
#include "doings.h"
#include "stalls.h"
#include "state.h"

#define LEAST_SETS 256U

/* NULL until the first detail=2, and then there until unload. */
struct doings *lockprof_doings __read_mostly;

/* The hcalls of a hold that began at this time or later have all been seen. */
u64 lockprof_hcalls_since_tb __read_mostly = U64_MAX;

static size_t doings_bytes;
static atomic64_t lost_doings;

/* A free entry, or else the oldest: one whose lock was released by code that we do not see. */
static __always_inline struct doing *claim_doing(struct doing_set *set)
{
	unsigned int oldest = 0;

	for (unsigned int way = 0; way < DOING_WAYS; way++)
		if (!READ_ONCE(set->tasks[way]) &&
		    !cmpxchg_acquire(&set->tasks[way], NULL, current))
			return &set->doings[way];
	for (unsigned int way = 1; way < DOING_WAYS; way++)
		if (READ_ONCE(set->doings[way].start_tb) < READ_ONCE(set->doings[oldest].start_tb))
			oldest = way;
	WRITE_ONCE(set->tasks[oldest], current);
	return &set->doings[oldest];
}

void lockprof_hold_began(const struct lockprof_hold *hold)
{
	struct doing *doing = claim_doing(my_doings(lockprof_doings));

	/* Until its context is set, an hcall may add to the entry.  So set that first. */
	WRITE_ONCE(doing->context, doing_context());
	barrier();
	doing->start_tb = hold->start_tb;
	doing->row = hold->row;
	doing->hcall_start_tb = 0;
	doing->used = 0;
}

/* Charge the hcalls of a hold, and free its entry.  Interrupts are off. */
static struct hcall_sum end_doing(const struct lockprof_hold *hold)
{
	struct doing_set *set = my_doings(lockprof_doings);
	bool watched = hold->start_tb >= READ_ONCE(lockprof_hcalls_since_tb);
	struct hcall_sum sum = {};

	for (unsigned int way = 0; way < DOING_WAYS; way++) {
		struct doing *doing = &set->doings[way];

		if (READ_ONCE(set->tasks[way]) != current || doing->start_tb != hold->start_tb ||
		    doing->row != hold->row)
			continue;
		/* What follows may cause hash faults, whose hcalls are ours. */
		WRITE_ONCE(doing->context, U32_MAX);
		barrier();
		for (unsigned int i = 0; watched && i < READ_ONCE(doing->used); i++) {
			struct hold_key key = { hold->row, true, doing->hcalls[i].opcode };

			lockprof_charge_hold(key, doing->hcalls[i].calls, doing->hcalls[i].tb);
			sum.calls += doing->hcalls[i].calls;
			sum.tb += doing->hcalls[i].tb;
		}
		/* Pairs with claim_doing(). */
		smp_store_release(&set->tasks[way], NULL);
		return watched ? sum : (struct hcall_sum) { U64_MAX };
	}
	if (watched)
		atomic64_inc(&lost_doings);
	return (struct hcall_sum) { U64_MAX };
}

/* @preempted is 0, 1 or LP_STALL_UNKNOWN.  Preemption is off. */
void lockprof_hold_ended(const struct lockprof_hold *hold, u64 hold_tb, int preempted)
{
	struct hcall_sum hcalls = { U64_MAX };
	unsigned long flags;

	if (lockprof_charges(DETAIL_HOLDS)) {
		struct hold_key key = { hold->row, false, lp_histogram_bucket(hold_tb) };

		powerpc_local_irq_pmu_save(flags);
		hcalls = end_doing(hold);
		lockprof_charge_hold(key, 1, hold_tb);
		powerpc_local_irq_pmu_restore(flags);
	}
	if (hold_tb >= READ_ONCE(lp_stall_tb))
		lockprof_log_hold(hold, hold_tb, preempted, hcalls);
}

int lockprof_doings_alloc(void)
{
	unsigned int sets = roundup_pow_of_two(max(LEAST_SETS, num_present_cpus()));
	size_t bytes = struct_size(lockprof_doings, sets, sets);
	void *memory;

	if (lockprof_doings)
		return 0;
	memory = kvzalloc(bytes, GFP_KERNEL | __GFP_NOWARN);
	if (!memory || (is_vmalloc_addr(memory) && !lp_bolt(memory, memory + bytes))) {
		kvfree(memory);
		return lp_no_memory("the holds in progress");
	}
	lockprof_doings = memory;
	lockprof_doings->multiplier = GOLDEN_RATIO_64;
	lockprof_doings->shift = BITS_PER_LONG - ilog2(sets);
	doings_bytes = bytes;
	return 0;
}

void lockprof_doings_exit(void)
{
	void *memory = lockprof_doings;

	if (is_vmalloc_addr(memory))
		lp_unbolt(memory, memory + doings_bytes);
	kvfree(memory);
}

/* Call only while recording is stopped. */
void lockprof_doings_clear(void)
{
	atomic64_set(&lost_doings, 0);
}

size_t lockprof_doings_bytes(void)
{
	return doings_bytes;
}

void lockprof_doings_info(struct seq_file *m)
{
	lp_info_u64(m, "limit.nested_holds", DOING_WAYS);
	lp_info_u64(m, "lost.nested_holds", atomic64_read(&lost_doings));
}
