// SPDX-License-Identifier: GPL-2.0-only
/*
 * Does what a test must never get away with, to show that the harness notices.
 */
#include <linux/module.h>
#include <linux/slab.h>

static char *how = "";
module_param(how, charp, 0);
MODULE_PARM_DESC(how, "warn, oops or hang");

static int __init misbehave_init(void)
{
	WARN_ON(!strcmp(how, "warn"));
	if (!strcmp(how, "oops"))
		WRITE_ONCE(*(int *)ZERO_SIZE_PTR, 0);
	while (!strcmp(how, "hang"))
		cpu_relax();
	return 0;
}
module_init(misbehave_init);

MODULE_DESCRIPTION("Warns, oopses or hangs when loaded");
MODULE_LICENSE("GPL");
