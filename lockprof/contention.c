// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the waits of kernel=1 from all CPUs, for lockprof/contention and for SysRq.
 */
#include <linux/slab.h>

#include "lib/sums.h"
#include "lib/symbol.h"
#include "contention.h"
#include "registry.h"
#include "waits.h"

/* Under lp_mutex. */
static struct lp_names site_names = { .offsets = true }, lock_names;

/*
 * The waits of modules that have gone, by retired addresses, so that their rows on the
 * CPUs can be used again.  SysRq cannot take the mutex, so a change also holds a bit lock,
 * which SysRq only tries to take.
 */
static struct lp_sums unloaded;
static unsigned long unloaded_is_locked;

static void lock_unloaded(void)
{
	while (test_and_set_bit_lock(0, &unloaded_is_locked))
		schedule_timeout_uninterruptible(1);
}

static void unlock_unloaded(void)
{
	clear_bit_unlock(0, &unloaded_is_locked);
}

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

static void merge(u128 *sum, const struct wait_row *row)
{
	lp_sum_add(sum, row->figure, MAX_WAIT_TB);
	sum[MAX_WAIT_TB] = max_t(u64, sum[MAX_WAIT_TB], READ_ONCE(row->figure[MAX_WAIT_TB]));
}

static void merge_sum(u128 *sum, const u128 *more)
{
	sum[BLOCKS] += more[BLOCKS];
	sum[WAIT_TB] += more[WAIT_TB];
	sum[MAX_WAIT_TB] = max_t(u64, sum[MAX_WAIT_TB], more[MAX_WAIT_TB]);
}

static void sum_rows(struct lp_sums *sums, u128 *other)
{
	struct cpu_waits *waits;

	for_each_sum(sum, &unloaded)
		merge_sum(lp_sums_at(sums, sum->key[KEY_SITE], sum->key[KEY_LOCK],
				     sum->key[KEY_FLAGS], 0), sum->value);
	for_each_in_area(waits, &lockprof_waits_area) {
		merge(other, &waits->table.other);
		/* A row is claimed just before its first wait is added. */
		for_each_keyed_row(row, waits->table.rows)
			if (READ_ONCE(row->figure[BLOCKS]))
				merge(lp_sums_at(sums, row->key[KEY_SITE], row->key[KEY_LOCK],
						 row->key[KEY_FLAGS], 0), row);
		cond_resched();
	}
}

