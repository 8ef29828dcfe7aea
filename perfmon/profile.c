// SPDX-License-Identifier: GPL-2.0-only
/*
 * The built-in overflow handler, and perfmon/samples.
 *
 * Naming an address is too slow for an interrupt, and a table of addresses would
 * fill in the end.  So each CPU counts by address, and before its table is half
 * full a work item moves the counts to the event's table of names.
 */
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "lib/keyed.h"
#include "lib/symbol.h"
#include "attribution.h"
#include "idle.h"
#include "readings.h"
#include "sampler.h"

#define COLLECT_AT	192

/* The key of samples in user space, in place of an address.  The command's name follows. */
#define USER_KEY	1
#define IDLE_KEY	2

/* A row of perfmon/samples. */
struct named_row {
	struct rb_node node;
	u128 samples;
	u64 since_tb;	/* an earlier row of this name may have been given up at that time */
	bool retired;
	char name[];	/* a symbol, or USER_MARK and a command */
};

#define USER_MARK ' '

/* The copy of a CPU's table that is being named.  lp_mutex protects it. */
static struct perfmon_addresses taken;

static void collect_all(unsigned int least_used);

static void collect_full(struct work_struct *work)
{
	mutex_lock(&lp_mutex);
	collect_all(COLLECT_AT);
	mutex_unlock(&lp_mutex);
}

static DECLARE_WORK(collect_work, collect_full);

static void wake_collector(struct irq_work *work)
{
	queue_work(system_highpri_wq, &collect_work);
}

static DEFINE_IRQ_WORK(collect_soon, wake_collector);

/* On the table's CPU, in any context. */
void perfmon_addresses_add(struct perfmon_addresses *addresses, const struct pt_regs *regs)
{
	u64 key = regs->nip | LP_ADDRESS_LIVE, comm[2] = { };
	struct perfmon_address_row *row;
	unsigned long flags;

	if (user_mode(regs)) {
		key = USER_KEY;
		memcpy(comm, current->comm, sizeof(comm));
	} else if (perfmon_sample_is_idle(regs)) {
		key = IDLE_KEY;
	}
	powerpc_local_irq_pmu_save(flags);
	row = lp_keyed_row(addresses->rows, key, comm[0], comm[1]);
	if (!row)
		addresses->unnamed++;
	else if (!row->samples++ && ++addresses->used == COLLECT_AT)
		irq_work_queue(&collect_soon);
	powerpc_local_irq_pmu_restore(flags);
}

static void take(void *addresses)
{
	memcpy(&taken, addresses, sizeof(taken));
	memset(addresses, 0, sizeof(taken));
}

static struct named_row *row_of(const struct rb_node *node)
{
	return rb_entry(node, struct named_row, node);
}

static int compare(const void *name, const struct rb_node *node)
{
	return strcmp(name, row_of(node)->name);
}

static bool less(struct rb_node *a, const struct rb_node *b)
{
	return compare(row_of(a)->name, b) < 0;
}

/* The count of @name, or that of the unnamed samples if it gets no row. */
static u128 *count_of(struct perfmon_profile *profile, const char *name)
{
	struct rb_node *node = rb_find(name, &profile->root, compare);
	size_t bytes = sizeof(struct named_row) + strlen(name) + 1;
	struct named_row *row = NULL;

	if (node)
		return &row_of(node)->samples;
	if (profile->rows < PERFMON_MAX_SYMBOLS)
		row = kzalloc(bytes, GFP_KERNEL | __GFP_NOWARN);
	if (!row)
		return &profile->unnamed;
	strscpy(row->name, name, bytes - sizeof(*row));
	row->since_tb = profile->unloaded_tb;
	rb_add(&row->node, &profile->root, less);
	profile->rows++;
	profile->bytes += bytes;
	return &row->samples;
}

static void name_row(struct perfmon_profile *profile, const struct perfmon_address_row *row)
{
	char name[MODULE_NAME_LEN + 256];

	if (row->key[0] == USER_KEY)
		snprintf(name, sizeof(name), "%c%.*s", USER_MARK, TASK_COMM_LEN - 1,
			 (const char *)&row->key[1]);
	else if (row->key[0] == IDLE_KEY)
		strscpy(name, PERFMON_IDLE_SYMBOL, sizeof(name));
	else
		lp_symbol_format(name, sizeof(name), row->key[0], false);
	*count_of(profile, name) += row->samples;
}

