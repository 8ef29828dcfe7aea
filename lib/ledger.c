// SPDX-License-Identifier: GPL-2.0-only
/*
 * Moves what the CPUs have charged from their books to the tallies.
 *
 * A bolted probe can wake nobody, so a work item looks for full pages at a fixed pace.
 * It is one thread, so a storm of new keys costs one CPU at most.  If it falls behind, the
 * books get coarser.
 */
#include <linux/hash.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "helpers.h"
#include "ledger.h"
#include "param.h"
#include "token.h"

#define POLL_JIFFIES	(HZ / 40)
#define CHECK_JIFFIES	(10 * HZ)
#define SPARE_TOKENS	2048
#define FIRST_ENTRY	offsetof(struct lp_page, entries)

static_assert(sizeof(struct lp_book) <= SZ_128K);

#define for_each_entry(entry, page, from, end)						\
	for (struct lp_entry *(entry) = (void *)(page) + (from);			\
	     (void *)(entry) < (void *)(page) + (end); (entry) = (void *)(entry) + (entry)->bytes)

#define for_each_page(page, book) \
	for (int __i = 0; __i < 2 && ((page) = lp_book_page(book, __i)); __i++)

#define for_each_tally(tally, ledger) \
	for (struct lp_tally *(tally) = (ledger)->tallies; \
	     (tally) < (ledger)->tallies + (ledger)->count; (tally)++)

/* The offset up to which the page's entries are complete. */
static unsigned int end_of(const struct lp_page *page)
{
	/* Pairs with lp_page_add(). */
	return smp_load_acquire(&page->used);
}

static void learn_page(struct lp_page *page)
{
	unsigned int end = end_of(page);

	if (page->learned == end)
		return;
	for_each_entry(entry, page, page->learned, end)
		if (entry->shape >= LP_ROW_SHAPES)
			lp_token_learn(entry);
	page->learned = end;
	cond_resched();
}

static void learn_all(struct lp_ledger *ledger)
{
	struct lp_book *book;
	struct lp_page *page;

	for_each_in_area_resched(book, &ledger->books)
		for_each_page(page, book)
			learn_page(page);
}

static u64 label_of(struct lp_ledger *ledger, unsigned int shape, u64 token)
{
	u64 label;

	/* A token that was made on another CPU may still be news. */
	if (!lp_token_label(shape, token, &label) && token != LP_NO_TOKEN) {
		learn_all(ledger);
		lp_token_label(shape, token, &label);
	}
	return label;
}

u64 lp_ledger_stack(struct lp_ledger *ledger, u64 token)
{
	return label_of(ledger, LP_SHAPE_STACK, token);
}

u64 lp_ledger_cgroup(struct lp_ledger *ledger, u32 token)
{
	return IS_ENABLED(CONFIG_CGROUPS) ? label_of(ledger, LP_SHAPE_CGROUP, token) :
					    LP_KEY_UNKNOWN;
}

static void post_row(struct lp_ledger *ledger, unsigned int cpu, struct lp_entry *row)
{
	struct lp_posting posting = { .cpu = cpu, .shape = row->shape, .key = row->word };
	u64 *counters = row->word + row->words, *posted = counters + row->values;
	bool has_grown = false;

	for (unsigned int i = 0; i < row->values; i++) {
		u64 value = READ_ONCE(counters[i]);

		posting.values[i] = ledger->maxima[row->shape] & BIT(i) ? value : value - posted[i];
		/* The CPU is using this cache line, so write it only if need be. */
		if (value != posted[i]) {
			posted[i] = value;
			has_grown = true;
		}
	}
	if (has_grown) {
		ledger->post(ledger, &posting);
		cond_resched();
	}
}

/* The page's CPU must not be writing to it. */
static void recycle(struct lp_page *page)
{
	for_each_entry(entry, page, FIRST_ENTRY, page->learned)
		lp_token_release(entry);
	memset(page->chains, 0, sizeof(page->chains));
	page->last_cgroup = LP_NO_TOKEN;
	page->used = FIRST_ENTRY;
	page->learned = FIRST_ENTRY;
	/* Pairs with lp_book_turn(). */
	smp_store_release(&page->is_full, false);
}

