// SPDX-License-Identifier: GPL-2.0-only
/*
 * Start times of the sleeping locks of rebuilt modules.  These move between CPUs with their
 * holders, so they are kept by address.
 *
 * Code that we do not see may release such a lock, and leave its entry behind.  An entry
 * therefore counts only for the task that made it, and a timer drops it when that task no
 * longer owns the lock.  A hold whose entry is dropped is counted in lost.holds.
 *
 * An entry's start time is also its state: 0 while it is free, and then FILLING.  It leaves
 * a time only by cmpxchg(), and no two holds put the same time there.  So whoever succeeds
 * with that has read the rest of one hold, and is the only one to account for it.
 */
#include <linux/hash.h>
#include <linux/timer.h>
#include <linux/uaccess.h>

#include "holder.h"
#include "record.h"
#include "task_holds.h"

#define SET_HOLDS	6
#define SET_BITS	8
#define SWEEP_MS	20
#define FILLING		1

struct entry {
	struct lockprof_hold hold;
	const void *lock;	/* which may have been freed */
	const struct task_struct *task;
	enum lockprof_type type;
};

struct set {
	struct entry entries[SET_HOLDS];
} ____cacheline_aligned;

static struct set *sets __read_mostly;

#define for_each_entry(entry, set) \
	for (typeof(&(set)->entries[0]) entry = (set)->entries; \
	     (entry) < (set)->entries + SET_HOLDS; (entry)++)

static __always_inline struct set *set_of(const void *lock)
{
	return &sets[hash_32((unsigned long)lock, SET_BITS)];
}

/* Return: whether @copy is of a hold.  Only free_entry() tells if it is all of the same one. */
static __always_inline bool copy_entry(struct entry *copy, const struct entry *entry)
{
	/* Pairs with fill(). */
	copy->hold.start_tb = smp_load_acquire(&entry->hold.start_tb);
	copy->hold.preempt_mark = READ_ONCE(entry->hold.preempt_mark);
	copy->hold.row = READ_ONCE(entry->hold.row);
	copy->lock = READ_ONCE(entry->lock);
	copy->task = READ_ONCE(entry->task);
	/* Not READ_ONCE(), so that these loads go away where nothing uses them. */
	copy->hold.switches = data_race(entry->hold.switches);
	/* Likewise. */
	copy->type = data_race(entry->type);
	return copy->hold.start_tb > FILLING;
}

static __always_inline bool free_entry(struct entry *entry, const struct entry *copy)
{
	return cmpxchg_release(&entry->hold.start_tb, copy->hold.start_tb, 0) ==
	       copy->hold.start_tb;
}

static void drop_entry(struct entry *entry, const struct entry *copy)
{
	if (free_entry(entry, copy))
		lose_hold(copy->hold.start_tb);
}

/* The timer runs only while rebuilt code is taking or holding a sleeping lock. */
static void sweep(struct timer_list *timer)
{
	bool again = false;
	struct entry copy;
	unsigned int cpu;

	for (struct set *set = sets; set < sets + BIT(SET_BITS); set++) {
		for_each_entry(entry, set) {
			if (!READ_ONCE(entry->hold.start_tb))
				continue;
			if (copy_entry(&copy, entry) &&
			    lock_owner(copy.lock, copy.type == LOCKPROF_MUTEX ? WAIT_MUTEX :
				       WAIT_WRITE, true, &cpu) != copy.task)
				drop_entry(entry, &copy);
			else
				again = true;
		}
	}
	if (again && READ_ONCE(lockprof_epoch_tb) != LOCKPROF_STOPPED)
		mod_timer(timer, jiffies + msecs_to_jiffies(SWEEP_MS));
}

static DEFINE_TIMER(sweep_timer, sweep);

static noinline void start_sweeping(void)
{
	timer_reduce(&sweep_timer, jiffies + msecs_to_jiffies(SWEEP_MS));
}

static __always_inline bool claim(struct entry *entry)
{
	return !cmpxchg_acquire(&entry->hold.start_tb, 0, FILLING);
}

/* Return: the hold. */
static __always_inline struct lockprof_hold fill(const struct recorder *recorder,
						 struct entry *entry, const void *lock,
						 enum lockprof_type type, unsigned int row)
{
	struct lockprof_hold hold;

	WRITE_ONCE(entry->lock, lock);
	WRITE_ONCE(entry->task, current);
	entry->type = type;
	entry->hold.switches = task_switches();
	begin_short_hold(recorder, &hold, row);
	WRITE_ONCE(entry->hold.preempt_mark, hold.preempt_mark);
	WRITE_ONCE(entry->hold.row, hold.row);
	/* Pairs with copy_entry(). */
	smp_store_release(&entry->hold.start_tb, hold.start_tb);
	return hold;
}

