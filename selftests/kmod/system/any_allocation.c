// SPDX-License-Identifier: GPL-2.0-only
/*
 * With the kernel's fault injection every allocation can fail, its own included.  These
 * probes add what that cannot fail: alloc_percpu(), and a module's kvmalloc().
 */
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include "faults.h"

unsigned int faults_swap(unsigned int nth)
{
	return xchg(&current->fail_nth, nth);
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

static struct kretprobe *probes[] = { &percpu_probe, &kvmalloc_probe, &vmalloc_probe, &file_probe };

int faults_init(void)
{
	return register_kretprobes(probes, ARRAY_SIZE(probes));
}

void faults_exit(void)
{
	unregister_kretprobes(probes, ARRAY_SIZE(probes));
}
