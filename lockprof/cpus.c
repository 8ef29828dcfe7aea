// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory for each CPU: allocated before the CPU first comes online, and kept when
 * it leaves.  An LPAR can have many more possible CPUs than it ever gets.
 */
#include <linux/cpuhotplug.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "internal.h"

static enum cpuhp_state hotplug_state;

static int prepare_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct lockprof_area *area = hlist_entry(node, struct lockprof_area, node);
	void *memory;

	if (cpumask_test_cpu(cpu, &area->cpus))
		return 0;
	memory = kvzalloc_node(area->bytes, GFP_KERNEL | __GFP_NOWARN, cpu_to_node(cpu));
	if (!memory) {
		pr_err("no memory for %s of CPU %u\n", area->what, cpu);
		return -ENOMEM;
	}
	if (area->prepare)
		area->prepare(memory);
	*per_cpu_ptr(area->pointer, cpu) = memory;
	/* Pairs with lockprof_area_of(). */
	smp_wmb();
	cpumask_set_cpu(cpu, &area->cpus);
	return 0;
}

static void free_all(struct lockprof_area *area)
{
	unsigned int cpu;

	for_each_cpu(cpu, &area->cpus)
		kvfree(lockprof_area_of(area, cpu));
	cpumask_clear(&area->cpus);
}

/* For all online CPUs or for none. */
int lockprof_area_alloc(struct lockprof_area *area)
{
	int err = cpuhp_state_add_instance(hotplug_state, &area->node);

	if (err)
		free_all(area);
	return err;
}

void lockprof_area_free(struct lockprof_area *area)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &area->node);
	free_all(area);
}

size_t lockprof_area_bytes(const struct lockprof_area *area)
{
	return kmalloc_size_roundup(area->bytes) * cpumask_weight(&area->cpus);
}

int lockprof_cpus_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "lockprof:prepare", prepare_cpu,
					    NULL);

	if (state < 0) {
		pr_err("cannot follow CPU hotplug: %pe\n", ERR_PTR(state));
		return state;
	}
	hotplug_state = state;
	return 0;
}

void lockprof_cpus_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