static void collect_page(struct lp_ledger *ledger, unsigned int cpu, struct lp_page *page)
{
	/* Pairs with lp_book_turn(). */
	bool is_full = smp_load_acquire(&page->is_full);
	unsigned int end;

	learn_page(page);
	end = page->learned;
	for_each_entry(entry, page, FIRST_ENTRY, end)
		if (entry->shape < LP_ROW_SHAPES)
			post_row(ledger, cpu, entry);
	if (is_full)
		recycle(page);
	cond_resched();
}

static void tidy(void)
{
	lp_tokens_trim(SPARE_TOKENS);
	lp_labels_sweep();
}

/* Bring the tallies up to date. */
void lp_ledger_collect(struct lp_ledger *ledger)
{
	struct lp_page *page;
	unsigned int cpu;

	if (!ledger->level)
		return;
	for_each_cpu(cpu, &ledger->books.cpus)
		for_each_page(page, lp_area_of(&ledger->books, cpu))
			collect_page(ledger, cpu, page);
	tidy();
}

static void start_afresh(struct lp_ledger *ledger, struct lp_tally *first)
{
	for_each_tally(tally, ledger)
		if (tally == first || tally->with == first)
			lp_tally_empty(tally);
	lp_span_reset(&first->span);
}

/*
 * A row that a reader has seen cannot be merged into another, or that reader would take its
 * counts for new ones.  So a tally that has filled up with the past begins a new generation.
 */
static void renew_stale_tallies(struct lp_ledger *ledger)
{
	for_each_tally(tally, ledger) {
		if (tally->level > ledger->level || !lp_tally_is_stale(tally))
			continue;
		/* Rows that only look idle have their counts in the books. */
		lp_ledger_collect(ledger);
		if (lp_tally_is_stale(tally))
			start_afresh(ledger, tally->with ?: tally);
	}
	tidy();
}

static void collect_full_pages(struct lp_ledger *ledger)
{
	struct lp_page *page;
	unsigned int cpu;

	for_each_cpu(cpu, &ledger->books.cpus) {
		for_each_page(page, lp_area_of(&ledger->books, cpu)) {
			if (!READ_ONCE(page->is_full))
				continue;
			/* Let readers in between pages. */
			mutex_lock(&lp_mutex);
			if (ledger->level && READ_ONCE(page->is_full))
				collect_page(ledger, cpu, page);
			tidy();
			mutex_unlock(&lp_mutex);
		}
		cond_resched();
	}
}

static void tend(struct work_struct *work)
{
	struct lp_ledger *ledger = container_of(to_delayed_work(work), struct lp_ledger, work);
	unsigned long rest = POLL_JIFFIES;

	if (READ_ONCE(*ledger->has_work)) {
		/* Pairs with lp_book_turn(): a page that is not seen below sets the flag again. */
		smp_store_mb(*ledger->has_work, false);
		collect_full_pages(ledger);
		/* More are likely to follow. */
		rest = 1;
	}
	if (time_after(jiffies, ledger->check_jiffies)) {
		mutex_lock(&lp_mutex);
		renew_stale_tallies(ledger);
		mutex_unlock(&lp_mutex);
		ledger->check_jiffies = jiffies + CHECK_JIFFIES;
	}
	if (READ_ONCE(ledger->level))
		queue_delayed_work(ledger->queue, &ledger->work, rest);
}

/**
 * lp_ledger_run() - say which tallies are being filled
 * @ledger: the ledger, which must be allocated unless @level is 0
 * @level: the highest level among them, or 0 for none
 *
 * Raise the level before the CPUs write at the new one, and lower it after they have stopped.
 */
void lp_ledger_run(struct lp_ledger *ledger, unsigned int level)
{
	lp_ledger_collect(ledger);
	WRITE_ONCE(ledger->level, level);
	for_each_tally(tally, ledger)
		lp_span_run(&tally->span, level && tally->level <= level);
	if (level)
		queue_delayed_work(ledger->queue, &ledger->work, POLL_JIFFIES);
}

/*
 * Zero the tallies of the levels from @first to @last, and begin a new generation of each.
 * If the ledger is stopped the books are wiped too, which a maximum needs to start again.
 */
void lp_ledger_clear_levels(struct lp_ledger *ledger, unsigned int first, unsigned int last)
{
	struct lp_book *book;
	struct lp_page *page;

	lp_ledger_collect(ledger);
	for_each_tally(tally, ledger) {
		if (tally->level < first || tally->level > last)
			continue;
		if (!tally->with)
			start_afresh(ledger, tally);
		tally->lost = 0;
	}
	if (!ledger->level) {
		for_each_in_area_resched(book, &ledger->books)
			for_each_page(page, book)
				recycle(page);
		lp_tokens_trim(0);
		lp_labels_forget_addresses();
	}
	tidy();
}

