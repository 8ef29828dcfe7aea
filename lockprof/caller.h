/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_CALLER_H
#define _LOCKPROF_CALLER_H

void lockprof_caller_init(void);
void lockprof_caller_forget_modules(void);
unsigned long lockprof_caller(unsigned long ip, unsigned long sp);
unsigned long lockprof_static_lock(const void *lock);

#endif /* _LOCKPROF_CALLER_H */
