// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpumask.h>
#include <linux/of.h>
#include <asm/firmware.h>
#include <asm/lppaca.h>
#include <asm/paca.h>
#include <asm/paravirt.h>

#include "vpa.h"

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
	unsigned int cpu;

	if (!firmware_has_feature(FW_FEATURE_SPLPAR))
		return "the hypervisor keeps no VPA";
	for_each_possible_cpu(cpu)
		if (lp_vpa_steal_tb(cpu))
			return NULL;
	return is_shared_processor() ? "this hypervisor does not count waits for a processor" :
				       NULL;
}
