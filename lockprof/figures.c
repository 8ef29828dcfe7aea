// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "lib/area.h"
#include "lib/helpers.h"
#include "figures.h"

DEFINE_PER_CPU(void *, lockprof_recorders);
struct lockprof_row *lockprof_shared_rows __read_mostly;
u64 *lockprof_row_serials __read_mostly;
u64 lockprof_epoch_tb __read_mostly = LOCKPROF_STOPPED;
static atomic64_t lost_to_clock;

static void prepare_recorder(struct lp_area *area, void *memory, unsigned int cpu)
{
	struct recorder *recorder = memory;

	WRITE_ONCE(recorder->epoch_tb, lockprof_epoch_tb);
	recorder->row_serials = lockprof_row_serials;
	per_cpu(lockprof_recorders, cpu) = recorder;
}

static struct lp_area area = { .what = "the figures", .prepare = prepare_recorder };

void lockprof_set_epoch(u64 epoch_tb)
{
	unsigned int cpu;

	cpus_read_lock();
	WRITE_ONCE(lockprof_epoch_tb, epoch_tb);
	for_each_cpu(cpu, &area.cpus)
		prepare_recorder(&area, lp_area_of(&area, cpu), cpu);
	cpus_read_unlock();
}

/*
 * Called for an event that began at @start_tb and is not counted.  If that is because a
 * migration set the timebase back, count the loss, and move the epoch back too.
 */
void lockprof_check_timebase(u64 start_tb)
{
	u64 epoch_tb = READ_ONCE(lockprof_epoch_tb), now_tb = mftb();
	unsigned int cpu;

	if (epoch_tb == LOCKPROF_STOPPED || now_tb >= max(start_tb, epoch_tb))
		return;
	atomic64_inc(&lost_to_clock);
	/* Use cmpxchg(), so as not to undo a concurrent lockprof_set_epoch(). */
	if (now_tb >= epoch_tb || cmpxchg(&lockprof_epoch_tb, epoch_tb, now_tb) != epoch_tb)
		return;
	for_each_cpu(cpu, &area.cpus) {
		struct recorder *recorder = lp_area_of(&area, cpu);

		cmpxchg(&recorder->epoch_tb, epoch_tb, now_tb);
	}
}

/* Only while recording is stopped.  The first rows hold the struct recorder, and stay. */
void lockprof_figures_clear(void)
{
	lockprof_rows_clear(LOCKPROF_MODES, lockprof_first_object_row() - LOCKPROF_MODES);
	atomic64_set(&lost_to_clock, 0);
}

void lockprof_figures_info(struct seq_file *m)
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

/* Add all CPUs' figures for a row to @sum.  Any context. */
void lockprof_row_read(unsigned int row, u64 *sum)
{
	unsigned int cpu;

	lockprof_merge(sum, lockprof_shared_rows[row].figure);
	for_each_cpu(cpu, &area.cpus) {
		const struct lockprof_row *rows = lp_area_of(&area, cpu);

		lockprof_merge(sum, rows[row].figure);
	}
}

/* Only for rows that no CPU can be writing.  May sleep. */
void lockprof_rows_clear(unsigned int first, unsigned int count)
{
	unsigned int cpu;

	memset(&lockprof_shared_rows[first], 0, count * sizeof(*lockprof_shared_rows));
	for_each_cpu(cpu, &area.cpus) {
		struct lockprof_row *rows = lp_area_of(&area, cpu);

		memset(&rows[first], 0, count * sizeof(*rows));
		cond_resched();
	}
}

size_t lockprof_figures_bytes(void)
{
	return area.bytes + lockprof_rows() * sizeof(u64) + lp_area_bytes(&area);
}

int lockprof_figures_init(void)
{
	area.bytes = lockprof_rows() * sizeof(struct lockprof_row);
	lockprof_shared_rows = kvzalloc(area.bytes, GFP_KERNEL | __GFP_NOWARN);
	lockprof_row_serials = kvcalloc(lockprof_rows(), sizeof(u64), GFP_KERNEL | __GFP_NOWARN);
	if (!lockprof_shared_rows || !lockprof_row_serials)
		return lp_no_memory(area.what);
	return lp_area_alloc(&area);
}

void lockprof_figures_exit(void)
{
	lp_area_free(&area);
	kvfree(lockprof_row_serials);
	kvfree(lockprof_shared_rows);
}
