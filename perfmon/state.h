/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * perfmon's data, and what its files call in each other.
 *
 * perfmon_mutex protects all but the per-CPU structures.  Those are written only
 * by their own CPU with PMU interrupts masked, or under the mutex while that CPU
 * is offline: see perfmon_on_cpu().
 *
 * perf and kprobes take the CPU hotplug lock, so that nests inside the mutex, and
 * our hotplug callbacks must not take the mutex.
 */
#ifndef _PERFMON_STATE_H
#define _PERFMON_STATE_H

#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/smp.h>
#include <perfmon.h>

#include "lib/info.h"
#include "spec.h"

#define PERFMON_ERROR_SIZE	400
#define PERFMON_MAX_FUNCTIONS	32
#define PERFMON_MAX_SYMBOLS	8192
#define PERFMON_DEFERRED	32
#define PERFMON_UNKNOWN		U64_MAX

enum perfmon_loss {
	PERFMON_LOST_COUNTERS,
	PERFMON_LOST_THROTTLED,
	PERFMON_LOST_DEFERRED,
	PERFMON_LOST_SYMBOL,
	PERFMON_LOST_SWITCHED,
	PERFMON_LOST_RESTARTED,
	PERFMON_LOST_MISSED,
	PERFMON_LOSSES
};

/* A counter's figures since the last reset. */
struct perfmon_tally {
	u64 enabled_ns;
	u64 running_ns;
	u64 samples;
	u64 throttled;
	u64 dropped;
};

/**
 * struct perfmon_counter - one event on one CPU
 * @perf: NULL while closed
 * @count: what was counted up to the last perfmon_fold(); never reset, since the
 *	event's owner may be subtracting two readings
 * @base: perf's count at that moment
 * @failed: some events went uncounted, so @count is not to be shown
 * @gap: it had failed before a reset, so @count is not for the event's owner
 * @exited: the watched task has gone
 * @boot: the CPU's perfmon_boot when @perf was made
 * @reset_count: @count at the last reset
 * @off_ns: see perfmon_off_ns()
 * @tally: the other figures
 * @sampler: for a sampling event
 */
struct perfmon_counter {
	struct perf_event *perf;
	u64 count;
	u64 base;
	bool failed;
	bool gap;
	bool exited;
	unsigned int boot;
	u64 reset_count;
	u64 off_ns;
	struct perfmon_tally tally;
	struct perfmon_sampler *sampler;
};

/**
 * struct perfmon_cpu - one context on one CPU, in the linear map
 * @running: the context's, as far as this CPU has heard
 * @number: of the CPU
 * @used: a bit for each of @counters whose event is for this CPU
 * @epoch: changes whenever a region that is open can no longer be trusted
 * @folded_ns: the time of the last perfmon_fold()
 * @ctx: the context
 * @counters: by the event's slot
 * @csd: tells this CPU of a start or stop
 */
struct perfmon_cpu {
	bool running;
	unsigned int number;
	unsigned long used;
	unsigned long epoch;
	u64 folded_ns;
	struct perfmon_context *ctx;
	struct perfmon_counter counters[PERFMON_MAX_EVENTS];
	call_single_data_t csd;
};

/**
 * struct perfmon_sampler - a sampling event on one CPU, in the linear map
 * @counter: its counter
 * @cpu: which holds @counter
 * @event: its event
 * @deliver: passes a sample on
 * @queue_work: irq_work_queue(), which gate.c cannot name
 * @addresses: the built-in handler's table
 * @work: delivers @queue
 * @head: counts the samples put into @queue
 * @tail: counts those taken out
 * @defer: whether there is a @queue
 * @queue: samples that came as NMIs
 */
struct perfmon_sampler {
	struct perfmon_counter *counter;
	struct perfmon_cpu *cpu;
	struct perfmon_event *event;
	void (*deliver)(struct perfmon_sampler *sampler, struct pt_regs *regs);
	bool (*queue_work)(struct irq_work *work);
	struct perfmon_addresses *addresses;
	struct irq_work work;
	unsigned int head;
	unsigned int tail;
	bool defer;
	struct pt_regs queue[];
};

/**
 * struct perfmon_event - what a handle points to
 * @locals: its slot of the context's; perfmon.h knows that this comes first
 * @slot: in the context's events and in each CPU's counters
 * @parked: it gives up its counters, and may be about to go
 * @incomplete: some CPU got no memory to count it in
 * @gap: it was @incomplete before a reset
 * @ctx: its context
 * @handler: or NULL
 * @data: for @handler
 * @profile: what the built-in handler has seen
 * @task: of pid=
 * @overhead: what an empty region counts, or PERFMON_UNKNOWN
 * @since_tb: when it was added, which tells it from an earlier one of its name
 * @spec: the meaning of @string
 * @string: as given
 */
