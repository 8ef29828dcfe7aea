// SPDX-License-Identifier: GPL-2.0-only
/*
 * Code that knows nothing of lockprof, and is compiled with lockprof_auto.h.
 */
#include <linux/hash.h>
#include <linux/mutex.h>
#include <linux/refcount.h>
#include <linux/rwsem.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

static DEFINE_SPINLOCK(the_spinlock);
static DEFINE_RWLOCK(the_rwlock);
static DEFINE_MUTEX(the_mutex);
static DECLARE_RWSEM(the_rwsem);
static __maybe_unused DEFINE_RAW_SPINLOCK(the_raw_spinlock);

#define CALL(call)	call
#define PLAIN(lock)	(lock)
#define FORMS		rebuilt_forms
#include "forms.h"

#define GUARD(class, lock)							\
static bool guard_##class(struct visit *visit)					\
{										\
	guard(class)(&(lock));							\
	visit->inside(visit);							\
	return true;								\
}

/* The body is skipped if the lock was not taken. */
#define SCOPED(class, lock)							\
static bool guard_##class(struct visit *visit)					\
{										\
	bool got = false;							\
										\
	scoped_guard(class, &(lock)) {						\
		visit->inside(visit);						\
		got = true;							\
	}									\
	return got;								\
}

#include "guard_list.h"
#undef GUARD
#undef SCOPED

#define GUARD(class, lock) FORM_OF(#class, guard_##class, NULL, &(lock)),
#define SCOPED GUARD

const struct form guard_forms[] = {
#include "guard_list.h"
	{}
};

static void take_elsewhere(void *lock)
{
	foreign_mutex(lock, true);
	mutex_unlock(&the_mutex);
}

enum { RETAKEN, OTHER_TASK, SAME_TASK };

/*
 * foreign CASE SLEEPS MS: take a lock, and let other code release it.  MS later:
 *	0	take it again and release it
 *	1	another task has other code take it, and releases it here; a mutex only
 *	2	this task does the same
 */
s64 do_foreign(const s64 *arg)
{
	struct helper helper;
	int err;

	if (!arg[1]) {
		spin_lock(&the_spinlock);
		foreign_spinlock(&the_spinlock, false);
		__release(&the_spinlock);
		if (arg[0] == RETAKEN) {
			mdelay(arg[2]);
			spin_lock(&the_spinlock);
		} else {
			msleep(arg[2]);
			foreign_spinlock(&the_spinlock, true);
			__acquire(&the_spinlock);
		}
		spin_unlock(&the_spinlock);
		return 0;
	}

	mutex_lock(&the_mutex);
	foreign_mutex(&the_mutex, false);
	msleep(arg[2]);
	if (arg[0] == OTHER_TASK) {
		err = helper_start(&helper, raw_smp_processor_id(), take_elsewhere, &the_mutex);
		if (!err)
			helper_join(&helper);
		return err;
	}
	if (arg[0] == RETAKEN)
		mutex_lock(&the_mutex);
	else
		foreign_mutex(&the_mutex, true);
	mutex_unlock(&the_mutex);
	return 0;
}

struct inner {
	spinlock_t member;	/* each is named by how it is reached */
	spinlock_t buckets[2];	/* through an index */
	spinlock_t *pointer;	/* to the member */
};

static spinlock_t *lock_of(struct inner *inner)
{
	return &inner->member;
}

/* spellings: "member" 5 times, "buckets" twice, "pointer" and "lock_of" once. */
s64 do_spellings(const s64 *arg)
{
	static struct { struct inner inner[2]; int one; } outer = { .one = 1 };
	struct inner *inner = &outer.inner[1];
	refcount_t count = REFCOUNT_INIT(2);

	spin_lock_init(&inner->member);
	spin_lock_init(&inner->buckets[1]);
	inner->pointer = &inner->member;

	spin_lock(&inner->member);
	spin_unlock(inner->pointer);
	spin_lock(&outer.inner[outer.one].member);
	spin_unlock(&inner->member);
	spin_lock((&(*inner).member));
	spin_unlock(&inner->member);
	spin_lock((spinlock_t *)&((struct inner *)inner)->member);
	spin_unlock(&inner->member);
	for (int i = 0; i < 2; i++) {
		if (!refcount_dec_and_lock(&count, &inner->member))
			continue;
		/* The kernel's annotation of that call is for a newer sparse. */
		__acquire(&inner->member);
		spin_unlock(&inner->member);
	}

	spin_lock(&inner->buckets[1]);
	spin_unlock(&inner->buckets[1]);
	spin_lock(&outer.inner[1].buckets[(&outer)->one]);
	spin_unlock(&inner->buckets[1]);
	spin_lock(inner->pointer);
	spin_unlock(inner->pointer);
	spin_lock(lock_of(inner));
	spin_unlock(lock_of(inner));
	return 0;
}

/* pile COUNT: that many read locks at once, released oldest first. */
s64 do_pile(const s64 *arg)
{
	static rwlock_t pile[32];
	static struct lock_class_key classes[ARRAY_SIZE(pile)];

	if (arg[0] > ARRAY_SIZE(pile))
		return -EINVAL;
	for (int i = 0; i < arg[0]; i++) {
		rwlock_init(&pile[i]);
		/* lockdep allows only 8 locks of one class to nest. */
		lockdep_set_class(&pile[i], &classes[i]);
	}
	for (int i = 0; i < arg[0]; i++) {
		read_lock(&pile[i]);
		__release(&pile[i]);
	}
	for (int i = 0; i < arg[0]; i++) {
		__acquire(&pile[i]);
		read_unlock(&pile[i]);
	}
	return 0;
}

/* collide COUNT: hold that many mutexes at once, whose addresses have the same 8-bit hash. */
s64 do_collide(const s64 *arg)
{
	static struct mutex pool[16384];	/* enough for a dozen with one hash */
	struct mutex *held[12];
	static struct lock_class_key classes[ARRAY_SIZE(held)];
	s64 count = 0;

	for (int i = 0; i < ARRAY_SIZE(pool) && count < min_t(s64, arg[0], ARRAY_SIZE(held)); i++) {
		if (hash_32((unsigned long)&pool[i], 8) != hash_32((unsigned long)pool, 8))
			continue;
		mutex_init(&pool[i]);
		lockdep_set_class(&pool[i], &classes[count]);
		mutex_lock(&pool[i]);
		held[count++] = &pool[i];
	}
	for (int i = 0; i < count; i++)
		mutex_unlock(held[i]);
	return count == arg[0] ? 0 : -ENOSPC;
}
