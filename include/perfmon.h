/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * PMU counters and sampling handlers for kernel code, by event name.
 * docs/perfmon.md has the grammar of event strings, and an example.
 *
 * A call that fails for a bad argument or a lack of resources logs one line.
 * Without CONFIG_PERFMON, or on a kernel without perf_events, every call that
 * can fail gives -EOPNOTSUPP and the others do nothing.
 */
#ifndef _PERFMON_H
#define _PERFMON_H

#include <linux/err.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/types.h>
#include <lparprof/config.h>

#define PERFMON_MAX_EVENTS	32	/* in one context */
#define PERFMON_MAX_NAME	63	/* bytes in the name of a context or region */
#define PERFMON_MAX_STRING	511	/* bytes in one event string */

struct perfmon_context;
struct perfmon_event;
struct perfmon_region;
struct pt_regs;

/**
 * typedef perfmon_handler_t - runs on each overflow while its context is started
 * @event: the event that overflowed
 * @regs: the registers of the interrupted code; valid during the call
 * @data: what was passed when the event was added
 *
 * Context: the CPU that overflowed, possibly as an NMI: take no lock, unless
 * perfmon_defer_samples() was called.
 */
typedef void (*perfmon_handler_t)(struct perfmon_event *event, struct pt_regs *regs, void *data);

/* One passage through a region.  It lives on the caller's stack, and is opaque. */
struct perfmon_mark {
	unsigned long switches;
	unsigned long epoch;
	unsigned long valid;
	u64 raw[PERFMON_MAX_EVENTS];
};

#if defined(CONFIG_PERFMON) && defined(CONFIG_PERF_EVENTS)

/* Private.  A handle starts with a per-CPU pointer to this. */
struct perfmon_local {
	struct perf_event *perf;	/* NULL unless it is started and has a counter */
	u64 offset;			/* from perf's count to ours */
};

/*
 * Private.  The count of a counter that is active on this CPU, with PMU interrupts masked.
 *
 * The PMU's driver takes some 150 instructions to fold its register into the count.  This adds
 * the two up as perf's mmap page lets a process do, and changes nothing.
 */
static __always_inline u64 __perfmon_count(struct perf_event *perf)
{
	const struct hw_perf_event *hw = &perf->hw;
	u32 pmc;

	if (unlikely(perf->pmu->type != PERF_TYPE_RAW || hw->state & PERF_HES_STOPPED))
		goto ask_driver;
	if (hw->idx >= 5)
		pmc = hw->idx == 5 ? mfspr(SPRN_PMC5) : mfspr(SPRN_PMC6);
	else if (hw->idx >= 3)
		pmc = hw->idx == 3 ? mfspr(SPRN_PMC3) : mfspr(SPRN_PMC4);
	else if (hw->idx)
		pmc = hw->idx == 1 ? mfspr(SPRN_PMC1) : mfspr(SPRN_PMC2);
	else
		goto ask_driver;
	pmc -= local64_read(&hw->prev_count);
	/* The driver knows what to do if the register has stepped back, or is about to wrap. */
	if (likely(pmc <= S32_MAX))
		return local64_read(&perf->count) + pmc;
ask_driver:
	perf->pmu->read(perf);
	return local64_read(&perf->count);
}

struct perfmon_context *__perfmon_create_context(const char *name, struct module *owner);
int __perfmon_read_idle(const struct perfmon_event *event, u64 *value);

/**
 * perfmon_destroy_context() - free a context with its events and regions
 * @ctx: a context that nothing else is using; NULL and error pointers are ignored
 *
 * On return none of its handlers is running, and none will run.
 *
 * Context: may sleep.
 */
void perfmon_destroy_context(struct perfmon_context *ctx);

