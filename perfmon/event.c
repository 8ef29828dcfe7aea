// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds events to a context and removes them.  A change is made whole or not at all.
 */
#include <linux/pid.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "code.h"
#include "gate.h"
#include "names.h"
#include "readings.h"
#include "region.h"
#include "sampler.h"

/* How much of a bad string a message shows. */
static int shown(const char *text)
{
	return strnlen(text, 80);
}

/* Room for one byte more than a string may have, so that parse() notices the excess. */
#define ITEM_SIZE (PERFMON_MAX_STRING + 2)

static void free_event(struct perfmon_event *event)
{
	if (event->task)
		put_task_struct(event->task);
	perfmon_gate_remove(event);
	perfmon_profile_clear(&event->profile);
	kfree(event);
}

static int find_task(struct perfmon_event *event)
{
	struct pid *pid = find_get_pid(event->spec.pid);

	event->task = get_pid_task(pid, PIDTYPE_PID);
	put_pid(pid);
	if (event->task && !(event->task->flags & PF_EXITING))
		return 0;
	return perfmon_fail(-ESRCH, "event \"%s\": no task has \"pid=%llu\"", event->string,
			    event->spec.pid);
}

/* Decide how the event is to be counted.  @spec's pointers are valid only during this call. */
static int prepare(struct perfmon_event *event, const struct perfmon_spec *spec)
{
	bool may_wait = !spec->pinned && !perfmon_is_sampling(event);

	if (spec->multiplex && !may_wait)
		return perfmon_fail(-EINVAL, "event \"%s\": %s", event->string,
				    "\"multiplex\" goes with none of D, period= and freq=");
	event->takes_turns = (spec->multiplex || READ_ONCE(event->ctx->multiplex)) && may_wait &&
			     perfmon_is_hardware(event);
	event->code = perfmon_loosen(spec->code);
	event->needs_partner = perfmon_needs_partner(event->code);
	event->group = spec->group;
	if (spec->tasks == PERFMON_THREAD && !event->takes_turns && !event->needs_partner)
		return find_task(event);
	return spec->tasks ? perfmon_gate_add(event) : 0;
}

static int parse(struct perfmon_event *event)
{
	const struct perfmon_machine machine = {
		nr_cpu_ids, perfmon_find_native, perfmon_find_field,
	};
	static char copy[ITEM_SIZE];	/* lp_mutex protects it */
	int err;

	if (strscpy(copy, event->string, sizeof(copy)) > PERFMON_MAX_STRING)
		return perfmon_fail(-E2BIG, "event \"%*pE...\": longer than %d bytes",
				    shown(event->string), event->string, PERFMON_MAX_STRING);
	err = perfmon_spec_parse(&event->spec, cpumask_bits(&event->cpus), copy, &machine);
	if (err)
		return perfmon_fail(err, "event \"%*pE\": %s \"%*pE\"", shown(event->string),
				    event->string, event->spec.why, shown(event->spec.bad),
				    event->spec.bad);
	return 0;
}

static struct perfmon_event *find_event(const struct perfmon_context *ctx, const char *string)
{
	struct perfmon_event *event;

	for_each_event(event, ctx)
		if (!strcmp(event->string, string))
			return event;
	return NULL;
}

/* Put an event without counters into a free slot, and add that slot to @slots. */
static int create_event(struct perfmon_context *ctx, const char *string,
			perfmon_handler_t handler, void *data, unsigned long *slots)
{
	struct perfmon_event *event;
	unsigned int slot = 0;
	int err;

	event = kzalloc(struct_size(event, string, ITEM_SIZE), GFP_KERNEL | __GFP_NOWARN);
	if (!event)
		return perfmon_no_memory("an event");
	strscpy(event->string, string, ITEM_SIZE);
	event->ctx = ctx;

	while (slot < PERFMON_MAX_EVENTS && ctx->events[slot])
		slot++;
	err = parse(event);
	if (!err && find_event(ctx, string))
		err = perfmon_fail(-EEXIST, "event \"%s\": given twice", event->string);
	if (!err && slot == PERFMON_MAX_EVENTS)
		err = perfmon_fail(-ENOSPC, "event \"%s\": a context holds %d events at most",
				   event->string, PERFMON_MAX_EVENTS);
	err = err ?: prepare(event, &event->spec);
	if (err) {
		free_event(event);
		return err;
	}

	event->locals = ctx->locals + slot;
	event->slot = slot;
	event->handler = handler;
	event->data = data;
	event->overhead = PERFMON_UNKNOWN;
	event->since_tb = mftb();
	ctx->events[slot] = event;
	__assign_bit(slot, &ctx->taking_turns, event->takes_turns);
	perfmon_set_layout(ctx, ctx->layout | BIT(slot));
	*slots |= BIT(slot);
	return 0;
}

