/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Start times of spinning locks that have no room for one: those of rebuilt modules, and
 * rwlocks' readers.  Each CPU keeps a stack of them.
 *
 * Code that we do not see may release such a lock, and leave its entry behind.  An entry is
 * therefore dropped at a context switch, or when its lock is next taken, and counted in
 * lost.holds.
 */
#ifndef _LOCKPROF_CPU_HOLDS_H
#define _LOCKPROF_CPU_HOLDS_H

#include "holder.h"
#include "record.h"

#define CPU_HOLDS	16
#define LEVELS		4

/* Set in the address of a lock that counts in its object's row too, which has no short way. */
#define IN_OBJECT	1UL

struct held {
	unsigned long lock;
	struct lockprof_hold hold;
};

/* The oldest hold is entries[1].  entries[0] has no lock, and is the top of an empty stack. */
struct held_stack {
	struct held *top;
	unsigned long stint;
	struct held entries[1 + CPU_HOLDS];
};

/*
 * The recorder is marked busy while the first stack is being changed.  An interrupt that finds
 * the mark uses the first of the others that is not being changed.  It releases all that it
 * takes before it returns, so it needs no other.
 */
struct cpu_holds {
	struct held_stack stacks[LEVELS];
	unsigned int level;
};

DECLARE_PER_CPU(void *, lockprof_cpu_holds);

static __always_inline struct cpu_holds *this_cpu_holds(void)
{
	return raw_cpu_read(lockprof_cpu_holds);
}

/* The newest entry of a lock, or NULL. */
static __always_inline struct held *find_held(struct held *top, const void *lock)
{
	for (; top->lock; top--)
		if ((top->lock & ~IN_OBJECT) == (unsigned long)lock)
			return top;
	return NULL;
}

/* The entry that has to go before @lock gets one, or NULL. */
static __always_inline struct held *in_the_way(struct held_stack *stack, const void *lock,
					       enum lockprof_mode mode)
{
	/* Only a reader can take a lock that this CPU holds already. */
	struct held *stale = mode == LOCKPROF_READ ? NULL : find_held(stack->top, lock);

	return stale ?: stack->top == &stack->entries[CPU_HOLDS] ? &stack->entries[1] : NULL;
}

/* Here and below, @prof is that of a named rwlock's reader, or NULL. */
static __always_inline bool is_in_object(const struct lockprof_lock *prof)
{
	return prof && prof->object_row[LOCKPROF_READ];
}

/* Only the low half of @row counts.  Return: false if nothing was done. */
static __always_inline bool try_take_on_cpu(const void *lock, const struct lockprof_lock *prof,
					    enum lockprof_mode mode, u32 row)
{
	struct recorder *recorder = this_recorder();
	struct held_stack *stack = this_cpu_holds()->stacks;
	struct held *top;

	if (unlikely(!has_short_way(recorder)) || unlikely(is_in_object(prof)))
		return false;
	set_busy(recorder, (unsigned long)recorder);
	top = stack->top;
	if (likely(!top->lock)) {
		stack->stint = stint_of(current);
	} else if (unlikely(stack->stint != stint_of(current) || in_the_way(stack, lock, mode))) {
		set_busy(recorder, 0);
		return false;
	}
	/* Without this GCC masks and shifts it in two instructions. */
	OPTIMIZER_HIDE_VAR(row);
	rows_of(recorder)[(u16)row].figure[FIGURE_LOCKS]++;
	stack->top = top + 1;
	top[1].lock = (unsigned long)lock;
	begin_short_hold(recorder, &top[1].hold, row);
	set_busy(recorder, 0);
	return true;
}

int lockprof_cpu_holds_alloc(void);
void lockprof_cpu_holds_info(struct seq_file *m);
unsigned int lockprof_row_on_cpu(const void *lock, unsigned int cpu);
void lockprof_take_on_cpu(const void *lock, const struct lockprof_lock *prof,
			  enum lockprof_mode mode, unsigned int row);

#endif /* _LOCKPROF_CPU_HOLDS_H */
