/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What kind an opcode is and what a return code means.  These are chains of
 * comparisons, not tables, because the probes cannot read module data.
 */
#ifndef _HCALL_INST_CLASSIFY_H
#define _HCALL_INST_CLASSIFY_H

#include "state.h"

static __always_inline enum hcall_kind hcall_kind(u64 opcode)
{
	return
#define HCALL(number, name, kind) HCALL_##kind && opcode == (number) ? HCALL_##kind :
#include <lparprof/hcall_list.h>
		HCALL_PLAIN;
}

static __always_inline enum hcall_outcome hcall_outcome(long rc)
{
	return
#define HCALL_RC(code, name, outcome) \
	HCALL_##outcome != HCALL_ERROR && rc == (code) ? HCALL_##outcome :
#include <lparprof/hcall_rc_list.h>
		HCALL_ERROR;
}

#endif /* _HCALL_INST_CLASSIFY_H */