static void park(struct perfmon_context *ctx, unsigned long slots, bool parked)
{
	unsigned int slot;

	for_each_set_bit(slot, &slots, PERFMON_MAX_EVENTS)
		if (ctx->events[slot])
			ctx->events[slot]->parked = parked;
}

void perfmon_events_remove(struct perfmon_context *ctx, unsigned long slots)
{
	bool sampling = false;
	unsigned int slot;

	if (ctx->layout & (u32)slots)
		perfmon_set_layout(ctx, ctx->layout & ~slots);
	park(ctx, slots, true);
	perfmon_counters_close(ctx);
	for_each_set_bit(slot, &slots, PERFMON_MAX_EVENTS) {
		if (!ctx->events[slot])
			continue;
		perfmon_event_losses(ctx->events[slot], perfmon_past_losses, true);
		sampling |= perfmon_is_sampling(ctx->events[slot]);
	}
	if (sampling)
		perfmon_samplers_sync(ctx, slots);
	perfmon_counters_forget(ctx, slots);
	for_each_set_bit(slot, &slots, PERFMON_MAX_EVENTS) {
		if (!ctx->events[slot])
			continue;
		free_event(ctx->events[slot]);
		ctx->events[slot] = NULL;
		perfmon_regions_forget(ctx, slot);
	}
}

/* Give the events in @added their counters, or remove them if that fails or @err is set. */
static int commit(struct perfmon_context *ctx, unsigned long added, int err)
{
	err = err ?: perfmon_counters_open(ctx, added);
	if (!err) {
		perfmon_regions_calibrate(ctx);
		return 0;
	}
	perfmon_events_remove(ctx, added);
	/* Trying the new events may have closed counters of the others. */
	perfmon_counters_open(ctx, 0);
	return err;
}

static int check_stopped(const struct perfmon_context *ctx)
{
	if (!READ_ONCE(ctx->running))
		return 0;
	return perfmon_fail(-EBUSY, "context \"%s\": stop it before adding events", ctx->name);
}

struct perfmon_event *perfmon_add_event(struct perfmon_context *ctx, const char *string,
					perfmon_handler_t handler, void *data)
{
	struct perfmon_event *event = NULL;
	unsigned long added = 0;
	int err;

	mutex_lock(&lp_mutex);
	err = check_stopped(ctx) ?: create_event(ctx, string ?: "", handler, data, &added);
	if (!err) {
		event = ctx->events[__ffs(added)];
		if (handler && !perfmon_is_sampling(event))
			err = perfmon_fail(-EINVAL, "event \"%s\": %s", string,
					   "a handler needs period= or freq=");
	}
	err = commit(ctx, added, err);
	perfmon_unlock(ctx, err);
	return err ? ERR_PTR(err) : event;
}
EXPORT_SYMBOL_GPL(perfmon_add_event);

int perfmon_add_events(struct perfmon_context *ctx, const char *list, perfmon_handler_t handler,
		       void *data)
{
	struct lp_event_cursor cursor = { list ?: "" };
	char string[ITEM_SIZE];
	unsigned long added = 0;
	int err;

	mutex_lock(&lp_mutex);
	err = check_stopped(ctx);
	while (!err && lp_next_event(&cursor, string, sizeof(string)))
		err = create_event(ctx, string, handler, data, &added);
	if (!err && !added)
		err = perfmon_fail(-EINVAL, "context \"%s\": the list of events is empty",
				   ctx->name);
	err = commit(ctx, added, err);
	perfmon_unlock(ctx, err);
	return err;
}
EXPORT_SYMBOL_GPL(perfmon_add_events);

/* Make @list the events of a context.  Those that it has already keep their figures. */
int perfmon_events_replace(struct perfmon_context *ctx, const char *list)
{
	unsigned long added = 0, kept = 0, others;
	struct lp_event_cursor cursor = { list };
	char string[ITEM_SIZE];
	int err = 0;

	while (!err && lp_next_event(&cursor, string, sizeof(string))) {
		const struct perfmon_event *event = find_event(ctx, string);

		if (event && !((added | kept) & BIT(event->slot)))
			kept |= BIT(event->slot);
		else
			err = create_event(ctx, string, NULL, NULL, &added);
	}

	/* The new events may need the counters of those that go. */
	others = ~(added | kept);
	park(ctx, others, !err);
	err = err ?: perfmon_counters_open(ctx, added);
	perfmon_events_remove(ctx, err ? added : others);
	if (err)
		park(ctx, others, false);
	perfmon_counters_open(ctx, 0);
	return err;
}

struct perfmon_event *perfmon_get_event(const struct perfmon_context *ctx, unsigned int index)
{
	return index < PERFMON_MAX_EVENTS ? ctx->events[index] : NULL;
}
EXPORT_SYMBOL_GPL(perfmon_get_event);

const char *perfmon_event_string(const struct perfmon_event *event)
{
	return event->string;
}
EXPORT_SYMBOL_GPL(perfmon_event_string);
