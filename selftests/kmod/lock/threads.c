// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loads that need more than one task.
 */
#include <linux/kprobes.h>
#include <linux/prandom.h>
#include <linux/sched/task.h>
#include <linux/semaphore.h>
#include <linux/slab.h>
#include <linux/sysrq.h>
#include <asm/paravirt.h>

#include "load.h"

#define MAX_THREADS 64

static int helper_main(void *data)
{
	struct helper *helper = data;

	/*
	 * Newer kernels reset a thread's CPUs as it starts, so it has to choose them itself.  A
	 * holder that strayed to its waiter's CPU would spin for ever.  If that CPU has just
	 * gone offline, any other will do.
	 */
	set_cpus_allowed_ptr(current, cpumask_of(helper->cpu));
	helper->work(helper->data);
	complete(&helper->done);
	return 0;
}

int helper_start(struct helper *helper, unsigned int cpu, void (*work)(void *data), void *data)
{
	helper->work = work;
	helper->data = data;
	init_completion(&helper->done);
	helper->task = kthread_create(helper_main, helper, "lock_load");
	if (IS_ERR(helper->task))
		return PTR_ERR(helper->task);
	get_task_struct(helper->task);
	helper->cpu = cpu;
	wake_up_process(helper->task);
	return 0;
}

void helper_join(struct helper *helper)
{
	wait_for_completion(&helper->done);
	kthread_stop(helper->task);
	put_task_struct(helper->task);
}

struct crowd {
	struct visit visit;
	s64 count;
	unsigned long until;
	atomic_t seed;
	u64 visits;	/* protected only by the lock under test */
	atomic64_t storm_visits;
};

static int run_crowd(struct crowd *crowd, s64 threads, void (*work)(void *data))
{
	struct helper *helpers;
	int started, err = 0;

	if (threads < 1 || threads > MAX_THREADS)
		return -EINVAL;
	helpers = kcalloc(threads, sizeof(*helpers), GFP_KERNEL);
	if (!helpers)
		return -ENOMEM;
	for (started = 0; started < threads; started++) {
		err = helper_start(&helpers[started], cpumask_local_spread(started, NUMA_NO_NODE),
				   work, crowd);
		if (err)
			break;
	}
	while (started--)
		helper_join(&helpers[started]);
	kfree(helpers);
	return err;
}

static void count_visit(struct visit *visit)
{
	struct crowd *crowd = container_of(visit, struct crowd, visit);
	u64 visits = READ_ONCE(crowd->visits);

	hold_a_while(visit);
	WRITE_ONCE(crowd->visits, visits + 1);
}

static void visit_often(void *data)
{
	struct crowd *crowd = data;

	for (s64 taken = 0; taken < crowd->count; cond_resched())
		taken += crowd->visit.form->visit(&crowd->visit);
}

/*
 * threads FORM THREADS COUNT HOLD_US: each thread takes the lock exactly that
 * often.  The result is THREADS * COUNT if the lock kept them apart.
 */
s64 do_threads(const s64 *arg)
{
	struct crowd crowd = { .visit = { count_visit, form_of(arg[0]), arg[3] }, .count = arg[2] };

	if (!crowd.visit.form)
		return -ENOENT;
	return run_crowd(&crowd, arg[1], visit_often) ?: crowd.visits;
}

/*
 * One lock is taken here with and without interrupts masked.  That is safe, as no
 * interrupt takes it.
 */
static void storm(void *data)
{
	struct crowd *crowd = data;
	struct rnd_state random;

	prandom_seed_state(&random, atomic_inc_return(&crowd->seed));
	while (time_before(jiffies, crowd->until)) {
		u32 dice = prandom_u32_state(&random);
		struct visit visit = { hold_a_while, form_of(dice % 256), dice >> 28 ? 0 : 20 };

		if (!visit.form)
			continue;
		for (int i = 0; i < 20; i++)
			atomic64_add(visit.form->visit(&visit), &crowd->storm_visits);
		cond_resched();
	}
}