struct perfmon_event {
	struct perfmon_local __percpu *locals;
	unsigned int slot;
	bool parked;
	bool incomplete;
	bool gap;
	struct perfmon_context *ctx;
	perfmon_handler_t handler;
	void *data;
	struct perfmon_profile *profile;
	struct task_struct *task;
	u64 overhead;
	u64 since_tb;
	struct perfmon_spec spec;
	char string[];
};

/**
 * struct perfmon_context - events that start and stop together
 * @cpus: NULL for a CPU that has not been online
 * @locals: for each CPU an array by slot, for perfmon_read_local()
 * @running: whether it is started; written without a lock
 * @defer: see perfmon_defer_samples()
 * @owner: the module that made it, or NULL
 * @events: by slot
 * @regions: a list of struct perfmon_region
 * @node: in perfmon_contexts
 * @announce: tells the other CPUs of @running, for a caller that cannot
 * @announce_lock: protects each CPU's csd
 * @name: for the tables
 * @error: see perfmon_last_error()
 */
struct perfmon_context {
	struct perfmon_cpu *__percpu *cpus;
	struct perfmon_local __percpu *locals;
	bool running;
	bool defer;
	struct module *owner;
	struct perfmon_event *events[PERFMON_MAX_EVENTS];
	struct list_head regions;
	struct list_head node;
	struct irq_work announce;
	raw_spinlock_t announce_lock;
	char name[PERFMON_MAX_NAME + 1];
	char error[PERFMON_ERROR_SIZE];
};

/* A region's figures for one event on one CPU. */
struct perfmon_passages {
	u64 calls;
	u64 count;
	u64 lost;
};

struct perfmon_region_cpu {
	u64 switched;
	u64 restarted;
	struct perfmon_passages events[PERFMON_MAX_EVENTS];
};

/**
 * struct perfmon_region - a stretch of code
 * @cpus: its context's
 * @figures: its own
 * @always: it is measured even while the context is stopped
 * @missed: calls that its probe did not see, as of perfmon_functions_poll()
 * @since_tb: when it was made
 * @node: in its context's regions
 * @name: for the tables
 */
struct perfmon_region {
	struct perfmon_cpu *__percpu *cpus;
	struct perfmon_region_cpu __percpu *figures;
	bool always;
	u64 missed;
	u64 since_tb;
	struct list_head node;
	char name[];
};

static inline struct perfmon_cpu *perfmon_cpu_of(const struct perfmon_context *ctx,
						 unsigned int number)
{
	return READ_ONCE(*per_cpu_ptr(ctx->cpus, number));
}

/* The event's counter on a CPU, or NULL if it has never been wanted there. */
static inline struct perfmon_counter *perfmon_counter_of(const struct perfmon_event *event,
							 unsigned int number)
{
	struct perfmon_cpu *cpu = perfmon_cpu_of(event->ctx, number);

	return cpu && READ_ONCE(cpu->used) & BIT(event->slot) ? &cpu->counters[event->slot] : NULL;
}

static inline bool perfmon_is_sampling(const struct perfmon_event *event)
{
	return event->spec.period || event->spec.freq;
}

/*
 * perf's count of an open counter, on its own CPU with interrupts off.  Each of
 * ours is bound to a CPU, a task's too, so one that is active is active here.
 */
static __always_inline u64 perfmon_raw(struct perf_event *perf)
{
	if (likely(READ_ONCE(perf->state) == PERF_EVENT_STATE_ACTIVE))
		perf->pmu->read(perf);
	return local64_read(&perf->count);
}

/* If so, the counter stands still until the next tick.  The value is perf's MAX_INTERRUPTS. */
static __always_inline bool perfmon_is_throttled(const struct perf_event *perf)
{
	return perf->hw.interrupts == ~0ULL;
}

/* How long perf has had a counter switched off, plus a constant. */
static inline u64 perfmon_off_ns(const struct perf_event *perf)
{
	return perf->tstamp - perf->total_time_enabled;
}

/* main.c */
extern struct mutex perfmon_mutex;
extern struct lp_span perfmon_span;
extern char perfmon_error[PERFMON_ERROR_SIZE];
extern u64 perfmon_past_losses[PERFMON_LOSSES];
__printf(2, 3) int perfmon_fail(int err, const char *format, ...);
int perfmon_no_memory(const char *what);

