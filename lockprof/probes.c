// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where kernel=1 sees waits: at the contention tracepoints, and at kretprobes on the
 * slow paths that those miss.
 *
 * They miss an rwlock's reader in an interrupt or with softirqs off.  Whether they
 * miss spinlocks is asked of the running kernel: powerpc's own had no tracepoints
 * at first, and the generic one before it leaves out a dedicated LPAR's first waiter.
 */
#include "lib/helpers.h"
#include "lib/info.h"
#include "lib/kretprobe.h"
#include "lib/tracepoint.h"
#include "probes.h"
#include "waits.h"

#define NO_KPROBE "this kernel has no tracepoint for them and allows no kprobe"

enum slow_path { SPINLOCK, READER, SLOW_PATHS };

static bool spinlocks_traced __read_mostly;
static bool was_attached;
static bool is_missing[SLOW_PATHS];

static notrace void on_begin(void *unused, void *lock, unsigned int flags)
{
	const unsigned long *frame = __builtin_frame_address(0);

	/* With lockdep a mutex has no fast path, so even a free one comes here. */
	if (IS_ENABLED(CONFIG_DEBUG_LOCK_ALLOC) && flags == (WAIT_MUTEX | WAIT_SPIN) &&
	    !mutex_is_locked(lock))
		return;
	if (flags != WAIT_SPIN || spinlocks_traced)
		lockprof_wait_begin(lock, flags, _RET_IP_, *frame);
}

static notrace void on_end(void *unused, void *lock, int ret)
{
	lockprof_wait_end(lock);
}

/* The end is attached first and detached last, so that every wait that begins also ends. */
static struct lp_probe tracepoints[] = {
	{ .name = "contention_end", .func = on_end },
	{ .name = "contention_begin", .func = on_begin },
};

static notrace void on_trial(void *trial_lock, void *lock, unsigned int flags)
{
	if (lock == trial_lock)
		spinlocks_traced = true;
}

/* Go through the slow path with a lock of our own, and see whether that is traced. */
static int try_spinlock_tracing(void)
{
	arch_spinlock_t lock = __ARCH_SPIN_LOCK_UNLOCKED;
	struct lp_probe trial = { .func = on_trial, .data = &lock, .tp = tracepoints[1].tp };
	int err = lp_probes_attach(&trial, 1);

	if (err)
		return err;
	preempt_disable();
	queued_spin_lock_slowpath(&lock);
	preempt_enable();
	lp_probes_detach(&trial, 1);
	return 0;
}

static struct lp_kretprobe kretprobes[SLOW_PATHS];
static u64 missed_before_reset;

static __always_inline int begin_at(struct kretprobe_instance *call, struct pt_regs *regs,
				    unsigned int flags)
{
	const void *lock = (const void *)regs->gpr[3];

	*(const void **)call->data = lock;
	lockprof_wait_begin(lock, flags, regs->link, kernel_stack_pointer(regs));
	return 0;
}

static notrace int on_spinlock(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return begin_at(call, regs, WAIT_SPIN);
}

static notrace int on_reader(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return in_interrupt() ? begin_at(call, regs, WAIT_SPIN | WAIT_READ) : 1;
}

static notrace int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	lockprof_wait_end(*(const void **)call->data);
	return 0;
}

static u64 missed(void)
{
	return lp_kretprobe_missed(&kretprobes[SPINLOCK]) +
	       lp_kretprobe_missed(&kretprobes[READER]);
}

void lockprof_probes_clear(void)
{
	missed_before_reset = missed();
}

static int attach_kretprobe(enum slow_path path)
{
	const struct kretprobe settings = {
		.kp.symbol_name = path == SPINLOCK ? lp_spin_lock_slowpath_name() :
						     "queued_read_lock_slowpath",
		.entry_handler = path == SPINLOCK ? on_spinlock : on_reader,
		.handler = on_return,
		.data_size = sizeof(void *),
		/* A task, a softirq, an interrupt and an NMI. */
		.maxactive = 4 * num_possible_cpus(),
	};

	return lp_kretprobe_attach(&kretprobes[path], &settings);
}

static const char *why_no_tracepoints(void)
{
	return lp_probes_find(tracepoints, ARRAY_SIZE(tracepoints)) ? NULL :
	       "this kernel has no contention tracepoints";
}

/* A kernel that can show only some kinds of lock is no error. */
int lockprof_probes_attach(void)
{
	int err;

	if (why_no_tracepoints()) {
		pr_err("kernel: %s\n", why_no_tracepoints());
		return -EOPNOTSUPP;
	}
	err = lockprof_waits_alloc();
	if (err)
		return err;

	err = spinlocks_traced ? 0 : try_spinlock_tracing();
	err = err ?: lp_probes_attach(tracepoints, ARRAY_SIZE(tracepoints));
	if (err) {
		pr_err("kernel: cannot attach to the contention tracepoints: %pe\n", ERR_PTR(err));
		return err;
	}

	for (int path = spinlocks_traced ? READER : SPINLOCK; path < SLOW_PATHS; path++) {
		err = attach_kretprobe(path);
		if (err == -ENOMEM) {
			lockprof_probes_detach();
			return lp_no_memory("the kprobes");
		}
		is_missing[path] = err;
	}
	was_attached = true;
	return 0;
}

void lockprof_probes_detach(void)
{
	for (int path = 0; path < SLOW_PATHS; path++)
		lp_kretprobe_detach(&kretprobes[path]);
	lp_probes_detach(tracepoints, ARRAY_SIZE(tracepoints));
	lockprof_waits_abandon();
}

void lockprof_probes_info(struct seq_file *m)
{
	lp_info_source(m, "source.contention", why_no_tracepoints());
	lp_info_u64(m, "lost.kprobes", missed() - missed_before_reset);
	/* The rest is not known until kernel=1 has been tried. */
	if (!was_attached)
		return;
	lp_info_source(m, "source.spinlocks", is_missing[SPINLOCK] ? NO_KPROBE : NULL);
	lp_info_source(m, "source.interrupt_readers", is_missing[READER] ? NO_KPROBE : NULL);
	lp_info_source(m, "source.lock_names", IS_ENABLED(CONFIG_KALLSYMS_ALL) ? NULL :
		       "this kernel has no symbols for its data (CONFIG_KALLSYMS_ALL)");
}