/* The same for all levels, as at a reset. */
void lp_ledger_clear(struct lp_ledger *ledger)
{
	struct lp_book *book;

	lp_ledger_clear_levels(ledger, 0, UINT_MAX);
	for_each_in_area_resched(book, &ledger->books)
		WRITE_ONCE(book->lost, 0);
}

/* For a module notifier, if lp_module_retires(): name all that was charged while that can be. */
void lp_ledger_forget_addresses(struct lp_ledger *ledger)
{
	struct lp_book *book;
	struct lp_page *page;

	lp_ledger_collect(ledger);
	lp_labels_forget_addresses();
	/* Other code may come to the same addresses, and its stacks must get other tokens. */
	WRITE_ONCE(ledger->salt, get_random_u64());
	for_each_in_area_resched(book, &ledger->books)
		for_each_page(page, book)
			WRITE_ONCE(page->salt, ledger->salt);
}

/* The body of an lp_table's show(): the rows of the tally that has the table's name. */
int lp_ledger_show(struct lp_ledger *ledger, struct seq_file *m)
{
	const struct lp_table *table = m->private;

	lp_ledger_collect(ledger);
	for_each_tally(tally, ledger)
		if (!strcmp(tally->name, table->name))
			lp_tally_show(tally, m);
	return 0;
}

/* The keys of each tally, limit.labels, and lost.attribution for events that are in none. */
void lp_ledger_info(struct lp_ledger *ledger, struct seq_file *m)
{
	const struct lp_book *book;
	u128 lost = 0;

	lp_ledger_collect(ledger);
	for_each_tally(tally, ledger)
		lp_tally_info(tally, m);
	for_each_in_area_resched(book, &ledger->books)
		lost += READ_ONCE(book->lost);
	lp_info_u64(m, "limit.labels", LP_LABEL_BYTES);
	lp_info_u64(m, "lost.attribution", lost);
}

/* Its memory, but for the books, which are an area. */
size_t lp_ledger_bytes(const struct lp_ledger *ledger)
{
	size_t bytes = lp_labels_bytes() + lp_tokens_bytes();

	for_each_tally(tally, ledger)
		bytes += lp_tally_bytes(tally);
	return bytes;
}

static void prepare_book(struct lp_area *area, void *memory, unsigned int cpu)
{
	struct lp_ledger *ledger = container_of(area, struct lp_ledger, books);
	struct lp_book *book = memory;
	struct lp_page *page;

	for_each_page(page, book) {
		page->multiplier = GOLDEN_RATIO_64;
		page->salt = READ_ONCE(ledger->salt);
		recycle(page);
	}
	book->page = lp_book_page(book, 0);
	book->has_work = ledger->has_work;
}

static void free_worker(struct lp_ledger *ledger)
{
	if (ledger->queue)
		destroy_workqueue(ledger->queue);
	ledger->queue = NULL;
	kfree(ledger->has_work);
	ledger->has_work = NULL;
}

/* Give every CPU a book, unless it has one.  Return: 0, or an errno whose cause was logged. */
int lp_ledger_alloc(struct lp_ledger *ledger)
{
	int err;

	if (ledger->books.memory)
		return 0;
	ledger->books.what = "the attribution tables";
	ledger->books.bytes = sizeof(struct lp_book);
	ledger->books.bolted = true;
	ledger->books.prepare = prepare_book;
	ledger->salt = get_random_u64();
	ledger->check_jiffies = jiffies;
	INIT_DELAYED_WORK(&ledger->work, tend);

	/* Every CPU may write the flag, so it has a cache line to itself. */
	ledger->has_work = kzalloc(L1_CACHE_BYTES, GFP_KERNEL | __GFP_NOWARN);
	ledger->queue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_HIGHPRI, 1);
	if (ledger->has_work && ledger->queue)
		err = lp_area_alloc(&ledger->books);
	else
		err = lp_no_memory(ledger->books.what);
	if (err)
		free_worker(ledger);
	return err;
}

void lp_ledger_exit(struct lp_ledger *ledger)
{
	if (!ledger->books.memory)
		return;
	WRITE_ONCE(ledger->level, 0);
	cancel_delayed_work_sync(&ledger->work);
	lp_ledger_clear(ledger);
	lp_area_free(&ledger->books);
	free_worker(ledger);
}