/* storm THREADS MS SEED: every form at random.  The result is how often a lock was taken. */
s64 do_storm(const s64 *arg)
{
	struct crowd crowd = {
		.until = jiffies + msecs_to_jiffies(arg[1]),
		.seed = ATOMIC_INIT(arg[2]),
	};

	return run_crowd(&crowd, arg[0], storm) ?: atomic64_read(&crowd.storm_visits);
}

/* A helper that holds a lock for another task's sake. */
struct holder {
	struct helper helper;
	struct visit visit;
	struct task_struct *waiter;
	bool holding, arriving, done, is_preempted, has_idled;
	char key;
};

static void visit_once(void *data)
{
	struct holder *holder = data;

	while (!holder->visit.form->visit(&holder->visit))
		cond_resched();
	/* If this CPU went idle before a slow waiter looked, that would hide the preemption. */
	while (holder->is_preempted && READ_ONCE(holder->arriving))
		cond_resched();
}

static void pause(const struct form *form)
{
	if (form->sleeps)
		usleep_range(500, 1000);
	else
		cpu_relax();
}

/* On return the helper holds the lock.  One that spins needs another CPU. */
static int start_holder(struct holder *holder)
{
	unsigned int cpu = cpumask_any_but(cpu_online_mask, raw_smp_processor_id());
	int err;

	if (!holder->visit.form)
		return -ENOENT;
	if (cpu >= nr_cpu_ids && !holder->visit.form->sleeps)
		return -ENODEV;
	err = helper_start(&holder->helper, cpu < nr_cpu_ids ? cpu : raw_smp_processor_id(),
			   visit_once, holder);
	/* Pairs with the holder's release. */
	while (!err && !smp_load_acquire(&holder->holding))
		usleep_range(100, 200);
	return err;
}

/*
 * A waiter leaves no mark in a spinlock or rwlock that is not queued.  On shared processors
 * it keeps calling one of these functions with the lock.
 */
static const void *yielding_for;

static int on_yield(struct kprobe *probe, struct pt_regs *regs)
{
	WRITE_ONCE(yielding_for, (const void *)regs->gpr[3]);
	return 0;
}

static bool leaves_no_mark(const struct form *form)
{
	return !form->sleeps && !IS_ENABLED(CONFIG_PPC_QUEUED_SPINLOCKS);
}

static bool is_waited_for(struct holder *holder, const u8 *before, size_t size)
{
	const struct form *form = holder->visit.form;

	if (!leaves_no_mark(form))
		return memcmp(before, form->lock, size) &&
		       !(form->sleeps && task_is_running(holder->waiter));
	if (is_shared_processor())
		return READ_ONCE(yielding_for) == form->lock;
	/* On dedicated ones nothing shows it, so leave it ample time for a few instructions. */
	if (!READ_ONCE(holder->arriving))
		return false;
	mdelay(200);
	return true;
}

/* A waiter that spins shows in the lock's first words, and one that sleeps in its state. */
static void hold_until_waited_for(struct visit *visit)
{
	struct holder *holder = container_of(visit, struct holder, visit);
	size_t size = min_t(size_t, visit->form->lock_size, 32);
	u8 before[32];

	memcpy(before, visit->form->lock, size);
	/* The waiter must not come before the copy is made. */
	smp_store_release(&holder->holding, true);
	while (!is_waited_for(holder, before, size))
		pause(visit->form);
	hold_a_while(visit);
	if (holder->is_preempted)
		act_preemption(visit);
	if (holder->has_idled)
		be64_add_cpu((__be64 *)&local_paca->lppaca_ptr->wait_state_cycles, 1);
	if (holder->key)
		handle_sysrq(holder->key);
}

/*
 * block HOLDER WAITER COUNT HOLD_US [KEY [PREEMPTED]]: that many times, one form holds a lock
 * until another has waited that long.  It then acts a preemption as "take" does, and presses
 * the SysRq key of that code.  With PREEMPTED 2 its VPA looks as if it had ceded and woken again.
 * The result is the waiter's own measure, in ticks.
 */
