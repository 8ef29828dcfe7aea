// SPDX-License-Identifier: GPL-2.0-only
/*
 * For kernel=1: waits for spinlocks and rwlocks that are not queued.
 *
 * Such a lock has no slow-path function and no tracepoint.  A probe on _raw_spin_lock()
 * itself would tax every acquisition, so we probe two instructions inside it that only a
 * waiter reaches.  The compiler turns arch_spin_lock() and its kin into this:
 *
 *		lwarx ... stwcx.	the first attempt
 *		return if it worked
 *	loop:	HMT_low			<- the wait begins, or goes on
 *		confer to the holder, on shared processors
 *		lwz; if busy, goto loop
 *		HMT_medium
 *		lwarx ... stwcx.	a copy of the attempt, for waiters only
 *		isync or lwsync		<- reached only with the lock: the wait ends
 *		if it failed, goto loop
 *
 * Nothing obliges it to, so a function that looks otherwise is refused.  The probes change
 * no register, and neither lies between a lwarx and its stwcx., where a trap would lose
 * the reservation for ever.
 */
#include <linux/kallsyms.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <asm/disassemble.h>
#include <asm/ppc-opcode.h>
#include <asm/time.h>

#include "lib/kretprobe.h"
#include "spinloops.h"
#include "waits.h"

#define INSN_HMT_LOW	0x7c210b78	/* or 1,1,1 */
#define INSN_HMT_MEDIUM	0x7c421378	/* or 2,2,2 */
#define INSN_ISYNC	0x4c00012c
#define INSN_LWSYNC	0x7c2004ac
#define XOP_LWARX	20
#define XOP_STWCX	150

/* How long a waiter stays in the probe before the kernel's loop gets another turn. */
#define LINGER_US	5

struct spinloop {
	struct kprobe begin, end;
	unsigned long start, size;	/* of the function */
	unsigned int lock_gpr;
	unsigned int flags;
	bool attached;
};

#define FORMS 4

static const struct {
	unsigned int flags;
	void *functions[FORMS];
} families[] = {
	{ WAIT_SPIN,
	  { _raw_spin_lock, _raw_spin_lock_bh, _raw_spin_lock_irq, _raw_spin_lock_irqsave } },
	{ WAIT_SPIN | WAIT_READ,
	  { _raw_read_lock, _raw_read_lock_bh, _raw_read_lock_irq, _raw_read_lock_irqsave } },
	{ WAIT_SPIN | WAIT_WRITE,
	  { _raw_write_lock, _raw_write_lock_bh, _raw_write_lock_irq, _raw_write_lock_irqsave } },
};

#define LOOPS (ARRAY_SIZE(families) * FORMS)

/* Under lp_mutex.  There is a loop for each function while any is attached. */
static struct spinloop *loops;
static u64 missed_before;

/*
 * A trap at each turn of the loop would keep this thread at normal priority, and take
 * cycles from its siblings, one of which may hold the lock.  So spin here for a while.
 */
static __always_inline void linger(const s32 *lock, unsigned int flags)
{
	u64 start_tb = mftb();

	HMT_low();
	while ((flags & WAIT_READ ? READ_ONCE(*lock) < 0 : READ_ONCE(*lock)) &&
	       mftb() - start_tb < LINGER_US * tb_ticks_per_usec)
		;
	HMT_medium();
}

static notrace int on_loop(struct kprobe *probe, struct pt_regs *regs)
{
	const struct spinloop *loop = container_of(probe, struct spinloop, begin);
	const s32 *lock = (const s32 *)regs->gpr[loop->lock_gpr];
	/* The loop has a call in it, so the function has made a stack frame by now. */
	const unsigned long *caller_sp = *(const unsigned long **)kernel_stack_pointer(regs);
	/* Its return address stays in the link register until it makes a call. */
	unsigned long ip = regs->link - loop->start < loop->size ?
			   caller_sp[STACK_FRAME_LR_SAVE] : regs->link;

	if (!lockprof_is_spinning(lock, (unsigned long)caller_sp))
		lockprof_wait_begin(lock, loop->flags, ip, (unsigned long)caller_sp);
	linger(lock, loop->flags);
	return 0;
}

static notrace int on_acquired(struct kprobe *probe, struct pt_regs *regs)
{
	const struct spinloop *loop = container_of(probe, struct spinloop, end);

	lockprof_wait_end((const void *)regs->gpr[loop->lock_gpr]);
	return 0;
}

/*
 * A kprobe with a post_handler is never optimized.  An optimized one restores the MSR that
 * it found, which turns interrupts back on if a soft-masked one came in between.
 */
