// SPDX-License-Identifier: GPL-2.0-only
/*
 * The partition table: the processors that this partition was entitled to, those that it
 * consumed, and those that were idle in its pool.
 *
 * The entitlement and the mode can change at any time, and a migration replaces every count
 * of the hypervisor's.  So a sample is taken each second and at each read, and what happened
 * since the one before is added to sums.  Each sum has the span of time for which it is known.
 */
#include <linux/workqueue.h>
#include <asm/cputhreads.h>
#include <asm/paravirt.h>

#include "lib/helpers.h"
#include "lib/vpa.h"
#include "inquiry.h"
#include "partition.h"
#include "purr.h"
#include "state.h"

#define SAMPLE_PERIOD	HZ
#define LOOK_TRIES	3
/* The hypervisor may bring a count up to date only when it dispatches, every 10 to 50 ms. */
#define LAG_TB		(ppc_tb_freq / 10)

#define HOW_TO_ALLOW	"on the HMC, enable performance information collection for this partition"

enum mode { CAPPED, UNCAPPED, DEDICATED, SHARED, MODES };

static const char *const mode_names[MODES] = { "capped", "uncapped", "dedicated", "shared" };

/* A figure is valid if the return code beside it is H_SUCCESS. */
struct sample {
	u64 tb;
	enum mode mode;
	unsigned int smt, cpus, cores;
	long allotment_rc;
	struct hcall_allotment allotment;
	long pool_rc;
	u64 pool_idle_tb;
	u32 pool_size;
	long consumed_rc;
	u64 consumed_purr;
	bool has_own_purr;
	u64 own_purr;
};

/* In the order of the columns. */
enum {
	TB, CHANGES, ENTITLED_TB, ENTITLED_SPAN_TB, CONSUMED_TB, CONSUMED_SPAN_TB,
	POOL_IDLE_TB, POOL_SIZE_TB, POOL_SPAN_TB, SUMS
};

/* Protects all below.  Nests inside lp_mutex. */
static DEFINE_MUTEX(partition_lock);
static bool is_running;
static struct sample last;
static u128 sums[MODES][SUMS];
static u64 lost_samples;

static void count_cpus(struct sample *now)
{
	int cpu, core = -1, threads = 0;

	for_each_online_cpu(cpu) {
		if (cpu_first_thread_sibling(cpu) != core) {
			core = cpu_first_thread_sibling(cpu);
			now->cores++;
			threads = 0;
		}
		now->cpus++;
		now->smt = max_t(unsigned int, now->smt, ++threads);
		cond_resched();
	}
}

/* A hypervisor that lacks an hcall is not asked again: no migration leads to another kind. */
static void look(struct sample *now, const struct sample *before)
{
	*now = (struct sample) {
		.allotment_rc = H_FUNCTION, .pool_rc = H_FUNCTION, .consumed_rc = H_FUNCTION,
	};
	if (before->allotment_rc != H_FUNCTION)
		now->allotment_rc = hcall_ask_allotment(&now->allotment);
	if (before->pool_rc != H_FUNCTION && is_shared_processor())
		now->pool_rc = hcall_ask_pool(&now->pool_idle_tb, &now->pool_size);
	if (before->consumed_rc != H_FUNCTION)
		now->consumed_rc = hcall_ask_consumed(&now->consumed_purr);
	now->tb = mftb();
	now->has_own_purr = hcall_purr_sum(&now->own_purr);

	count_cpus(now);
	if (!is_shared_processor())
		now->mode = DEDICATED;
	else if (now->allotment_rc)
		now->mode = SHARED;
	else
		now->mode = now->allotment.capped ? CAPPED : UNCAPPED;
}

/* Whether so many processors can have run up @growth in @tb.  A count that fell is huge here. */
static bool is_possible(u64 growth, unsigned int processors, u64 tb)
{
	bool possible = growth <= (u128)processors * (tb + LAG_TB);

	lost_samples += !possible;
	return possible;
}

static void add_consumed(u128 *sum, const struct sample *now, u64 tb)
{
	u64 purr;

	if (!now->consumed_rc && !last.consumed_rc)
		purr = now->consumed_purr - last.consumed_purr;
	else if (now->has_own_purr && last.has_own_purr)
		purr = now->own_purr - last.own_purr;
	else
		return;
	/* Our own sum catches up on a CPU's whole sleep at once, so it has no such bound. */
	if (!now->consumed_rc && !is_possible(purr, max(now->cpus, last.cpus), tb))
		return;
	sum[CONSUMED_TB] += purr;
	sum[CONSUMED_SPAN_TB] += tb;
}

static void add_pool(u128 *sum, const struct sample *now, u64 tb)
{
	u64 idle_tb = now->pool_idle_tb - last.pool_idle_tb;

	if (now->pool_rc || last.pool_rc || now->allotment.pool != last.allotment.pool ||
	    !is_possible(idle_tb, max(now->pool_size, last.pool_size), tb))
		return;
	sum[POOL_IDLE_TB] += idle_tb;
	sum[POOL_SIZE_TB] += (u128)last.pool_size * tb;
	sum[POOL_SPAN_TB] += tb;
}

