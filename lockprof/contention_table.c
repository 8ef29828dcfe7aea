// SPDX-License-Identifier: GPL-2.0-only
/*
 * lockprof/contention: the waits of all CPUs, with names for their addresses.
 */
#include "lib/sums.h"
#include "lib/symbol.h"
#include "waits.h"

/* Under lockprof_mutex. */
static struct lp_names site_names = { .offsets = true }, lock_names;

static void merge(u128 *sum, const struct row *row)
{
	lp_sum_add(sum, row->figure, MAX_WAIT_TB);
	sum[MAX_WAIT_TB] = max_t(u64, sum[MAX_WAIT_TB], READ_ONCE(row->figure[MAX_WAIT_TB]));
}

static void sum_rows(struct lp_sums *sums, u128 *other)
{
	unsigned int cpu;

	for_each_cpu(cpu, &lockprof_waits_area.cpus) {
		const struct table *table = &waits_of(cpu)->table;

		merge(other, &table->other);
		/* A row is claimed just before its first wait is added. */
		for (const struct row *row = table->rows; row < table->rows + ROWS; row++)
			if (lp_keyed_used(row->key) && READ_ONCE(row->figure[BLOCKS]))
				merge(lp_sums_at(sums, row->key[KEY_SITE], row->key[KEY_LOCK],
						 row->key[KEY_FLAGS], 0), row);
		cond_resched();
	}
}

int lockprof_contention_show(struct seq_file *m)
{
	struct lp_sums by_address = {}, by_name = {};
	u128 other[WAIT_FIGURES] = {};
	struct lp_sum *sum;
	int err = 0;

	/* By address first, so that each is looked up once and not once for each CPU. */
	sum_rows(&by_address, other);
	for (sum = lp_sums_first(&by_address); sum; sum = lp_sums_next(sum)) {
		const char *site = lp_address_name(&site_names, sum->key[KEY_SITE]), *lock = NULL;
		struct row row;

		if (sum->key[KEY_LOCK])
			lock = lp_address_name(&lock_names, sum->key[KEY_LOCK]);
		if (!site || (sum->key[KEY_LOCK] && !lock))
			err = -ENOMEM;
		for (int i = 0; i < WAIT_FIGURES; i++)
			row.figure[i] = sum->value[i];
		merge(lp_sums_at(&by_name, (u64)site, (u64)lock, sum->key[KEY_FLAGS], 0), &row);
	}

	for (sum = lp_sums_first(&by_name); sum; sum = lp_sums_next(sum)) {
		lp_put_word(m, (const char *)sum->key[KEY_SITE]);
		lp_put_word(m, type_word(sum->key[KEY_FLAGS]));
		lp_put_word(m, (const char *)sum->key[KEY_LOCK]);
		lp_put_sums(m, sum->value, WAIT_FIGURES);
		lp_put_word(m, lockprof_mode_words[!!(sum->key[KEY_FLAGS] & WAIT_READ)]);
		lp_end_row(m);
	}
	if (other[BLOCKS]) {
		seq_puts(m, LP_OTHER " - -");
		lp_put_sums(m, other, WAIT_FIGURES);
		lp_put_word(m, NULL);
		lp_end_row(m);
	}
	return lp_sums_free(&by_address) | lp_sums_free(&by_name) | err;
}

void lockprof_contention_retire(const struct module *mod, unsigned long state)
{
	unsigned int cpu;

	for_each_cpu(cpu, &lockprof_waits_area.cpus) {
		struct row *rows = waits_of(cpu)->table.rows;

		for (struct row *row = rows; row < rows + ROWS; row++) {
			if (!lp_keyed_used(row->key))
				continue;
			lp_address_retire(&site_names, &row->key[KEY_SITE], mod, state);
			lp_address_retire(&lock_names, &row->key[KEY_LOCK], mod, state);
		}
		cond_resched();
	}
}

/* Once no row refers to them. */
void lockprof_contention_forget_names(void)
{
	/* SysRq may be printing one. */
	if (lockprof_contention_name_bytes())
		synchronize_rcu();
	lp_names_clear(&site_names);
	lp_names_clear(&lock_names);
}

size_t lockprof_contention_name_bytes(void)
{
	return site_names.bytes + lock_names.bytes;
}

void lockprof_contention_info(struct seq_file *m)
{
	u64 lost = 0, other = 0;
	unsigned int cpu;

	for_each_cpu(cpu, &lockprof_waits_area.cpus) {
		lost += READ_ONCE(waits_of(cpu)->lost);
		other += READ_ONCE(waits_of(cpu)->table.other.figure[BLOCKS]);
	}
	lp_info_u64(m, "limit.contention", ROWS);
	lp_info_u64(m, "limit.waits", SLEEPER_WAYS << SLEEPER_BITS);
	lp_info_u64(m, "lost.contention", other);
	lp_info_u64(m, "lost.waits", lost);
}
