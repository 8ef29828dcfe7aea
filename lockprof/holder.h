/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who holds a lock, as far as the lock itself tells: a mutex or an rwsem has its writer's
 * task, and most kernels' spinlocks have the holder's CPU.
 */
#ifndef _LOCKPROF_HOLDER_H
#define _LOCKPROF_HOLDER_H

#include <linux/rwsem.h>

#include "lib/book.h"
#include "flags.h"
#include "preemption.h"

#define HOLDER_COLUMNS	"holder holder_pid holder_cpu holder_preempted holder_site " \
			"holder_cgroup holder_stack"

/* Mutexes and rwsems keep flags below the address of their owner. */
#define OWNER_FLAGS	7UL
#define OWNER_IS_READER	1UL

/* In place of a token of the ledger, where nobody looked.  No real one has this value. */
#define NOT_SEEN	2

#define CGROUP_PATH_SIZE 320

/**
 * struct holder - a copy of what was known of a holder at one moment
 * @comm: its name, if @has_task
 * @stack: a token for where it was, or NOT_SEEN
 * @pid: its process
 * @tid: its thread
 * @cgroup: a token, or NOT_SEEN
 * @mark: the lockprof_preempt_mark() of @cpu at that moment
 * @idled: the low half of the time that @cpu had spent idle by then
 * @cpu: where it holds a spinning lock, if @has_cpu
 * @row: of the site at which it took a named or rebuilt lock, or 0
 * @has_task: @comm, @pid and @tid are known
 * @has_cpu: @cpu and @mark are known
 * @was_away: @cpu was not dispatched at that moment
 * @preempted: the hypervisor took @cpu away; see lockprof_judge_holder()
 */
struct holder {
	u64 comm[2];
	u64 stack;
	s32 pid, tid;
	u32 cgroup;
	__be32 mark;
	__be32 idled;
	u16 cpu;
	u16 row;
	bool has_task, has_cpu, was_away, preempted;
};

static __always_inline void holder_clear(struct holder *holder)
{
	holder->stack = NOT_SEEN;
	holder->cgroup = NOT_SEEN;
	holder->row = 0;
	holder->has_task = false;
	holder->has_cpu = false;
	holder->was_away = false;
	holder->preempted = false;
}

static __always_inline void holder_set_task(struct holder *holder, const struct task_struct *task)
{
	holder->has_task = true;
	holder->pid = task->tgid;
	holder->tid = task->pid;
	holder->comm[0] = lp_comm_word(task, 0);
	holder->comm[1] = lp_comm_word(task, 1);
}

/* The low half of a sum to which the kernel adds whenever the CPU leaves an idle state. */
static __always_inline __be32 idle_purr(const struct lppaca *vpa)
{
	return READ_ONCE(((const __be32 *)&vpa->wait_state_cycles)[1]);
}

static __always_inline void holder_set_cpu(struct holder *holder, unsigned int cpu)
{
	struct lppaca *vpa = paca_ptrs[cpu]->lppaca_ptr;

	holder->has_cpu = true;
	holder->cpu = cpu;
	holder->mark = lockprof_preempt_mark_of(vpa);
	holder->idled = idle_purr(vpa);
	holder->was_away = READ_ONCE(vpa->yield_count) & cpu_to_be32(1);
}

/* A value that is the same for as long as @task keeps its CPU, and no longer. */
static __always_inline unsigned long stint_of(const struct task_struct *task)
{
	return (unsigned long)task + task->nvcsw + task->nivcsw;
}

/* A read of the lock.  With @may_be_gone, memory that is no longer mapped reads as 0. */
#define read_lock_word(word, may_be_gone) ({						\
	__auto_type __word = (word);							\
	typeof(*__word + 0) __value;							\
											\
	!(may_be_gone) ? READ_ONCE(*__word) : get_kernel_nofault(__value, __word) ? 0 : __value; \
})

/*
 * The task that holds @lock, or NULL; for a spinning lock also its @cpu.  Preemption is off.
 *
 * The task may be read, as the kernel's own optimistic spinning reads it.  But one that
 * exited with the lock has been freed, so follow no pointer in it before lockprof_is_alive().
 */
static __always_inline struct task_struct *lock_owner(const void *lock, unsigned int flags,
						      bool may_be_gone, unsigned int *cpu)
{
	const struct rw_semaphore *rwsem = lock;
	const struct mutex *mutex = lock;
	unsigned long owner = 0;

	if (flags == WAIT_MUTEX) {
		owner = read_lock_word(&mutex->owner.counter, may_be_gone);
	} else if (flags & WAIT_SPIN) {
		*cpu = lp_lock_holder_cpu(read_lock_word((const u32 *)lock, may_be_gone),
					  flags != WAIT_SPIN);
		if (*cpu >= nr_cpu_ids || (may_be_gone && !cpu_possible(*cpu)))
			return NULL;
		return READ_ONCE(paca_ptrs[*cpu]->__current);
	} else if (is_rwsem(flags)) {
		owner = read_lock_word(&rwsem->owner.counter, may_be_gone);
		/* RHEL 8 stores -2 for a writer that has left the lock to another task. */
		if (owner & OWNER_IS_READER || IS_ERR_VALUE(owner))
			return NULL;
	}
	return (struct task_struct *)(owner & ~OWNER_FLAGS);
}

/* Fill in @holder from the lock, and return its task or NULL. */
static __always_inline struct task_struct *find_holder(struct holder *holder, const void *lock,
						       unsigned int flags)
{
	unsigned int cpu = 0;
	struct task_struct *task = lock_owner(lock, flags, false, &cpu);

	holder_clear(holder);
	if (!task)
		return NULL;
	holder_set_task(holder, task);
	if (flags & WAIT_SPIN)
		holder_set_cpu(holder, cpu);
	return task;
}

/*
 * Decide whether a holder's virtual CPU has been away since @holder was filled in, and has come
 * back to let go.  The dispatch count moves once as it leaves and once as it returns, so a CPU
 * that has only gone idle after the release does not count.  If it has woken again too, the
 * count tells nothing, and only what was seen at the start does.
 */
static __always_inline void lockprof_judge_holder(struct holder *holder)
{
	struct lppaca *vpa;
	u32 moved;

	if (!holder->has_cpu)
		return;
	vpa = paca_ptrs[holder->cpu]->lppaca_ptr;
	moved = be32_to_cpu(lockprof_preempt_mark_of(vpa)) - be32_to_cpu(holder->mark);
	if (static_branch_unlikely(&lockprof_watch_steal))
		holder->preempted = moved;
	else
		holder->preempted = moved + holder->was_away >= 2 &&
				    (holder->was_away || holder->idled == idle_purr(vpa));
}

bool lockprof_can_judge(unsigned int flags);
struct task_struct *lockprof_task_of(pid_t tid);
bool lockprof_is_alive(const struct task_struct *task);
unsigned int lockprof_sleeping_stack(unsigned long *ips, unsigned int max,
				     const struct task_struct *task);
void lockprof_cgroup_path(char *path, const struct task_struct *task);
void lockprof_put_path(struct seq_file *m, const char *path);
void lockprof_put_holder(struct seq_file *m, const struct holder *holder, const char *no_task,
			 const char *cgroup);

#endif /* _LOCKPROF_HOLDER_H */
