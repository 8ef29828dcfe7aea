// SPDX-License-Identifier: GPL-2.0-only
/*
 * For kernel=1: pairs the beginning of each wait with its end, and sums waits by
 * site and lock.
 *
 * This runs inside the kernel's locking code, so it takes no lock and allocates
 * nothing.  The costly part, finding the site, is done while the caller would be
 * waiting anyway, and not at the end, when it holds the lock.
 */
#include <linux/hash.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <lparprof/keyed.h>
#include <lparprof/sums.h>
#include <lparprof/symbol.h>

#include "contention.h"

#define ROWS		1024
#define MAX_SPINS	8
#define SLEEPER_BITS	9
#define SLEEPER_WAYS	8

enum { KEY_SITE, KEY_LOCK, KEY_FLAGS };
enum { BLOCKS, WAIT_TB, MAX_WAIT_TB, WAIT_FIGURES };

struct row {
	u64 key[3];
	u64 figure[WAIT_FIGURES];
};

struct table {
	struct row other;
	struct row rows[ROWS];
};

struct wait {
	const void *lock;
	u64 start_tb;
	unsigned long site;	/* 0 for a part of another wait */
	unsigned long symbol;	/* the lock, if it has a name */
	unsigned int flags;
};

/* Interrupts are off around it. */
struct cpu_waits {
	bool busy;
	unsigned int depth;
	u64 lost;
	struct wait spins[MAX_SPINS];	/* these nest through interrupts */
	struct table table;
};

/* Waits that may sleep, and so change CPU.  Only a task itself touches the ways that it took. */
struct sleepers {
	struct task_struct *tasks[SLEEPER_WAYS];
	struct wait waits[SLEEPER_WAYS];
} ____cacheline_aligned;

struct shared {
	struct sleepers sleepers[BIT(SLEEPER_BITS)];
	struct table scratch;	/* for SysRq, which cannot allocate */
};

static DEFINE_PER_CPU(void *, cpu_waits);

static struct lockprof_area area = {
	.what = "the kernel's waits", .bytes = sizeof(struct cpu_waits), .pointer = &cpu_waits,
};

/* Set once the memory is all there, which is then kept. */
static struct shared *shared __read_mostly;

/* Under lockprof_mutex. */
static struct lp_names site_names = { .offsets = true }, lock_names;

static __always_inline struct cpu_waits *get_waits(unsigned long *flags)
{
	struct cpu_waits *waits;

	raw_local_irq_pmu_save(*flags);
	waits = raw_cpu_read(cpu_waits);
	/* An NMI, or a fault of our own that met a busy lock: do not go round again. */
	if (unlikely(waits->busy)) {
		waits->lost++;
		raw_local_irq_pmu_restore(*flags);
		return NULL;
	}
	WRITE_ONCE(waits->busy, true);
	barrier();
	return waits;
}

static __always_inline void put_waits(struct cpu_waits *waits, unsigned long flags)
{
	barrier();
	WRITE_ONCE(waits->busy, false);
	raw_local_irq_pmu_restore(flags);
}

static __always_inline struct sleepers *my_sleepers(void)
{
	return &shared->sleepers[hash_ptr(current, SLEEPER_BITS)];
}

/* The way of this task's wait for a lock within @size bytes below @lock, or -1. */
static __always_inline int find_sleeper(const struct sleepers *set, const void *lock, size_t size)
{
	for (int way = 0; way < SLEEPER_WAYS; way++)
		if (READ_ONCE(set->tasks[way]) == current &&
		    (size_t)(lock - set->waits[way].lock) < size)
			return way;
	return -1;
}

/* Locks have spinlocks inside, and a wait for one of those is part of the wait for the lock. */
static bool is_inner_lock(const struct cpu_waits *waits, const void *lock)
{
	if (waits->depth &&
	    (size_t)(lock - waits->spins[waits->depth - 1].lock) < sizeof(arch_rwlock_t))
		return waits->spins[waits->depth - 1].flags != WAIT_SPIN;
	return find_sleeper(my_sleepers(), lock, sizeof(struct mutex)) >= 0;
}

static __always_inline struct wait *new_sleeper(struct sleepers *set)
{
	for (int way = 0; way < SLEEPER_WAYS; way++)
		if (!READ_ONCE(set->tasks[way]) &&
		    !cmpxchg_acquire(&set->tasks[way], NULL, current))
			return &set->waits[way];
	return NULL;
}