/**
 * perfmon_add_event() - add an event to a stopped context
 * @ctx: the context
 * @string: such as "cycles:k" or "instructions:period=1000000"
 * @handler: for an event with period= or freq=; NULL fills perfmon/samples
 * @data: the last argument of @handler
 *
 * The event holds a counter on each of its CPUs from now on, started or not,
 * unless it is multiplexed.  A group in braces needs perfmon_add_events().
 *
 * Context: may sleep; not in a CPU hotplug callback.
 * Return: a handle that lasts as long as @ctx, or an ERR_PTR():
 * * -EINVAL - a malformed string, a code that the PMU rejects, or a handler
 *   without period= or freq=
 * * -ENOENT - an unknown name, or cgroup= names no cgroup
 * * -ERANGE - a number out of range, or a CPU that this machine cannot have
 * * -E2BIG - a string of more than PERFMON_MAX_STRING bytes
 * * -EOPNOTSUPP - this PMU lacks the event, there is no PMU, or the string has
 *   one of perf's modifiers or terms that cannot be honoured
 * * -ESRCH - pid=, process= or children= names no task
 * * -EEXIST - @ctx has this string already
 * * -ENOSPC - @ctx has PERFMON_MAX_EVENTS events
 * * -EBUSY - no free counter of the PMU can count it, or @ctx is started
 * * -ENOMEM - no memory
 */
struct perfmon_event *perfmon_add_event(struct perfmon_context *ctx, const char *string,
					perfmon_handler_t handler, void *data);

/**
 * perfmon_add_events() - add all events of a list to a stopped context, or none
 * @ctx: the context
 * @list: event strings and {groups,of,them}, separated by spaces or commas
 * @handler: for those with period= or freq=; NULL fills perfmon/samples
 * @data: the last argument of @handler
 *
 * Context: as for perfmon_add_event().
 * Return: 0, an error of perfmon_add_event(), or -EINVAL for an empty list.
 */
int perfmon_add_events(struct perfmon_context *ctx, const char *list, perfmon_handler_t handler,
		       void *data);

/**
 * perfmon_get_event() - find a handle
 * @ctx: the context
 * @index: 0 for the event that was added first
 *
 * Context: any.
 * Return: the handle, or NULL if @ctx has fewer events.
 */
struct perfmon_event *perfmon_get_event(const struct perfmon_context *ctx, unsigned int index);

/**
 * perfmon_event_string() - the string that an event was added with
 * @event: the handle
 *
 * Context: any.
 * Return: text that lasts as long as @event.
 */
const char *perfmon_event_string(const struct perfmon_event *event);

/**
 * perfmon_last_error() - why adding an event or a region last failed
 * @ctx: the context
 *
 * Context: any.
 * Return: the line that was logged, or "".  The next failure overwrites it.
 */
const char *perfmon_last_error(const struct perfmon_context *ctx);

/**
 * perfmon_defer_samples() - keep a context's handlers out of NMIs
 * @ctx: the context; only events that are added afterwards are affected
 *
 * An overflow in code that has interrupts disabled is then handled, with a copy
 * of the registers, when that CPU enables them.  The hash MMU always works so.
 *
 * Context: any.
 */
void perfmon_defer_samples(struct perfmon_context *ctx);

/**
 * perfmon_allow_multiplexing() - let a context's events take turns if they do not fit the PMU
 * @ctx: the context; only events that are added afterwards are affected
 *
 * It is as if each had the modifier "multiplex", unless it has D, period= or freq=.
 * Read such events with perfmon_read_scaled().
 *
 * Context: any.
 */
void perfmon_allow_multiplexing(struct perfmon_context *ctx);

/**
 * perfmon_start() - start all of a context's events together
 * @ctx: the context, which carries on from the counts that it was stopped with
 *
 * Context: a task with interrupts enabled.  Waits for every CPU, but does not sleep.
 * Return: 0, or -EWOULDBLOCK in any other context, where it does nothing.
 */
int perfmon_start(struct perfmon_context *ctx);

/**
 * perfmon_stop() - stop all of a context's events together
 * @ctx: the context, which keeps its counts
 *
 * Context: as for perfmon_start().
 * Return: as for perfmon_start().
 */
int perfmon_stop(struct perfmon_context *ctx);

/**
 * perfmon_start_nowait() - perfmon_start() from anywhere
 * @ctx: the context
 *
 * This CPU starts at once.  The others follow when they get an interrupt, which
 * is sent as soon as this one has interrupts enabled.
 *
 * Context: any, NMI included.
 */
