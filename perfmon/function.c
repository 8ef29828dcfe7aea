// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parameter "functions": a list of probes, whose regions belong to the default context.
 */
#include <linux/ctype.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "call.h"
#include "function.h"
#include "probe.h"

#define MAX_FUNCTIONS		32
#define MAX_FUNCTION_NAME	127

/* A name with this in front is left out if it cannot be probed, and fails no write. */
#define OPTIONAL '-'

enum listing { AS_NEEDED = BIT(0), AS_OPTIONAL = BIT(1) };

/**
 * struct function - a name in the list
 * @probe: detached while perfmon is disabled or the function's module is not loaded
 * @node: in functions
 * @missed: how many of the probe's missed calls have been added to its region
 * @err: from the last attempt to attach
 * @listed: how the list that is being written has it
 * @refusal: why it was left out, or NULL
 */
struct function {
	struct perfmon_probe probe;
	struct list_head node;
	u64 missed;
	int err;
	enum listing listed;
	char *refusal;
};

static LIST_HEAD(functions);

static struct lp_kretprobe *kretprobe_of(struct function *function)
{
	return &function->probe.ret.ret;
}

static int attach(struct function *function)
{
	if (function->refusal)
		return 0;
	if (!kretprobe_of(function)->attached)
		function->err = perfmon_probe_attach(&function->probe);
	return function->err;
}

static void poll(struct function *function)
{
	u64 missed = lp_kretprobe_missed(kretprobe_of(function));

	function->probe.region->missed += missed - function->missed;
	function->missed = missed;
}

static void detach(struct function *function)
{
	lp_preemptible_detach(&function->probe.ret);
	poll(function);
}

static int check_name(const char *name)
{
	const char *colon = strchr(name, ':'), *symbol = colon ? colon + 1 : name, *end = name;

	if (strlen(name) > MAX_FUNCTION_NAME)
		return perfmon_fail(-E2BIG, "function \"%*pE...\": longer than %d bytes", 40,
				    name, MAX_FUNCTION_NAME);
	while (isascii(*end) && (isalnum(*end) || (*end && strchr("_.:", *end))))
		end++;
	if (*end || isdigit(*symbol))
		return perfmon_fail(-EINVAL, "function \"%*pE\": not a symbol's name",
				    (int)strlen(name), name);
	return 0;
}

/* The first two return in another task, and the last has call.c move on to another. */
static int check_switching(const char *name)
{
	if (strcmp(name, "__switch_to") && strcmp(name, "_switch") &&
	    strcmp(name, "__traceiter_sched_switch"))
		return 0;
	return perfmon_fail(-EINVAL, "function \"%s\": other tasks run inside it", name);
}

static struct function *create(const char *name)
{
	struct function *function = kzalloc(sizeof(*function), GFP_KERNEL | __GFP_NOWARN);

	if (function)
		function->probe.region = perfmon_region_alloc(perfmon_default, name);
	if (!function || !function->probe.region) {
		kfree(function);
		return NULL;
	}
	if (perfmon_region_add_timing(function->probe.region)) {
		perfmon_region_free(function->probe.region);
		kfree(function);
		return NULL;
	}
	INIT_LIST_HEAD(&function->node);
	return function;
}

static struct function *find(const struct list_head *list, const char *name)
{
	struct function *function;

	list_for_each_entry(function, list, node)
		if (!strcmp(function->probe.region->name, name))
			return function;
	return NULL;
}

/* A probe's memory grows with the possible CPUs, of which even a small LPAR may have many. */
static int check_memory(const struct list_head *added, const char *name)
{
	size_t each = lp_kretprobe_pool_bytes(perfmon_probe_max_calls(),
					      sizeof(struct perfmon_call)), bytes = each;
	struct function *function;

	list_for_each_entry(function, &functions, node)
		bytes += function->refusal ? 0 : each;
	list_for_each_entry(function, added, node)
		bytes += function->refusal ? 0 : each;
	if (bytes / PAGE_SIZE <= totalram_pages() / 8)
		return 0;
	return perfmon_fail(-ENOSPC,
			    "function \"%s\": at %zu MiB each, the probes would take over an eighth of the memory; list fewer, or lower function_calls",
			    name, DIV_ROUND_UP(each, SZ_1M));
}

/* The function is probed even while perfmon is disabled, as only that shows whether it can be. */
static int add_new(struct list_head *added, const char *name, enum listing listing)
{
	const char *why = perfmon_probes_why_not();
	struct function *function;
	int err;

	if (why)
		return perfmon_fail(-EOPNOTSUPP, "function \"%s\": %s", name, why);
	err = check_memory(added, name) ?: perfmon_calls_start(perfmon_probe_max_calls());
	if (err)
		return err;
	function = create(name);
	if (!function)
		return perfmon_no_memory("a function");
	list_add_tail(&function->node, added);
	function->listed = listing;
	err = check_switching(name) ?: attach(function);
	if (!lp_span.running)
		detach(function);
	if (!err || listing == AS_NEEDED || err == -ENOMEM || err == -EBUSY)
		return err;
	function->err = 0;
	function->refusal = kstrdup(perfmon_error, GFP_KERNEL | __GFP_NOWARN);
	return function->refusal ? 0 : perfmon_no_memory("a function");
}

static int add(struct list_head *added, const char *item)
{
	enum listing listing = *item == OPTIONAL && item[1] ? AS_OPTIONAL : AS_NEEDED;
	const char *name = item + (listing == AS_OPTIONAL);
	struct function *function = find(&functions, name) ?: find(added, name);

	if (!function)
		return check_name(name) ?: add_new(added, name, listing);
	if (function->listed & listing)
		return perfmon_fail(-EEXIST, "function \"%s\": given twice", name);
	if (function->refusal && listing == AS_NEEDED)
		return perfmon_fail(-EINVAL, "%s", function->refusal);
	function->listed |= listing;
	return 0;
}

