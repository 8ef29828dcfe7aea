// SPDX-License-Identifier: GPL-2.0-only
/*
 * Harms the kernel on purpose: to show that the harness notices, and to crash
 * at the worst moment.  It cannot be unloaded.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/slab.h>

static char *how = "";
module_param(how, charp, 0);
MODULE_PARM_DESC(how, "warn, oops, hang or ambush");

#ifdef CONFIG_KPROBES

static int sites_to_go = -1;

static int on_enabling(struct kprobe *probe, struct pt_regs *regs)
{
	sites_to_go = 2;
	return 0;
}

static int on_patching(struct kprobe *probe, struct pt_regs *regs)
{
	if (sites_to_go >= 0 && !sites_to_go--)
		panic("misbehave: crash with hcall tracing half on");
	return 0;
}

/* Crash when the next tracer has patched some hcall functions, and holds the locks. */
static int ambush(void)
{
	static struct kprobe enabling = {
		.symbol_name = "hcall_tracepoint_regfunc", .pre_handler = on_enabling,
	};
	static struct kprobe patching = {
		.symbol_name = "arch_jump_label_transform", .pre_handler = on_patching,
	};

	return register_kprobes((struct kprobe *[]){ &enabling, &patching }, 2);
}

#else

static int ambush(void)
{
	return -EOPNOTSUPP;
}

#endif

static int __init misbehave_init(void)
{
	WARN_ON(!strcmp(how, "warn"));
	if (!strcmp(how, "oops"))
		WRITE_ONCE(*(int *)ZERO_SIZE_PTR, 0);
	while (!strcmp(how, "hang"))
		cpu_relax();
	return strcmp(how, "ambush") ? 0 : ambush();
}
module_init(misbehave_init);

MODULE_DESCRIPTION("Warns, oopses, hangs or crashes");
MODULE_LICENSE("GPL");
