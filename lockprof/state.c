// SPDX-License-Identifier: GPL-2.0-only
#include "state.h"

DEFINE_MUTEX(lockprof_mutex);	/* see state.h */
struct lp_span lockprof_span, lockprof_kernel_span;
bool lockprof_wants_kernel;
unsigned int lockprof_max_names, lockprof_max_sites, lockprof_max_objects;
