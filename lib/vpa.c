// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpumask.h>
#include <linux/of.h>
#include <asm/firmware.h>
#include <asm/lppaca.h>
#include <asm/paca.h>
#include <asm/paravirt.h>

#include "table.h"
#include "vpa.h"

#define SAMPLED_CPUS 16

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
 * Read @cpu's VPA.  If @counts, add to @sums what it has gained since the last sample.
 *
 * After a migration, the new hypervisor may have started all again.  In a count of 32 bits that
 * can look like growth, so only the times tell.  Return: @counts, unless that has happened.
 */
bool lp_vpa_sample(struct lp_vpa_sums *sums, unsigned int cpu, bool counts)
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

	for (int i = 0; i < LP_VPA_TIMES; i++)
		counts &= times[i] >= sums->seen[i];
	for (int i = 0; i < LP_VPA_TIMES; i++) {
		if (counts)
			sums->times[i] += times[i] - sums->seen[i];
		sums->seen[i] = times[i];
	}
	if (counts)
		sums->dispersions += max_t(s32, dispersions - sums->seen_dispersions, 0);
	sums->seen_dispersions = dispersions;
	return counts;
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
