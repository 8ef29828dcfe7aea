// SPDX-License-Identifier: GPL-2.0-only
/*
 * Known loads for lockprof, through /proc/lock_load: see command.h.  A FORM is
 * "named.", "rebuilt." or "plain." and a call of form_list.h, or "guard." and a
 * class of guard_list.h.  For example:
 *
 *	echo threads named.spin_lock 4 10000 >/proc/lock_load
 *	echo storm 4 2000 >/proc/lock_load
 */
#include <linux/module.h>
#include <asm/hvcall.h>
#include <asm/lppaca.h>
#include <asm/paca.h>
#include <asm/sections.h>
#include <asm/time.h>

#include "load.h"

static const struct {
	const char *prefix;
	const struct form *forms;
} families[] = {
	{ "named.", named_forms },
	{ "rebuilt.", rebuilt_forms },
	{ "plain.", plain_forms },
	{ "guard.", guard_forms },
};

/* The forms of all families are numbered from 0; NULL past the last. */
const struct form *form_of(s64 number)
{
	for (int i = 0; i < ARRAY_SIZE(families); i++)
		for (const struct form *form = families[i].forms; form->name; form++)
			if (!number--)
				return form;
	return NULL;
}

static s64 number_of(const char *word)
{
	s64 number = 0;

	for (int i = 0; i < ARRAY_SIZE(families); i++) {
		size_t length = str_has_prefix(word, families[i].prefix);

		for (const struct form *form = families[i].forms; form->name; form++, number++)
			if (length && !strcmp(word + length, form->name))
				return number;
	}
	return -ENOENT;
}

void hold_a_while(struct visit *visit)
{
	if (visit->hold_us && visit->form->sleeps)
		usleep_range(visit->hold_us, visit->hold_us + 100);
	else if (visit->hold_us)
		udelay(visit->hold_us);
}

void foreign_mutex(struct mutex *lock, bool take)
{
	if (take)
		mutex_lock(lock);
	else
		mutex_unlock(lock);
}

void foreign_spinlock(spinlock_t *lock, bool take)
{
	if (take) {
		spin_lock(lock);
		__release(lock);
	} else {
		__acquire(lock);
		spin_unlock(lock);
	}
}

/* What "take" saw for itself, just inside the lock and just outside it. */
enum {
	INSIDE_TB, OUTSIDE_TB, LONGEST_OUTSIDE_TB, INSIDE_YIELDS, OUTSIDE_YIELDS, MASKS,
	INSIDE_STEALS, OUTSIDE_STEALS, SEEN
};

static u64 seen[SEEN];

static __be32 yield_count(void)
{
	return READ_ONCE(local_paca->lppaca_ptr->yield_count);
}

static __be64 steal(void)
{
	return READ_ONCE(lp_vpa_waits(local_paca->lppaca_ptr)->enqueue_dispatch_tb);
}

static void observe(struct visit *visit, void (*work)(struct visit *visit))
{
	__be32 yields = yield_count();
	__be64 stolen = steal();
	u64 start_tb = mftb();

	work(visit);
	seen[INSIDE_TB] += mftb() - start_tb;
	seen[INSIDE_YIELDS] += yields != yield_count();
	seen[INSIDE_STEALS] += stolen != steal();
	seen[MASKS] |= irqs_disabled() | !!softirq_count() << 1;
}

static void delay(struct visit *visit)
{
	observe(visit, hold_a_while);
}

static void give_up_cpu(struct visit *visit)
{
	plpar_hcall_norets(H_CONFER, -1, 0);
}

static void confer(struct visit *visit)
{
	observe(visit, give_up_cpu);
}

/* Only for a VPA that hcall_load has put in the place of the real one. */
void act_preemption(struct visit *visit)
{
	local_paca->lppaca_ptr->yield_count = cpu_to_be32(be32_to_cpu(yield_count()) + 2);
}

/*
 * take FORM COUNT HOLD_US EVENT: try that often, and say how often it worked.  With EVENT 1
 * the holder makes an hcall that offers its virtual CPU to the others.  With 2 its dispatch
 * count moves as PowerVM would move it for a preemption.
 */
