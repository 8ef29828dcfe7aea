// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parameter "functions": a region around each, by way of a kretprobe.
 */
#include <linux/slab.h>

#include "lib/preemptible.h"
#include "function.h"
#include "region.h"

#define MAX_FUNCTIONS 32
#define MAX_FUNCTION_NAME 127
#define UNSAFE (IS_ENABLED(CONFIG_KRETPROBES) ? \
		"this kernel's kprobes can crash it under preemption" : \
		"this kernel has no kprobes")

struct function {
	struct lp_preemptible probe;
	struct perfmon_region *region;
	struct list_head node;
	u64 missed;	/* those of the probe's misses that the region has */
	int err;	/* of the last attempt to attach */
	bool listed;
};

static LIST_HEAD(functions);

/*
 * On the hash MMU our handlers can fault.  In the code that serves such a fault
 * they would wait for themselves, and in hcall tracing they would enter it twice.
 */
static const char *const hash_mmu_words[] = {
	"hpte", "hpt_", "hash_page", "hash__", "flush_hash", "hash_fault", "hcall", "slb_",
	"flush_dcache_icache",
};

static struct perfmon_region *region_of(struct kretprobe_instance *instance)
{
#ifdef CONFIG_KRETPROBES
	struct kretprobe *probe = get_kretprobe(instance);
#else
	struct kretprobe *probe = NULL;
#endif

	/* The probe may have been unregistered on another CPU just now. */
	return probe ? container_of(probe, struct function, probe.ret.probe)->region : NULL;
}

static int notrace on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct perfmon_region *region = region_of(instance);

	if (region)
		perfmon_region_begin(region, (struct perfmon_mark *)instance->data);
	return !region;
}

static int notrace on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct perfmon_region *region = region_of(instance);

	if (region)
		perfmon_region_end(region, (struct perfmon_mark *)instance->data);
	return 0;
}

/* How many calls of one function can be under way, sleeping ones included. */
static unsigned int max_calls(void)
{
	return 64 + 4 * num_present_cpus();
}

static int attach(struct function *function)
{
	const struct kretprobe settings = {
		.kp.symbol_name = function->region->name,
		.entry_handler = on_entry,
		.handler = on_return,
		.data_size = sizeof(struct perfmon_mark),
		.maxactive = max_calls(),
	};

	function->err = lp_preemptible_attach(&function->probe, &settings);
	return function->err;
}

static void poll(struct function *function)
{
	u64 missed = lp_kretprobe_missed(&function->probe.ret);

	function->region->missed += missed - function->missed;
	function->missed = missed;
}

static void detach(struct function *function)
{
	lp_preemptible_detach(&function->probe);
	poll(function);
}

static int explain(const char *name, int err)
{
	const char *why = "the kernel does not allow a probe there";

	if (err == -ENOENT)
		why = "no such function; it may be inlined, or its module not loaded";
	else if (err == -ENOMEM)
		why = "out of memory";
	else if (err == -EOPNOTSUPP)
		why = UNSAFE;
	return perfmon_fail(err, "function \"%s\": %s", name, why);
}

static int check_name(const char *name)
{
	if (strlen(name) > MAX_FUNCTION_NAME)
		return perfmon_fail(-E2BIG, "function \"%*pE...\": longer than %d bytes", 40,
				    name, MAX_FUNCTION_NAME);
	for (const char *c = name; *c; c++)
		if (!isascii(*c) || !(isalnum(*c) || strchr("_.:", *c)))
			return perfmon_fail(-EINVAL, "function \"%*pE\": not a symbol's name",
					    (int)strlen(name), name);
	/* The task's count of switches has gone up before it is entered. */
	if (!strcmp(name, "__switch_to") || !strcmp(name, "_switch"))
		return perfmon_fail(-EINVAL, "function \"%s\": other tasks run inside it", name);
	for (size_t i = 0; !radix_enabled() && i < ARRAY_SIZE(hash_mmu_words); i++)
		if (strstr(name, hash_mmu_words[i]))
			return perfmon_fail(-EDEADLK, "function \"%s\": %s", name,
					    "on the hash MMU a probe there could hang the machine");
	return 0;
}

static struct function *create(const char *name)
{
	struct function *function = kzalloc(sizeof(*function), GFP_KERNEL | __GFP_NOWARN);

	if (function)
		function->region = perfmon_region_alloc(perfmon_default, name);
	if (function && function->region)
		return function;
	kfree(function);
	return NULL;
}

