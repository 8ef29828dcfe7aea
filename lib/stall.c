// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/sort.h>

#include "bolt.h"
#include "helpers.h"
#include "life.h"
#include "stall.h"
#include "symbol.h"
#include "wall.h"

#define DEFAULT_STALL_US	10000

static_assert((LP_STALL_NEWEST + LP_STALL_SHELVES * LP_STALL_LONGEST) < LP_STALL_ENTRIES);
static_assert(!((LP_STALL_ENTRIES - 1) >> BITS_PER_BYTE) && !(LP_STALL_ENTRIES % BITS_PER_LONG));

/*
 * The text of the entry with the same index.  Naming a stack takes many searches of the
 * symbols, and is right only while its modules are there.  lp_mutex protects these.
 */
struct row {
	u64 seq;
	char *text;	/* NULL if there was no memory for it */
	bool stale;	/* a module went while there was no text */
};

struct lp_stall_log *lp_stalls __read_mostly;
u64 lp_stall_tb __read_mostly = U64_MAX;

static const struct lp_stall_ops *ops;
static struct row rows[LP_STALL_ENTRIES];
static struct lp_stall *copy;

static const char *const kind_names[LP_STALL_KINDS] = {
	[LP_STALL_HCALL] = "hcall",
	[LP_STALL_RTAS] = "rtas",
	[LP_STALL_PREEMPTED] = "preempted",
	[LP_STALL_LOCK_WAIT] = "lock_wait",
	[LP_STALL_LOCK_HOLD] = "lock_hold",
};

static int apply_stall_us(unsigned int us)
{
	WRITE_ONCE(lp_stall_tb, us ? DIV_ROUND_UP((u64)us * ppc_tb_freq, USEC_PER_SEC) : U64_MAX);
	if (lp_phase == LP_LIVE && ops->on_threshold)
		ops->on_threshold();
	return 0;
}

LP_PARAM(stall_us, 0644, .value = DEFAULT_STALL_US, .max = 3600U * USEC_PER_SEC,
	 .apply = apply_stall_us);
MODULE_PARM_DESC(stall_us, "log every event of at least this many microseconds; 0: none (default "
		 __stringify(DEFAULT_STALL_US) ")");

/**
 * lp_stall_begin() - count a stall that has just ended here, and get its entry
 * @kind: what it was
 * @start_tb: when it began
 * @tb: its length
 *
 * The entry names this CPU and task, and has no stack, id, result or word on preemption.
 * The module's own fields hold anything.  Fill it in and pass it to lp_stall_commit().
 *
 * Return: the entry, or NULL if too many CPUs are writing one; the loss is then counted.
 */
notrace struct lp_stall *lp_stall_begin(enum lp_stall_kind kind, u64 start_tb, u64 tb)
{
	struct lp_stall *stall = __lp_stall_begin(lp_stalls, kind, start_tb, tb);

	if (stall)
		stall->wall_ns = lp_wall_ns();
	return stall;
}

notrace void lp_stall_commit(struct lp_stall *stall)
{
	__lp_stall_commit(lp_stalls, stall);
}

notrace void lp_stall_skip(enum lp_stall_kind kind, u64 tb)
{
	lp_stall_count(lp_stalls, kind, tb, false);
}

static void put_stall(struct seq_file *m, const struct lp_stall *stall)
{
	bool has_task = stall->pid != LP_STALL_PID_INTERRUPT;

	lp_put_sum(m, stall->seq);
	lp_put_word(m, kind_names[stall->kind]);
	ops->put_name(m, stall);
	lp_put_sum(m, stall->cpu);
	lp_put_known(m, has_task, stall->pid);
	if (has_task)
		lp_put_bytes(m, (const char *)stall->comm, sizeof(stall->comm));
	else
		lp_put_word(m, "(interrupt)");
	lp_put_sum(m, stall->start_tb);
	lp_put_sum(m, stall->tb);
	lp_put_stack(m, stall->stack, stall->depth);
	lp_put_known(m, stall->id != LP_STALL_NO_ID, stall->id);
	if (stall->rc != LP_STALL_NO_RC)
		lp_put_s64(m, stall->rc);
	else
		lp_put_word(m, NULL);
	lp_put_known(m, stall->preempted != LP_STALL_UNKNOWN, stall->preempted);
	lp_put_s64(m, stall->wall_ns + lp_tb_to_ns(stall->start_tb));
	lp_put_known(m, has_task, stall->tid);
	if (ops->put_more)
		ops->put_more(m, stall);
	lp_end_row(m);
}

/* Return: the row's text, or NULL without memory. */
static char *print_stall(const struct lp_stall *stall)
{
	struct seq_file m = { .size = SZ_1K };
	char *text;

	do {
		kfree(m.buf);
		m.count = 0;
		m.size *= 2;
		m.buf = kmalloc(m.size, GFP_KERNEL | __GFP_NOWARN);
		if (!m.buf)
			return NULL;
		put_stall(&m, stall);
	} while (seq_has_overflowed(&m));
	text = kmemdup_nul(m.buf, m.count, GFP_KERNEL | __GFP_NOWARN);
	kfree(m.buf);
	return text;
}

