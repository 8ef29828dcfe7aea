// SPDX-License-Identifier: GPL-2.0-only
/*
 * Waits and holds of stall_us or more, for lockprof/stalls.
 */
#include "caller.h"
#include "figures.h"
#include "identity.h"
#include "stalls.h"

#define BURST 8

struct lock_stall {
	struct lp_stall stall;
	u64 identity;
	unsigned long site;
	u16 row;
	u8 flags;
	struct hcall_sum hcalls;
	struct holder holder;
	char holder_cgroup[CGROUP_PATH_SIZE];
};

/* The spins that have had entries in the latest millisecond.  Races only let a few more in. */
static struct {
	u64 since_tb, longest_tb;
	unsigned int count;
} burst ____cacheline_aligned;

static struct lock_stall *lock_stall_of(const struct lp_stall *stall)
{
	return container_of((struct lp_stall *)stall, struct lock_stall, stall);
}

static void commit(struct lock_stall *entry, unsigned long frame)
{
	const struct holder *holder = &entry->holder;

	if (frame)
		entry->stall.depth = lp_stack_save(entry->stall.stack, LP_STALL_FRAMES, entry->site,
						   frame);
	rcu_read_lock();
	lockprof_cgroup_path(entry->holder_cgroup,
			     holder->has_task ? lockprof_task_of(holder->tid) : NULL);
	rcu_read_unlock();
	lp_stall_commit(&entry->stall);
}

/*
 * A waiter writes its entry while it holds the lock.  If hundreds of CPUs that spin in one
 * queue all did, that alone would make the next round of waits stalls too, and so on for ever.
 */
static bool is_in_convoy(u64 wait_tb)
{
	u64 since_tb = READ_ONCE(burst.since_tb), now_tb = mftb();
	unsigned int count = READ_ONCE(burst.count);

	if (now_tb - since_tb > ppc_tb_freq / MSEC_PER_SEC) {
		WRITE_ONCE(burst.since_tb, now_tb);
		WRITE_ONCE(burst.longest_tb, 0);
		count = 0;
	}
	if (count >= BURST && wait_tb / 2 < READ_ONCE(burst.longest_tb))
		return true;
	WRITE_ONCE(burst.count, count + 1);
	WRITE_ONCE(burst.longest_tb, max(wait_tb, READ_ONCE(burst.longest_tb)));
	return false;
}

void lockprof_log_wait(const struct wait *wait, u64 wait_tb)
{
	struct lock_stall *entry;
	struct lp_stall *stall;

	if (wait->flags & WAIT_SPIN && is_in_convoy(wait_tb)) {
		lp_stall_skip(LP_STALL_LOCK_WAIT, wait_tb);
		return;
	}
	stall = lp_stall_begin(LP_STALL_LOCK_WAIT, wait->start_tb, wait_tb);
	if (!stall)
		return;
	entry = lock_stall_of(stall);
	if (wait->flags & WAIT_SPIN && !lockprof_why_no_preempted())
		stall->preempted = wait->mark != lockprof_preempt_mark();
	entry->identity = wait->identity;
	entry->site = wait->site;
	entry->row = wait->row;
	entry->flags = wait->flags;
	entry->hcalls.calls = U64_MAX;
	entry->holder = wait->holder;
	commit(entry, wait->frame);
}

/* The stack is where the lock is released, and the site where it was taken. */
void lockprof_log_hold(const struct lockprof_hold *hold, u64 hold_tb, int preempted,
		       struct hcall_sum hcalls)
{
	struct lp_stall *stall = lp_stall_begin(LP_STALL_LOCK_HOLD, hold->start_tb, hold_tb);
	unsigned long frame = LP_CALLER_SP;
	struct lock_stall *entry = lock_stall_of(stall);

	if (!stall)
		return;
	if (!lockprof_why_no_preempted())
		stall->preempted = preempted;
	entry->identity = ROW_IDENTITY(hold->row);
	entry->site = lockprof_caller(_RET_IP_, &frame);
	entry->row = hold->row;
	entry->flags = lockprof_row_flags(hold->row);
	entry->hcalls = hcalls;
	holder_clear(&entry->holder);
	if (in_task())
		holder_set_task(&entry->holder, current);
	if (entry->flags & WAIT_SPIN)
		holder_set_cpu(&entry->holder, raw_smp_processor_id());
	entry->holder.preempted = preempted > 0;
	entry->holder.row = hold->row;
	commit(entry, frame);
}

static void put_name(struct seq_file *m, const struct lp_stall *stall)
{
	lockprof_put_lock(m, lock_stall_of(stall)->identity, lock_stall_of(stall)->flags);
}

static void put_more(struct seq_file *m, const struct lp_stall *stall)
{
	const struct lock_stall *entry = lock_stall_of(stall);
	const char *cgroup = entry->holder_cgroup, *stack = NULL;
	bool watched = entry->hcalls.calls != U64_MAX;

	/* A holder that had exited by the end of the wait is known from its token, if at all. */
	if (!*cgroup && entry->holder.cgroup != NOT_SEEN)
		cgroup = lp_label_text(lp_ledger_cgroup(&lockprof_ledger, entry->holder.cgroup));
	if (entry->holder.stack != NOT_SEEN)
		stack = lp_label_text(lp_ledger_stack(&lockprof_ledger, entry->holder.stack));

	lp_put_word(m, type_word(entry->flags));
	lp_put_word(m, mode_word(entry->flags));
	lockprof_put_site(m, entry->row, entry->site);
	lockprof_put_holder(m, &entry->holder, NULL, cgroup ?: "");
	lp_put_word(m, stack);
	lp_put_known(m, watched, entry->hcalls.calls);
	lp_put_known(m, watched, entry->hcalls.tb);
}

static const struct lp_stall_ops ops = {
	.entry_bytes = sizeof(struct lock_stall),
	.kinds = BIT(LP_STALL_LOCK_WAIT) | BIT(LP_STALL_LOCK_HOLD),
	.put_name = put_name,
	.put_more = put_more,
	.on_threshold = lockprof_figures_recheck,
};

int lockprof_stalls_init(void)
{
	return lp_stalls_init(&ops);
}
