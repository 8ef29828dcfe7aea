// SPDX-License-Identifier: GPL-2.0-only
/*
 * What only a migration, a busy kernel or another kind of LPAR would do.
 */
#include <linux/semaphore.h>
#include <asm/paravirt.h>
#include <lockprof.h>

#include "load.h"

/* back_in_hold SECONDS: as if the timebase went back that far while "moved" was held. */
s64 do_back_in_hold(const s64 *arg)
{
	static DEFINE_NAMED_SPINLOCK(moved);

	named_spin_lock(&moved);
#ifdef CONFIG_LOCKPROF
	moved.prof.hold.start_tb += arg[0] * tb_ticks_per_sec;
#endif
	named_spin_unlock(&moved);
	return 0;
}

/* many_sites COUNT: one wait for a semaphore at each of that many places, up to 1,500. */
s64 do_many_sites(const s64 *arg)
{
	static struct semaphore empty = __SEMAPHORE_INITIALIZER(empty, 0);
	s64 left = arg[0];

#pragma GCC unroll 1500
	for (int i = 0; i < 1500; i++)
		if (down_timeout(&empty, 0) != -ETIME || !--left)
			break;
	return left ? -EINVAL : 0;
}

/* dedicated 1|0: have the kernel lock as it does on processors of its own.  QEMU's are shared. */
s64 do_dedicated(const s64 *arg)
{
	if (arg[0])
		static_branch_disable(&shared_processor);
	else
		static_branch_enable(&shared_processor);
	return 0;
}
