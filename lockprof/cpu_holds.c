// SPDX-License-Identifier: GPL-2.0-only
#include "lib/area.h"
#include "cpu_holds.h"

DEFINE_PER_CPU(void *, lockprof_cpu_holds);

static void prepare_cpu(struct lp_area *area, void *memory, unsigned int cpu)
{
	struct cpu_holds *holds = memory;

	for (struct held_stack *stack = holds->stacks; stack < holds->stacks + LEVELS; stack++)
		stack->top = stack->entries;
	per_cpu(lockprof_cpu_holds, cpu) = holds;
}

static struct lp_area area = {
	.what = "the holds", .bytes = sizeof(struct cpu_holds), .prepare = prepare_cpu,
};

/* NULL if interrupts have nested too deep. */
static struct held_stack *get_stack(void)
{
	struct cpu_holds *holds = this_cpu_holds();
	struct recorder *recorder = this_recorder();
	struct held_stack *stack = holds->stacks;

	if (likely(!recorder->busy))
		set_busy(recorder, (unsigned long)recorder);
	else if (holds->level < LEVELS - 1)
		stack += ++holds->level;
	else
		return NULL;
	barrier();

	/* No spinning lock is held across a context switch. */
	for (; stack->stint != stint_of(current) && stack->top->lock; stack->top--)
		lose_hold(stack->top->hold.start_tb);
	stack->stint = stint_of(current);
	return stack;
}

static void put_stack(const struct held_stack *stack)
{
	struct cpu_holds *holds = this_cpu_holds();

	barrier();
	if (stack == holds->stacks)
		set_busy(this_recorder(), 0);
	else
		holds->level--;
}

static void remove(struct held_stack *stack, struct held *entry)
{
	for (; entry < stack->top; entry++) {
		entry[0] = entry[1];
		/* Keep the compiler from calling memmove(): there is seldom anything to move. */
		barrier();
	}
	stack->top--;
}

/* What try_take_on_cpu() does, in any case. */
void lockprof_take_on_cpu(const void *lock, const struct lockprof_lock *prof,
			  enum lockprof_mode mode, unsigned int row)
{
	struct held_stack *stack;
	struct held *entry;

	if (!count_lock(prof, mode, row))
		return;
	stack = get_stack();
	if (unlikely(!stack)) {
		lose_hold(mftb());
		return;
	}
	entry = in_the_way(stack, lock, mode);
	if (entry) {
		lose_hold(entry->hold.start_tb);
		remove(stack, entry);
	}
	entry = ++stack->top;
	entry->lock = (unsigned long)lock | (is_in_object(prof) ? IN_OBJECT : 0);
	begin_hold(&entry->hold, row);
	put_stack(stack);
}

static noinline void release_in_full(const void *lock, const struct lockprof_lock *prof, u64 now_tb)
{
	struct held_stack *stack = get_stack();
	struct lockprof_hold hold;
	struct held *entry;

	if (unlikely(!stack))
		return;
	entry = find_held(stack->top, lock);
	if (!entry) {
		put_stack(stack);
		return;
	}
	hold = entry->hold;
	remove(stack, entry);
	put_stack(stack);
	end_hold(&hold, prof, LOCKPROF_READ, false, false, now_tb);
}

void lockprof_release_on_cpu(const void *lock, const struct lockprof_lock *prof)
{
	struct recorder *recorder = this_recorder();
	struct held_stack *stack = this_cpu_holds()->stacks;
	u64 now_tb = mftb();
	struct held *top;

	if (unlikely(recorder->busy))
		goto in_full;
	set_busy(recorder, (unsigned long)recorder);
	top = stack->top;
	if (unlikely(top->lock != (unsigned long)lock || stack->stint != stint_of(current) ||
		     !is_ordinary(recorder, &top->hold, now_tb))) {
		set_busy(recorder, 0);
		goto in_full;
	}
	rows_of(recorder)[top->hold.row].figure[FIGURE_HOLD] += now_tb - top->hold.start_tb;
	stack->top = top - 1;
	set_busy(recorder, 0);
	return;

in_full:
	release_in_full(lock, prof, now_tb);
}
EXPORT_SYMBOL_GPL(lockprof_release_on_cpu);

/* For a waiter: the row of the site at which @cpu has taken @lock, or 0. */
unsigned int lockprof_row_on_cpu(const void *lock, unsigned int cpu)
{
	const struct cpu_holds *holds = lp_area_of(&area, cpu);
	/* That CPU may be changing its stack, but the first entry always ends the search. */
	const struct held *entry = holds ? data_race(find_held(holds->stacks[0].top, lock)) : NULL;

	return entry ? READ_ONCE(entry->hold.row) : 0;
}

void lockprof_cpu_holds_info(struct seq_file *m)
{
	lp_info_u64(m, "limit.spinning_holds", CPU_HOLDS);
}

int lockprof_cpu_holds_alloc(void)
{
	return lp_area_alloc(&area);
}
