// SPDX-License-Identifier: GPL-2.0-only
/*
 * Attaches the hcall probes, if that is safe on this kernel.
 */
#include <linux/smp.h>
#include <asm/hvcall.h>
#include <asm/irq_regs.h>

#include "lib/tracepoint.h"
#include "attach.h"
#include "probe.h"
#include "stack_bug.h"

/* No hypervisor implements this opcode, so a call has no effect. */
#define H_UNASSIGNED 0

/* The probes record nothing until both are attached, so either can be attached first. */
static struct lp_probe probes[] = {
	{ .name = "hcall_exit" },
	{ .name = "hcall_entry" },
};

static const char *no_callers;

/* Whether @args is where the probes expect it, in a call from check_stack(). */
static __always_inline bool args_lead_here(const unsigned long *args, unsigned long first_arg,
					   unsigned long function)
{
	const unsigned long *frame = hcall_caller_frame(args);

	return (unsigned long)frame == current_stack_pointer && args[0] == first_arg &&
	       frame[STACK_FRAME_LR_SAVE] - function < SZ_2K;
}

/*
 * The probes find a call's origin through the layout of plpar_hcall*()'s stack,
 * which no header promises.  Try both layouts while recording is paused.
 */
static noinline bool check_stack(void)
{
	const unsigned long here = ppc_function_entry(check_stack);
	unsigned long results[PLPAR_HCALL_BUFSIZE];
	const struct hcall_cpu *state;
	bool known;

	local_irq_disable();
	state = hcall_cpu(smp_processor_id());
	plpar_hcall_norets(H_UNASSIGNED, 1UL);
	known = args_lead_here(READ_ONCE(state->paused_args), 1, here);
	plpar_hcall(H_UNASSIGNED, results, 2UL);
	known &= args_lead_here(READ_ONCE(state->paused_args), 2, here);
	local_irq_enable();
	return known;
}

int hcall_attach(void)
{
	bool known = false;
	int err;

	if (!lp_bolt(hcall_probe_start, hcall_probe_end)) {
		pr_err("cannot bolt the probes into the hash table\n");
		return -EBUSY;
	}
	err = lp_probes_attach(probes, ARRAY_SIZE(probes));
	if (err) {
		pr_err("cannot attach to the hcall tracepoints: %pe\n", ERR_PTR(err));
		lp_unbolt(hcall_probe_start, hcall_probe_end);
		return err;
	}

	/* Retry, since the hcall of a hash fault can overwrite paused_args before we read it. */
	for (int attempt = 0; attempt < 8 && !known; attempt++)
		known = check_stack();
	no_callers = known ? NULL : "this kernel's hcall stack frames have an unknown layout";
	hcall_shared->stack_known = known;
	return 0;
}

void hcall_detach(void)
{
	lp_probes_detach(probes, ARRAY_SIZE(probes));
	/*
	 * Older kernels trace H_CONFER, which a CPU can make while RCU takes it for idle.
	 * The probes run with interrupts off, so an IPI waits for those calls too.
	 */
	lp_sync_cpus();
	lp_unbolt(hcall_probe_start, hcall_probe_end);
}

/* The other CPUs have stopped, perhaps holding any lock.  See crash.c. */
void hcall_detach_in_crash(void)
{
	for (int i = 0; i < ARRAY_SIZE(probes); i++)
		if (rcu_replace_pointer(probes[i].tp->funcs, NULL, true))
			lp_tracepoint_unregfunc(probes[i].tp);
}

void hcall_attach_info(struct seq_file *m)
{
	lp_info_text(m, "check.tracing",
		     hcall_stack_bug() ?: "tracing hcalls keeps the stack whole");
	lp_info_text(m, "check.bolting", lp_faults_make_hcalls() ?
		     "hash MMU: code that must not fault is bolted" :
		     "not needed: no fault makes an hcall");
	lp_info_source(m, "source.hcall", NULL);
	lp_info_source(m, "source.callers", no_callers);
}

int hcall_attach_init(bool force)
{
	if (!lp_probes_find(probes, ARRAY_SIZE(probes))) {
		pr_err("this kernel has no hcall tracepoints; it needs CONFIG_TRACEPOINTS\n");
		return -ENODEV;
	}
	if (hcall_stack_bug() && !force) {
		pr_err("%s; force=1 loads all the same\n", hcall_stack_bug());
		return -EOPNOTSUPP;
	}
	/* The kernel's tracing code uses static per-CPU variables, mapped like __irq_regs. */
	if (!radix_enabled() && is_vmalloc_addr(raw_cpu_ptr(&__irq_regs))) {
		pr_err("per-CPU data can fault on this kernel, so tracing hcalls could hang it; boot without percpu_alloc=page\n");
		return -EOPNOTSUPP;
	}

	probes[0].func = hcall_has_purr ? hcall_probe_exit : hcall_probe_exit_no_purr;
	probes[1].func = hcall_has_purr ? hcall_probe_entry : hcall_probe_entry_no_purr;
	for (int i = 0; i < ARRAY_SIZE(probes); i++) {
		probes[i].func = lp_bolted_function(&hcall_shared->descriptors[i], probes[i].func);
		probes[i].data = hcall_states.memory;
	}
	return 0;
}
