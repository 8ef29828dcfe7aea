// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hot path: what lockprof.h and lockprof_auto.h call when a lock is taken or released.
 *
 * Each entry point does the common case itself, and leaves the rest to a tail call,
 * so that it needs no stack frame.
 */
#include "cpu_holds.h"
#include "identity.h"
#include "latency.h"
#include "record.h"
#include "task_holds.h"
#include "waits.h"

/* With spinlock debugging, the inline trylocks need functions that are not exported. */
#ifdef CONFIG_DEBUG_SPINLOCK
#define try_inline(trylock, lock) _##trylock(lock)
#else
#define try_inline(trylock, lock) __##trylock(lock)
#endif

struct static_key_false lockprof_enabled = STATIC_KEY_FALSE_INIT;
EXPORT_SYMBOL_GPL(lockprof_enabled);

struct static_key_false lockprof_plain = STATIC_KEY_FALSE_INIT;
EXPORT_SYMBOL_GPL(lockprof_plain);

/*
 * Whether a site's @cached has the row for a named lock, or for a rebuilt one if @prof is NULL.
 * No site has row 0.
 */
static __always_inline bool is_cached(u32 cached, const struct lockprof_lock *prof)
{
	return prof ? cached >> 16 == READ_ONCE(prof->name) : (u16)cached;
}

static unsigned int row_of(struct lockprof_lock *prof, struct lockprof_site *site)
{
	u32 cached = READ_ONCE(site->cached);

	return is_cached(cached, prof) ? (u16)cached : lockprof_find_row(prof, site);
}

/* The row of the site at which the present holder took @lock, or 0. */
static unsigned int holder_row(const void *lock, const struct lockprof_lock *prof,
			       unsigned int flags)
{
	const struct task_struct *owner;
	unsigned int cpu;

	if (prof)
		return READ_ONCE(prof->hold.start_tb) ? READ_ONCE(prof->hold.row) : 0;
	owner = lock_owner(lock, flags, false, &cpu);
	if (!owner)
		return 0;
	return flags & WAIT_SPIN ? lockprof_row_on_cpu(lock, cpu) :
				   lockprof_row_of_task(lock, owner);
}

/* The lock is busy.  Return: the time, for lockprof_acquired() or lockprof_gave_up(). */
u64 lockprof_wait(const void *lock, struct lockprof_lock *prof, struct lockprof_site *site)
{
	unsigned int flags = lockprof_wait_flags(site->type, site->mode);

	return lockprof_named_wait_begin(lock, flags, row_of(prof, site),
					 holder_row(lock, prof, flags));
}
EXPORT_SYMBOL_GPL(lockprof_wait);

static void record_wait(unsigned int row, const struct lockprof_lock *prof,
			const struct lockprof_site *site, u64 start_tb)
{
	u64 now_tb = mftb();

	preempt_disable_notrace();
	if (is_current(start_tb, now_tb)) {
		record(row, prof, site->mode,
		       (struct event) { .block = true, .wait_tb = now_tb - start_tb });
		lockprof_latency_add(row, now_tb - start_tb);
	}
	lockprof_named_wait_end(lockprof_wait_flags(site->type, site->mode), start_tb, now_tb);
	preempt_enable_notrace();
}

/* Readers of an rwsem are counted, but their holds are not timed. */
static noinline void count_reader(const struct lockprof_lock *prof, unsigned int row)
{
	preempt_disable_notrace();
	count_lock(prof, LOCKPROF_READ, row);
	preempt_enable_notrace();
}

static __always_inline void take(const void *lock, struct lockprof_lock *prof,
				 const struct lockprof_site *site, unsigned int row)
{
	if (prof && site->mode == LOCKPROF_WRITE) {
		prof->hold.switches = task_switches();
		begin_hold(&prof->hold, row);
	} else if (site->type < LOCKPROF_MUTEX) {
		if (!try_take_on_cpu(lock, prof, site->mode, row))
			lockprof_take_on_cpu(lock, prof, site->mode, row);
	} else if (site->mode == LOCKPROF_WRITE) {
		lockprof_take_by_task(lock, site->type, row);
	} else {
		count_reader(prof, row);
	}
}

static noinline void acquired_in_full(const void *lock, struct lockprof_site *site,
				      struct lockprof_lock *prof, u64 wait_start_tb)
{
	unsigned int row = row_of(prof, site);

	if (wait_start_tb)
		record_wait(row, prof, site, wait_start_tb);
	take(lock, prof, site, row);
}

void lockprof_acquired(const void *lock, struct lockprof_lock *prof, struct lockprof_site *site,
		       u64 wait_start_tb)
{
	u32 cached = READ_ONCE(site->cached);

	if (likely(!wait_start_tb && is_cached(cached, prof)))
		take(lock, prof, site, (u16)cached);
	else
		acquired_in_full(lock, site, prof, wait_start_tb);
}
EXPORT_SYMBOL_GPL(lockprof_acquired);

/* A signal ended the wait. */
void lockprof_gave_up(struct lockprof_lock *prof, struct lockprof_site *site, u64 wait_start_tb)
{
	record_wait(row_of(prof, site), prof, site, wait_start_tb);
}
EXPORT_SYMBOL_GPL(lockprof_gave_up);

static noinline void wait_for_spinlock(struct named_spinlock *l, struct lockprof_site *site)
	__acquires(&l->lock)
{
	u64 wait_start_tb = lockprof_wait(l, &l->prof, site);

	spin_lock(&l->lock);
	acquired_in_full(l, site, &l->prof, wait_start_tb);
}

