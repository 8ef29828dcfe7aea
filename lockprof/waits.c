// SPDX-License-Identifier: GPL-2.0-only
/*
 * For kernel=1: pairs the beginning of each wait with its end, and sums waits by
 * site and lock.
 *
 * This runs inside the kernel's locking code, so it takes no lock and allocates
 * nothing.  The costly part, finding the site, is done while the caller would be
 * waiting anyway, and not at the end, when it holds the lock.
 */
#include <linux/hash.h>

#include "caller.h"
#include "record.h"
#include "waits.h"

static DEFINE_PER_CPU(void *, cpu_waits);

static void prepare_cpu(struct lp_area *area, void *memory, unsigned int cpu)
{
	per_cpu(cpu_waits, cpu) = memory;
}

struct lp_area lockprof_waits_area = {
	.what = "the kernel's waits", .bytes = sizeof(struct cpu_waits), .prepare = prepare_cpu,
};

struct wait_shared *lockprof_waits_shared __read_mostly;

static __always_inline struct cpu_waits *get_waits(unsigned long *flags)
{
	struct cpu_waits *waits;

	raw_local_irq_pmu_save(*flags);
	waits = raw_cpu_read(cpu_waits);
	/* Do not recurse from an NMI, or from a fault in this code that met a busy lock. */
	if (unlikely(waits->busy)) {
		raw_local_irq_pmu_restore(*flags);
		return NULL;
	}
	WRITE_ONCE(waits->busy, true);
	barrier();
	return waits;
}

static __always_inline void put_waits(struct cpu_waits *waits, unsigned long flags)
{
	barrier();
	WRITE_ONCE(waits->busy, false);
	raw_local_irq_pmu_restore(flags);
}

static __always_inline struct sleepers *my_sleepers(void)
{
	return &lockprof_waits_shared->sleepers[hash_ptr(current, SLEEPER_BITS)];
}

/* The index in @set of this task's wait for a lock of @size bytes that contains @lock, or -1. */
static __always_inline int find_sleeper(const struct sleepers *set, const void *lock, size_t size)
{
	for (int way = 0; way < SLEEPER_WAYS; way++)
		if (READ_ONCE(set->tasks[way]) == current &&
		    (size_t)(lock - set->waits[way].lock) < size)
			return way;
	return -1;
}

/* Locks have spinlocks inside, and a wait for one of those is part of the wait for the lock. */
static bool is_inner_lock(const struct cpu_waits *waits, const void *lock)
{
	if (waits->depth &&
	    (size_t)(lock - waits->spins[waits->depth - 1].lock) < sizeof(arch_rwlock_t))
		return waits->spins[waits->depth - 1].flags != WAIT_SPIN;
	return find_sleeper(my_sleepers(), lock, sizeof(struct mutex)) >= 0;
}

static __always_inline struct wait *new_sleeper(struct sleepers *set)
{
	for (int way = 0; way < SLEEPER_WAYS; way++)
		if (!READ_ONCE(set->tasks[way]) &&
		    !cmpxchg_acquire(&set->tasks[way], NULL, current))
			return &set->waits[way];
	return NULL;
}

/*
 * Whether this CPU's newest wait was begun with this @lock and @sp.  Interrupts are off.
 * A wait whose end was not seen, because kprobes were switched off meanwhile, must not
 * pass for a later one.  No real one lasts across a context switch.
 */
bool lockprof_is_spinning(const void *lock, unsigned long sp)
{
	const struct cpu_waits *waits = raw_cpu_read(cpu_waits);
	const struct wait *wait;

	if (!waits->depth)
		return false;
	wait = &waits->spins[waits->depth - 1];
	return wait->lock == lock && wait->sp == sp && wait->switches == (u32)lp_task_switches();
}

/* @ip and @sp are where to start looking for the site: see lockprof_caller(). */
void lockprof_wait_begin(const void *lock, unsigned int flags, unsigned long ip, unsigned long sp)
{
	bool spins = (flags & (WAIT_SPIN | WAIT_MUTEX)) == WAIT_SPIN, inner = false;
	struct cpu_waits *waits;
	unsigned long irq_flags;
	struct wait *wait;
	u64 now_tb;

	/* A mutex begins again whenever it changes between spinning and sleeping. */
	if (!spins && find_sleeper(my_sleepers(), lock, 1) >= 0)
		return;
	now_tb = mftb();
	waits = get_waits(&irq_flags);
	if (!waits) {
		/* The code that we interrupted has interrupts off, so we cannot migrate. */
		waits = lp_area_of(&lockprof_waits_area, raw_smp_processor_id());
		waits->lost++;
		return;
	}

	if (spins) {
		inner = flags == WAIT_SPIN && is_inner_lock(waits, lock);
		wait = waits->depth < MAX_SPINS ? &waits->spins[waits->depth++] : NULL;
	} else {
		flags = flags & WAIT_MUTEX ? WAIT_MUTEX : flags;
		wait = new_sleeper(my_sleepers());
	}
	if (likely(wait)) {
		wait->lock = lock;
		wait->start_tb = now_tb;
		wait->sp = sp;
		wait->switches = lp_task_switches();
		wait->flags = flags;
		wait->site = inner ? 0 : lockprof_caller(ip, sp);
		wait->symbol = lockprof_static_lock(lock);
	} else {
		waits->lost++;
	}
	put_waits(waits, irq_flags);
}

void lockprof_wait_end(const void *lock)
{
	struct task_struct **taken = NULL;
	const struct wait *wait = NULL;
	u64 now_tb = mftb();
	struct cpu_waits *waits;
	unsigned long irq_flags;

	waits = get_waits(&irq_flags);
	if (!waits)
		return;

	if (waits->depth && waits->spins[waits->depth - 1].lock == lock) {
		wait = &waits->spins[--waits->depth];
	} else {
		struct sleepers *set = my_sleepers();
		int way = find_sleeper(set, lock, 1);

		if (way >= 0) {
			wait = &set->waits[way];
			taken = &set->tasks[way];
		}
	}
	if (wait && wait->site && is_current(wait->start_tb, now_tb))
		add_waits(&waits->table, wait->site, wait->symbol, wait->flags, 1,
			  now_tb - wait->start_tb, now_tb - wait->start_tb);
	if (taken)
		smp_store_release(taken, NULL);	/* pairs with new_sleeper() */
	put_waits(waits, irq_flags);
}

/* Call only while no probe is attached: the ends of the waits in progress will not be seen. */
void lockprof_waits_abandon(void)
{
	struct cpu_waits *waits;

	for_each_in_area(waits, &lockprof_waits_area)
		WRITE_ONCE(waits->depth, 0);
	memset(lockprof_waits_shared->sleepers, 0, sizeof(lockprof_waits_shared->sleepers));
}

/* Call only while recording is stopped. */
void lockprof_waits_clear(void)
{
	struct cpu_waits *waits;

	for_each_in_area(waits, &lockprof_waits_area) {
		waits->lost = 0;
		memset(&waits->table, 0, sizeof(struct wait_table));
		cond_resched();
	}
}

int lockprof_waits_alloc(void)
{
	struct wait_shared *memory;
	int err;

	if (lockprof_waits_shared)
		return 0;
	err = lp_area_alloc(&lockprof_waits_area);
	if (err)
		return err;
	memory = lockprof_alloc(1, sizeof(*memory));
	if (!memory) {
		lp_area_free(&lockprof_waits_area);
		return lp_no_memory(lockprof_waits_area.what);
	}
	lockprof_caller_init();
	/* Pairs with lockprof_contention_print(). */
	smp_store_release(&lockprof_waits_shared, memory);
	return 0;
}