static struct function *find(const struct list_head *list, const char *name)
{
	struct function *function;

	list_for_each_entry(function, list, node)
		if (!strcmp(function->region->name, name))
			return function;
	return NULL;
}

static int add(struct list_head *added, const char *name)
{
	struct function *function;
	int err = check_name(name);

	if (err)
		return err;
	function = find(&functions, name) ?: find(added, name);
	if (function && function->listed)
		return perfmon_fail(-EEXIST, "function \"%s\": given twice", name);
	if (!function) {
		function = create(name);
		if (!function)
			return explain(name, -ENOMEM);
		list_add_tail(&function->node, added);
		/* Only a probe tells whether a function can have one. */
		err = attach(function);
		if (err)
			return explain(name, err);
		if (!perfmon_span.running)
			detach(function);
	}
	function->listed = true;
	return 0;
}

static void drop(struct function *function, void (*free)(struct perfmon_region *region))
{
	detach(function);
	free(function->region);
	list_del(&function->node);
	kfree(function);
}

/* Probe the functions of @list, or change nothing.  Those probed already keep their figures. */
int perfmon_functions_replace(const char *list)
{
	struct function *function, *next;
	char name[MAX_FUNCTION_NAME + 2];
	unsigned int count = 0;
	LIST_HEAD(added);
	int err = 0;

	list_for_each_entry(function, &functions, node)
		function->listed = false;
	while (!err && perfmon_list_next(&list, name, sizeof(name))) {
		if (++count > MAX_FUNCTIONS)
			err = perfmon_fail(-ENOSPC, "functions: more than %d", MAX_FUNCTIONS);
		else
			err = add(&added, name);
	}
	if (err) {
		list_for_each_entry_safe(function, next, &added, node)
			drop(function, perfmon_region_free);
		return err;
	}

	list_for_each_entry_safe(function, next, &functions, node)
		if (!function->listed)
			drop(function, perfmon_region_remove);
	list_for_each_entry(function, &added, node)
		list_add_tail(&function->region->node, &perfmon_default->regions);
	list_splice_tail(&added, &functions);
	return 0;
}

/* A function whose module has gone waits for it to return. */
static bool has_failed(const struct function *function)
{
	return function->err && function->err != -ENOENT;
}

/* One that fails does not keep the others from being tried. */
int perfmon_functions_attach(void)
{
	struct function *function;
	int err = 0;

	list_for_each_entry(function, &functions, node) {
		if (!function->probe.ret.attached)
			attach(function);
		if (has_failed(function))
			err = explain(function->region->name, function->err);
	}
	return err;
}

void perfmon_functions_detach(void)
{
	struct function *function;

	list_for_each_entry(function, &functions, node)
		detach(function);
}

/* A module has been loaded, perhaps one whose earlier probes died with it. */
void perfmon_functions_revive(void)
{
	struct function *function;

	if (!perfmon_span.running)
		return;
	list_for_each_entry(function, &functions, node)
		if (kprobe_gone(&function->probe.ret.probe.kp))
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
	struct function *function;
	bool probed;

	if (list_empty(&functions) || !perfmon_span.running)
		return;
	function = create(KBUILD_MODNAME ":perfmon_empty_function");
	probed = function && !attach(function);
	perfmon_calibrate(perfmon_default, probed ? function->region : NULL,
			  perfmon_empty_function);
	if (function) {
		INIT_LIST_HEAD(&function->node);
		drop(function, perfmon_region_free);
	}
}

size_t perfmon_functions_bytes(void)
{
	const size_t call = sizeof(struct kretprobe_instance) + sizeof(struct perfmon_mark);
	struct function *function;
	size_t bytes = 0;

	list_for_each_entry(function, &functions, node)
		if (function->probe.ret.attached)
			bytes += function->probe.ret.probe.maxactive * call;
	return bytes;
}

void perfmon_functions_info(struct seq_file *m)
{
	const char *why_not = !IS_ENABLED(CONFIG_KRETPROBES) || lp_check_ftrace() == -EOPNOTSUPP ?
			      UNSAFE : NULL;
	struct function *function;

	list_for_each_entry(function, &functions, node)
		if (has_failed(function))
			why_not = "a function could not be probed again; see the kernel's log";
	lp_info_source(m, "source.functions", why_not);
	lp_info_u64(m, "limit.functions", MAX_FUNCTIONS);
	lp_info_u64(m, "limit.function_calls", max_calls());
}
