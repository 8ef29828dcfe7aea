/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Memory for each CPU, allocated before the CPU first comes online and kept when it
 * leaves.  An LPAR can have many more possible CPUs than it ever gets, and
 * alloc_percpu() would pay for them all.
 */
#ifndef _LPARPROF_AREA_H
#define _LPARPROF_AREA_H

#include <linux/cpumask.h>
#include <linux/list.h>
#include <linux/sched.h>
#include <linux/smp.h>

/**
 * struct lp_area - zeroed memory for each CPU that has been online
 * @what: what to call it if an allocation fails
 * @bytes: the size of one CPU's memory
 * @bolted: touching it, or @memory, must never cause a hash fault
 * @prepare: optional.  Fills in a CPU's new memory before anyone else can find it.
 *	Runs under the hotplug lock, on any CPU
 * @memory: each CPU's memory, by CPU number; NULL for a CPU that has none
 * @cpus: the CPUs that have memory; empty while the area is not allocated
 * @node: its instance of the hotplug state
 * @link: in the list of the module's areas
 *
 * The owner fills in the first four, and zeroes the rest.
 */
struct lp_area {
	const char *what;
	size_t bytes;
	bool bolted;
	void (*prepare)(struct lp_area *area, void *memory, unsigned int cpu);
	void **memory;
	struct cpumask cpus;
	struct hlist_node node;
	struct list_head link;
};

/* A CPU's memory in an allocated area, or NULL.  Any context. */
static __always_inline void *lp_area_of(const struct lp_area *area, unsigned int cpu)
{
	/* A reader that found the CPU in the mask must find its memory; see show_cpu(). */
	smp_rmb();
	return READ_ONCE(area->memory[cpu]);
}

static inline void *lp_area_next(const struct lp_area *area, int *cpu)
{
	*cpu = cpumask_next(*cpu, &area->cpus);
	return *cpu < nr_cpu_ids ? lp_area_of(area, *cpu) : NULL;
}

/* Point @memory to the memory of each CPU in turn. */
#define for_each_in_area(memory, area) \
	for (int __cpu = -1; ((memory) = lp_area_next(area, &__cpu));)

/* The same for a caller that may sleep.  It offers the CPU to other tasks at each step. */
#define for_each_in_area_resched(memory, area) \
	for (int __cpu = -1; ((memory) = lp_area_next(area, &__cpu)); cond_resched())

/* Under lp_mutex, or from the module's init and exit. */
int lp_area_alloc(struct lp_area *area);
void lp_area_free(struct lp_area *area);
void lp_on_each_cpu(smp_call_func_t func, void *info);
void lp_sync_cpus(void);
size_t lp_areas_bytes(void);
int lp_areas_init(void);
void lp_areas_exit(void);

#endif /* _LPARPROF_AREA_H */