static void drop(struct function *function, void (*free)(struct perfmon_region *region))
{
	detach(function);
	free(function->probe.region);
	list_del(&function->node);
	kfree(function->refusal);
	kfree(function);
}

static void stop_unless_needed(void)
{
	if (list_empty(&functions) || !lp_span.running)
		perfmon_calls_stop();
}

/* Probe the functions of @list, or change nothing.  Those probed already keep their figures. */
int perfmon_functions_replace(const char *list)
{
	struct function *function, *next;
	char name[MAX_FUNCTION_NAME + 3];
	unsigned int count = 0;
	LIST_HEAD(added);
	int err = 0;

	for (const char *rest = list; lp_list_next(&rest, name, sizeof(name));)
		if (++count > MAX_FUNCTIONS)
			return perfmon_fail(-ENOSPC, "functions: more than %d", MAX_FUNCTIONS);

	list_for_each_entry(function, &functions, node)
		function->listed = 0;
	while (!err && lp_list_next(&list, name, sizeof(name)))
		err = add(&added, name);
	if (err) {
		list_for_each_entry_safe(function, next, &added, node)
			drop(function, perfmon_region_free);
		stop_unless_needed();
		return err;
	}

	list_for_each_entry_safe(function, next, &functions, node) {
		if (function->listed)
			continue;
		drop(function, perfmon_region_remove);
		/* Its open calls never end, and their tasks must not be followed for ever. */
		perfmon_set_layout(perfmon_default, perfmon_default->layout);
	}
	list_for_each_entry(function, &added, node)
		if (!function->refusal)
			list_add_tail(&function->probe.region->node, &perfmon_default->regions);
	list_splice_tail(&added, &functions);
	stop_unless_needed();
	return 0;
}

/* A function whose module has been unloaded has not failed: it waits for the module. */
static bool has_failed(const struct function *function)
{
	return function->err && function->err != -ENOENT;
}

/* A failure does not keep the other functions from being tried. */
int perfmon_functions_attach(void)
{
	struct function *function;
	int err = list_empty(&functions) ? 0 : perfmon_calls_start(perfmon_probe_max_calls());

	if (err)
		return err;
	list_for_each_entry(function, &functions, node)
		if (attach(function) && has_failed(function))
			err = function->err;
	return err;
}

void perfmon_functions_detach(void)
{
	struct function *function;

	list_for_each_entry(function, &functions, node)
		detach(function);
	perfmon_calls_stop();
}

/* A module has come or is going.  The kernel has already killed the probes in one that goes. */
void perfmon_functions_revive(void)
{
	struct function *function;

	if (!lp_span.running)
		return;
	list_for_each_entry(function, &functions, node)
		if (kprobe_gone(&kretprobe_of(function)->probe.kp))
			detach(function);
	perfmon_functions_attach();
}

void perfmon_functions_poll(void)
{
	struct function *function;

	list_for_each_entry(function, &functions, node)
		poll(function);
}

static noinline void perfmon_empty_function(struct perfmon_region *region)
{
	barrier();
}

void perfmon_functions_calibrate(void)
{
	struct function *empty;

	if (list_empty(&functions) || !lp_span.running)
		return;
	empty = create(KBUILD_MODNAME ":perfmon_empty_function");
	if (empty) {
		empty->probe.checked = true;
		empty->probe.region->always = true;
	}
	perfmon_calibrate(perfmon_default, empty && !attach(empty) ? empty->probe.region : NULL,
			  perfmon_empty_function);
	if (empty)
		drop(empty, perfmon_region_free);
}

size_t perfmon_functions_bytes(void)
{
	struct function *function;
	size_t bytes = perfmon_calls_bytes();

	list_for_each_entry(function, &functions, node)
		bytes += lp_kretprobe_bytes(kretprobe_of(function));
	return bytes;
}

int perfmon_show_refused(struct seq_file *m)
{
	struct function *function;

	list_for_each_entry(function, &functions, node) {
		if (!function->refusal)
			continue;
		lp_put_text(m, function->probe.region->name);
		lp_put_text(m, function->refusal);
		lp_end_row(m);
	}
	return 0;
}

void perfmon_functions_info(struct seq_file *m)
{
	const char *why_not = perfmon_probes_why_not();
	struct function *function;

	list_for_each_entry(function, &functions, node) {
		why_not = why_not ?: lp_kretprobe_why_not(kretprobe_of(function));
		if (!why_not && has_failed(function))
			why_not = "a function could not be probed again; see the kernel's log";
	}
	lp_info_source(m, "source.functions", why_not);
	if (IS_ENABLED(CONFIG_KRETPROBES))
		lp_info_text(m, "check.probes", perfmon_probes_method());
	lp_info_u64(m, "limit.functions", MAX_FUNCTIONS);
	lp_info_u64(m, "limit.function_calls", perfmon_probe_max_calls());
}

/* The kprobe that is taken here lets source.functions tell at any time if kprobes are off. */
int perfmon_functions_init(void)
{
	int err = IS_ENABLED(CONFIG_KRETPROBES) ? lp_kprobes_get() : 0;

	return err ? perfmon_fail(err, "cannot register a kprobe: %pe", ERR_PTR(err)) : 0;
}

void perfmon_functions_exit(void)
{
	mutex_lock(&lp_mutex);
	perfmon_functions_replace("");
	lp_kprobes_put();
	mutex_unlock(&lp_mutex);
}
