// SPDX-License-Identifier: GPL-2.0-only
/*
 * The SysRq key, which prints the worst locks on the console.  It is for a machine
 * that is stuck, so it takes no lock and allocates nothing.
 *
 * The key may have interrupts off.  Adding up the figures of very many CPUs would take too long
 * for that, so a worker prints those.  The waits in progress are always printed at once.
 */
#include <linux/sysrq.h>
#include <linux/workqueue.h>

#include "lib/helpers.h"
#include "contention.h"
#include "registry.h"
#include "sysrq.h"
#include "waits.h"

#define MOST_CPUS_AT_ONCE 64

/* The figures of a name in one mode, and its worst site. */
struct total {
	u128 figure[FIGURES];
	u128 worst[FIGURES];
	unsigned int worst_row;
};

static struct total *totals;

enum { PRINTING_TOTALS, PRINTING_WAITS };
static unsigned long printing;

/* Under lp_mutex.  A key of 0 is none. */
static char wanted_key = 'y', registered_key;
static bool is_live, was_chosen;

/* Rank by time waited, then by time held, then by how often the lock was taken. */
static bool is_worse(const u128 *a, const u128 *b)
{
	if (a[FIGURE_WAIT] != b[FIGURE_WAIT])
		return a[FIGURE_WAIT] > b[FIGURE_WAIT];
	if (a[FIGURE_HOLD] != b[FIGURE_HOLD])
		return a[FIGURE_HOLD] > b[FIGURE_HOLD];
	return a[FIGURE_LOCKS] > b[FIGURE_LOCKS];
}

static void sum_names(bool may_sleep)
{
	memset(totals, 0, lockprof_first_site_row() * sizeof(*totals));
	for (unsigned int row = 0; row < lockprof_first_object_row(); row++) {
		struct lockprof_row_info info;
		u128 figures[FIGURES] = {};
		struct total *total;

		if (!lockprof_describe_row(row, &info))
			continue;
		total = &totals[info.name_id * LOCKPROF_MODES + info.mode];
		lockprof_row_read(row, figures, may_sleep);
		lockprof_merge(total->figure, figures);
		if (!lockprof_is_empty(figures) && !is_worse(total->worst, figures)) {
			memcpy(total->worst, figures, sizeof(figures));
			total->worst_row = row;
		}
	}
}

static void print_total(const struct total *total)
{
	const u128 *figure = total->figure;
	const struct lockprof_label *label;
	struct lockprof_row_info info;
	char hold[24] = "-", preempted[24] = "-";
	const char *name;

	lockprof_describe_row(total->worst_row, &info);
	label = &info.name->label;
	name = label->kind == NAME_OTHER ? LP_OTHER : label->text;
	if (lockprof_is_known(FIGURE_HOLD, label->type, info.mode))
		snprintf(hold, sizeof(hold), "%llu", lockprof_tb_to_us(figure[FIGURE_HOLD]));
	if (lockprof_is_known(FIGURE_PREEMPTED, label->type, info.mode))
		snprintf(preempted, sizeof(preempted), "%llu", (u64)figure[FIGURE_PREEMPTED]);
	pr_crit("%10llu %12s %10llu %12llu %12llu %9s  %s %s %*pE at %s\n",
		(u64)figure[FIGURE_LOCKS], hold, (u64)figure[FIGURE_BLOCKS],
		lockprof_tb_to_us(figure[FIGURE_WAIT]),
		lockprof_tb_to_us(figure[FIGURE_MAX_WAIT]), preempted,
		lockprof_type_words[label->type], lockprof_mode_words[info.mode],
		(int)strlen(name), name, info.text ?: LP_OTHER);
}

