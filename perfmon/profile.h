/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _PERFMON_PROFILE_H
#define _PERFMON_PROFILE_H

#include <linux/rbtree.h>

#define PERFMON_ADDRESS_ROWS	512
#define PERFMON_MAX_SYMBOLS	8192

struct module;
struct seq_file;

struct perfmon_address_row {
	u64 key[3];
	u64 samples;
};

/* One CPU's samples that have not been named yet; empty when zeroed. */
struct perfmon_addresses {
	struct perfmon_address_row rows[PERFMON_ADDRESS_ROWS];
	unsigned int used;
	u64 unnamed;
};

/**
 * struct perfmon_profile - the samples of one event that have been named; empty when zeroed
 * @root: the rows, by name
 * @rows: how many count against PERFMON_MAX_SYMBOLS
 * @retired_rows: rows whose module was unloaded; they have the same limit, separately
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

void perfmon_addresses_add(struct perfmon_addresses *addresses, const struct pt_regs *regs);
void perfmon_profile_clear(struct perfmon_profile *profile);
void perfmon_profiles_collect(void);
void perfmon_profiles_retire(const struct module *module);
int perfmon_show_samples(struct seq_file *m);
void perfmon_profiles_exit(void);

#endif
