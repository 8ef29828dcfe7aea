// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/reboot.h>

#include "life.h"

enum lp_phase lp_phase;

static const struct lp_life_ops *ops;
static struct notifier_block module_notifier;

/* Undo the first @count steps, last one first. */
void lp_steps_undo(const struct lp_step *steps, size_t count)
{
	while (count--)
		if (steps[count].undo)
			steps[count].undo();
}

/* Run all steps in order.  If one fails, undo those before it and return its errno. */
int lp_steps_run(const struct lp_step *steps, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		int err = steps[i].run ? steps[i].run() : 0;

		if (err) {
			lp_steps_undo(steps, i);
			return err;
		}
	}
	return 0;
}

int lp_life_refuse(const char *parameter)
{
	pr_err("%s: the module or the machine is shutting down\n", parameter);
	return -ESHUTDOWN;
}

static int apply_enable(unsigned int value)
{
	if (lp_phase == LP_GOING && value)
		return lp_life_refuse("enable");
	if (lp_phase != LP_LIVE || value == lp_span.running)
		return 0;
	if (value)
		return ops->start();
	ops->stop();
	return 0;
}

/* Each module has its own MODULE_PARM_DESC(enable). */
LP_PARAM(enable, 0644, .value = 1, .max = 1, .apply = apply_enable);

static int apply_reset(unsigned int value)
{
	if (lp_phase == LP_LIVE && value)
		ops->clear();
	return 0;
}

LP_PARAM(reset, 0644, .max = 1, .trigger = true, .apply = apply_reset);
MODULE_PARM_DESC(reset, "write 1 to zero the figures");

static int stop_for_good(struct notifier_block *block, unsigned long action, void *unused)
{
	mutex_lock(&lp_mutex);
	if (lp_span.running)
		ops->stop();
	WRITE_ONCE(enable_param.value, 0);
	lp_phase = LP_GOING;
	mutex_unlock(&lp_mutex);
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = { .notifier_call = stop_for_good };

void lp_life_end(void)
{
	stop_for_good(NULL, 0, NULL);
	unregister_reboot_notifier(&reboot_notifier);
	unregister_module_notifier(&module_notifier);
}

/* Register the notifiers and start counting.  Call this after the module's other set-up. */
int lp_life_begin(void)
{
	int err;

	register_module_notifier(&module_notifier);
	register_reboot_notifier(&reboot_notifier);
	mutex_lock(&lp_mutex);
	/* If a reboot has called the notifiers already, ours would never run. */
	if (lp_phase == LP_GOING || system_state > SYSTEM_RUNNING)
		err = lp_life_refuse("loading");
	else
		err = ops->begin(enable_param.value);
	if (!err)
		lp_phase = LP_LIVE;
	mutex_unlock(&lp_mutex);
	if (err)
		lp_life_end();
	return err;
}

/* For a module's init.  Its exit passes the same steps to lp_steps_undo(). */
int lp_load(const struct lp_life_ops *module_ops, const struct lp_step *steps, size_t count)
{
	ops = module_ops;
	module_notifier.notifier_call = ops->on_module;
	lp_span.loaded_tb = mftb();
	return lp_steps_run(steps, count);
}
