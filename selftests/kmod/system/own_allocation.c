// SPDX-License-Identifier: GPL-2.0-only
/*
 * Without the kernel's fault injection, the calls that modules make can still fail: those
 * of the allocators, and of what allocates for them.  The names are those of Linux 6.12.
 */
#include "divert.h"
#include "faults.h"

static const struct task_struct *victim;
static unsigned int left;

unsigned int faults_swap(unsigned int nth)
{
	WRITE_ONCE(victim, current);
	return xchg(&left, nth);
}

static bool is_due(const struct pt_regs *regs)
{
	return current == READ_ONCE(victim) && is_nth_call(regs, &left);
}

static int give_null(struct kprobe *probe, struct pt_regs *regs)
{
	return is_due(regs) && divert(regs, 0);
}

static int give_error(struct kprobe *probe, struct pt_regs *regs)
{
	return is_due(regs) && divert(regs, -ENOMEM);
}

static struct kprobe probes[] = {
	DIVERTING_KPROBE("__kmalloc_noprof", give_null),
	DIVERTING_KPROBE("__kmalloc_node_noprof", give_null),
	DIVERTING_KPROBE("__kmalloc_cache_noprof", give_null),
	DIVERTING_KPROBE("__kmalloc_cache_node_noprof", give_null),
	DIVERTING_KPROBE("__kmalloc_large_node_noprof", give_null),
	DIVERTING_KPROBE("__kvmalloc_node_noprof", give_null),
	DIVERTING_KPROBE("get_zeroed_page_noprof", give_null),
	DIVERTING_KPROBE("pcpu_alloc_noprof", give_null),
	DIVERTING_KPROBE("debugfs_create_file", give_error),
	DIVERTING_KPROBE("perf_event_create_kernel_counter", give_error),
	DIVERTING_KPROBE("register_kretprobe", give_error),
	DIVERTING_KPROBE("tracepoint_probe_register", give_error),
};

static struct kprobe *pointers[ARRAY_SIZE(probes)];

int faults_init(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		pointers[i] = &probes[i];
	return register_kprobes(pointers, ARRAY_SIZE(pointers));
}

void faults_exit(void)
{
	unregister_kprobes(pointers, ARRAY_SIZE(pointers));
}
