// SPDX-License-Identifier: GPL-2.0-only
/*
 * This module has 5,000 symbols.  Write N to the parameter "run", and it takes one page
 * fault in each of the 125 from the Nth on.
 */
#include <linux/module.h>
#include <linux/uaccess.h>

#include "symbols.h"

#define SYMBOLS	5000
#define BATCH	125

/* Each is two instructions: a load from the address in r3, which may fail, and a return. */
asm(".pushsection .text\n"
	".macro faulting_symbol\n"
	"perfmon_symbol_\\@:\n"
	"1: lbz 0,0(3)\n"
	"2: blr\n"
	EX_TABLE(1b, 2b)
	"\n.endm\n"
	"before_symbols: blr; blr\n"
	".rept " __stringify(SYMBOLS) "\n"
	"faulting_symbol\n"
	".endr\n"
	".popsection");

static int run(const char *text, const struct kernel_param *kp)
{
	const char __user *unmapped = (const char __user *)PAGE_SIZE;
	unsigned int first;

	if (kstrtouint(text, 10, &first) || first > SYMBOLS - BATCH)
		return -EINVAL;
	for (int i = first; i < first + BATCH; i++) {
		if (!user_access_begin(unmapped, 1))
			return -EFAULT;
		asm volatile("mtctr %1; mr 3,%0; bctrl"
			     : : "r" (unmapped), "r" (&before_symbols[1 + i])
			     : "r0", "r3", "ctr", "lr");
		user_access_end();
	}
	return 0;
}

module_param_call(run, run, NULL, NULL, 0200);

MODULE_DESCRIPTION("Many symbols to sample, for tests");
MODULE_LICENSE("GPL");
