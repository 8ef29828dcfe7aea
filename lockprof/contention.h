/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_CONTENTION_H
#define _LOCKPROF_CONTENTION_H

#include <linux/module.h>
#include <linux/seq_file.h>
#include <asm/time.h>

/* How many rows of each table SysRq prints. */
#define LOCKPROF_WORST 10

static inline u64 lockprof_tb_to_us(u64 tb)
{
	return tb / (ppc_tb_freq / USEC_PER_SEC);
}

int lockprof_contention_show(struct seq_file *m);
void lockprof_contention_info(struct seq_file *m);
void lockprof_contention_retire(const struct module *mod, unsigned long state);
void lockprof_contention_forget_names(void);
size_t lockprof_contention_name_bytes(void);
void lockprof_contention_print(void);

#endif /* _LOCKPROF_CONTENTION_H */
