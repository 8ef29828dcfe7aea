/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _HCALL_INST_PROBE_H
#define _HCALL_INST_PROBE_H

#include "state.h"

#define HCALL_INSTRUCTION	0x44000022	/* sc 1 */

/* The offset, in a stack frame, of the second word of its parameter save area. */
#define HCALL_SECOND_PARAMETER	(IS_ENABLED(CONFIG_PPC64_ELF_ABI_V2) ? 40 : 56)

/* Whole pages that hold the probes and nothing else. */
#define __probe __section(".hcall_probe.text")
extern const char hcall_probe_start[], hcall_probe_end[];

/* @cpus is hcall_states.memory, passed in because the probes may use no global. */
void hcall_probe_entry(struct hcall_cpu *const *cpus, u64 opcode, const unsigned long *args);
void hcall_probe_exit(struct hcall_cpu *const *cpus, u64 opcode, long rc);
void hcall_probe_entry_no_purr(struct hcall_cpu *const *cpus, u64 opcode,
			       const unsigned long *args);
void hcall_probe_exit_no_purr(struct hcall_cpu *const *cpus, u64 opcode, long rc);

/* With interrupts off.  @ips is NULL below detail=3, and must be where it cannot fault. */
void hcall_probe_charge_rtas(struct hcall_cpu *cpu, unsigned int row, u64 tb, u64 origin,
			     const unsigned long *ips, unsigned int depth);

/*
 * The stack frame of the function that makes an hcall.  plpar_hcall*() spill the
 * arguments into its parameter save area, from the second or the third word on,
 * and leave the return address in its usual place.
 */
static __always_inline const unsigned long *hcall_caller_frame(const unsigned long *args)
{
	return (const unsigned long *)(((unsigned long)args - HCALL_SECOND_PARAMETER) & ~15UL);
}

#endif /* _HCALL_INST_PROBE_H */