/* @ip and @sp are where to start looking for the site: see lockprof_caller(). */
void lockprof_wait_begin(const void *lock, unsigned int flags, unsigned long ip, unsigned long sp)
{
	bool spins = (flags & (WAIT_SPIN | WAIT_MUTEX)) == WAIT_SPIN, inner = false;
	struct cpu_waits *waits;
	unsigned long irq_flags;
	struct wait *wait;
	u64 now_tb;

	/* A mutex begins again whenever it changes between spinning and sleeping. */
	if (!spins && find_sleeper(my_sleepers(), lock, 1) >= 0)
		return;
	now_tb = mftb();
	waits = get_waits(&irq_flags);
	if (!waits)
		return;

	if (spins) {
		inner = flags == WAIT_SPIN && is_inner_lock(waits, lock);
		wait = waits->depth < MAX_SPINS ? &waits->spins[waits->depth++] : NULL;
	} else {
		flags = flags & WAIT_MUTEX ? WAIT_MUTEX : flags;
		wait = new_sleeper(my_sleepers());
	}
	if (likely(wait)) {
		wait->lock = lock;
		wait->start_tb = now_tb;
		wait->flags = flags;
		wait->site = inner ? 0 : lockprof_caller(ip, sp);
		wait->symbol = lockprof_static_lock(lock);
	} else {
		waits->lost++;
	}
	put_waits(waits, irq_flags);
}

static __always_inline void add(struct table *table, u64 site, u64 lock, u64 flags, u64 blocks,
				u64 wait_tb, u64 max_wait_tb)
{
	struct row *row = lp_keyed_row(table->rows, site, lock, flags) ?: &table->other;

	row->figure[BLOCKS] += blocks;
	row->figure[WAIT_TB] += wait_tb;
	if (max_wait_tb > row->figure[MAX_WAIT_TB])
		row->figure[MAX_WAIT_TB] = max_wait_tb;
}

void lockprof_wait_end(const void *lock)
{
	struct task_struct **taken = NULL;
	const struct wait *wait = NULL;
	u64 now_tb = mftb();
	struct cpu_waits *waits;
	unsigned long irq_flags;

	waits = get_waits(&irq_flags);
	if (!waits)
		return;

	if (waits->depth && waits->spins[waits->depth - 1].lock == lock) {
		wait = &waits->spins[--waits->depth];
	} else {
		struct sleepers *set = my_sleepers();
		int way = find_sleeper(set, lock, 1);

		if (way >= 0) {
			wait = &set->waits[way];
			taken = &set->tasks[way];
		}
	}
	if (wait && wait->site && wait->start_tb >= READ_ONCE(lockprof_epoch_tb) &&
	    now_tb >= wait->start_tb)
		add(&waits->table, wait->site, wait->symbol, wait->flags, 1,
		    now_tb - wait->start_tb, now_tb - wait->start_tb);
	if (taken)
		smp_store_release(taken, NULL);	/* pairs with new_sleeper() */
	put_waits(waits, irq_flags);
}

static struct cpu_waits *waits_of(unsigned int cpu)
{
	return lockprof_area_of(&area, cpu);
}

static const char *type_word(unsigned int flags)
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

static void merge(u64 *sum, const struct row *row)
{
	lp_sum_add(sum, row->figure, MAX_WAIT_TB);
	sum[MAX_WAIT_TB] = max(sum[MAX_WAIT_TB], READ_ONCE(row->figure[MAX_WAIT_TB]));
}

static void sum_rows(struct lp_sums *sums, u64 *other)
{
	unsigned int cpu;

	for_each_cpu(cpu, &area.cpus) {
		const struct table *table = &waits_of(cpu)->table;

		merge(other, &table->other);
		for (const struct row *row = table->rows; row < table->rows + ROWS; row++)
			if (lp_keyed_used(row->key))
				merge(lp_sums_at(sums, row->key[KEY_SITE], row->key[KEY_LOCK],
						 row->key[KEY_FLAGS], 0), row);
		cond_resched();
	}
}

int lockprof_contention_show(struct seq_file *m)
{
	struct lp_sums by_address = {}, by_name = {};
	u64 other[WAIT_FIGURES] = {};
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
		memcpy(row.figure, sum->value, sizeof(row.figure));
		merge(lp_sums_at(&by_name, (u64)site, (u64)lock, sum->key[KEY_FLAGS], 0), &row);
	}

	for (sum = lp_sums_first(&by_name); sum; sum = lp_sums_next(sum)) {
		if (!sum->value[BLOCKS])
			continue;
		lp_put_word(m, (const char *)sum->key[KEY_SITE]);
		lp_put_word(m, type_word(sum->key[KEY_FLAGS]));
		lp_put_word(m, (const char *)sum->key[KEY_LOCK]);
		lp_put_u64s(m, sum->value, WAIT_FIGURES);
		lp_put_word(m, lockprof_mode_words[!!(sum->key[KEY_FLAGS] & WAIT_READ)]);
		lp_end_row(m);
	}
	if (other[BLOCKS]) {
		seq_puts(m, LP_OTHER " - -");
		lp_put_u64s(m, other, WAIT_FIGURES);
		lp_put_word(m, NULL);
		lp_end_row(m);
	}
	return lp_sums_free(&by_address) | lp_sums_free(&by_name) | err;
}

