/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's guard classes, and a lock for each.  sparse knows nothing of
 * cleanup functions, and would take a bare guard() of a spinlock for a leak.
 */
#ifdef scoped_guard
SCOPED(raw_spinlock, the_raw_spinlock)
SCOPED(raw_spinlock_irqsave, the_raw_spinlock)
SCOPED(spinlock, the_spinlock)
SCOPED(spinlock_irq, the_spinlock)
SCOPED(spinlock_irqsave, the_spinlock)
GUARD(mutex, the_mutex)
GUARD(rwsem_read, the_rwsem)
GUARD(rwsem_write, the_rwsem)
#endif
#ifdef scoped_cond_guard
SCOPED(spinlock_try, the_spinlock)
SCOPED(spinlock_irqsave_try, the_spinlock)
SCOPED(mutex_try, the_mutex)
SCOPED(mutex_intr, the_mutex)
SCOPED(rwsem_read_try, the_rwsem)
SCOPED(rwsem_write_try, the_rwsem)
#endif