/* KERN_CRIT reaches the console even on a machine that was booted with "quiet". */
static void print_totals(bool may_sleep)
{
	if (test_and_set_bit_lock(PRINTING_TOTALS, &printing))
		return;

	pr_crit("%10s %12s %10s %12s %12s %9s  %s\n", "locks", "hold_us", "blocks", "wait_us",
		"max_wait_us", "preempted", "type, mode, name and worst site");
	sum_names(may_sleep);
	for (int i = 0; i < LOCKPROF_WORST; i++) {
		struct total *worst = totals;

		for (struct total *t = totals; t < totals + lockprof_first_site_row(); t++)
			if (is_worse(t->figure, worst->figure))
				worst = t;
		if (lockprof_is_empty(worst->figure))
			break;
		print_total(worst);
		memset(worst, 0, sizeof(*worst));
	}
	lockprof_contention_print_waited(may_sleep);
	clear_bit_unlock(PRINTING_TOTALS, &printing);
}

static void print_totals_later(struct work_struct *work)
{
	print_totals(true);
}

static DECLARE_WORK(totals_work, print_totals_later);

static void print_worst(lp_sysrq_key_t key)
{
	bool is_large = cpumask_weight(&lockprof_waits_area.cpus) > MOST_CPUS_AT_ONCE;

	if (!is_large)
		print_totals(false);
	if (!test_and_set_bit_lock(PRINTING_WAITS, &printing)) {
		lockprof_contention_print_waiting(is_large);
		clear_bit_unlock(PRINTING_WAITS, &printing);
	}
	if (is_large) {
		pr_crit("the totals follow when a worker gets to run\n");
		queue_work(system_long_wq, &totals_work);
	}
}

static char help[24];

static const struct sysrq_key_op operation = {
	.handler = print_worst,
	.help_msg = help,
	.action_msg = "Show the worst locks",
	.enable_mask = SYSRQ_ENABLE_DUMP,
};

/* On return the old key's handler has finished. */
static int move_to(char key)
{
	if (key == registered_key)
		return 0;
	if (key && (!IS_ENABLED(CONFIG_MAGIC_SYSRQ) || register_sysrq_key(key, &operation))) {
		pr_err("sysrq: the key '%c' is taken, or this kernel has no such key\n", key);
		return -EBUSY;
	}
	if (registered_key)
		unregister_sysrq_key(registered_key, &operation);
	registered_key = key;
	snprintf(help, sizeof(help), "show-lockprof(%c)", key);
	return 0;
}

static int set_key(const char *text, const struct kernel_param *kp)
{
	char key = sysfs_streq(text, "off") ? 0 : text[0];
	int err;

	if (!sysfs_streq(text, "off") &&
	    (!isascii(key) || !isalpha(key) || !sysfs_streq(text + 1, ""))) {
		pr_err("sysrq: \"%*pE\" is neither a letter nor \"off\"\n",
		       (int)min_t(size_t, strcspn(text, "\n"), 32), text);
		return -EINVAL;
	}

	mutex_lock(&lp_mutex);
	err = is_live ? move_to(key) : 0;
	if (!err) {
		WRITE_ONCE(wanted_key, key);
		was_chosen = true;
	}
	mutex_unlock(&lp_mutex);
	return err;
}

static int get_key(char *buffer, const struct kernel_param *kp)
{
	char key = READ_ONCE(wanted_key);

	return key ? scnprintf(buffer, PAGE_SIZE, "%c\n", key) :
		     scnprintf(buffer, PAGE_SIZE, "off\n");
}

const struct kernel_param_ops lockprof_sysrq_ops = { .set = set_key, .get = get_key };

void lockprof_sysrq_info(struct seq_file *m)
{
	lp_info_source(m, "source.sysrq", registered_key == wanted_key ? NULL :
		       "the key is taken, or this kernel has no such key");
}

int lockprof_sysrq_init(void)
{
	int err;

	mutex_lock(&lp_mutex);
	totals = lockprof_alloc(lockprof_first_site_row(), sizeof(*totals));
	err = totals ? move_to(wanted_key) : lp_no_memory("the SysRq report");
	/* Drivers depend on this module, so it loads even if its default key is taken. */
	if (err == -EBUSY && !was_chosen)
		err = 0;
	is_live = !err;
	mutex_unlock(&lp_mutex);
	return err;
}

void lockprof_sysrq_exit(void)
{
	mutex_lock(&lp_mutex);
	move_to(0);
	is_live = false;
	mutex_unlock(&lp_mutex);
	cancel_work_sync(&totals_work);
}
