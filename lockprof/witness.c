// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where a waiter and its holder are: their stacks and cgroups.
 *
 * The stack of a holder that sleeps can be read from here.  Only its own CPU knows where one
 * that runs is, so that CPU is asked by an IPI.  Nobody waits for the answer with a lock at
 * stake, and however many CPUs spin, a holder is interrupted once in SIGHTING_US at most.
 */
#include <linux/delay.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "lib/area.h"
#include "charge.h"
#include "state.h"
#include "turns.h"
#include "witness.h"

/* How long a reader of lockprof/waiting gives a CPU to answer. */
#define PATIENCE_MS	50

/* Whoever sets @is_open owns the rest until the CPU that was asked has cleared it. */
struct question {
	call_single_data_t csd;
	unsigned int is_open;
	unsigned int flags;
	const void *lock;
	u64 asked_tb;
};

static struct lp_area questions = { .what = "the holders", .bytes = sizeof(struct question) };

/* The readers' question, under lp_mutex. */
static struct {
	struct question question;
	pid_t tid;
	unsigned int depth;
	unsigned long ips[STACK_FRAMES];
} reading;

static void close_question(struct question *question)
{
	/* Pairs with open_question() and with the readers. */
	smp_store_release(&question->is_open, false);
}

static bool open_question(struct question *question)
{
	return !cmpxchg_acquire(&question->is_open, false, true);
}

static void send_question(struct question *question, unsigned int cpu, smp_call_func_t answer)
{
	INIT_CSD(&question->csd, answer, question);
	if (smp_call_function_single_async(cpu, &question->csd))
		close_question(question);
}

/* The registers are NULL if the CPU found the call by polling. */
static unsigned int interrupted_stack(unsigned long *ips)
{
	return get_irq_regs() ? lp_stack_save_regs(ips, STACK_FRAMES, get_irq_regs()) : 0;
}

/* By now the lock may have been released, and even freed. */
static void answer_waiter(void *data)
{
	struct question *question = data;
	unsigned long ips[STACK_FRAMES];
	struct lp_page *page = NULL;
	unsigned int cpu, depth = 0;

	if (lockprof_charges(DETAIL_WAITS) &&
	    lock_owner(question->lock, question->flags, true, &cpu) == current)
		depth = interrupted_stack(ips);
	if (depth)
		page = lockprof_open_book();
	if (page) {
		lockprof_sighted(question->lock, lp_page_stack(page, ips, depth));
		lockprof_close_book();
	}
	close_question(question);
}

static void ask_holder(const struct wait *wait, unsigned int cpu)
{
	struct question *question = lp_area_of(&questions, cpu);
	u64 now_tb = mftb();

	if (!question || cpu == raw_smp_processor_id() || in_nmi() ||
	    now_tb - READ_ONCE(question->asked_tb) < SIGHTING_US * tb_ticks_per_usec ||
	    !open_question(question))
		return;
	WRITE_ONCE(question->asked_tb, now_tb);
	question->lock = wait->lock;
	question->flags = wait->flags;
	send_question(question, cpu, answer_waiter);
}

static __always_inline void witness(struct lp_page *page, struct wait *wait,
				    const struct task_struct *holder)
{
	unsigned long ips[STACK_FRAMES];
	unsigned int depth;

	if (wait->frame) {
		depth = lp_stack_save(ips, STACK_FRAMES, wait->site, wait->frame);
		wait->stack = lp_page_stack(page, ips, depth);
	}
	if (in_task())
		wait->cgroup = lp_page_cgroup(page, current);

	rcu_read_lock();
	if (holder && lockprof_is_alive(holder)) {
		wait->holder.cgroup = lp_page_cgroup(page, holder);
		depth = lockprof_sleeping_stack(ips, STACK_FRAMES, holder);
		if (depth)
			wait->holder.stack = lp_page_stack(page, ips, depth);
		else
			ask_holder(wait, task_cpu(holder));
	} else if (wait->holder.has_cpu) {
		/* An interrupt of the idle task, which has no number. */
		ask_holder(wait, wait->holder.cpu);
	}
	rcu_read_unlock();
}

/* Fill in the tokens of a wait that begins, and of its @holder if any.  Preemption is off. */
void lockprof_witness(struct wait *wait, const struct task_struct *holder)
{
	struct lp_page *page;
	unsigned long flags;

	powerpc_local_irq_pmu_save(flags);
	page = lockprof_open_book();
	if (likely(page)) {
		witness(page, wait, holder);
		lockprof_close_book();
	}
	powerpc_local_irq_pmu_restore(flags);
}

static void answer_reader(void *data)
{
	reading.depth = current->pid == reading.tid ? interrupted_stack(reading.ips) : 0;
	close_question(data);
}

/*
 * For a reader: the stack of thread @tid, which runs on @cpu.  A CPU that has interrupts off
 * does not answer, and until it has, no other is asked.  Return: the depth, or 0.
 */
unsigned int lockprof_running_stack(unsigned long *ips, unsigned int cpu, pid_t tid)
{
	unsigned long until = jiffies + msecs_to_jiffies(PATIENCE_MS);

	if (!open_question(&reading.question))
		return 0;
	reading.tid = tid;
	reading.depth = 0;
	send_question(&reading.question, cpu, answer_reader);
	/* Pairs with close_question(). */
	while (smp_load_acquire(&reading.question.is_open)) {
		if (time_after(jiffies, until))
			return 0;
		usleep_range(50, 200);
	}
	memcpy(ips, reading.ips, reading.depth * sizeof(*ips));
	return reading.depth;
}

int lockprof_witness_alloc(void)
{
	return lp_area_alloc(&questions);
}

static void await_answer(const struct question *question)
{
	while (READ_ONCE(question->is_open))
		schedule_timeout_uninterruptible(1);
}

/* Nobody asks any more. */
void lockprof_witness_exit(void)
{
	const struct question *question;

	await_answer(&reading.question);
	for_each_in_area_resched(question, &questions)
		await_answer(question);
	/* The last answers have yet to return, with interrupts off. */
	synchronize_rcu();
}