/* Drop the entry that @lock has left behind, or if the set is full the oldest. */
static void make_room(struct set *set, const void *lock)
{
	struct entry copy, oldest_copy = { .hold.start_tb = U64_MAX }, *oldest = NULL;
	bool is_full = true;

	for_each_entry(entry, set) {
		if (!READ_ONCE(entry->hold.start_tb) || !copy_entry(&copy, entry)) {
			is_full = false;
		} else if (copy.lock == lock) {
			drop_entry(entry, &copy);
			return;
		} else if (copy.hold.start_tb < oldest_copy.hold.start_tb) {
			oldest = entry;
			oldest_copy = copy;
		}
	}
	if (is_full && oldest)
		drop_entry(oldest, &oldest_copy);
}

static void hold_in_full(const void *lock, enum lockprof_type type, unsigned int row)
{
	struct set *set = set_of(lock);
	struct lockprof_hold hold;

	make_room(set, lock);
	for_each_entry(entry, set) {
		if (READ_ONCE(entry->hold.start_tb) || !claim(entry))
			continue;
		hold = fill(this_recorder(), entry, lock, type, row);
		if (lockprof_charges(DETAIL_HOLDS))
			lockprof_hold_began(&hold);
		if (!timer_pending(&sweep_timer))
			start_sweeping();
		return;
	}
	lose_hold(mftb());
}

static noinline void take_in_full(const void *lock, enum lockprof_type type, unsigned int row)
{
	preempt_disable_notrace();
	if (count_lock(NULL, LOCKPROF_WRITE, row))
		hold_in_full(lock, type, row);
	preempt_enable_notrace();
}

/* For a mutex, or an rwsem's writer. */
void lockprof_take_by_task(const void *lock, enum lockprof_type type, unsigned int row)
{
	struct entry *entry = set_of(lock)->entries;
	struct recorder *recorder;

	preempt_disable_notrace();
	recorder = this_recorder();
	if (unlikely(!has_short_way(recorder) || !claim(entry))) {
		preempt_enable_notrace();
		take_in_full(lock, type, row);
		return;
	}
	set_busy(recorder, (unsigned long)recorder);
	rows_of(recorder)[row].figure[FIGURE_LOCKS]++;
	set_busy(recorder, 0);
	fill(recorder, entry, lock, type, row);
	preempt_enable_notrace();
	if (unlikely(!timer_pending(&sweep_timer)))
		start_sweeping();
}

static noinline void release_in_full(const void *lock, u64 now_tb)
{
	struct entry copy;

	for_each_entry(entry, set_of(lock)) {
		if (READ_ONCE(entry->lock) != lock || !copy_entry(&copy, entry) ||
		    copy.lock != lock)
			continue;
		/* An rwsem may be released by another task, or by an interrupt. */
		if (copy.task != current || !in_task())
			drop_entry(entry, &copy);
		else if (free_entry(entry, &copy))
			end_hold(&copy.hold, NULL, LOCKPROF_WRITE, true, false, now_tb);
		return;
	}
}

void lockprof_release_by_task(const void *lock)
{
	struct entry *entry = set_of(lock)->entries, copy;
	struct recorder *recorder;
	u64 now_tb = mftb();

	preempt_disable_notrace();
	recorder = this_recorder();
	/* In a task the recorder is never busy, and an entry that is no hold predates the epoch. */
	copy_entry(&copy, entry);
	if (likely(copy.lock == lock && copy.task == current && in_task() &&
		   is_ordinary(recorder, &copy.hold, now_tb) && free_entry(entry, &copy))) {
		set_busy(recorder, (unsigned long)recorder);
		rows_of(recorder)[copy.hold.row].figure[FIGURE_HOLD] += now_tb - copy.hold.start_tb;
		set_busy(recorder, 0);
	} else {
		release_in_full(lock, now_tb);
	}
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(lockprof_release_by_task);

/* For a waiter: the row of the site at which @task has taken @lock, or 0. */
unsigned int lockprof_row_of_task(const void *lock, const struct task_struct *task)
{
	struct entry copy;

	for_each_entry(entry, set_of(lock))
		if (READ_ONCE(entry->lock) == lock && copy_entry(&copy, entry) && copy.task == task)
			return copy.hold.row;
	return 0;
}

void lockprof_task_holds_info(struct seq_file *m)
{
	lp_info_u64(m, "limit.sleeping_holds", SET_HOLDS << SET_BITS);
}

int lockprof_task_holds_init(void)
{
	sets = lockprof_alloc(BIT(SET_BITS), sizeof(*sets));
	return sets ? 0 : lp_no_memory("the holds");
}

void lockprof_task_holds_exit(void)
{
	timer_delete_sync(&sweep_timer);
}
