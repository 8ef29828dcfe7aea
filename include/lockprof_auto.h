/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Profiles the locks of a module that knows nothing of lockprof: compile it with
 * "-include lockprof_auto.h".  See docs/lockprof-drivers.md.
 *
 * The kernel's lock calls become macros that report to lockprof.ko.  Lock types
 * keep their layout.  Without CONFIG_LOCKPROF this file does nothing.
 */
#ifndef _LOCKPROF_AUTO_H
#define _LOCKPROF_AUTO_H

#include <lparprof/config.h>

#ifdef CONFIG_LOCKPROF
/* These declare or use calls that are about to be redefined. */
#include <linux/refcount.h>
#include <linux/sched.h>
#include <lockprof.h>

/*
 * The kernel's headers have now defined pr_fmt, so a file that defines its own gets a
 * warning about the redefinition.  If every file has its own, this option avoids that.
 */
#ifdef LOCKPROF_OWN_PR_FMT
#undef pr_fmt
#endif

/* @text is the lock as the source spells it, from which lockprof takes the name. */
#define __auto_take(type, mode, op, l, text, subclass) \
	__lockprof_##op(l, NULL, __lockprof_site(type, mode, text), subclass)

#define __auto_raw(op, ...) \
	__auto_take(LOCKPROF_SPINLOCK, LOCKPROF_WRITE, op, __VA_ARGS__)
#define __auto_spin(op, l, ...)		__auto_raw(op, spinlock_check(l), __VA_ARGS__)
#define __auto_raw_lock(l, text)	__auto_raw(rebuilt_spin_lock, l, text, 0)
#define __auto_spin_lock(l, text)	__auto_spin(rebuilt_spin_lock, l, text, 0)
#define __auto_read(op, ...)		__auto_take(LOCKPROF_RWLOCK, LOCKPROF_READ, op, __VA_ARGS__)
#define __auto_write(op, ...) \
	__auto_take(LOCKPROF_RWLOCK, LOCKPROF_WRITE, op, __VA_ARGS__)
#define __auto_mutex(op, ...)		__auto_take(LOCKPROF_MUTEX, LOCKPROF_WRITE, op, __VA_ARGS__)
#define __auto_down_read(op, ...)	__auto_take(LOCKPROF_RWSEM, LOCKPROF_READ, op, __VA_ARGS__)
#define __auto_down_write(op, ...)	__auto_take(LOCKPROF_RWSEM, LOCKPROF_WRITE, op, __VA_ARGS__)

