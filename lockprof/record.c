// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hot path: what happens when a profiled lock is taken and released.
 *
 * A CPU updates its own rows with plain stores and interrupts on.  It marks itself
 * busy meanwhile, and an interrupt or NMI that finds the mark uses atomics on one
 * more array of rows, which all CPUs share.  That is exact, and cheaper than
 * masking interrupts or than a reservation for each counter.
 */
#include <linux/sched.h>
#include <linux/slab.h>
#include <asm/lppaca.h>
#include <asm/paca.h>

#include "internal.h"

struct recorder {
	void *rows;
	unsigned long busy;
};

static DEFINE_PER_CPU(struct recorder, recorders);

static struct lockprof_area area = { .what = "the figures", .pointer = &recorders.rows };
static struct lockprof_row *shared_rows __read_mostly;

/* The hypervisor adds to it whenever it takes this CPU away, and when it gives it back. */
static __always_inline __be32 yield_count(void)
{
	return READ_ONCE(local_paca->lppaca_ptr->yield_count);
}

static __always_inline void set_busy(struct recorder *recorder, unsigned long busy)
{
	/* Against interrupts on this CPU; no other CPU looks at the mark. */
	barrier();
	recorder->busy = busy;
	barrier();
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

/* Passed by value to inlined code, so that the compiler drops what is known to be 0. */
struct event {
	bool lock, block, preempted;
	u64 hold_tb, wait_tb;
};

static noinline void add_shared(struct lockprof_row *row, bool lock, u64 hold_tb, bool block,
				u64 wait_tb, bool preempted)
{
	const u64 figures[] = { lock, hold_tb, block, wait_tb, hold_tb, wait_tb, preempted };

	lockprof_add_shared(row, figures);
}

static __always_inline void add_own(struct lockprof_row *row, struct event event)
{
	u64 *figure = row->figure;

	figure[FIGURE_LOCKS] += event.lock;
	figure[FIGURE_HOLD] += event.hold_tb;
	if (unlikely(event.hold_tb > figure[FIGURE_MAX_HOLD]))
		figure[FIGURE_MAX_HOLD] = event.hold_tb;
	if (unlikely(event.preempted))
		figure[FIGURE_PREEMPTED]++;
	if (unlikely(event.block)) {
		figure[FIGURE_BLOCKS]++;
		figure[FIGURE_WAIT] += event.wait_tb;
		figure[FIGURE_MAX_WAIT] = max(figure[FIGURE_MAX_WAIT], event.wait_tb);
	}
}

static __always_inline void add_to(struct lockprof_row *shared, struct event event)
{
	add_shared(shared, event.lock, event.hold_tb, event.block, event.wait_tb, event.preempted);
}

static __always_inline void add(unsigned int row, struct event event)
{
	struct recorder *recorder = raw_cpu_ptr(&recorders);

	if (unlikely(recorder->busy)) {
		add_to(&shared_rows[row], event);
		return;
	}
	set_busy(recorder, 1);
	add_own((struct lockprof_row *)recorder->rows + row, event);
	set_busy(recorder, 0);
}

/* With preemption off since the epoch was read. */
static __always_inline void record(unsigned int row, const struct lockprof_lock *prof,
				   enum lockprof_mode mode, struct event event)
{
	unsigned int object_row = prof ? prof->object_row[mode] : 0;

	add(row, event);
	if (likely(!object_row))
		return;
	if (likely(READ_ONCE(lockprof_row_serials[object_row]) == prof->serial))
		add(object_row, event);
	else
		add_to(&lockprof_names[prof->name].gone[mode], event);
}

/* Whether something that began at @start_tb, and ends now, belongs to the figures. */
static __always_inline bool is_current(u64 start_tb, u64 now_tb)
{
	u64 epoch_tb = READ_ONCE(lockprof_epoch_tb);

	if (likely(start_tb >= epoch_tb && now_tb >= start_tb))
		return true;
	/* A migration that sets the timebase back must not stop the counting. */
	if (epoch_tb != LOCKPROF_STOPPED && mftb() < epoch_tb)
		cmpxchg(&lockprof_epoch_tb, epoch_tb, mftb());
	return false;
}

static __always_inline unsigned int row_of(struct lockprof_lock *prof, struct lockprof_site *site)
{
	u32 cached = READ_ONCE(site->cached);

	if (likely(prof ? cached >> 16 == READ_ONCE(prof->name) : cached != LOCKPROF_UNCACHED))
		return (u16)cached;
	return lockprof_find_row(prof, site);
}

static __always_inline void begin_hold(struct lockprof_hold *hold, unsigned int row)
{
	hold->row = row;
	hold->yield_count = yield_count();
	hold->start_tb = mftb();
}

static __always_inline void end_hold(const struct lockprof_hold *hold,
				     const struct lockprof_lock *prof, enum lockprof_mode mode,
				     bool may_sleep, bool count, u64 now_tb)
{
	/* A holder that slept may have let its CPU go idle, or be on another by now. */
	bool preempted = hold->yield_count != yield_count() &&
			 (!may_sleep || hold->switches == lockprof_switches());

	if (is_current(hold->start_tb, now_tb))
		record(hold->row, prof, mode, (struct event) {
			.lock = count, .hold_tb = now_tb - hold->start_tb, .preempted = preempted,
		});
}

/* For a hold from a side table, which was counted when it began.  Preemption is off. */
void lockprof_end_hold(const struct lockprof_hold *hold, const struct lockprof_lock *prof,
		       enum lockprof_mode mode, bool may_sleep, u64 now_tb)
{
	end_hold(hold, prof, mode, may_sleep, false, now_tb);
}

static noinline void record_wait(unsigned int row, const struct lockprof_lock *prof,
				 enum lockprof_mode mode, u64 start_tb)
{
	u64 now_tb = mftb();

	if (is_current(start_tb, now_tb))
		record(row, prof, mode,
		       (struct event) { .block = true, .wait_tb = now_tb - start_tb });
}

/* A lock that does not carry its own start time may never be seen again: count it now. */
static noinline void acquired_elsewhere(const void *lock, const struct lockprof_lock *prof,
					const struct lockprof_site *site, unsigned int row)
{
	bool shared = site->mode == LOCKPROF_READ;
	struct lockprof_hold hold;

	if (READ_ONCE(lockprof_epoch_tb) == LOCKPROF_STOPPED)
		return;
	record(row, prof, site->mode, (struct event) { .lock = true });

	hold.switches = lockprof_switches();
	begin_hold(&hold, row);
	if (site->type < LOCKPROF_MUTEX)
		lockprof_hold_on_cpu(lock, &hold, shared);
	else if (!shared)
		lockprof_hold_by_task(lock, site->type, &hold);
}

noinline void lockprof_acquired(const void *lock, struct lockprof_lock *prof,
				struct lockprof_site *site, u64 wait_start_tb)
{
	unsigned int row = row_of(prof, site);

	preempt_disable_notrace();
	if (unlikely(wait_start_tb))
		record_wait(row, prof, site->mode, wait_start_tb);
	if (prof && site->mode == LOCKPROF_WRITE) {
		prof->hold.switches = lockprof_switches();
		begin_hold(&prof->hold, row);
	} else {
		acquired_elsewhere(lock, prof, site, row);
	}
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(lockprof_acquired);

/* A signal ended the wait. */
void lockprof_gave_up(struct lockprof_lock *prof, struct lockprof_site *site, u64 wait_start_tb)
{
	preempt_disable_notrace();
	record_wait(row_of(prof, site), prof, site->mode, wait_start_tb);
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(lockprof_gave_up);

static noinline void wait_for_spinlock(struct named_spinlock *l, struct lockprof_site *site)
	__acquires(&l->lock)
{
	u64 wait_start_tb = mftb();

	spin_lock(&l->lock);
	lockprof_acquired(l, &l->prof, site, wait_start_tb);
}

/* Every call in here is a tail call, so that the common case needs no stack frame. */
void lockprof_spin_lock(struct named_spinlock *l, struct lockprof_site *site)
	__acquires(&l->lock)
{
	u32 cached;

	if (unlikely(!__raw_spin_trylock(&l->lock.rlock))) {
		wait_for_spinlock(l, site);
		return;
	}
	__acquire(&l->lock);
	__lockprof_meant(spin_acquire, &l->lock, 0);

	cached = READ_ONCE(site->cached);
	if (likely(cached >> 16 == l->prof.name))
		begin_hold(&l->prof.hold, cached);
	else
		lockprof_acquired(l, &l->prof, site, 0);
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
	struct recorder *recorder = raw_cpu_ptr(&recorders);
	struct lockprof_row *rows = recorder->rows;
	unsigned long object_row = prof->object_row[LOCKPROF_WRITE];
	u64 *figure = rows[prof->hold.row].figure;
	u64 now_tb = mftb(), start_tb = prof->hold.start_tb, hold_tb = now_tb - start_tb;
	unsigned long busy = recorder->busy;

	if (unlikely(busy) || unlikely(start_tb < READ_ONCE(lockprof_epoch_tb)) ||
	    unlikely(hold_tb > figure[FIGURE_MAX_HOLD]) ||
	    unlikely(prof->hold.yield_count != yield_count()))
		goto in_full;

	if (unlikely(object_row)) {
		u64 *own = rows[object_row].figure;

		if (READ_ONCE(lockprof_row_serials[object_row]) != prof->serial ||
		    hold_tb > own[FIGURE_MAX_HOLD])
			goto in_full;
		set_busy(recorder, start_tb);
		add_hold(own, hold_tb);
	}
	/* Any word but 0 is a mark, and these two are in registers already. */
	set_busy(recorder, start_tb);
	add_hold(figure, hold_tb);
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

	lockprof_merge(sum, shared_rows[row].figure);
	for_each_cpu(cpu, &area.cpus) {
		const struct lockprof_row *rows = lockprof_area_of(&area, cpu);

		lockprof_merge(sum, rows[row].figure);
	}
}

/* Only for rows that no CPU can be writing.  May sleep. */
void lockprof_rows_clear(unsigned int first, unsigned int count)
{
	unsigned int cpu;

	memset(&shared_rows[first], 0, count * sizeof(*shared_rows));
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
	shared_rows = kvzalloc(area.bytes, GFP_KERNEL | __GFP_NOWARN);
	if (!shared_rows)
		return lockprof_no_memory("the figures");
	err = lockprof_area_alloc(&area);
	if (err)
		kvfree(shared_rows);
	return err;
}

void lockprof_record_exit(void)
{
	lockprof_area_free(&area);
	kvfree(shared_rows);
}
