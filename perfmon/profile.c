// SPDX-License-Identifier: GPL-2.0-only
/*
 * The built-in overflow handler, and perfmon/samples.
 *
 * Naming an address is too slow for an interrupt, and a table of addresses would
 * fill in the end.  So each CPU counts by address, and before its table is half
 * full a work item moves the counts to the event's table of names.
 */
#include <linux/workqueue.h>

#include "lib/keyed.h"
#include "lib/sums.h"
#include "lib/symbol.h"
#include "state.h"

#define ADDRESS_ROWS	512
#define COLLECT_AT	192

/* Stands for the address of a sample in user space; the command follows it. */
#define USER_KEY	1

struct address_row {
	u64 key[3];
	u64 samples;
};

struct perfmon_addresses {
	struct address_row rows[ADDRESS_ROWS];
	unsigned int used;
	u64 unnamed;
};

struct perfmon_profile {
	struct lp_names names;
	struct lp_sums sums;	/* by name, and whether that is a command */
	unsigned int rows;
	u128 unnamed;
};

/* A CPU's table on its way to the work item.  Under perfmon_mutex. */
static struct perfmon_addresses taken;

static void collect_all(unsigned int least_used);

static void collect_full(struct work_struct *work)
{
	mutex_lock(&perfmon_mutex);
	collect_all(COLLECT_AT);
	mutex_unlock(&perfmon_mutex);
}

static DECLARE_WORK(collect_work, collect_full);

static void wake_collector(struct irq_work *work)
{
	queue_work(system_highpri_wq, &collect_work);
}

static DEFINE_IRQ_WORK(collect_soon, wake_collector);

struct perfmon_addresses *perfmon_addresses_create(unsigned int number)
{
	return kzalloc_node(sizeof(struct perfmon_addresses), GFP_KERNEL | __GFP_NOWARN,
			    cpu_to_node(number));
}

size_t perfmon_addresses_bytes(void)
{
	return kmalloc_size_roundup(sizeof(struct perfmon_addresses));
}

/* On the table's CPU, in any context. */
void perfmon_addresses_add(struct perfmon_addresses *addresses, const struct pt_regs *regs)
{
	u64 key = regs->nip | LP_ADDRESS_LIVE, comm[2] = { };
	struct address_row *row;
	unsigned long flags;

	if (user_mode(regs)) {
		key = USER_KEY;
		memcpy(comm, current->comm, sizeof(comm));
	}
	powerpc_local_irq_pmu_save(flags);
	row = lp_keyed_row(addresses->rows, key, comm[0], comm[1]);
	if (!row)
		addresses->unnamed++;
	else if (!row->samples++ && ++addresses->used == COLLECT_AT)
		irq_work_queue(&collect_soon);
	powerpc_local_irq_pmu_restore(flags);
}

/* On the table's CPU, with PMU interrupts masked. */
void perfmon_addresses_clear(struct perfmon_addresses *addresses)
{
	memset(addresses, 0, sizeof(*addresses));
}

static void take(void *data)
{
	struct perfmon_addresses *addresses = data;
	unsigned long flags;

	powerpc_local_irq_pmu_save(flags);
	taken = *addresses;
	perfmon_addresses_clear(addresses);
	powerpc_local_irq_pmu_restore(flags);
}

/* The count that a row adds to; without room or memory for its name, the unnamed. */
static u128 *count_of(struct perfmon_profile *profile, const struct address_row *row)
{
	bool user = row->key[0] == USER_KEY;
	char text[MODULE_NAME_LEN + 256];
	const char *name;
	u128 *count;

	if (user)
		snprintf(text, sizeof(text), "%.*s", TASK_COMM_LEN - 1, (const char *)&row->key[1]);
	else
		lp_symbol_format(text, sizeof(text), row->key[0], false);
	if (profile->rows >= PERFMON_MAX_SYMBOLS &&
	    !rb_find(text, &profile->names.root, lp_name_compare))
		return &profile->unnamed;
	name = lp_names_intern(&profile->names, text);
	if (!name)
		return &profile->unnamed;

	count = lp_sums_at(&profile->sums, (u64)name, user, 0, 0);
	if (count == profile->sums.discard)
		return &profile->unnamed;
	profile->rows += !*count;
	return count;
}

