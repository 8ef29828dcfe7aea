// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hot path: what happens when a profiled lock is taken and released.
 *
 * Each entry point does the common case itself, and leaves the rest to a tail call,
 * so that it needs no stack frame.
 */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "record.h"

DEFINE_PER_CPU(void *, lockprof_recorders);
struct lockprof_row *lockprof_shared_rows __read_mostly;
u64 lockprof_epoch_tb __read_mostly = LOCKPROF_STOPPED;
static atomic64_t lost_to_clock;

static void prepare_recorder(void *memory)
{
	struct recorder *recorder = memory;

	WRITE_ONCE(recorder->epoch_tb, lockprof_epoch_tb);
	recorder->row_serials = lockprof_row_serials;
}

static struct lockprof_area area = {
	.what = "the figures", .pointer = &lockprof_recorders, .prepare = prepare_recorder,
};

void lockprof_set_epoch(u64 epoch_tb)
{
	unsigned int cpu;

	cpus_read_lock();
	WRITE_ONCE(lockprof_epoch_tb, epoch_tb);
	for_each_cpu(cpu, &area.cpus)
		prepare_recorder(lockprof_area_of(&area, cpu));
	cpus_read_unlock();
}

/*
 * Something that began at @start_tb is not counted.  If that is because a migration set
 * the timebase back, it is a loss, and must not stop the counting.
 */
void lockprof_check_timebase(u64 start_tb)
{
	u64 epoch_tb = READ_ONCE(lockprof_epoch_tb), now_tb = mftb();
	unsigned int cpu;

	if (epoch_tb == LOCKPROF_STOPPED || now_tb >= max(start_tb, epoch_tb))
		return;
	atomic64_inc(&lost_to_clock);
	/* Wherever lockprof_set_epoch() has been meanwhile, its value stays. */
	if (now_tb >= epoch_tb || cmpxchg(&lockprof_epoch_tb, epoch_tb, now_tb) != epoch_tb)
		return;
	for_each_cpu(cpu, &area.cpus) {
		struct recorder *recorder = lockprof_area_of(&area, cpu);

		cmpxchg(&recorder->epoch_tb, epoch_tb, now_tb);
	}
}

void lockprof_record_clear(void)
{
	lockprof_rows_clear(LOCKPROF_FIRST_ROW, lockprof_first_object_row() - LOCKPROF_FIRST_ROW);
	atomic64_set(&lost_to_clock, 0);
}

void lockprof_record_info(struct seq_file *m)
{
	lp_info_u64(m, "lost.clock", atomic64_read(&lost_to_clock));
}

void lockprof_add_shared(struct lockprof_row *row, const u64 *figures)
{
	for (int i = 0; i < FIGURES; i++) {
		u64 old, new;

		do {
			old = READ_ONCE(row->figure[i]);
			new = lockprof_is_maximum(i) ? max(old, figures[i]) : old + figures[i];
		} while (new != old && cmpxchg_relaxed(&row->figure[i], old, new) != old);
	}
}

void lockprof_add_event(struct lockprof_row *shared, bool lock, u64 hold_tb, bool block,
			u64 wait_tb, bool preempted)
{
	const u64 figures[] = { lock, hold_tb, block, wait_tb, hold_tb, wait_tb, preempted };

	lockprof_add_shared(shared, figures);
}

static __always_inline bool is_cached(u32 cached, const struct lockprof_lock *prof)
{
	return prof ? cached >> 16 == READ_ONCE(prof->name) : cached != LOCKPROF_UNCACHED;
}

static unsigned int row_of(struct lockprof_lock *prof, struct lockprof_site *site)
{
	u32 cached = READ_ONCE(site->cached);

	return is_cached(cached, prof) ? (u16)cached : lockprof_find_row(prof, site);
}

static void record_wait(unsigned int row, const struct lockprof_lock *prof,
			enum lockprof_mode mode, u64 start_tb)
{
	u64 now_tb = mftb();

	preempt_disable_notrace();
	if (is_current(start_tb, now_tb))
		record(row, prof, mode,
		       (struct event) { .block = true, .wait_tb = now_tb - start_tb });
	preempt_enable_notrace();
}

static __always_inline void take(const void *lock, struct lockprof_lock *prof,
				 const struct lockprof_site *site, unsigned int row)
{
	if (prof && site->mode == LOCKPROF_WRITE) {
		prof->hold.switches = task_switches();
		begin_hold(&prof->hold, row);
	} else if (site->type < LOCKPROF_MUTEX) {
		lockprof_take_on_cpu(lock, prof, site->mode, row);
	} else {
		lockprof_take_by_task(lock, prof, site, row);
	}
}

