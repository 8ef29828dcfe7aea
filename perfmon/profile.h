/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _PERFMON_PROFILE_H
#define _PERFMON_PROFILE_H

#include <linux/rbtree.h>

#define PERFMON_MAX_SYMBOLS 8192

struct perfmon_addresses;
struct seq_file;

/* The samples of one event that have been named.  It is empty when zeroed. */
struct perfmon_profile {
	struct rb_root root;
	unsigned int rows;
	size_t bytes;
	u64 unnamed;
};

struct perfmon_addresses *perfmon_addresses_create(unsigned int number);
size_t perfmon_addresses_bytes(void);
void perfmon_addresses_clear(struct perfmon_addresses *addresses);
void perfmon_addresses_add(struct perfmon_addresses *addresses, const struct pt_regs *regs);
void perfmon_profile_clear(struct perfmon_profile *profile);
void perfmon_profiles_collect(void);
int perfmon_show_samples(struct seq_file *m);
void perfmon_profiles_exit(void);

#endif