/* Bring a row up to date with its entry.  Return: false if there was no memory. */
static bool update_row(size_t index)
{
	const struct lp_stall *stall = lp_stall_at(lp_stalls, index);
	/* Pairs with __lp_stall_commit(). */
	u64 seq = smp_load_acquire(&stall->seq);
	struct row *row = &rows[index];

	if (row->seq != seq) {
		kfree(row->text);
		*row = (struct row) { .seq = seq };
	}
	if (!seq || row->text)
		return true;

	memcpy(copy, stall, ops->entry_bytes);
	/* Pairs with lp_stall_free(): if the number is still there, the copy is whole. */
	smp_rmb();
	if (READ_ONCE(stall->seq) != seq) {
		row->seq = 0;
		return true;
	}
	if (row->stale)
		copy->depth = 0;
	row->text = print_stall(copy);
	cond_resched();
	return row->text;
}

static int oldest_first(const void *a, const void *b)
{
	u64 left = rows[*(const u8 *)a].seq, right = rows[*(const u8 *)b].seq;

	return (left > right) - (left < right);
}

int lp_stalls_show(struct seq_file *m)
{
	u8 order[LP_STALL_ENTRIES];
	size_t count = 0;

	for (size_t i = 0; i < LP_STALL_ENTRIES; i++) {
		if (!update_row(i))
			return -ENOMEM;
		if (rows[i].seq)
			order[count++] = i;
	}
	sort(order, count, sizeof(*order), oldest_first, NULL);
	for (size_t i = 0; i < count; i++)
		seq_puts(m, rows[order[i]].text);
	return 0;
}

int lp_stalls_show_totals(struct seq_file *m)
{
	for (int kind = 0; kind < LP_STALL_KINDS; kind++) {
		if (!(ops->kinds & BIT(kind)))
			continue;
		lp_put_word(m, kind_names[kind]);
		lp_put_sum(m, (u64)atomic64_read(&lp_stalls->stalls[kind]));
		lp_put_sum(m, (u64)atomic64_read(&lp_stalls->tb[kind]));
		lp_end_row(m);
	}
	return 0;
}

static size_t log_bytes(void)
{
	return sizeof(*lp_stalls) + LP_STALL_ENTRIES * ops->entry_bytes;
}

size_t lp_stalls_bytes(void)
{
	size_t bytes = kmalloc_size_roundup(log_bytes()) + sizeof(rows) + ops->more_bytes;

	for (size_t i = 0; i < LP_STALL_ENTRIES; i++)
		if (rows[i].text)
			bytes += kmalloc_size_roundup(strlen(rows[i].text) + 1);
	return bytes;
}

void lp_stalls_info(struct seq_file *m)
{
	lp_info_u64(m, "stall_us", stall_us_param.value);
	lp_info_u64(m, "stalls_bytes", lp_stalls_bytes());
	lp_info_u64(m, "limit.stalls", LP_STALL_NEWEST + LP_STALL_SHELVES * LP_STALL_LONGEST);
	lp_info_u64(m, "lost.stalls", atomic64_read(&lp_stalls->lost));
}

/* Call only while no CPU is between lp_stall_begin() and lp_stall_commit(). */
void lp_stalls_clear(void)
{
	memset(&lp_stalls->seq, 0, log_bytes() - offsetof(struct lp_stall_log, seq));
	for (size_t i = 0; i < LP_STALL_ENTRIES; i++)
		kfree(rows[i].text);
	memset(rows, 0, sizeof(rows));
}

static int on_module(struct notifier_block *block, unsigned long state, void *mod)
{
	if (!lp_module_retires(state))
		return NOTIFY_DONE;
	mutex_lock(&lp_mutex);
	for (size_t i = 0; i < LP_STALL_ENTRIES; i++)
		if (!update_row(i))
			rows[i].stale = true;
	mutex_unlock(&lp_mutex);
	return NOTIFY_OK;
}

/* Ahead of the module's own notifier, which may forget what put_name() needs. */
static struct notifier_block module_notifier = { .notifier_call = on_module, .priority = 1 };

int lp_stalls_init(const struct lp_stall_ops *module_ops)
{
	void *log;

	ops = module_ops;
	copy = kmalloc(ops->entry_bytes, GFP_KERNEL | __GFP_NOWARN);
	log = kvzalloc(log_bytes(), GFP_KERNEL | __GFP_NOWARN);
	if (!copy || !log ||
	    (ops->bolted && is_vmalloc_addr(log) && !lp_bolt(log, log + log_bytes()))) {
		kvfree(log);
		kfree(copy);
		return lp_no_memory("the stall log");
	}
	lp_stalls = log;
	lp_stalls->entry_bytes = ops->entry_bytes;
	lp_stalls->shelf_life_tb[0] = ppc_tb_freq * 60;
	lp_stalls->shelf_life_tb[1] = ppc_tb_freq * 60 * 60 * 24;
	lp_stalls->shelf_life_tb[2] = S64_MAX;

	mutex_lock(&lp_mutex);
	apply_stall_us(stall_us_param.value);
	mutex_unlock(&lp_mutex);
	register_module_notifier(&module_notifier);
	return 0;
}

void lp_stalls_exit(void)
{
	void *log = lp_stalls;

	unregister_module_notifier(&module_notifier);
	lp_stalls_clear();
	if (ops->bolted && is_vmalloc_addr(log))
		lp_unbolt(log, log + log_bytes());
	kvfree(log);
	kfree(copy);
}
