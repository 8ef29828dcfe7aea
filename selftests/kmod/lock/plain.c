// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's own forms, which only kernel=1 can see.
 */
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>

static DEFINE_SPINLOCK(the_spinlock);
static DEFINE_RWLOCK(the_rwlock);
static DEFINE_MUTEX(the_mutex);
static DECLARE_RWSEM(the_rwsem);

#define CALL(call)	call
#define PLAIN(lock)	(lock)
#define FORMS		plain_forms
#include "forms.h"
