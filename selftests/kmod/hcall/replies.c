// SPDX-License-Identifier: GPL-2.0-only
/*
 * A hypervisor that gives modules no more than LoPAR promises, and that refuses calls
 * which QEMU never does.  Probes on the hcall tracepoints doctor the replies.  The kernel
 * reads an hcall's arguments back from the stack after its tracepoint, so a probe can also
 * swap the opcode for one that does not exist.  They must not fault, like hcall_inst's.
 */
#include <linux/slab.h>

#include "load.h"
#include "probe.h"

LP_BOLTED_SECTION(replies);
#define __bolted __section(".replies.text")

/* A page number that lies beyond the guest's memory, as a real one may. */
#define ELSEWHERE	BIT(44)
/* One that H_ENTER would accept. */
#define ANOTHER_PAGE	BIT(24)
#define FIRMWARE_LOCKS	0x60

struct manner {
	unsigned long modules_start;
	s64 strictness;
	unsigned long refused_opcode;
	s64 refusals;
	func_desc_t descriptors[HCALL_TRACEPOINTS];
	unsigned long read_flags[];	/* of each CPU's H_READ in flight, or ~0 */
};

static __bolted void on_entry(struct manner *manner, unsigned long opcode, unsigned long *args)
{
	bool of_module = hcall_caller_frame(args)[STACK_FRAME_LR_SAVE] >= manner->modules_start;

	if (opcode == H_READ)
		manner->read_flags[local_paca->paca_index] = of_module ? args[0] : ~0UL;
	if (!of_module || opcode != manner->refused_opcode || manner->refusals <= 0)
		return;
	manner->refusals--;
	/* plpar_hcall() has its buffer in between. */
	args[args[-1] == opcode ? -1 : -2] = 0;
}

static __bolted void on_exit(struct manner *manner, unsigned long opcode, long rc,
			     unsigned long *results)
{
	unsigned long flags = manner->read_flags[local_paca->paca_index];

	if (opcode != H_READ || flags & H_READ_4 || !manner->strictness)
		return;
	if (!(flags & H_R_XLATE) || !(results[0] & HPTE_V_VALID))
		results[1] |= ELSEWHERE;
	if (manner->strictness > 1)
		results[1] ^= ANOTHER_PAGE;
	results[0] |= FIRMWARE_LOCKS;
}

static struct lp_probe probes[HCALL_TRACEPOINTS];
static struct manner *manner;

static int attach(void)
{
	if (manner)
		return 0;
	manner = kzalloc(struct_size(manner, read_flags, nr_cpu_ids), GFP_KERNEL);
	if (!manner)
		return -ENOMEM;
	manner->modules_start = VMALLOC_START;
	for (int i = 0; i < HCALL_TRACEPOINTS; i++) {
		void *func = i == HCALL_ENTRY ? (void *)on_entry : (void *)on_exit;

		probes[i] = hcall_tracepoints[i];
		probes[i].func = lp_bolted_function(&manner->descriptors[i], func);
		probes[i].data = manner;
	}
	if (!lp_bolt(replies_start, replies_end))
		return -EBUSY;
	return lp_probes_attach(probes, HCALL_TRACEPOINTS);
}

bool is_replies_probe(const struct tracepoint_func *func)
{
	return manner && func->data == manner;
}

void replies_exit(void)
{
	if (!manner)
		return;
	lp_probes_detach(probes, HCALL_TRACEPOINTS);
	lp_unbolt(replies_start, replies_end);
	kfree(manner);
}

/* strict LEVEL: 1 gives what LoPAR promises and no more; 2 also a wrong page for H_R_XLATE. */
s64 do_strict(const s64 *arg)
{
	int err = attach();

	if (!err)
		manner->strictness = arg[0];
	return err;
}

/* refuse KIND COUNT: the next calls from modules of H_READ (0), H_ENTER, H_PAGE_INIT, H_REMOVE. */
s64 do_refuse(const s64 *arg)
{
	static const unsigned long opcodes[] = { H_READ, H_ENTER, H_PAGE_INIT, H_REMOVE };
	int err = (u64)arg[0] < ARRAY_SIZE(opcodes) ? attach() : -EINVAL;

	if (err)
		return err;
	manner->refused_opcode = opcodes[arg[0]];
	manner->refusals = arg[1];
	return 0;
}

/* relent: refuse no more.  The result is how many refusals were left. */
s64 do_relent(const s64 *arg)
{
	return manner ? xchg(&manner->refusals, 0) : 0;
}
