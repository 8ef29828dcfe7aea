/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Waits on any lock of the running kernel, with kernel=1.
 */
#ifndef _LOCKPROF_CONTENTION_H
#define _LOCKPROF_CONTENTION_H

#include "internal.h"
#include "wait_flags.h"

/* caller.c */
void lockprof_caller_init(void);
void lockprof_caller_forget_modules(void);
unsigned long lockprof_caller(unsigned long ip, unsigned long sp);
unsigned long lockprof_static_lock(const void *lock);

/* contention.c */
int lockprof_contention_alloc(void);
void lockprof_contention_free(void);
size_t lockprof_contention_bytes(void);
void lockprof_contention_forget_waits(void);
void lockprof_contention_clear(void);
void lockprof_wait_begin(const void *lock, unsigned int flags, unsigned long ip, unsigned long sp);
void lockprof_wait_end(const void *lock);

/* contention_sysrq.c */
void lockprof_contention_print(void);

/* contention_table.c */
int lockprof_contention_show(struct seq_file *m);
void lockprof_contention_info(struct seq_file *m);
void lockprof_contention_retire(const struct module *mod, unsigned long state);
void lockprof_contention_forget_names(void);
size_t lockprof_contention_name_bytes(void);

/* probes.c */
int lockprof_probes_attach(void);
void lockprof_probes_detach(void);
void lockprof_probes_clear(void);
void lockprof_probes_info(struct seq_file *m);

/* main.c */
extern struct lp_span lockprof_kernel_span;
bool lockprof_wants_kernel(void);

#endif /* _LOCKPROF_CONTENTION_H */
