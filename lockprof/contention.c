// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the waits of kernel=1 from all CPUs, for lockprof/contention, its histograms and SysRq.
 */
#include <linux/slab.h>

#include "lib/helpers.h"
#include "lib/sums.h"
#include "lib/symbol.h"
#include "contention.h"
#include "identity.h"
#include "state.h"
#include "wait_rows.h"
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

/* For SysRq, which cannot allocate.  Its times are microseconds, so that their sums fit. */
static struct scratch {
	struct wait_table table;
	struct wait_row other;
} *waited, *waiting;

static void lock_unloaded(void)
{
	while (test_and_set_bit_lock(0, &unloaded_is_locked))
		schedule_timeout_uninterruptible(1);
}

static void unlock_unloaded(void)
{
	clear_bit_unlock(0, &unloaded_is_locked);
}

static void merge_sum(u128 *sum, const u128 *more)
{
	for (int i = 0; i < WAIT_FIGURES; i++)
		sum[i] = i == MAX_WAIT_TB ? max_t(u64, sum[i], more[i]) : sum[i] + more[i];
}

static void merge(u128 *sum, const struct wait_row *row)
{
	u128 figures[WAIT_FIGURES] = {};

	lp_sum_add(figures, row->figure, WAIT_FIGURES);
	merge_sum(sum, figures);
}

/* The fourth word of a sum's key is 0 for a row's figures, or 1 more than a bucket's number. */
enum { KEY_BUCKET = KEY_FLAGS + 1 };

static u128 *sum_at(struct lp_sums *sums, const u64 *key, u64 bucket)
{
	return lp_sums_at(sums, key[KEY_SITE], key[KEY_LOCK], key[KEY_FLAGS], bucket);
}

static void sum_rows(struct lp_sums *sums, u128 *other)
{
	struct wait_rows *own;

	for_each_wait_rows(own) {
		merge(other, &own->other);
		/* A row is claimed just before its first wait is added. */
		for_each_keyed_row(row, own->table->rows)
			if (READ_ONCE(row->figure[BLOCKS]))
				merge(sum_at(sums, row->key, 0), row);
		cond_resched();
	}
}

static void sum_cells(struct lp_sums *sums)
{
	struct wait_rows *own;

	for_each_wait_rows(own) {
		for (size_t at = 0; at < WAIT_CELLS; at++) {
			u64 cell = READ_ONCE(own->cells[at]);
			const u64 *key = cell ? own->table->rows[cell_row(cell)].key : NULL;

			/* Pairs with the barrier in __lp_keyed_row(). */
			if (key && smp_load_acquire(key))
				sum_at(sums, key,
				       cell_bucket(cell) + 1)[BLOCKS] += cell_count(cell);
		}
		cond_resched();
	}
}

/* A name that is the same pointer wherever it is the same; the identity if that is small. */
static u64 lock_name(u64 identity)
{
	if (identity <= MAX_SMALL_IDENTITY)
		return identity;
	return (u64)lp_address_name(&lock_names, identity);
}

/* Sum by address first, so that each is looked up once and not once for each CPU. */
static int sum_by_name(struct lp_sums *by_name, struct lp_sums *by_address, bool buckets)
{
	u64 last[KEY_BUCKET] = {}, key[KEY_BUCKET];
	int err = 0;

	for_each_sum(sum, &unloaded)
		if (!!sum->key[KEY_BUCKET] == buckets)
			merge_sum(sum_at(by_address, sum->key, sum->key[KEY_BUCKET]), sum->value);
	for_each_sum(sum, by_address) {
		if (memcmp(last, sum->key, sizeof(last))) {
			memcpy(last, sum->key, sizeof(last));
			key[KEY_SITE] = (u64)lp_address_name(&site_names, last[KEY_SITE]);
			key[KEY_LOCK] = lock_name(last[KEY_LOCK]);
			key[KEY_FLAGS] = last[KEY_FLAGS];
			cond_resched();
		}
		if (!key[KEY_SITE] || (last[KEY_LOCK] && !key[KEY_LOCK]))
			err = -ENOMEM;
		merge_sum(sum_at(by_name, key, sum->key[KEY_BUCKET]), sum->value);
	}
	return lp_sums_free(by_address) | err;
}

/* The columns "site type lock". */
static void put_key(struct seq_file *m, const u64 *key)
{
	lp_put_word(m, (const char *)key[KEY_SITE]);
	lp_put_word(m, type_word(key[KEY_FLAGS]));
	if (!key[KEY_LOCK] || key[KEY_LOCK] > MAX_SMALL_IDENTITY)
		lp_put_word(m, (const char *)key[KEY_LOCK]);
	else
		lockprof_put_small_identity(m, key[KEY_LOCK]);
}

