// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cpus table: each CPU's time in hcalls, ceded and stolen.
 *
 * H_CEDE cannot be traced, so ceded time is taken from the idle states that
 * cede.  Steal time and dispatches are the hypervisor's own counts, in the VPA.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/seqlock.h>
#include <linux/workqueue.h>
#include <asm/cputhreads.h>
#include <asm/firmware.h>

#include "lib/helpers.h"
#include "lib/tracepoint.h"
#include "lib/vpa.h"
#include "cpus.h"
#include "state.h"

/* The VPA counts dispatches in 32 bits, which must not wrap between two samples. */
#define SAMPLE_PERIOD	(600 * HZ)

#define IDLE_EXIT	((unsigned int)-1)

/* Written by its own CPU with interrupts off, or by a reset while recording is stopped. */
struct idle_time {
	seqcount_t sequence;
	bool running;
	u64 since_tb;		/* 0 unless the CPU has ceded */
	u64 cedes;
	u64 cede_tb;
	u32 since_yields;
	u64 cede_yields;	/* how far yield_count moved during the cedes */
};

/* Protected by vpa_lock. */
struct vpa_time {
	bool online;
	u32 seen_yields;
	u64 seen_tb;
	u64 yields;		/* two for each dispatch */
	u64 busy_yields;	/* those that fell into no cede */
	u64 online_tb;
	struct lp_vpa_sums sums;
};

static DEFINE_PER_CPU(struct idle_time, idle_times);
static DEFINE_PER_CPU(struct vpa_time, vpa_times);

/* Nests inside lp_mutex and inside the hotplug lock. */
static DEFINE_MUTEX(vpa_lock);
static int hotplug_state;
static const char *why_no_idle, *why_no_dispatches;
static bool is_running;

static void set_ceded(struct idle_time *idle, bool ceded)
{
	u32 yields = lp_vpa_yields(smp_processor_id());
	u64 now_tb = mftb();

	raw_write_seqcount_begin(&idle->sequence);
	if (idle->since_tb) {
		idle->cede_tb += max_t(s64, now_tb - idle->since_tb, 0);
		idle->cede_yields += max_t(s32, yields - idle->since_yields, 0);
	}
	idle->since_yields = yields;
	idle->since_tb = ceded ? now_tb : 0;
	idle->cedes += ceded;
	raw_write_seqcount_end(&idle->sequence);
}

/* State 0 spins in the guest; every deeper one cedes. */
static void on_idle(void *unused, unsigned int state, unsigned int cpu)
{
	struct idle_time *idle = this_cpu_ptr(&idle_times);
	bool ceded = state && state != IDLE_EXIT;
	unsigned long flags;

	local_irq_save(flags);
	if (idle->running && (ceded || idle->since_tb))
		set_ceded(idle, ceded);
	local_irq_restore(flags);
}

static struct lp_probe idle_probe = { .name = "cpu_idle", .func = on_idle };

/* As an IPI this also wakes a ceded CPU, which is then seen to cede again. */
static void run_idle_here(void *unused)
{
	struct idle_time *idle = this_cpu_ptr(&idle_times);

	set_ceded(idle, false);
	idle->running = is_running && this_cpu_read(vpa_times.online);
}

/* Bring a CPU's figures up to date; they grow only while it is online and we record. */
static void sample(unsigned int cpu)
{
	struct vpa_time *time = per_cpu_ptr(&vpa_times, cpu);
	u32 yields = lp_vpa_yields(cpu);
	u64 now_tb = mftb();

	if (lp_vpa_sample(&time->sums, cpu, is_running && time->online))
		time->yields += max_t(s32, yields - time->seen_yields, 0);
	/* A migration can set the timebase back. */
	if (is_running && time->online)
		time->online_tb += max_t(s64, now_tb - time->seen_tb, 0);
	time->seen_yields = yields;
	time->seen_tb = now_tb;
}

static void sample_all(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &hcall_states.cpus) {
		sample(cpu);
		cond_resched();
	}
}

static void sample_periodically(struct work_struct *work)
{
	mutex_lock(&vpa_lock);
	sample_all();
	mutex_unlock(&vpa_lock);
	schedule_delayed_work(to_delayed_work(work), SAMPLE_PERIOD);
}

static DECLARE_DELAYED_WORK(sampler, sample_periodically);

/* Runs on @cpu. */
static int set_online(unsigned int cpu, bool online)
{
	mutex_lock(&vpa_lock);
	sample(cpu);
	per_cpu(vpa_times, cpu).online = online;
	local_irq_disable();
	run_idle_here(NULL);
	local_irq_enable();
	mutex_unlock(&vpa_lock);
	return 0;
}

static int on_online(unsigned int cpu)
{
	return set_online(cpu, true);
}

static int on_offline(unsigned int cpu)
{
	return set_online(cpu, false);
}

void hcall_cpus_run(bool running)
{
	cpus_read_lock();
	mutex_lock(&vpa_lock);
	sample_all();
	is_running = running;
	mutex_unlock(&vpa_lock);
	lp_on_each_cpu(run_idle_here, NULL);
	cpus_read_unlock();
}

/* Call only while stopped. */
void hcall_cpus_clear(void)
{
	unsigned int cpu;

	mutex_lock(&vpa_lock);
	for_each_cpu(cpu, &hcall_states.cpus) {
		struct idle_time *idle = per_cpu_ptr(&idle_times, cpu);
		struct vpa_time *time = per_cpu_ptr(&vpa_times, cpu);

		idle->cedes = 0;
		idle->cede_tb = 0;
		idle->cede_yields = 0;
		*time = (struct vpa_time) { .online = time->online };
		cond_resched();
	}
	mutex_unlock(&vpa_lock);
}