void perfmon_start_nowait(struct perfmon_context *ctx);

/**
 * perfmon_stop_nowait() - perfmon_stop() from anywhere
 * @ctx: the context
 *
 * Context: as for perfmon_start_nowait().
 */
void perfmon_stop_nowait(struct perfmon_context *ctx);

/**
 * perfmon_read_local() - what an event has counted on this CPU
 * @event: the handle
 * @value: where to put the count; untouched on error
 *
 * Two values can be subtracted if the caller stayed on one CPU between them, and, for
 * a multiplexed event, kept that CPU to itself.
 *
 * Context: any, NMI included.
 * Return: 0, or:
 * * -ENXIO - cpu= leaves this CPU out
 * * -ENODATA - not counted: the event lost its counter here, or never got one
 * * -EBUSY - it is multiplexed, and waits for its turn on this CPU
 * * -EAGAIN - perfmon has enable=0, or this CPU has only just come online
 */
static __always_inline int perfmon_read_local(const struct perfmon_event *event, u64 *value)
{
	struct perfmon_local __percpu *const *locals = (const void *)event;
	const struct perfmon_local *local;
	struct perf_event *perf;
	unsigned long flags;
	int err = 0;

	powerpc_local_irq_pmu_save(flags);
	local = raw_cpu_ptr(*locals);
	perf = local->perf;
	if (likely(perf && perf->state == PERF_EVENT_STATE_ACTIVE))
		*value = __perfmon_count(perf) + local->offset;
	else
		err = __perfmon_read_idle(event, value);
	powerpc_local_irq_pmu_restore(flags);
	return err;
}

/**
 * perfmon_read() - what an event has counted on all CPUs, offline ones included
 * @event: the handle
 * @value: where to put the sum; untouched on error
 *
 * The count of a sampling event that was throttled is short: see perfmon_read_losses().
 * That of a multiplexed event covers only its turns: see perfmon_read_scaled().
 * Nothing is counted while perfmon has enable=0.  -ENODATA is final for a handle.
 * The sum wraps at 2^64, which 2,048 CPUs reach in a month of cycles; differences stay right.
 *
 * Context: as for perfmon_start().
 * Return: 0, or:
 * * -ENODATA - not counted: on some CPU the event lost its counter, or never got one
 * * -EAGAIN - perfmon has enable=0
 * * -EWOULDBLOCK - called from an interrupt, or with interrupts disabled
 */
int perfmon_read(const struct perfmon_event *event, u64 *value);

/**
 * perfmon_read_scaled() - estimate what a multiplexed event would have counted without turns
 * @event: the handle
 * @value: where to put what perfmon_read() gives, scaled up; it can fall as well as rise
 * @permille: where to put the share of the time that it was counted; 1000 means exact
 *
 * Context: as for perfmon_start().
 * Return: as for perfmon_read(), or -EBUSY if the event has had no turn yet.
 */
int perfmon_read_scaled(const struct perfmon_event *event, u64 *value, unsigned int *permille);

/**
 * perfmon_read_losses() - the samples that an event's handler did not get
 * @event: the handle
 * @dropped: where to put how many found no room to be deferred
 * @throttled: where to put how often perf halted the event for sampling too fast.
 *	It then neither samples nor counts until the next tick
 *
 * Both are since the event was added or perfmon was reset.
 *
 * Context: any.
 */
void perfmon_read_losses(const struct perfmon_event *event, u64 *dropped, u64 *throttled);

/* Does nothing.  A handler calls it so that a tracer has a place for its probe. */
void perfmon_sample_hook(void);

/**
 * perfmon_create_region() - name a stretch of code, for perfmon/regions
 * @ctx: the context whose events measure it, and with which it is freed
 * @name: its name in the table; the text is copied
 *
 * Context: may sleep; not in a CPU hotplug callback.
 * Return: the region, or an ERR_PTR(): -EINVAL for a name that is empty or longer
 * than PERFMON_MAX_NAME, -EEXIST if @ctx has a region of that name, or -ENOMEM.
 */
