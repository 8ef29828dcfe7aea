// SPDX-License-Identifier: GPL-2.0-only
/*
 * Attaches lockprof's hcall probes, for detail=2.
 *
 * Tracing hcalls corrupts the stack on some kernels, and keeps kdump from working unless a
 * crash handler stops it.  hcall_inst checks the one and provides the other.  So we attach
 * only while it is loaded, and keep it loaded meanwhile; lockprof does not need it otherwise.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "lib/bolt.h"
#include "lib/hcall_guard.h"
#include "lib/tracepoint.h"
#include "doings.h"
#include "hcalls.h"
#include "state.h"

static struct lp_probe probes[] = {
	{ .name = "hcall_exit" },
	{ .name = "hcall_entry" },
};

/* See lp_bolted_function().  Not NULL while the probes are attached. */
static func_desc_t *descriptors;
static const char *why_not;

/* Return: NULL, or why it failed. */
static const char *attach(void)
{
	const char *why = "there was no memory for probes on the hcall tracepoints";

	if (!symbol_get(hcall_inst_guards_tracing))
		return "hcall_inst is not loaded";
	descriptors = kcalloc(ARRAY_SIZE(probes), sizeof(*descriptors), GFP_KERNEL | __GFP_NOWARN);
	if (!descriptors)
		goto put;
	if (!lp_bolt(hcall_probe_start, hcall_probe_end)) {
		why = "the probes could not be bolted into the hash table";
		goto free;
	}
	probes[0].func = lp_bolted_function(&descriptors[0], lockprof_hcall_exit);
	probes[1].func = lp_bolted_function(&descriptors[1], lockprof_hcall_entry);
	probes[0].data = lockprof_doings;
	probes[1].data = lockprof_doings;
	if (lp_probes_find(probes, ARRAY_SIZE(probes)) &&
	    !lp_probes_attach(probes, ARRAY_SIZE(probes))) {
		WRITE_ONCE(lockprof_hcalls_since_tb, mftb());
		return NULL;
	}
	lp_unbolt(hcall_probe_start, hcall_probe_end);
free:
	kfree(descriptors);
	descriptors = NULL;
put:
	symbol_put(hcall_inst_guards_tracing);
	return why;
}

static void detach(void)
{
	WRITE_ONCE(lockprof_hcalls_since_tb, U64_MAX);
	lp_probes_detach(probes, ARRAY_SIZE(probes));
	/* Older kernels trace H_CONFER, which a CPU can make while RCU takes it for idle. */
	lp_sync_cpus();
	lp_unbolt(hcall_probe_start, hcall_probe_end);
	kfree(descriptors);
	descriptors = NULL;
	symbol_put(hcall_inst_guards_tracing);
}

/* Call it again whenever a module has been loaded, which may be hcall_inst. */
void lockprof_hcalls_watch(bool wanted)
{
	why_not = wanted && !descriptors ? attach() : NULL;
	if (!wanted && descriptors)
		detach();
}

void lockprof_hcalls_info(struct seq_file *m)
{
	lp_info_source(m, "source.hcalls", why_not);
}
