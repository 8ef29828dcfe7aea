// SPDX-License-Identifier: GPL-2.0-only
/*
 * The waits that have not ended, each with the lock's present holder, for lockprof/waiting.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "lib/table.h"
#include "identity.h"
#include "sleeper.h"
#include "waiting.h"
#include "waits.h"
#include "witness.h"

/* Naming a stack takes long, and thousands of tasks can be stuck.  Later rows have none. */
#define ROWS_WITH_STACKS	512

/* A holder that runs is interrupted for its stack if the wait is this old, a few times a read. */
#define ASKING_US		1000
#define MAX_QUESTIONS		8

struct stack {
	unsigned int depth;
	unsigned long ips[STACK_FRAMES];
};

struct reading {
	struct seq_file *m;
	struct lp_sums queues;
	unsigned int rows, questions;

	/* The present row. */
	struct wait wait;
	struct stack stack, holder_stack;
	char cgroup[CGROUP_PATH_SIZE], holder_cgroup[CGROUP_PATH_SIZE];
	bool holder_is_gone;
};

/* What is known of the holder from the start of the wait holds only if it is still the same. */
static void renew_holder(struct holder *holder, const struct task_struct *task, bool spins,
			 unsigned int cpu)
{
	struct holder first = *holder;
	bool is_same = first.has_task && first.tid == task->pid;

	holder_clear(holder);
	holder_set_task(holder, task);
	holder->row = is_same ? first.row : 0;
	if (!spins)
		return;
	holder_set_cpu(holder, cpu);
	lockprof_judge_holder(&first);
	holder->preempted = holder->was_away || (is_same && first.cpu == cpu && first.preempted);
}

/* Return: the CPU on which the holder runs, or nr_cpu_ids. */
static unsigned int look_at_holder(struct reading *reading, const struct task_struct *waiter)
{
	struct wait *wait = &reading->wait;
	const bool spins = wait->flags & WAIT_SPIN;
	const struct task_struct *owner = NULL;
	unsigned int cpu = nr_cpu_ids;

	rcu_read_lock();
	if (wait->lock)
		owner = lock_owner(wait->lock, wait->flags, true, &cpu);
	reading->holder_is_gone = owner && !spins &&
				  !(virt_addr_valid(owner) && lockprof_is_alive(owner));
	if (reading->holder_is_gone)
		owner = NULL;
	if (wait->lock && !wait->identity && !spins)
		wait->identity = lockprof_identify(wait->lock, wait->flags, waiter) ?:
				 lockprof_identify(wait->lock, wait->flags, owner);

	lockprof_cgroup_path(reading->holder_cgroup, owner);
	reading->holder_stack.depth = 0;
	if (owner) {
		renew_holder(&wait->holder, owner, spins, cpu);
		reading->holder_stack.depth =
			lockprof_sleeping_stack(reading->holder_stack.ips, STACK_FRAMES, owner);
		cpu = task_cpu(owner);
	} else {
		wait->holder = (struct holder) { .row = wait->holder.row };
	}
	rcu_read_unlock();
	return owner && !reading->holder_stack.depth ? cpu : nr_cpu_ids;
}

static void put_stack(const struct reading *reading, const struct stack *stack)
{
	lp_put_stack(reading->m, stack->ips, reading->rows < ROWS_WITH_STACKS ? stack->depth : 0);
}

/* @task is NULL for an interrupt. */
static void put_row(struct reading *reading, const struct task_struct *task, unsigned int cpu)
{
	const struct wait *wait = &reading->wait;
	unsigned int holder_cpu = look_at_holder(reading, task);
	u64 wait_tb = max_t(s64, mftb() - wait->start_tb, 0);
	struct seq_file *m = reading->m;

	if (holder_cpu < nr_cpu_ids && wait_tb > ASKING_US * tb_ticks_per_usec &&
	    reading->questions++ < MAX_QUESTIONS)
		reading->holder_stack.depth = lockprof_running_stack(reading->holder_stack.ips,
								     holder_cpu, wait->holder.tid);
	rcu_read_lock();
	lockprof_cgroup_path(reading->cgroup, task);
	rcu_read_unlock();

	lockprof_put_lock(m, wait->identity, wait->flags);
	lp_put_word(m, type_word(wait->flags));
	lp_put_word(m, mode_word(wait->flags));
	lockprof_put_site(m, wait->row, wait->site);
	lp_put_sum(m, cpu);
	if (task) {
		lp_put_sum(m, task->tgid);
		lp_put_sum(m, task->pid);
		lp_put_bytes(m, task->comm, sizeof(task->comm));
	} else {
		seq_puts(m, " - - (interrupt)");
	}
	lockprof_put_path(m, reading->cgroup);
	lp_put_known(m, wait->start_tb, wait->start_tb);
	lp_put_known(m, wait->start_tb, wait_tb);
	put_stack(reading, &reading->stack);
	lockprof_put_holder(m, &wait->holder, reading->holder_is_gone ? "(gone)" : NULL,
			    reading->holder_cgroup);
	put_stack(reading, &reading->holder_stack);
	lp_end_row(m);
	reading->rows++;
}

