/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_LOCKS_H
#define _LOCKPROF_LOCKS_H

#include <linux/seq_file.h>

int lockprof_locks_show(struct seq_file *m);
int lockprof_sites_show(struct seq_file *m);
void lockprof_locks_info(struct seq_file *m);

#endif /* _LOCKPROF_LOCKS_H */