static void collect(struct perfmon_event *event, unsigned int least_used)
{
	const struct perfmon_counter *counter;
	unsigned int number;

	for_each_counter(counter, number, event) {
		cond_resched();
		if (!counter->sampler || READ_ONCE(counter->sampler->addresses->used) < least_used)
			continue;
		perfmon_on_cpu(number, take, counter->sampler->addresses);
		event->profile.unnamed += taken.unnamed;
		for (int i = 0; i < PERFMON_ADDRESS_ROWS; i++)
			if (taken.rows[i].samples)
				name_row(&event->profile, &taken.rows[i]);
	}
}

static void collect_all(unsigned int least_used)
{
	struct perfmon_context *ctx;
	struct perfmon_event *event;

	list_for_each_entry(ctx, &perfmon_contexts, node)
		for_each_event(event, ctx)
			if (!event->handler)
				collect(event, least_used);
}

/* Name every sample taken so far. */
void perfmon_profiles_collect(void)
{
	collect_all(1);
}

static void retire(struct perfmon_profile *profile, const char *module)
{
	struct rb_node *node, *next;
	size_t length = strlen(module);

	for (node = rb_first(&profile->root); node; node = next) {
		struct named_row *row = row_of(node);

		next = rb_next(node);
		if (row->retired || strncmp(row->name, module, length) || row->name[length] != ':')
			continue;
		profile->rows--;
		if (profile->retired_rows < PERFMON_MAX_SYMBOLS) {
			profile->retired_rows++;
			row->retired = true;
			continue;
		}
		profile->unloaded += row->samples;
		profile->unloaded_tb = mftb();
		profile->bytes -= sizeof(*row) + strlen(row->name) + 1;
		rb_erase(node, &profile->root);
		kfree(row);
	}
}

/* Keep the rows of a module that is being unloaded from using up the tables. */
void perfmon_profiles_retire(const struct module *module)
{
	struct perfmon_context *ctx;
	struct perfmon_event *event;

	list_for_each_entry(ctx, &perfmon_contexts, node)
		for_each_event(event, ctx)
			retire(&event->profile, module->name);
}

/* Forget the samples that have been named; perfmon_sampler_reset() drops the others. */
void perfmon_profile_clear(struct perfmon_profile *profile)
{
	struct named_row *row, *next;

	rbtree_postorder_for_each_entry_safe(row, next, &profile->root, node)
		kfree(row);
	memset(profile, 0, sizeof(*profile));
}

static void show_row(struct seq_file *m, const struct perfmon_event *event, const char *symbol,
		     u128 samples, const char *comm, u64 since_tb)
{
	lp_put_text(m, event->ctx->name);
	lp_put_text(m, event->string);
	lp_put_word(m, symbol);
	lp_put_sum(m, samples);
	if (comm)
		lp_put_text(m, comm);
	else
		lp_put_word(m, NULL);
	lp_put_sum(m, max(event->since_tb, since_tb));
	lp_end_row(m);
}

static void show_profile(struct seq_file *m, const struct perfmon_event *event)
{
	u128 losses[PERFMON_LOSSES] = { }, other;

	for (struct rb_node *node = rb_first(&event->profile.root); node; node = rb_next(node)) {
		const struct named_row *row = row_of(node);

		if (row->name[0] == USER_MARK)
			show_row(m, event, "(user)", row->samples, row->name + 1, 0);
		else
			show_row(m, event, row->name, row->samples, NULL, row->since_tb);
	}
	if (event->profile.unloaded)
		show_row(m, event, "(unloaded)", event->profile.unloaded, NULL, 0);
	perfmon_event_losses(event, losses, true);
	other = losses[PERFMON_LOST_SYMBOL] + losses[PERFMON_LOST_DEFERRED];
	if (other)
		show_row(m, event, LP_OTHER, other, NULL, 0);
}

int perfmon_show_samples(struct seq_file *m)
{
	struct perfmon_context *ctx;
	struct perfmon_event *event;

	perfmon_profiles_collect();
	list_for_each_entry(ctx, &perfmon_contexts, node)
		for_each_event(event, ctx)
			if (!event->handler)
				show_profile(m, event);
	return 0;
}

/* Call once no event is left. */
void perfmon_profiles_exit(void)
{
	irq_work_sync(&collect_soon);
	cancel_work_sync(&collect_work);
	perfmon_attribution_exit();
}
