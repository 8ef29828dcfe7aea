/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_OBJECTS_H
#define _LOCKPROF_OBJECTS_H

#include "figures.h"

/* The figures of one lock of an object, or of all that are gone. */
struct lockprof_object_sum {
	u16 name_id;
	u8 mode;
	bool gone;
	long index;
	u128 figure[FIGURES];
};

int lockprof_objects_init(void);
void lockprof_objects_orphan(const struct module *owner);
void lockprof_objects_clear(void);
struct lockprof_object_sum *lockprof_objects_read(size_t *count);

#endif /* _LOCKPROF_OBJECTS_H */
