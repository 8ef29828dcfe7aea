// SPDX-License-Identifier: GPL-2.0-only
/*
 * Puts a region around one function, if that is safe.
 *
 * - A kernel function must have an ftrace site.  The kernel leaves the site out of code that
 *   cannot take a probe, and turns ftrace off on a CPU that is in real mode, is going offline
 *   or is starting the kdump kernel.  A trap or an optimized kprobe would fire regardless.
 *   RHEL 8 forgets to do so in a machine check, so those few functions are refused by name.
 * - On the hash MMU, the guard in bolted.c turns away calls in which we must not fault.
 *   A function that every hash fault calls would lose its calls that way, so it is refused.
 * - A probe needs about 1 KiB of stack, so a call that is short of stack is turned away.
 */
#include <linux/trace_events.h>
#include <linux/vmalloc.h>
#include <asm/hvcall.h>

#include "lib/bolt.h"
#include "bolted.h"
#include "call.h"

/* The traced variant of plpar_hcall9(), the last of the hcall functions, ends within this. */
#define HCALL_BYTES	SZ_1K

#define STACK_RESERVE	(THREAD_SIZE / 4)

/* The parameter "function_calls"; 0 leaves the number to us. */
unsigned int perfmon_function_calls;

static int notrace on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);
	struct perfmon_call *call = (struct perfmon_call *)instance->data;
	struct perfmon_probe *probe;

	if (unlikely(!kretprobe))
		return 1;
	probe = container_of(kretprobe, struct perfmon_probe, ret.ret.probe);
	call->region = probe->region;
	if (likely(regs->gpr[1] % THREAD_SIZE >= STACK_RESERVE && perfmon_call_begin(call)))
		return 0;
	atomic_long_inc(&probe->ret.ret.declined);
	return 1;
}

static int notrace on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	perfmon_call_end((const struct perfmon_call *)instance->data);
	return 0;
}

/*
 * How many calls of one function can be under way, sleeping ones included.  Newer kernels give
 * each possible CPU a pointer for every one of them, hence the upper bound.
 */
unsigned int perfmon_probe_max_calls(void)
{
	return perfmon_function_calls ?: min(1024 + 4 * num_present_cpus(), 4096U);
}

/* Why no function can be probed at the moment, or NULL. */
const char *perfmon_probes_why_not(void)
{
	if (!radix_enabled() && !lp_faults_make_hcalls())
		return "on the hash MMU, probes are safe only in an LPAR";
	if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) && !IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) &&
	    preempt_model_preemptible())
		return "this kernel's kprobes can crash it under preemption";
	return lp_kprobes_why_not();
}

