/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Module parameters that are switches or levels.  The kernel's own parsers take
 * "1x" and "yellow" for true and refuse in silence; these do neither.
 */
#ifndef _LPARPROF_PARAM_H
#define _LPARPROF_PARAM_H

#include <linux/kernel.h>
#include <linux/moduleparam.h>
#include <linux/mutex.h>

/**
 * struct lp_param - a parameter from 0 to @max
 * @value: what was last written and applied
 * @max: 1 makes it a switch, which also takes y, n, on and off
 * @trigger: it sets off an action, and always reads 0
 * @lock: protects @value and is held around @apply
 * @apply: makes a write take effect, or logs one line, changes nothing and
 *	returns an errno.  Writes come before the module's init has run and after
 *	its exit too, when there is nothing to apply.  May be NULL.
 */
struct lp_param {
	unsigned int value;
	unsigned int max;
	bool trigger;
	struct mutex *lock;	/* the module's own */
	int (*apply)(struct lp_param *param, unsigned int value);
};

static inline int lp_param_parse(const char *text, unsigned int max, unsigned int *value)
{
	static const char *const words[] = { "n", "y", "N", "Y", "off", "on" };
	int word = max == 1 ? sysfs_match_string(words, text) : -EINVAL;

	if (word >= 0) {
		*value = word % 2;
		return 0;
	}
	return kstrtouint(text, 10, value) || *value > max ? -EINVAL : 0;
}

static inline int lp_param_set(const char *text, const struct kernel_param *kp)
{
	struct lp_param *param = kp->arg;
	unsigned int value;
	int err;

	if (lp_param_parse(text, param->max, &value)) {
		pr_err("%s: \"%*pE\" is not a number from 0 to %u\n", kp->name,
		       (int)min_t(size_t, strcspn(text, "\n"), 32), text, param->max);
		return -EINVAL;
	}

	mutex_lock(param->lock);
	err = param->apply ? param->apply(param, value) : 0;
	if (!err && !param->trigger)
		WRITE_ONCE(param->value, value);
	mutex_unlock(param->lock);
	return err;
}

static inline int lp_param_get(char *buffer, const struct kernel_param *kp)
{
	const struct lp_param *param = kp->arg;

	return scnprintf(buffer, PAGE_SIZE, "%u\n", READ_ONCE(param->value));
}

/* For module_param_cb(), with a struct lp_param as its argument. */
static const struct kernel_param_ops lp_param_ops __maybe_unused = {
	.set = lp_param_set,
	.get = lp_param_get,
};

#endif /* _LPARPROF_PARAM_H */
