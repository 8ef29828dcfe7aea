// SPDX-License-Identifier: GPL-2.0-only
/*
 * Start times of holds that do not fit in their locks: those of rebuilt modules,
 * and of rwlocks' readers.
 *
 * Code that we do not see may release such a lock, and leave its entry behind.
 * An entry therefore counts only for the task that made it, and is replaced when
 * the lock is next taken.  That of a lock that spins does not outlive a context
 * switch, and that of one that sleeps goes once a sweep finds that its task is not
 * the lock's owner.  A hold whose entry is dropped is counted in lost.holds.
 */
#include <linux/bit_spinlock.h>
#include <linux/hash.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/timer.h>
#include <linux/uaccess.h>

#include "internal.h"

#define CPU_HOLDS	16
#define SET_HOLDS	6
#define SET_BITS	8
#define SWEEP_MS	20

/* Mutexes and rwsems keep flags below the address of their owner. */
#define OWNER_FLAGS	7UL

struct entry {
	const void *lock;
	struct lockprof_hold hold;
};

/* The spinning locks that a CPU holds, oldest first.  Interrupts are off around it. */
struct cpu_holds {
	const struct task_struct *task;
	u16 switches;
	bool busy;
	unsigned int count;
	struct entry entries[CPU_HOLDS];
};

/* Sleeping locks move between CPUs with their holders, so they are kept by address. */
struct set {
	unsigned long lock_bit;	/* unlike a spinlock, it never shows under kernel=1 */
	struct {
		struct entry entry;
		const struct task_struct *task;
		const atomic_long_t *owner;	/* in the lock, which may have been freed */
	} ways[SET_HOLDS];
} ____cacheline_aligned;

static DEFINE_PER_CPU(void *, cpu_holds);
static DEFINE_PER_CPU(u64, lost_holds);

static struct lockprof_area area = {
	.what = "the holds", .bytes = sizeof(struct cpu_holds), .pointer = &cpu_holds,
};

static struct set *sets __read_mostly;

static void lose(const struct entry *entry)
{
	if (entry->hold.start_tb >= READ_ONCE(lockprof_epoch_tb))
		this_cpu_inc(lost_holds);
}

static __always_inline void remove(struct cpu_holds *holds, unsigned int at)
{
	for (holds->count--; at < holds->count; at++) {
		holds->entries[at] = holds->entries[at + 1];
		/* Or this becomes a call to memmove(), nearly always for nothing. */
		barrier();
	}
}

/* This CPU's holds, or NULL in an NMI that came while they were in use. */
static __always_inline struct cpu_holds *get_holds(unsigned long *flags)
{
	struct cpu_holds *holds = raw_cpu_read(cpu_holds);
	u16 switches = lockprof_switches();

	if (unlikely(holds->busy))
		return NULL;
	raw_local_irq_pmu_save(*flags);
	WRITE_ONCE(holds->busy, true);
	barrier();
	if (unlikely(holds->task != current || holds->switches != switches)) {
		while (holds->count)
			lose(&holds->entries[--holds->count]);
		holds->task = current;
		holds->switches = switches;
	}
	return holds;
}

static __always_inline void put_holds(struct cpu_holds *holds, unsigned long flags)
{
	barrier();
	WRITE_ONCE(holds->busy, false);
	raw_local_irq_pmu_restore(flags);
}

/* The newest entry of a lock, or -1. */
static __always_inline int find(const struct cpu_holds *holds, const void *lock)
{
	int at = holds->count;

	while (--at >= 0 && holds->entries[at].lock != lock)
		;
	return at;
}

void lockprof_hold_on_cpu(const void *lock, const struct lockprof_hold *hold, bool shared)
{
	const struct entry entry = { .lock = lock, .hold = *hold };
	unsigned long flags;
	struct cpu_holds *holds = get_holds(&flags);
	int stale;

	if (!holds) {
		this_cpu_inc(lost_holds);
		return;
	}
	/* Only a reader can take a lock that this CPU holds already. */
	stale = shared ? -1 : find(holds, lock);
	if (unlikely(stale >= 0 || holds->count == CPU_HOLDS)) {
		stale = max(stale, 0);
		lose(&holds->entries[stale]);
		remove(holds, stale);
	}
	holds->entries[holds->count++] = entry;
	put_holds(holds, flags);
}

/* @prof is that of a named rwlock's reader, or NULL. */
void lockprof_release_on_cpu(const void *lock, const struct lockprof_lock *prof)
{
	u64 now_tb = mftb();
	unsigned long flags;
	struct cpu_holds *holds = get_holds(&flags);
	int at;

	if (!holds)
		return;
	at = find(holds, lock);
	if (likely(at >= 0)) {
		lockprof_end_hold(&holds->entries[at].hold, prof, LOCKPROF_READ, false, now_tb);
		remove(holds, at);
	}
	put_holds(holds, flags);
}
EXPORT_SYMBOL_GPL(lockprof_release_on_cpu);

