// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "area.h"
#include "bolt.h"
#include "helpers.h"

#define CPUS_AT_ONCE 32

/* A module's areas share one hotplug state, as the kernel has few dynamic ones. */
static int hotplug_state;
static LIST_HEAD(areas);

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

static void show_cpu(struct lp_area *area, unsigned int cpu)
{
	/* Pairs with lp_area_of(). */
	smp_wmb();
	cpumask_set_cpu(cpu, &area->cpus);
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
	/* Publish the pointer only after the memory has been prepared. */
	smp_store_release(&area->memory[cpu], memory);
	/* Readers that take no lock must find nothing in an area that may yet be given up. */
	if (!cpumask_empty(&area->cpus))
		show_cpu(area, cpu);
	return 0;
}

/**
 * lp_area_alloc() - give every online CPU its memory, or none, and later CPUs theirs
 * @area: the area; one that is allocated already is left alone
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
	int err = 0;

	if (area->memory)
		return 0;
	area->memory = alloc(area, nr_cpu_ids * sizeof(*area->memory), NUMA_NO_NODE);
	if (!area->memory)
		return lp_no_memory(area->what);
	list_add(&area->link, &areas);
	/* Without calls, this fails only for a state that does not exist. */
	cpuhp_state_add_instance_nocalls(hotplug_state, &area->node);

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		err = err ?: add_cpu_memory(cpu, &area->node);
		cond_resched();
	}
	for_each_possible_cpu(cpu)
		if (!err && area->memory[cpu])
			show_cpu(area, cpu);
	cpus_read_unlock();
	if (err)
		lp_area_free(area);
	return err;
}

/* The memory must not be in use.  An area that is not allocated is left alone. */
void lp_area_free(struct lp_area *area)
{
	unsigned int cpu;

	if (!area->memory)
		return;
	cpuhp_state_remove_instance_nocalls(hotplug_state, &area->node);
	cpumask_clear(&area->cpus);
	for_each_possible_cpu(cpu) {
		release(area, area->memory[cpu], area->bytes);
		cond_resched();
	}
	release(area, area->memory, nr_cpu_ids * sizeof(*area->memory));
	area->memory = NULL;
	list_del(&area->link);
}

/**
 * lp_on_each_cpu() - on_each_cpu() for a caller that may sleep
 * @func: runs on each online CPU, with interrupts off
 * @info: its argument
 *
 * The kernel's own keeps preemption off until the last of all CPUs has answered.
 *
 * Context: under lp_mutex, or from the module's init and exit.
 */
void lp_on_each_cpu(smp_call_func_t func, void *info)
{
	static struct cpumask batch;
	unsigned int cpu = cpumask_first(cpu_online_mask);

	while (cpu < nr_cpu_ids) {
		cpumask_clear(&batch);
		for (int left = CPUS_AT_ONCE; left && cpu < nr_cpu_ids; left--) {
			cpumask_set_cpu(cpu, &batch);
			cpu = cpumask_next(cpu, cpu_online_mask);
		}
		on_each_cpu_mask(&batch, func, info, true);
		cond_resched();
	}
}

static void do_nothing(void *unused)
{
}

/* Likewise kick_all_cpus_sync(): wait for all code that runs with interrupts off. */
void lp_sync_cpus(void)
{
	/* The CPUs must see what was written before, even those that come online meanwhile. */
	smp_mb();
	lp_on_each_cpu(do_nothing, NULL);
}

/* The memory of all the module's areas. */
size_t lp_areas_bytes(void)
{
	const struct lp_area *area;
	size_t bytes = 0;

	list_for_each_entry(area, &areas, link)
		bytes += kmalloc_size_roundup(area->bytes) * cpumask_weight(&area->cpus);
	return bytes;
}

int lp_areas_init(void)
{
	hotplug_state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, KBUILD_MODNAME ":prepare",
						add_cpu_memory, NULL);
	return lp_check_hotplug_state(hotplug_state);
}

/* Frees the areas that are still allocated. */
void lp_areas_exit(void)
{
	while (!list_empty(&areas))
		lp_area_free(list_first_entry(&areas, struct lp_area, link));
	cpuhp_remove_multi_state(hotplug_state);
}
