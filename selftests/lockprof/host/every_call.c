// SPDX-License-Identifier: GPL-2.0-only
/*
 * An outside module that makes every lock call once when it is loaded.  With -DNAMED the
 * locks are named; without, they are plain, for lockprof_auto.h.  It gets none of our
 * compatibility layer, and is C89 as older kernels are.
 */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>

#ifdef NAMED
#include <lockprof.h>

static DEFINE_NAMED_SPINLOCK(the_spinlock);
static DEFINE_NAMED_RWLOCK(the_rwlock);
static DEFINE_NAMED_MUTEX(the_mutex);
static DEFINE_NAMED_RWSEM(the_rwsem);
#define CALL(call) named_##call
#else
static DEFINE_SPINLOCK(the_spinlock);
static DEFINE_RWLOCK(the_rwlock);
static DEFINE_MUTEX(the_mutex);
static DECLARE_RWSEM(the_rwsem);
#define CALL(call) call
#endif

#define SURE(take)	({ take; true; })
#define TRY(take)	(take)
#define ERRNO(take)	(!(take))

static unsigned int taken;
module_param(taken, uint, 0444);

static void downgrade_and_release(void)
{
	CALL(downgrade_write)(&the_rwsem);
	CALL(up_read)(&the_rwsem);
}

#define FORM_BODY(take, ...) do { if (take) { taken++; __VA_ARGS__; } } while (0)
#define AS_FORM(name, lock, ...) { (void)#name; (void)&(lock); FORM_BODY(__VA_ARGS__); }

static int __init every_call_init(void)
{
	unsigned long flags;

#include "form_list.h"
	return 0;
}
module_init(every_call_init);

static void __exit every_call_exit(void)
{
}
module_exit(every_call_exit);

MODULE_DESCRIPTION("Every lock call, for tests");
MODULE_LICENSE("GPL");
