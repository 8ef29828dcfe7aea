// SPDX-License-Identifier: GPL-2.0-only
/*
 * Looking at a task other than the current one.  All but the printing runs inside the
 * kernel's locking code, so it takes no lock.
 */
#include <linux/pid_namespace.h>

#include "lib/stack.h"
#include "lib/table.h"
#include "holder.h"
#include "identity.h"

/* Whether every wait of this kind can tell if its holder was preempted. */
bool lockprof_can_judge(unsigned int flags)
{
	return flags == WAIT_SPIN && LP_SPINLOCK_HAS_CPU && !lockprof_why_no_preempted();
}

/* The thread of that number, or NULL.  It lasts until rcu_read_unlock(). */
struct task_struct *lockprof_task_of(pid_t tid)
{
	return pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
}

/* Whether @task still is one.  If so, it lasts until rcu_read_unlock(). */
bool lockprof_is_alive(const struct task_struct *task)
{
	return lockprof_task_of(READ_ONCE(task->pid)) == task;
}

/*
 * The stack of a task that is on no CPU.  Return: its depth; 0 if the task ran.
 *
 * The walk stays inside the task's stack.  If the task exits meanwhile, that is still in the
 * linear map, unless the kernel unmaps free pages: only then does each read have to be careful.
 */
unsigned int lockprof_sleeping_stack(unsigned long *ips, unsigned int max,
				     const struct task_struct *task)
{
	unsigned long switches = READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw), sp;
	struct lp_stack_walk walk = {
		.ips = ips, .max = max, .task_stack = (unsigned long)READ_ONCE(task->stack),
		.foreign = IS_ENABLED(CONFIG_DEBUG_PAGEALLOC),
	};
	unsigned int depth;

	/* Pairs with the release in finish_task(), after the stack pointer is saved. */
	if (smp_load_acquire(&task->on_cpu))
		return 0;
	sp = READ_ONCE(task->thread.ksp);
	sp = walk.task_stack && (sp & -THREAD_SIZE) == walk.task_stack ? lp_stack_up(&walk, sp) : 0;
	if (!sp)
		return 0;
	depth = __lp_stack_walk(&walk,
				lp_stack_word(&walk, sp + STACK_FRAME_LR_SAVE * sizeof(long)), 0,
				sp);
	/* Read the frames before looking whether they can have changed. */
	smp_rmb();
	if (READ_ONCE(task->on_cpu) || switches != READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw))
		return 0;
	return depth;
}

/*
 * Write the path of a live task's cgroup, or "" if @task is NULL.  The kernel's own function
 * takes a lock.  A path that does not fit in CGROUP_PATH_SIZE starts with "...".
 */
void lockprof_cgroup_path(char *path, const struct task_struct *task)
{
	char *end = path + CGROUP_PATH_SIZE - 1, *start = end;

#ifdef CONFIG_CGROUPS
	const struct cgroup *cgroup = task ? lp_task_cgroup(task) : NULL;

	if (cgroup && !cgroup->self.parent)
		*--start = '/';
	for (; cgroup && cgroup->self.parent; cgroup = cgroup->self.parent->cgroup) {
		const char *name = lp_cgroup_name(cgroup);
		size_t length = strnlen(name, NAME_MAX);

		if (length + sizeof("...") > start - path) {
			start = memcpy(start - 3, "...", 3);
			break;
		}
		start = memcpy(start - length, name, length);
		*--start = '/';
		/* As in lp_copy_path(), but a path that was renamed meanwhile is left out. */
		smp_rmb();
		if (name != lp_cgroup_name(cgroup)) {
			start = end;
			break;
		}
	}
#endif
	*end = '\0';
	memmove(path, start, end - start + 1);
}

void lockprof_put_path(struct seq_file *m, const char *path)
{
	if (*path)
		lp_put_text(m, path);
	else
		lp_put_word(m, NULL);
}

/* HOLDER_COLUMNS, but for the last.  @no_task stands for a task that is not known; NULL is "-". */
void lockprof_put_holder(struct seq_file *m, const struct holder *holder, const char *no_task,
			 const char *cgroup)
{
	if (holder->has_task)
		lp_put_bytes(m, (const char *)holder->comm, sizeof(holder->comm));
	else
		lp_put_word(m, no_task);
	lp_put_known(m, holder->has_task, (u32)holder->pid);
	lp_put_known(m, holder->has_cpu, holder->cpu);
	lp_put_known(m, holder->has_cpu && !lockprof_why_no_preempted(), holder->preempted);
	lockprof_put_site(m, holder->row, 0);
	lockprof_put_path(m, cgroup);
}
