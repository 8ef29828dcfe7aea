// SPDX-License-Identifier: GPL-2.0-only
/*
 * The overflow handler that perf calls.
 *
 * A PMU interrupt that finds interrupts disabled runs as an NMI, and so can land
 * inside the kernel's hcall tracing, whoever has switched that on.  On the hash
 * MMU a touch of module memory may fault, the fault makes an hcall, and the
 * tracing is entered a second time: it warns, and leaves preemption unbalanced.
 * No module can learn that it is there, nor that tracing is about to start.
 *
 * So there an NMI runs this function and nothing else of any module.  It is alone
 * in pages that sample.c bolts, all its data is in the linear map, and it leaves
 * the sample for an ordinary interrupt to deliver.
 */
#include "lib/bolt.h"
#include "state.h"

LP_BOLTED_SECTION(perfmon_gate);
#define GATE_SECTION ".perfmon_gate.text"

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

void __section(GATE_SECTION) notrace perfmon_gate(struct perf_event *perf,
						  struct perf_sample_data *data,
						  struct pt_regs *regs)
{
	struct perfmon_sampler *sampler = perf->overflow_handler_context;
	struct perfmon_counter *counter = sampler->counter;

	if (counter->perf != perf || !sampler->cpu->running)
		return;
	counter->tally.samples++;
	/* That spoils the regions that are open. */
	if (perfmon_is_throttled(perf)) {
		counter->tally.throttled++;
		sampler->cpu->epoch++;
	}

	if (sampler->defer && in_nmi())
		defer(sampler, regs);
	else
		sampler->deliver(sampler, regs);
}