/* Like lp_address_name(), but for any context. */
static const char *name_now(char *text, size_t size, u64 address, bool offset)
{
	if (address > 1 && !(address & LP_ADDRESS_LIVE))
		return (const char *)(address | LP_ADDRESS_LIVE);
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
static void print_worst(const char *state)
{
	struct table *table = &shared->scratch;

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
static void add_unfinished(const struct wait *wait)
{
	unsigned long site = READ_ONCE(wait->site);
	u64 start_tb = READ_ONCE(wait->start_tb);
	s64 wait_tb = mftb() - start_tb;

	if (site && wait_tb > 0)
		add(&shared->scratch, site, wait->symbol, wait->flags, 1, wait_tb, wait_tb);
}

/* For SysRq, which runs under RCU, and on one CPU at a time. */
void lockprof_contention_print(void)
{
	unsigned int cpu;

	/* Pairs with lockprof_contention_alloc(). */
	if (!smp_load_acquire(&shared))
		return;
	pr_crit("%-8s %10s %12s %12s  %s\n", "kernel", "blocks", "wait_us", "max_wait_us",
		"type, lock and site");

	for_each_cpu(cpu, &area.cpus) {
		const struct row *rows = waits_of(cpu)->table.rows;

		for (const struct row *row = rows; row < rows + ROWS; row++)
			if (lp_keyed_used(row->key))
				add(&shared->scratch, row->key[KEY_SITE], row->key[KEY_LOCK],
				    row->key[KEY_FLAGS], row->figure[BLOCKS], row->figure[WAIT_TB],
				    row->figure[MAX_WAIT_TB]);
	}
	print_worst("waited");

	/* On a machine that is stuck, the wait that matters has not ended. */
	for_each_cpu(cpu, &area.cpus)
		for (unsigned int i = 0; i < READ_ONCE(waits_of(cpu)->depth); i++)
			add_unfinished(&waits_of(cpu)->spins[i]);
	for (unsigned int i = 0; i < BIT(SLEEPER_BITS); i++)
		for (int way = 0; way < SLEEPER_WAYS; way++)
			if (READ_ONCE(shared->sleepers[i].tasks[way]))
				add_unfinished(&shared->sleepers[i].waits[way]);
	print_worst("waiting");
}

void lockprof_contention_retire(const struct module *mod, unsigned long state)
{
	unsigned int cpu;

	for_each_cpu(cpu, &area.cpus) {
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

/* Only while no probe is attached: the ends of the waits in progress will not be seen. */
void lockprof_contention_forget_waits(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &area.cpus)
		WRITE_ONCE(waits_of(cpu)->depth, 0);
	memset(shared->sleepers, 0, sizeof(shared->sleepers));
}

/* Only while recording is stopped. */
void lockprof_contention_clear(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &area.cpus) {
		waits_of(cpu)->lost = 0;
		memset(&waits_of(cpu)->table, 0, sizeof(struct table));
		cond_resched();
	}
	/* SysRq may be printing a name. */
	if (site_names.bytes || lock_names.bytes)
		synchronize_rcu();
	lp_names_clear(&site_names);
	lp_names_clear(&lock_names);
}

void lockprof_contention_info(struct seq_file *m)
{
	u64 lost = 0, other = 0;
	unsigned int cpu;

	for_each_cpu(cpu, &area.cpus) {
		lost += READ_ONCE(waits_of(cpu)->lost);
		other += READ_ONCE(waits_of(cpu)->table.other.figure[BLOCKS]);
	}
	lp_info_u64(m, "limit.contention", ROWS);
	lp_info_u64(m, "limit.waits", SLEEPER_WAYS << SLEEPER_BITS);
	lp_info_u64(m, "lost.contention", other);
	lp_info_u64(m, "lost.waits", lost);
}

size_t lockprof_contention_bytes(void)
{
	return (shared ? sizeof(*shared) : 0) + lockprof_area_bytes(&area) + site_names.bytes +
	       lock_names.bytes;
}

int lockprof_contention_alloc(void)
{
	struct shared *memory;
	int err;

	if (shared)
		return 0;
	memory = kvzalloc(sizeof(*memory), GFP_KERNEL | __GFP_NOWARN);
	if (!memory)
		return lockprof_no_memory(area.what);
	err = lockprof_area_alloc(&area);
	if (err) {
		kvfree(memory);
		return err;
	}
	lockprof_caller_init();
	/* Pairs with lockprof_contention_print(). */
	smp_store_release(&shared, memory);
	return 0;
}

void lockprof_contention_free(void)
{
	if (!shared)
		return;
	lockprof_area_free(&area);
	kvfree(shared);
	lp_names_clear(&site_names);
	lp_names_clear(&lock_names);
}
