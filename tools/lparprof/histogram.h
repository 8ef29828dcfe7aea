/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LPARPROF_HISTOGRAM_H
#define LPARPROF_HISTOGRAM_H

#include "table.h"

/* @buckets have the columns "from_tb to_tb calls", and rise. */
struct value histogram_percentile(struct rows buckets, unsigned int percent, struct value min_tb,
				  struct value max_tb);
u64 histogram_calls_below(struct rows buckets, u64 limit_tb);

#endif
