// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a reader of the kernel's dispatch trace log, in debugfs powerpc/dtl/, cannot learn
 * there: how many entries the hypervisor wrote, where the processors that they name are, and
 * whether this kernel survives being asked.  We never touch the log itself.
 */
#include <linux/of.h>
#include <linux/topology.h>
#include <asm/cputhreads.h>
#include <asm/lppaca.h>
#include <asm/paca.h>

#include "lib/info.h"
#include "inquiry.h"
#include "partition.h"

/* The index of a physical processor counts threads.  The largest machines have 2,048. */
#define PROCESSOR_LIMIT	4096

int hcall_show_dispatch_log(struct seq_file *m)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		lp_put_sum(m, cpu);
		lp_put_sum(m, be64_to_cpu(READ_ONCE(lppaca_of(cpu).dtl_idx)));
		lp_end_row(m);
		cond_resched();
	}
	return 0;
}

/* A reference point is a place in a list of domains, counted from 1.  Return: -1 for none. */
static s64 domain_at(const struct hcall_domains *domains, u32 point)
{
	return point && point <= domains->count ? (s64)domains->ids[point - 1] : -1;
}

/* The first of the chips that are near @chip.  The kernel takes a chip's number for a node's. */
static s64 first_near(s64 chip)
{
	for (int other = 0; chip >= 0 && chip < MAX_NUMNODES && other <= chip; other++)
		if (node_distance(chip, other) > 0 && node_distance(chip, other) <= REMOTE_DISTANCE)
			return other;
	return -1;
}

/*
 * Firmware's first reference point sets the chips apart.  Its second groups them into sockets
 * or drawers; from POWER10 on, a table of distances may do that instead.
 */
int hcall_show_processors(struct seq_file *m)
{
	struct device_node *rtas = of_find_node_by_path("/rtas");
	bool has_distances = of_get_property(rtas, "ibm,numa-distance-table", NULL);
	u32 points[2] = {};

	for (int i = 0; i < ARRAY_SIZE(points); i++)
		of_property_read_u32_index(rtas, "ibm,associativity-reference-points", i,
					   &points[i]);
	of_node_put(rtas);

	for (unsigned int first = 0; first < PROCESSOR_LIMIT; first += threads_per_core) {
		struct hcall_domains domains;
		long rc = hcall_ask_domains(first, &domains);
		s64 chip, node;

		cond_resched();
		/* H_P2 says that there is no such processor, and the indexes have gaps. */
		if (rc == H_P2)
			continue;
		if (rc != H_SUCCESS)
			break;
		chip = domain_at(&domains, points[0]);
		node = !points[1] && has_distances ? first_near(chip) :
						     domain_at(&domains, points[1]);
		lp_put_sum(m, first);
		lp_put_known(m, chip >= 0, chip);
		lp_put_known(m, node >= 0, node);
		lp_end_row(m);
	}
	return 0;
}

/*
 * Before Linux 6.13, opening the log takes an rwlock and returns to user space with it,
 * which a kernel that counts preemption does not survive.  Before 6.10, reading it trips
 * hardened usercopy; the reader can tell from sysfs whether the kernel has that fix.
 */
void hcall_dispatch_log_info(struct seq_file *m)
{
	lp_info_u64(m, "dispatch_log.threads", threads_per_core);
	lp_info_u64(m, "dispatch_log.hardened", IS_ENABLED(CONFIG_HARDENED_USERCOPY));
	lp_info_u64(m, "dispatch_log.atomic",
		    IS_ENABLED(CONFIG_PREEMPT_COUNT) && !LP_DTL_LOCK_SLEEPS);
}
