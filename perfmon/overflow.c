// SPDX-License-Identifier: GPL-2.0-only
/*
 * The overflow handler that perf calls.
 *
 * A PMU interrupt that finds interrupts disabled runs as an NMI, so it can land inside
 * the kernel's hcall tracing, whoever has switched that on.  On the hash MMU, touching
 * module memory may fault, the fault makes an hcall, and the tracing is entered a second
 * time: the kernel warns, and the preempt count is left unbalanced.  A module cannot
 * tell whether tracing is on, or is about to be.
 *
 * On that MMU an NMI therefore runs this function and no other module code.  It has
 * pages of its own, which sampler.c bolts, and none of its data can fault.  It queues
 * the sample for an ordinary interrupt to deliver.
 */
#include "lib/bolt.h"
#include "sampler.h"

LP_BOLTED_SECTION(perfmon_bolted);

static __always_inline void defer(struct perfmon_sampler *sampler, const struct pt_regs *regs)
{
	unsigned long *to = (unsigned long *)&sampler->queue[sampler->head % PERFMON_DEFERRED];
	const unsigned long *from = (const unsigned long *)regs;

	if (sampler->head - READ_ONCE(sampler->tail) == PERFMON_DEFERRED) {
		sampler->counter->tally.dropped++;
		return;
	}
	/* An assignment would call memcpy() through the module's stubs. */
	for (size_t i = 0; i < sizeof(*regs) / sizeof(*to); i++)
		WRITE_ONCE(to[i], from[i]);
	WRITE_ONCE(sampler->head, sampler->head + 1);
	sampler->queue_work(&sampler->work);
}

void __section(".perfmon_bolted.text") notrace
perfmon_overflow(struct perf_event *perf, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct perfmon_sampler *sampler = perf->overflow_handler_context;
	struct perfmon_counter *counter = sampler->counter;

	if (counter->perf != perf || !sampler->cpu->running)
		return;
	counter->tally.samples++;
	/* A throttled counter stops, so the regions that are open would count too little. */
	if (perfmon_is_throttled(perf)) {
		counter->tally.throttled++;
		sampler->cpu->epoch++;
	}

	if (sampler->defer && in_nmi())
		defer(sampler, regs);
	else
		sampler->deliver(sampler, regs);
}
