/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Bolts pages of a module into the hash table, so that running them cannot fault.
 *
 * The kernel exports no way to do this.  So we let it map a page as usual, and
 * then enter a bolted copy of that entry in another slot of the same group.  It
 * has to be another slot: Linux remembers where it put its entry, and removes
 * whatever maps the page there whenever it flushes it.
 */
#ifndef _LPARPROF_BOLT_H
#define _LPARPROF_BOLT_H

#include <linux/string.h>
#include <linux/stringify.h>
#include <linux/types.h>
#include <asm/firmware.h>
#include <asm/mmu.h>
#include <asm/sections.h>

/*
 * Gives the section ".NAME.text" whole pages of its own, from NAME_start to NAME_end.
 * The compiler's code goes into subsection 0, between the two labels.
 */
#define LP_BOLTED_SECTION(name)					\
	asm(".pushsection ." #name ".text, \"ax\"\n"		\
	    ".p2align " __stringify(PAGE_SHIFT) "\n"		\
	    ".globl " #name "_start, " #name "_end\n"		\
	    #name "_start:\n"					\
	    ".subsection 1\n"					\
	    ".p2align " __stringify(PAGE_SHIFT) ", 0\n"		\
	    #name "_end:\n"					\
	    ".popsection")

/* Whether a fault on vmalloc memory, such as a module's, makes an hcall. */
static inline bool lp_faults_make_hcalls(void)
{
	return !radix_enabled() && firmware_has_feature(FW_FEATURE_LPAR);
}

/*
 * With the ELFv1 ABI a function pointer leads to a descriptor in the module's data, which
 * can fault too.  Return: a pointer to @function that uses @room, in the linear map.
 */
static inline void *lp_bolted_function(func_desc_t *room, void *function)
{
	return have_function_descriptors() ? memcpy(room, function, sizeof(*room)) : function;
}

#ifdef CONFIG_PPC_64S_HASH_MMU
bool lp_bolt(const void *start, const void *end);
void lp_unbolt(const void *start, const void *end);
#else
static inline bool lp_bolt(const void *start, const void *end) { return true; }
static inline void lp_unbolt(const void *start, const void *end) { }
#endif

#endif /* _LPARPROF_BOLT_H */
