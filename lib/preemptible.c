// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>
#include <asm/ppc-opcode.h>

#include "preemptible.h"

#define LP_TRAMPOLINE (IS_ENABLED(CONFIG_KRETPROBE_ON_RETHOOK) ? \
		       "arch_rethook_trampoline" : "__kretprobe_trampoline")

/* Set @code to the address of @name, unless an earlier call has. */
static int lp_find_code(kprobe_opcode_t **code, const char *name)
{
	/* With no offset the core would move on to the nearest ftrace site. */
	struct kprobe probe = {
		.symbol_name = name,
		.offset = sizeof(**code),
		.flags = KPROBE_FLAG_DISABLED,
	};
	int err;

	if (*code)
		return 0;
	err = register_kprobe(&probe);
	if (err)
		return err == -ENOMEM ? err : -EOPNOTSUPP;
	*code = probe.addr - 1;
	unregister_kprobe(&probe);
	return 0;
}

/* Distributions backport the fix, so only the code itself tells. */
int lp_check_ftrace(void)
{
	static kprobe_opcode_t *start, *end;
	int err;

	if (!IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) || !preempt_model_preemptible())
		return 0;
	err = lp_find_code(&start, "ftrace_regs_caller") ?: lp_find_code(&end, "ftrace_caller");
	for (const kprobe_opcode_t *at = start; !err && at < end; at++)
		if ((*at & 0xffff0000) == PPC_RAW_LD(_R13, _R1, 0))
			err = -EOPNOTSUPP;
	return err;
}

static void lp_never_called(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static int lp_force_trap(struct kprobe *trap, kprobe_opcode_t *addr)
{
	int err;

	*trap = (struct kprobe){
		.addr = addr,
		.post_handler = lp_never_called,
		.flags = KPROBE_FLAG_DISABLED,
	};
	err = register_kprobe(trap);
	if (err)
		trap->addr = NULL;
	return err;
}

static void lp_release_trap(struct kprobe *trap)
{
	if (IS_ENABLED(CONFIG_KRETPROBES) && trap->addr)
		unregister_kprobe(trap);
	trap->addr = NULL;
}

void lp_preemptible_detach(struct lp_preemptible *probe)
{
	lp_kretprobe_detach(&probe->ret);
	lp_release_trap(&probe->entry_trap);
	lp_release_trap(&probe->return_trap);
}

/* -EOPNOTSUPP if this kernel has no kretprobes, or none that are safe. */
int lp_preemptible_attach(struct lp_preemptible *probe, const struct kretprobe *settings)
{
	static kprobe_opcode_t *trampoline;
	struct kprobe *entry = &probe->ret.probe.kp;
	struct kretprobe disabled = *settings;
	int err;

	if (!IS_ENABLED(CONFIG_PREEMPTION) || !IS_ENABLED(CONFIG_KRETPROBES))
		return lp_kretprobe_attach(&probe->ret, settings);

	disabled.kp.flags = KPROBE_FLAG_DISABLED;
	err = lp_check_ftrace() ?: lp_find_code(&trampoline, LP_TRAMPOLINE) ?:
	      lp_kretprobe_attach(&probe->ret, &disabled);
	if (!err && !kprobe_ftrace(entry))
		err = lp_force_trap(&probe->entry_trap, entry->addr);
	err = err ?: lp_force_trap(&probe->return_trap, trampoline) ?: enable_kprobe(entry);
	if (err)
		lp_preemptible_detach(probe);
	return err;
}