int lockprof_contention_show(struct seq_file *m)
{
	struct lp_sums by_address = {}, by_name = {};
	u128 other[WAIT_FIGURES] = {};
	int err = 0;

	/* By address first, so that each is looked up once and not once for each CPU. */
	sum_rows(&by_address, other);
	for_each_sum(sum, &by_address) {
		const char *site = lp_address_name(&site_names, sum->key[KEY_SITE]), *lock = NULL;

		if (sum->key[KEY_LOCK])
			lock = lp_address_name(&lock_names, sum->key[KEY_LOCK]);
		if (!site || (sum->key[KEY_LOCK] && !lock))
			err = -ENOMEM;
		merge_sum(lp_sums_at(&by_name, (u64)site, (u64)lock, sum->key[KEY_FLAGS], 0),
			  sum->value);
	}

	for_each_sum(sum, &by_name) {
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

/* Replace an address, which its CPU may be comparing, by its name.  False without memory. */
static bool retire(struct lp_names *names, u64 *address, bool goes)
{
	const char *name = *address ? lp_address_name(names, *address) : NULL;

	if (name)
		WRITE_ONCE(*address, (u64)name & ~LP_ADDRESS_LIVE);
	else if (goes)
		WRITE_ONCE(*address, 1);	/* prints as unknown; 0 would mean "no address" */
	return name || !*address;
}

/* If a row's site or lock is about to go, retire both, so that no wait matches it again. */
static bool retire_row(struct wait_row *row, const struct module *mod, unsigned long state)
{
	u64 *site = &row->key[KEY_SITE], *lock = &row->key[KEY_LOCK];
	bool site_goes = lp_address_goes(*site, mod, state);
	bool lock_goes = lp_address_goes(*lock, mod, state), done;

	if (!site_goes && !lock_goes && !lp_retired_name(*site) && !lp_retired_name(*lock))
		return false;
	done = retire(&site_names, site, site_goes);
	return retire(&lock_names, lock, lock_goes) && done;
}

/* Without memory the row stays where it is, and is still shown. */
static void move_to_unloaded(struct wait_row *row)
{
	u128 *sum;

	lock_unloaded();
	sum = lp_sums_at(&unloaded, row->key[KEY_SITE], row->key[KEY_LOCK],
			 row->key[KEY_FLAGS], 0);
	if (sum != unloaded.discard) {
		merge(sum, row);
		lp_keyed_release(row);
	}
	unlock_unloaded();
}

/* Free the rows whose site or lock is in a module's memory that is about to go. */
void lockprof_contention_retire(const struct module *mod, unsigned long state)
{
	struct cpu_waits *waits;
	bool any = false;

	for_each_in_area(waits, &lockprof_waits_area) {
		for_each_keyed_row(row, waits->table.rows)
			any |= retire_row(row, mod, state);
		cond_resched();
	}
	if (!any)
		return;
	/* A CPU may be halfway through comparing an old key.  It has interrupts off. */
	synchronize_rcu();
	for_each_in_area(waits, &lockprof_waits_area) {
		for_each_keyed_row(row, waits->table.rows)
			if (lp_retired_name(row->key[KEY_SITE]) && retire_row(row, mod, state))
				move_to_unloaded(row);
		cond_resched();
	}
}

/* Call only once no CPU has a row that refers to a name. */
void lockprof_contention_clear(void)
{
	/* SysRq holds the bit lock for as long as it uses a name. */
	lock_unloaded();
	lp_sums_clear(&unloaded);
	lp_names_clear(&site_names);
	lp_names_clear(&lock_names);
	unlock_unloaded();
}

size_t lockprof_contention_bytes(void)
{
	return site_names.bytes + lock_names.bytes +
	       unloaded.rows * kmalloc_size_roundup(sizeof(struct lp_sum));
}

void lockprof_contention_info(struct seq_file *m)
{
	u64 lost = 0, other = 0;
	struct cpu_waits *waits;

	for_each_in_area(waits, &lockprof_waits_area) {
		lost += READ_ONCE(waits->lost);
		other += READ_ONCE(waits->table.other.figure[BLOCKS]);
	}
	lp_info_u64(m, "limit.contention", WAIT_ROWS);
	lp_info_u64(m, "limit.waits", MAX_SLEEPERS);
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

/* The scratch table's times are microseconds, so that the sum of all CPUs fits in 64 bits. */
static void add_scratch(struct wait_table *scratch, const u64 *key, u64 blocks, u128 wait_tb,
			u64 max_wait_tb)
{
	add_waits(scratch, key[KEY_SITE], key[KEY_LOCK], key[KEY_FLAGS], blocks,
		  lockprof_tb_to_us(wait_tb), lockprof_tb_to_us(max_wait_tb));
}

static void print_row(const char *state, const struct wait_row *row)
{
	char site[128], lock[128];

	pr_crit("%-8s %10llu %12llu %12llu  %s %s at %s\n", state, row->figure[BLOCKS],
		row->figure[WAIT_TB], row->figure[MAX_WAIT_TB], type_word(row->key[KEY_FLAGS]),
		name_now(lock, sizeof(lock), row->key[KEY_LOCK], false),
		name_now(site, sizeof(site), row->key[KEY_SITE], true));
}

/* Print the rows of the scratch table that waited longest, and empty it. */
static void print_worst(struct wait_table *table, const char *state)
{
	for (int i = 0; i < LOCKPROF_WORST; i++) {
		struct wait_row *worst = table->rows;

		for (struct wait_row *row = table->rows; row < table->rows + WAIT_ROWS; row++)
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
static void add_unfinished(struct wait_table *scratch, const struct wait *wait)
{
	const u64 key[] = { READ_ONCE(wait->site), wait->symbol, wait->flags };
	u64 start_tb = READ_ONCE(wait->start_tb);
	s64 wait_tb = mftb() - start_tb;

	if (key[KEY_SITE] && wait_tb > 0)
		add_scratch(scratch, key, 1, wait_tb, wait_tb);
}

static void print_finished(struct wait_table *scratch)
{
	struct cpu_waits *waits;

	/* The lock is taken while rows are moved or names are freed, and we must not wait. */
	if (test_and_set_bit_lock(0, &unloaded_is_locked)) {
		pr_crit("waited   (a module is being unloaded, or the figures reset)\n");
		return;
	}
	for_each_sum(sum, &unloaded)
		add_scratch(scratch, sum->key, sum->value[BLOCKS], sum->value[WAIT_TB],
			    sum->value[MAX_WAIT_TB]);
	for_each_in_area(waits, &lockprof_waits_area)
		for_each_keyed_row(row, waits->table.rows)
			add_scratch(scratch, row->key, row->figure[BLOCKS], row->figure[WAIT_TB],
				    row->figure[MAX_WAIT_TB]);
	print_worst(scratch, "waited");
	unlock_unloaded();
}

/* For SysRq, which runs on one CPU at a time, and must not wait or allocate. */
void lockprof_contention_print(void)
{
	/* Pairs with lockprof_waits_alloc(). */
	struct wait_shared *shared = smp_load_acquire(&lockprof_waits_shared);
	struct wait_table *scratch;
	struct cpu_waits *waits;

	if (!shared)
		return;
	scratch = &shared->scratch;
	pr_crit("%-8s %10s %12s %12s  %s\n", "kernel", "blocks", "wait_us", "max_wait_us",
		"type, lock and site");
	print_finished(scratch);

	/* On a machine that is stuck, the wait that matters has not ended. */
	for_each_in_area(waits, &lockprof_waits_area)
		for (unsigned int i = 0; i < READ_ONCE(waits->depth); i++)
			add_unfinished(scratch, &waits->spins[i]);
	for (unsigned int i = 0; i < BIT(SLEEPER_BITS); i++)
		for (int way = 0; way < SLEEPER_WAYS; way++)
			if (READ_ONCE(shared->sleepers[i].tasks[way]))
				add_unfinished(scratch, &shared->sleepers[i].waits[way]);
	print_worst(scratch, "waiting");
}
