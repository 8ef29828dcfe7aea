// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tables of detail=2: callers, tasks, syscalls, devices and device_latency.
 */
#include "lib/keyed.h"
#include "lib/symbol.h"
#include "tables.h"

/* In place of a key, for a table's "(other)" rows; it sorts last. */
#define OTHER_KEY U64_MAX

#define COST_VALUES		(sizeof(struct hcall_cost) / sizeof(u64))
#define DEVICE_COST_VALUES	(sizeof(struct hcall_device_cost) / sizeof(u64))

/* The callers in modules that have gone, by name.  Their rows on the CPUs are free again. */
static struct lp_sums unloaded;
static struct lp_names names;

typedef void sum_fn(struct lp_sums *sums, const struct hcall_cpu *state, const void *tables);

static void sum_cpus(struct lp_sums *sums, const struct lp_area *area, sum_fn *sum_cpu)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, &area->cpus, &hcall_states.cpus) {
		sum_cpu(sums, hcall_cpu(cpu), lp_area_of(area, cpu));
		cond_resched();
	}
}

/* @cost is the start of @count consecutive counters. */
static void sum_row(struct lp_sums *sums, const struct hcall_cpu *state, unsigned int slot,
		    u64 k2, u64 k3, const struct hcall_cost *cost, size_t count)
{
	if (READ_ONCE(cost->calls) && hcall_slot_counted(&state->slots[slot]))
		lp_sum_add(hcall_sum_at(sums, state, slot, k2, k3), (const u64 *)cost, count);
}

static void sum_others(struct lp_sums *sums, const struct hcall_cpu *state,
		       const struct hcall_cost *others)
{
	for (unsigned int i = 0; i <= HCALL_SLOTS; i++)
		sum_row(sums, state, i, OTHER_KEY, OTHER_KEY, &others[i], COST_VALUES);
}

static void put_cost(struct seq_file *m, const struct lp_sum *sum, size_t count)
{
	lp_put_sums(m, sum->value, count);
	lp_end_row(m);
}

static void sum_callers(struct lp_sums *sums, const struct hcall_cpu *state, const void *memory)
{
	const struct hcall_callers_tasks *tables = memory;

	for_each_keyed_row(row, tables->callers)
		sum_row(sums, state, row->key[0] - 1, row->key[1], row->key[2], &row->cost,
			COST_VALUES);
	sum_others(sums, state, tables->other_callers);
}

/* Turn a key that is an address into one that is its function's name. */
static u64 name_key(struct lp_sums *sums, u64 address)
{
	const char *name;

	if (!address || address == OTHER_KEY)
		return address;
	name = lp_address_name(&names, address);
	if (!name)
		sums->err = -ENOMEM;
	return (u64)name;
}

static void put_function(struct seq_file *m, u64 key)
{
	lp_put_word(m, key == OTHER_KEY ? LP_OTHER : (const char *)key);
}

static void add_cost(u128 *value, const struct lp_sum *sum)
{
	for (size_t i = 0; i < COST_VALUES; i++)
		value[i] += sum->value[i];
}

/* A function that calls from several places gets one row. */
int hcall_show_callers(struct seq_file *m)
{
	struct lp_sums places = {}, functions = {};

	sum_cpus(&places, &hcall_callers_tasks, sum_callers);
	for_each_sum(sum, &places) {
		add_cost(lp_sums_at(&functions, sum->key[0], sum->key[1],
				    name_key(&places, sum->key[2]),
				    name_key(&places, sum->key[3])), sum);
		cond_resched();
	}
	for_each_sum(sum, &unloaded)
		add_cost(lp_sums_at(&functions, sum->key[0], sum->key[1], sum->key[2], sum->key[3]),
			 sum);
	for_each_sum(sum, &functions) {
		hcall_put_opcode(m, sum);
		put_function(m, sum->key[2]);
		put_function(m, sum->key[3]);
		put_cost(m, sum, COST_VALUES);
	}
	return min(lp_sums_free(&places), lp_sums_free(&functions));
}

