// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>

#include "context.h"

/* The hotplug callbacks walk this list under RCU. */
LIST_HEAD(perfmon_contexts);

/* The context of the parameters "events" and "functions". */
struct perfmon_context *perfmon_default;

/* The last line that perfmon_fail() logged. */
char perfmon_error[PERFMON_ERROR_SIZE];

/* The losses of events and regions that have been removed. */
u128 perfmon_past_losses[PERFMON_LOSSES];

/* Incremented when a CPU comes online and when it goes offline, so odd while it is online. */
DEFINE_PER_CPU(unsigned int, perfmon_hotplug_seq);

/* Log why a call fails.  Return: @err. */
int perfmon_fail(int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vscnprintf(perfmon_error, sizeof(perfmon_error), format, args);
	va_end(args);
	pr_err("%s\n", perfmon_error);
	return err;
}

int perfmon_no_memory(const char *what)
{
	return perfmon_fail(-ENOMEM, "out of memory for %s", what);
}

int perfmon_check_name(const char *kind, const char *name)
{
	if (name && *name && strnlen(name, PERFMON_MAX_NAME + 1) <= PERFMON_MAX_NAME)
		return 0;
	return perfmon_fail(-EINVAL, "a %s needs a name of 1 to %d bytes", kind, PERFMON_MAX_NAME);
}

/* Drop the mutex at the end of an exported call, and keep the message if the call failed. */
void perfmon_unlock(struct perfmon_context *ctx, int err)
{
	if (err)
		strscpy(ctx->error, perfmon_error, sizeof(ctx->error));
	mutex_unlock(&lp_mutex);
}

struct call {
	smp_call_func_t func;
	void *data;
};

static void call_masked(void *data)
{
	const struct call *call = data;
	unsigned long flags;

	powerpc_local_irq_pmu_save(flags);
	call->func(call->data);
	powerpc_local_irq_pmu_restore(flags);
}

/* Run @func with even PMU interrupts masked: on CPU @number, or here if that CPU is offline. */
void perfmon_on_cpu(unsigned int number, smp_call_func_t func, void *data)
{
	struct call call = { func, data };

	cpus_read_lock();
	if (smp_call_function_single(number, call_masked, &call, true))
		call_masked(&call);
	cpus_read_unlock();
	cond_resched();
}