static noinline void acquired_in_full(const void *lock, struct lockprof_site *site,
				      struct lockprof_lock *prof, u64 wait_start_tb)
{
	unsigned int row = row_of(prof, site);

	if (wait_start_tb)
		record_wait(row, prof, site->mode, wait_start_tb);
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
	record_wait(row_of(prof, site), prof, site->mode, wait_start_tb);
}
EXPORT_SYMBOL_GPL(lockprof_gave_up);

static noinline void wait_for_spinlock(struct named_spinlock *l, struct lockprof_site *site)
	__acquires(&l->lock)
{
	u64 wait_start_tb = mftb();

	spin_lock(&l->lock);
	acquired_in_full(l, site, &l->prof, wait_start_tb);
}

/* Inline, except where the kernel's spinlock debugging keeps that to itself. */
static __always_inline bool try_spinlock(raw_spinlock_t *lock)
{
	if (IS_ENABLED(CONFIG_DEBUG_SPINLOCK))
		return _raw_spin_trylock(lock);
	return __raw_spin_trylock(lock);
}

void lockprof_spin_lock(struct named_spinlock *l, struct lockprof_site *site)
	__acquires(&l->lock)
{
	u32 cached;

	if (unlikely(!try_spinlock(&l->lock.rlock))) {
		wait_for_spinlock(l, site);
		return;
	}
	__acquire(&l->lock);
	__lockprof_meant(spin_acquire, &l->lock, 0);

	cached = READ_ONCE(site->cached);
	if (likely(cached >> 16 == l->prof.name))
		begin_hold(&l->prof.hold, cached);
	else
		acquired_in_full(l, site, &l->prof, 0);
}
EXPORT_SYMBOL_GPL(lockprof_spin_lock);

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

/* Does itself what nearly every hold needs: two sums, for the site and for an object. */
static __always_inline void release(struct lockprof_lock *prof, bool may_sleep)
{
	struct recorder *recorder = this_recorder();
	u64 *figure = rows_of(recorder)[prof->hold.row].figure;
	u64 now_tb = mftb(), start_tb = prof->hold.start_tb, hold_tb = now_tb - start_tb;
	unsigned long object_row = prof->object_row[LOCKPROF_WRITE];
	unsigned long busy = recorder->busy;
	unsigned long yields;

	/* A timebase that went back gives a new maximum too. */
	if (unlikely(start_tb < (READ_ONCE(recorder->epoch_tb) | busy)) ||
	    unlikely(hold_tb > figure[FIGURE_MAX_HOLD]))
		goto in_full;

	/* One branch for both. */
	yields = (__force unsigned long)prof->hold.yield_count - (__force u32)yield_count();
	if (unlikely(yields | object_row)) {
		u64 *own = rows_of(recorder)[object_row].figure;

		if (yields || READ_ONCE(recorder->row_serials[object_row]) != prof->serial ||
		    hold_tb > own[FIGURE_MAX_HOLD])
			goto in_full;
		set_busy(recorder, (unsigned long)recorder);
		add_hold(own, hold_tb);
	}
	set_busy(recorder, (unsigned long)recorder);
	add_hold(figure, hold_tb);
	/* It was 0, and is still in a register. */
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

/* Add all CPUs' figures for a row to @sum.  Any context. */
void lockprof_row_read(unsigned int row, u64 *sum)
{
	unsigned int cpu;

	lockprof_merge(sum, lockprof_shared_rows[row].figure);
	for_each_cpu(cpu, &area.cpus) {
		const struct lockprof_row *rows = lockprof_area_of(&area, cpu);

		lockprof_merge(sum, rows[row].figure);
	}
}

/* Only for rows that no CPU can be writing.  May sleep. */
void lockprof_rows_clear(unsigned int first, unsigned int count)
{
	unsigned int cpu;

	memset(&lockprof_shared_rows[first], 0, count * sizeof(*lockprof_shared_rows));
	for_each_cpu(cpu, &area.cpus) {
		struct lockprof_row *rows = lockprof_area_of(&area, cpu);

		memset(&rows[first], 0, count * sizeof(*rows));
		cond_resched();
	}
}

size_t lockprof_record_bytes(void)
{
	return area.bytes + lockprof_area_bytes(&area);
}

int lockprof_record_init(void)
{
	int err;

	area.bytes = lockprof_rows() * sizeof(struct lockprof_row);
	lockprof_shared_rows = kvzalloc(area.bytes, GFP_KERNEL | __GFP_NOWARN);
	if (!lockprof_shared_rows)
		return lp_no_memory("the figures");
	err = lockprof_area_alloc(&area);
	if (err)
		kvfree(lockprof_shared_rows);
	return err;
}

void lockprof_record_exit(void)
{
	lockprof_area_free(&area);
	kvfree(lockprof_shared_rows);
}
