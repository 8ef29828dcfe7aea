// SPDX-License-Identifier: GPL-2.0-only
/*
 * The forms of lockprof.h.  Without CONFIG_LOCKPROF this compiles to what plain.c does.
 */
#include <lockprof.h>

static DEFINE_NAMED_SPINLOCK(the_spinlock);
static DEFINE_NAMED_RWLOCK(the_rwlock);
static DEFINE_NAMED_MUTEX(the_mutex);
static DEFINE_NAMED_RWSEM(the_rwsem);

#define CALL(call)	named_##call
#define PLAIN(lock)	named_lock_plain(lock)
#define FORMS		named_forms
#include "forms.h"
