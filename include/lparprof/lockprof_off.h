/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * lockprof.h without CONFIG_LOCKPROF: other names for the kernel's types and calls.
 */
#ifndef _LPARPROF_LOCKPROF_OFF_H
#define _LPARPROF_LOCKPROF_OFF_H

struct lockprof_struct {};

/* Never called: its arguments count as used, and leave nothing in the object file. */
int __lockprof_ignore(const void *first, ...);
#define __lockprof_unused(...) ((void)sizeof(__lockprof_ignore(__VA_ARGS__)))

#define lockprof_register_struct		__lockprof_unused
#define lockprof_unregister_struct		__lockprof_unused

#define named_spinlock_t			spinlock_t
#define named_rwlock_t				rwlock_t
#define named_mutex				mutex
#define named_rwsem				rw_semaphore
#define named_lock_plain(l)			(l)

#define DEFINE_NAMED_SPINLOCK			DEFINE_SPINLOCK
#define DEFINE_NAMED_RWLOCK			DEFINE_RWLOCK
#define DEFINE_NAMED_MUTEX			DEFINE_MUTEX
#define DEFINE_NAMED_RWSEM			DECLARE_RWSEM

#define __named_init(init, l, ...) do { __lockprof_unused(__VA_ARGS__); init(l); } while (0)

#define named_spinlock_init(...)		__named_init(spin_lock_init, __VA_ARGS__)
#define named_rwlock_init(...)			__named_init(rwlock_init, __VA_ARGS__)
#define named_mutex_init(...)			__named_init(mutex_init, __VA_ARGS__)
#define named_rwsem_init(...)			__named_init(init_rwsem, __VA_ARGS__)
#define named_spinlock_init_in(...)		__named_init(spin_lock_init, __VA_ARGS__)
#define named_rwlock_init_in(...)		__named_init(rwlock_init, __VA_ARGS__)
#define named_mutex_init_in(...)		__named_init(mutex_init, __VA_ARGS__)
#define named_rwsem_init_in(...)		__named_init(init_rwsem, __VA_ARGS__)

#define named_spin_lock				spin_lock
#define named_spin_lock_bh			spin_lock_bh
#define named_spin_lock_irq			spin_lock_irq
#define named_spin_lock_irqsave			spin_lock_irqsave
#define named_spin_lock_nested			spin_lock_nested
#define named_spin_lock_irqsave_nested		spin_lock_irqsave_nested
#define named_spin_trylock			spin_trylock
#define named_spin_trylock_bh			spin_trylock_bh
#define named_spin_trylock_irq			spin_trylock_irq
#define named_spin_trylock_irqsave		spin_trylock_irqsave
#define named_spin_unlock			spin_unlock
#define named_spin_unlock_bh			spin_unlock_bh
#define named_spin_unlock_irq			spin_unlock_irq
#define named_spin_unlock_irqrestore		spin_unlock_irqrestore

#define named_read_lock				read_lock
#define named_read_lock_bh			read_lock_bh
#define named_read_lock_irq			read_lock_irq
#define named_read_lock_irqsave			read_lock_irqsave
#define named_read_trylock			read_trylock
#define named_read_unlock			read_unlock
#define named_read_unlock_bh			read_unlock_bh
#define named_read_unlock_irq			read_unlock_irq
#define named_read_unlock_irqrestore		read_unlock_irqrestore

#define named_write_lock			write_lock
#define named_write_lock_bh			write_lock_bh
#define named_write_lock_irq			write_lock_irq
#define named_write_lock_irqsave		write_lock_irqsave
#define named_write_trylock			write_trylock
#define named_write_trylock_irqsave		write_trylock_irqsave
#define named_write_unlock			write_unlock
#define named_write_unlock_bh			write_unlock_bh
#define named_write_unlock_irq			write_unlock_irq
#define named_write_unlock_irqrestore		write_unlock_irqrestore

#define named_mutex_lock			mutex_lock
#define named_mutex_lock_nested			mutex_lock_nested
#define named_mutex_lock_io			mutex_lock_io
#define named_mutex_lock_interruptible		mutex_lock_interruptible
#define named_mutex_lock_killable		mutex_lock_killable
#define named_mutex_trylock			mutex_trylock
#define named_mutex_unlock			mutex_unlock
#define named_mutex_destroy			mutex_destroy

#define named_down_read				down_read
#define named_down_read_nested			down_read_nested
#define named_down_read_interruptible		down_read_interruptible
#define named_down_read_killable		down_read_killable
#define named_down_read_trylock			down_read_trylock
#define named_down_write			down_write
#define named_down_write_nested			down_write_nested
#define named_down_write_killable		down_write_killable
#define named_down_write_trylock		down_write_trylock
#define named_up_read				up_read
#define named_up_write				up_write
#define named_downgrade_write			downgrade_write

#endif /* _LPARPROF_LOCKPROF_OFF_H */
