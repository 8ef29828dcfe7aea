// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <asm/ppc-opcode.h>

#include "kretprobe.h"

/*
 * The kernel does not export whether kprobes are switched off, nor whether one is running
 * on this CPU.  So each module has a kprobe on a function of its own, and calls that.
 */
struct trap_call {
	struct kprobe *probe;
	struct pt_regs *regs;
	bool ran;
};

static struct kprobe *trap;
static unsigned int trap_users;

static noinline notrace void lp_trap(struct trap_call *call)
{
	barrier_data(call);
}

static notrace int on_trap(struct kprobe *unused, struct pt_regs *regs)
{
	struct trap_call *call = (struct trap_call *)regs->gpr[3];

	call->ran = true;
	if (call->probe)
		call->probe->pre_handler(call->probe, call->regs);
	return 0;
}

static int register_trap(void)
{
	int err;

	trap = kzalloc(sizeof(*trap), GFP_KERNEL | __GFP_NOWARN);
	if (!trap)
		return -ENOMEM;
	trap->addr = (kprobe_opcode_t *)ppc_function_entry(lp_trap);
	trap->pre_handler = on_trap;
	err = register_kprobe(trap);
	if (err)
		kfree(trap);
	return err;
}

/* Hold the kprobe that the next three functions need.  Return: 0 or an errno. */
int lp_kprobes_get(void)
{
	int err = !IS_ENABLED(CONFIG_KRETPROBES) ? -EOPNOTSUPP : trap_users ? 0 : register_trap();

	trap_users += !err;
	return err;
}

void lp_kprobes_put(void)
{
	if (IS_ENABLED(CONFIG_KRETPROBES) && !--trap_users) {
		unregister_kprobe(trap);
		kfree(trap);
	}
}

/*
 * Run the pre_handler of @probe, if that is not NULL, as the kprobes core would.  Any context.
 * Return: false if the core would not, because kprobes are off or one is running here.
 */
notrace bool lp_run_as_kprobe(struct kprobe *probe, struct pt_regs *regs)
{
	struct trap_call call = { probe, regs };
	void (*function)(struct trap_call *call) = lp_trap;

	/* Keep the compiler from calling a copy of the function, which would have no kprobe. */
	OPTIMIZER_HIDE_VAR(function);
	function(&call);
	return call.ran;
}

/* Why no kprobe works at the moment, or NULL. */
const char *lp_kprobes_why_not(void)
{
	if (!trap_users)
		return "this kernel has no kprobes";
	if (!lp_run_as_kprobe(NULL, NULL))
		return "kprobes are switched off: kprobes/enabled in debugfs is 0";
	return NULL;
}

/*
 * An optimized kprobe saves the MSR before its handler and restores it afterwards.  If the
 * handler masked PMU interrupts and one came, the kernel has marked it pending and cleared
 * MSR[EE].  Setting that bit again would deliver it as an NMI while it is still marked
 * pending, at which interrupt_nmi_exit_prepare() warns.
 *
 * If the probed code has interrupts enabled, the kernel replays the pending one on the way
 * back to it, and the bit must stay set.
 */
static __always_inline void keep_hard_disabled(struct pt_regs *regs)
{
	if (unlikely(READ_ONCE(local_paca->irq_happened) & PACA_IRQ_PMI) &&
	    regs->softe & IRQS_DISABLED)
		regs->msr &= ~MSR_EE;
}

/* get_kretprobe() gives NULL if another CPU has just unregistered the probe. */
static notrace int on_entry(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *probe = get_kretprobe(call);
	int skip = 1;

	if (probe)
		skip = container_of(probe, struct lp_kretprobe, probe)->entry_handler(call, regs);
	keep_hard_disabled(regs);
	return skip;
}

static notrace int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *probe = get_kretprobe(call);

	if (probe)
		container_of(probe, struct lp_kretprobe, probe)->handler(call, regs);
	keep_hard_disabled(regs);
	return 0;
}

/*
 * Arming and disarming a kprobe while ftrace is off leaves stale flags on its site.  The
 * kernel later warns of those and shuts ftrace down for good.  Only the sysctl tells.
 */
static bool ftrace_is_off(void)
{
	struct file *file = filp_open("/proc/sys/kernel/ftrace_enabled", O_RDONLY, 0);
	loff_t position = 0;
	char value = 0;

	if (IS_ERR(file))
		return false;
	kernel_read(file, &value, 1, &position);
	filp_close(file, NULL);
	return value == '0';
}

/*
 * Attach the probe but leave it disabled.  The core needs a fresh copy of @settings each time.
 * Return: 0 or an errno; -EBUSY if ftrace is switched off.
 */
int lp_kretprobe_register(struct lp_kretprobe *ret, const struct kretprobe *settings)
{
	int err = ftrace_is_off() ? -EBUSY : lp_kprobes_get();

	if (err)
		return err;
	lp_kretprobe_missed(ret);
	ret->nmissed = 0;
	ret->entry_handler = settings->entry_handler;
	ret->handler = settings->handler;
	ret->probe = *settings;
	ret->probe.handler = on_return;
	ret->probe.kp.flags = KPROBE_FLAG_DISABLED;
	err = register_kretprobe(&ret->probe);
	ret->attached = !err;
	if (err)
		lp_kprobes_put();
	else if (!kprobe_ftrace(&ret->probe.kp))
		ret->probe.entry_handler = on_entry;
	return err;
}

/* For a function that runs with preemption disabled; preemptible.h is for the others. */
int lp_kretprobe_attach(struct lp_kretprobe *ret, const struct kretprobe *settings)
{
	int err = lp_kretprobe_register(ret, settings) ?: enable_kprobe(&ret->probe.kp);

	if (err)
		lp_kretprobe_detach(ret);
	return err;
}

void lp_kretprobe_detach(struct lp_kretprobe *ret)
{
	if (!IS_ENABLED(CONFIG_KRETPROBES) || !ret->attached)
		return;
	unregister_kretprobe(&ret->probe);
	lp_kprobes_put();
	ret->attached = false;
}

/* The calls that the handlers did not get, over all attachments. */
u64 lp_kretprobe_missed(struct lp_kretprobe *ret)
{
	u32 nmissed = READ_ONCE(ret->probe.nmissed) + READ_ONCE(ret->probe.kp.nmissed);
	s32 more = nmissed - ret->nmissed;

	/* The core's increments race with each other, so its count can step back a little. */
	if (more > 0 || more < -SZ_1M) {
		ret->missed += (u32)more;
		ret->nmissed = nmissed;
	}
	return ret->missed + atomic_long_read(&ret->declined);
}

/* Why an attached probe sees no calls at the moment, or NULL. */
const char *lp_kretprobe_why_not(const struct lp_kretprobe *ret)
{
	const char *why = ret->attached ? lp_kprobes_why_not() : NULL;
	u32 site;

	if (!why && ret->attached && ret->probe.kp.flags & KPROBE_FLAG_FTRACE &&
	    !get_kernel_nofault(site, (u32 *)ret->probe.kp.addr) && site == PPC_RAW_NOP())
		return LP_FTRACE_IS_OFF;
	return why;
}

/* What the kprobes core has allocated for the calls in progress. */
size_t lp_kretprobe_bytes(const struct lp_kretprobe *ret)
{
	if (!ret->attached)
		return 0;
	return lp_kretprobe_pool_bytes(ret->probe.maxactive,
				       sizeof(struct kretprobe_instance) + ret->probe.data_size);
}
