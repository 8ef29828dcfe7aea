// SPDX-License-Identifier: GPL-2.0-only
/*
 * What only a migration, ten years, a busy kernel or another kind of LPAR would do.
 */
#include <linux/module.h>
#include <linux/semaphore.h>
#include <asm/paravirt.h>
#include <lockprof.h>

#include "load.h"
#include "system/divert.h"

#ifdef CONFIG_LOCKPROF
#include "lockprof/figures.h"
#include "lockprof/wait_rows.h"
#endif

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

/*
 * age FIGURES WAITS: on every CPU, set each time that is not 0 to 3 << 62 ticks, as
 * much as 86 CPUs count in ten years.  FIGURES and WAITS are the addresses of lockprof's
 * figures_area and tables_area, each less its top bit.
 */
s64 do_age(const s64 *arg)
{
#ifdef CONFIG_LOCKPROF
	const struct lp_area *figures = (void *)(arg[0] | BIT(63));
	const struct lp_area *waits = (void *)(arg[1] | BIT(63));
	const u64 aged_tb = 3ULL << 62;
	unsigned int cpu;

	for_each_cpu(cpu, &figures->cpus) {
		struct lockprof_row *rows = lp_area_of(figures, cpu);
		struct wait_table *own = lp_area_of(waits, cpu);

		for (size_t i = LOCKPROF_MODES; i < figures->bytes / sizeof(*rows); i++) {
			if (rows[i].figure[FIGURE_HOLD])
				rows[i].figure[FIGURE_HOLD] = aged_tb;
			if (rows[i].figure[FIGURE_WAIT])
				rows[i].figure[FIGURE_WAIT] = aged_tb;
		}
		for (struct wait_row *row = own->rows; row < own->rows + WAIT_ROWS; row++)
			if (within_module(row->key[KEY_SITE], THIS_MODULE))
				row->figure[WAIT_TB] = aged_tb;
	}
#endif
	return 0;
}

/*
 * convoy COUNT US: waits for a spinlock that end one after the other, as those of many CPUs do.
 * The last is twenty times as long.
 */
s64 do_convoy(const s64 *arg)
{
#ifdef CONFIG_LOCKPROF
	static DEFINE_NAMED_SPINLOCK(queued_for);
	struct lockprof_site *site = __lockprof_site(LOCKPROF_SPINLOCK, LOCKPROF_WRITE, NULL);

	for (s64 i = 0; i < arg[0]; i++) {
		u64 start_tb;

		spin_lock(&queued_for.lock);
		start_tb = lockprof_wait(&queued_for, &queued_for.prof, site);
		udelay(i == arg[0] - 1 ? 20 * arg[1] : arg[1]);
		lockprof_acquired(&queued_for, &queued_for.prof, site, start_tb);
		named_spin_unlock(&queued_for);
	}
#endif
	return 0;
}

static struct task_struct *latecomer;

static __printf(3, 4) int late_snprintf(char *text, size_t size, const char *format, ...)
{
	va_list args;
	int length;

	WRITE_ONCE(latecomer, NULL);
	schedule_timeout_interruptible(MAX_SCHEDULE_TIMEOUT);
	va_start(args, format);
	length = vsnprintf(text, size, format, args);
	va_end(args);
	return length;
}

static int on_snprintf(struct kprobe *probe, struct pt_regs *regs)
{
	if (current != READ_ONCE(latecomer) || !in_task())
		return 0;
	/* A function finds its TOC from its own address in r12. */
	regs->gpr[12] = (unsigned long)late_snprintf;
	regs_set_return_ip(regs, regs->gpr[12]);
	return 1;
}

static noinline void take_at_one_site(const char *name, bool late)
{
	struct named_mutex lock;

	named_mutex_init(&lock, name);
	if (late)
		WRITE_ONCE(latecomer, current);
	named_mutex_lock(&lock);
	named_mutex_unlock(&lock);
}

/*
 * first_use LATE: take a mutex named "raced".  If LATE, stop until a signal comes at the point
 * where lockprof has claimed a row for the site, and is writing its name.
 */
s64 do_first_use(const s64 *arg)
{
	struct kprobe probe = DIVERTING_KPROBE("snprintf", on_snprintf);
	int err;

	/* A site's very first use also prints its name before the claim, to hash it. */
	take_at_one_site("earlier", false);
	err = register_kprobe(&probe);
	if (err)
		return err;
	take_at_one_site("raced", arg[0]);
	WRITE_ONCE(latecomer, NULL);
	unregister_kprobe(&probe);
	return 0;
}

/* gcc 7 cannot be told to unroll a loop. */
#define WAIT_1		(down_timeout(&empty, 0) == -ETIME && --left)
#define WAIT_5		(WAIT_1 && WAIT_1 && WAIT_1 && WAIT_1 && WAIT_1)
#define WAIT_25		(WAIT_5 && WAIT_5 && WAIT_5 && WAIT_5 && WAIT_5)
#define WAIT_125	(WAIT_25 && WAIT_25 && WAIT_25 && WAIT_25 && WAIT_25)
#define WAIT_500	(WAIT_125 && WAIT_125 && WAIT_125 && WAIT_125)

/* many_sites COUNT: one wait for a semaphore at each of that many places, up to 1,500. */
s64 do_many_sites(const s64 *arg)
{
	static struct semaphore empty = __SEMAPHORE_INITIALIZER(empty, 0);
	s64 left = arg[0];

	return (WAIT_500 && WAIT_500 && WAIT_500) || left ? -EINVAL : 0;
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