struct perfmon_region *perfmon_create_region(struct perfmon_context *ctx, const char *name);

/**
 * perfmon_region_begin() - enter a region
 * @region: the region, which may nest, recurse and run on many CPUs at once
 * @mark: to pass to perfmon_region_end(); dropping it does no harm
 *
 * Context: any, NMI included.
 */
void perfmon_region_begin(struct perfmon_region *region, struct perfmon_mark *mark);

/**
 * perfmon_region_end() - leave a region, and add what it cost to its figures
 * @region: as for perfmon_region_begin()
 * @mark: from perfmon_region_begin()
 *
 * If the task was switched out on the way, or the context was started or
 * stopped, or it is not a multiplexed event's turn, the passage is counted as lost.
 *
 * Context: that of perfmon_region_begin().
 */
void perfmon_region_end(struct perfmon_region *region, const struct perfmon_mark *mark);

#else

static inline struct perfmon_context *__perfmon_create_context(const char *name,
							       struct module *owner)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline struct perfmon_event *perfmon_add_event(struct perfmon_context *ctx,
						      const char *string,
						      perfmon_handler_t handler, void *data)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline int perfmon_add_events(struct perfmon_context *ctx, const char *list,
				     perfmon_handler_t handler, void *data)
{
	return -EOPNOTSUPP;
}

static inline struct perfmon_event *perfmon_get_event(const struct perfmon_context *ctx,
						      unsigned int index)
{
	return NULL;
}

static inline const char *perfmon_event_string(const struct perfmon_event *event)
{
	return "";
}

static inline const char *perfmon_last_error(const struct perfmon_context *ctx)
{
	return "built without perfmon";
}

static inline int perfmon_start(struct perfmon_context *ctx)
{
	return -EOPNOTSUPP;
}

static inline int perfmon_stop(struct perfmon_context *ctx)
{
	return -EOPNOTSUPP;
}

static inline int perfmon_read_local(const struct perfmon_event *event, u64 *value)
{
	return -EOPNOTSUPP;
}

static inline int perfmon_read(const struct perfmon_event *event, u64 *value)
{
	return -EOPNOTSUPP;
}

static inline int perfmon_read_scaled(const struct perfmon_event *event, u64 *value,
				      unsigned int *permille)
{
	return -EOPNOTSUPP;
}

static inline struct perfmon_region *perfmon_create_region(struct perfmon_context *ctx,
							   const char *name)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline void perfmon_read_losses(const struct perfmon_event *event, u64 *dropped,
				       u64 *throttled)
{
	*dropped = 0;
	*throttled = 0;
}

static inline void perfmon_sample_hook(void) { }
static inline void perfmon_destroy_context(struct perfmon_context *ctx) { }
static inline void perfmon_defer_samples(struct perfmon_context *ctx) { }
static inline void perfmon_allow_multiplexing(struct perfmon_context *ctx) { }
static inline void perfmon_start_nowait(struct perfmon_context *ctx) { }
static inline void perfmon_stop_nowait(struct perfmon_context *ctx) { }
static inline void perfmon_region_begin(struct perfmon_region *region,
					struct perfmon_mark *mark) { }
static inline void perfmon_region_end(struct perfmon_region *region,
				      const struct perfmon_mark *mark) { }

#endif /* CONFIG_PERFMON && CONFIG_PERF_EVENTS */

/**
 * perfmon_create_context() - make an empty, stopped set of events
 * @name: its name in the tables; the text is copied
 *
 * If the calling module unloads first, the context is destroyed with it, and its
 * handlers are not called from the moment that unloading begins.
 *
 * Context: may sleep; not in a CPU hotplug callback.
 * Return: the context, or an ERR_PTR(): -EINVAL for a name that is empty or longer
 * than PERFMON_MAX_NAME, -EEXIST if a context has that name, or -ENOMEM.
 */
static inline struct perfmon_context *perfmon_create_context(const char *name)
{
	return __perfmon_create_context(name, THIS_MODULE);
}

#endif /* _PERFMON_H */
