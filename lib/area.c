// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "area.h"
#include "bolt.h"
#include "helpers.h"

/* A module's areas share one hotplug state, as the kernel has few.  Taken outside its lock. */
static DEFINE_MUTEX(state_mutex);
static unsigned int state_users;
static int hotplug_state;

/*
 * The linear map never faults, but a host that has been up for long may have no
 * contiguous memory left.  Then the pages come from vmalloc, and are bolted.
 */
static void *alloc(const struct lp_area *area, size_t bytes, int node)
{
	void *memory = kvzalloc_node(bytes, GFP_KERNEL | __GFP_NOWARN, node);

	if (area->bolted && is_vmalloc_addr(memory) && !lp_bolt(memory, memory + bytes)) {
		kvfree(memory);
		return NULL;
	}
	return memory;
}

static void release(const struct lp_area *area, void *memory, size_t bytes)
{
	if (area->bolted && is_vmalloc_addr(memory))
		lp_unbolt(memory, memory + bytes);
	kvfree(memory);
}

static int add_cpu_memory(unsigned int cpu, struct hlist_node *node)
{
	struct lp_area *area = hlist_entry(node, struct lp_area, node);
	void *memory;

	if (area->memory[cpu])
		return 0;
	memory = alloc(area, area->bytes, cpu_to_node(cpu));
	if (!memory) {
		pr_err("no memory for %s of CPU %u\n", area->what, cpu);
		return -ENOMEM;
	}
	if (area->prepare)
		area->prepare(area, memory, cpu);
	/* Whoever finds the pointer must find the memory prepared. */
	smp_store_release(&area->memory[cpu], memory);
	/* Pairs with lp_area_of(). */
	smp_wmb();
	cpumask_set_cpu(cpu, &area->cpus);
	return 0;
}

static int get_state(void)
{
	int err;

	mutex_lock(&state_mutex);
	if (!state_users)
		hotplug_state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN,
							KBUILD_MODNAME ":prepare",
							add_cpu_memory, NULL);
	err = min(hotplug_state, 0);
	state_users += !err;
	mutex_unlock(&state_mutex);
	if (err)
		pr_err("cannot follow CPU hotplug: %pe\n", ERR_PTR(err));
	return err;
}

static void put_state(void)
{
	mutex_lock(&state_mutex);
	if (!--state_users)
		cpuhp_remove_multi_state(hotplug_state);
	mutex_unlock(&state_mutex);
}

/**
 * lp_area_alloc() - give every online CPU its memory, or none, and later CPUs theirs
 * @area: which is not allocated
 *
 * The CPUs that are online are served here and not by the hotplug core, which skips
 * them for a dynamic prepare state in kernels that lack commit 932d8476399f.
 *
 * Context: may sleep; takes the hotplug lock.
 * Return: 0, or an errno whose cause has been logged.
 */
int lp_area_alloc(struct lp_area *area)
{
	unsigned int cpu;
	int err = get_state();

	if (err)
		return err;
	area->memory = alloc(area, nr_cpu_ids * sizeof(*area->memory), NUMA_NO_NODE);
	if (!area->memory) {
		put_state();
		return lp_no_memory(area->what);
	}
	/* Without calls, this fails only for a state that does not exist. */
	cpuhp_state_add_instance_nocalls(hotplug_state, &area->node);

	cpus_read_lock();
	for_each_online_cpu(cpu)
		err = err ?: add_cpu_memory(cpu, &area->node);
	cpus_read_unlock();
	if (err)
		lp_area_free(area);
	return err;
}

/* Nobody may be using the memory.  Does nothing to an area that is not allocated. */
void lp_area_free(struct lp_area *area)
{
	unsigned int cpu;

	if (!area->memory)
		return;
	cpuhp_state_remove_instance_nocalls(hotplug_state, &area->node);
	for_each_cpu(cpu, &area->cpus)
		release(area, area->memory[cpu], area->bytes);
	cpumask_clear(&area->cpus);
	release(area, area->memory, nr_cpu_ids * sizeof(*area->memory));
	area->memory = NULL;
	put_state();
}

size_t lp_area_bytes(const struct lp_area *area)
{
	return kmalloc_size_roundup(area->bytes) * cpumask_weight(&area->cpus);
}