static notrace void stay_a_trap(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static bool is_xop(u32 insn, unsigned int xop)
{
	return get_op(insn) == 31 && get_xop(insn) == xop && !get_ra(insn);
}

/* Whether it is "lwz" or "lwa" of the word that @gpr points to. */
static bool loads_from(u32 insn, unsigned int gpr)
{
	return get_ra(insn) == gpr && ((get_op(insn) == OP_LWZ && !get_d(insn)) ||
				       (get_op(insn) == OP_LD && get_d(insn) == 2));
}

/* Fill in where to probe, if the function has the shape that is drawn above. */
static bool find_loop(struct spinloop *loop)
{
	u32 *code = (u32 *)loop->start, *end = code + loop->size / sizeof(*code);
	u32 *low = NULL, *medium = NULL, *retry = NULL, *at;
	unsigned int lows = 0, attempts = 0;
	bool polls = false;

	for (at = code; at < end; at++) {
		if (*at == INSN_HMT_LOW) {
			low = at;
			lows++;
		} else if (*at == INSN_HMT_MEDIUM) {
			medium = at;
		} else if (is_xop(*at, XOP_LWARX)) {
			/* The first attempt comes before the loop, and the second after it. */
			if (++attempts != 1 + !!low)
				return false;
			retry = at;
		}
	}
	if (lows != 1 || attempts != 2 || medium < low || retry < medium)
		return false;

	loop->lock_gpr = get_rb(*retry);
	for (at = low; at < medium; at++)
		polls |= loads_from(*at, loop->lock_gpr);
	for (at = retry; at + 2 < end && !is_xop(*at, XOP_STWCX); at++)
		;
	/* After the stwcx. come a branch back to the lwarx, and the acquire barrier. */
	if (!polls || at + 2 >= end || (at[2] != INSN_ISYNC && at[2] != INSN_LWSYNC))
		return false;
	loop->begin.addr = low;
	loop->end.addr = at + 2;
	return true;
}

static int attach(struct spinloop *loop, void *function, unsigned int flags)
{
	struct kprobe *probes[] = { &loop->end, &loop->begin };
	char symbol[KSYM_SYMBOL_LEN];
	int err;

	*loop = (struct spinloop) {
		.begin = { .pre_handler = on_loop, .post_handler = stay_a_trap },
		.end = { .pre_handler = on_acquired, .post_handler = stay_a_trap },
		.start = ppc_global_function_entry(function),
		.flags = flags,
	};
	/* It gives "name+0x0/size". */
	sprint_symbol(symbol, loop->start);
	if (sscanf(strchrnul(symbol, '/'), "/%lx", &loop->size) != 1 || !find_loop(loop))
		return -ENOEXEC;
	/* The end is attached first and detached last, so that a wait that begins also ends. */
	err = register_kprobes(probes, ARRAY_SIZE(probes));
	loop->attached = !err;
	return err;
}

/* Return: 0, or why some of the functions have no probes: -ENOEXEC if their code is unknown. */
int lockprof_spinloops_attach(bool rwlocks)
{
	int err = 0;

	if (!IS_ENABLED(CONFIG_KPROBES) || IS_ENABLED(CONFIG_PPC_QUEUED_SPINLOCKS))
		return -EOPNOTSUPP;
	loops = loops ?: kcalloc(LOOPS, sizeof(*loops), GFP_KERNEL | __GFP_NOWARN);
	if (!loops)
		return -ENOMEM;
	for (size_t i = 0; i < LOOPS && err != -ENOMEM; i++) {
		unsigned int flags = families[i / FORMS].flags;
		void *function = families[i / FORMS].functions[i % FORMS];

		if (rwlocks ? flags != WAIT_SPIN : flags == WAIT_SPIN)
			err = attach(&loops[i], function, flags) ?: err;
	}
	return err;
}

/* In two batches, since each waits for an RCU grace period. */
void lockprof_spinloops_detach(void)
{
	struct kprobe *begins[LOOPS], *ends[LOOPS];
	int count = 0;

	for (struct spinloop *loop = loops; loops && loop < loops + LOOPS; loop++) {
		if (!loop->attached)
			continue;
		begins[count] = &loop->begin;
		ends[count++] = &loop->end;
	}
	unregister_kprobes(begins, count);
	unregister_kprobes(ends, count);
	missed_before = lockprof_spinloops_missed();
	kfree(loops);
	loops = NULL;
}

/* Waits that came while another kprobe was running on their CPU, ever. */
u64 lockprof_spinloops_missed(void)
{
	u64 missed = missed_before;

	for (size_t i = 0; loops && i < LOOPS; i++)
		missed += READ_ONCE(loops[i].end.nmissed);
	return missed;
}
