// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs the beginning of each wait with its end.
 *
 * This runs inside the kernel's locking code, so it takes no lock and allocates
 * nothing.  The costly part, finding the site and the holder, is done while the caller
 * would be waiting anyway, and not at the end, when it holds the lock.
 *
 * With kernel=1, a wait for a named lock has the kernel's own wait inside it.  The inner
 * one is summed with the kernel's, and the outer one is the stall.
 */
#include "caller.h"
#include "identity.h"
#include "record.h"
#include "stalls.h"
#include "turns.h"
#include "wait_rows.h"
#include "waits.h"
#include "witness.h"

static DEFINE_PER_CPU(void *, cpu_waits);

static void prepare_cpu(struct lp_area *area, void *memory, unsigned int cpu)
{
	per_cpu(cpu_waits, cpu) = memory;
}

struct lp_area lockprof_waits_area = {
	.what = "the waits", .bytes = sizeof(struct cpu_waits), .prepare = prepare_cpu,
};

struct sleepers *lockprof_sleepers __read_mostly;
bool lockprof_spinlocks_traced __read_mostly;

/* How often the probes have been detached.  A wait of the kernel's from before never ends. */
static u16 attachment __read_mostly;

/* NULL in an NMI, or in a fault in this code that met a busy lock. */
static __always_inline struct cpu_waits *get_waits(unsigned long *flags, bool begins)
{
	struct cpu_waits *waits;

	powerpc_local_irq_pmu_save(*flags);
	waits = raw_cpu_read(cpu_waits);
	if (unlikely(waits->busy)) {
		waits->lost += begins;
		powerpc_local_irq_pmu_restore(*flags);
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
	powerpc_local_irq_pmu_restore(flags);
}

static __always_inline bool is_abandoned(const struct wait *wait)
{
	return unlikely(wait->attachment != READ_ONCE(attachment)) && !wait->row;
}

/*
 * This CPU's newest spin, or NULL.  One whose end was not seen, because probes were switched
 * off meanwhile, must not pass for a later one.  No real one lasts across a context switch.
 */
static __always_inline struct wait *newest_spin(struct cpu_waits *waits)
{
	for (; waits->depth; waits->depth--) {
		struct wait *wait = &waits->spins[waits->depth - 1];

		if (likely(wait->stint == stint_of(current) && !is_abandoned(wait)))
			return wait;
	}
	return NULL;
}

static __always_inline struct wait *new_spin(struct cpu_waits *waits, unsigned long sp)
{
	struct wait *wait = &waits->spins[waits->depth];

	if (unlikely(waits->depth == MAX_SPINS))
		return NULL;
	WRITE_ONCE(wait->start_tb, 0);
	waits->depth++;
	wait->stint = stint_of(current);
	wait->sp = sp;
	wait->mark = lockprof_preempt_mark();
	return wait;
}

static __always_inline struct wait *my_sleep(void)
{
	struct sleepers *set = sleepers_of(current);
	int way = find_sleeper(set, (unsigned long)current);

	return way < 0 ? NULL : &set->waits[way];
}

static __always_inline bool claim_way(struct sleepers *set, int way, unsigned long tag)
{
	return !READ_ONCE(set->tasks[way]) &&
	       !cmpxchg_acquire(&set->tasks[way], 0, (unsigned long)current + tag);
}

static __always_inline struct wait *new_sleep(struct sleepers *set, unsigned long tag)
{
	if (likely(claim_way(set, 0, tag)))
		return set->waits;
	for (int way = 1; way < SLEEPER_WAYS; way++) {
		if (claim_way(set, way, tag)) {
			atomic_inc(&set->spilled);
			return &set->waits[way];
		}
	}
	return NULL;
}

static __always_inline void free_sleep(struct sleepers *set, int way)
{
	WRITE_ONCE(set->waits[way].start_tb, 0);
	/* Pairs with claim_way(). */
	smp_store_release(&set->tasks[way], 0);
	if (way)
		atomic_dec(&set->spilled);
}

/* Fill in what all waits have.  Return: the holder, or NULL. */
static __always_inline struct task_struct *describe(struct wait *wait, const void *lock,
						    unsigned int flags, unsigned int row,
						    unsigned long ip, unsigned long sp)
{
	/* The lock changes hands all the time, so look at it first. */
	struct task_struct *holder = find_holder(&wait->holder, lock, flags);

	wait->lock = lock;
	wait->flags = flags;
	wait->row = row;
	wait->is_settled = false;
	wait->stack = NOT_SEEN;
	wait->cgroup = NOT_SEEN;
	wait->frame = sp;
	wait->site = lockprof_caller(ip, &wait->frame);
	return holder;
}

static __always_inline void publish(struct wait *wait, u64 start_tb)
{
	wait->attachment = attachment;
	/* Pairs with lockprof_copy_wait(). */
	smp_store_release(&wait->start_tb, start_tb);
}

/* For readers, in any context.  Return: whether @copy is of a wait that is in progress. */
bool lockprof_copy_wait(struct wait *copy, const struct wait *wait)
{
	/* Pairs with publish(). */
	u64 start_tb = smp_load_acquire(&wait->start_tb);

	/* The waiter may write it meanwhile. */
	*copy = data_race(*wait);
	/* If the time is still the same after the rest was read, that is all of one wait. */
	smp_rmb();
	return start_tb && READ_ONCE(wait->start_tb) == start_tb && copy->site &&
	       !is_abandoned(copy);
}

/* Whether this CPU's newest wait was begun with this @lock and @sp.  Interrupts are off. */
bool lockprof_is_spinning(const void *lock, unsigned long sp)
{
	struct cpu_waits *waits = raw_cpu_read(cpu_waits);
	const struct wait *wait = waits->busy ? NULL : newest_spin(waits);

	return wait && wait->lock == lock && wait->sp == sp;
}

/* Locks have spinlocks inside, and a wait for one of those is part of the wait for the lock. */
static __always_inline bool is_inner_lock(const struct wait *spin, const void *lock)
{
	const struct wait *sleep;

	if (spin && (size_t)(lock - spin->lock) < sizeof(arch_rwlock_t))
		return spin->flags != WAIT_SPIN;
	sleep = my_sleep();
	return sleep && sleep->start_tb && (size_t)(lock - sleep->lock) < sizeof(struct mutex);
}

/* @outer is the wait that this one may be part of, or NULL. */
static __always_inline void begin_kernel_wait(struct wait *wait, struct wait *outer, u64 now_tb,
					      const void *lock, unsigned int flags,
					      unsigned long ip, unsigned long sp)
{
	const struct task_struct *holder;

	wait->named = unlikely(outer) && outer->row && outer->lock == lock ? outer : NULL;
	holder = describe(wait, lock, flags, 0, ip, sp);
	/* From here on use the copies in @wait, so that few registers have to be saved. */
	wait->identity = lockprof_static_lock(wait->lock);
	if (unlikely(wait->named)) {
		wait->identity = wait->identity ?: wait->named->identity;
		wait->holder.row = wait->named->holder.row;
	}
	if (!wait->identity && wait->flags != WAIT_MUTEX)
		wait->identity = lockprof_identify(wait->lock, wait->flags, holder);
	if (lockprof_charges(DETAIL_WAITS))
		lockprof_witness(wait, holder);
	publish(wait, now_tb);
}

/* In the next two, an @ip of 0 stands for their own caller. */
static noinline void begin_spin(const void *lock, unsigned int flags, unsigned long ip,
				unsigned long sp)
{
	u64 now_tb = mftb();
	unsigned long irq_flags;
	struct cpu_waits *waits = get_waits(&irq_flags, true);
	struct wait *outer, *wait;

	if (!waits)
		return;
	outer = newest_spin(waits);
	wait = new_spin(waits, sp);
	if (unlikely(!wait)) {
		waits->lost++;
	} else if (flags == WAIT_SPIN && is_inner_lock(outer, lock)) {
		wait->lock = lock;
		wait->flags = flags;
		wait->site = 0;
		wait->row = 0;
		publish(wait, now_tb);
	} else {
		begin_kernel_wait(wait, outer, now_tb, lock, flags, ip ?: _RET_IP_,
				  ip ? sp : LP_CALLER_SP);
	}
	put_waits(waits, irq_flags);
}

/*
 * A task waits for one lock at a time, so if it has a @way already, that is stale.  No interrupt
 * touches a task's entry, so they can stay on.
 */
static noinline void begin_sleep(const void *lock, unsigned int flags, unsigned long ip,
				 unsigned long sp, struct sleepers *set, int way)
{
	u64 now_tb = mftb();
	struct cpu_waits *waits;
	struct wait *wait;

	preempt_disable_notrace();
	wait = way >= 0 ? &set->waits[way] : new_sleep(set, 0);
	if (likely(wait)) {
		way = find_sleeper(set, (unsigned long)current + SLEEPER_IS_NAMED);
		begin_kernel_wait(wait, way < 0 ? NULL : &set->waits[way], now_tb, lock, flags,
				  ip ?: _RET_IP_, ip ? sp : LP_CALLER_SP);
	} else {
		waits = raw_cpu_read(cpu_waits);
		waits->lost++;
	}
	preempt_enable_notrace();
}

/* The commonest case of that: a traced mutex, whose wait is the only one in its set. */
static noinline void begin_mutex(const void *lock, struct sleepers *set)
{
	u64 now_tb = mftb();

	preempt_disable_notrace();
	begin_kernel_wait(set->waits, NULL, now_tb, lock, WAIT_MUTEX, _RET_IP_, LP_CALLER_SP);
	preempt_enable_notrace();
}

static __always_inline void begin(const void *lock, unsigned int flags, unsigned long ip,
				  unsigned long sp)
{
	struct sleepers *set;
	int way;

	if (flags & WAIT_MUTEX) {
		flags = WAIT_MUTEX;
	} else if (flags & WAIT_SPIN) {
		if (ip || flags != WAIT_SPIN || lockprof_spinlocks_traced)
			begin_spin(lock, flags, ip, sp);
		return;
	}
	/* A mutex begins again whenever it changes between spinning and sleeping. */
	set = sleepers_of(current);
	way = find_sleeper(set, (unsigned long)current);
	if (way >= 0 && set->waits[way].lock == lock)
		return;
	if (!ip && flags == WAIT_MUTEX && !atomic_read(&set->spilled) && claim_way(set, 0, 0))
		begin_mutex(lock, set);
	else
		begin_sleep(lock, flags, ip, sp, set, way);
}

/* For kprobes.  @ip and @sp are where to start looking for the site: see lockprof_caller(). */
void lockprof_wait_begin(const void *lock, unsigned int flags, unsigned long ip, unsigned long sp)
{
	begin(lock, flags, ip, sp);
}

void lockprof_on_contention_begin(void *unused, void *lock, unsigned int flags)
{
	/* With lockdep a mutex has no fast path, so even a free one comes here. */
	if (!IS_ENABLED(CONFIG_DEBUG_LOCK_ALLOC) || flags != (WAIT_MUTEX | WAIT_SPIN) ||
	    mutex_is_locked(lock))
		begin(lock, flags, 0, 0);
}

/* A spinlock's history is one more cache line to pass around with it, so that needs detail=1. */
static __always_inline void settle(struct wait *wait, u64 now_tb)
{
	if (wait->flags & WAIT_SPIN ? lockprof_charges(DETAIL_WAITS) :
				      wait->flags == WAIT_MUTEX || is_rwsem(wait->flags))
		lockprof_settle(wait, now_tb);
	else
		lockprof_judge_holder(&wait->holder);
}

static __always_inline void end_kernel_wait(struct wait *wait, u64 now_tb)
{
	u64 wait_tb = now_tb - wait->start_tb;

	if (unlikely(!wait->site) || !is_current(wait->start_tb, now_tb))
		return;
	settle(wait, now_tb);
	sum_wait(wait, wait_tb);
	if (lockprof_charges(DETAIL_WAITS))
		lockprof_charge_wait(wait, wait_tb);
	if (unlikely(wait->named)) {
		wait->named->holder = wait->holder;
		wait->named->is_settled = true;
	} else if (unlikely(wait_tb >= READ_ONCE(lp_stall_tb))) {
		lockprof_log_wait(wait, wait_tb);
	}
}

static noinline void end_in_full(const void *lock, u64 now_tb)
{
	unsigned long irq_flags;
	struct cpu_waits *waits = get_waits(&irq_flags, false);
	struct sleepers *set = NULL;
	struct wait *wait;
	int way = 0;

	if (!waits)
		return;
	wait = newest_spin(waits);
	if (!wait || wait->lock != lock || wait->row) {
		set = sleepers_of(current);
		way = find_sleeper(set, (unsigned long)current);
		wait = way >= 0 && set->waits[way].lock == lock ? &set->waits[way] : NULL;
	}
	if (likely(wait)) {
		end_kernel_wait(wait, now_tb);
		if (set)
			free_sleep(set, way);
		else
			waits->depth--;
	}
	put_waits(waits, irq_flags);
}

/*
 * Most waits are sleeps that are far too short for a stall, and go to sums that exist already.
 * No interrupt adds to a sleep's sums, so for those they can stay on.
 */
static __always_inline bool try_end_sleep(const void *lock, u64 now_tb)
{
	const struct cpu_waits *waits = raw_cpu_read(cpu_waits);
	struct sleepers *set = sleepers_of(current);
	struct wait *wait = set->waits;
	u64 wait_tb;

	if (lockprof_charges(DETAIL_WAITS) || waits->depth ||
	    READ_ONCE(set->tasks[0]) != (unsigned long)current || wait->lock != lock || wait->named)
		return false;
	wait_tb = now_tb - wait->start_tb;
	if (wait->start_tb < READ_ONCE(lockprof_epoch_tb) || wait_tb >> 32 ||
	    wait_tb >= READ_ONCE(lp_stall_tb) / SHORT_TURNS || !try_sum_sleep(wait, (u32)wait_tb))
		return false;
	lockprof_note_turn(wait, now_tb, READ_ONCE(lp_stall_tb) / SHORT_TURNS);
	free_sleep(set, 0);
	return true;
}

void lockprof_on_contention_end(void *unused, void *lock, int ret)
{
	u64 now_tb = mftb();

	preempt_disable_notrace();
	if (!try_end_sleep(lock, now_tb))
		end_in_full(lock, now_tb);
	preempt_enable_notrace();
}

void lockprof_wait_end(const void *lock)
{
	end_in_full(lock, mftb());
}

/* Return: the time, by which lockprof_named_wait_end() knows the wait. */
u64 lockprof_named_wait_begin(const void *lock, unsigned int flags, unsigned int row,
			      unsigned int holder_row)
{
	u64 now_tb = mftb();
	unsigned long irq_flags;
	struct cpu_waits *waits = get_waits(&irq_flags, true);
	struct wait *wait;

	if (!waits)
		return now_tb;
	if (flags & WAIT_SPIN) {
		newest_spin(waits);
		wait = new_spin(waits, 0);
	} else {
		wait = new_sleep(sleepers_of(current), SLEEPER_IS_NAMED);
	}
	if (likely(wait)) {
		describe(wait, lock, flags, row, _RET_IP_, LP_CALLER_SP);
		wait->named = NULL;
		wait->identity = ROW_IDENTITY(row);
		wait->holder.row = holder_row;
		publish(wait, now_tb);
	} else {
		waits->lost++;
	}
	put_waits(waits, irq_flags);
	return now_tb;
}

static void end_named_wait(struct wait *wait, u64 now_tb)
{
	if (wait->start_tb < READ_ONCE(lockprof_epoch_tb) || now_tb < wait->start_tb)
		return;
	if (!wait->is_settled)
		settle(wait, now_tb);
	if (unlikely(now_tb - wait->start_tb >= READ_ONCE(lp_stall_tb)))
		lockprof_log_wait(wait, now_tb - wait->start_tb);
}

void lockprof_named_wait_end(unsigned int flags, u64 start_tb, u64 now_tb)
{
	unsigned long irq_flags;
	struct cpu_waits *waits = get_waits(&irq_flags, false);

	if (!waits)
		return;
	if (flags & WAIT_SPIN) {
		/* Above it there may be a wait of the kernel's whose end was not seen. */
		for (unsigned int at = waits->depth; at--;) {
			if (waits->spins[at].row && waits->spins[at].start_tb == start_tb) {
				end_named_wait(&waits->spins[at], now_tb);
				waits->depth = at;
				break;
			}
		}
	} else {
		struct sleepers *set = sleepers_of(current);
		int way = find_sleeper(set, (unsigned long)current + SLEEPER_IS_NAMED);

		if (way >= 0) {
			end_named_wait(&set->waits[way], now_tb);
			free_sleep(set, way);
		}
	}
	put_waits(waits, irq_flags);
}

/* Call only while no probe is attached: the ends of the kernel's waits will not be seen. */
void lockprof_waits_abandon(void)
{
	WRITE_ONCE(attachment, attachment + 1);
	for (struct sleepers *set = lockprof_sleepers; set < lockprof_sleepers + BIT(SLEEPER_BITS);
	     set++) {
		for (int way = 0; way < SLEEPER_WAYS; way++) {
			unsigned long task = READ_ONCE(set->tasks[way]);

			if (task && !(task & SLEEPER_IS_NAMED))
				free_sleep(set, way);
		}
	}
}

/* Call only while recording is stopped. */
void lockprof_waits_clear(void)
{
	struct cpu_waits *waits;

	for_each_in_area_resched(waits, &lockprof_waits_area)
		WRITE_ONCE(waits->lost, 0);
}

void lockprof_waits_info(struct seq_file *m)
{
	struct cpu_waits *waits;
	u64 lost = 0;

	for_each_in_area_resched(waits, &lockprof_waits_area)
		lost += READ_ONCE(waits->lost);
	lp_info_u64(m, "limit.waits", MAX_SLEEPERS);
	lp_info_u64(m, "lost.waits", lost);
}

int lockprof_waits_init(void)
{
	lockprof_sleepers = lockprof_alloc(BIT(SLEEPER_BITS), sizeof(*lockprof_sleepers));
	return lockprof_sleepers ? 0 : lp_no_memory(lockprof_waits_area.what);
}
