/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names for the addresses that hot paths record: "symbol" in the kernel proper,
 * "module:symbol" in a module, "(unknown)" otherwise; never the address itself.
 *
 * A module's addresses lose their meaning when it goes, and may then fall into
 * another module.  So a module notifier must name the recorded addresses for which
 * lp_address_goes().  It may retire one: that is, store its name in its place.
 */
#ifndef _LPARPROF_SYMBOL_H
#define _LPARPROF_SYMBOL_H

#include <linux/module.h>
#include <linux/rbtree.h>

#define LP_UNKNOWN_SYMBOL "(unknown)"

/*
 * A retired address is a pointer to a name, with this bit cleared, so its top bits are 01.
 * Those of a kernel address are 11, and those of a real-mode or user address are 00.
 */
#define LP_ADDRESS_LIVE BIT_ULL(63)

/* One copy of each name, so that equal names are equal pointers.  Needs a lock. */
struct lp_names {
	struct rb_root root;
	size_t bytes;
	bool offsets;	/* name the place in the function too: "symbol+0x1c" */
};

void lp_names_clear(struct lp_names *names);
void lp_symbol_format(char *text, size_t size, unsigned long address, bool offset);
const char *lp_retired_name(u64 address);
const char *lp_address_name(struct lp_names *names, u64 address);
bool lp_module_retires(unsigned long state);
bool lp_address_goes(u64 address, const struct module *mod, unsigned long state);

#endif /* _LPARPROF_SYMBOL_H */
