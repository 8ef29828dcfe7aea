// SPDX-License-Identifier: GPL-2.0-only
#include <linux/reboot.h>

#include "life.h"

int lp_life_refuse(const char *parameter)
{
	pr_err("%s: the module or the machine is shutting down\n", parameter);
	return -ESHUTDOWN;
}

int lp_life_enable(struct lp_param *param, unsigned int value)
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

int lp_life_reset(struct lp_param *param, unsigned int value)
{
	const struct lp_life *life = container_of(param, struct lp_life, reset);

	if (life->phase == LP_LIVE && value)
		life->ops->clear();
	return 0;
}

static void lp_life_stop_for_good(struct lp_life *life)
{
	mutex_lock(life->enable.lock);
	if (life->span->running)
		life->ops->stop();
	WRITE_ONCE(life->enable.value, 0);
	life->phase = LP_GOING;
	mutex_unlock(life->enable.lock);
}

static int lp_life_reboot(struct notifier_block *block, unsigned long action, void *unused)
{
	lp_life_stop_for_good(container_of(block, struct lp_life, reboot));
	return NOTIFY_DONE;
}

void lp_life_end(struct lp_life *life)
{
	lp_life_stop_for_good(life);
	unregister_reboot_notifier(&life->reboot);
}

/* For a module's init, once all that it needs for counting is there. */
int lp_life_begin(struct lp_life *life)
{
	int err;

	life->reboot.notifier_call = lp_life_reboot;
	register_reboot_notifier(&life->reboot);
	mutex_lock(life->enable.lock);
	/* If a reboot has called the notifiers already, ours would never run. */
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
