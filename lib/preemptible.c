// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>

#include "preemptible.h"

#ifdef LP_OWN_FTRACE_OPS

/* On powerpc a struct ftrace_regs is a struct pt_regs with the arguments, r1 and LR filled in. */
static notrace void on_ftrace(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			      struct ftrace_regs *regs)
{
	struct lp_kretprobe *ret = &container_of(ops, struct lp_preemptible, ops)->ret;

	if (!lp_run_as_kprobe(&ret->probe.kp, (struct pt_regs *)regs))
		atomic_long_inc(&ret->declined);
}

static void init_ops(struct lp_preemptible *probe)
{
	probe->ops = (struct ftrace_ops){ .func = on_ftrace, .flags = FTRACE_OPS_FL_RECURSION };
}

static int enable_at_ftrace_site(struct lp_preemptible *probe)
{
	return ftrace_set_filter_ip(&probe->ops, (unsigned long)probe->ret.probe.kp.addr, 0, 0) ?:
	       register_ftrace_function(&probe->ops);
}

static void release_ops(struct lp_preemptible *probe)
{
	if (probe->ops.flags & FTRACE_OPS_FL_ENABLED)
		unregister_ftrace_function(&probe->ops);
	if (probe->ops.func)
		ftrace_free_filter(&probe->ops);
	probe->ops.func = NULL;
}

#else

static void init_ops(struct lp_preemptible *probe) { }
static void release_ops(struct lp_preemptible *probe) { }

static int enable_at_ftrace_site(struct lp_preemptible *probe)
{
	return preempt_model_preemptible() ? -EOPNOTSUPP : enable_kprobe(&probe->ret.probe.kp);
}

#endif

static void never_called(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static int force_trap(struct kprobe *trap, kprobe_opcode_t *addr)
{
	int err;

	*trap = (struct kprobe){
		.addr = addr,
		.post_handler = never_called,
		.flags = KPROBE_FLAG_DISABLED,
	};
	err = register_kprobe(trap);
	if (err)
		trap->addr = NULL;
	return err;
}

static void release_trap(struct kprobe *trap)
{
	if (IS_ENABLED(CONFIG_KRETPROBES) && trap->addr)
		unregister_kprobe(trap);
	trap->addr = NULL;
}

/* Calls that are asleep outlive their probe, so this stays until the module goes. */
static struct kprobe return_trap;

static int force_return_trap(void)
{
	kprobe_opcode_t *trampoline;
	/* With no offset, the core would move on to the nearest ftrace site. */
	struct kprobe finder = {
		.symbol_name = LP_KRETPROBE_TRAMPOLINE,
		.offset = sizeof(*trampoline),
		.flags = KPROBE_FLAG_DISABLED,
	};
	int err;

	if (return_trap.addr)
		return 0;
	err = register_kprobe(&finder);
	if (err)
		return err == -ENOMEM ? err : -EOPNOTSUPP;
	trampoline = finder.addr - 1;
	unregister_kprobe(&finder);
	return force_trap(&return_trap, trampoline);
}

/* The first half of lp_preemptible_attach(): the probe has its address, and is disabled. */
int lp_preemptible_register(struct lp_preemptible *probe, const struct kretprobe *settings)
{
	init_ops(probe);
	return lp_kretprobe_register(&probe->ret, settings);
}

/* The second half.  If it fails, the caller detaches the probe. */
int lp_preemptible_enable(struct lp_preemptible *probe)
{
	struct kprobe *entry = &probe->ret.probe.kp;
	int err;

	if (!IS_ENABLED(CONFIG_PREEMPTION))
		return enable_kprobe(entry);
	err = force_return_trap();
	if (kprobe_ftrace(entry))
		return err ?: enable_at_ftrace_site(probe);
	return err ?: force_trap(&probe->entry_trap, entry->addr) ?: enable_kprobe(entry);
}

/* Return: 0 or an errno; -EOPNOTSUPP if this kernel has no kretprobes, or no safe ones. */
int lp_preemptible_attach(struct lp_preemptible *probe, const struct kretprobe *settings)
{
	int err = lp_preemptible_register(probe, settings) ?: lp_preemptible_enable(probe);

	if (err)
		lp_preemptible_detach(probe);
	return err;
}

void lp_preemptible_detach(struct lp_preemptible *probe)
{
	release_ops(probe);
	lp_kretprobe_detach(&probe->ret);
	release_trap(&probe->entry_trap);
}

/* No probe is attached any more. */
void lp_preemptible_exit(void)
{
	release_trap(&return_trap);
}