int lockprof_contention_show(struct seq_file *m)
{
	struct lp_sums by_address = {}, by_name = {};
	u128 other[WAIT_FIGURES] = {};
	int err;

	sum_rows(&by_address, other);
	err = sum_by_name(&by_name, &by_address, false);
	for_each_sum(sum, &by_name) {
		bool judged = lockprof_can_judge(sum->key[KEY_FLAGS]);

		put_key(m, sum->key);
		lp_put_sums(m, sum->value, HOLDER_PREEMPTED);
		lp_put_word(m, mode_word(sum->key[KEY_FLAGS]));
		lp_put_known(m, judged, sum->value[HOLDER_PREEMPTED]);
		lp_put_known(m, judged, sum->value[HOLDER_PREEMPTED_TB]);
		lp_end_row(m);
	}
	if (other[BLOCKS]) {
		seq_puts(m, LP_OTHER " - -");
		lp_put_sums(m, other, HOLDER_PREEMPTED);
		seq_puts(m, " - - -\n");
	}
	return lp_sums_free(&by_name) | err;
}

int lockprof_contention_show_latency(struct seq_file *m)
{
	struct lp_sums by_address = {}, by_name = {};
	int err;

	sum_cells(&by_address);
	err = sum_by_name(&by_name, &by_address, true);
	for_each_sum(sum, &by_name) {
		put_key(m, sum->key);
		lp_put_word(m, mode_word(sum->key[KEY_FLAGS]));
		lp_put_bucket(m, sum->key[KEY_BUCKET] - 1, sum->value[BLOCKS]);
	}
	return lp_sums_free(&by_name) | err;
}

