// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kernel.h>

#include "param.h"

DEFINE_MUTEX(lp_mutex);	/* see param.h */

static int lp_param_parse(const char *text, unsigned int max, unsigned int *value)
{
	static const char *const words[] = { "n", "y", "N", "Y", "off", "on" };
	int word = max == 1 ? sysfs_match_string(words, text) : -EINVAL;

	if (word >= 0) {
		*value = word % 2;
		return 0;
	}
	return kstrtouint(text, 10, value) || *value > max ? -EINVAL : 0;
}

static int lp_param_set(const char *text, const struct kernel_param *kp)
{
	struct lp_param *param = kp->arg;
	unsigned int value;
	int err;

	if (lp_param_parse(text, param->max, &value)) {
		pr_err("%s: \"%*pE\" is not a number from 0 to %u\n", kp->name,
		       (int)min_t(size_t, strcspn(text, "\n"), 32), text, param->max);
		return -EINVAL;
	}

	mutex_lock(&lp_mutex);
	err = param->apply ? param->apply(value) : 0;
	if (!err && !param->trigger)
		WRITE_ONCE(param->value, value);
	mutex_unlock(&lp_mutex);
	return err;
}

static int lp_param_get(char *buffer, const struct kernel_param *kp)
{
	const struct lp_param *param = kp->arg;

	return scnprintf(buffer, PAGE_SIZE, "%u\n", READ_ONCE(param->value));
}

const struct kernel_param_ops lp_param_ops = {
	.set = lp_param_set,
	.get = lp_param_get,
};