static void collect(struct perfmon_event *event, unsigned int least_used)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		const struct perfmon_counter *counter = perfmon_counter_of(event, number);

		if (!counter || !counter->sampler ||
		    READ_ONCE(counter->sampler->addresses->used) < least_used)
			continue;
		perfmon_on_cpu(number, take, counter->sampler->addresses);
		event->profile->unnamed += taken.unnamed;
		for (const struct address_row *row = taken.rows; row < taken.rows + ADDRESS_ROWS;
		     row++)
			if (row->samples)
				*count_of(event->profile, row) += row->samples;
		cond_resched();
	}
}

static void collect_all(unsigned int least_used)
{
	struct perfmon_context *ctx;

	list_for_each_entry(ctx, &perfmon_contexts, node)
		for (int slot = 0; slot < PERFMON_MAX_EVENTS; slot++)
			if (ctx->events[slot] && ctx->events[slot]->profile)
				collect(ctx->events[slot], least_used);
}

/* Name every sample taken so far. */
void perfmon_profiles_collect(void)
{
	collect_all(1);
}

struct perfmon_profile *perfmon_profile_create(void)
{
	return kzalloc(sizeof(struct perfmon_profile), GFP_KERNEL | __GFP_NOWARN);
}

/* Forget the samples that have been named; perfmon_sampler_reset() drops the others. */
void perfmon_profile_clear(struct perfmon_profile *profile)
{
	if (!profile)
		return;
	/* Whatever found no memory is among the unnamed. */
	if (lp_sums_free(&profile->sums))
		pr_debug("some samples had no name for lack of memory\n");
	lp_names_clear(&profile->names);
	memset(profile, 0, sizeof(*profile));
}

void perfmon_profile_free(struct perfmon_profile *profile)
{
	perfmon_profile_clear(profile);
	kfree(profile);
}

size_t perfmon_profile_bytes(const struct perfmon_profile *profile)
{
	return profile ? profile->names.bytes + profile->rows * sizeof(struct lp_sum) : 0;
}

u64 perfmon_profile_unnamed(const struct perfmon_profile *profile)
{
	return profile ? profile->unnamed : 0;
}

static void show_row(struct seq_file *m, const struct perfmon_event *event, const char *symbol,
		     u64 samples, const char *comm)
{
	lp_put_text(m, event->ctx->name);
	lp_put_text(m, event->string);
	lp_put_word(m, symbol);
	lp_put_sum(m, samples);
	if (comm)
		lp_put_text(m, comm);
	else
		lp_put_word(m, NULL);
	lp_put_sum(m, event->since_tb);
	lp_end_row(m);
}

static void show_profile(struct seq_file *m, const struct perfmon_event *event)
{
	const struct perfmon_profile *profile = event->profile;
	u64 losses[PERFMON_LOSSES] = { }, other;

	for (struct lp_sum *sum = lp_sums_first(&profile->sums); sum; sum = lp_sums_next(sum)) {
		const char *name = (const char *)sum->key[0];

		show_row(m, event, sum->key[1] ? "(user)" : name, sum->value[0],
			 sum->key[1] ? name : NULL);
	}
	perfmon_event_losses(event, losses);
	other = losses[PERFMON_LOST_SYMBOL] + losses[PERFMON_LOST_DEFERRED];
	if (other)
		show_row(m, event, LP_OTHER, other, NULL);
}

int perfmon_show_samples(struct seq_file *m)
{
	struct perfmon_context *ctx;

	perfmon_profiles_collect();
	list_for_each_entry(ctx, &perfmon_contexts, node)
		for (int slot = 0; slot < PERFMON_MAX_EVENTS; slot++)
			if (ctx->events[slot] && ctx->events[slot]->profile)
				show_profile(m, ctx->events[slot]);
	return 0;
}

/* Once no event is left. */
void perfmon_profiles_exit(void)
{
	irq_work_sync(&collect_soon);
	cancel_work_sync(&collect_work);
}
