// SPDX-License-Identifier: GPL-2.0-only
/*
 * Has one call from a module into the kernel return a given value, and do nothing else.
 */
#include <linux/module.h>

#include "divert.h"

static char *function;
module_param(function, charp, 0444);
MODULE_PARM_DESC(function, "which one fails");

static long result;
module_param(result, long, 0444);
MODULE_PARM_DESC(result, "what it returns");

static unsigned int nth;
module_param(nth, uint, 0644);
MODULE_PARM_DESC(nth, "which call from now on; counts down to 0");

static int on_call(struct kprobe *probe, struct pt_regs *regs)
{
	return is_nth_call(regs, &nth) && divert(regs, result);
}

static struct kprobe probe = DIVERTING_KPROBE(NULL, on_call);

static int __init fail_call_init(void)
{
	probe.symbol_name = function;
	return register_kprobe(&probe);
}
module_init(fail_call_init);

static void __exit fail_call_exit(void)
{
	unregister_kprobe(&probe);
}
module_exit(fail_call_exit);

MODULE_DESCRIPTION("Fails one call of a kernel function");
MODULE_LICENSE("GPL");
