/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What lockprof.h and lockprof_auto.h have in common: the kernel's lock calls,
 * each with a report to lockprof.ko around it.  Not for direct use.
 *
 * Every operation takes the plain lock and @prof, which is the rest of a named
 * lock, or a constant NULL for a lock that has no room for a start time.
 */
#ifndef _LPARPROF_LOCKPROF_OPS_H
#define _LPARPROF_LOCKPROF_OPS_H

#include <linux/cache.h>
#include <linux/jump_label.h>
#include <linux/kernel.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>

#ifdef CONFIG_PREEMPT_RT
#error "lockprof needs spinlocks that spin"
#endif

enum lockprof_type {
	LOCKPROF_SPINLOCK,
	LOCKPROF_RWLOCK,
	LOCKPROF_MUTEX,
	LOCKPROF_RWSEM,
	LOCKPROF_TYPES
};

enum lockprof_mode { LOCKPROF_WRITE, LOCKPROF_READ, LOCKPROF_MODES };

/* One hold in progress; only the holder touches it. */
struct lockprof_hold {
	u64 start_tb;		/* 0 between holds */
	__be32 preempt_mark;	/* changes if the hypervisor takes the CPU away */
	u16 row;
	u16 switches;		/* of the task, for a lock that may sleep */
};

/* The rest of a named lock.  lockprof never keeps a pointer to it. */
struct lockprof_lock {
	struct lockprof_hold hold;
	union {
		const char *text;	/* a static lock's name */
		u64 serial;		/* of the object that it is in */
	};
	u16 name;			/* 0 until a static lock is first taken */
	u16 object_row[LOCKPROF_MODES];
};

/* A place in the source that takes a lock.  lockprof keeps no pointer to it. */
struct lockprof_site {
	u32 cached;		/* name << 16 | row, for the first name taken here */
	u32 line;
	u8 type;
	u8 mode;
	u64 hash;
	const char *module;
	const char *function;
	const char *lock;	/* as the source spells it, unless the lock is named */
};

#define LOCKPROF_UNCACHED 0xffff0000

#define __lockprof_site(_type, _mode, _lock) ({				\
	static struct lockprof_site __site __read_mostly = {		\
		.cached = LOCKPROF_UNCACHED,				\
		.line = __LINE__,					\
		.type = _type,					\
		.mode = _mode,					\
		.module = KBUILD_MODNAME,				\
		.function = __func__,					\
		.lock = _lock,						\
	};								\
	&__site;							\
})

DECLARE_STATIC_KEY_FALSE(lockprof_enabled);

#define lockprof_on() static_branch_likely(&lockprof_enabled)

u64 lockprof_wait(const void *lock, struct lockprof_lock *prof, struct lockprof_site *site);

/* @wait_start_tb is 0 for a lock that was free. */
void lockprof_acquired(const void *lock, struct lockprof_lock *prof, struct lockprof_site *site,
		       u64 wait_start_tb);
void lockprof_gave_up(struct lockprof_lock *prof, struct lockprof_site *site, u64 wait_start_tb);
void lockprof_release_spinning(struct lockprof_lock *prof);
void lockprof_release_sleeping(struct lockprof_lock *prof);
void lockprof_release_on_cpu(const void *lock, const struct lockprof_lock *prof);
void lockprof_release_by_task(const void *lock);

/* Common calls have functions of their own, which take the lock inline to save a call. */
void lockprof_raw_spin_lock(raw_spinlock_t *lock, struct lockprof_site *site) __acquires(lock);
void lockprof_read_lock(rwlock_t *lock, struct lockprof_lock *prof, struct lockprof_site *site)
	__acquires(lock);

/*
 * Each operation starts with a trylock, whose failure shows that the caller has to wait.
 * The kernel's own fast path makes the same attempt, so this overtakes no waiter.  But
 * lockdep checks no ordering for a trylock, so annotate it as the blocking call instead.
 */
#ifdef CONFIG_DEBUG_LOCK_ALLOC
#define __lockprof_annotate(acquire, lock, subclass) do {		\
	struct lockdep_map *__map = &(lock)->dep_map;			\
									\
	lock_release(__map, _THIS_IP_);					\
	acquire(__map, subclass, 0, _THIS_IP_);				\
} while (0)
#else
#define __lockprof_annotate(...) do { } while (0)
#endif

/*
 * The body of an operation, whose parameters are lock, prof, site and subclass.
 * What follows @acquire takes the lock, and gives 0 or an errno.
 */
#define __lockprof_take(try, acquire, ...) ({					\
	u64 __wait_start_tb = 0;						\
	int __err = 0;								\
										\
	if (!lockprof_on()) {							\
		__err = (__VA_ARGS__);						\
	} else {								\
		if (likely(try(lock))) {					\
			__lockprof_annotate(acquire, lock, subclass);		\
		} else {							\
			__wait_start_tb = lockprof_wait(lock, prof, site);	\
			__err = (__VA_ARGS__);					\
		}								\
		if (__err)							\
			lockprof_gave_up(prof, site, __wait_start_tb);		\
		else								\
			lockprof_acquired(lock, prof, site, __wait_start_tb);	\
	}									\
	__err;									\
})

