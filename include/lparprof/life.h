/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When a module counts: its "enable" and "reset" parameters, and the two ends of
 * its life.
 *
 * Parameters can be written before a module's init has run, and after its exit.
 * And none of our modules may count into a kexec, which goes on with the MMU off
 * and brings offline CPUs back.
 */
#ifndef _LPARPROF_LIFE_H
#define _LPARPROF_LIFE_H

#include <linux/reboot.h>
#include <lparprof/info.h>
#include <lparprof/param.h>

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

static inline int lp_life_refuse(const char *parameter)
{
	pr_err("%s: the module or the machine is shutting down\n", parameter);
	return -ESHUTDOWN;
}

static inline int lp_life_enable(struct lp_param *param, unsigned int value)
{
	const struct lp_life *life = container_of(param, struct lp_life, enable);

	if (life->phase == LP_GOING && value)
		return lp_life_refuse("enable");
	if (life->phase != LP_LIVE || value == life->span->running)
		return 0;
	if (value)
		return life->ops->start();
	life->ops->stop();
	return 0;
}

static inline int lp_life_reset(struct lp_param *param, unsigned int value)
{
	const struct lp_life *life = container_of(param, struct lp_life, reset);

	if (life->phase == LP_LIVE && value)
		life->ops->clear();
	return 0;
}

static inline void lp_life_stop_for_good(struct lp_life *life)
{
	mutex_lock(life->enable.lock);
	if (life->span->running)
		life->ops->stop();
	WRITE_ONCE(life->enable.value, 0);
	life->phase = LP_GOING;
	mutex_unlock(life->enable.lock);
}

static inline int lp_life_reboot(struct notifier_block *block, unsigned long action, void *unused)
{
	lp_life_stop_for_good(container_of(block, struct lp_life, reboot));
	return NOTIFY_DONE;
}

#define LP_LIFE_ENABLE(mutex) \
	{ .value = 1, .max = 1, .lock = (mutex), .apply = lp_life_enable }
#define LP_LIFE_RESET(mutex) \
	{ .max = 1, .trigger = true, .lock = (mutex), .apply = lp_life_reset }

static inline void lp_life_end(struct lp_life *life)
{
	lp_life_stop_for_good(life);
	unregister_reboot_notifier(&life->reboot);
}

/* For a module's init, once all that it needs for counting is there. */
static inline int lp_life_begin(struct lp_life *life)
{
	int err;

	life->reboot.notifier_call = lp_life_reboot;
	register_reboot_notifier(&life->reboot);
	mutex_lock(life->enable.lock);
	/* A notifier that comes after the others have been called will never be. */
	if (life->phase == LP_GOING || system_state > SYSTEM_RUNNING)
		err = lp_life_refuse("loading");
	else
		err = life->ops->begin(life->enable.value);
	if (!err)
		life->phase = LP_LIVE;
	mutex_unlock(life->enable.lock);
	if (err)
		lp_life_end(life);
	return err;
}

#endif /* _LPARPROF_LIFE_H */
