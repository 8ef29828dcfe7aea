/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When a module counts: its "enable" and "reset" parameters, and the two ends of
 * its life.
 *
 * Parameters can be written before a module's init has run, and after its exit.
 * A reboot stops the module for good, because a kexec goes on with the MMU off and
 * brings offline CPUs back, and no probe of ours may run then.
 */
#ifndef _LPARPROF_LIFE_H
#define _LPARPROF_LIFE_H

#include <linux/notifier.h>

#include "info.h"
#include "param.h"

enum lp_phase { LP_LOADING, LP_LIVE, LP_GOING };

/**
 * struct lp_life_ops - what a module does when told to; all run under its lock
 * @begin: applies the parameters given at load, and starts if @enable is set
 * @start: starts counting
 * @stop: stops counting, and keeps the figures
 * @clear: zeroes the figures, whether it is counting or not
 *
 * One that fails has logged why, and leaves the module stopped.
 */
struct lp_life_ops {
	int (*begin)(bool enable);
	int (*start)(void);
	void (*stop)(void);
	void (*clear)(void);
};

/**
 * struct lp_life - protected by the module's lock
 * @phase: parameters take effect only while it is LP_LIVE
 * @ops: the module's
 * @span: runs while the module counts
 * @enable: LP_LIFE_ENABLE(), for module_param_cb()
 * @reset: LP_LIFE_RESET(), likewise
 * @reboot: stops the module for good
 */
struct lp_life {
	enum lp_phase phase;
	const struct lp_life_ops *ops;
	const struct lp_span *span;
	struct lp_param enable;
	struct lp_param reset;
	struct notifier_block reboot;
};

#define LP_LIFE_ENABLE(mutex) \
	{ .value = 1, .max = 1, .lock = (mutex), .apply = lp_life_enable }
#define LP_LIFE_RESET(mutex) \
	{ .max = 1, .trigger = true, .lock = (mutex), .apply = lp_life_reset }

int lp_life_refuse(const char *parameter);
int lp_life_enable(struct lp_param *param, unsigned int value);
int lp_life_reset(struct lp_param *param, unsigned int value);
void lp_life_end(struct lp_life *life);
int lp_life_begin(struct lp_life *life);

#endif /* _LPARPROF_LIFE_H */
