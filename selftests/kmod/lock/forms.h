/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One source for named, rebuilt and plain locks.  The file that includes this
 * defines the four locks, and:
 *
 *	CALL(call)	its spelling of a call
 *	PLAIN(lock)	the kernel's lock at that address
 *	FORMS		the name of the table
 */
#include "load.h"

#define SURE(take)	({ take; true; })
#define TRY(take)	(take)
#define ERRNO(take)	(!(take))

static __always_inline void downgrade_and_release(void)
{
	CALL(downgrade_write)(&the_rwsem);
	CALL(up_read)(&the_rwsem);
}

#define FORM_BODY(inside, take, release) do {					\
	unsigned long flags __maybe_unused;					\
										\
	if (take) {								\
		inside;								\
		release;							\
	}									\
} while (0)

static noinline void come_inside(struct visit *visit, bool *got)
{
	*got = true;
	visit->inside(visit);
}

#define AS_FORM(name, lock, ...)							\
static_assert(sizeof(lock));							\
										\
static bool visit_##name(struct visit *visit)					\
{										\
	bool got = false;							\
										\
	FORM_BODY(come_inside(visit, &got), __VA_ARGS__);			\
	return got;								\
}										\
										\
static void batch_##name(void)							\
{										\
	for (int i = 0; i < BATCH; i++)						\
		FORM_BODY(barrier(), __VA_ARGS__);				\
}

#include "form_list.h"
#undef AS_FORM

#define AS_FORM(name, lock, ...) \
	FORM_OF(#name, visit_##name, batch_##name, PLAIN(&(lock))),

const struct form FORMS[] = {
#include "form_list.h"
	{}
};
