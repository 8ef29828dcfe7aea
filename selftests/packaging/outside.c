// SPDX-License-Identifier: GPL-2.0-only
/*
 * Somebody else's module, which sees only what is installed.  It takes a named
 * lock ROUNDS times, and keeps a counter running while it is loaded.
 */

#include <linux/err.h>
#include <linux/module.h>

#include <lockprof.h>
#include <perfmon.h>

#define ROUNDS 1234

static DEFINE_NAMED_SPINLOCK(outside_lock);
static struct perfmon_context *context;

static int __init outside_init(void)
{
	int i, err;

	for (i = 0; i < ROUNDS; i++) {
		named_spin_lock(&outside_lock);
		named_spin_unlock(&outside_lock);
	}

	context = perfmon_create_context("outside");
	if (IS_ERR(context))
		return PTR_ERR(context);

	err = PTR_ERR_OR_ZERO(perfmon_add_event(context, "cpu-clock", NULL, NULL));
	if (!err)
		err = perfmon_start(context);
	if (err)
		perfmon_destroy_context(context);
	return err;
}

static void __exit outside_exit(void)
{
	perfmon_destroy_context(context);
}

module_init(outside_init);
module_exit(outside_exit);
MODULE_DESCRIPTION("A user of lparprof's installed headers");
MODULE_LICENSE("GPL");
