// SPDX-License-Identifier: GPL-2.0-only
#include "kretprobe.h"

/* Calls that the kprobes core did not show to the handlers, ever. */
u64 lp_kretprobe_missed(const struct lp_kretprobe *ret)
{
	return ret->missed_before + (unsigned int)READ_ONCE(ret->probe.nmissed) +
	       READ_ONCE(ret->probe.kp.nmissed);
}

/* The core wants a probe that is as good as new, so @settings are copied each time. */
int lp_kretprobe_attach(struct lp_kretprobe *ret, const struct kretprobe *settings)
{
	int err;

	ret->missed_before = lp_kretprobe_missed(ret);
	ret->probe = *settings;
	err = IS_ENABLED(CONFIG_KRETPROBES) ? register_kretprobe(&ret->probe) : -EOPNOTSUPP;
	ret->attached = !err;
	return err;
}

void lp_kretprobe_detach(struct lp_kretprobe *ret)
{
	if (IS_ENABLED(CONFIG_KRETPROBES) && ret->attached)
		unregister_kretprobe(&ret->probe);
	ret->attached = false;
}
