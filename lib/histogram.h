/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Latency histograms.  Each power of two is cut into four buckets, so no bucket
 * is wider than a quarter of its lower bound; below 8 ticks they are exact.
 */
#ifndef _LPARPROF_HISTOGRAM_H
#define _LPARPROF_HISTOGRAM_H

#include <linux/bitops.h>
#include <linux/kernel.h>

/* The last bucket counts all calls this long or longer: nine minutes at 512 MHz. */
#define LP_HISTOGRAM_LIMIT_SHIFT	38
#define LP_HISTOGRAM_LIMIT_TB		BIT_ULL(LP_HISTOGRAM_LIMIT_SHIFT)
#define LP_HISTOGRAM_BUCKETS		((LP_HISTOGRAM_LIMIT_SHIFT - 1) * 4 + 1)

struct lp_histogram {
	u64 calls[LP_HISTOGRAM_BUCKETS];
};

/* @tb must not exceed LP_HISTOGRAM_LIMIT_TB. */
static __always_inline unsigned long lp_histogram_bucket_below_limit(u64 tb)
{
	unsigned long zeros, shift;

	/* __builtin_clzl() returns an int, and widening that would cost an instruction. */
	asm("cntlzd %0,%1" : "=r" (zeros) : "r" (tb | 4));
	shift = 61 - zeros;
	return shift * 4 + (tb >> shift);
}

static __always_inline unsigned long lp_histogram_bucket(u64 tb)
{
	return lp_histogram_bucket_below_limit(min(tb, LP_HISTOGRAM_LIMIT_TB));
}

#endif /* _LPARPROF_HISTOGRAM_H */
