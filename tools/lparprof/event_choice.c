// SPDX-License-Identifier: GPL-2.0-only
/*
 * The options of "lparprof events": what they ask of perfmon.ko, and which rows
 * they choose.  Events and functions that are being counted already stay.
 */
#include <strings.h>

#include "events.h"

#define DEFAULT_EVENTS	"cycles,instructions"

/* A prime, so that samples do not fall in step with the tick. */
#define SAMPLING	":freq=997"

struct event_choice event_choice;

static struct pool pool;

/* On a live machine, the chosen events as the module has them. */
static const char *live_events;

static const char *join(const char *list, const char *item)
{
	return list ? pool_printf(&pool, "%s %s", list, item) : item;
}

static void add_to(const char **list, const char *argument, const char *option)
{
	const char *rest = argument;

	if (!event_list_next(&pool, &rest))
		die(EX_USAGE, "%s names nothing", option);
	*list = join(*list, argument);
}

static void add_events(const char *argument)
{
	add_to(&event_choice.events, argument, "--event");
}

static void add_functions(const char *argument)
{
	add_to(&event_choice.functions, argument, "--function");
}

const struct flag event_flags[] = {
	{ "event", 'e', "LIST", "count these, such as cycles:k,instructions", .set = add_events },
	{ "function", 0, "LIST", "count them in each call of these kernel functions",
	  .set = add_functions },
	{ "sample", 0, NULL, "show where they happen, by symbol", .on = &event_choice.sample },
	{}
};

static bool has_item(const char *list, const char *wanted)
{
	struct pool items = {};
	const char *item;

	while ((item = event_list_next(&items, &list)) && strcmp(item, wanted))
		;
	pool_free(&items);
	return item;
}

/* A list parameter, or NULL while it is empty. */
static const char *list_of(const char *parameter)
{
	const char *list = setting_get(&pool, &perfmon_module, parameter);

	return list && strcmp(list, "none") ? list : NULL;
}

static void need_items(const char *parameter, const char *items)
{
	const char *list = list_of(parameter), *item;

	while ((item = event_list_next(&pool, &items)))
		if (!list || !has_item(list, item))
			list = join(list, item);
	need_setting(&perfmon_module, parameter, list);
}

static struct snapshot *read_module(const struct capture **capture)
{
	struct snapshot *snapshot = snapshot_take(NULL);

	*capture = snapshot_capture(snapshot, &perfmon_module);
	if (!*capture)
		die_not_loaded(&perfmon_module);
	return snapshot;
}

const char *perfmon_why_refused(struct pool *owner)
{
	const struct capture *capture;
	struct snapshot *snapshot = read_module(&capture);
	const char *why = pool_printf(owner, "%s", as_text(info(capture, "last_error")));

	snapshot_free(snapshot);
	return why;
}

static bool has_sampling_event(const struct capture *capture)
{
	for_each_row(row, capture_table(capture, "counters"))
		if (event_is_sampling(as_text(get(row, "event"))))
			return true;
	return false;
}

/* What to count if the user did not say, or NULL if what is being counted will do. */
static const char *default_events(const struct capture *capture)
{
	if (event_choice.sample)
		return has_sampling_event(capture) ? NULL : "cycles";
	if (event_choice.functions)
		return list_of("events") ?: DEFAULT_EVENTS;
	return capture_table(capture, "counters")->rows ? NULL : DEFAULT_EVENTS;
}

bool events_by_region(void)
{
	return event_choice.functions || is_by("region");
}

bool events_by_symbol(void)
{
	return event_choice.sample || is_by("symbol");
}

static void check_mix(void)
{
	bool by_region = events_by_region(), by_symbol = events_by_symbol();

	if (options.folded && !by_symbol)
		die(EX_USAGE, "--folded needs --sample");
	if (by_region + by_symbol + is_by("cpu") > 1)
		die(EX_USAGE, "choose one of --function, --sample and --by");
	if (options.cpus && (by_region || by_symbol))
		die(EX_USAGE, "regions and samples are not kept by CPU; try -e EVENT:cpu=%s",
		    options.cpus);
}

void events_prepare(void)
{
	const struct capture *capture;
	struct snapshot *snapshot;
	const char *wanted, *event;

	check_mix();
	if (options.input)
		return;
	need_tables(&perfmon_module, "names");
	snapshot = read_module(&capture);
	wanted = event_choice.events ?: default_events(capture);
	while (wanted && (event = event_list_next(&pool, &wanted))) {
		event = event_for_module(&pool, capture, event);
		if (event_choice.sample && !event_is_sampling(event))
			event = pool_printf(&pool, "%s" SAMPLING, event);
		live_events = join(live_events, event);
	}
	snapshot_free(snapshot);

	if (live_events)
		need_items("events", live_events);
	if (event_choice.functions)
		need_items("functions", event_choice.functions);
}

/* In a snapshot, "cycles" also chooses "cycles:k". */
bool event_is_chosen(struct rows row)
{
	const char *event = as_text(get(row, "event")), *list = event_choice.events, *label, *item;
	struct pool texts = {};

	if (live_events)
		return !strcmp(as_text(get(row, "context")), "default") &&
		       has_item(live_events, event);
	if (!list)
		return true;
	label = pool_printf(&texts, "%s:", event_label(&texts, event));
	while ((item = event_list_next(&texts, &list)))
		if (!strncasecmp(label, item, strlen(item)) && label[strlen(item)] == ':')
			break;
	pool_free(&texts);
	return item;
}

bool region_is_chosen(struct rows row)
{
	const char *list = event_choice.functions;

	return event_is_chosen(row) && (!list || has_item(list, as_text(get(row, "region"))));
}
