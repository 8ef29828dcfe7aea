// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes samples from gate.c to their handlers.
 */
#include <linux/slab.h>

#include "lib/bolt.h"
#include "state.h"

/* With ELFv1 a function pointer leads to a descriptor, which must not fault either. */
static func_desc_t *gate_descriptor;

perf_overflow_handler_t perfmon_overflow_handler(void)
{
	return gate_descriptor ? (perf_overflow_handler_t)gate_descriptor : perfmon_gate;
}

noinline void perfmon_sample_hook(void)
{
	barrier();
}
EXPORT_SYMBOL_GPL(perfmon_sample_hook);

static void call_handler(struct perfmon_sampler *sampler, struct pt_regs *regs)
{
	struct perfmon_event *event = sampler->event;
	struct module *owner = event->ctx->owner;

	/* Its exit function may have freed what the handler uses. */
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

	/* Those queue the work again, so a storm of them cannot keep us here. */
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
	struct perfmon_sampler *sampler;

	sampler = kzalloc_node(struct_size(sampler, queue, defer ? PERFMON_DEFERRED : 0),
			       GFP_KERNEL | __GFP_NOWARN, cpu_to_node(cpu->number));
	if (!sampler)
		return NULL;
	if (event->profile) {
		sampler->addresses = perfmon_addresses_create(cpu->number);
		if (!sampler->addresses) {
			kfree(sampler);
			return NULL;
		}
	}
	sampler->counter = &cpu->counters[event->slot];
	sampler->cpu = cpu;
	sampler->event = event;
	sampler->deliver = event->profile ? add_to_profile : call_handler;
	sampler->queue_work = irq_work_queue;
	sampler->work = IRQ_WORK_INIT_HARD(deliver_queue);
	sampler->defer = defer;
	return sampler;
}

/* With the counters in @slots closed, wait until none of their handlers can run. */
void perfmon_samplers_sync(const struct perfmon_context *ctx, unsigned long slots)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct perfmon_cpu *cpu = perfmon_cpu_of(ctx, number);

		for (int slot = 0; cpu && slot < PERFMON_MAX_EVENTS; slot++)
			if (slots & BIT(slot) && cpu->counters[slot].sampler)
				irq_work_sync(&cpu->counters[slot].sampler->work);
	}
	/* A software event calls its handler in the code that it counts, under RCU. */
	synchronize_rcu();
}

/*
 * Drop the samples that are on their way to a profile.  Runs on the sampler's CPU,
 * in the step that zeroes their count, so that the two agree ever after.
 */
void perfmon_sampler_reset(struct perfmon_sampler *sampler)
{
	if (sampler && sampler->addresses) {
		WRITE_ONCE(sampler->tail, sampler->head);
		perfmon_addresses_clear(sampler->addresses);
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
	       (sampler->addresses ? perfmon_addresses_bytes() : 0);
}

static int copy_descriptor(void)
{
	gate_descriptor = kmemdup(perfmon_gate, sizeof(*gate_descriptor),
				  GFP_KERNEL | __GFP_NOWARN);
	return gate_descriptor ? 0 : perfmon_no_memory("the overflow handler");
}

int perfmon_sample_init(void)
{
	int err = have_function_descriptors() ? copy_descriptor() : 0;

	if (err || lp_bolt(perfmon_gate_start, perfmon_gate_end))
		return err;
	kfree(gate_descriptor);
	return perfmon_fail(-EBUSY, "cannot bolt the overflow handler into the hash table");
}

void perfmon_sample_exit(void)
{
	lp_unbolt(perfmon_gate_start, perfmon_gate_end);
	kfree(gate_descriptor);
}
