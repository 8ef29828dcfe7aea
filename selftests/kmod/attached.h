/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For loads that call a tracepoint's probes themselves, to act what cannot be made
 * to happen.
 */
#ifndef _SELFTESTS_ATTACHED_H
#define _SELFTESTS_ATTACHED_H

#include "lib/tracepoint.h"

/* The probes that are attached to a tracepoint, up to one whose func is NULL. */
static inline const struct tracepoint_func *attached(const struct lp_probe *probe)
{
	static const struct tracepoint_func none;

	return (probe->tp ? rcu_dereference_raw(probe->tp->funcs) : NULL) ?: &none;
}

#endif /* _SELFTESTS_ATTACHED_H */
