// SPDX-License-Identifier: GPL-2.0-only
/*
 * The life of each CPU's figures: allocated before the CPU first comes online,
 * paused, cleared, and kept until the module goes.
 *
 * Callers hold hcall_mutex.  The hotplug callback cannot, because attaching a
 * tracepoint takes the hotplug lock inside it; so the settings that a new CPU
 * copies change under the hotplug lock too.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "state.h"

#define FAR_BYTES (HCALL_FAR_HISTOGRAMS * sizeof(struct lp_histogram))

static_assert(sizeof(struct hcall_slot) == 128);
static_assert(sizeof(struct hcall_cpu) <= SZ_64K && FAR_BYTES <= SZ_32K);
static_assert(sizeof(struct hcall_who) <= SZ_256K && sizeof(struct hcall_why) <= SZ_128K);

DEFINE_PER_CPU(struct hcall_cpu *, hcall_cpus);
struct cpumask hcall_seen_cpus;

static enum cpuhp_state hotplug_state;
static unsigned int current_detail;
static bool is_running, is_stack_known, wants_attribution;

static void *alloc_linear(size_t size, unsigned int cpu)
{
	return kzalloc_node(size, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN,
			    cpu_to_node(cpu));
}

static void free_attribution(struct hcall_cpu *state)
{
	kfree(state->who);
	kfree(state->why);
	state->who = NULL;
	state->why = NULL;
}

static int alloc_attribution(struct hcall_cpu *state)
{
	state->who = alloc_linear(sizeof(*state->who), state->number);
	state->why = alloc_linear(sizeof(*state->why), state->number);
	return state->who && state->why ? 0 : -ENOMEM;
}

static void free_state(struct hcall_cpu *state)
{
	free_attribution(state);
	kfree(state->far_histograms);
	kfree(state);
}

/* Send every call down the slow path, and forget those in flight. */
static void close_gates(struct hcall_cpu *state)
{
	for (unsigned int i = 0; i < HCALL_SLOTS; i++) {
		WRITE_ONCE(state->slots[i].gate, hcall_closed_gate(i));
		state->slots[i].slow_calls = 0;
	}
	WRITE_ONCE(state->depth, 0);
}

static void clear_slots(struct hcall_cpu *state)
{
	for (unsigned int i = 0; i <= HCALL_SLOTS; i++) {
		struct hcall_slot *slot = &state->slots[i];

		memset_startat(slot, 0, calls);
		slot->min_tb = U64_MAX;
		slot->used = false;
	}
}

static void apply_detail(struct hcall_cpu *state)
{
	for (unsigned int i = 0; i <= HCALL_SLOTS; i++)
		WRITE_ONCE(state->slots[i].detail, current_detail);
}

static struct hcall_cpu *new_state(unsigned int cpu)
{
	struct hcall_cpu *state = alloc_linear(sizeof(*state), cpu);

	if (!state)
		return NULL;
	state->number = cpu;
	state->far_histograms = alloc_linear(FAR_BYTES, cpu);
	if (!state->far_histograms || (wants_attribution && alloc_attribution(state))) {
		free_state(state);
		return NULL;
	}
	state->paused = !is_running;
	state->stack_known = is_stack_known;
	state->modules_start = VMALLOC_START;
	state->irq_regs = per_cpu_ptr(&__irq_regs, cpu);
	hcall_list_classes(&state->classes);
	apply_detail(state);
	close_gates(state);
	clear_slots(state);
	return state;
}

static int hcall_cpu_prepare(unsigned int cpu)
{
	struct hcall_cpu *state;

	if (hcall_cpu(cpu))
		return 0;
	state = new_state(cpu);
	if (!state) {
		pr_err("no memory for the figures of CPU %u\n", cpu);
		return -ENOMEM;
	}
	/* Pairs with hcall_cpu(). */
	smp_store_release(per_cpu_ptr(&hcall_cpus, cpu), state);
	/* A reader that finds the CPU in the mask must find its state. */
	smp_wmb();
	cpumask_set_cpu(cpu, &hcall_seen_cpus);
	return 0;
}

