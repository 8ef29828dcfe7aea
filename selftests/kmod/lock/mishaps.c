// SPDX-License-Identifier: GPL-2.0-only
/*
 * What takes an NMI at the wrong moment, a migration or another kind of LPAR.  A kprobe's
 * trap stands in for the NMI: it too comes while interrupts are off.
 */
#include <linux/kprobes.h>
#include <asm/paravirt.h>
#include <lockprof.h>

#include "../../../lockprof/wait_flags.h"
#include "attached.h"
#include "load.h"

enum { BEGIN, END };

static struct lp_probe contention[] = {
	[BEGIN] = { .name = "contention_begin" },
	[END] = { .name = "contention_end" },
};

static bool has_tracepoints;

void mishaps_load_init(void)
{
	has_tracepoints = lp_probes_find(contention, ARRAY_SIZE(contention));
}

static void fire(int which, void *lock, unsigned int flags)
{
	for (const struct tracepoint_func *f = attached(&contention[which]); f->func; f++)
		((void (*)(void *, void *, unsigned int))f->func)(f->data, lock, flags);
}

/* nested_waits DEPTH: each for an rwlock, as if interrupts had come that deep. */
s64 do_nested_waits(const s64 *arg)
{
	rwlock_t locks[12];
	unsigned long flags;

	if (arg[0] > ARRAY_SIZE(locks))
		return -EINVAL;
	if (!has_tracepoints)
		return -ENODEV;
	local_irq_save(flags);
	for (s64 i = 0; i < arg[0]; i++)
		fire(BEGIN, &locks[i], WAIT_SPIN | WAIT_WRITE);
	for (s64 i = arg[0] - 1; i >= 0; i--)
		fire(END, &locks[i], 0);
	local_irq_restore(flags);
	return 0;
}

/* wait_at ADDRESS: one wait for an rwlock that is said to be there. */
s64 do_wait_at(const s64 *arg)
{
	if (!has_tracepoints)
		return -ENODEV;
	preempt_disable();
	fire(BEGIN, (void *)arg[0], WAIT_SPIN | WAIT_WRITE);
	fire(END, (void *)arg[0], 0);
	preempt_enable();
	return 0;
}

static const struct task_struct *victim;

static bool is_victim(void)
{
	return in_task() && cmpxchg(&victim, current, NULL) == current;
}

/* Run @work with a trap in @function.  -ENOENT unless @handler found this task there. */
static int with_trap(const char *function, kprobe_pre_handler_t handler, void (*work)(void))
{
	struct kprobe probe = { .symbol_name = function, .pre_handler = handler };
	int err = register_kprobe(&probe);

	if (err)
		return err;
	/* After this the task is new to its CPU. */
	msleep(20);
	local_irq_disable();
	victim = current;
	work();
	local_irq_enable();
	unregister_kprobe(&probe);
	return xchg(&victim, NULL) ? -ENOENT : 0;
}

static void wait_once(void)
{
	do_nested_waits((const s64 []){ 1 });
}

static int wait_in_trap(struct kprobe *probe, struct pt_regs *regs)
{
	if (is_victim())
		wait_once();
	return 0;
}

/* nmi_in_wait: a wait while lockprof is noting the start of another. */
s64 do_nmi_in_wait(const s64 *arg)
{
	return with_trap("lockprof:lockprof_caller", wait_in_trap, wait_once);
}

static DEFINE_NAMED_RWLOCK(outer_lock);
static DEFINE_NAMED_RWLOCK(inner_lock);
static unsigned int extra_levels;

static void read_outer(void)
{
	named_read_lock(&outer_lock);
	named_read_unlock(&outer_lock);
}

/* adopt() is given the first of a CPU's stacks, which follows the count of busy ones. */
static int read_in_trap(struct kprobe *probe, struct pt_regs *regs)
{
	unsigned int *level = (unsigned int *)(regs->gpr[3] - sizeof(long));

	if (*level != 1 || !is_victim())
		return 0;
	*level += extra_levels;
	named_read_lock(&inner_lock);
	named_read_unlock(&inner_lock);
	*level -= extra_levels;
	return 0;
}

/*
 * nmi_in_hold DEPTH: "inner_lock" is read while lockprof is noting a reader of
 * "outer_lock", as if by the last of that many NMIs, each inside the one before.
 */
s64 do_nmi_in_hold(const s64 *arg)
{
	extra_levels = arg[0] - 1;
	return with_trap("lockprof:adopt", read_in_trap, read_outer);
}

/* back_in_hold SECONDS: as if the timebase went back that far while "moved" was held. */
s64 do_back_in_hold(const s64 *arg)
{
	static DEFINE_NAMED_SPINLOCK(moved);

	named_spin_lock(&moved);
#ifdef CONFIG_LOCKPROF
	moved.prof.hold.start_tb += arg[0] * tb_ticks_per_sec;
#endif
	named_spin_unlock(&moved);
	return 0;
}

/* many_sites: one wait for a spinlock at each of 1,500 places. */
s64 do_many_sites(const s64 *arg)
{
	static arch_spinlock_t lock;

	preempt_disable();
#pragma GCC unroll 1500
	for (int i = 0; i < 1500; i++) {
		queued_spin_lock_slowpath(&lock);
		lock = (arch_spinlock_t)__ARCH_SPIN_LOCK_UNLOCKED;
	}
	preempt_enable();
	return 0;
}

/* dedicated 1|0: have the kernel lock as it does on processors of its own.  QEMU's are shared. */
s64 do_dedicated(const s64 *arg)
{
	if (arg[0])
		static_branch_disable(&shared_processor);
	else
		static_branch_enable(&shared_processor);
	return 0;
}