/* The same for a lock that may sleep.  Its trylock does not call might_sleep(), so we do. */
#define __lockprof_take_sleeping(...) ({					\
	if (lockprof_on())							\
		might_sleep();							\
	__lockprof_take(__VA_ARGS__);						\
})

/* The body of a trylock. */
#define __lockprof_try(try) (try(lock) ? ({					\
	if (lockprof_on())							\
		lockprof_acquired(lock, prof, site, 0);				\
	1;									\
}) : 0)

/* Defines __lockprof_@op().  What follows @type is its body, as an expression. */
#define __LOCKPROF_OP(op, type, ...)						\
static __always_inline int __lockprof_##op(typeof(type) *lock,			\
		struct lockprof_lock *prof, struct lockprof_site *site, int subclass) \
{										\
	return __VA_ARGS__;							\
}

#define __LOCKPROF_MUTEX(op, ...) __LOCKPROF_OP(op, struct mutex, \
	__lockprof_take_sleeping(mutex_trylock, mutex_acquire, __VA_ARGS__))
#define __LOCKPROF_DOWN_READ(op, ...) __LOCKPROF_OP(op, struct rw_semaphore, \
	__lockprof_take_sleeping(down_read_trylock, rwsem_acquire_read, __VA_ARGS__))
#define __LOCKPROF_DOWN_WRITE(op, ...) __LOCKPROF_OP(op, struct rw_semaphore, \
	__lockprof_take_sleeping(down_write_trylock, rwsem_acquire, __VA_ARGS__))

__LOCKPROF_OP(spin_lock, raw_spinlock_t,
	      __lockprof_take(raw_spin_trylock, spin_acquire,
			      ({ raw_spin_lock_nested(lock, subclass); 0; })))
__LOCKPROF_OP(rebuilt_spin_lock, raw_spinlock_t,
	      (lockprof_on() ? lockprof_raw_spin_lock(lock, site) : raw_spin_lock(lock), 0))
__LOCKPROF_OP(read_lock, rwlock_t,
	      (lockprof_on() ? lockprof_read_lock(lock, prof, site) : read_lock(lock), 0))
#ifdef write_lock_nested
__LOCKPROF_OP(write_lock, rwlock_t,
	      __lockprof_take(write_trylock, rwlock_acquire,
			      ({ write_lock_nested(lock, subclass); 0; })))
#else
__LOCKPROF_OP(write_lock, rwlock_t,
	      __lockprof_take(write_trylock, rwlock_acquire, ({ write_lock(lock); 0; })))
#endif

__LOCKPROF_MUTEX(mutex_lock, ({ mutex_lock_nested(lock, subclass); 0; }))
__LOCKPROF_MUTEX(mutex_lock_io, ({ mutex_lock_io_nested(lock, subclass); 0; }))
__LOCKPROF_MUTEX(mutex_lock_interruptible, mutex_lock_interruptible_nested(lock, subclass))
__LOCKPROF_MUTEX(mutex_lock_killable, mutex_lock_killable_nested(lock, subclass))
__LOCKPROF_DOWN_READ(down_read, ({ down_read_nested(lock, subclass); 0; }))
__LOCKPROF_DOWN_READ(down_read_interruptible, down_read_interruptible(lock))
__LOCKPROF_DOWN_READ(down_read_killable, down_read_killable_nested(lock, subclass))
__LOCKPROF_DOWN_WRITE(down_write, ({ down_write_nested(lock, subclass); 0; }))
__LOCKPROF_DOWN_WRITE(down_write_killable, down_write_killable_nested(lock, subclass))

__LOCKPROF_OP(spin_trylock, raw_spinlock_t, __lockprof_try(raw_spin_trylock))
__LOCKPROF_OP(read_trylock, rwlock_t, __lockprof_try(read_trylock))
__LOCKPROF_OP(write_trylock, rwlock_t, __lockprof_try(write_trylock))
__LOCKPROF_OP(mutex_trylock, struct mutex, __lockprof_try(mutex_trylock))
__LOCKPROF_OP(down_read_trylock, struct rw_semaphore, __lockprof_try(down_read_trylock))
__LOCKPROF_OP(down_write_trylock, struct rw_semaphore, __lockprof_try(down_write_trylock))

/*
 * The _bh, _irq and _irqsave forms are what they are in the kernel: mask, then
 * take the lock.  A trylock that fails unmasks again.
 */
#define __lockprof_bh(take)		do { local_bh_disable(); take; } while (0)
#define __lockprof_irq(take)		do { local_irq_disable(); take; } while (0)
#define __lockprof_irqsave(take, flags)	do { local_irq_save(flags); take; } while (0)

#define __lockprof_try_bh(try)							\
	({ local_bh_disable(); (try) ? 1 : ({ local_bh_enable(); 0; }); })
#define __lockprof_try_irq(try)							\
	({ local_irq_disable(); (try) ? 1 : ({ local_irq_enable(); 0; }); })
#define __lockprof_try_irqsave(try, flags) ({					\
	unsigned long *__flags = &(flags);					\
										\
	local_irq_save(*__flags);						\
	(try) ? 1 : ({ local_irq_restore(*__flags); 0; });			\
})

#endif /* _LPARPROF_LOCKPROF_OPS_H */
