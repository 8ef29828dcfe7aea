// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probes on hcall_entry and hcall_exit.
 *
 * On the hash MMU, touching a module's text or data can fault, the fault is
 * handled with an hcall, and that hcall comes back here.  So these probes must
 * never fault:
 *
 *  - their code is alone in whole pages, which attach.c bolts into the hash table;
 *  - they call only each other and have no TOC, constants or globals, which
 *    self-contained.sh proves at each build;
 *  - their data is bolted too, or in the linear map like stacks and task_structs.
 *    A module's per-CPU variables are neither, once the first chunk is full.
 *
 * They run with interrupts off.  Between a call's entry and its exit, interrupts
 * may make calls of their own, but the task cannot be switched.
 */
#include <asm/hvcall.h>
#include <asm/reg.h>

#include "lib/keyed.h"
#include "probe.h"
#include "probe_attribute.h"
#include "probe_stall.h"
#include "record.h"

LP_BOLTED_SECTION(hcall_probe);

/*
 * Left to itself, the compiler prepares values for the rare paths ahead of the
 * branches that lead there, and runs out of registers.  Hiding where a value came
 * from, here and at the start of each rare path, keeps that out of the common one.
 */
static __always_inline struct hcall_slot *find_home(struct hcall_cpu *cpu, u64 opcode, u64 *gate)
{
	unsigned long home = hcall_home(opcode) * sizeof(struct hcall_slot);

	static_assert(!offsetof(struct hcall_cpu, slots[0].gate));
	asm volatile("ldux %0,%1,%2" : "=&r" (*gate), "+b" (home) : "r" (cpu) : "memory");
	return (struct hcall_slot *)home;
}

/* Read the clocks last on entry and first on exit, to leave the probes out of the time. */
static __always_inline void begin(struct hcall_start *start, const unsigned long *args, bool purr)
{
	start->args = args;
	if (purr)
		start->purr = mfspr(SPRN_PURR);
	start->tb = mfspr(SPRN_TBRL);
}

static __always_inline void slow_entry(struct hcall_cpu *cpu, struct hcall_slot *home, u64 opcode,
				       const unsigned long *args, bool purr)
{
	unsigned int depth = cpu->depth;

	if (cpu->paused) {
		cpu->paused_args = args;
		return;
	}
	if (!home->slow_calls++) {
		home->saved_gate = home->gate;
		home->gate = hcall_closed_gate(hcall_home(opcode));
	}
	if (depth < HCALL_NESTING) {
		cpu->frames[depth].opcode = opcode;
		begin(&cpu->frames[depth].start, args, purr);
	}
	cpu->depth = depth + 1;
}

static __always_inline void on_entry(struct hcall_cpu *cpu, u64 opcode, const unsigned long *args,
				     bool purr)
{
	u64 gate;
	struct hcall_slot *home = find_home(cpu, opcode, &gate);

	if (unlikely(gate != opcode)) {
		OPTIMIZER_HIDE_VAR(opcode);
		slow_entry(cpu, home, opcode, args, purr);
		return;
	}
	begin(&home->start, args, purr);
	home->gate = (u64)home;
}

static __always_inline struct hcall_slot *find_slot(struct hcall_cpu *cpu, u64 opcode)
{
	for (unsigned int i = 0; i < HCALL_SLOTS; i++) {
		struct hcall_slot *slot = &cpu->slots[(hcall_home(opcode) + i) % HCALL_SLOTS];

		if (!slot->used) {
			slot->used = true;
			slot->opcode = opcode;
			slot->kind = hcall_class_of(cpu->shared->classes.kinds, 0, opcode,
						    HCALL_PLAIN);
			/* Pairs with hcall_slot_counted(). */
			smp_wmb();
		}
		if (slot->opcode == opcode)
			return slot;
	}
	return &cpu->slots[HCALL_OTHER_SLOT];
}

static __always_inline struct lp_histogram *new_histogram(struct hcall_cpu *cpu,
							  const struct hcall_slot *slot)
{
	unsigned int used = cpu->histograms_used;

	if (used == HCALL_HISTOGRAMS || slot == &cpu->slots[HCALL_OTHER_SLOT])
		return &cpu->other_histogram;
	cpu->histograms_used++;
	if (used < HCALL_NEAR_HISTOGRAMS)
		return &cpu->near_histograms[used];
	return &cpu->shared->far_histograms[cpu->number][used - HCALL_NEAR_HISTOGRAMS];
}

/* A call that may be the first, the shortest, the longest, among the slowest or a stall. */
static __always_inline void note_extreme(struct hcall_cpu *cpu, struct hcall_slot *slot,
					 u64 opcode, long rc, const struct hcall_start *start,
					 u64 tb)
{
	u64 longest_tb;

	if (!slot->histogram)
		slot->histogram = new_histogram(cpu, slot);
	slot->max_tb = max(slot->max_tb, tb);
	slot->min_tb = min(slot->min_tb, tb);
	longest_tb = min(slot->max_tb, LP_HISTOGRAM_LIMIT_TB);

	/* Keep calls that wait or run a guest out of the slowest, which they would fill. */
	if (opcode == H_JOIN || slot->kind != HCALL_AWAY) {
		if (tb > cpu->slowest.least_tb)
			hcall_slowest_add(&cpu->slowest, opcode, cpu->number, start->tb, tb,
					  READ_ONCE(cpu->shared->wall_ns));
		longest_tb = min(longest_tb, cpu->slowest.least_tb);
	}
	slot->histogram->calls[lp_histogram_bucket(tb)]++;

	if (slot->kind != HCALL_AWAY) {
		u64 stall_tb = READ_ONCE(cpu->shared->stall_tb);

		longest_tb = min(longest_tb, stall_tb - 1);
		if (unlikely(tb >= stall_tb))
			hcall_log_stall(cpu, opcode, rc, start, tb);
	}
	slot->range_tb = longest_tb < slot->min_tb ? 0 : longest_tb - slot->min_tb + 1;
}

