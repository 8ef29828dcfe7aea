/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the hypervisor's counts in a CPU's virtual processor area (VPA) mean.
 */
#ifndef _LPARPROF_VPA_H
#define _LPARPROF_VPA_H

#include <linux/seq_file.h>
#include <asm/lppaca.h>
#include <asm/paca.h>

#define LP_VPA_SUMS_COLUMNS \
	"entitlement_wait_tb processor_wait_tb donated_purr expropriated_purr dispersions"

enum { LP_ENTITLEMENT_WAIT, LP_PROCESSOR_WAIT, LP_DONATED, LP_EXPROPRIATED, LP_VPA_TIMES };

/* How far a VPA's counts have grown.  It starts out zeroed, and its owner serialises its use. */
struct lp_vpa_sums {
	u64 seen[LP_VPA_TIMES];
	u64 times[LP_VPA_TIMES];
	u32 seen_dispersions;
	u64 dispersions;
};

/* It moves by one when the virtual CPU leaves its processor, and by one when it gets one. */
static inline u32 lp_vpa_yields(unsigned int cpu)
{
	return be32_to_cpu(READ_ONCE(lppaca_of(cpu).yield_count));
}

static inline u64 lp_vpa_sums_steal_tb(const struct lp_vpa_sums *sums)
{
	return sums->times[LP_ENTITLEMENT_WAIT] + sums->times[LP_PROCESSOR_WAIT];
}

bool lp_vpa_counts_exits(void);
u64 lp_vpa_steal_tb(unsigned int cpu);
const char *lp_vpa_why_no_steal(void);
const char *lp_vpa_why_no_entitlement_wait(void);
bool lp_vpa_sample(struct lp_vpa_sums *sums, unsigned int cpu, bool counts);
void lp_vpa_put_sums(struct seq_file *m, const struct lp_vpa_sums *sums, bool has_steal,
		     bool has_all);

#endif /* _LPARPROF_VPA_H */
