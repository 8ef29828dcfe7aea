// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tables of sample_detail=1: samples by task, cgroup and stack.
 */
#include "attribution.h"
#include "charge.h"
#include "sampler.h"

enum { EVENT, PID, COMM, CGROUP, SYMBOL, STACK, DIMENSIONS };
enum { SERVICES, TASKS, STACKS, TALLIES };

/* Changes under lp_mutex; a CPU that is coming online reads it too. */
static bool is_on;

static const struct perfmon_event *find_event(u64 since_tb)
{
	struct perfmon_context *ctx;
	struct perfmon_event *event;

	list_for_each_entry(ctx, &perfmon_contexts, node)
		for_each_event(event, ctx)
			if (event->since_tb == since_tb)
				return event;
	return NULL;
}

/* The columns "context event since_tb". */
static void put_event(struct seq_file *m, u64 since_tb)
{
	const struct perfmon_event *event = find_event(since_tb);

	lp_put_text(m, event->ctx->name);
	lp_put_text(m, event->string);
	lp_put_sum(m, since_tb);
}

static const struct lp_dimension dimensions[DIMENSIONS] = {
	[EVENT] = { LP_NUMBER, put_event },
	[PID] = { LP_NUMBER, lp_put_pid },
	[COMM] = { LP_TEXT },
	[CGROUP] = { LP_TEXT },
	[SYMBOL] = { LP_WORD },
	[STACK] = { LP_WORD },
};

#define SAMPLES_BY(keys) \
	dimensions, BIT(EVENT) | BIT(COMM) | BIT(CGROUP) | (keys), BIT(EVENT), 1, .level = 1

static struct lp_tally tallies[TALLIES] = {
	[SERVICES] = { "sample_services", SAMPLES_BY(0), .limit = 16384 },
	[TASKS] = { "sample_tasks", SAMPLES_BY(BIT(PID)), .limit = 32768 },
	[STACKS] = { "sample_stacks", SAMPLES_BY(BIT(SYMBOL) | BIT(STACK)), .limit = 32768 },
};

/* The idle tasks are named for their CPUs, and would take a row each. */
static u64 label_comm(const u64 *key)
{
	if (key[PERFMON_KEY_COMM_END] == LP_KEY_OTHER)
		return LP_KEY_OTHER;
	if (!memcmp(&key[PERFMON_KEY_COMM], "swapper/", sizeof(u64)))
		return lp_label("swapper");
	return lp_label_comm(key[PERFMON_KEY_COMM], key[PERFMON_KEY_COMM_END]);
}

static u64 label_innermost(u64 stack)
{
	const char *frames = lp_label_text(stack), *last = frames ? strrchr(frames, ';') : NULL;

	return last ? lp_label(last + 1) : stack;
}

static void post(struct lp_ledger *ledger, const struct lp_posting *posting)
{
	const u64 *key = posting->key;
	u64 keys[DIMENSIONS] = { key[PERFMON_KEY_EVENT] };

	if (!find_event(keys[EVENT]))
		return;
	keys[COMM] = label_comm(key);
	keys[CGROUP] = lp_ledger_cgroup(ledger, key[PERFMON_KEY_CGROUP]);
	if (posting->shape == PERFMON_SHAPE_TASK) {
		keys[PID] = key[PERFMON_KEY_DETAIL] ? key[PERFMON_KEY_DETAIL] - 1 : LP_KEY_OTHER;
		lp_tally_add(&tallies[SERVICES], keys, posting->values);
		lp_tally_add_task(&tallies[TASKS], keys, PID, posting->values);
	} else {
		keys[STACK] = lp_ledger_stack(ledger, key[PERFMON_KEY_DETAIL]);
		keys[SYMBOL] = label_innermost(keys[STACK]);
		lp_tally_add(&tallies[STACKS], keys, posting->values);
	}
}

struct lp_ledger perfmon_ledger = { post, tallies, TALLIES };

/* The book of a CPU's samplers, or NULL while they are to charge nothing. */
struct lp_book *perfmon_book_of(unsigned int cpu)
{
	return READ_ONCE(is_on) ? lp_area_of(&perfmon_ledger.books, cpu) : NULL;
}

/* Call this after counting has started or stopped. */
void perfmon_attribution_run(void)
{
	lp_ledger_run(&perfmon_ledger, is_on && lp_span.running);
}

/* A sampler may be there though its counter is not in use, and is then used later as it is. */
static void hand_out_book(const struct perfmon_event *event, const struct perfmon_cpu *cpu)
{
	struct perfmon_sampler *sampler = cpu->counters[event->slot].sampler;

	if (sampler && !event->handler)
		/* The handler must find the book prepared. */
		smp_store_release(&sampler->book, perfmon_book_of(cpu->number));
}

static void hand_out_books(bool on)
{
	const struct perfmon_cpu *cpu;
	struct perfmon_context *ctx;
	struct perfmon_event *event;

	cpus_read_lock();
	WRITE_ONCE(is_on, on);
	list_for_each_entry(ctx, &perfmon_contexts, node)
		for_each_event(event, ctx)
			for_each_in_area_resched(cpu, &ctx->cpus)
				hand_out_book(event, cpu);
	cpus_read_unlock();
}

/* Switching on starts the tables afresh; switching off keeps them. */
int perfmon_attribution_set(unsigned int detail)
{
	int err = detail ? lp_ledger_alloc(&perfmon_ledger) : 0;

	if (err || detail == is_on)
		return err;
	if (detail) {
		lp_ledger_clear(&perfmon_ledger);
		lp_ledger_run(&perfmon_ledger, lp_span.running);
	}
	hand_out_books(detail);
	if (!detail) {
		/* Overflow handlers run under RCU. */
		synchronize_rcu();
		perfmon_attribution_run();
	}
	return 0;
}

static bool has_gone(u64 since_tb)
{
	return !find_event(since_tb);
}

/* As in perfmon/samples, an event that is removed takes its rows with it. */
static void drop_removed_events(void)
{
	for (int i = 0; i < TALLIES; i++)
		lp_tally_prune(&tallies[i], has_gone);
}

int perfmon_show_attribution(struct seq_file *m)
{
	drop_removed_events();
	return lp_ledger_show(&perfmon_ledger, m);
}

void perfmon_attribution_info(struct seq_file *m)
{
	drop_removed_events();
	lp_info_u64(m, "sample_detail", is_on);
	lp_ledger_info(&perfmon_ledger, m);
}

void perfmon_attribution_exit(void)
{
	lp_ledger_exit(&perfmon_ledger);
}