/* The comm takes two words of the key, so the pid shares one with the "(other)" flag. */
static void sum_tasks(struct lp_sums *sums, const struct hcall_cpu *state, const void *memory)
{
	const struct hcall_callers_tasks *tables = memory;

	for_each_keyed_row(row, tables->tasks) {
		unsigned int slot = lower_32_bits(row->key[0]) - 1;

		if (!READ_ONCE(row->cost.calls))
			continue;
		lp_sum_add(lp_sums_at(sums, row->key[0] - slot - 1 + (slot == HCALL_OTHER_SLOT),
				      state->slots[slot].opcode, row->key[1], row->key[2]),
			   (const u64 *)&row->cost, COST_VALUES);
	}
	sum_others(sums, state, tables->other_tasks);
}

int hcall_show_tasks(struct seq_file *m)
{
	struct lp_sums sums = {};

	sum_cpus(&sums, &hcall_callers_tasks, sum_tasks);
	for_each_sum(sum, &sums) {
		hcall_put_opcode(m, sum);
		/* A real comm ends in a NUL, so it cannot equal OTHER_KEY. */
		if (sum->key[3] == OTHER_KEY) {
			lp_put_word(m, NULL);
			lp_put_word(m, LP_OTHER);
		} else {
			hcall_put_task(m, upper_32_bits(sum->key[0]), (const char *)&sum->key[2]);
		}
		put_cost(m, sum, COST_VALUES);
	}
	return lp_sums_free(&sums);
}

static void sum_syscalls(struct lp_sums *sums, const struct hcall_cpu *state, const void *memory)
{
	const struct hcall_syscalls_devices *tables = memory;

	for_each_keyed_row(row, tables->syscalls)
		sum_row(sums, state, lower_32_bits(row->key[0]) - 1, upper_32_bits(row->key[0]), 0,
			&row->cost, COST_VALUES);
	sum_others(sums, state, tables->other_syscalls);
}

int hcall_show_syscalls(struct seq_file *m)
{
	struct lp_sums sums = {};

	sum_cpus(&sums, &hcall_syscalls_devices, sum_syscalls);
	for_each_sum(sum, &sums) {
		const char *name = hcall_syscall_name(sum->key[2]);

		hcall_put_opcode(m, sum);
		if (sum->key[2] == OTHER_KEY)
			lp_put_word(m, LP_OTHER);
		else if (name)
			lp_put_text(m, name);
		else
			lp_put_sum(m, sum->key[2]);
		put_cost(m, sum, COST_VALUES);
	}
	return lp_sums_free(&sums);
}

static void sum_devices(struct lp_sums *sums, const struct hcall_cpu *state, const void *memory)
{
	const struct hcall_syscalls_devices *tables = memory;

	for_each_keyed_row(row, tables->devices)
		sum_row(sums, state, row->key[0] - 1, false, row->key[1], &row->cost.cost,
			DEVICE_COST_VALUES);
	for (unsigned int i = 0; i < HCALL_SLOTS; i++)
		sum_row(sums, state, i, true, 0, &tables->other_devices[i].cost,
			DEVICE_COST_VALUES);
}

int hcall_show_devices(struct seq_file *m)
{
	struct lp_sums sums = {};

	sum_cpus(&sums, &hcall_syscalls_devices, sum_devices);
	for_each_sum(sum, &sums) {
		hcall_put_opcode(m, sum);
		if (sum->key[2])
			lp_put_word(m, LP_OTHER);
		else
			lp_put_sum(m, sum->key[3]);
		put_cost(m, sum, DEVICE_COST_VALUES);
	}
	return lp_sums_free(&sums);
}

static void sum_device_latency(struct lp_sums *sums, const struct hcall_cpu *state,
			       const void *memory)
{
	const struct hcall_syscalls_devices *tables = memory;

	for_each_keyed_row(row, tables->devices)
		if (READ_ONCE(row->histogram))
			hcall_sum_histogram(sums, false, state->slots[row->key[0] - 1].opcode,
					    row->key[1], row->histogram);
}

int hcall_show_device_latency(struct seq_file *m)
{
	struct lp_sums sums = {};

	sum_cpus(&sums, &hcall_syscalls_devices, sum_device_latency);
	for_each_sum(sum, &sums) {
		hcall_put_opcode(m, sum);
		lp_put_sum(m, sum->key[2]);
		lp_put_bucket(m, sum->key[3], sum->value[0]);
	}
	return lp_sums_free(&sums);
}

