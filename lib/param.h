/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Module parameters that are switches or levels.  The kernel's own parsers take
 * "1x" and "yellow" for true and refuse in silence; these do neither.
 */
#ifndef _LPARPROF_PARAM_H
#define _LPARPROF_PARAM_H

#include <linux/moduleparam.h>
#include <linux/mutex.h>

/**
 * struct lp_param - a parameter from 0 to @max
 * @value: what was last written and applied
 * @max: 1 makes it a switch, which also takes y, n, on and off
 * @trigger: it sets off an action, and always reads 0
 * @apply: makes a write take effect, or logs one line, changes nothing and
 *	returns an errno.  It runs under lp_mutex.  Writes come before the module's init
 *	has run and after its exit too, when there is nothing to apply.  May be NULL.
 */
struct lp_param {
	unsigned int value;
	unsigned int max;
	bool trigger;
	int (*apply)(unsigned int value);
};

/* Define a parameter, and the struct lp_param NAME_param from the other arguments. */
#define LP_PARAM(name, permissions, ...)			\
	static struct lp_param name##_param = { __VA_ARGS__ };	\
	module_param_cb(name, &lp_param_ops, &name##_param, permissions)

/* Each module has its own.  It serialises every change of state, and readers against them. */
extern struct mutex lp_mutex;

extern const struct kernel_param_ops lp_param_ops;

#endif /* _LPARPROF_PARAM_H */
