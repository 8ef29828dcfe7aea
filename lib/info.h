/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The span of time that a module's figures cover, and its "info" table.
 */
#ifndef _LPARPROF_INFO_H
#define _LPARPROF_INFO_H

#include <asm/time.h>
#include <lparprof/config.h>

#include "table.h"

#define LP_FORMAT	1
#define LP_INFO_COLUMNS	"key value"

/**
 * struct lp_span - a stopwatch, protected by lp_mutex
 * @running: whether figures are being collected
 * @generation: how often they were reset
 * @loaded_tb: when the module was loaded; a reader that sees it change knows
 *	that the figures started again
 * @since_tb: when @running became true
 * @before_tb: the time collected before that
 */
struct lp_span {
	bool running;
	u64 generation;
	u64 loaded_tb;
	u64 since_tb;
	u64 before_tb;
};

/* Runs while the module counts. */
extern struct lp_span lp_span;

u64 lp_span_elapsed_tb(const struct lp_span *span);
void lp_span_run(struct lp_span *span, bool running);
void lp_span_reset(struct lp_span *span);
void lp_info_u64(struct seq_file *m, const char *key, u128 value);
void lp_info_text(struct seq_file *m, const char *key, const char *text);
void lp_info_source(struct seq_file *m, const char *key, const char *why_not);
void lp_info_common(struct seq_file *m, size_t memory_bytes);

#endif /* _LPARPROF_INFO_H */