static void put_hcall_time(struct seq_file *m, const struct hcall_cpu *state)
{
	u64 tb = 0, purr = 0;

	for (unsigned int i = 0; i <= HCALL_SLOTS; i++) {
		const struct hcall_slot *slot = &state->slots[i];

		if (hcall_slot_counted(slot) && slot->kind != HCALL_AWAY) {
			tb += READ_ONCE(slot->tb);
			purr += READ_ONCE(slot->purr);
		}
	}
	lp_put_sum(m, tb);
	lp_put_known(m, hcall_has_purr, purr);
}

/* A cede that is still going on counts up to now. */
static void put_idle_time(struct seq_file *m, const struct idle_time *idle)
{
	unsigned int sequence;
	u64 cedes, cede_tb;

	do {
		sequence = raw_read_seqcount_begin(&idle->sequence);
		cedes = idle->cedes;
		cede_tb = idle->cede_tb;
		if (idle->since_tb)
			cede_tb += max_t(s64, mftb() - idle->since_tb, 0);
	} while (read_seqcount_retry(&idle->sequence, sequence));
	lp_put_known(m, !why_no_idle, cedes);
	lp_put_known(m, !why_no_idle, cede_tb);
}

/* How often the CPU lost its processor without having ceded it.  Call this after sample(). */
static u64 preemptions(unsigned int cpu)
{
	const struct idle_time *idle = per_cpu_ptr(&idle_times, cpu);
	struct vpa_time *time = per_cpu_ptr(&vpa_times, cpu);
	unsigned int sequence;
	u64 cede_yields;

	do {
		sequence = raw_read_seqcount_begin(&idle->sequence);
		cede_yields = idle->cede_yields;
		if (idle->since_tb)
			cede_yields += max_t(s32, lp_vpa_yields(cpu) - idle->since_yields, 0);
	} while (read_seqcount_retry(&idle->sequence, sequence));
	/* The CPU may have ceded since the sample, which would make the figure fall. */
	time->busy_yields = max_t(s64, time->busy_yields, time->yields - cede_yields);
	return time->busy_yields / 2;
}

int hcall_show_cpus(struct seq_file *m)
{
	bool has_steal = !lp_vpa_why_no_steal(), has_all = !why_no_dispatches;
	unsigned int cpu;

	mutex_lock(&vpa_lock);
	for_each_cpu(cpu, &hcall_states.cpus) {
		const struct vpa_time *time = per_cpu_ptr(&vpa_times, cpu);

		lp_put_sum(m, cpu);
		put_hcall_time(m, hcall_cpu(cpu));
		put_idle_time(m, per_cpu_ptr(&idle_times, cpu));
		sample(cpu);
		lp_put_known(m, has_steal, lp_vpa_sums_steal_tb(&time->sums));
		lp_put_known(m, !why_no_dispatches, time->yields / 2);
		lp_put_sum(m, time->online);
		lp_put_sum(m, time->online_tb);
		lp_put_sum(m, cpu_core_index_of_thread(cpu));
		lp_put_known(m, cpu_to_node(cpu) != NUMA_NO_NODE, cpu_to_node(cpu));
		lp_put_known(m, has_all && !why_no_idle, preemptions(cpu));
		lp_vpa_put_sums(m, &time->sums, has_steal, has_all);
		lp_end_row(m);
		cond_resched();
	}
	mutex_unlock(&vpa_lock);
	return 0;
}

void hcall_cpus_info(struct seq_file *m)
{
	lp_info_source(m, "source.idle", why_no_idle);
	lp_info_source(m, "source.steal", lp_vpa_why_no_steal());
	lp_info_source(m, "source.dispatches", why_no_dispatches);
}

int hcall_cpus_attach(void)
{
	int err = why_no_idle ? 0 : lp_probes_attach(&idle_probe, 1);

	if (err)
		pr_err("cannot attach to the cpu_idle tracepoint: %pe\n", ERR_PTR(err));
	else
		schedule_delayed_work(&sampler, SAMPLE_PERIOD);
	return err;
}

void hcall_cpus_detach(void)
{
	cancel_delayed_work_sync(&sampler);
	if (!why_no_idle)
		lp_probes_detach(&idle_probe, 1);
}

int hcall_cpus_init(void)
{
	unsigned int cpu;

	if (!lp_probes_find(&idle_probe, 1))
		why_no_idle = "this kernel has no cpu_idle tracepoint";
	else if (cpuidle_disable == IDLE_POWERSAVE_OFF)
		why_no_idle = "with powersave=off, idle CPUs spin but are traced as ceding";
	if (!firmware_has_feature(FW_FEATURE_SPLPAR))
		why_no_dispatches = "the hypervisor keeps no VPA";
	else if (lp_vpa_counts_exits())
		why_no_dispatches = "this hypervisor counts every exit from the guest instead";

	cpus_read_lock();
	for_each_possible_cpu(cpu) {
		seqcount_init(&per_cpu(idle_times, cpu).sequence);
		per_cpu(vpa_times, cpu).online = cpu_online(cpu);
	}
	hotplug_state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN,
							     "hcall_inst:online",
							     on_online, on_offline);
	cpus_read_unlock();
	return lp_check_hotplug_state(hotplug_state);
}

void hcall_cpus_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}
