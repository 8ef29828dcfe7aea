/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _PERFMON_PROFILE_H
#define _PERFMON_PROFILE_H

#include <linux/rbtree.h>

#define PERFMON_MAX_SYMBOLS 8192

struct module;
struct perfmon_addresses;
struct seq_file;

/**
 * struct perfmon_profile - the samples of one event that have been named; empty when zeroed
 * @root: the rows, by name
 * @rows: how many count against PERFMON_MAX_SYMBOLS
 * @retired_rows: the others, whose module was unloaded.  As many again are kept
 * @bytes: the memory of all rows
 * @unnamed: samples that got no row
 * @unloaded: samples whose rows were given up when their module was unloaded
 * @unloaded_tb: when that last happened
 */
struct perfmon_profile {
	struct rb_root root;
	unsigned int rows;
	unsigned int retired_rows;
	size_t bytes;
	u128 unnamed;
	u128 unloaded;
	u64 unloaded_tb;
};

struct perfmon_addresses *perfmon_addresses_create(unsigned int number);
size_t perfmon_addresses_bytes(void);
void perfmon_addresses_clear(struct perfmon_addresses *addresses);
void perfmon_addresses_add(struct perfmon_addresses *addresses, const struct pt_regs *regs);
void perfmon_profile_clear(struct perfmon_profile *profile);
void perfmon_profiles_collect(void);
void perfmon_profiles_retire(const struct module *module);
int perfmon_show_samples(struct seq_file *m);
void perfmon_profiles_exit(void);

#endif
