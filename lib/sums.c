// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "sums.h"

static int lp_sum_compare(const void *data, const struct rb_node *node)
{
	const u64 *key = data, *other = lp_sum_of(node)->key;

	for (int i = 0; i < LP_SUM_KEYS; i++)
		if (key[i] != other[i])
			return key[i] < other[i] ? -1 : 1;
	return 0;
}

static bool lp_sum_less(struct rb_node *a, const struct rb_node *b)
{
	return lp_sum_compare(lp_sum_of(a)->key, b) < 0;
}

/*
 * The values of a key, zero at first.  May sleep.  Never NULL: a lack of memory
 * is reported once, by lp_sums_free().
 */
u128 *lp_sums_at(struct lp_sums *sums, u64 k0, u64 k1, u64 k2, u64 k3)
{
	const u64 key[LP_SUM_KEYS] = { k0, k1, k2, k3 };
	struct lp_sum *sum = lp_sum_of(rb_find(key, &sums->root, lp_sum_compare));

	if (sum)
		return sum->value;
	sum = kzalloc(sizeof(*sum), GFP_KERNEL | __GFP_NOWARN);
	if (!sum) {
		sums->err = -ENOMEM;
		return sums->discard;
	}
	memcpy(sum->key, key, sizeof(key));
	rb_add(&sum->node, &sums->root, lp_sum_less);
	sums->rows++;
	return sum->value;
}

/* Add @count counters, which their CPU may be writing. */
void lp_sum_add(u128 *value, const u64 *counters, size_t count)
{
	for (size_t i = 0; i < count; i++)
		value[i] += READ_ONCE(counters[i]);
}

void lp_sums_clear(struct lp_sums *sums)
{
	struct lp_sum *sum, *next;

	rbtree_postorder_for_each_entry_safe(sum, next, &sums->root, node)
		kfree(sum);
	*sums = (struct lp_sums) {};
}

/* Return: 0, or -ENOMEM if the sums were incomplete and must not be shown. */
int __must_check lp_sums_free(struct lp_sums *sums)
{
	int err = sums->err;

	lp_sums_clear(sums);
	return err;
}