s64 do_block(const s64 *arg)
{
	struct kprobe spin = { .symbol_name = "splpar_spin_yield", .pre_handler = on_yield };
	struct kprobe rw = { .symbol_name = "splpar_rw_yield", .pre_handler = on_yield };
	struct kprobe *yields[] = { &spin, &rw };
	struct visit visit = { hold_a_while, form_of(arg[1]) };
	u64 waited_tb = 0;
	int err = 0;

	if (!visit.form || !form_of(arg[0]) || visit.form->lock != form_of(arg[0])->lock)
		return -EINVAL;
	if (leaves_no_mark(visit.form)) {
		err = register_kprobes(yields, ARRAY_SIZE(yields));
		if (err)
			return err;
	}
	migrate_disable();
	for (s64 i = 0; i < arg[2] && !err; i++) {
		struct holder holder = {
			.visit = { hold_until_waited_for, form_of(arg[0]), arg[3] },
			.waiter = current,
			.key = arg[4],
			.is_preempted = arg[5],
			.has_idled = arg[5] == 2,
		};

		WRITE_ONCE(yielding_for, NULL);
		err = start_holder(&holder);
		if (err)
			break;
		WRITE_ONCE(holder.arriving, true);
		waited_tb -= mftb();
		visit.form->visit(&visit);
		waited_tb += mftb();
		WRITE_ONCE(holder.arriving, false);
		helper_join(&holder.helper);
	}
	migrate_enable();
	if (leaves_no_mark(visit.form))
		unregister_kprobes(yields, ARRAY_SIZE(yields));
	return err ?: waited_tb;
}

static struct semaphore the_semaphore = __SEMAPHORE_INITIALIZER(the_semaphore, 0);

static void up_when_waited_for(void *data)
{
	const struct holder *holder = data;

	while (!READ_ONCE(holder->arriving) || task_is_running(holder->waiter))
		usleep_range(500, 1000);
	usleep_range(holder->visit.hold_us, holder->visit.hold_us + 100);
	up(&the_semaphore);
}

/* semaphore HOLD_US: wait that long in each of the four calls.  The result is in ticks. */
s64 do_semaphore(const s64 *arg)
{
	s64 waited_tb = 0;
	int err = 0;

	for (int call = 0; call < 4 && !err; call++) {
		struct holder holder = { .visit.hold_us = arg[0], .waiter = current };

		err = helper_start(&holder.helper, raw_smp_processor_id(), up_when_waited_for,
				   &holder);
		if (err)
			break;
		WRITE_ONCE(holder.arriving, true);
		waited_tb -= mftb();
		if (call == 0)
			down(&the_semaphore);
		else if (call == 1)
			err = down_interruptible(&the_semaphore);
		else if (call == 2)
			err = down_killable(&the_semaphore);
		else
			err = down_timeout(&the_semaphore, 600 * HZ);
		waited_tb += mftb();
		/* After a signal, take what the helper is going to give. */
		if (err)
			down(&the_semaphore);
		helper_join(&holder.helper);
	}
	return err ?: waited_tb;
}

static struct holder keeper;

static void hold_until_told(struct visit *visit)
{
	/* Pairs with start_holder(). */
	smp_store_release(&keeper.holding, true);
	while (!READ_ONCE(keeper.done))
		pause(visit->form);
}

/* hold FORM: until "let_go".  The caller of a form that spins must keep to its own CPU. */
s64 do_hold(const s64 *arg)
{
	if (keeper.holding)
		return -EBUSY;
	keeper = (struct holder) { .visit = { hold_until_told, form_of(arg[0]) } };
	return start_holder(&keeper);
}

s64 do_let_go(const s64 *arg)
{
	if (!keeper.holding)
		return 0;
	WRITE_ONCE(keeper.done, true);
	helper_join(&keeper.helper);
	keeper.holding = false;
	return 0;
}
