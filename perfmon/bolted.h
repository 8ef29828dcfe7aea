/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _PERFMON_BOLTED_H
#define _PERFMON_BOLTED_H

#include "probe.h"
#include "sampler.h"

extern const char perfmon_bolted_start[], perfmon_bolted_end[];
void perfmon_overflow(struct perf_event *perf, struct perf_sample_data *data, struct pt_regs *regs);
int perfmon_guard_kprobe(struct kprobe *kprobe, struct pt_regs *regs);
#ifdef LP_OWN_FTRACE_OPS
void perfmon_guard_ftrace(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			  struct ftrace_regs *regs);
#endif

#endif
