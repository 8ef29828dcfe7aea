// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which tasks belong to a thread, a process with its children, or a cgroup.
 *
 * A process that outlives its parent is given to another, so ancestry cannot be looked up
 * later.  Instead every fork writes the child's bit, which also deals with reused numbers.
 */
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/namei.h>
#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "lib/tracepoint.h"
#include "scope.h"
#include "state.h"

#define MEMBERS_BYTES	(PID_MAX_LIMIT / BITS_PER_BYTE)
#define CGROUP_ROOT	"/sys/fs/cgroup/"
#define CGROUP_V1_ROOT	CGROUP_ROOT "perf_event/"

/* lp_mutex protects it. */
static LIST_HEAD(scopes);

static bool is_in_cgroup(const struct perfmon_scope *scope, struct task_struct *task)
{
	bool found = false;
#ifdef CONFIG_CGROUPS
	struct cgroup *cgroup;

	rcu_read_lock();
	cgroup = task_dfl_cgroup(task);
#ifdef CONFIG_CGROUP_PERF
	if (scope->is_v1)
		cgroup = task_cgroup(task, perf_event_cgrp_id);
#endif
	for (; cgroup && !found; cgroup = cgroup_parent(cgroup))
		found = cgroup_ino(cgroup) == scope->inode;
	rcu_read_unlock();
#endif
	return found;
}

/* Any context. */
bool perfmon_scope_has(const struct perfmon_scope *scope, struct task_struct *task)
{
	if (is_idle_task(task))
		return false;
	switch (scope->tasks) {
	case PERFMON_THREAD:
		return task_pid(task) == scope->pid;
	case PERFMON_PROCESS:
	case PERFMON_CHILDREN:
		return test_bit(task->tgid, scope->members);
	case PERFMON_CGROUP:
		return is_in_cgroup(scope, task);
	default:
		return true;
	}
}

static void inherit(struct perfmon_scope *scope, struct task_struct *parent,
		    const struct task_struct *child)
{
	if (test_bit(parent->tgid, scope->members) || task_tgid(parent) == scope->pid)
		set_bit(child->tgid, scope->members);
}

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct perfmon_scope *scope = data;

	if (!thread_group_leader(child))
		return;
	clear_bit(child->tgid, scope->members);
	/* If that undid what find_members() wrote, we see what it wrote for the parent. */
	smp_mb__after_atomic();
	inherit(scope, parent, child);
}

static struct lp_probe fork_probe = { "sched_process_fork", on_fork };

/* The list is in the order of birth, so a parent comes before its children. */
static void find_members(struct perfmon_scope *scope)
{
	struct task_struct *task;

	rcu_read_lock();
	for_each_process(task) {
		if (task_tgid(task) != scope->pid)
			inherit(scope, rcu_dereference(task->real_parent), task);
		else if (scope->tasks == PERFMON_PROCESS)
			set_bit(task->tgid, scope->members);
		/* Pairs with the barrier in on_fork(). */
		smp_mb();
	}
	rcu_read_unlock();
}

static int follow_forks(struct perfmon_scope *scope)
{
	int err;

	if (!lp_probes_find(&fork_probe, 1))
		return -EOPNOTSUPP;
	scope->members = kvzalloc(MEMBERS_BYTES, GFP_KERNEL | __GFP_NOWARN);
	if (!scope->members)
		return -ENOMEM;
	fork_probe.data = scope;
	err = lp_probes_attach(&fork_probe, 1);
	if (err)
		kvfree(scope->members);
	else
		find_members(scope);
	return err;
}

/* Return: 0, -ENOENT unless @root and @name make a directory of that file system, or -ENOMEM. */
static int look_up(struct perfmon_scope *scope, const char *root, const char *name, bool is_v1)
{
	char *text = kasprintf(GFP_KERNEL | __GFP_NOWARN, "%s%s", root, name);
	struct path path;
	int err;

	err = text ? kern_path(text, LOOKUP_FOLLOW | LOOKUP_DIRECTORY, &path) : -ENOMEM;
	kfree(text);
	if (err)
		return err == -ENOMEM ? err : -ENOENT;
	if (path.dentry->d_sb->s_magic != (is_v1 ? CGROUP_SUPER_MAGIC : CGROUP2_SUPER_MAGIC))
		err = -ENOENT;
	scope->inode = d_inode(path.dentry)->i_ino;
	scope->is_v1 = is_v1;
	path_put(&path);
	return err;
}

