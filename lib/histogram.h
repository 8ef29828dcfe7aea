/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Latency histograms.  Each power of two is cut into four buckets, so no bucket
 * is wider than a quarter of its lower bound; below 8 ticks they are exact.
 */
#ifndef _LPARPROF_HISTOGRAM_H
#define _LPARPROF_HISTOGRAM_H

#include <linux/bitops.h>
#include <linux/kernel.h>

/* The last bucket takes all from here up: nine minutes of a 512 MHz timebase. */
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

	/* The compiler's count is an int, which it would then have to widen. */
	asm("cntlzd %0,%1" : "=r" (zeros) : "r" (tb | 4));
	shift = 61 - zeros;
	return shift * 4 + (tb >> shift);
}

static __always_inline unsigned long lp_histogram_bucket(u64 tb)
{
	return lp_histogram_bucket_below_limit(min(tb, LP_HISTOGRAM_LIMIT_TB));
}

#endif /* _LPARPROF_HISTOGRAM_H */
