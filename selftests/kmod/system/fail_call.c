// SPDX-License-Identifier: GPL-2.0-only
/*
 * Has one call from a module into the kernel return a given value, and do nothing else.
 */
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <lparprof/compat.h>

static char *function;
module_param(function, charp, 0444);
MODULE_PARM_DESC(function, "which one fails");

static long result;
module_param(result, long, 0444);
MODULE_PARM_DESC(result, "what it returns");

static unsigned int nth;
module_param(nth, uint, 0644);
MODULE_PARM_DESC(nth, "which call from now on; counts down to 0");

static notrace void do_nothing(void)
{
}

static int on_call(struct kprobe *probe, struct pt_regs *regs)
{
	if (!in_task() || !is_vmalloc_addr((void *)regs->link) || !nth || --nth)
		return 0;
	regs->gpr[3] = result;
	regs_set_return_ip(regs, ppc_function_entry(do_nothing));
	return 1;
}

/* This keeps the kprobe from being optimized, after which it could not divert a call. */
static void after_call(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe probe = { .pre_handler = on_call, .post_handler = after_call };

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