/* Runs on the state's own CPU, or while that is offline: never beside a probe. */
static void apply_running(void *data)
{
	struct hcall_cpu *state = data;

	WRITE_ONCE(state->paused, !is_running);
	/* An NMI may make a call at any point; paused, it opens no gate. */
	barrier();
	if (!is_running)
		close_gates(state);
}

static void apply_running_here(void *unused)
{
	apply_running(this_cpu_read(hcall_cpus));
}

/* Start or stop recording.  The probes must be attached for as long as it runs. */
void hcall_state_run(bool running)
{
	unsigned int cpu;

	cpus_read_lock();
	is_running = running;
	on_each_cpu(apply_running_here, NULL, true);
	for_each_cpu_andnot(cpu, &hcall_seen_cpus, cpu_online_mask)
		apply_running(hcall_cpu(cpu));
	cpus_read_unlock();
}

/* Only while recording is stopped or the level is below 2. */
void hcall_state_clear_attribution(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &hcall_seen_cpus) {
		struct hcall_cpu *state = hcall_cpu(cpu);

		if (state->who) {
			memset(state->who, 0, sizeof(*state->who));
			memset(state->why, 0, sizeof(*state->why));
		}
		cond_resched();
	}
}

/* Only while recording is stopped. */
void hcall_state_clear(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &hcall_seen_cpus) {
		struct hcall_cpu *state = hcall_cpu(cpu);

		clear_slots(state);
		memset_startat(state, 0, lost);
		memset(state->far_histograms, 0, FAR_BYTES);
		cond_resched();
	}
}

/* Get the memory that a level needs, on all CPUs or on none.  It is then kept. */
int hcall_state_reserve(unsigned int detail)
{
	unsigned int cpu;
	int err = 0;

	if (detail < 2 || wants_attribution)
		return 0;

	cpus_read_lock();
	for_each_cpu(cpu, &hcall_seen_cpus)
		err = err ?: alloc_attribution(hcall_cpu(cpu));
	if (err) {
		pr_err("detail: no memory for the attribution tables\n");
		for_each_cpu(cpu, &hcall_seen_cpus)
			free_attribution(hcall_cpu(cpu));
	}
	wants_attribution = !err;
	cpus_read_unlock();
	return err;
}

/* On return no CPU records at the old level any more. */
void hcall_state_set_detail(unsigned int detail)
{
	unsigned int cpu;

	cpus_read_lock();
	current_detail = detail;
	/* The probes have no barrier: make every CPU see the tables first. */
	kick_all_cpus_sync();
	for_each_cpu(cpu, &hcall_seen_cpus)
		apply_detail(hcall_cpu(cpu));
	kick_all_cpus_sync();
	cpus_read_unlock();
}

/* Only while recording is stopped. */
void hcall_state_trust_stack(bool known)
{
	unsigned int cpu;

	cpus_read_lock();
	is_stack_known = known;
	for_each_cpu(cpu, &hcall_seen_cpus)
		hcall_cpu(cpu)->stack_known = known;
	cpus_read_unlock();
}

size_t hcall_state_bytes(void)
{
	size_t bytes = kmalloc_size_roundup(sizeof(struct hcall_cpu)) +
		       kmalloc_size_roundup(FAR_BYTES);

	if (wants_attribution)
		bytes += kmalloc_size_roundup(sizeof(struct hcall_who)) +
			 kmalloc_size_roundup(sizeof(struct hcall_why));
	return bytes * cpumask_weight(&hcall_seen_cpus);
}

static void free_all(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &hcall_seen_cpus)
		free_state(hcall_cpu(cpu));
	cpumask_clear(&hcall_seen_cpus);
}

int hcall_state_init(void)
{
	int state;

	state = cpuhp_setup_state(CPUHP_BP_PREPARE_DYN, "hcall_inst:prepare", hcall_cpu_prepare,
				  NULL);
	if (state < 0) {
		pr_err("cannot prepare the CPUs: %pe\n", ERR_PTR(state));
		free_all();
		return state;
	}
	hotplug_state = state;
	return 0;
}

void hcall_state_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	free_all();
}
