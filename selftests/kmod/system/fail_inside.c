// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fails the nth allocation inside the next call of a function.  That is what
 * /proc/self/fail-nth does, less all that the kernel allocates on the way there.
 * It also fails what that cannot: alloc_percpu(), and a module's kvmalloc().
 */
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sizes.h>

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
		current->fail_nth = count;
	return !count;
}

static int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	reached = !xchg(&current->fail_nth, 0);
	return 0;
}

static int on_percpu_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	if (in_task() && current->fail_nth && !--current->fail_nth) {
		free_percpu((void __percpu __force *)regs_return_value(regs));
		regs_set_return_value(regs, 0);
	}
	return 0;
}

/* If only its kmalloc() failed, it would go on to vmalloc(). */
static int on_kvmalloc(struct kretprobe_instance *call, struct pt_regs *regs)
{
	if (current->fail_nth == 1 && is_vmalloc_or_module_addr((void *)regs->link)) {
		current->fail_nth = 0;
		regs->gpr[3] = SZ_4G;
	}
	return 1;
}

/* The kernel's own vmalloc() would report the failure with a backtrace. */
static int on_vmalloc(struct kretprobe_instance *call, struct pt_regs *regs)
{
	if (in_task() && current->fail_nth)
		regs->gpr[7] |= (unsigned long __force)__GFP_NOWARN;
	return 1;
}

/* A file's allocations all fail alike, so they count as one. */
static int on_create_file(struct kretprobe_instance *call, struct pt_regs *regs)
{
	if (current->fail_nth <= 1)
		return 1;
	*(unsigned int *)call->data = xchg(&current->fail_nth, 0) - 1;
	return 0;
}

static int on_file_created(struct kretprobe_instance *call, struct pt_regs *regs)
{
	current->fail_nth = *(unsigned int *)call->data;
	return 0;
}

static struct kretprobe probe = { .entry_handler = on_entry, .handler = on_return };

static struct kretprobe percpu_probe = {
	.kp.symbol_name = "pcpu_alloc_noprof",
	.handler = on_percpu_return,
};

static struct kretprobe kvmalloc_probe = {
	.kp.symbol_name = "__kvmalloc_node_noprof",
	.entry_handler = on_kvmalloc,
};

static struct kretprobe vmalloc_probe = {
	.kp.symbol_name = "__vmalloc_node_range_noprof",
	.entry_handler = on_vmalloc,
};

static struct kretprobe file_probe = {
	.kp.symbol_name = "__debugfs_create_file",
	.entry_handler = on_create_file,
	.handler = on_file_created,
	.data_size = sizeof(unsigned int),
};

static struct kretprobe *probes[] = {
	&probe, &percpu_probe, &kvmalloc_probe, &vmalloc_probe, &file_probe,
};

static int __init fail_inside_init(void)
{
	probe.kp.symbol_name = function;
	return register_kretprobes(probes, ARRAY_SIZE(probes));
}
module_init(fail_inside_init);

static void __exit fail_inside_exit(void)
{
	unregister_kretprobes(probes, ARRAY_SIZE(probes));
}
module_exit(fail_inside_exit);

MODULE_DESCRIPTION("Fails one allocation inside a function");
MODULE_LICENSE("GPL");
