// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fails the nth allocation inside the next call of a function.  That is what
 * /proc/self/fail-nth does, less all that the kernel allocates on the way there.
 */
#include <linux/kprobes.h>
#include <linux/module.h>

#include "faults.h"

static char *function;
module_param(function, charp, 0444);
MODULE_PARM_DESC(function, "where allocations fail");

static unsigned int nth;
module_param(nth, uint, 0644);
MODULE_PARM_DESC(nth, "which one fails; becomes 0 as the function is entered");

static bool reached;
module_param(reached, bool, 0444);
MODULE_PARM_DESC(reached, "whether the last call made that many");

static int on_entry(struct kretprobe_instance *call, struct pt_regs *regs)
{
	unsigned int count = xchg(&nth, 0);

	if (count)
		faults_swap(count);
	return !count;
}

static int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	reached = !faults_swap(0);
	return 0;
}

static struct kretprobe probe = { .entry_handler = on_entry, .handler = on_return };

static int __init fail_inside_init(void)
{
	int err = faults_init();

	if (err)
		return err;
	probe.kp.symbol_name = function;
	err = register_kretprobe(&probe);
	if (err)
		faults_exit();
	return err;
}
module_init(fail_inside_init);

static void __exit fail_inside_exit(void)
{
	unregister_kretprobe(&probe);
	faults_exit();
}
module_exit(fail_inside_exit);

MODULE_DESCRIPTION("Fails one allocation inside a function");
MODULE_LICENSE("GPL");