/* As with perf, a name is relative to the hierarchy's root.  A whole path will do too. */
static int find_cgroup(struct perfmon_scope *scope, const char *name)
{
	static const char *const roots[] = { CGROUP_ROOT, CGROUP_ROOT "unified/", "/" };
	int err = -ENOENT;

	for (size_t i = 0; err == -ENOENT && i < ARRAY_SIZE(roots); i++)
		err = look_up(scope, roots[i], name, false);
	if (err == -ENOENT && IS_ENABLED(CONFIG_CGROUP_PERF))
		err = look_up(scope, CGROUP_V1_ROOT, name + str_has_prefix(name, CGROUP_V1_ROOT),
			      true);
	return err;
}

/* The number of any of its threads names a process. */
static int find_pid(struct perfmon_scope *scope, pid_t number)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_vpid(number), PIDTYPE_PID);
	if (task)
		scope->pid = get_task_pid(task, scope->tasks == PERFMON_THREAD ? PIDTYPE_PID :
										 PIDTYPE_TGID);
	rcu_read_unlock();
	return scope->pid ? 0 : -ESRCH;
}

static struct perfmon_scope *share(struct perfmon_scope *wanted)
{
	struct perfmon_scope *scope;
	int err = 0;

	list_for_each_entry(scope, &scopes, node) {
		if (scope->tasks == wanted->tasks && scope->pid == wanted->pid &&
		    scope->inode == wanted->inode && scope->is_v1 == wanted->is_v1) {
			scope->users++;
			return scope;
		}
	}
	scope = kmemdup(wanted, sizeof(*scope), GFP_KERNEL | __GFP_NOWARN);
	if (!scope)
		return ERR_PTR(-ENOMEM);
	if (scope->tasks == PERFMON_PROCESS || scope->tasks == PERFMON_CHILDREN)
		err = follow_forks(scope);
	if (err) {
		kfree(scope);
		return ERR_PTR(err);
	}
	get_pid(scope->pid);
	list_add(&scope->node, &scopes);
	return scope;
}

static int explain(const struct perfmon_spec *spec, const char *string, int err)
{
	switch (err) {
	case -ESRCH:
		return perfmon_fail(err, "event \"%s\": no task has the number %llu", string,
				    spec->pid);
	case -ENOENT:
		return perfmon_fail(err, "event \"%s\": no such cgroup in %s, nor in %s", string,
				    CGROUP_ROOT, CGROUP_V1_ROOT);
	case -ENOMEM:
		return perfmon_no_memory("a set of tasks");
	default:
		return perfmon_fail(err, "event \"%s\": this kernel cannot trace forks", string);
	}
}

/* Return: the tasks that the event @string counts, or a logged ERR_PTR(). */
struct perfmon_scope *perfmon_scope_get(const struct perfmon_spec *spec, const char *string)
{
	struct perfmon_scope wanted = { .tasks = spec->tasks, .users = 1 }, *scope;
	int err = 0;

	if (spec->cgroup)
		err = find_cgroup(&wanted, spec->cgroup);
	else if (spec->pid)
		err = find_pid(&wanted, spec->pid);
	scope = err ? ERR_PTR(err) : share(&wanted);
	put_pid(wanted.pid);
	return IS_ERR(scope) ? ERR_PTR(explain(spec, string, PTR_ERR(scope))) : scope;
}

void perfmon_scope_put(struct perfmon_scope *scope)
{
	if (--scope->users)
		return;
	if (scope->members) {
		fork_probe.data = scope;
		lp_probes_detach(&fork_probe, 1);
		kvfree(scope->members);
	}
	list_del(&scope->node);
	put_pid(scope->pid);
	kfree(scope);
}

size_t perfmon_scopes_bytes(void)
{
	struct perfmon_scope *scope;
	size_t bytes = 0;

	list_for_each_entry(scope, &scopes, node)
		bytes += sizeof(*scope) + (scope->members ? MEMBERS_BYTES : 0);
	return bytes;
}
