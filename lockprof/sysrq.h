/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_SYSRQ_H
#define _LOCKPROF_SYSRQ_H

#include <linux/moduleparam.h>
#include <linux/seq_file.h>

extern const struct kernel_param_ops lockprof_sysrq_ops;

int lockprof_sysrq_init(void);
void lockprof_sysrq_exit(void);
void lockprof_sysrq_info(struct seq_file *m);

#endif /* _LOCKPROF_SYSRQ_H */
