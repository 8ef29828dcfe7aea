// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where kernel=1 sees waits: at the contention tracepoints, and for spinlocks at a
 * kretprobe on their slow path if the tracepoints miss them.  Whether they do is
 * asked of the running kernel.  powerpc's own spinlock had no tracepoints at first,
 * and the generic one before it leaves out a dedicated LPAR's first waiter.
 */
#include <linux/kprobes.h>
#include <lparprof/compat.h>
#include <lparprof/tracepoint.h>

#include "contention.h"

static bool spinlocks_traced __read_mostly;
static const char *spinlocks_why_not;

static notrace void on_begin(void *unused, void *lock, unsigned int flags)
{
	const unsigned long *frame = __builtin_frame_address(0);

	if (flags != WAIT_SPIN || spinlocks_traced)
		lockprof_wait_begin(lock, flags, _RET_IP_, *frame);
}

static notrace void on_end(void *unused, void *lock, int ret)
{
	lockprof_wait_end(lock);
}

/* No wait may be seen to begin and not to end. */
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
	lp_spin_lock_slowpath(&lock);
	preempt_enable();
	lp_probes_detach(&trial, 1);
	return 0;
}

#ifdef CONFIG_KRETPROBES

static struct kretprobe slow_path;
static bool slow_path_probed;
static u64 missed_offset;

static notrace int on_slow_path(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const void *lock = (const void *)regs->gpr[3];

	*(const void **)call->data = lock;
	lockprof_wait_begin(lock, WAIT_SPIN, regs->link, kernel_stack_pointer(regs));
	return 0;
}

static notrace int on_slow_path_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	lockprof_wait_end(*(const void **)call->data);
	return 0;
}

/* Waits that the kprobes core did not show us, since the last reset. */
static u64 missed(void)
{
	return missed_offset + slow_path.nmissed + slow_path.kp.nmissed;
}

void lockprof_probes_clear(void)
{
	missed_offset -= missed();
}

static int attach_kretprobe(void)
{
	int err;

	missed_offset = missed();
	slow_path = (struct kretprobe) {
		.kp.symbol_name = lp_spin_lock_slowpath_name(),
		.entry_handler = on_slow_path,
		.handler = on_slow_path_return,
		.data_size = sizeof(void *),
		/* A task, a softirq, an interrupt and an NMI. */
		.maxactive = 4 * num_possible_cpus(),
	};
	err = register_kretprobe(&slow_path);
	slow_path_probed = !err;
	return err;
}

static void detach_kretprobe(void)
{
	if (slow_path_probed)
		unregister_kretprobe(&slow_path);
	slow_path_probed = false;
}

#else

static u64 missed(void)
{
	return 0;
}

void lockprof_probes_clear(void)
{
}

static int attach_kretprobe(void)
{
	return -EOPNOTSUPP;
}

static void detach_kretprobe(void)
{
}

#endif /* CONFIG_KRETPROBES */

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
	err = lockprof_contention_alloc();
	if (err)
		return err;

	err = spinlocks_traced ? 0 : try_spinlock_tracing();
	err = err ?: lp_probes_attach(tracepoints, ARRAY_SIZE(tracepoints));
	if (err) {
		pr_err("kernel: cannot attach to the contention tracepoints: %pe\n", ERR_PTR(err));
		return err;
	}

	err = spinlocks_traced ? 0 : attach_kretprobe();
	if (err == -ENOMEM) {
		lockprof_probes_detach();
		return lockprof_no_memory("the spinlock probe");
	}
	spinlocks_why_not = err ? "this kernel traces no spinlock and allows no kprobe on one" :
				  NULL;
	return 0;
}

void lockprof_probes_detach(void)
{
	detach_kretprobe();
	lp_probes_detach(tracepoints, ARRAY_SIZE(tracepoints));
	lockprof_contention_forget_waits();
}

void lockprof_probes_info(struct seq_file *m, bool wanted)
{
	const char *why_not = why_no_tracepoints();

	lp_info_u64(m, "kernel", wanted);
	lp_info_source(m, "source.contention", why_not);
	lp_info_source(m, "source.spinlocks", why_not ?: spinlocks_why_not);
	lp_info_source(m, "source.lock_names", IS_ENABLED(CONFIG_KALLSYMS_ALL) ? NULL :
		       "this kernel has no symbols for its data (CONFIG_KALLSYMS_ALL)");
	lp_info_u64(m, "lost.spinlocks", missed());
}
