// SPDX-License-Identifier: GPL-2.0-only
#include <linux/errno.h>
#include <linux/string.h>

#include "tracepoint.h"

static void lp_probe_match(struct tracepoint *tp, void *data)
{
	struct lp_probe *probe = data;

	if (!strcmp(tp->name, probe->name))
		probe->tp = tp;
}

/* Whether this kernel has the tracepoints of all @count probes. */
bool lp_probes_find(struct lp_probe *probes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (IS_ENABLED(CONFIG_TRACEPOINTS))
			for_each_kernel_tracepoint(lp_probe_match, &probes[i]);
		if (!probes[i].tp)
			return false;
	}
	return true;
}

/* Detach, last one first.  On return no CPU is inside any of them. */
void lp_probes_detach(const struct lp_probe *probes, size_t count)
{
	while (IS_ENABLED(CONFIG_TRACEPOINTS) && count--)
		tracepoint_probe_unregister(probes[count].tp, probes[count].func,
					    probes[count].data);
	tracepoint_synchronize_unregister();
}

/* Attach all in order, or none. */
int lp_probes_attach(const struct lp_probe *probes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		int err = -ENODEV;

		if (IS_ENABLED(CONFIG_TRACEPOINTS))
			err = tracepoint_probe_register(probes[i].tp, probes[i].func,
							probes[i].data);
		if (err) {
			lp_probes_detach(probes, i);
			return err;
		}
	}
	return 0;
}
