// SPDX-License-Identifier: GPL-2.0-only
/*
 * For kernel=1: waits that no tracepoint shows, seen by kretprobes on the functions that
 * the kernel calls once it has found a lock busy.  The first argument of each is the lock.
 */
#include <linux/slab.h>

#include "lib/preemptible.h"
#include "slowpaths.h"
#include "waits.h"

static __always_inline int begin(struct kretprobe_instance *call, struct pt_regs *regs,
				 unsigned int flags)
{
	const void *lock = (const void *)regs->gpr[3];

	*(const void **)call->data = lock;
	lockprof_wait_begin(lock, flags, regs->link, kernel_stack_pointer(regs));
	return 0;
}

static notrace int on_spinlock(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return begin(call, regs, WAIT_SPIN);
}

static notrace int on_read_lock(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return begin(call, regs, WAIT_SPIN | WAIT_READ);
}

static notrace int on_write_lock(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return begin(call, regs, WAIT_SPIN | WAIT_WRITE);
}

static notrace int on_mutex(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return begin(call, regs, WAIT_MUTEX);
}

static notrace int on_down_read(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return begin(call, regs, WAIT_READ);
}

static notrace int on_down_write(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return begin(call, regs, WAIT_WRITE);
}

static notrace int on_semaphore(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return begin(call, regs, 0);
}

static notrace int on_interrupt_reader(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return in_interrupt() ? on_read_lock(call, regs) : 1;
}

static notrace int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	lockprof_wait_end(*(const void **)call->data);
	return 0;
}

/* RWLOCKS covers the readers in interrupts too, so only one of those two is attached. */
static const struct {
	enum wait_kind kind;
	const char *function;	/* NULL for the spinlock's, which is chosen at boot */
	kretprobe_handler_t on_entry;
} paths[] = {
	{ SPINLOCKS, NULL, on_spinlock },
	{ RWLOCKS, "queued_read_lock_slowpath", on_read_lock },
	{ RWLOCKS, "queued_write_lock_slowpath", on_write_lock },
	{ INTERRUPT_READERS, "queued_read_lock_slowpath", on_interrupt_reader },
	{ MUTEXES, "__mutex_lock_slowpath", on_mutex },
	{ MUTEXES, "__mutex_lock_interruptible_slowpath", on_mutex },
	{ MUTEXES, "__mutex_lock_killable_slowpath", on_mutex },
	{ MUTEXES, "__ww_mutex_lock_slowpath", on_mutex },
	{ MUTEXES, "__ww_mutex_lock_interruptible_slowpath", on_mutex },
	{ RWSEMS, "rwsem_down_read_slowpath", on_down_read },
	{ RWSEMS, "rwsem_down_write_slowpath", on_down_write },
	{ SEMAPHORES, "__down", on_semaphore },
	{ SEMAPHORES, "__down_interruptible", on_semaphore },
	{ SEMAPHORES, "__down_killable", on_semaphore },
	{ SEMAPHORES, "__down_timeout", on_semaphore },
};

/* Under lp_mutex.  There is a probe for each path while any is attached. */
static struct lp_preemptible *probes;
static u64 missed_before;

static int attach(size_t i)
{
	bool sleeps = paths[i].kind >= MUTEXES;
	const struct kretprobe settings = {
		.kp.symbol_name = paths[i].function ?: lp_spin_lock_slowpath_name(),
		.entry_handler = paths[i].on_entry,
		.handler = on_return,
		.data_size = sizeof(void *),
		/* A CPU can spin in a task, a softirq, an interrupt and an NMI at once. */
		.maxactive = sleeps ? MAX_SLEEPERS : 4 * num_present_cpus(),
	};

	return sleeps ? lp_preemptible_attach(&probes[i], &settings) :
			lp_kretprobe_attach(&probes[i].ret, &settings);
}

/* Return: 0, or why some of this kind's functions have no probe. */
int lockprof_slowpaths_attach(enum wait_kind kind)
{
	int err = 0;

	probes = probes ?: kcalloc(ARRAY_SIZE(paths), sizeof(*probes), GFP_KERNEL | __GFP_NOWARN);
	if (!probes)
		return -ENOMEM;
	for (size_t i = 0; i < ARRAY_SIZE(paths) && err != -ENOMEM; i++)
		if (paths[i].kind == kind)
			err = attach(i) ?: err;
	return err;
}

void lockprof_slowpaths_detach(void)
{
	for (size_t i = 0; probes && i < ARRAY_SIZE(paths); i++)
		lp_preemptible_detach(&probes[i]);
	missed_before = lockprof_slowpaths_missed();
	kfree(probes);
	probes = NULL;
}

/* Why the probes that are attached for a kind see nothing at the moment, or NULL. */
const char *lockprof_slowpaths_why_not(enum wait_kind kind)
{
	const char *why = NULL;

	for (size_t i = 0; probes && i < ARRAY_SIZE(paths); i++)
		if (paths[i].kind == kind)
			why = why ?: lp_kretprobe_why_not(&probes[i].ret);
	return why;
}

u64 lockprof_slowpaths_missed(void)
{
	u64 missed = missed_before;

	for (size_t i = 0; probes && i < ARRAY_SIZE(paths); i++)
		missed += lp_kretprobe_missed(&probes[i].ret);
	return missed;
}

size_t lockprof_slowpaths_bytes(void)
{
	size_t bytes = 0;

	for (size_t i = 0; probes && i < ARRAY_SIZE(paths); i++)
		bytes += lp_kretprobe_bytes(&probes[i].ret);
	return bytes;
}
