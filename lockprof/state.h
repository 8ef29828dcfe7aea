/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_STATE_H
#define _LOCKPROF_STATE_H

#include <linux/mutex.h>

#include "lib/info.h"

/* Serialises every change of state, and the readers of the tables against them. */
extern struct mutex lockprof_mutex;

/* The time that the figures cover: those of named and rebuilt locks, and those of kernel=1. */
extern struct lp_span lockprof_span, lockprof_kernel_span;
extern bool lockprof_wants_kernel;

/* Powers of two, which are fixed once the module is loaded. */
extern unsigned int lockprof_max_names, lockprof_max_sites, lockprof_max_objects;

#endif /* _LOCKPROF_STATE_H */
