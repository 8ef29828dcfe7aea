// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds open two moments that are otherwise brief.  A CPU on its way offline stops with
 * the hotplug lock taken, before any module that was loaded earlier has heard of it.
 * A module stops after its exit function, while its parameters are still in sysfs.
 */
#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/module.h>

static char *going = "";
module_param(going, charp, 0444);
MODULE_PARM_DESC(going, "the module to hold up, once");

static bool waiting;
module_param(waiting, bool, 0644);
MODULE_PARM_DESC(waiting, "Y while something is held up; write N to let it go");

static void hold_up(void)
{
	WRITE_ONCE(waiting, true);
	while (READ_ONCE(waiting))
		msleep(20);
}

static int on_offline(unsigned int cpu)
{
	hold_up();
	return 0;
}

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;
	static bool is_done;

	if (state == MODULE_STATE_GOING && !strcmp(module->name, going) && !is_done) {
		is_done = true;
		hold_up();
	}
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = on_module };
static int hotplug_state;

static int __init hold_up_init(void)
{
	hotplug_state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "hold_up", NULL, on_offline);
	return hotplug_state < 0 ? hotplug_state : register_module_notifier(&notifier);
}
module_init(hold_up_init);

static void __exit hold_up_exit(void)
{
	unregister_module_notifier(&notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
}
module_exit(hold_up_exit);

MODULE_DESCRIPTION("Holds up a CPU or a module that is going");
MODULE_LICENSE("GPL");
