// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses where kernel=1 sees each kind of wait, and tells "info" what it found.
 *
 * The contention tracepoints are cheapest, but came only in Linux 5.19.  They miss an
 * rwlock's reader in an interrupt, and spinlocks and rwlocks that are not queued.  The rest
 * is tried out.  RHEL 9.2 has the tracepoints and never calls them, powerpc's own queued
 * spinlock had none at first, and the generic one before it leaves out a dedicated LPAR's
 * first waiter.  What they miss is seen by kretprobes on slow paths, or by kprobes in the
 * loops of locks that have none.
 */
#include <linux/semaphore.h>

#include "lib/helpers.h"
#include "lib/info.h"
#include "lib/kretprobe.h"
#include "lib/tracepoint.h"
#include "probes.h"
#include "slowpaths.h"
#include "spinloops.h"
#include "wait_rows.h"
#include "waits.h"

enum method { BY_NOTHING, BY_TRACEPOINTS, BY_SLOW_PATHS, BY_SPIN_LOOPS };

static const char *const method_texts[] = {
	[BY_NOTHING] = "not seen",
	[BY_TRACEPOINTS] = "contention tracepoints",
	[BY_SLOW_PATHS] = "kretprobes on slow paths",
	[BY_SPIN_LOOPS] = "kprobes in spin loops",
};

static const char *const source_keys[WAIT_KINDS] = {
	[SPINLOCKS] = "source.spinlocks",
	[RWLOCKS] = "source.rwlocks",
	[INTERRUPT_READERS] = "source.interrupt_readers",
	[MUTEXES] = "source.mutexes",
	[RWSEMS] = "source.rwsems",
	[SEMAPHORES] = "source.semaphores",
	[OTHER_LOCKS] = "source.other_locks",
};

/* What the last attachment found.  Under lp_mutex. */
static struct {
	enum method method;
	int err;
} sources[WAIT_KINDS];

static bool others_traced, was_attached, holds_kprobes;
static u64 missed_before_reset;

/* The end is attached first and detached last, so that every wait that begins also ends. */
static struct lp_probe tracepoints[] = {
	{ .name = "contention_end", .func = lockprof_on_contention_end },
	{ .name = "contention_begin", .func = lockprof_on_contention_begin },
};

struct trial_locks {
	arch_spinlock_t spinlock;
	struct semaphore semaphore;
};

static notrace void on_trial(void *data, void *lock, unsigned int flags)
{
	struct trial_locks *locks = data;

	if (lock == &locks->spinlock)
		lockprof_spinlocks_traced = true;
	else if (lock == &locks->semaphore)
		others_traced = true;
}

/* Go through two slow paths with locks of our own, and see whether that is traced. */
static int try_tracing(void)
{
	struct trial_locks locks = { .spinlock = __ARCH_SPIN_LOCK_UNLOCKED };
	struct lp_probe trial = { .func = on_trial, .data = &locks, .tp = tracepoints[1].tp };
	int err = lp_probes_attach(&trial, 1);

	if (err)
		return err;
	preempt_disable();
	queued_spin_lock_slowpath(&locks.spinlock);
	preempt_enable();
	sema_init(&locks.semaphore, 1);
	down(&locks.semaphore);
	err = down_timeout(&locks.semaphore, 0);
	lp_probes_detach(&trial, 1);
	return err == -ETIME ? 0 : err;
}

static bool has_tracepoints(void)
{
	return lp_probes_find(tracepoints, ARRAY_SIZE(tracepoints));
}

static const char *why_no_waits(void)
{
	return has_tracepoints() || IS_ENABLED(CONFIG_KRETPROBES) ? NULL :
	       "this kernel has no contention tracepoints and no kprobes";
}

static enum method method_for(enum wait_kind kind)
{
	if (kind < MUTEXES && !IS_ENABLED(CONFIG_PPC_QUEUED_SPINLOCKS))
		return BY_SPIN_LOOPS;
	if (kind == SPINLOCKS ? lockprof_spinlocks_traced :
				kind != INTERRUPT_READERS && others_traced)
		return BY_TRACEPOINTS;
	/* These wait in the middle of a function, where no kretprobe can see it. */
	return kind == OTHER_LOCKS ? BY_NOTHING : BY_SLOW_PATHS;
}

/* Whether the probes for RWLOCKS see this kind as well. */
static bool comes_with_rwlocks(enum wait_kind kind)
{
	return kind == INTERRUPT_READERS && sources[RWLOCKS].method != BY_TRACEPOINTS;
}