/* context.c */
extern struct list_head perfmon_contexts;
extern struct perfmon_context *perfmon_default;
int perfmon_check_name(const char *kind, const char *name);
void perfmon_unlock(struct perfmon_context *ctx, int err);
int perfmon_contexts_init(void);
void perfmon_contexts_exit(void);

/* event.c */
int perfmon_events_replace(struct perfmon_context *ctx, const char *list);
void perfmon_events_remove(struct perfmon_context *ctx, unsigned long slots);
void perfmon_event_losses(const struct perfmon_event *event, u64 *losses);

/* counter.c */
DECLARE_PER_CPU(unsigned int, perfmon_boot);
void perfmon_on_cpu(unsigned int number, smp_call_func_t func, void *data);
int perfmon_counters_open(struct perfmon_context *ctx, unsigned long needed);
void perfmon_counters_close(struct perfmon_context *ctx);
void perfmon_counters_forget(struct perfmon_context *ctx, unsigned long slots);
void perfmon_counters_reset(struct perfmon_context *ctx);
int perfmon_counters_init(void);
void perfmon_counters_exit(void);

/* count.c */
void perfmon_publish(const struct perfmon_cpu *cpu);
void perfmon_fold(struct perfmon_cpu *cpu);
void perfmon_fold_here(void *ctx);
void perfmon_announce(struct irq_work *work);

/* names.c */
bool perfmon_find_native(struct perfmon_text name, u64 *code);
const char *perfmon_pmu_name(void);
int perfmon_show_names(struct seq_file *m);
int perfmon_names_init(void);

/* gate.c */
extern const char perfmon_gate_start[], perfmon_gate_end[];
void perfmon_gate(struct perf_event *perf, struct perf_sample_data *data, struct pt_regs *regs);

/* sample.c */
perf_overflow_handler_t perfmon_overflow_handler(void);
struct perfmon_sampler *perfmon_sampler_create(struct perfmon_event *event,
					       struct perfmon_cpu *cpu);
void perfmon_sampler_reset(struct perfmon_sampler *sampler);
void perfmon_sampler_free(struct perfmon_sampler *sampler);
void perfmon_samplers_sync(const struct perfmon_context *ctx, unsigned long slots);
size_t perfmon_sampler_bytes(const struct perfmon_sampler *sampler);
int perfmon_sample_init(void);
void perfmon_sample_exit(void);

/* profile.c */
struct perfmon_addresses *perfmon_addresses_create(unsigned int number);
size_t perfmon_addresses_bytes(void);
void perfmon_addresses_clear(struct perfmon_addresses *addresses);
void perfmon_addresses_add(struct perfmon_addresses *addresses, const struct pt_regs *regs);
struct perfmon_profile *perfmon_profile_create(void);
void perfmon_profile_clear(struct perfmon_profile *profile);
void perfmon_profile_free(struct perfmon_profile *profile);
size_t perfmon_profile_bytes(const struct perfmon_profile *profile);
u64 perfmon_profile_unnamed(const struct perfmon_profile *profile);
void perfmon_profiles_collect(void);
int perfmon_show_samples(struct seq_file *m);
void perfmon_profiles_exit(void);

/* region.c */
struct perfmon_region *perfmon_region_alloc(struct perfmon_context *ctx, const char *name);
void perfmon_region_free(struct perfmon_region *region);
void perfmon_region_remove(struct perfmon_region *region);
void perfmon_region_losses(const struct perfmon_region *region, u64 *losses);
void perfmon_regions_forget(struct perfmon_context *ctx, unsigned int slot);
void perfmon_regions_reset(struct perfmon_context *ctx);
void perfmon_calibrate(struct perfmon_context *ctx, struct perfmon_region *region,
		       void (*pass)(struct perfmon_region *region));
void perfmon_regions_calibrate(struct perfmon_context *ctx);
int perfmon_show_regions(struct seq_file *m);

/* function.c */
int perfmon_functions_replace(const char *list);
int perfmon_functions_attach(void);
void perfmon_functions_detach(void);
void perfmon_functions_revive(void);
void perfmon_functions_poll(void);
void perfmon_functions_calibrate(void);
size_t perfmon_functions_bytes(void);
void perfmon_functions_info(struct seq_file *m);

/* debugfs.c */
int perfmon_debugfs_init(void);
void perfmon_debugfs_exit(void);

#endif /* _PERFMON_STATE_H */
