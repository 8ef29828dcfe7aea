// SPDX-License-Identifier: GPL-2.0-only
/*
 * Timed loops.  Results are in picoseconds for each turn, which under QEMU's
 * -icount are thousandths of an instruction.
 */
#include <asm/hvcall.h>
#include <lockprof.h>

#include "load.h"

/* The fastest batch is one that nothing interrupted. */
static s64 time_batches(void (*batch)(void), s64 batches)
{
	u64 best_tb = U64_MAX;

	do {
		u64 start_tb = mftb();

		batch();
		best_tb = min(best_tb, mftb() - start_tb);
	} while (--batches > 0 && keep_going());
	return best_tb * (PSEC_PER_SEC / BATCH) / ppc_tb_freq;
}

/* time FORM BATCHES: one lock and unlock, and the loop around them. */
s64 do_time(const s64 *arg)
{
	const struct form *form = form_of(arg[0]);

	return form && form->batch ? time_batches(form->batch, arg[1]) : -ENOENT;
}

static named_spinlock_t object_lock;

static void object_batch(void)
{
	for (int i = 0; i < BATCH; i++) {
		named_spin_lock(&object_lock);
		named_spin_unlock(&object_lock);
	}
}

/* time_object BATCHES: the same for a spinlock in a registered object. */
s64 do_time_object(const s64 *arg)
{
	struct lockprof_struct object;
	s64 time;

	lockprof_register_struct(&object, "bench", 0);
	named_spinlock_init_in(&object_lock, "timed", &object);
	time = time_batches(object_batch, arg[0]);
	lockprof_unregister_struct(&object);
	return time;
}

static const struct form *inner;

static void nested_batch(void)
{
	static DEFINE_NAMED_RWLOCK(outer);

	named_read_lock(&outer);
	inner->batch();
	named_read_unlock(&outer);
}

/* time_nested FORM BATCHES: the same for a spinning lock, while the CPU holds another. */
s64 do_time_nested(const s64 *arg)
{
	inner = form_of(arg[0]);
	if (!inner || !inner->batch || inner->sleeps)
		return -ENOENT;
	return time_batches(nested_batch, arg[1]);
}

static void hcall_batch(void)
{
	static DEFINE_NAMED_SPINLOCK(calling);

	named_spin_lock(&calling);
	for (int i = 0; i < BATCH; i++)
		plpar_hcall_norets(FIRST_OPCODE);
	named_spin_unlock(&calling);
}

/* time_hcall BATCHES: one hcall under a named spinlock. */
s64 do_time_hcall(const s64 *arg)
{
	return time_batches(hcall_batch, arg[0]);
}

static void slow_path_batch(void)
{
	for (int i = 0; i < BATCH; i++) {
		arch_spinlock_t lock = __ARCH_SPIN_LOCK_UNLOCKED;

		preempt_disable();
		queued_spin_lock_slowpath(&lock);
		preempt_enable();
	}
}

/* time_slow_path BATCHES: a spinlock that was busy, and is free by the time the wait begins. */
s64 do_time_slow_path(const s64 *arg)
{
	return time_batches(slow_path_batch, arg[0]);
}

static DEFINE_MUTEX(contended_mutex);
static struct helper rival;
static bool rival_is_done;

/* It outranks the holder on their one CPU, so it runs when woken and then blocks. */
static void contend(void *unused)
{
	for (;;) {
		set_current_state(TASK_IDLE);
		if (READ_ONCE(rival_is_done))
			break;
		schedule();
		mutex_lock(&contended_mutex);
		mutex_unlock(&contended_mutex);
	}
	__set_current_state(TASK_RUNNING);
}

static void contended_batch(void)
{
	for (int i = 0; i < BATCH; i++) {
		mutex_lock(&contended_mutex);
		wake_up_process(rival.task);
		schedule();
		mutex_unlock(&contended_mutex);
		schedule();
	}
}

/* time_contended BATCHES: one wait for a mutex, with the four context switches that it takes. */
s64 do_time_contended(const s64 *arg)
{
	s64 result;

	migrate_disable();
	rival_is_done = false;
	result = helper_start(&rival, smp_processor_id(), contend, NULL);
	if (!result) {
		sched_set_fifo(rival.task);
		result = time_batches(contended_batch, arg[0]);
		WRITE_ONCE(rival_is_done, true);
		wake_up_process(rival.task);
		helper_join(&rival);
	}
	migrate_enable();
	return result;
}
