// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stands for the modules and the kernel allocations of a host that has been up for a
 * year.  selftests/qemu/lived.c loads many copies of it.  It cannot be unloaded.
 */
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/sched.h>

static bool fragment;
module_param(fragment, bool, 0);
MODULE_PARM_DESC(fragment, "leave no free block of more than eight pages");

/* The modules' static per-CPU variables share one reserve, and leave the first chunk after it. */
static DEFINE_PER_CPU(unsigned long [16], counters);

/* One page that cannot be moved stays in each free block, so compaction cannot mend it. */
static void fragment_memory(void)
{
	const unsigned int order = PAGE_ALLOC_COSTLY_ORDER + 1;
	struct page *block;
	unsigned int i;

	while ((block = alloc_pages(__GFP_NOWARN, order))) {
		split_page(block, order);
		for (i = 1; i < 1 << order; i++)
			__free_page(block + i);
		cond_resched();
	}
}

static int __init ballast_init(void)
{
	this_cpu_inc(counters[0]);
	if (fragment)
		fragment_memory();
	return 0;
}
module_init(ballast_init);

MODULE_DESCRIPTION("Uses up per-CPU space and large blocks of memory");
MODULE_LICENSE("GPL");
