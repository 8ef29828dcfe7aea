/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the hypervisor's counts in a CPU's virtual processor area (VPA) mean.
 */
#ifndef _LPARPROF_VPA_H
#define _LPARPROF_VPA_H

#include <linux/types.h>

bool lp_vpa_counts_exits(void);
u64 lp_vpa_steal_tb(unsigned int cpu);
const char *lp_vpa_why_no_steal(void);

#endif /* _LPARPROF_VPA_H */
