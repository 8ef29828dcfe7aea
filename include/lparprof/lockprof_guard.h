/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For lockprof_auto.h: guard() and scoped_guard().  The kernel's guard classes were bound
 * to the plain calls before those were redefined, so each gets a new constructor,
 * which as a macro knows its site, and a new destructor.  Their types stay.
 */
#ifndef _LPARPROF_LOCKPROF_GUARD_H
#define _LPARPROF_LOCKPROF_GUARD_H

#include <linux/err.h>

/* The type of every lock guard has this layout, or is only the pointer. */
struct lockprof_guard {
	void *lock;
	unsigned long flags;
};

/* Kernels that have ACQUIRE_ERR() keep the errno in a guard that failed. */
#ifdef ACQUIRE_ERR
#define __guard_failed(err) ERR_PTR(err)
#else
#define __guard_failed(...) NULL
#endif

/* @take works on __g, and gives 0 or an errno. */
#define __guard_make(name, l, take) ({							\
	union { class_##name##_t theirs; struct lockprof_guard ours; } __u;		\
	struct lockprof_guard __g = { .lock = (l) };					\
	int __failed = (take);								\
											\
	if (__failed)									\
		__g.lock = __guard_failed(__failed);					\
	__u.ours = __g;									\
	__u.theirs;									\
})

#define __guard_plain(take)	(take)
#define __guard_bh(take)	({ __lockprof_bh(take); 0; })
#define __guard_irq(take)	({ __lockprof_irq(take); 0; })
#define __guard_irqsave(take)	({ __lockprof_irqsave(take, __g.flags); 0; })
#define __guard_try(take)	((take) ? 0 : -EBUSY)
#define __guard_bh_try(take)	__guard_try(__lockprof_try_bh(take))
#define __guard_irq_try(take)	__guard_try(__lockprof_try_irq(take))
#define __guard_irqsave_try(take) __guard_try(__lockprof_try_irqsave(take, __g.flags))

