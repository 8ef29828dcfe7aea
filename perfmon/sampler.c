// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes samples from bolted.c to their handlers.
 */
#include <linux/slab.h>

#include "lib/bolt.h"
#include "attribution.h"
#include "bolted.h"

noinline void perfmon_sample_hook(void)
{
	barrier();
}
EXPORT_SYMBOL_GPL(perfmon_sample_hook);

static void call_handler(struct perfmon_sampler *sampler, struct pt_regs *regs)
{
	struct perfmon_event *event = sampler->event;
	struct module *owner = event->ctx->owner;

	/* Once the owner is unloading, its exit function may have freed what the handler uses. */
	if (!owner || module_is_live(owner))
		event->handler(event, regs, event->data);
}

static void add_to_profile(struct perfmon_sampler *sampler, struct pt_regs *regs)
{
	perfmon_addresses_add(sampler->addresses, regs);
}

/* NMIs of this CPU may add to the queue meanwhile. */
static void deliver_queue(struct irq_work *work)
{
	struct perfmon_sampler *sampler = container_of(work, struct perfmon_sampler, work);
	unsigned int head = READ_ONCE(sampler->head);

	/* Read head only once, so that NMIs cannot keep us here.  They queue the work again. */
	barrier();
	while (sampler->tail != head) {
		sampler->deliver(sampler, &sampler->queue[sampler->tail % PERFMON_DEFERRED]);
		barrier();
		WRITE_ONCE(sampler->tail, sampler->tail + 1);
	}
}

struct perfmon_sampler *perfmon_sampler_create(struct perfmon_event *event,
					       struct perfmon_cpu *cpu)
{
	bool defer = !radix_enabled() || READ_ONCE(event->ctx->defer);
	int node = cpu_to_node(cpu->number);
	struct perfmon_sampler *sampler;

	sampler = kzalloc_node(struct_size(sampler, queue, defer ? PERFMON_DEFERRED : 0),
			       GFP_KERNEL | __GFP_NOWARN, node);
	if (!sampler)
		return NULL;
	if (!event->handler) {
		sampler->addresses = kzalloc_node(sizeof(*sampler->addresses),
						  GFP_KERNEL | __GFP_NOWARN, node);
		if (!sampler->addresses) {
			kfree(sampler);
			return NULL;
		}
	}
	sampler->counter = &cpu->counters[event->slot];
	sampler->cpu = cpu;
	sampler->event = event;
	sampler->deliver = event->handler ? call_handler : add_to_profile;
	sampler->book = event->handler ? NULL : perfmon_book_of(cpu->number);
	sampler->queue_work = irq_work_queue;
	sampler->work = IRQ_WORK_INIT_HARD(deliver_queue);
	sampler->overflow = lp_bolted_function(&sampler->descriptor, perfmon_overflow);
	sampler->defer = defer;
	return sampler;
}

/* With the counters in @slots closed, wait until none of their handlers can run. */
void perfmon_samplers_sync(const struct perfmon_context *ctx, unsigned long slots)
{
	struct perfmon_cpu *cpu;

	for_each_in_area_resched(cpu, &ctx->cpus)
		for (int slot = 0; slot < PERFMON_MAX_EVENTS; slot++)
			if (slots & BIT(slot) && cpu->counters[slot].sampler)
				irq_work_sync(&cpu->counters[slot].sampler->work);
	/* A software event calls its handler in the code that it counts, under RCU. */
	synchronize_rcu();
}

/*
 * Drop the samples that are on their way to a profile.  Runs on the sampler's CPU,
 * in the step that zeroes the counter's tally, so that the two tables agree.
 */
void perfmon_sampler_reset(struct perfmon_sampler *sampler)
{
	if (sampler && sampler->addresses) {
		WRITE_ONCE(sampler->tail, sampler->head);
		memset(sampler->addresses, 0, sizeof(*sampler->addresses));
	}
}

void perfmon_sampler_free(struct perfmon_sampler *sampler)
{
	if (sampler)
		kfree(sampler->addresses);
	kfree(sampler);
}

size_t perfmon_sampler_bytes(const struct perfmon_sampler *sampler)
{
	if (!sampler)
		return 0;
	return struct_size(sampler, queue, sampler->defer ? PERFMON_DEFERRED : 0) +
	       (sampler->addresses ? kmalloc_size_roundup(sizeof(*sampler->addresses)) : 0);
}

int perfmon_samplers_init(void)
{
	if (lp_bolt(perfmon_bolted_start, perfmon_bolted_end))
		return 0;
	return perfmon_fail(-EBUSY, "cannot bolt the overflow handler into the hash table");
}

void perfmon_samplers_exit(void)
{
	lp_unbolt(perfmon_bolted_start, perfmon_bolted_end);
}
