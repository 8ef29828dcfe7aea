// SPDX-License-Identifier: GPL-2.0-only
/*
 * Timed loops, less the loop itself.  Results are in picoseconds for each turn,
 * which under QEMU's -icount are thousandths of an instruction.
 */
#include <linux/perf_event.h>
#include <asm/time.h>
#include <perfmon.h>

#include "loop.h"

#define TURNS	200
#define ROUNDS	50

/* The least time of several rounds is that of one which nothing interrupted. */
#define TIME_TB(statement) ({						\
	u64 best_tb = U64_MAX;						\
									\
	for (int round = 0; round < ROUNDS; round++) {			\
		u64 start_tb = mftb();					\
									\
		for (int turn = 0; turn < TURNS; turn++)		\
			statement;					\
		best_tb = min(best_tb, mftb() - start_tb);		\
	}								\
	best_tb;							\
})

#define TIME_PS(statement) \
	((TIME_TB(statement) - TIME_TB(barrier())) * (PSEC_PER_SEC / TURNS) / ppc_tb_freq)

/* For probes.  The caller is bound to a CPU. */
static noinline __noclone __no_icf void perfmon_cost_function(void)
{
	barrier();
}

static s64 cost_of_perf(bool bare)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.pinned = true,
	};
	struct perf_event *perf;
	u64 enabled, running;
	s64 ps;

	perf = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	if (IS_ERR(perf))
		return PTR_ERR(perf);
	if (perf->state != PERF_EVENT_STATE_ACTIVE)
		ps = -EBUSY;
	else if (bare)
		ps = TIME_PS(perf->pmu->read(perf));
	else
		ps = TIME_PS(perf_event_read_value(perf, &enabled, &running));
	perf_event_release_kernel(perf);
	return ps;
}

static s64 cost_of_region(struct perfmon_context *ctx)
{
	struct perfmon_region *region = perfmon_create_region(ctx, "empty");
	struct perfmon_mark mark;

	if (IS_ERR(region))
		return PTR_ERR(region);
	return TIME_PS((perfmon_region_begin(region, &mark), perfmon_region_end(region, &mark)));
}

/*
 * By how many instructions, in thousandths, one counter starts ahead of the next.
 * Reading them in both orders cancels the cost of reading.
 */
static s64 skew(struct perfmon_context *ctx, const struct perfmon_event *first)
{
	struct perfmon_event *second;
	u64 a[2] = { }, b[2] = { };
	int err;

	perfmon_stop(ctx);
	second = perfmon_add_event(ctx, "PM_RUN_INST_CMPL", NULL, NULL);
	if (IS_ERR(second))
		return PTR_ERR(second);
	local_irq_disable();
	err = perfmon_read_local(first, &a[0]);
	perfmon_start_nowait(ctx);
	err |= perfmon_read_local(first, &a[1]) | perfmon_read_local(second, &b[0]);
	err |= perfmon_read_local(second, &b[1]);
	b[0] += b[1];
	err |= perfmon_read_local(first, &b[1]);
	local_irq_enable();
	return err ? -EIO : (s64)(a[1] + b[1] - 2 * a[0] - b[0]) * 1000 / 2;
}

static s64 cost_of_ours(struct perfmon_context *ctx, const char *what)
{
	struct perfmon_event *event = perfmon_add_event(ctx, "instructions", NULL, NULL);
	u64 value;
	int err;

	err = PTR_ERR_OR_ZERO(event) ?: perfmon_start(ctx) ?: perfmon_read_local(event, &value);
	if (err)
		return err;
	if (!strcmp(what, "read_local"))
		return TIME_PS(perfmon_read_local(event, &value));
	if (!strcmp(what, "read"))
		return TIME_PS(perfmon_read(event, &value));
	if (!strcmp(what, "start"))
		return TIME_PS(perfmon_start(ctx));
	if (!strcmp(what, "region"))
		return cost_of_region(ctx);
	return !strcmp(what, "skew") ? skew(ctx, event) : -EINVAL;
}

s64 perfmon_cost(const char *what)
{
	struct perfmon_context *ctx;
	s64 ps;

	if (!strcmp(what, "function"))
		return TIME_PS(perfmon_cost_function());
	if (!strcmp(what, "perf_read") || !strcmp(what, "pmu_read"))
		return cost_of_perf(!strcmp(what, "pmu_read"));

	ctx = perfmon_create_context("cost");
	ps = PTR_ERR_OR_ZERO(ctx) ?: cost_of_ours(ctx, what);
	perfmon_destroy_context(ctx);
	return ps;
}