#define __guard(name, form, family, op, l, text) \
	__guard_make(name, l, __guard_##form(__auto_##family(op, __g.lock, text, 0)))

#define __GUARD_UNLOCK(unlock, ...)						\
static __always_inline void __guard_##unlock(void *data)			\
{										\
	struct lockprof_guard *g = data;					\
										\
	if (!IS_ERR_OR_NULL(g->lock))						\
		unlock(g->lock, ##__VA_ARGS__);					\
}

__GUARD_UNLOCK(raw_spin_unlock)
__GUARD_UNLOCK(raw_spin_unlock_bh)
__GUARD_UNLOCK(raw_spin_unlock_irq)
__GUARD_UNLOCK(raw_spin_unlock_irqrestore, g->flags)
__GUARD_UNLOCK(spin_unlock)
__GUARD_UNLOCK(spin_unlock_bh)
__GUARD_UNLOCK(spin_unlock_irq)
__GUARD_UNLOCK(spin_unlock_irqrestore, g->flags)
__GUARD_UNLOCK(read_unlock)
__GUARD_UNLOCK(read_unlock_irq)
__GUARD_UNLOCK(read_unlock_irqrestore, g->flags)
__GUARD_UNLOCK(write_unlock)
__GUARD_UNLOCK(write_unlock_irq)
__GUARD_UNLOCK(write_unlock_irqrestore, g->flags)
__GUARD_UNLOCK(mutex_unlock)
__GUARD_UNLOCK(up_write)

#undef class_raw_spinlock_constructor
#undef class_raw_spinlock_try_constructor
#undef class_raw_spinlock_bh_constructor
#undef class_raw_spinlock_bh_try_constructor
#undef class_raw_spinlock_irq_constructor
#undef class_raw_spinlock_irq_try_constructor
#undef class_raw_spinlock_irqsave_constructor
#undef class_raw_spinlock_irqsave_try_constructor
#define class_raw_spinlock_constructor(l)	__guard(raw_spinlock, plain, raw, spin_lock, l, #l)
#define class_raw_spinlock_try_constructor(l) \
	__guard(raw_spinlock_try, try, raw, spin_trylock, l, #l)
#define class_raw_spinlock_bh_constructor(l)	__guard(raw_spinlock_bh, bh, raw, spin_lock, l, #l)
#define class_raw_spinlock_bh_try_constructor(l) \
	__guard(raw_spinlock_bh_try, bh_try, raw, spin_trylock, l, #l)
#define class_raw_spinlock_irq_constructor(l) \
	__guard(raw_spinlock_irq, irq, raw, spin_lock, l, #l)
#define class_raw_spinlock_irq_try_constructor(l) \
	__guard(raw_spinlock_irq_try, irq_try, raw, spin_trylock, l, #l)
#define class_raw_spinlock_irqsave_constructor(l) \
	__guard(raw_spinlock_irqsave, irqsave, raw, spin_lock, l, #l)
#define class_raw_spinlock_irqsave_try_constructor(l) \
	__guard(raw_spinlock_irqsave_try, irqsave_try, raw, spin_trylock, l, #l)
#define class_raw_spinlock_destructor		__guard_raw_spin_unlock
#define class_raw_spinlock_try_destructor	__guard_raw_spin_unlock
#define class_raw_spinlock_bh_destructor	__guard_raw_spin_unlock_bh
#define class_raw_spinlock_bh_try_destructor	__guard_raw_spin_unlock_bh
#define class_raw_spinlock_irq_destructor	__guard_raw_spin_unlock_irq
#define class_raw_spinlock_irq_try_destructor	__guard_raw_spin_unlock_irq
#define class_raw_spinlock_irqsave_destructor	__guard_raw_spin_unlock_irqrestore
#define class_raw_spinlock_irqsave_try_destructor	__guard_raw_spin_unlock_irqrestore

#undef class_spinlock_constructor
#undef class_spinlock_try_constructor
#undef class_spinlock_bh_constructor
#undef class_spinlock_bh_try_constructor
#undef class_spinlock_irq_constructor
#undef class_spinlock_irq_try_constructor
#undef class_spinlock_irqsave_constructor
#undef class_spinlock_irqsave_try_constructor
#define class_spinlock_constructor(l)		__guard(spinlock, plain, spin, spin_lock, l, #l)
#define class_spinlock_try_constructor(l) \
	__guard(spinlock_try, try, spin, spin_trylock, l, #l)
#define class_spinlock_bh_constructor(l)	__guard(spinlock_bh, bh, spin, spin_lock, l, #l)
#define class_spinlock_bh_try_constructor(l) \
	__guard(spinlock_bh_try, bh_try, spin, spin_trylock, l, #l)
#define class_spinlock_irq_constructor(l)	__guard(spinlock_irq, irq, spin, spin_lock, l, #l)
#define class_spinlock_irq_try_constructor(l) \
	__guard(spinlock_irq_try, irq_try, spin, spin_trylock, l, #l)
#define class_spinlock_irqsave_constructor(l) \
	__guard(spinlock_irqsave, irqsave, spin, spin_lock, l, #l)
#define class_spinlock_irqsave_try_constructor(l) \
	__guard(spinlock_irqsave_try, irqsave_try, spin, spin_trylock, l, #l)
#define class_spinlock_destructor		__guard_spin_unlock
#define class_spinlock_try_destructor		__guard_spin_unlock
#define class_spinlock_bh_destructor		__guard_spin_unlock_bh
#define class_spinlock_bh_try_destructor	__guard_spin_unlock_bh
#define class_spinlock_irq_destructor		__guard_spin_unlock_irq
#define class_spinlock_irq_try_destructor	__guard_spin_unlock_irq
#define class_spinlock_irqsave_destructor	__guard_spin_unlock_irqrestore
#define class_spinlock_irqsave_try_destructor	__guard_spin_unlock_irqrestore

#undef class_read_lock_constructor
#undef class_read_lock_irq_constructor
#undef class_read_lock_irqsave_constructor
#define class_read_lock_constructor(l)		__guard(read_lock, plain, read, read_lock, l, #l)
#define class_read_lock_irq_constructor(l)	__guard(read_lock_irq, irq, read, read_lock, l, #l)
#define class_read_lock_irqsave_constructor(l) \
	__guard(read_lock_irqsave, irqsave, read, read_lock, l, #l)
#define class_read_lock_destructor		__guard_read_unlock
#define class_read_lock_irq_destructor		__guard_read_unlock_irq
#define class_read_lock_irqsave_destructor	__guard_read_unlock_irqrestore

#undef class_write_lock_constructor
#undef class_write_lock_irq_constructor
#undef class_write_lock_irqsave_constructor
#define class_write_lock_constructor(l)		__guard(write_lock, plain, write, write_lock, l, #l)
#define class_write_lock_irq_constructor(l) \
	__guard(write_lock_irq, irq, write, write_lock, l, #l)
#define class_write_lock_irqsave_constructor(l) \
	__guard(write_lock_irqsave, irqsave, write, write_lock, l, #l)
#define class_write_lock_destructor		__guard_write_unlock
#define class_write_lock_irq_destructor		__guard_write_unlock_irq
#define class_write_lock_irqsave_destructor	__guard_write_unlock_irqrestore

#undef class_mutex_constructor
#undef class_mutex_try_constructor
#undef class_mutex_intr_constructor
#undef class_mutex_kill_constructor
#define class_mutex_constructor(l)		__guard(mutex, plain, mutex, mutex_lock, l, #l)
#define class_mutex_try_constructor(l)		__guard(mutex_try, try, mutex, mutex_trylock, l, #l)
#define class_mutex_intr_constructor(l) \
	__guard(mutex_intr, plain, mutex, mutex_lock_interruptible, l, #l)
#define class_mutex_kill_constructor(l) \
	__guard(mutex_kill, plain, mutex, mutex_lock_killable, l, #l)
#define class_mutex_destructor			__guard_mutex_unlock
#define class_mutex_try_destructor		__guard_mutex_unlock
#define class_mutex_intr_destructor		__guard_mutex_unlock
#define class_mutex_kill_destructor		__guard_mutex_unlock

#undef class_rwsem_read_constructor
#undef class_rwsem_read_try_constructor
#undef class_rwsem_read_intr_constructor
#undef class_rwsem_write_constructor
#undef class_rwsem_write_try_constructor
#undef class_rwsem_write_kill_constructor
#define class_rwsem_read_constructor(l) \
	__guard(rwsem_read, plain, down_read, down_read, l, #l)
#define class_rwsem_read_try_constructor(l) \
	__guard(rwsem_read_try, try, down_read, down_read_trylock, l, #l)
#define class_rwsem_read_intr_constructor(l) \
	__guard(rwsem_read_intr, plain, down_read, down_read_interruptible, l, #l)
#define class_rwsem_write_constructor(l) \
	__guard(rwsem_write, plain, down_write, down_write, l, #l)
#define class_rwsem_write_try_constructor(l) \
	__guard(rwsem_write_try, try, down_write, down_write_trylock, l, #l)
#define class_rwsem_write_kill_constructor(l) \
	__guard(rwsem_write_kill, plain, down_write, down_write_killable, l, #l)
#define class_rwsem_write_destructor		__guard_up_write
#define class_rwsem_write_try_destructor	__guard_up_write
#define class_rwsem_write_kill_destructor	__guard_up_write

#endif /* _LPARPROF_LOCKPROF_GUARD_H */
