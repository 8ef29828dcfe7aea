// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which holder a wait is blamed on.
 *
 * A lock can change hands many times during one wait, and the task that held it at the
 * start may have let go at once.  But whoever takes a lock that has waiters has nearly always
 * waited too.  So each waiter, as its wait ends, notes in the lock's history how long the
 * last turn took and that its own begins.  It blames the turn that overlapped its wait most.
 *
 * Locks share the histories by hash.  A waiter that finds one busy or another lock's blames
 * the holder that it saw at the start.
 */
#include <linux/hash.h>
#include <asm/time.h>

#include "lib/helpers.h"
#include "state.h"
#include "turns.h"

#define HISTORY_BITS	10

struct history {
	unsigned int is_busy;
	pid_t sighted_tid;
	const void *lock;
	u64 last_tb;		/* when @last got the lock */
	struct holder last;
	u64 from_tb, to_tb;	/* the turn of @longest */
	struct holder longest;
	u64 sighted_tb, sighted_stack;
} ____cacheline_aligned;

static struct history *histories __read_mostly;

static __always_inline struct history *history_of(const void *lock)
{
	return &histories[hash_32((unsigned long)lock, HISTORY_BITS)];
}

/* Preemption is off. */
static __always_inline struct history *get_history(const void *lock)
{
	struct history *history = history_of(lock);

	if (unlikely(cmpxchg_acquire(&history->is_busy, 0, 1)))
		return NULL;
	if (unlikely(history->lock != lock)) {
		history->lock = lock;
		history->last_tb = 0;
		history->from_tb = 0;
		history->to_tb = 0;
		history->sighted_tb = 0;
	}
	return history;
}

static __always_inline void put_history(struct history *history)
{
	/* Pairs with get_history(). */
	smp_store_release(&history->is_busy, 0);
}

/* The current task holds @lock, and has the stack with that token. */
void lockprof_sighted(const void *lock, u64 stack)
{
	struct history *history = get_history(lock);

	if (!history)
		return;
	history->sighted_tid = current->pid;
	history->sighted_tb = mftb();
	history->sighted_stack = stack;
	put_history(history);
}

/* The turn of @holder began at @from_tb and ends now. */
static __always_inline void end_turn(const struct history *history, struct holder *holder,
				     u64 from_tb)
{
	lockprof_judge_holder(holder);
	if (unlikely(history->sighted_tb) && holder->has_task &&
	    history->sighted_tid == holder->tid &&
	    history->sighted_tb + SIGHTING_US * tb_ticks_per_usec > from_tb)
		holder->stack = history->sighted_stack;
}

/* A signal can end a wait without the lock. */
static __always_inline bool has_got_lock(const void *lock, unsigned int flags)
{
	const struct rw_semaphore *rwsem = lock;
	unsigned int cpu;

	if (flags == WAIT_READ)
		return atomic_long_read(&rwsem->owner) & OWNER_IS_READER;
	return flags & WAIT_SPIN || lock_owner(lock, flags, false, &cpu) == current;
}

/* Return: the new holder; NULL for readers, which hold a lock together. */
static __always_inline struct holder *begin_turn(struct history *history, unsigned int flags,
						 u64 now_tb)
{
	struct holder *holder = &history->last;

	history->last_tb = now_tb;
	holder_clear(holder);
	if (flags & WAIT_READ)
		return NULL;
	holder_set_task(holder, current);
	if (flags & WAIT_SPIN)
		holder_set_cpu(holder, raw_smp_processor_id());
	return holder;
}

/*
 * Make the holder of a wait that ends now final.  Preemption is off.  Times are compared by
 * their distance from @now_tb, so that those from before the timebase went back lose.
 */
void lockprof_settle(struct wait *wait, u64 now_tb)
{
	struct history *history = get_history(wait->lock);
	u64 wait_tb = now_tb - wait->start_tb, turn_tb = wait_tb, age_tb;
	struct holder *next = NULL;

	if (unlikely(!history)) {
		lockprof_judge_holder(&wait->holder);
		return;
	}
	if (now_tb - history->last_tb < wait_tb) {
		turn_tb = now_tb - history->last_tb;
		wait->holder = history->last;
	}
	end_turn(history, &wait->holder, now_tb - turn_tb);

	/* A long turn stays until the waits that it caused are likely to have ended. */
	age_tb = now_tb - history->to_tb;
	if (age_tb < wait_tb && min(wait_tb, now_tb - history->from_tb) - age_tb > turn_tb) {
		wait->holder = history->longest;
	} else if (age_tb + turn_tb > history->to_tb - history->from_tb) {
		history->longest = wait->holder;
		history->from_tb = now_tb - turn_tb;
		history->to_tb = now_tb;
	}
	if (has_got_lock(wait->lock, wait->flags))
		next = begin_turn(history, wait->flags, now_tb);
	if (next) {
		next->stack = wait->stack;
		next->cgroup = wait->cgroup;
		next->row = wait->named ? wait->named->row : wait->row;
	}
	put_history(history);
}

static __always_inline void note_turn(const void *lock, unsigned int flags, u64 now_tb)
{
	struct history *history = has_got_lock(lock, flags) ? get_history(lock) : NULL;

	if (history) {
		begin_turn(history, flags, now_tb);
		put_history(history);
	}
}

/*
 * In place of lockprof_settle(), for a sleep whose holder nobody will ask for.  The turn that it
 * ends may be dropped if that was shorter than @short_tb.
 */
void lockprof_note_turn(struct wait *wait, u64 now_tb, u64 short_tb)
{
	const struct history *history = history_of(wait->lock);
	const unsigned int flags = wait->flags;

	if (flags != WAIT_MUTEX && !is_rwsem(flags))
		return;
	if (READ_ONCE(history->lock) != wait->lock ||
	    now_tb - READ_ONCE(history->last_tb) >= short_tb)
		lockprof_settle(wait, now_tb);
	else if (flags == WAIT_MUTEX)
		/* The constant lets the compiler drop what is for other kinds. */
		note_turn(wait->lock, WAIT_MUTEX, now_tb);
	else
		note_turn(wait->lock, flags, now_tb);
}

int lockprof_turns_init(void)
{
	histories = lockprof_alloc(BIT(HISTORY_BITS), sizeof(*histories));
	return histories ? 0 : lp_no_memory("the holders");
}