/* Replace an address, which its CPU may be comparing, by its name.  False without memory. */
static bool retire(struct lp_names *names, u64 *address, bool goes)
{
	const char *name;

	if (*address <= MAX_SMALL_IDENTITY)
		return true;
	name = lp_address_name(names, *address);
	if (name)
		WRITE_ONCE(*address, (u64)name & ~LP_ADDRESS_LIVE);
	else if (goes)
		WRITE_ONCE(*address, LOST_IDENTITY);
	return name;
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

/* Return: false if there was no memory, and a cell still belongs to a row that is to move. */
static bool move_cells(struct wait_rows *own, const unsigned long *moving)
{
	for (size_t at = 0; at < WAIT_CELLS; at++) {
		u64 cell = READ_ONCE(own->cells[at]);
		u128 *sum;

		if (!cell || !test_bit(cell_row(cell), moving))
			continue;
		sum = sum_at(&unloaded, own->table->rows[cell_row(cell)].key,
			     cell_bucket(cell) + 1);
		if (sum == unloaded.discard)
			return false;
		sum[BLOCKS] += cell_count(cell);
		WRITE_ONCE(own->cells[at], 0);
	}
	return true;
}

/* Without memory a row stays where it is, and is still shown. */
static void move_to_unloaded(struct wait_rows *own, const struct module *mod, unsigned long state)
{
	struct wait_row *rows = own->table->rows;
	DECLARE_BITMAP(moving, WAIT_ROWS) = {};
	unsigned int i;

	for_each_keyed_row(row, own->table->rows)
		if (lp_retired_name(row->key[KEY_SITE]) && retire_row(row, mod, state))
			__set_bit(row - rows, moving);
	if (bitmap_empty(moving, WAIT_ROWS))
		return;

	lock_unloaded();
	if (!move_cells(own, moving))
		bitmap_zero(moving, WAIT_ROWS);
	for_each_set_bit(i, moving, WAIT_ROWS) {
		u128 *sum = sum_at(&unloaded, rows[i].key, 0);

		if (sum != unloaded.discard) {
			merge(sum, &rows[i]);
			lp_keyed_release(&rows[i]);
		}
	}
	unlock_unloaded();
}

/* Free the rows whose site or lock is in a module's memory that is about to go. */
void lockprof_contention_retire(const struct module *mod, unsigned long state)
{
	struct wait_rows *own;
	bool any = false;

	for_each_wait_rows(own) {
		for_each_keyed_row(row, own->table->rows)
			any |= retire_row(row, mod, state);
		cond_resched();
	}
	if (!any)
		return;
	/* A CPU may be halfway through comparing an old key.  It has preemption off. */
	synchronize_rcu();
	for_each_wait_rows(own) {
		move_to_unloaded(own, mod, state);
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
	u64 cells = 0, other = 0;
	struct wait_rows *own;

	for_each_wait_rows(own) {
		cells += READ_ONCE(own->lost_cells);
		other += READ_ONCE(own->other.figure[BLOCKS]);
		cond_resched();
	}
	lp_info_u64(m, "limit.contention", WAIT_ROWS);
	lp_info_u64(m, "limit.contention_latency", WAIT_CELLS);
	lp_info_u64(m, "lost.contention", other);
	lp_info_u64(m, "lost.contention_latency", cells);
}

/* Like lp_address_name(), but for any context. */
static const char *name_now(char *text, size_t size, u64 address, bool offset)
{
	if (lp_retired_name(address))
		return lp_retired_name(address);
	if (address <= MAX_SMALL_IDENTITY)
		return address ? lockprof_small_identity_name(address) ?: LP_OTHER : "-";
	lp_symbol_format(text, size, address, offset);
	return text;
}

static void add_scratch(struct scratch *scratch, const u64 *key, u64 blocks, u128 wait_tb,
			u64 max_wait_tb)
{
	struct wait_row *row = lp_keyed_row(scratch->table.rows, key[KEY_SITE], key[KEY_LOCK],
					    key[KEY_FLAGS]) ?: &scratch->other;

	row->figure[BLOCKS] += blocks;
	row->figure[WAIT_TB] += lockprof_tb_to_us(wait_tb);
	row->figure[MAX_WAIT_TB] = max(row->figure[MAX_WAIT_TB], lockprof_tb_to_us(max_wait_tb));
}

static void print_row(const char *state, const struct wait_row *row)
{
	char site[128], lock[128];
	const char *name = name_now(lock, sizeof(lock), row->key[KEY_LOCK], false);

	pr_crit("%-8s %10llu %12llu %12llu  %s %*pE at %s\n", state, row->figure[BLOCKS],
		row->figure[WAIT_TB], row->figure[MAX_WAIT_TB], type_word(row->key[KEY_FLAGS]),
		(int)strlen(name), name,
		name_now(site, sizeof(site), row->key[KEY_SITE], true));
}

/* Print the rows that waited longest, and empty the table. */
static void print_worst(struct scratch *scratch, const char *state)
{
	struct wait_row *rows = scratch->table.rows;
	const u64 *other = scratch->other.figure;

	for (int i = 0; i < LOCKPROF_WORST; i++) {
		struct wait_row *worst = rows;

		for (struct wait_row *row = rows; row < rows + WAIT_ROWS; row++)
			if (row->figure[WAIT_TB] > worst->figure[WAIT_TB])
				worst = row;
		if (!worst->figure[WAIT_TB])
			break;
		print_row(state, worst);
		worst->figure[WAIT_TB] = 0;
	}
	if (other[BLOCKS])
		pr_crit("%-8s %10llu %12llu %12llu  " LP_OTHER "\n", state, other[BLOCKS],
			other[WAIT_TB], other[MAX_WAIT_TB]);
	memset(scratch, 0, sizeof(*scratch));
}

/* Return: whether kernel=1 has ever been on. */
static bool print_heading(bool is_wanted)
{
	if (!lockprof_next_wait_rows(&(int) { -1 }))
		return false;
	if (is_wanted)
		pr_crit("%-8s %10s %12s %12s  %s\n", "kernel", "blocks", "wait_us", "max_wait_us",
			"type, lock and site");
	return true;
}

/* The next two are for SysRq.  Each runs on one CPU at a time, and must not wait or allocate. */
void lockprof_contention_print_waited(bool may_sleep)
{
	struct wait_rows *own;

	if (!print_heading(true))
		return;
	/* The lock is taken while rows are moved or names are freed. */
	if (test_and_set_bit_lock(0, &unloaded_is_locked)) {
		pr_crit("waited   (a module is being unloaded, or the figures reset)\n");
		return;
	}
	for_each_sum(sum, &unloaded)
		if (!sum->key[KEY_BUCKET])
			add_scratch(waited, sum->key, sum->value[BLOCKS], sum->value[WAIT_TB],
				    sum->value[MAX_WAIT_TB]);
	for_each_wait_rows(own) {
		for_each_keyed_row(row, own->table->rows)
			add_scratch(waited, row->key, row->figure[BLOCKS], row->figure[WAIT_TB],
				    row->figure[MAX_WAIT_TB]);
		if (may_sleep)
			cond_resched();
	}
	print_worst(waited, "waited");
	unlock_unloaded();
}

static void add_unfinished(const struct wait *live)
{
	struct wait wait;
	s64 wait_tb;

	if (!READ_ONCE(live->start_tb) || !lockprof_copy_wait(&wait, live) || wait.row)
		return;
	wait_tb = mftb() - wait.start_tb;
	if (wait_tb > 0)
		add_scratch(waiting, (u64[]) { wait.site, wait.identity, wait.flags }, 1, wait_tb,
			    wait_tb);
}

/* On a machine that is stuck, the wait that matters has not ended. */
void lockprof_contention_print_waiting(bool with_heading)
{
	struct cpu_waits *waits;

	if (!print_heading(with_heading))
		return;
	for_each_in_area(waits, &lockprof_waits_area)
		for (unsigned int i = 0; i < READ_ONCE(waits->depth); i++)
			add_unfinished(&waits->spins[i]);
	for (unsigned int i = 0; i < BIT(SLEEPER_BITS); i++)
		for (int way = 0; way < SLEEPER_WAYS; way++)
			add_unfinished(&lockprof_sleepers[i].waits[way]);
	print_worst(waiting, "waiting");
}

int lockprof_contention_init(void)
{
	waited = lockprof_alloc(2, sizeof(*waited));
	waiting = waited + 1;
	return waited ? 0 : lp_no_memory("the SysRq report");
}
