// SPDX-License-Identifier: GPL-2.0-only
/*
 * A hypervisor that refuses calls which QEMU never does.  The kernel reads an hcall's
 * arguments back from the stack after its tracepoint, so a probe can swap the opcode for
 * one that does not exist.  That probe must not fault, any more than hcall_inst's.
 */
#include <linux/slab.h>

#include "lib/bolt.h"
#include "load.h"

LP_BOLTED_SECTION(refusal);

struct refusal {
	unsigned long opcode, flags;
	s64 left;
};

/* With these flags, only our modules make them. */
static const struct refusal kinds[] = {
	{ H_READ, 0 },
	{ H_ENTER, H_EXACT },
	{ H_PAGE_INIT, H_COPY_PAGE | H_ICACHE_SYNCHRONIZE | H_ICACHE_INVALIDATE },
};

static __section(".refusal.text") void on_entry(void *data, unsigned long opcode,
						unsigned long *args)
{
	struct refusal *refusal = data;

	if (opcode != refusal->opcode || args[0] != refusal->flags || refusal->left <= 0)
		return;
	refusal->left--;
	/* plpar_hcall() has its buffer in between. */
	args[args[-1] == opcode ? -1 : -2] = 0;
}

static struct lp_probe probe = { .func = on_entry };

/* relent: refuse no more.  The result is how many refusals were left. */
s64 do_relent(const s64 *arg)
{
	struct refusal *refusal = probe.data;
	s64 left;

	if (!refusal)
		return 0;
	lp_probes_detach(&probe, 1);
	lp_unbolt(refusal_start, refusal_end);
	left = refusal->left;
	kfree(refusal);
	probe.data = NULL;
	return left;
}

/* refuse KIND COUNT: 0 reading the hash table, 1 entering into it, 2 copying a page. */
s64 do_refuse(const s64 *arg)
{
	struct refusal *refusal;

	if ((u64)arg[0] >= ARRAY_SIZE(kinds) || probe.data)
		return -EINVAL;
	refusal = kmemdup(&kinds[arg[0]], sizeof(*refusal), GFP_KERNEL);
	if (!refusal)
		return -ENOMEM;
	refusal->left = arg[1];
	probe.tp = hcall_tracepoints[HCALL_ENTRY].tp;
	probe.data = refusal;
	if (lp_bolt(refusal_start, refusal_end) && !lp_probes_attach(&probe, 1))
		return 0;
	do_relent(NULL);
	return -EBUSY;
}
