/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_TASK_HOLDS_H
#define _LOCKPROF_TASK_HOLDS_H

#include "figures.h"

int lockprof_task_holds_init(void);
void lockprof_task_holds_exit(void);
void lockprof_task_holds_info(struct seq_file *m);
unsigned int lockprof_row_of_task(const void *lock, const struct task_struct *task);
void lockprof_take_by_task(const void *lock, enum lockprof_type type, unsigned int row);

#endif /* _LOCKPROF_TASK_HOLDS_H */