static s64 do_take(const s64 *arg)
{
	struct visit visit = { delay, form_of(arg[0]), arg[2] };
	s64 taken = 0;

	if (!visit.form)
		return -ENOENT;
	if (arg[3])
		visit.inside = arg[3] == 1 ? confer : act_preemption;
	memset(seen, 0, sizeof(seen));
	for (s64 i = 0; i < arg[1] && keep_going(); i++) {
		__be32 yields = yield_count();
		__be64 stolen = steal();
		u64 tb = mftb();

		taken += visit.form->visit(&visit);
		tb = mftb() - tb;
		seen[OUTSIDE_YIELDS] += yields != yield_count();
		seen[OUTSIDE_STEALS] += stolen != steal();
		seen[OUTSIDE_TB] += tb;
		seen[LONGEST_OUTSIDE_TB] = max(seen[LONGEST_OUTSIDE_TB], tb);
		if (WARN_ON(irqs_disabled() || preempt_count()))
			return -EIO;
	}
	return taken;
}

/* seen INDEX: one of the observations of the last "take". */
static s64 do_seen(const s64 *arg)
{
	return (u64)arg[0] < SEEN ? seen[arg[0]] : -EINVAL;
}

/*
 * set_back ADDRESS SECONDS: as if the timebase had gone back by that much, which no
 * guest can do to itself.  ADDRESS is that of lockprof_set_epoch(), less its top bit.
 */
static s64 do_set_back(const s64 *arg)
{
	void (*set_epoch)(u64 epoch_tb);

	if (have_function_descriptors())
		return -EOPNOTSUPP;
	set_epoch = (void *)(arg[0] | BIT(63));
	set_epoch(mftb() + arg[1] * tb_ticks_per_sec);
	return 0;
}

static const struct command commands[] = {
	{ "take", do_take },
	{ "seen", do_seen },
	{ "set_back", do_set_back },
	{ "threads", do_threads },
	{ "storm", do_storm },
	{ "block", do_block },
	{ "semaphore", do_semaphore },
	{ "hold", do_hold },
	{ "let_go", do_let_go },
	{ "grip", do_grip },
	{ "gripped", do_gripped },
	{ "loosen", do_loosen },
	{ "call", do_call },
	{ "orphan", do_orphan },
	{ "meet", do_meet },
	{ "adapters", do_adapters },
	{ "use", do_use },
	{ "unregister", do_unregister },
	{ "churn", do_churn },
	{ "names", do_names },
	{ "odd_names", do_odd_names },
	{ "many", do_many },
	{ "nest", do_nest },
	{ "interrupted", do_interrupted },
	{ "foreign", do_foreign },
	{ "spellings", do_spellings },
	{ "pile", do_pile },
	{ "collide", do_collide },
	{ "back_in_hold", do_back_in_hold },
	{ "age", do_age },
	{ "convoy", do_convoy },
	{ "first_use", do_first_use },
	{ "many_sites", do_many_sites },
	{ "dedicated", do_dedicated },
	{ "time", do_time },
	{ "time_nested", do_time_nested },
	{ "time_object", do_time_object },
	{ "time_hcall", do_time_hcall },
	{ "time_slow_path", do_time_slow_path },
	{ "time_contended", do_time_contended },
	{}
};

static struct command_file file = { .commands = commands, .word = number_of };

/* The parameter "forms" lists them. */
static int list_forms(char *buffer, const struct kernel_param *kp)
{
	int length = 0;

	for (int i = 0; i < ARRAY_SIZE(families); i++)
		for (const struct form *form = families[i].forms; form->name; form++)
			length += sysfs_emit_at(buffer, length, "%s%s\n", families[i].prefix,
						form->name);
	return length;
}

static const struct kernel_param_ops list_ops = { .get = list_forms };
module_param_cb(forms, &list_ops, NULL, 0444);

static int __init load_init(void)
{
	return command_file_create("lock_load", &file);
}
module_init(load_init);

static void __exit load_exit(void)
{
	remove_proc_entry("lock_load", NULL);
	do_let_go(NULL);
	objects_load_exit();
}
module_exit(load_exit);

MODULE_DESCRIPTION("Known lock traffic, for tests");
MODULE_LICENSE("GPL");
