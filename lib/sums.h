/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For readers: adds up the rows of many CPUs by key, in the order of the keys.
 * The sums have 128 bits, since 2,048 CPUs can overflow 64 bits of timebase in a year.
 */
#ifndef _LPARPROF_SUMS_H
#define _LPARPROF_SUMS_H

#include <linux/rbtree.h>

#define LP_SUM_KEYS	4
#define LP_SUM_VALUES	9

struct lp_sum {
	struct rb_node node;
	u64 key[LP_SUM_KEYS];
	u128 value[LP_SUM_VALUES];
};

/* Starts out zeroed. */
struct lp_sums {
	struct rb_root root;
	size_t rows;
	int err;
	u128 discard[LP_SUM_VALUES];
};

static inline struct lp_sum *lp_sum_of(const struct rb_node *node)
{
	return rb_entry_safe(node, struct lp_sum, node);
}

#define for_each_sum(sum, sums)							\
	for (const struct lp_sum *(sum) = lp_sum_of(rb_first(&(sums)->root));	\
	     (sum); (sum) = lp_sum_of(rb_next(&(sum)->node)))

u128 *lp_sums_at(struct lp_sums *sums, u64 k0, u64 k1, u64 k2, u64 k3);
void lp_sum_add(u128 *value, const u64 *counters, size_t count);
void lp_sums_clear(struct lp_sums *sums);
int __must_check lp_sums_free(struct lp_sums *sums);

#endif /* _LPARPROF_SUMS_H */
