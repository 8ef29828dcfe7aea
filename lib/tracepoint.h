/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's tracepoints by name: those that we need are not exported.
 */
#ifndef _LPARPROF_TRACEPOINT_H
#define _LPARPROF_TRACEPOINT_H

#include <linux/tracepoint.h>

/**
 * struct lp_probe - a function to attach to a tracepoint
 * @name: the tracepoint's name
 * @func: takes @data, then the tracepoint's arguments
 * @data: the first argument of @func
 * @tp: the tracepoint, set by lp_probes_find()
 */
struct lp_probe {
	const char *name;
	void *func;
	void *data;
	struct tracepoint *tp;
};

bool lp_probes_find(struct lp_probe *probes, size_t count);
void lp_probes_detach(const struct lp_probe *probes, size_t count);
int lp_probes_attach(const struct lp_probe *probes, size_t count);

#endif /* _LPARPROF_TRACEPOINT_H */
