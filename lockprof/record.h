/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How an event gets into the figures.
 *
 * A CPU updates its own rows with plain stores and interrupts on.  It marks itself
 * busy meanwhile, and an interrupt or NMI that finds the mark uses atomics on one
 * more array of rows, which all CPUs share.  That is exact, and cheaper than
 * masking interrupts or than a reservation for each counter.
 */
#ifndef _LOCKPROF_RECORD_H
#define _LOCKPROF_RECORD_H

#include <linux/sched.h>

#include "lib/helpers.h"
#include "lib/stall.h"
#include "doings.h"
#include "preemption.h"
#include "registry.h"

static __always_inline struct recorder *this_recorder(void)
{
	return raw_cpu_read(lockprof_recorders);
}

static __always_inline struct lockprof_row *rows_of(struct recorder *recorder)
{
	return (struct lockprof_row *)recorder;
}

/* struct lockprof_hold has room for only the low bits of the count. */
static __always_inline u16 task_switches(void)
{
	return lp_task_switches();
}

/* Whether recording runs, below detail=2, and no update of a row was interrupted. */
static __always_inline bool has_short_way(const struct recorder *recorder)
{
	return (s64)(recorder->busy | READ_ONCE(recorder->epoch_tb)) >= 0;
}

static __always_inline void set_busy(struct recorder *recorder, unsigned long busy)
{
	/* Only this CPU's interrupts read the mark, so compiler barriers are enough. */
	barrier();
	recorder->busy = busy;
	barrier();
}

/* Passed by value to inlined code, so that the compiler drops what is known to be 0. */
struct event {
	bool lock, block, preempted;
	u64 hold_tb, wait_tb;
};

static __always_inline void add_own(struct lockprof_row *row, struct event event)
{
	u64 *figure = row->figure;

	figure[FIGURE_LOCKS] += event.lock;
	figure[FIGURE_HOLD] += event.hold_tb;
	if (unlikely(event.hold_tb > row->ordinary_tb)) {
		figure[FIGURE_MAX_HOLD] = max(figure[FIGURE_MAX_HOLD], event.hold_tb);
		row->ordinary_tb = min(figure[FIGURE_MAX_HOLD], READ_ONCE(lp_stall_tb) - 1);
	}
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
	lockprof_add_event(shared, event.lock, event.hold_tb, event.block, event.wait_tb,
			   event.preempted);
}

static __always_inline void add(unsigned int row, struct event event)
{
	struct recorder *recorder = this_recorder();

	if (unlikely(recorder->busy)) {
		add_to(&lockprof_shared_rows[row], event);
		return;
	}
	set_busy(recorder, (unsigned long)recorder);
	add_own(&rows_of(recorder)[row], event);
	set_busy(recorder, 0);
}

/* The caller must have kept preemption off since it read the epoch. */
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

/* For a lock whose release we may not see, which counts when it is taken.  Preemption is off. */
static __always_inline bool count_lock(const struct lockprof_lock *prof, enum lockprof_mode mode,
				       unsigned int row)
{
	if (unlikely(READ_ONCE(lockprof_epoch_tb) == LOCKPROF_STOPPED))
		return false;
	record(row, prof, mode, (struct event) { .lock = true });
	return true;
}

/* The end of a hold that began at @start_tb will not be seen.  Preemption is off. */
static inline void lose_hold(u64 start_tb)
{
	if (start_tb >= READ_ONCE(lockprof_epoch_tb))
		local_inc(&this_recorder()->lost_holds);
}

/* Whether a hold that ends now only adds to the sum of its row. */
static __always_inline bool is_ordinary(struct recorder *recorder, const struct lockprof_hold *hold,
					u64 now_tb)
{
	/* If the timebase went back, the difference has wrapped and looks like a new maximum. */
	return hold->start_tb >= READ_ONCE(recorder->epoch_tb) &&
	       now_tb - hold->start_tb <= rows_of(recorder)[hold->row].ordinary_tb &&
	       hold->preempt_mark == READ_ONCE(*recorder->preempt_word);
}

/* Whether something that began at @start_tb, and ends now, belongs to the figures. */
static __always_inline bool is_current(u64 start_tb, u64 now_tb)
{
	if (likely(start_tb >= READ_ONCE(lockprof_epoch_tb) && now_tb >= start_tb))
		return true;
	lockprof_check_timebase(start_tb);
	return false;
}

static __always_inline void begin_plain_hold(struct lockprof_hold *hold, unsigned int row)
{
	u64 start_tb = mftb();

	hold->preempt_mark = lockprof_preempt_mark();
	hold->row = row;
	hold->start_tb = start_tb;
}

/* The same in an instruction less, for a caller that has this CPU's @recorder at hand. */
static __always_inline void begin_short_hold(const struct recorder *recorder,
					     struct lockprof_hold *hold, unsigned int row)
{
	hold->start_tb = mftb();
	hold->preempt_mark = READ_ONCE(*recorder->preempt_word);
	hold->row = row;
}

static __always_inline void begin_hold(struct lockprof_hold *hold, unsigned int row)
{
	begin_plain_hold(hold, row);
	if (lockprof_charges(DETAIL_HOLDS))
		lockprof_hold_began(hold);
}

static __always_inline void end_hold(const struct lockprof_hold *hold,
				     const struct lockprof_lock *prof, enum lockprof_mode mode,
				     bool may_sleep, bool count, u64 now_tb)
{
	/* A holder that slept may have let its CPU go idle, or be on another by now. */
	bool preempted = hold->preempt_mark != lockprof_preempt_mark() &&
			 (!may_sleep || hold->switches == task_switches());
	u64 hold_tb = now_tb - hold->start_tb;

	if (!is_current(hold->start_tb, now_tb))
		return;
	record(hold->row, prof, mode,
	       (struct event) { .lock = count, .hold_tb = hold_tb, .preempted = preempted });
	if (lockprof_charges(DETAIL_HOLDS) || unlikely(hold_tb >= READ_ONCE(lp_stall_tb)))
		lockprof_hold_ended(hold, hold_tb, may_sleep && hold->switches != task_switches() ?
						   LP_STALL_UNKNOWN : preempted);
}

#endif /* _LOCKPROF_RECORD_H */
