/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every way to take a lock: AS_FORM(name, lock, whether it was taken, release).
 */
AS_FORM(spin_lock, the_spinlock, SURE(CALL(spin_lock)(&the_spinlock)),
	CALL(spin_unlock)(&the_spinlock))
AS_FORM(spin_lock_bh, the_spinlock, SURE(CALL(spin_lock_bh)(&the_spinlock)),
	CALL(spin_unlock_bh)(&the_spinlock))
AS_FORM(spin_lock_irq, the_spinlock, SURE(CALL(spin_lock_irq)(&the_spinlock)),
	CALL(spin_unlock_irq)(&the_spinlock))
AS_FORM(spin_lock_irqsave, the_spinlock, SURE(CALL(spin_lock_irqsave)(&the_spinlock, flags)),
	CALL(spin_unlock_irqrestore)(&the_spinlock, flags))
AS_FORM(spin_trylock, the_spinlock, TRY(CALL(spin_trylock)(&the_spinlock)),
	CALL(spin_unlock)(&the_spinlock))
AS_FORM(spin_trylock_bh, the_spinlock, TRY(CALL(spin_trylock_bh)(&the_spinlock)),
	CALL(spin_unlock_bh)(&the_spinlock))
AS_FORM(spin_trylock_irq, the_spinlock, TRY(CALL(spin_trylock_irq)(&the_spinlock)),
	CALL(spin_unlock_irq)(&the_spinlock))
AS_FORM(spin_trylock_irqsave, the_spinlock, TRY(CALL(spin_trylock_irqsave)(&the_spinlock, flags)),
	CALL(spin_unlock_irqrestore)(&the_spinlock, flags))
AS_FORM(spin_lock_nested, the_spinlock, SURE(CALL(spin_lock_nested)(&the_spinlock, 1)),
	CALL(spin_unlock)(&the_spinlock))
AS_FORM(spin_lock_irqsave_nested, the_spinlock,
	SURE(CALL(spin_lock_irqsave_nested)(&the_spinlock, flags, 1)),
	CALL(spin_unlock_irqrestore)(&the_spinlock, flags))
AS_FORM(read_lock, the_rwlock, SURE(CALL(read_lock)(&the_rwlock)), CALL(read_unlock)(&the_rwlock))
AS_FORM(read_lock_bh, the_rwlock, SURE(CALL(read_lock_bh)(&the_rwlock)),
	CALL(read_unlock_bh)(&the_rwlock))
AS_FORM(read_lock_irq, the_rwlock, SURE(CALL(read_lock_irq)(&the_rwlock)),
	CALL(read_unlock_irq)(&the_rwlock))
AS_FORM(read_lock_irqsave, the_rwlock, SURE(CALL(read_lock_irqsave)(&the_rwlock, flags)),
	CALL(read_unlock_irqrestore)(&the_rwlock, flags))
AS_FORM(read_trylock, the_rwlock, TRY(CALL(read_trylock)(&the_rwlock)),
	CALL(read_unlock)(&the_rwlock))
AS_FORM(write_lock, the_rwlock, SURE(CALL(write_lock)(&the_rwlock)),
	CALL(write_unlock)(&the_rwlock))
AS_FORM(write_lock_bh, the_rwlock, SURE(CALL(write_lock_bh)(&the_rwlock)),
	CALL(write_unlock_bh)(&the_rwlock))
AS_FORM(write_lock_irq, the_rwlock, SURE(CALL(write_lock_irq)(&the_rwlock)),
	CALL(write_unlock_irq)(&the_rwlock))
AS_FORM(write_lock_irqsave, the_rwlock, SURE(CALL(write_lock_irqsave)(&the_rwlock, flags)),
	CALL(write_unlock_irqrestore)(&the_rwlock, flags))
AS_FORM(write_trylock, the_rwlock, TRY(CALL(write_trylock)(&the_rwlock)),
	CALL(write_unlock)(&the_rwlock))
AS_FORM(write_trylock_irqsave, the_rwlock, TRY(CALL(write_trylock_irqsave)(&the_rwlock, flags)),
	CALL(write_unlock_irqrestore)(&the_rwlock, flags))
AS_FORM(mutex_lock, the_mutex, SURE(CALL(mutex_lock)(&the_mutex)), CALL(mutex_unlock)(&the_mutex))
AS_FORM(mutex_lock_nested, the_mutex, SURE(CALL(mutex_lock_nested)(&the_mutex, 1)),
	CALL(mutex_unlock)(&the_mutex))
AS_FORM(mutex_lock_io, the_mutex, SURE(CALL(mutex_lock_io)(&the_mutex)),
	CALL(mutex_unlock)(&the_mutex))
AS_FORM(mutex_lock_interruptible, the_mutex, ERRNO(CALL(mutex_lock_interruptible)(&the_mutex)),
	CALL(mutex_unlock)(&the_mutex))
AS_FORM(mutex_lock_killable, the_mutex, ERRNO(CALL(mutex_lock_killable)(&the_mutex)),
	CALL(mutex_unlock)(&the_mutex))
AS_FORM(mutex_trylock, the_mutex, TRY(CALL(mutex_trylock)(&the_mutex)),
	CALL(mutex_unlock)(&the_mutex))
AS_FORM(down_read, the_rwsem, SURE(CALL(down_read)(&the_rwsem)), CALL(up_read)(&the_rwsem))
AS_FORM(down_read_nested, the_rwsem, SURE(CALL(down_read_nested)(&the_rwsem, 1)),
	CALL(up_read)(&the_rwsem))
AS_FORM(down_read_interruptible, the_rwsem, ERRNO(CALL(down_read_interruptible)(&the_rwsem)),
	CALL(up_read)(&the_rwsem))
AS_FORM(down_read_killable, the_rwsem, ERRNO(CALL(down_read_killable)(&the_rwsem)),
	CALL(up_read)(&the_rwsem))
AS_FORM(down_read_trylock, the_rwsem, TRY(CALL(down_read_trylock)(&the_rwsem)),
	CALL(up_read)(&the_rwsem))
AS_FORM(down_write, the_rwsem, SURE(CALL(down_write)(&the_rwsem)), CALL(up_write)(&the_rwsem))
AS_FORM(down_write_nested, the_rwsem, SURE(CALL(down_write_nested)(&the_rwsem, 1)),
	CALL(up_write)(&the_rwsem))
AS_FORM(down_write_killable, the_rwsem, ERRNO(CALL(down_write_killable)(&the_rwsem)),
	CALL(up_write)(&the_rwsem))
AS_FORM(down_write_trylock, the_rwsem, TRY(CALL(down_write_trylock)(&the_rwsem)),
	CALL(up_write)(&the_rwsem))
AS_FORM(downgrade_write, the_rwsem, SURE(CALL(down_write)(&the_rwsem)), downgrade_and_release())
