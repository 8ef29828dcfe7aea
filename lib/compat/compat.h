/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every difference between the kernels that we build for.  It is included ahead of
 * every source file.  compat.mk, beside it, defines the LP_HAVE_* macros.
 */
#ifndef _LPARPROF_COMPAT_H
#define _LPARPROF_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/ptrace.h>
#include <linux/spinlock.h>
#include <linux/tracepoint.h>
#include <linux/version.h>

#ifndef LP_HAVE_U128
#define u128 unsigned __int128
#endif

/* ppc_function_entry() */
#ifdef LP_HAVE_TEXT_PATCHING_H
#include <asm/text-patching.h>
#else
#include <asm/code-patching.h>
#endif

/* Where an interrupt's stack frame holds STACK_FRAME_REGS_MARKER, in words. */
#ifndef STACK_INT_FRAME_MARKER_LONGS
#define STACK_INT_FRAME_MARKER_LONGS	STACK_FRAME_MARKER
#endif

#ifndef LP_HAVE_TIMER_DESTROY
#define timer_destroy_on_stack	destroy_timer_on_stack
#endif

/* Undo what a tracepoint's first probe set up. */
static inline void lp_tracepoint_unregfunc(struct tracepoint *tp)
{
#ifdef LP_HAVE_TRACEPOINT_EXT
	tp->ext->unregfunc();
#else
	tp->unregfunc();
#endif
}

/* The argument of a SysRq handler. */
#ifdef LP_HAVE_SYSRQ_U8
#define lp_sysrq_key_t u8
#else
#define lp_sysrq_key_t int
#endif

/*
 * Take a spinlock as one that was found busy is taken, and the function that does
 * it.  powerpc used the generic queued spinlock until it got its own in 6.2.
 */
static inline void lp_spin_lock_slowpath(arch_spinlock_t *lock)
{
#if !defined(CONFIG_PPC_QUEUED_SPINLOCKS)
	arch_spin_lock(lock);
#elif defined(_Q_PENDING_VAL)
	queued_spin_lock_slowpath(lock, _Q_LOCKED_VAL);
#else
	queued_spin_lock_slowpath(lock);
#endif
}

static inline const char *lp_spin_lock_slowpath_name(void)
{
#if defined(_Q_PENDING_VAL) && defined(CONFIG_PARAVIRT_SPINLOCKS)
	return is_shared_processor() ? "__pv_queued_spin_lock_slowpath" :
				       "native_queued_spin_lock_slowpath";
#else
	return "queued_spin_lock_slowpath";
#endif
}

static inline void lp_hrtimer_setup(struct hrtimer *timer,
				    enum hrtimer_restart (*function)(struct hrtimer *),
				    clockid_t clock, enum hrtimer_mode mode)
{
#ifdef LP_HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, function, clock, mode);
#else
	hrtimer_init(timer, clock, mode);
	timer->function = function;
#endif
}

#endif /* _LPARPROF_COMPAT_H */
