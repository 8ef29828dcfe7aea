// SPDX-License-Identifier: GPL-2.0-only
/*
 * Real RTAS calls, whose status and duration a probe of our own can doctor on
 * the way out.  That probe has to run first: load this before hcall_inst.
 */
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <asm/rtas.h>

#include "load.h"

static struct task_struct *doctored;
static s32 wanted_status;
static unsigned int wanted_ms;

static bool doctor(void)
{
	if (READ_ONCE(doctored) != current || !in_task())
		return false;
	mdelay(wanted_ms);
	return wanted_status;
}

static void on_output(void *unused, struct rtas_args *args, const char *name)
{
	if (doctor())
		args->args[be32_to_cpu(args->nargs)] = cpu_to_be32(wanted_status);
}

static int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	if (doctor())
		regs_set_return_value(regs, wanted_status);
	return 0;
}

static struct lp_probe output = { .name = "rtas_output", .func = on_output };
static struct lp_probe input = { .name = "rtas_input" };
static struct kretprobe kretprobe = { .kp.symbol_name = "rtas_call", .handler = on_return };

int rtas_load_init(void)
{
	if (lp_probes_find(&input, 1) && lp_probes_find(&output, 1))
		return lp_probes_attach(&output, 1);
	return register_kretprobe(&kretprobe);
}

void rtas_load_exit(void)
{
	if (output.tp)
		lp_probes_detach(&output, 1);
	else
		unregister_kretprobe(&kretprobe);
}

/* rtas COUNT STATUS MILLISECONDS: get-time-of-day. */
s64 do_rtas(const s64 *arg)
{
	int results[8];
	s64 i;

	wanted_status = arg[1];
	wanted_ms = arg[2];
	WRITE_ONCE(doctored, current);
	for (i = 0; i < arg[0] && keep_going(); i++)
		rtas_call(rtas_token("get-time-of-day"), 0, 8, results);
	WRITE_ONCE(doctored, NULL);
	return i;
}

static void fire(const struct lp_probe *probe, struct rtas_args *args)
{
	for (const struct tracepoint_func *f = attached(probe); f->func; f++)
		((void (*)(void *, struct rtas_args *, const char *))f->func)(f->data, args, "");
}

/*
 * rtas_token TOKEN COUNT [UNSEEN]: one call to each of COUNT tokens that firmware lacks.
 * A kernel with the tracepoints would oops on that, so there it is only acted, and
 * with UNSEEN only its end is.
 */
s64 do_rtas_token(const s64 *arg)
{
	for (s64 i = 0; i < arg[1]; i++) {
		struct rtas_args args = {
			.token = cpu_to_be32(arg[0] + i),
			.nret = cpu_to_be32(1),
			.args = { cpu_to_be32(-3) },
		};

		if (!output.tp) {
			rtas_call(arg[0] + i, 0, 1, NULL);
			continue;
		}
		local_irq_disable();
		if (!arg[2])
			fire(&input, &args);
		fire(&output, &args);
		local_irq_enable();
	}
	return 0;
}