const char *perfmon_probes_method(void)
{
	if (!IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
		return "traps, in modules only: this kernel has no kprobes on ftrace";
	if (IS_ENABLED(CONFIG_PREEMPTION))
		return "traps at ftrace sites, since this kernel can preempt";
	return "kprobes at ftrace sites";
}

static int refuse(const struct perfmon_probe *probe, int err, const char *why)
{
	return perfmon_fail(err, "function \"%s\": %s", probe->region->name, why);
}

static int explain(const struct perfmon_probe *probe, int err)
{
	switch (err) {
	case -ENOENT:
		/* This is no error for a function that is waiting for its module to return. */
		if (probe->checked)
			return err;
		return refuse(probe, err,
			      "no such function; it may be inlined, or its module not loaded");
	case -ENOMEM:
		return refuse(probe, err, "out of memory");
	case -EADDRNOTAVAIL:
		return refuse(probe, err,
			      "more than one function has that name; try module:name");
	case -EBUSY:
		return refuse(probe, err, LP_FTRACE_IS_OFF);
	case -EDEADLK:
		return refuse(probe, err,
			      "it runs during hash faults, where a probe could hang the machine");
	default:
		return refuse(probe, err, "the kernel does not allow a probe there");
	}
}

/* Only the kernel can count the symbols of a name, so make a disabled trace event and delete it. */
static int ask_kprobe_events(const char *name)
{
	static const char event[] = "lparprof_check";
	struct dynevent_cmd command;
	char text[256];
	int err;

	if (!IS_ENABLED(CONFIG_KPROBE_EVENTS))
		return 0;
	kprobe_event_cmd_init(&command, text, sizeof(text));
	err = kretprobe_event_gen_cmd_start(&command, event, name) ?:
	      kretprobe_event_gen_cmd_end(&command);
	/* Deleting needs memory too.  An event that stays even so goes with the next check's. */
	if ((!err || err == -EEXIST) && kprobe_event_delete(event) == -ENOMEM)
		kprobe_event_delete(event);
	/*
	 * The function has passed register_kretprobe(), so -EINVAL is how most kernels say that
	 * its name is ambiguous.  Other errors are about tracefs, which we do not need.
	 */
	if (err == -EINVAL || err == -EADDRNOTAVAIL)
		return -EADDRNOTAVAIL;
	return err == -ENOMEM ? err : 0;
}

/* What a machine check runs before it turns the MMU on.  RHEL 8 leaves ftrace on for it. */
static const char *const machine_check_functions[] = {
	"machine_check_early", "hv_nmi_check_nonrecoverable", "pseries_machine_check_realmode",
	"fwnmi_get_errinfo", "mce_handle_error", "get_pseries_errorlog", "mce_handle_err_realmode",
	"flush_and_reload_slb",
};

static const char *why_unsafe(struct kprobe *kprobe)
{
	unsigned long address = (unsigned long)kprobe->addr;

	for (size_t i = 0; i < ARRAY_SIZE(machine_check_functions); i++)
		if (str_has_prefix(kprobe->symbol_name, machine_check_functions[i]))
			return "it runs in a machine check with the MMU off";
	if (kprobe_ftrace(kprobe))
		return NULL;
	if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
		return "it is a notrace function, where a probe can crash the kernel";
	/* Module code does not run with the MMU off, nor on the way into an interrupt. */
	if (is_vmalloc_addr(kprobe->addr) && !within_module_core(address, THIS_MODULE))
		return NULL;
	return "without CONFIG_KPROBES_ON_FTRACE, only other modules' functions are safe to probe";
}

static void add_guard(struct perfmon_probe *probe)
{
	struct kprobe *kprobe = &probe->ret.ret.probe.kp;

	probe->hcall_text[0] = ppc_function_entry(plpar_hcall_norets);
	probe->hcall_text[1] = ppc_function_entry(plpar_hcall9) + HCALL_BYTES;
#ifdef LP_OWN_FTRACE_OPS
	if (kprobe_ftrace(kprobe)) {
		probe->ftrace_handler = probe->ret.ops.func;
		probe->ret.ops.func = perfmon_guard_ftrace;
		return;
	}
#endif
	probe->kprobe_handler = kprobe->pre_handler;
	kprobe->pre_handler = perfmon_guard_kprobe;
}

/* Cause a hash fault, and see whether the guard meets the function in it. */
static int try_hash_fault(struct perfmon_probe *probe)
{
	char *untouched = vmalloc(PAGE_SIZE);

	if (!untouched)
		return -ENOMEM;
	local_irq_disable();
	WRITE_ONCE(probe->faulter, current);
	WRITE_ONCE(*untouched, 0);
	WRITE_ONCE(probe->faulter, NULL);
	local_irq_enable();
	vfree(untouched);
	return probe->hit ? -EDEADLK : 0;
}

static int enable(struct perfmon_probe *probe)
{
	bool hash = lp_faults_make_hcalls();

	if (hash)
		add_guard(probe);
	if (probe->checked)
		return lp_preemptible_enable(&probe->ret);
	return ask_kprobe_events(probe->region->name) ?: lp_preemptible_enable(&probe->ret) ?:
	       hash ? try_hash_fault(probe) : 0;
}

/* Return: 0 or a logged errno; -ENOENT is logged only the first time. */
int perfmon_probe_attach(struct perfmon_probe *probe)
{
	const struct kretprobe settings = {
		.kp.symbol_name = probe->region->name,
		.entry_handler = on_entry,
		.handler = on_return,
		.data_size = sizeof(struct perfmon_call),
		.maxactive = probe->region->always ? 1 : perfmon_probe_max_calls(),
	};
	int err = lp_preemptible_register(&probe->ret, &settings);
	const char *why = NULL;

	/* Only perfmon's own calibration function has ->always set, and it needs no checks. */
	if (!err && !probe->region->always)
		why = why_unsafe(&probe->ret.ret.probe.kp);
	if (!err && !why)
		err = enable(probe);
	if (!err && !why) {
		probe->checked = true;
		return 0;
	}
	lp_preemptible_detach(&probe->ret);
	return why ? refuse(probe, -EINVAL, why) : explain(probe, err);
}