/* Copy a wait and its stack, whose frames stay as they are for as long as it lasts. */
static bool read_wait(struct reading *reading, const struct wait *wait,
		      const struct task_struct *task)
{
	struct stack *stack = &reading->stack;
	struct wait *copy = &reading->wait;

	if (!lockprof_copy_wait(copy, wait) || copy->named)
		return false;
	stack->depth = copy->frame ? lp_stack_peek(stack->ips, STACK_FRAMES, task, copy->frame) : 0;
	/* A kretprobe has put its trampoline there. */
	stack->ips[0] = copy->site;
	/* Read the frames before looking whether they can have changed. */
	smp_rmb();
	return READ_ONCE(wait->start_tb) == copy->start_tb;
}

static bool read_sleep(struct reading *reading, const struct task_struct *task, unsigned long tag)
{
	const struct sleepers *set = sleepers_of(task);
	int way = find_sleeper(set, (unsigned long)task + tag);

	return way >= 0 && read_wait(reading, &set->waits[way], task) &&
	       READ_ONCE(set->tasks[way]) == (unsigned long)task + tag;
}

static bool find_sleep(struct reading *reading, const struct task_struct *task)
{
	if (read_sleep(reading, task, SLEEPER_IS_NAMED) || read_sleep(reading, task, 0))
		return true;
	if (task_is_running(task))
		return false;
	reading->stack.depth = lockprof_find_sleep(&reading->wait, reading->stack.ips, STACK_FRAMES,
						   task, &reading->queues);
	return reading->stack.depth;
}

/* By number and not through the task list, so that we can pause after each. */
static struct task_struct *get_next_task(int *tid)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	for (; !task && (pid = idr_get_next(&init_pid_ns.idr, tid)); ++*tid)
		task = pid_task(pid, PIDTYPE_PID);
	if (task)
		get_task_struct(task);
	rcu_read_unlock();
	return task;
}

static void put_sleepers(struct reading *reading)
{
	struct task_struct *task;

	for (int tid = 1; !seq_has_overflowed(reading->m) && (task = get_next_task(&tid));) {
		if (find_sleep(reading, task))
			put_row(reading, task, task_cpu(task));
		put_task_struct(task);
		cond_resched();
	}
}

static void put_spin(struct reading *reading, unsigned int cpu, const struct cpu_waits *waits,
		     unsigned int at)
{
	const struct wait *wait = &reading->wait;
	struct task_struct *task;

	rcu_read_lock();
	task = READ_ONCE(paca_ptrs[cpu]->__current);
	if (task->pid && !lockprof_is_alive(task))
		task = NULL;
	if (task)
		get_task_struct(task);
	rcu_read_unlock();
	if (!task)
		return;

	/* A wait whose end was not seen stays until its CPU next spins. */
	if (read_wait(reading, &waits->spins[at], task) && at < READ_ONCE(waits->depth) &&
	    wait->stint == stint_of(task)) {
		bool is_own = !wait->frame ||
			      wait->frame - (unsigned long)task->stack < THREAD_SIZE;

		put_row(reading, is_own ? task : NULL, cpu);
	}
	put_task_struct(task);
}

int lockprof_waiting_show(struct seq_file *m)
{
	struct reading *reading = kzalloc(sizeof(*reading), GFP_KERNEL | __GFP_NOWARN);
	unsigned int cpu;
	int err;

	if (!reading)
		return -ENOMEM;
	reading->m = m;
	for_each_cpu(cpu, &lockprof_waits_area.cpus) {
		const struct cpu_waits *waits = lp_area_of(&lockprof_waits_area, cpu);

		for (unsigned int at = 0; at < READ_ONCE(waits->depth); at++)
			put_spin(reading, cpu, waits, at);
		cond_resched();
	}
	put_sleepers(reading);
	err = lp_sums_free(&reading->queues);
	kfree(reading);
	return err;
}
