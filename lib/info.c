// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/clock.h>

#include "area.h"
#include "info.h"

struct lp_span lp_span;

u64 lp_span_elapsed_tb(const struct lp_span *span)
{
	/* A migration can set the timebase back. */
	s64 tb = span->running ? mftb() - span->since_tb : 0;

	return span->before_tb + max_t(s64, tb, 0);
}

void lp_span_run(struct lp_span *span, bool running)
{
	span->before_tb = lp_span_elapsed_tb(span);
	span->since_tb = mftb();
	span->running = running;
}

void lp_span_reset(struct lp_span *span)
{
	span->generation++;
	span->before_tb = 0;
	span->since_tb = mftb();
}

void lp_info_u64(struct seq_file *m, const char *key, u128 value)
{
	lp_put_word(m, key);
	lp_put_sum(m, value);
	lp_end_row(m);
}

void lp_info_text(struct seq_file *m, const char *key, const char *text)
{
	lp_put_word(m, key);
	lp_put_text(m, text);
	lp_end_row(m);
}

/* A "source.NAME" row.  @why_not is NULL for a source that works. */
void lp_info_source(struct seq_file *m, const char *key, const char *why_not)
{
	lp_info_text(m, key, why_not ?: "ok");
}

/* The rows that every module's info starts with.  @memory_bytes is what is not in an area. */
void lp_info_common(struct seq_file *m, size_t memory_bytes)
{
	u64 now_tb, now_log_ns;

	local_irq_disable();
	now_tb = mftb();
	now_log_ns = local_clock();
	local_irq_enable();

	lp_info_u64(m, "format", LP_FORMAT);
	lp_info_text(m, "version", LPARPROF_VERSION);
	lp_info_u64(m, "enabled", lp_span.running);
	lp_info_u64(m, "generation", lp_span.generation);
	lp_info_u64(m, "loaded_tb", lp_span.loaded_tb);
	lp_info_u64(m, "tb_hz", ppc_tb_freq);
	lp_info_u64(m, "elapsed_tb", lp_span_elapsed_tb(&lp_span));
	lp_info_u64(m, "memory_bytes", memory_bytes + lp_areas_bytes());
	lp_info_u64(m, "now_tb", now_tb);
	lp_info_u64(m, "now_log_ns", now_log_ns);
}
