// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recognises a kernel whose hcall tracing corrupts the stack: upstream from 6.2 until
 * commit 3b678768c045.  Vendors have backported both the fault and the fix, so only the
 * code tells.
 *
 * The traced path of plpar_hcall() makes a stack frame, and after the hcall loads the
 * address of the result buffer from the stack.  That word is either in its own frame, or
 * in the caller's parameter save area.  With the fault the frame has shrunk and the offset
 * has not changed, so the word is where the caller saves its condition register.
 */
#include <asm/hvcall.h>

#include "probe.h"
#include "stack_bug.h"

#define OPCODE_AND_REGISTERS	0xffff0000
#define STDU_R1_R1		0xf8210000
#define LD_R12_R1		0xe9810000

/* The traced path lies within this many instructions of the function's start. */
#define REACH 128

static const u32 *find_instruction(const u32 *at, const u32 *end, u32 mask, u32 wanted)
{
	while (at < end && (*at & mask) != wanted)
		at++;
	return at;
}

/* The displacement of a DS-form instruction. */
static int displacement(const u32 *instruction)
{
	return (s16)(*instruction & 0xfffc);
}

/* Return: NULL if tracing an hcall is safe, and otherwise what was found. */
const char *hcall_stack_bug(void)
{
	const u32 *start = (const u32 *)ppc_function_entry(plpar_hcall), *end = start + REACH;
	const u32 *push = find_instruction(start, end, OPCODE_AND_REGISTERS, STDU_R1_R1);
	const u32 *load = find_instruction(push, end, U32_MAX, HCALL_INSTRUCTION) + 1;
	int in_caller;

	if (load >= end || (*load & OPCODE_AND_REGISTERS) != LD_R12_R1)
		return "this kernel's hcall tracing code is not known, and may corrupt the stack";
	in_caller = displacement(load) + displacement(push);
	if (in_caller >= 0 && in_caller != HCALL_SECOND_PARAMETER)
		return "this kernel lacks commit 3b678768c045, so hcall tracing corrupts stacks";
	return NULL;
}
