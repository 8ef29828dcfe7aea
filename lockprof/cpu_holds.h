/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_CPU_HOLDS_H
#define _LOCKPROF_CPU_HOLDS_H

#include "figures.h"

int lockprof_cpu_holds_alloc(void);
void lockprof_cpu_holds_info(struct seq_file *m);
unsigned int lockprof_row_on_cpu(const void *lock, unsigned int cpu);
void lockprof_take_on_cpu(const void *lock, const struct lockprof_lock *prof,
			  enum lockprof_mode mode, unsigned int row);

#endif /* _LOCKPROF_CPU_HOLDS_H */