void hcall_attribution_info(struct seq_file *m)
{
	u64 callers = 0, tasks = 0, syscalls = 0, devices = 0, histograms = 0;
	unsigned int cpu;

	for_each_cpu_and(cpu, &hcall_callers_tasks.cpus, &hcall_syscalls_devices.cpus) {
		const struct hcall_callers_tasks *first = lp_area_of(&hcall_callers_tasks, cpu);
		const struct hcall_syscalls_devices *second =
			lp_area_of(&hcall_syscalls_devices, cpu);

		for (unsigned int i = 0; i <= HCALL_SLOTS; i++) {
			callers += READ_ONCE(first->other_callers[i].calls);
			tasks += READ_ONCE(first->other_tasks[i].calls);
			syscalls += READ_ONCE(second->other_syscalls[i].calls);
			devices += READ_ONCE(second->other_devices[i].cost.calls);
		}
		histograms += READ_ONCE(second->lost_histograms);
		cond_resched();
	}
	lp_info_u64(m, "attribution_generation", hcall_attribution_span.generation);
	lp_info_u64(m, "attribution_elapsed_tb", lp_span_elapsed_tb(&hcall_attribution_span));
	lp_info_u64(m, "limit.callers", HCALL_CALLERS);
	lp_info_u64(m, "limit.tasks", HCALL_TASKS);
	lp_info_u64(m, "limit.syscalls", HCALL_SYSCALLS);
	lp_info_u64(m, "limit.devices", HCALL_DEVICES);
	lp_info_u64(m, "limit.device_histograms", HCALL_DEVICE_HISTOGRAMS);
	lp_info_u64(m, "lost.callers", callers);
	lp_info_u64(m, "lost.tasks", tasks);
	lp_info_u64(m, "lost.syscalls", syscalls);
	lp_info_u64(m, "lost.devices", devices);
	lp_info_u64(m, "lost.device_histograms", histograms);
}

/* Forget the callers in unloaded modules, and all names. */
void hcall_attribution_forget(void)
{
	lp_sums_clear(&unloaded);
	lp_names_clear(&names);
}

/* Call only while nothing is being attributed. */
void hcall_attribution_clear(void)
{
	hcall_state_clear_attribution();
	hcall_attribution_forget();
	lp_span_reset(&hcall_attribution_span);
}

size_t hcall_attribution_bytes(void)
{
	return names.bytes + unloaded.rows * sizeof(struct lp_sum);
}

/* Move a row to "unloaded".  No code that could add to it is running any more. */
static void retire(const struct hcall_cpu *state, struct hcall_caller *row)
{
	u64 caller = name_key(&unloaded, row->key[1]), origin = name_key(&unloaded, row->key[2]);
	u128 *value = NULL;

	if (!unloaded.err)
		value = hcall_sum_at(&unloaded, state, row->key[0] - 1, caller, origin);
	if (!unloaded.err) {
		lp_sum_add(value, (const u64 *)&row->cost, COST_VALUES);
		lp_keyed_release(row);
		return;
	}
	/* Without memory, make the row "(other)": another module may get these addresses. */
	WRITE_ONCE(row->key[1], OTHER_KEY);
	WRITE_ONCE(row->key[2], OTHER_KEY);
	unloaded.err = 0;
}

int hcall_attribution_on_module(struct notifier_block *nb, unsigned long state, void *mod)
{
	unsigned int cpu;

	if (!lp_module_retires(state))
		return NOTIFY_DONE;

	mutex_lock(&lp_mutex);
	for_each_cpu_and(cpu, &hcall_callers_tasks.cpus, &hcall_states.cpus) {
		struct hcall_callers_tasks *tables = lp_area_of(&hcall_callers_tasks, cpu);

		for_each_keyed_row(row, tables->callers)
			if (lp_address_goes(row->key[1], mod, state) ||
			    lp_address_goes(row->key[2], mod, state))
				retire(hcall_cpu(cpu), row);
		cond_resched();
	}
	mutex_unlock(&lp_mutex);
	return NOTIFY_OK;
}
