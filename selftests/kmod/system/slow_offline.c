// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds up a CPU on its way offline, with the hotplug lock taken, before any module
 * that was loaded earlier has heard of it.
 */
#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/module.h>

static bool waiting;
module_param(waiting, bool, 0644);
MODULE_PARM_DESC(waiting, "Y while a CPU is held up; write N to let it go");

static int state;

static int on_offline(unsigned int cpu)
{
	WRITE_ONCE(waiting, true);
	while (READ_ONCE(waiting))
		msleep(20);
	return 0;
}

static int __init slow_offline_init(void)
{
	state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "slow_offline", NULL, on_offline);
	return min(state, 0);
}
module_init(slow_offline_init);

static void __exit slow_offline_exit(void)
{
	cpuhp_remove_state_nocalls(state);
}
module_exit(slow_offline_exit);

MODULE_DESCRIPTION("Holds up a CPU that is going offline");
MODULE_LICENSE("GPL");