/* These are functions, so that the kernel's calls are expanded before they are redefined. */
#define __AUTO_UNLOCK(name, type, release, ...)						\
static __always_inline void __auto_##name(typeof(type) *lock, unsigned long flags)	\
{											\
	if (lockprof_on())								\
		release(lock);								\
	name(lock, ##__VA_ARGS__);							\
}

#define __auto_release_on_cpu(lock) lockprof_release_on_cpu(lock, NULL)

__AUTO_UNLOCK(raw_spin_unlock, raw_spinlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(raw_spin_unlock_bh, raw_spinlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(raw_spin_unlock_irq, raw_spinlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(raw_spin_unlock_irqrestore, raw_spinlock_t, __auto_release_on_cpu, flags)
__AUTO_UNLOCK(spin_unlock, spinlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(spin_unlock_bh, spinlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(spin_unlock_irq, spinlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(spin_unlock_irqrestore, spinlock_t, __auto_release_on_cpu, flags)
__AUTO_UNLOCK(read_unlock, rwlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(read_unlock_bh, rwlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(read_unlock_irq, rwlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(read_unlock_irqrestore, rwlock_t, __auto_release_on_cpu, flags)
__AUTO_UNLOCK(write_unlock, rwlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(write_unlock_bh, rwlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(write_unlock_irq, rwlock_t, __auto_release_on_cpu)
__AUTO_UNLOCK(write_unlock_irqrestore, rwlock_t, __auto_release_on_cpu, flags)
__AUTO_UNLOCK(mutex_unlock, struct mutex, lockprof_release_by_task)
__AUTO_UNLOCK(up_write, struct rw_semaphore, lockprof_release_by_task)
__AUTO_UNLOCK(downgrade_write, struct rw_semaphore, lockprof_release_by_task)

/* For the kernel's functions that return whether they took a lock.  Their waits are not seen. */
#define __auto_maybe(type, call, count, l, text, ...) ({				\
	__auto_type __lock = (l);							\
											\
	call(count, __lock, ##__VA_ARGS__) ? ({						\
		if (lockprof_on())							\
			lockprof_acquired(__lock, NULL,					\
					  __lockprof_site(type, LOCKPROF_WRITE, text), 0); \
		true;									\
	}) : false;									\
})

#undef raw_spin_lock
#undef raw_spin_lock_bh
#undef raw_spin_lock_irq
#undef raw_spin_lock_irqsave
#undef raw_spin_lock_nested
#undef raw_spin_lock_irqsave_nested
#undef raw_spin_trylock
#undef raw_spin_trylock_bh
#undef raw_spin_trylock_irq
#undef raw_spin_trylock_irqsave
#undef raw_spin_unlock
#undef raw_spin_unlock_bh
#undef raw_spin_unlock_irq
#undef raw_spin_unlock_irqrestore
#define raw_spin_lock(l)			((void)__auto_raw_lock(l, #l))
#define raw_spin_lock_bh(l)			__lockprof_bh(__auto_raw_lock(l, #l))
#define raw_spin_lock_irq(l)			__lockprof_irq(__auto_raw_lock(l, #l))
#define raw_spin_lock_irqsave(l, flags) \
	__lockprof_irqsave(__auto_raw_lock(l, #l), flags)
#define raw_spin_lock_nested(l, subclass)	((void)__auto_raw(spin_lock, l, #l, subclass))
#define raw_spin_lock_irqsave_nested(l, flags, subclass) \
	__lockprof_irqsave(__auto_raw(spin_lock, l, #l, subclass), flags)
#define raw_spin_trylock(l)			__auto_raw(spin_trylock, l, #l, 0)
#define raw_spin_trylock_bh(l) \
	__lockprof_try_bh(__auto_raw(spin_trylock, l, #l, 0))
#define raw_spin_trylock_irq(l) \
	__lockprof_try_irq(__auto_raw(spin_trylock, l, #l, 0))
#define raw_spin_trylock_irqsave(l, flags) \
	__lockprof_try_irqsave(__auto_raw(spin_trylock, l, #l, 0), flags)
#define raw_spin_unlock(l)			__auto_raw_spin_unlock(l, 0)
#define raw_spin_unlock_bh(l)			__auto_raw_spin_unlock_bh(l, 0)
#define raw_spin_unlock_irq(l)			__auto_raw_spin_unlock_irq(l, 0)
#define raw_spin_unlock_irqrestore(l, flags)	__auto_raw_spin_unlock_irqrestore(l, flags)

#undef spin_lock
#undef spin_lock_bh
#undef spin_lock_irq
#undef spin_lock_irqsave
#undef spin_lock_nested
#undef spin_lock_irqsave_nested
#undef spin_trylock
#undef spin_trylock_bh
#undef spin_trylock_irq
#undef spin_trylock_irqsave
#undef spin_unlock
#undef spin_unlock_bh
#undef spin_unlock_irq
#undef spin_unlock_irqrestore
#define spin_lock(l)				((void)__auto_spin_lock(l, #l))
#define spin_lock_bh(l)				__lockprof_bh(__auto_spin_lock(l, #l))
#define spin_lock_irq(l)			__lockprof_irq(__auto_spin_lock(l, #l))
#define spin_lock_irqsave(l, flags) \
	__lockprof_irqsave(__auto_spin_lock(l, #l), flags)
#define spin_lock_nested(l, subclass)		((void)__auto_spin(spin_lock, l, #l, subclass))
#define spin_lock_irqsave_nested(l, flags, subclass) \
	__lockprof_irqsave(__auto_spin(spin_lock, l, #l, subclass), flags)
#define spin_trylock(l)				__auto_spin(spin_trylock, l, #l, 0)
#define spin_trylock_bh(l) \
	__lockprof_try_bh(__auto_spin(spin_trylock, l, #l, 0))
#define spin_trylock_irq(l) \
	__lockprof_try_irq(__auto_spin(spin_trylock, l, #l, 0))
#define spin_trylock_irqsave(l, flags) \
	__lockprof_try_irqsave(__auto_spin(spin_trylock, l, #l, 0), flags)
#define spin_unlock(l)				__auto_spin_unlock(l, 0)
#define spin_unlock_bh(l)			__auto_spin_unlock_bh(l, 0)
#define spin_unlock_irq(l)			__auto_spin_unlock_irq(l, 0)
#define spin_unlock_irqrestore(l, flags)	__auto_spin_unlock_irqrestore(l, flags)

#undef read_lock
#undef read_lock_bh
#undef read_lock_irq
#undef read_lock_irqsave
#undef read_trylock
#undef read_unlock
#undef read_unlock_bh
#undef read_unlock_irq
#undef read_unlock_irqrestore
#define read_lock(l)				((void)__auto_read(read_lock, l, #l, 0))
#define read_lock_bh(l)				__lockprof_bh(__auto_read(read_lock, l, #l, 0))
#define read_lock_irq(l)			__lockprof_irq(__auto_read(read_lock, l, #l, 0))
#define read_lock_irqsave(l, flags) \
	__lockprof_irqsave(__auto_read(read_lock, l, #l, 0), flags)
#define read_trylock(l)				__auto_read(read_trylock, l, #l, 0)
#define read_unlock(l)				__auto_read_unlock(l, 0)
#define read_unlock_bh(l)			__auto_read_unlock_bh(l, 0)
#define read_unlock_irq(l)			__auto_read_unlock_irq(l, 0)
#define read_unlock_irqrestore(l, flags)	__auto_read_unlock_irqrestore(l, flags)

#undef write_lock
#undef write_lock_bh
#undef write_lock_irq
#undef write_lock_irqsave
#undef write_lock_nested
#undef write_trylock
#undef write_trylock_irqsave
#undef write_unlock
#undef write_unlock_bh
#undef write_unlock_irq
#undef write_unlock_irqrestore
#define write_lock(l)				((void)__auto_write(write_lock, l, #l, 0))
#define write_lock_bh(l)			__lockprof_bh(__auto_write(write_lock, l, #l, 0))
#define write_lock_irq(l)			__lockprof_irq(__auto_write(write_lock, l, #l, 0))
#define write_lock_irqsave(l, flags) \
	__lockprof_irqsave(__auto_write(write_lock, l, #l, 0), flags)
#define write_lock_nested(l, subclass)		((void)__auto_write(write_lock, l, #l, subclass))
#define write_trylock(l)			__auto_write(write_trylock, l, #l, 0)
#define write_trylock_irqsave(l, flags) \
	__lockprof_try_irqsave(__auto_write(write_trylock, l, #l, 0), flags)
#define write_unlock(l)				__auto_write_unlock(l, 0)
#define write_unlock_bh(l)			__auto_write_unlock_bh(l, 0)
#define write_unlock_irq(l)			__auto_write_unlock_irq(l, 0)
#define write_unlock_irqrestore(l, flags)	__auto_write_unlock_irqrestore(l, flags)

#undef mutex_lock
#undef mutex_lock_nested
#undef mutex_lock_io
#undef mutex_lock_io_nested
#undef mutex_lock_interruptible
#undef mutex_lock_interruptible_nested
#undef mutex_lock_killable
#undef mutex_lock_killable_nested
#undef mutex_trylock
#undef mutex_unlock
#define mutex_lock(l)				((void)__auto_mutex(mutex_lock, l, #l, 0))
#define mutex_lock_nested(l, subclass)		((void)__auto_mutex(mutex_lock, l, #l, subclass))
#define mutex_lock_io(l)			((void)__auto_mutex(mutex_lock_io, l, #l, 0))
#define mutex_lock_io_nested(l, subclass)	((void)__auto_mutex(mutex_lock_io, l, #l, subclass))
#define mutex_lock_interruptible(l)		__auto_mutex(mutex_lock_interruptible, l, #l, 0)
#define mutex_lock_interruptible_nested(l, subclass) \
	__auto_mutex(mutex_lock_interruptible, l, #l, subclass)
#define mutex_lock_killable(l)			__auto_mutex(mutex_lock_killable, l, #l, 0)
#define mutex_lock_killable_nested(l, subclass)	__auto_mutex(mutex_lock_killable, l, #l, subclass)
#define mutex_trylock(l)			__auto_mutex(mutex_trylock, l, #l, 0)
#define mutex_unlock(l)				__auto_mutex_unlock(l, 0)

#undef down_read
#undef down_read_nested
#undef down_read_killable
#undef down_read_killable_nested
#undef down_read_interruptible
#undef down_read_trylock
#undef down_write
#undef down_write_nested
#undef down_write_killable
#undef down_write_killable_nested
#undef down_write_trylock
#undef up_write
#undef downgrade_write
#define down_read(l)				((void)__auto_down_read(down_read, l, #l, 0))
#define down_read_nested(l, subclass)		((void)__auto_down_read(down_read, l, #l, subclass))
#define down_read_killable(l)			__auto_down_read(down_read_killable, l, #l, 0)
#define down_read_killable_nested(l, subclass) \
	__auto_down_read(down_read_killable, l, #l, subclass)
#define down_read_interruptible(l)		__auto_down_read(down_read_interruptible, l, #l, 0)
#define down_read_trylock(l)			__auto_down_read(down_read_trylock, l, #l, 0)
#define down_write(l)				((void)__auto_down_write(down_write, l, #l, 0))
#define down_write_nested(l, subclass) \
	((void)__auto_down_write(down_write, l, #l, subclass))
#define down_write_killable(l)			__auto_down_write(down_write_killable, l, #l, 0)
#define down_write_killable_nested(l, subclass) \
	__auto_down_write(down_write_killable, l, #l, subclass)
#define down_write_trylock(l)			__auto_down_write(down_write_trylock, l, #l, 0)
#define up_write(l)				__auto_up_write(l, 0)
#define downgrade_write(l)			__auto_downgrade_write(l, 0)

#define refcount_dec_and_lock(count, l) \
	__auto_maybe(LOCKPROF_SPINLOCK, refcount_dec_and_lock, count, l, #l)
#define refcount_dec_and_lock_irqsave(count, l, flags) \
	__auto_maybe(LOCKPROF_SPINLOCK, refcount_dec_and_lock_irqsave, count, l, #l, flags)
#define refcount_dec_and_mutex_lock(count, l) \
	__auto_maybe(LOCKPROF_MUTEX, refcount_dec_and_mutex_lock, count, l, #l)
#define atomic_dec_and_mutex_lock(count, l) \
	__auto_maybe(LOCKPROF_MUTEX, atomic_dec_and_mutex_lock, count, l, #l)

#include <lparprof/lockprof_guard.h>

#endif /* CONFIG_LOCKPROF */
#endif /* _LOCKPROF_AUTO_H */