static int attach_kprobes(enum wait_kind kind, enum method method)
{
	if (method == BY_TRACEPOINTS)
		return 0;
	if (method == BY_NOTHING || !holds_kprobes)
		return -EOPNOTSUPP;
	if (comes_with_rwlocks(kind))
		return sources[RWLOCKS].err;
	if (method == BY_SLOW_PATHS)
		return lockprof_slowpaths_attach(kind);
	/* RHEL 8 has a queued rwlock all the same, for tasklist_lock.  Others lack the symbols. */
	if (kind == RWLOCKS && lockprof_slowpaths_attach(RWLOCKS) == -ENOMEM)
		return -ENOMEM;
	return lockprof_spinloops_attach(kind == RWLOCKS);
}

static int attach_tracepoints(void)
{
	int err = was_attached ? 0 : try_tracing();

	err = err ?: lp_probes_attach(tracepoints, ARRAY_SIZE(tracepoints));
	if (err)
		pr_err("kernel: cannot attach to the contention tracepoints: %pe\n", ERR_PTR(err));
	return err;
}

/* A kernel that can show only some kinds of lock is no error. */
int lockprof_probes_attach(void)
{
	int err;

	if (why_no_waits()) {
		pr_err("kernel: %s\n", why_no_waits());
		return -EOPNOTSUPP;
	}
	err = lp_area_alloc(&lockprof_waits_area) ?: lockprof_wait_rows_alloc();
	if (!err && has_tracepoints())
		err = attach_tracepoints();
	if (err)
		return err;

	err = lp_kprobes_get();
	holds_kprobes = !err;
	for (int kind = 0; kind < WAIT_KINDS && err != -ENOMEM; kind++) {
		sources[kind].method = method_for(kind);
		err = attach_kprobes(kind, sources[kind].method);
		sources[kind].err = err;
	}
	if (err == -ENOMEM) {
		lockprof_probes_detach();
		return lp_no_memory("the kprobes");
	}
	was_attached = true;
	return 0;
}

void lockprof_probes_detach(void)
{
	lockprof_spinloops_detach();
	lockprof_slowpaths_detach();
	if (holds_kprobes)
		lp_kprobes_put();
	holds_kprobes = false;
	if (has_tracepoints())
		lp_probes_detach(tracepoints, ARRAY_SIZE(tracepoints));
	lockprof_waits_abandon();
}

static u64 missed(void)
{
	return lockprof_slowpaths_missed() + lockprof_spinloops_missed();
}

void lockprof_probes_clear(void)
{
	missed_before_reset = missed();
}

static const char *why_not(enum wait_kind kind)
{
	if (sources[kind].method == BY_NOTHING)
		return "waits for per-CPU rwsems and rt-mutexes need the contention tracepoints";
	if (sources[kind].err == -ENOEXEC)
		return "they are not queued, and lockprof does not recognise their code";
	if (sources[kind].err == -EBUSY)
		return LP_FTRACE_IS_OFF;
	if (sources[kind].err)
		return "this kernel has no tracepoint for them and allows no kprobe";
	if (sources[kind].method == BY_SPIN_LOOPS && holds_kprobes)
		return lp_kprobes_why_not();
	return lockprof_slowpaths_why_not(comes_with_rwlocks(kind) ? RWLOCKS : kind);
}

static void put_check(struct seq_file *m, const char *key, enum wait_kind kind)
{
	enum method method = sources[kind].err ? BY_NOTHING : sources[kind].method;

	lp_info_text(m, key, was_attached ? method_texts[method] :
		     "not known until kernel=1 has been tried");
}

void lockprof_probes_info(struct seq_file *m)
{
	lp_info_source(m, "source.contention", why_no_waits());
	lp_info_u64(m, "lost.kprobes", missed() - missed_before_reset);
	put_check(m, "check.spinlocks", SPINLOCKS);
	put_check(m, "check.rwlocks", RWLOCKS);
	put_check(m, "check.mutexes", MUTEXES);
	/* The command notes each missing source, which would only puzzle a user of named locks. */
	if (!was_attached)
		return;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		lp_info_source(m, source_keys[kind], why_not(kind));
	lp_info_source(m, "source.lock_names", IS_ENABLED(CONFIG_KALLSYMS_ALL) ? NULL :
		       "this kernel has no symbols for its data (CONFIG_KALLSYMS_ALL)");
}
