// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tables of single calls: slowest and inflight.  Neither interrupts another
 * CPU, which may be the one that is stuck.
 */
#include <linux/delay.h>
#include <linux/sort.h>
#include <asm/paca.h>

#include "lib/wall.h"
#include "probe.h"
#include "rtas.h"
#include "tables.h"

static void put_record(struct seq_file *m, bool rtas, const struct hcall_record *record)
{
	lp_put_word(m, rtas ? "rtas" : "hcall");
	hcall_put_name(m, rtas ? hcall_rtas_name(record->id) : hcall_name(record->id), record->id);
	lp_put_sum(m, record->cpu);
	hcall_put_task(m, record->pid, record->comm);
	lp_put_sum(m, record->start_tb);
	lp_put_sum(m, record->tb);
	lp_put_sum(m, record->id);
	lp_put_s64(m, record->wall_ns + lp_tb_to_ns(record->start_tb));
}

static void copy_slowest(struct hcall_record *to, const struct hcall_slowest *from)
{
	u32 sequence;

	do {
		cond_resched();
		/* Pairs with the second barrier in hcall_slowest_add(). */
		sequence = smp_load_acquire(&from->sequence);
		memcpy(to, from->records, sizeof(from->records));
		/* The records must be read before the sequence is read again. */
		smp_rmb();
	} while (sequence % 2 || sequence != READ_ONCE(from->sequence));
}

static int longest_first(const void *a, const void *b)
{
	const struct hcall_record *left = a, *right = b;

	return (left->tb < right->tb) - (left->tb > right->tb);
}

/* Merge @from into the first half of @records, which ends up with the longest calls. */
static void merge_slowest(struct hcall_record *records, const struct hcall_slowest *from)
{
	copy_slowest(records + HCALL_SLOWEST, from);
	sort(records, 2 * HCALL_SLOWEST, sizeof(*records), longest_first, NULL);
}

int hcall_show_slowest(struct seq_file *m)
{
	struct hcall_record *hcalls, *rtas;
	unsigned int cpu, h = 0, r = 0;

	hcalls = kcalloc(4 * HCALL_SLOWEST, sizeof(*hcalls), GFP_KERNEL | __GFP_NOWARN);
	if (!hcalls)
		return -ENOMEM;
	rtas = hcalls + 2 * HCALL_SLOWEST;

	for_each_cpu(cpu, &hcall_states.cpus)
		merge_slowest(hcalls, &hcall_cpu(cpu)->slowest);
	merge_slowest(rtas, &hcall_rtas.slowest);

	hcalls[HCALL_SLOWEST].tb = 0;
	rtas[HCALL_SLOWEST].tb = 0;
	while (hcalls[h].tb || rtas[r].tb) {
		if (rtas[r].tb > hcalls[h].tb)
			put_record(m, true, &rtas[r++]);
		else
			put_record(m, false, &hcalls[h++]);
		lp_end_row(m);
	}
	kfree(hcalls);
	return 0;
}

static void put_in_flight(struct seq_file *m, bool rtas, struct hcall_record *record,
			  const struct hcall_stack *stack)
{
	record->tb = max_t(s64, mftb() - record->start_tb, 0);
	record->wall_ns = lp_wall_ns();
	put_record(m, rtas, record);
	lp_put_stack(m, stack->ips, stack->depth);
	lp_end_row(m);
}

/*
 * To stay cheap, the entry probe records no task and has no barrier.  The task is the
 * CPU's current one, since none is switched during an hcall.  In place of the barrier,
 * the caller shows a call only if it finds the same one again after a short wait.
 */
static void describe_call(struct hcall_record *record, struct hcall_stack *stack, unsigned int cpu,
			  u64 opcode, const struct hcall_start *start)
{
	const unsigned long *frame;
	struct task_struct *task;

	record->id = opcode;
	record->cpu = cpu;
	record->start_tb = READ_ONCE(start->tb);

	rcu_read_lock();
	task = READ_ONCE(paca_ptrs[cpu]->__current);
	record->pid = task->tgid;
	memcpy(record->comm, task->comm, sizeof(record->comm));
	frame = hcall_caller_frame(READ_ONCE(start->args));
	stack->depth = 0;
	if (hcall_shared->stack_known)
		stack->depth = lp_stack_peek(stack->ips, ARRAY_SIZE(stack->ips), task,
					     (unsigned long)frame);
	rcu_read_unlock();
	/* Let the stores of a call that was just starting or ending arrive. */
	udelay(1);
	/* The caller's second look must not be satisfied before the delay. */
	smp_rmb();
}

static bool slot_in_flight(const struct hcall_slot *slot)
{
	u64 gate = READ_ONCE(slot->slow_calls) ? READ_ONCE(slot->saved_gate) :
						 READ_ONCE(slot->gate);

	return READ_ONCE(slot->used) && gate == (u64)slot;
}

static noinline_for_stack void show_cpu_in_flight(struct seq_file *m,
						  const struct hcall_cpu *state)
{
	struct hcall_record record;
	struct hcall_stack stack;

	for (unsigned int i = 0; i < HCALL_SLOTS; i++) {
		const struct hcall_slot *slot = &state->slots[i];

		if (!slot_in_flight(slot) || hcall_home(slot->opcode) != i)
			continue;
		describe_call(&record, &stack, state->number, slot->opcode, &slot->start);
		if (slot_in_flight(slot) && READ_ONCE(slot->start.tb) == record.start_tb)
			put_in_flight(m, false, &record, &stack);
	}
	for (unsigned int i = 0; i < HCALL_NESTING && i < READ_ONCE(state->depth); i++) {
		const struct hcall_frame *frame = &state->frames[i];

		describe_call(&record, &stack, state->number, READ_ONCE(frame->opcode),
			      &frame->start);
		if (i < READ_ONCE(state->depth) && READ_ONCE(frame->opcode) == record.id &&
		    READ_ONCE(frame->start.tb) == record.start_tb)
			put_in_flight(m, false, &record, &stack);
	}
}

int hcall_show_inflight(struct seq_file *m)
{
	struct hcall_record record;
	struct hcall_stack stack;
	unsigned int cpu;

	for_each_cpu(cpu, &hcall_states.cpus) {
		show_cpu_in_flight(m, hcall_cpu(cpu));
		cond_resched();
	}
	for (unsigned int i = 0; i < RTAS_FLIGHTS; i++)
		if (hcall_rtas_in_flight(i, &record, &stack))
			put_in_flight(m, true, &record, &stack);
	return 0;
}
