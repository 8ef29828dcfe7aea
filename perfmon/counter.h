/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _PERFMON_COUNTER_H
#define _PERFMON_COUNTER_H

#include <linux/perf_event.h>
#include <perfmon.h>

/* A counter's figures since the last reset. */
struct perfmon_tally {
	u64 enabled_ns;
	u64 samples;
	u64 throttled;
	u64 dropped;
};

/**
 * struct perfmon_counter - one event on one CPU
 * @perf: NULL while closed
 * @count: what was counted up to the last perfmon_update(); never reset, since the
 *	event's owner may be subtracting two readings
 * @running_ns: for how long @count was being added to; never reset either
 * @waiting_ns: for how long it would have been, had it been its turn; likewise
 * @base: perf's count at that moment
 * @failed: some events went uncounted, so @count is not to be shown
 * @gap: it failed before the last reset, so the event's owner must not get @count
 * @exited: the watched task has gone
 * @seq: the CPU's perfmon_hotplug_seq when @perf was opened
 * @code: its event's code at that time
 * @reset_count: @count at the last reset
 * @reset_running_ns: likewise
 * @reset_waiting_ns: likewise
 * @off_ns: see perfmon_off_ns()
 * @tally: the other figures
 * @sampler: NULL unless it is a sampling event
 */
struct perfmon_counter {
	struct perf_event *perf;
	u64 count;
	u64 running_ns;
	u64 waiting_ns;
	u64 base;
	bool failed;
	bool gap;
	bool exited;
	unsigned int seq;
	u64 code;
	u64 reset_count;
	u64 reset_running_ns;
	u64 reset_waiting_ns;
	u64 off_ns;
	struct perfmon_tally tally;
	struct perfmon_sampler *sampler;
};

/**
 * struct perfmon_cpu - one context on one CPU, in memory that never faults
 * @running: this CPU's copy of the context's, which perfmon_update() refreshes
 * @number: the CPU's number
 * @used: a bit for each of @counters whose event is for this CPU
 * @gated: those of @used that count only some tasks
 * @shut: those of @gated that do not count the task that is running
 * @waiting: those of @used that wait for their turn
 * @epoch: changes when the readings in open regions become useless; above 0 if @used
 * @updated_ns: the time of the last perfmon_update()
 * @ctx: the context
 * @partner: holds PMC4 for the counters that need a partner, or is NULL
 * @counters: a counter for each of the context's slots
 * @csd: tells this CPU of a start or stop
 */
struct perfmon_cpu {
	bool running;
	unsigned int number;
	unsigned long used;
	unsigned long gated;
	unsigned long shut;
	unsigned long waiting;
	unsigned long epoch;
	u64 updated_ns;
	struct perfmon_context *ctx;
	struct perf_event *partner;
	struct perfmon_counter counters[PERFMON_MAX_EVENTS];
	call_single_data_t csd;
};

/*
 * perf's count of an open counter.  Call on its own CPU with PMU interrupts masked.  Even a
 * counter with pid= is bound to one CPU, so an active counter is always on this CPU's PMU.
 */
static __always_inline u64 perfmon_raw(struct perf_event *perf)
{
	if (likely(READ_ONCE(perf->state) == PERF_EVENT_STATE_ACTIVE))
		return __perfmon_count(perf);
	return local64_read(&perf->count);
}

/* A throttled counter stands still until the next tick.  ~0 is perf's MAX_INTERRUPTS. */
static __always_inline bool perfmon_is_throttled(const struct perf_event *perf)
{
	return perf->hw.interrupts == ~0ULL;
}

/* Whether two readings of @perf, which may be NULL, can be subtracted. */
static __always_inline bool perfmon_is_usable(const struct perf_event *perf)
{
	return perf && perf->state >= PERF_EVENT_STATE_INACTIVE && !perfmon_is_throttled(perf);
}

/* How long perf has had a counter switched off, plus a constant. */
static inline u64 perfmon_off_ns(const struct perf_event *perf)
{
	return perf->tstamp - perf->total_time_enabled;
}

int perfmon_counters_open(struct perfmon_context *ctx, unsigned long needed);
void perfmon_counters_close(struct perfmon_context *ctx);
void perfmon_counters_forget(struct perfmon_context *ctx, unsigned long slots);
void perfmon_counters_reset(struct perfmon_context *ctx);
int perfmon_counters_init(void);
void perfmon_counters_exit(void);

#endif
