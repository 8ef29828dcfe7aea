// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rtas table, and the rows of RTAS calls in latency and info.
 */
#include "rtas.h"
#include "rtas_probe.h"
#include "tables.h"

int hcall_show_rtas(struct seq_file *m)
{
	struct lp_sums sums = {};

	for (int i = 0; i <= RTAS_TOKENS; i++) {
		const struct rtas_row *row = &hcall_rtas.rows[i];
		u128 *value;

		if (!atomic64_read_acquire(&row->value[RTAS_CALLS]))
			continue;
		value = lp_sums_at(&sums, i == RTAS_TOKENS, atomic64_read(&row->key) - 1, 0, 0);
		/* Read in the reverse order of writing, so that the extremes cover every call. */
		for (int j = RTAS_VALUES; j--;)
			value[j] = (u64)atomic64_read_acquire(&row->value[j]);
		value[RTAS_MIN_TB] = ~(u64)value[RTAS_MIN_TB];
	}

	for_each_sum(sum, &sums) {
		hcall_put_opcode(m, sum);
		hcall_put_name(m, sum->key[0] ? LP_OTHER : hcall_rtas_name(sum->key[1]),
			       sum->key[1]);
		for (int i = RTAS_CALLS; i < RTAS_VALUES; i++)
			lp_put_known(m, i < RTAS_MIN_TB || sum->value[RTAS_DETAILED_CALLS] ||
				     i == RTAS_DETAILED_CALLS, sum->value[i]);
		lp_end_row(m);
	}
	return lp_sums_free(&sums);
}

static void sum_histogram(struct lp_sums *sums, bool other, u64 token, unsigned int index)
{
	static_assert(sizeof(struct rtas_histogram) == sizeof(struct lp_histogram));
	hcall_sum_histogram(sums, other, token, 0, (const void *)&hcall_rtas.histograms[index]);
}

void hcall_rtas_sum_latency(struct lp_sums *sums)
{
	for (int i = 0; i < RTAS_TOKENS; i++) {
		const struct rtas_row *row = &hcall_rtas.rows[i];
		unsigned int index = atomic_read_acquire(&row->histogram) - 1;

		if (index < RTAS_HISTOGRAMS)
			sum_histogram(sums, false, atomic64_read(&row->key) - 1, index);
	}
	sum_histogram(sums, true, 0, RTAS_HISTOGRAMS);
}

void hcall_rtas_info(struct seq_file *m)
{
	u64 histograms = 0;

	for (int i = 0; i < LP_HISTOGRAM_BUCKETS; i++)
		histograms += atomic64_read(&hcall_rtas.histograms[RTAS_HISTOGRAMS].calls[i]);

	lp_info_source(m, "source.rtas", hcall_rtas_why_not());
	lp_info_u64(m, "limit.rtas_tokens", RTAS_TOKENS);
	lp_info_u64(m, "limit.rtas_histograms", RTAS_HISTOGRAMS);
	lp_info_u64(m, "lost.rtas_in_flight", atomic64_read(&hcall_rtas.lost[RTAS_LOST_IN_FLIGHT]));
	lp_info_u64(m, "lost.rtas_missed", atomic64_read(&hcall_rtas.lost[RTAS_LOST_MISSED]) +
		    hcall_rtas_missed());
	lp_info_u64(m, "lost.rtas_clock", atomic64_read(&hcall_rtas.lost[RTAS_LOST_CLOCK]));
	lp_info_u64(m, "lost.rtas_slowest", atomic64_read(&hcall_rtas.lost[RTAS_LOST_SLOWEST]));
	lp_info_u64(m, "lost.rtas_tokens",
		    atomic64_read(&hcall_rtas.rows[RTAS_TOKENS].value[RTAS_CALLS]));
	lp_info_u64(m, "lost.rtas_histograms", histograms);
}
