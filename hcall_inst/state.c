// SPDX-License-Identifier: GPL-2.0-only
/*
 * The life of each CPU's figures: allocated before the CPU first comes online,
 * paused, cleared, and kept until the module goes.
 *
 * Callers hold lp_mutex.  The hotplug callback cannot, because attaching a
 * tracepoint takes the hotplug lock inside it; so the settings that a new CPU
 * copies change under the hotplug lock too.
 */
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "lib/helpers.h"
#include "state.h"

#define FAR_BYTES (HCALL_FAR_HISTOGRAMS * sizeof(struct lp_histogram))

static_assert(sizeof(struct hcall_slot) == 128);
static_assert(sizeof(struct hcall_cpu) <= SZ_64K && FAR_BYTES <= SZ_32K);

struct hcall_shared *hcall_shared;
unsigned int hcall_detail;
bool hcall_has_purr;

static bool is_running;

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
		WRITE_ONCE(state->slots[i].detail, hcall_detail);
}

static void prepare_state(struct lp_area *area, void *memory, unsigned int cpu)
{
	struct hcall_cpu *state = memory;

	state->number = cpu;
	state->shared = hcall_shared;
	state->paused = !is_running;
	state->irq_regs = per_cpu_ptr(&__irq_regs, cpu);
	apply_detail(state);
	close_gates(state);
	clear_slots(state);
}

struct lp_area hcall_states = { "the figures", sizeof(struct hcall_cpu), true, prepare_state };
static struct lp_area far_histograms = { "the histograms", FAR_BYTES, true };

/* Runs on the state's own CPU, or while that is offline, so no probe runs concurrently. */
static void apply_running(struct hcall_cpu *state)
{
	WRITE_ONCE(state->paused, !is_running);
	/* Pause first, or an NMI's hcall could reopen the fast path of a slot that we closed. */
	barrier();
	if (!is_running)
		close_gates(state);
}

static void apply_running_here(void *unused)
{
	apply_running(hcall_cpu(smp_processor_id()));
}

/* Start or stop recording.  The probes must be attached for as long as it runs. */
void hcall_state_run(bool running)
{
	unsigned int cpu;

	cpus_read_lock();
	is_running = running;
	lp_on_each_cpu(apply_running_here, NULL);
	for_each_cpu_andnot(cpu, &hcall_states.cpus, cpu_online_mask) {
		apply_running(hcall_cpu(cpu));
		cond_resched();
	}
	cpus_read_unlock();
}

/* Call only while recording is stopped. */
void hcall_state_clear(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &hcall_states.cpus) {
		clear_slots(hcall_cpu(cpu));
		memset_startat(hcall_cpu(cpu), 0, lost);
		cond_resched();
	}
	for_each_cpu(cpu, &far_histograms.cpus) {
		memset(lp_area_of(&far_histograms, cpu), 0, FAR_BYTES);
		cond_resched();
	}
}

/* On return no CPU records at the old level any more. */
void hcall_state_set_detail(unsigned int detail)
{
	struct hcall_cpu *state;

	cpus_read_lock();
	/* The probes have no read barrier, so an IPI makes every CPU see the books first. */
	lp_sync_cpus();
	WRITE_ONCE(hcall_detail, detail);
	for_each_in_area_resched(state, &hcall_states)
		apply_detail(state);
	lp_sync_cpus();
	cpus_read_unlock();
}

int hcall_state_init(void)
{
	int err;

	hcall_shared = kzalloc(sizeof(*hcall_shared), GFP_KERNEL | __GFP_NOWARN);
	if (!hcall_shared)
		return lp_no_memory("the probes' settings");
	hcall_shared->modules_start = VMALLOC_START;
	hcall_list_classes(&hcall_shared->classes);

	err = lp_area_alloc(&hcall_states) ?: lp_area_alloc(&far_histograms);
	hcall_shared->far_histograms = (void *)far_histograms.memory;
	if (err)
		hcall_state_exit();
	return err;
}

/* lp_areas_exit() frees the rest. */
void hcall_state_exit(void)
{
	kfree(hcall_shared);
}