static __always_inline void note_return(struct hcall_cpu *cpu, struct hcall_slot *slot, long rc)
{
	struct hcall_return *row = slot->last_return;
	u64 index;

	if (likely(row && row->key[1] == rc)) {
		row->calls++;
		return;
	}
	index = slot - cpu->slots;
	row = lp_keyed_row(cpu->returns, index + 1, rc, 0);
	slot->last_return = row;
	if (likely(row))
		row->calls++;
	else
		cpu->other_returns[index][hcall_outcome(&cpu->shared->classes, slot->opcode, rc)]++;
}

static __always_inline void account(struct hcall_cpu *cpu, struct hcall_slot *slot, u64 opcode,
				    long rc, const struct hcall_start *start, u64 now_tb,
				    u64 now_purr, bool has_purr)
{
	s64 tb = now_tb - start->tb;
	s64 purr = has_purr ? now_purr - start->purr : 0;
	u64 detail;

	/* A migration can set either clock back. */
	if (unlikely((tb | purr) < 0)) {
		slot->calls++;
		cpu->lost[HCALL_LOST_CLOCK]++;
		return;
	}
	slot->tb += tb;
	slot->purr += purr;

	detail = READ_ONCE(slot->detail);
	if (!detail) {
		slot->calls++;
		return;
	}

	/* Keep the compiler from saving registers on the common path for the rare ones below. */
	barrier();
	if (unlikely(tb - slot->min_tb >= slot->range_tb))
		note_extreme(cpu, slot, opcode, rc, start, tb);
	else
		slot->histogram->calls[lp_histogram_bucket_below_limit(tb)]++;

	if (likely(!rc)) {
		slot->zero_returns++;
	} else {
		slot->calls++;
		note_return(cpu, slot, rc);
	}

	if (likely(detail == 1))
		return;
	if (detail == HCALL_DETAIL_WHO)
		attribute_path(cpu, opcode, rc, slot, start->args, tb);
	else
		attribute_stack(cpu, opcode, rc, slot, start->args, tb);
}

/* Not inline, so that the registers that it needs are not saved on the fast path. */
static noinline __probe void slow_exit(struct hcall_cpu *cpu, u64 opcode, long rc, u64 now_tb,
				       u64 now_purr, bool purr)
{
	struct hcall_slot *home = &cpu->slots[hcall_home(opcode)], *slot;
	unsigned int depth;

	if (cpu->paused)
		return;
	if (!home->slow_calls) {
		cpu->lost[HCALL_LOST_IN_FLIGHT]++;
		return;
	}

	slot = find_slot(cpu, opcode);
	if (!--home->slow_calls) {
		bool was_closed = home->saved_gate == hcall_closed_gate(hcall_home(opcode));

		home->gate = was_closed && slot == home ? opcode : home->saved_gate;
	}

	depth = --cpu->depth;
	if (depth < HCALL_NESTING) {
		account(cpu, slot, opcode, rc, &cpu->frames[depth].start, now_tb, now_purr, purr);
	} else {
		slot->calls++;
		cpu->lost[HCALL_LOST_NESTING]++;
	}
}

static __always_inline void on_exit(struct hcall_cpu *const *cpus, u64 opcode, long rc,
				    bool purr)
{
	u64 now_tb = mfspr(SPRN_TBRL);
	u64 now_purr = purr ? mfspr(SPRN_PURR) : 0;
	struct hcall_cpu *cpu = cpus[local_paca->paca_index];
	u64 gate;
	struct hcall_slot *home = find_home(cpu, opcode, &gate);

	/* "if (gate != home) goto slow".  If GCC saw that, it would keep both in registers. */
	asm goto("cmpd %0,%1\n\tbne- %l[slow]" : : "r" (gate), "r" (home) : "cr0" : slow);
	home->gate = opcode;
	account(cpu, home, opcode, rc, &home->start, now_tb, now_purr, purr);
	return;

slow:
	slow_exit(cpu, opcode, rc, now_tb, now_purr, purr);
}

void __probe hcall_probe_entry(struct hcall_cpu *const *cpus, u64 opcode,
			       const unsigned long *args)
{
	on_entry(cpus[local_paca->paca_index], opcode, args, true);
}

void __probe hcall_probe_exit(struct hcall_cpu *const *cpus, u64 opcode, long rc)
{
	on_exit(cpus, opcode, rc, true);
}

void __probe hcall_probe_entry_no_purr(struct hcall_cpu *const *cpus, u64 opcode,
				       const unsigned long *args)
{
	on_entry(cpus[local_paca->paca_index], opcode, args, false);
}

void __probe hcall_probe_exit_no_purr(struct hcall_cpu *const *cpus, u64 opcode, long rc)
{
	on_exit(cpus, opcode, rc, false);
}