/* Only while lockprof_plain is on. */
void lockprof_spin_lock(struct named_spinlock *l, struct lockprof_site *site)
	__acquires(&l->lock)
{
	u32 cached;

	if (unlikely(!try_inline(raw_spin_trylock, &l->lock.rlock))) {
		wait_for_spinlock(l, site);
		return;
	}
	__acquire(&l->lock);
	__lockprof_annotate(spin_acquire, &l->lock, 0);

	/* Without this GCC spends an instruction on copying @l to another register. */
	OPTIMIZER_HIDE_VAR(l);
	cached = READ_ONCE(site->cached);
	if (likely(cached >> 16 == l->prof.name))
		begin_plain_hold(&l->prof.hold, cached);
	else
		acquired_in_full(l, site, &l->prof, 0);
}
EXPORT_SYMBOL_GPL(lockprof_spin_lock);

/* This has its arguments in the registers in which the callers below get them. */
static noinline void acquired_plainly(const void *lock, struct lockprof_lock *prof,
				      struct lockprof_site *site)
{
	acquired_in_full(lock, site, prof, 0);
}

static __always_inline void took_on_cpu(const void *lock, struct lockprof_lock *prof,
					struct lockprof_site *site, enum lockprof_mode mode)
{
	u32 cached = READ_ONCE(site->cached);

	if (unlikely(!is_cached(cached, prof) || !try_take_on_cpu(lock, prof, mode, cached)))
		acquired_plainly(lock, prof, site);
}

static noinline void wait_to_spin_lock(raw_spinlock_t *lock, struct lockprof_site *site)
	__acquires(lock)
{
	u64 wait_start_tb = lockprof_wait(lock, NULL, site);

	raw_spin_lock(lock);
	acquired_in_full(lock, site, NULL, wait_start_tb);
}

void lockprof_raw_spin_lock(raw_spinlock_t *lock, struct lockprof_site *site) __acquires(lock)
{
	if (unlikely(!try_inline(raw_spin_trylock, lock))) {
		wait_to_spin_lock(lock, site);
		return;
	}
	__acquire(lock);
	__lockprof_annotate(spin_acquire, lock, 0);
	took_on_cpu(lock, NULL, site, LOCKPROF_WRITE);
}
EXPORT_SYMBOL_GPL(lockprof_raw_spin_lock);

static noinline void wait_to_read_lock(rwlock_t *lock, struct lockprof_lock *prof,
				       struct lockprof_site *site) __acquires(lock)
{
	u64 wait_start_tb = lockprof_wait(lock, prof, site);

	read_lock(lock);
	acquired_in_full(lock, site, prof, wait_start_tb);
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
		took_on_cpu(lock, lp_not_null(prof), site, LOCKPROF_READ);
	else
		took_on_cpu(lock, NULL, site, LOCKPROF_READ);
}
EXPORT_SYMBOL_GPL(lockprof_read_lock);

static noinline void release_in_full(struct lockprof_lock *prof, u64 now_tb, bool may_sleep)
{
	struct lockprof_hold hold = prof->hold;

	prof->hold.start_tb = 0;
	end_hold(&hold, prof, LOCKPROF_WRITE, may_sleep, true, now_tb);
}

static __always_inline void add_hold(u64 *figure, u64 hold_tb)
{
	figure[FIGURE_LOCKS]++;
	figure[FIGURE_HOLD] += hold_tb;
}

/* Nearly every hold only adds to two sums of its site, and perhaps of its object. */
static __always_inline void release(struct lockprof_lock *prof, bool may_sleep)
{
	struct recorder *recorder = this_recorder();
	struct lockprof_row *row = &rows_of(recorder)[prof->hold.row];
	u64 now_tb = mftb(), start_tb = prof->hold.start_tb, hold_tb = now_tb - start_tb;
	unsigned long object_row = prof->object_row[LOCKPROF_WRITE];
	unsigned long busy = recorder->busy;
	unsigned long preempted;

	/* If the timebase went back, hold_tb has wrapped and looks like a new maximum. */
	if (unlikely(start_tb < (READ_ONCE(recorder->epoch_tb) | busy)) ||
	    unlikely(hold_tb > row->ordinary_tb))
		goto in_full;

	/* Test for preemption and for an object with a single branch. */
	preempted = (__force unsigned long)prof->hold.preempt_mark -
		    (__force u32)READ_ONCE(*recorder->preempt_word);
	if (unlikely(preempted | object_row)) {
		struct lockprof_row *own = &rows_of(recorder)[object_row];

		if (preempted || READ_ONCE(recorder->row_serials[object_row]) != prof->serial ||
		    hold_tb > own->ordinary_tb)
			goto in_full;
		set_busy(recorder, (unsigned long)recorder);
		add_hold(own->figure, hold_tb);
	} else {
		set_busy(recorder, (unsigned long)recorder);
	}
	add_hold(row->figure, hold_tb);
	/* busy is 0 here.  Storing it saves loading a constant. */
	set_busy(recorder, busy);
	prof->hold.start_tb = busy;
	return;

in_full:
	release_in_full(prof, now_tb, may_sleep);
}

/* The lock keeps preemption off. */
void lockprof_release_spinning(struct lockprof_lock *prof)
{
	release(prof, false);
}
EXPORT_SYMBOL_GPL(lockprof_release_spinning);

void lockprof_release_sleeping(struct lockprof_lock *prof)
{
	preempt_disable_notrace();
	release(prof, true);
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(lockprof_release_sleeping);
