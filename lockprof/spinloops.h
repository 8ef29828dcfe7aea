/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_SPINLOOPS_H
#define _LOCKPROF_SPINLOOPS_H

#include <linux/types.h>

int lockprof_spinloops_attach(bool rwlocks);
void lockprof_spinloops_detach(void);
u64 lockprof_spinloops_missed(void);

#endif /* _LOCKPROF_SPINLOOPS_H */