static bool has_changed(const struct sample *now)
{
	return now->mode != last.mode || now->smt != last.smt || now->cpus != last.cpus ||
	       now->allotment.entitlement != last.allotment.entitlement ||
	       now->allotment.pool != last.allotment.pool;
}

/* The time since the last sample counts under the mode and the entitlement that it found. */
static void take_sample(void)
{
	u128 *sum = sums[last.mode];
	struct sample now;
	s64 tb;

	if (!is_running)
		return;
	/* Counts that were read before and after a wait for the CPU are not of one moment. */
	for (int tries = LOOK_TRIES; tries--;) {
		unsigned long switches = lp_task_switches();

		look(&now, &last);
		if (lp_task_switches() == switches)
			break;
	}
	tb = now.tb - last.tb;
	sum[CHANGES] += has_changed(&now);
	if (tb < 0) {
		lost_samples++;
	} else {
		sum[TB] += tb;
		if (!last.allotment_rc) {
			sum[ENTITLED_TB] += mul_u64_u32_div(tb, last.allotment.entitlement, 100);
			sum[ENTITLED_SPAN_TB] += tb;
		}
		add_consumed(sum, &now, tb);
		add_pool(sum, &now, tb);
	}
	last = now;
}

static void sample_periodically(struct work_struct *work)
{
	mutex_lock(&partition_lock);
	take_sample();
	mutex_unlock(&partition_lock);
	schedule_delayed_work(to_delayed_work(work), SAMPLE_PERIOD);
}

static DECLARE_DELAYED_WORK(sampler, sample_periodically);

void hcall_partition_run(bool running)
{
	static const struct sample ask_all;

	cancel_delayed_work_sync(&sampler);
	mutex_lock(&partition_lock);
	take_sample();
	is_running = running;
	if (running)
		look(&last, &ask_all);
	/* Without these counts of the hypervisor's, the samples that readers take are enough. */
	if (running && last.allotment_rc != H_FUNCTION)
		schedule_delayed_work(&sampler, SAMPLE_PERIOD);
	mutex_unlock(&partition_lock);
}

/* Call only while stopped. */
void hcall_partition_clear(void)
{
	mutex_lock(&partition_lock);
	memset(sums, 0, sizeof(sums));
	lost_samples = 0;
	mutex_unlock(&partition_lock);
}

int hcall_show_partition(struct seq_file *m)
{
	mutex_lock(&partition_lock);
	take_sample();
	for (int mode = 0; mode < MODES; mode++) {
		if (!sums[mode][TB])
			continue;
		lp_put_word(m, mode_names[mode]);
		lp_put_sums(m, sums[mode], SUMS);
		lp_end_row(m);
	}
	mutex_unlock(&partition_lock);
	return 0;
}

static const char *why_not(long rc)
{
	switch (rc) {
	case H_SUCCESS:
		return NULL;
	case H_FUNCTION:
		return "only PowerVM tells it";
	case H_AUTHORITY:
		return "the hypervisor withholds it; " HOW_TO_ALLOW;
	default:
		return "the hypervisor failed to answer";
	}
}

static const char *how_consumed(void)
{
	if (!last.consumed_rc)
		return "summed by the hypervisor";
	if (last.consumed_rc == H_AUTHORITY)
		return "estimated from the PURRs of the CPUs that run; for an exact figure, "
		       HOW_TO_ALLOW;
	return "estimated from the PURRs of the CPUs that run";
}

static void put_fact(struct seq_file *m, const char *key, bool known, u32 value)
{
	lp_put_word(m, key);
	lp_put_known(m, known, value);
	lp_end_row(m);
}

static void put_info(struct seq_file *m)
{
	bool is_shared = !last.allotment_rc && last.mode != DEDICATED;
	bool has_consumed = !last.consumed_rc || last.has_own_purr;

	lp_info_text(m, "partition.mode", mode_names[last.mode]);
	lp_info_u64(m, "partition.smt", last.smt);
	lp_info_u64(m, "partition.cpus", last.cpus);
	lp_info_u64(m, "partition.cores", last.cores);
	put_fact(m, "partition.entitlement", !last.allotment_rc, last.allotment.entitlement);
	put_fact(m, "partition.weight", is_shared, last.allotment.weight);
	put_fact(m, "partition.pool", is_shared, last.allotment.pool);
	put_fact(m, "partition.pool_size", is_shared, last.allotment.pool_size);
	lp_info_source(m, "source.partition.entitlement", why_not(last.allotment_rc));
	lp_info_source(m, "source.partition.consumed",
		       has_consumed ? NULL : "the PURR is not read");
	lp_info_source(m, "source.partition.pool", last.mode == DEDICATED ?
		       "dedicated processors are in no pool" : why_not(last.pool_rc));
	lp_info_source(m, "source.partition.entitlement_wait", lp_vpa_why_no_entitlement_wait());
	if (has_consumed)
		lp_info_text(m, "check.consumed", how_consumed());
	lp_info_u64(m, "lost.partition_samples", lost_samples);
}

/* A module that has never counted has asked nothing, and has none of these keys. */
void hcall_partition_info(struct seq_file *m)
{
	mutex_lock(&partition_lock);
	take_sample();
	if (last.cpus)
		put_info(m);
	mutex_unlock(&partition_lock);
}
