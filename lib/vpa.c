// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpumask.h>
#include <linux/of.h>
#include <asm/firmware.h>
#include <asm/lppaca.h>
#include <asm/paca.h>
#include <asm/paravirt.h>
#include <asm/time.h>

#include "table.h"
#include "vpa.h"

#define SAMPLED_CPUS 16

/* No count of dispatches moves faster than this. */
#define DISPATCH_TB 256

/*
 * PowerVM moves yield_count when it takes a virtual CPU off its core and when it puts
 * it back.  KVM and QEMU's emulation move it at every exit from the guest, which
 * includes every hcall, so there it does not show preemption.
 */
bool lp_vpa_counts_exits(void)
{
	struct device_node *kvm = of_find_compatible_node(NULL, NULL, "linux,kvm");

	of_node_put(kvm);
	return kvm || of_machine_is_compatible("qemu,pseries");
}

/* How long the virtual CPU has waited, for entitlement and for a processor. */
u64 lp_vpa_steal_tb(unsigned int cpu)
{
	const struct lp_vpa_waits *vpa = lp_vpa_waits(&lppaca_of(cpu));

	return be64_to_cpu(READ_ONCE(vpa->ready_enqueue_tb)) +
	       be64_to_cpu(READ_ONCE(vpa->enqueue_dispatch_tb));
}

/*
 * LoPAR allows a hypervisor to leave the sums of steal time at 0.  Shared processors always
 * wait at some time, so there all zeros mean that it does.  Return: NULL if the sums work.
 */
const char *lp_vpa_why_no_steal(void)
{
	unsigned int cpu, left = SAMPLED_CPUS;

	if (!firmware_has_feature(FW_FEATURE_SPLPAR))
		return "the hypervisor keeps no VPA";
	if (!is_shared_processor())
		return NULL;
	for_each_online_cpu(cpu) {
		if (lp_vpa_steal_tb(cpu))
			return NULL;
		if (!--left)
			break;
	}
	return "this hypervisor does not count waits for a processor";
}

const char *lp_vpa_why_no_entitlement_wait(void)
{
	if (lp_vpa_why_no_steal() || !lp_vpa_counts_exits())
		return lp_vpa_why_no_steal();
	return "this hypervisor counts every wait as one for a processor";
}

static u64 vpa_count(const __be64 *count)
{
	return be64_to_cpu(READ_ONCE(*count));
}

/*
 * By how much a count of 32 bits has grown in @tb.  After a migration the new hypervisor may have
 * started it again, which looks like a step back or like an impossible growth; that gives 0.
 */
u32 lp_vpa_growth(u32 count, u32 before, u64 tb)
{
	return count - before <= min_t(u64, (tb + ppc_tb_freq) / DISPATCH_TB, S32_MAX) ?
	       count - before : 0;
}

/* Read @cpu's VPA.  If @counts, add to @sums what it has gained in the @tb since the last time. */
void lp_vpa_sample(struct lp_vpa_sums *sums, unsigned int cpu, bool counts, u64 tb)
{
	const struct lp_vpa_waits *vpa = lp_vpa_waits(&lppaca_of(cpu));
	u32 dispersions = be32_to_cpu(READ_ONCE(lppaca_of(cpu).dispersion_count));
	const u64 times[LP_VPA_TIMES] = {
		[LP_ENTITLEMENT_WAIT] = vpa_count(&vpa->ready_enqueue_tb),
		[LP_PROCESSOR_WAIT] = vpa_count(&vpa->enqueue_dispatch_tb),
		[LP_DONATED] = vpa_count(&vpa->donated_idle.purr) +
			       vpa_count(&vpa->donated_busy.purr),
		[LP_EXPROPRIATED] = vpa_count(&vpa->expropriated_idle.purr) +
				    vpa_count(&vpa->expropriated_busy.purr),
	};

	/* After a migration, the new hypervisor may have started any of them again. */
	for (int i = 0; i < LP_VPA_TIMES; i++) {
		if (counts)
			sums->times[i] += max_t(s64, times[i] - sums->seen[i], 0);
		sums->seen[i] = times[i];
	}
	if (counts)
		sums->dispersions += lp_vpa_growth(dispersions, sums->seen_dispersions, tb);
	sums->seen_dispersions = dispersions;
}

/* Print LP_VPA_SUMS_COLUMNS.  Only PowerVM @has_all; KVM keeps the waits for a processor alone. */
void lp_vpa_put_sums(struct seq_file *m, const struct lp_vpa_sums *sums, bool has_steal,
		     bool has_all)
{
	lp_put_known(m, has_steal && has_all, sums->times[LP_ENTITLEMENT_WAIT]);
	lp_put_known(m, has_steal, sums->times[LP_PROCESSOR_WAIT]);
	lp_put_known(m, has_all, sums->times[LP_DONATED]);
	lp_put_known(m, has_all, sums->times[LP_EXPROPRIATED]);
	lp_put_known(m, has_all, sums->dispersions);
}
