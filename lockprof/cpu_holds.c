// SPDX-License-Identifier: GPL-2.0-only
/*
 * Start times of spinning locks that have no room for one: those of rebuilt modules, and
 * rwlocks' readers.  Each CPU keeps a stack of them.
 *
 * Code that we do not see may release such a lock, and leave its entry behind.  An entry is
 * therefore dropped at a context switch, or when its lock is next taken, and counted in
 * lost.holds.
 *
 * As in hooks.c, the entry points do the common case without a stack frame.
 */
#include "lib/area.h"
#include "cpu_holds.h"
#include "holder.h"
#include "record.h"

#define CPU_HOLDS	16
#define LEVELS		4

/* Set in the address of a lock that counts in its object's row too, which has no short way. */
#define IN_OBJECT	1UL

struct entry {
	unsigned long lock;
	struct lockprof_hold hold;
};

/* The oldest hold is entries[1].  entries[0] has no lock, and is the top of an empty stack. */
struct stack {
	struct entry *top;
	unsigned long stint;
	struct entry entries[1 + CPU_HOLDS];
};

/*
 * The recorder is marked busy while the first stack is being changed.  An interrupt that finds
 * the mark uses the first of the others that is not being changed.  It releases all that it
 * takes before it returns, so it needs no other.
 */
struct cpu_holds {
	struct stack stacks[LEVELS];
	unsigned int level;
};

static DEFINE_PER_CPU(void *, cpu_holds);

static void prepare_cpu(struct lp_area *area, void *memory, unsigned int cpu)
{
	struct cpu_holds *holds = memory;

	for (struct stack *stack = holds->stacks; stack < holds->stacks + LEVELS; stack++)
		stack->top = stack->entries;
	per_cpu(cpu_holds, cpu) = holds;
}

static struct lp_area area = {
	.what = "the holds", .bytes = sizeof(struct cpu_holds), .prepare = prepare_cpu,
};

static __always_inline struct cpu_holds *this_cpu_holds(void)
{
	return raw_cpu_read(cpu_holds);
}

/* NULL if interrupts have nested too deep. */
static struct stack *get_stack(void)
{
	struct cpu_holds *holds = this_cpu_holds();
	struct recorder *recorder = this_recorder();
	struct stack *stack = holds->stacks;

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

static void put_stack(const struct stack *stack)
{
	struct cpu_holds *holds = this_cpu_holds();

	barrier();
	if (stack == holds->stacks)
		set_busy(this_recorder(), 0);
	else
		holds->level--;
}

/* The newest entry of a lock, or NULL. */
static __always_inline struct entry *find(struct entry *top, const void *lock)
{
	for (; top->lock; top--)
		if ((top->lock & ~IN_OBJECT) == (unsigned long)lock)
			return top;
	return NULL;
}

static void remove(struct stack *stack, struct entry *entry)
{
	for (; entry < stack->top; entry++) {
		entry[0] = entry[1];
		/* Keep the compiler from calling memmove(): there is seldom anything to move. */
		barrier();
	}
	stack->top--;
}

/* The entry that has to go before @lock gets one, or NULL. */
static __always_inline struct entry *in_the_way(struct stack *stack, const void *lock,
						enum lockprof_mode mode)
{
	/* Only a reader can take a lock that this CPU holds already. */
	struct entry *stale = mode == LOCKPROF_READ ? NULL : find(stack->top, lock);

	return stale ?: stack->top == &stack->entries[CPU_HOLDS] ? &stack->entries[1] : NULL;
}

/* In this file, @prof is that of a named rwlock's reader, or NULL. */
static __always_inline bool is_in_object(const struct lockprof_lock *prof)
{
	return prof && prof->object_row[LOCKPROF_READ];
}

static noinline void take_in_full(const void *lock, const struct lockprof_lock *prof,
				  enum lockprof_mode mode, unsigned int row)
{
	struct stack *stack;
	struct entry *entry;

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

/* Only the low half of @row counts.  Return: false if nothing was done. */
static __always_inline bool try_take(const void *lock, const struct lockprof_lock *prof,
				     enum lockprof_mode mode, u32 row)
{
	struct recorder *recorder = this_recorder();
	struct stack *stack = this_cpu_holds()->stacks;
	struct entry *top;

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

void lockprof_take_on_cpu(const void *lock, const struct lockprof_lock *prof,
			  enum lockprof_mode mode, unsigned int row)
{
	if (!try_take(lock, prof, mode, row))
		take_in_full(lock, prof, mode, row);
}

/* GCC makes tail calls only within a file. */
static noinline void acquired(const void *lock, struct lockprof_lock *prof,
			      struct lockprof_site *site)
{
	lockprof_acquired(lock, prof, site, 0);
}

static __always_inline void take(const void *lock, struct lockprof_lock *prof,
				 struct lockprof_site *site, enum lockprof_mode mode)
{
	u32 cached = READ_ONCE(site->cached);

	if (unlikely(!is_cached(cached, prof) || !try_take(lock, prof, mode, cached)))
		acquired(lock, prof, site);
}

static noinline void wait_to_spin_lock(raw_spinlock_t *lock, struct lockprof_site *site)
	__acquires(lock)
{
	u64 wait_start_tb = lockprof_wait(lock, NULL, site);

	raw_spin_lock(lock);
	lockprof_acquired(lock, NULL, site, wait_start_tb);
}

void lockprof_raw_spin_lock(raw_spinlock_t *lock, struct lockprof_site *site) __acquires(lock)
{
	if (unlikely(!try_inline(raw_spin_trylock, lock))) {
		wait_to_spin_lock(lock, site);
		return;
	}
	__acquire(lock);
	__lockprof_annotate(spin_acquire, lock, 0);
	take(lock, NULL, site, LOCKPROF_WRITE);
}
EXPORT_SYMBOL_GPL(lockprof_raw_spin_lock);

static noinline void wait_to_read_lock(rwlock_t *lock, struct lockprof_lock *prof,
				       struct lockprof_site *site) __acquires(lock)
{
	u64 wait_start_tb = lockprof_wait(lock, prof, site);

	read_lock(lock);
	lockprof_acquired(lock, prof, site, wait_start_tb);
}

void lockprof_read_lock(rwlock_t *lock, struct lockprof_lock *prof, struct lockprof_site *site)
	__acquires(lock)
{
	if (unlikely(!try_inline(raw_read_trylock, lock))) {
		wait_to_read_lock(lock, prof, site);
		return;
	}
	__acquire(lock);
	__lockprof_annotate(rwlock_acquire_read, lock, 0);
	/* With a copy for each case, @prof is tested only here. */
	if (prof)
		take(lock, lp_not_null(prof), site, LOCKPROF_READ);
	else
		take(lock, NULL, site, LOCKPROF_READ);
}
EXPORT_SYMBOL_GPL(lockprof_read_lock);

static noinline void release_in_full(const void *lock, const struct lockprof_lock *prof, u64 now_tb)
{
	struct stack *stack = get_stack();
	struct lockprof_hold hold;
	struct entry *entry;

	if (unlikely(!stack))
		return;
	entry = find(stack->top, lock);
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
	struct stack *stack = this_cpu_holds()->stacks;
	u64 now_tb = mftb();
	struct entry *top;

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
	const struct entry *entry = holds ? data_race(find(holds->stacks[0].top, lock)) : NULL;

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