/* An interrupt may release an rwsem, so they are off while a set is locked. */
static __always_inline unsigned long lock_set(struct set *set)
{
	unsigned long flags;

	local_irq_save(flags);
	bit_spin_lock(0, &set->lock_bit);
	return flags;
}

static __always_inline void unlock_set(struct set *set, unsigned long flags)
{
	bit_spin_unlock(0, &set->lock_bit);
	local_irq_restore(flags);
}

/* Return: whether the way is still in use. */
static bool sweep_way(struct set *set, unsigned int way)
{
	struct entry *entry = &set->ways[way].entry;
	unsigned long flags = lock_set(set), owner = 0;
	bool held;

	get_kernel_nofault(owner, (const unsigned long *)set->ways[way].owner);
	held = (owner & ~OWNER_FLAGS) == (unsigned long)set->ways[way].task;
	if (!held) {
		lose(entry);
		entry->hold.start_tb = 0;
	}
	unlock_set(set, flags);
	return held;
}

/* It runs only while rebuilt code is taking or holding a lock that sleeps. */
static void sweep(struct timer_list *timer)
{
	bool again = false;

	for (struct set *set = sets; set < sets + BIT(SET_BITS); set++)
		for (unsigned int way = 0; way < SET_HOLDS; way++)
			if (READ_ONCE(set->ways[way].entry.hold.start_tb))
				again |= sweep_way(set, way);
	if (again && READ_ONCE(lockprof_epoch_tb) != LOCKPROF_STOPPED)
		mod_timer(timer, jiffies + msecs_to_jiffies(SWEEP_MS));
}

static DEFINE_TIMER(sweep_timer, sweep);

void lockprof_hold_by_task(const void *lock, enum lockprof_type type,
			   const struct lockprof_hold *hold)
{
	struct set *set = &sets[hash_ptr(lock, SET_BITS)];
	unsigned long flags = lock_set(set);
	unsigned int way = 0;

	/* Its own entry, or else the oldest; a free one has a start time of 0. */
	for (unsigned int i = 0; i < SET_HOLDS; i++) {
		if (set->ways[i].entry.lock == lock) {
			way = i;
			break;
		}
		if (set->ways[i].entry.hold.start_tb < set->ways[way].entry.hold.start_tb)
			way = i;
	}
	if (unlikely(set->ways[way].entry.hold.start_tb))
		lose(&set->ways[way].entry);
	set->ways[way].entry = (struct entry) { .lock = lock, .hold = *hold };
	set->ways[way].task = current;
	set->ways[way].owner = type == LOCKPROF_MUTEX ? &((const struct mutex *)lock)->owner :
			       &((const struct rw_semaphore *)lock)->owner;
	unlock_set(set, flags);
	if (unlikely(!timer_pending(&sweep_timer)))
		timer_reduce(&sweep_timer, jiffies + msecs_to_jiffies(SWEEP_MS));
}

void lockprof_release_by_task(const void *lock)
{
	u64 now_tb = mftb();
	struct set *set = &sets[hash_ptr(lock, SET_BITS)];
	unsigned long flags = lock_set(set);

	for (unsigned int i = 0; i < SET_HOLDS; i++) {
		struct entry *entry = &set->ways[i].entry;

		if (entry->lock != lock)
			continue;
		if (likely(set->ways[i].task == current && in_task()))
			lockprof_end_hold(&entry->hold, NULL, LOCKPROF_WRITE, true, now_tb);
		else
			lose(entry);
		entry->hold.start_tb = 0;
		break;
	}
	unlock_set(set, flags);
}
EXPORT_SYMBOL_GPL(lockprof_release_by_task);

/* Only while recording is stopped.  The entries stay: they are older than the next epoch. */
void lockprof_side_clear(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &area.cpus)
		per_cpu(lost_holds, cpu) = 0;
}

void lockprof_side_info(struct seq_file *m)
{
	unsigned int cpu;
	u64 lost = 0;

	for_each_cpu(cpu, &area.cpus)
		lost += READ_ONCE(per_cpu(lost_holds, cpu));
	lp_info_u64(m, "limit.spinning_holds", CPU_HOLDS);
	lp_info_u64(m, "limit.sleeping_holds", SET_HOLDS << SET_BITS);
	lp_info_u64(m, "lost.holds", lost);
}

size_t lockprof_side_bytes(void)
{
	return (sizeof(*sets) << SET_BITS) + lockprof_area_bytes(&area);
}

int lockprof_side_init(void)
{
	int err;

	sets = kvcalloc(BIT(SET_BITS), sizeof(*sets), GFP_KERNEL | __GFP_NOWARN);
	if (!sets)
		return lockprof_no_memory("the holds");
	err = lockprof_area_alloc(&area);
	if (err)
		kvfree(sets);
	return err;
}

void lockprof_side_exit(void)
{
	timer_delete_sync(&sweep_timer);
	lockprof_area_free(&area);
	kvfree(sets);
}
