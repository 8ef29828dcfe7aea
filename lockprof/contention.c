// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the waits of kernel=1 from all CPUs, for lockprof/contention and for SysRq.
 */
#include "lib/sums.h"
#include "lib/symbol.h"
#include "contention.h"
#include "registry.h"
#include "waits.h"

/* Under lockprof_mutex. */
static struct lp_names site_names = { .offsets = true }, lock_names;

static inline const char *type_word(unsigned int flags)
{
	if (flags & WAIT_MUTEX)
		return "mutex";
	if (flags & WAIT_RT)
		return "rtmutex";
	if (flags & WAIT_PERCPU)
		return "percpu_rwsem";
	if (flags & (WAIT_READ | WAIT_WRITE))
		return flags & WAIT_SPIN ? "rwlock" : "rwsem";
	return flags & WAIT_SPIN ? "spinlock" : "semaphore";
}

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

/* Only once no row refers to a name. */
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

/* Like lp_address_name(), but for any context. */
static const char *name_now(char *text, size_t size, u64 address, bool offset)
{
	if (lp_retired_name(address))
		return lp_retired_name(address);
	if (!address)
		return "-";
	lp_symbol_format(text, size, address, offset);
	return text;
}

static void print_row(const char *state, const struct row *row)
{
	char site[128], lock[128];

	pr_crit("%-8s %10llu %12llu %12llu  %s %s at %s\n", state, row->figure[BLOCKS],
		lockprof_tb_to_us(row->figure[WAIT_TB]),
		lockprof_tb_to_us(row->figure[MAX_WAIT_TB]), type_word(row->key[KEY_FLAGS]),
		name_now(lock, sizeof(lock), row->key[KEY_LOCK], false),
		name_now(site, sizeof(site), row->key[KEY_SITE], true));
}

/* Print the rows of the scratch table that waited longest, and empty it. */
static void print_worst(struct table *table, const char *state)
{
	for (int i = 0; i < LOCKPROF_WORST; i++) {
		struct row *worst = table->rows;

		for (struct row *row = table->rows; row < table->rows + ROWS; row++)
			if (row->figure[WAIT_TB] > worst->figure[WAIT_TB])
				worst = row;
		if (!worst->figure[WAIT_TB])
			break;
		print_row(state, worst);
		worst->figure[WAIT_TB] = 0;
	}
	memset(table, 0, sizeof(*table));
}

/* The wait may end or be replaced while we look; at worst that mislabels a line. */
static void add_unfinished(struct table *scratch, const struct wait *wait)
{
	unsigned long site = READ_ONCE(wait->site);
	u64 start_tb = READ_ONCE(wait->start_tb);
	s64 wait_tb = mftb() - start_tb;

	if (site && wait_tb > 0)
		add_waits(scratch, site, wait->symbol, wait->flags, 1, wait_tb, wait_tb);
}

/* For SysRq, which runs under RCU on one CPU at a time, and must not lock or allocate. */
void lockprof_contention_print(void)
{
	/* Pairs with lockprof_waits_alloc(). */
	struct shared *shared = smp_load_acquire(&lockprof_waits_shared);
	struct table *scratch;
	unsigned int cpu;

	if (!shared)
		return;
	scratch = &shared->scratch;
	pr_crit("%-8s %10s %12s %12s  %s\n", "kernel", "blocks", "wait_us", "max_wait_us",
		"type, lock and site");

	for_each_cpu(cpu, &lockprof_waits_area.cpus) {
		const struct row *rows = waits_of(cpu)->table.rows;

		for (const struct row *row = rows; row < rows + ROWS; row++)
			if (lp_keyed_used(row->key))
				add_waits(scratch, row->key[KEY_SITE], row->key[KEY_LOCK],
					  row->key[KEY_FLAGS], row->figure[BLOCKS],
					  row->figure[WAIT_TB], row->figure[MAX_WAIT_TB]);
	}
	print_worst(scratch, "waited");

	/* On a machine that is stuck, the wait that matters has not ended. */
	for_each_cpu(cpu, &lockprof_waits_area.cpus)
		for (unsigned int i = 0; i < READ_ONCE(waits_of(cpu)->depth); i++)
			add_unfinished(scratch, &waits_of(cpu)->spins[i]);
	for (unsigned int i = 0; i < BIT(SLEEPER_BITS); i++)
		for (int way = 0; way < SLEEPER_WAYS; way++)
			if (READ_ONCE(shared->sleepers[i].tasks[way]))
				add_unfinished(scratch, &shared->sleepers[i].waits[way]);
	print_worst(scratch, "waiting");
}
