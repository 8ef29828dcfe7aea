// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>

#include "lib/area.h"
#include "lib/helpers.h"
#include "figures.h"
#include "preemption.h"

DEFINE_PER_CPU(void *, lockprof_recorders);
struct lockprof_row *lockprof_shared_rows __read_mostly;
u64 *lockprof_row_serials __read_mostly;
u64 lockprof_epoch_tb __read_mostly = LOCKPROF_STOPPED;
static atomic64_t lost_to_clock;

static void prepare_recorder(struct lp_area *area, void *memory, unsigned int cpu)
{
	struct recorder *recorder = memory;

	WRITE_ONCE(recorder->epoch_tb,
		   lockprof_charges(DETAIL_HOLDS) ? LOCKPROF_STOPPED : lockprof_epoch_tb);
	recorder->preempt_word = lockprof_preempt_word(paca_ptrs[cpu]->lppaca_ptr,
						       static_key_enabled(&lockprof_watch_steal));
	recorder->row_serials = lockprof_row_serials;
	per_cpu(lockprof_recorders, cpu) = recorder;
}

static struct lp_area figures_area = { .what = "the figures", .prepare = prepare_recorder };

void lockprof_set_epoch(u64 epoch_tb)
{
	unsigned int cpu;

	cpus_read_lock();
	WRITE_ONCE(lockprof_epoch_tb, epoch_tb);
	for_each_cpu(cpu, &figures_area.cpus) {
		prepare_recorder(&figures_area, lp_area_of(&figures_area, cpu), cpu);
		cond_resched();
	}
	cpus_read_unlock();
}

/*
 * Called for an event that began at @start_tb and is not counted.  If that is because a
 * migration set the timebase back, count the loss, and move the epoch back too.
 */
void lockprof_check_timebase(u64 start_tb)
{
	u64 epoch_tb = READ_ONCE(lockprof_epoch_tb), now_tb = mftb();
	struct recorder *recorder;

	if (epoch_tb == LOCKPROF_STOPPED || now_tb >= max(start_tb, epoch_tb))
		return;
	atomic64_inc(&lost_to_clock);
	/* Use cmpxchg(), so as not to undo a concurrent lockprof_set_epoch(). */
	if (now_tb >= epoch_tb || cmpxchg(&lockprof_epoch_tb, epoch_tb, now_tb) != epoch_tb)
		return;
	for_each_in_area(recorder, &figures_area)
		cmpxchg(&recorder->epoch_tb, epoch_tb, now_tb);
}

/* Call only while recording is stopped.  The first rows hold the struct recorder, and stay. */
void lockprof_figures_clear(void)
{
	struct recorder *recorder;

	lockprof_rows_clear(LOCKPROF_MODES, lockprof_first_object_row() - LOCKPROF_MODES);
	for_each_in_area_resched(recorder, &figures_area)
		local_set(&recorder->lost_holds, 0);
	atomic64_set(&lost_to_clock, 0);
}

/* stall_us has changed, so what was an ordinary hold may be a stall now. */
void lockprof_figures_recheck(void)
{
	struct lockprof_row *rows;

	/* A CPU may be about to store a limit that it made from the old value. */
	synchronize_rcu();
	for_each_in_area_resched(rows, &figures_area)
		for (unsigned int row = LOCKPROF_MODES; row < lockprof_rows(); row++)
			if (READ_ONCE(rows[row].ordinary_tb))
				WRITE_ONCE(rows[row].ordinary_tb, 0);
}

void lockprof_figures_info(struct seq_file *m)
{
	struct recorder *recorder;
	u64 lost = 0;

	for_each_in_area_resched(recorder, &figures_area)
		lost += local_read(&recorder->lost_holds);
	lp_info_u64(m, "lost.holds", lost);
	lp_info_u64(m, "lost.clock", atomic64_read(&lost_to_clock));
}

static u128 merged(enum lockprof_figure figure, u128 a, u128 b)
{
	return figure == FIGURE_MAX_HOLD || figure == FIGURE_MAX_WAIT ? max_t(u64, a, b) : a + b;
}

/* Add to a row that all CPUs share.  Any context. */
void lockprof_add_shared(struct lockprof_row *row, const u128 *figures)
{
	for (int i = 0; i < FIGURES; i++) {
		u128 new;
		u64 old;

		do {
			old = READ_ONCE(row->figure[i]);
			new = merged(i, old, figures[i]);
		} while (new != old && cmpxchg_relaxed(&row->figure[i], old, (u64)new) != old);
		if (unlikely(new >> 64) && (i == FIGURE_HOLD || i == FIGURE_WAIT))
			atomic_add(new >> 64,
				   i == FIGURE_HOLD ? &row->hold_carries : &row->wait_carries);
	}
}

void lockprof_add_event(struct lockprof_row *shared, bool lock, u64 hold_tb, bool block,
			u64 wait_tb, bool preempted)
{
	const u128 figures[] = { lock, hold_tb, block, wait_tb, hold_tb, wait_tb, preempted };

	lockprof_add_shared(shared, figures);
}

void lockprof_merge(u128 *sum, const u128 *figures)
{
	for (int i = 0; i < FIGURES; i++)
		sum[i] = merged(i, sum[i], figures[i]);
}

/* Add a row, which a CPU may be writing, to @sum. */
static void merge_figures(u128 *sum, const struct lockprof_row *row)
{
	for (int i = 0; i < FIGURES; i++)
		sum[i] = merged(i, sum[i], READ_ONCE(row->figure[i]));
}

/* The same for a row that all CPUs share. */
void lockprof_merge_row(u128 *sum, const struct lockprof_row *row)
{
	merge_figures(sum, row);
	sum[FIGURE_HOLD] += (u128)atomic_read(&row->hold_carries) << 64;
	sum[FIGURE_WAIT] += (u128)atomic_read(&row->wait_carries) << 64;
}

/* Add all CPUs' figures for a row to @sum. */
void lockprof_row_read(unsigned int row, u128 *sum, bool may_sleep)
{
	const struct lockprof_row *rows;

	lockprof_merge_row(sum, &lockprof_shared_rows[row]);
	for_each_in_area(rows, &figures_area) {
		merge_figures(sum, &rows[row]);
		if (may_sleep)
			cond_resched();
	}
}

/* Call only for rows that no CPU can be writing.  May sleep. */
void lockprof_rows_clear(unsigned int first, unsigned int count)
{
	struct lockprof_row *rows;

	memset(&lockprof_shared_rows[first], 0, count * sizeof(*lockprof_shared_rows));
	for_each_in_area_resched(rows, &figures_area)
		memset(&rows[first], 0, count * sizeof(*rows));
}

int lockprof_figures_init(void)
{
	figures_area.bytes = lockprof_rows() * sizeof(struct lockprof_row);
	lockprof_shared_rows = lockprof_alloc(lockprof_rows(), sizeof(struct lockprof_row));
	lockprof_row_serials = lockprof_alloc(lockprof_rows(), sizeof(u64));
	if (!lockprof_shared_rows || !lockprof_row_serials)
		return lp_no_memory(figures_area.what);
	return 0;
}

int lockprof_figures_alloc(void)
{
	return lp_area_alloc(&figures_area);
}
