/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_CONTENTION_H
#define _LOCKPROF_CONTENTION_H

#include <linux/module.h>
#include <linux/seq_file.h>
#include <asm/time.h>

/* How many rows of each table SysRq prints. */
#define LOCKPROF_WORST 10

/* The kernel cannot divide 128 bits, so this takes two steps. */
static inline u64 lockprof_tb_to_us(u128 tb)
{
	const u64 tb_per_us = ppc_tb_freq / USEC_PER_SEC, high = tb >> 32;

	return (high / tb_per_us << 32) + (high % tb_per_us << 32 | (u32)tb) / tb_per_us;
}

int lockprof_contention_init(void);
int lockprof_contention_show(struct seq_file *m);
int lockprof_contention_show_latency(struct seq_file *m);
void lockprof_contention_info(struct seq_file *m);
void lockprof_contention_retire(const struct module *mod, unsigned long state);
void lockprof_contention_clear(void);
size_t lockprof_contention_bytes(void);
void lockprof_contention_print_waited(bool may_sleep);
void lockprof_contention_print_waiting(bool with_heading);

#endif /* _LOCKPROF_CONTENTION_H */
