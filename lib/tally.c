// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "tally.h"

/* A row that has not grown for this long is taken to be of a task or cgroup that has gone. */
#define IDLE_JIFFIES	(5 * 60 * HZ)

/* The key follows the values. */
struct row {
	struct rb_node node;
	unsigned long grown_jiffies;
	u128 value[];
};

#define for_each_dimension(i, tally) \
	for (u32 __left = (tally)->by, i; __left && (i = __ffs(__left), true); __left &= __left - 1)

#define for_each_row(each, tally)						\
	for (struct row *(each) = row_of(rb_first(&(tally)->root)); (each);	\
	     (each) = row_of(rb_next(&(each)->node)))

static struct row *row_of(struct rb_node *node)
{
	return rb_entry_safe(node, struct row, node);
}

static u64 *key_of(const struct lp_tally *tally, struct row *row)
{
	return (u64 *)&row->value[tally->values];
}

static size_t row_bytes(const struct lp_tally *tally)
{
	return sizeof(struct row) + tally->values * sizeof(u128) +
	       hweight32(tally->by) * sizeof(u64);
}

/* Return: the row, or NULL and the place in the tree for it. */
static struct row *find_row(const struct lp_tally *tally, const u64 *keys, struct rb_node **parent,
			    struct rb_node ***link)
{
	*parent = NULL;
	*link = (struct rb_node **)&tally->root.rb_node;
	while (**link) {
		struct row *row = rb_entry(**link, struct row, node);
		const u64 *key = key_of(tally, row);

		*parent = **link;
		for_each_dimension(i, tally) {
			if (keys[i] != *key) {
				*link = keys[i] < *key ? &row->node.rb_left : &row->node.rb_right;
				break;
			}
			key++;
		}
		if (**link == *parent)
			return row;
	}
	return NULL;
}

/* A new row is made only while there are fewer than @limit. */
static struct row *get_row(struct lp_tally *tally, const u64 *keys, unsigned int limit)
{
	struct rb_node *parent, **link;
	struct row *row = find_row(tally, keys, &parent, &link);
	u64 *key;

	if (row || tally->rows >= limit)
		return row;
	row = kzalloc(row_bytes(tally), GFP_KERNEL | __GFP_NOWARN);
	if (!row)
		return NULL;
	key = key_of(tally, row);
	for_each_dimension(i, tally) {
		*key++ = keys[i];
		if (tally->dimensions[i].type != LP_NUMBER)
			lp_label_hold(keys[i]);
	}
	rb_link_node(&row->node, parent, link);
	rb_insert_color(&row->node, &tally->root);
	tally->rows++;
	return row;
}

/* Values of zero make a row that is not shown yet. */
void lp_tally_add(struct lp_tally *tally, const u64 *keys, const u64 *values)
{
	u64 coarse[LP_DIMENSIONS];
	bool is_lost = false;
	struct row *row;

	for_each_dimension(i, tally) {
		is_lost |= keys[i] == LP_KEY_OTHER && !(tally->kept & BIT(i));
		coarse[i] = tally->kept & BIT(i) ? keys[i] : LP_KEY_OTHER;
	}
	row = is_lost && !tally->kept ? NULL : get_row(tally, keys, tally->limit);
	if (is_lost || !row)
		tally->lost += values[0];
	if (!row && tally->kept)
		row = get_row(tally, coarse, tally->limit + tally->limit / 8);
	if (!row)
		return;
	row->grown_jiffies = jiffies;
	for (unsigned int i = 0; i < tally->values; i++)
		row->value[i] = tally->maxima & BIT(i) ? max_t(u64, row->value[i], values[i]) :
							 row->value[i] + values[i];
}

static bool has_row(const struct lp_tally *tally, const u64 *keys)
{
	struct rb_node *parent, **link;

	return find_row(tally, keys, &parent, &link);
}

static bool has_exited(pid_t pid)
{
	bool exited;

	rcu_read_lock();
	exited = !find_pid_ns(pid, &init_pid_ns);
	rcu_read_unlock();
	return exited;
}

/**
 * lp_tally_add_task() - lp_tally_add(), for a tally that short processes would fill
 * @tally: the tally
 * @keys: as for lp_tally_add(); the pid may be changed
 * @pid: the dimension that is a pid of the host
 * @values: as for lp_tally_add()
 *
 * A process that is running gets its own row.  Once a quarter of the rows are taken, one that
 * has exited must be the first of its name, or have a count of events that doubles with each
 * further sixteenth.  The rest are summed by name, with LP_KEY_OTHER for their pid.
 */
void lp_tally_add_task(struct lp_tally *tally, u64 *keys, unsigned int pid, const u64 *values)
{
	static const u64 nothing[LP_DIMENSIONS];
	unsigned int sixteenths = tally->rows * 16 / tally->limit;
	u64 own = keys[pid];

	if (sixteenths >= 4 && values[0] < 2 << (sixteenths - 4) && own < LP_KEY_INTERRUPT &&
	    !has_row(tally, keys) && has_exited(own)) {
		keys[pid] = LP_KEY_OTHER;
		if (!has_row(tally, keys)) {
			lp_tally_add(tally, keys, nothing);
			keys[pid] = own;
		}
	}
	lp_tally_add(tally, keys, values);
}

/* Whether it is running out of rows or labels, and mostly because of rows that are idle. */
bool lp_tally_is_stale(const struct lp_tally *tally)
{
	unsigned int idle = 0;

	if (tally->rows < tally->limit / 8 * (lp_labels_bytes() < LP_LABEL_BYTES / 8 * 7 ? 7 : 2))
		return false;
	for_each_row(row, tally) {
		idle += time_after(jiffies, row->grown_jiffies + IDLE_JIFFIES);
		cond_resched();
	}
	return idle >= tally->rows / 2;
}

static void free_row(struct lp_tally *tally, struct row *row)
{
	const u64 *key = key_of(tally, row);

	for_each_dimension(i, tally) {
		if (tally->dimensions[i].type != LP_NUMBER)
			lp_label_drop(*key);
		key++;
	}
	kfree(row);
	tally->rows--;
	cond_resched();
}

/* Free the rows of something that no reader will meet again, by their first dimension. */
void lp_tally_prune(struct lp_tally *tally, bool (*has_gone)(u64 first_key))
{
	struct rb_node *next;

	for (struct rb_node *node = rb_first(&tally->root); node; node = next) {
		struct row *row = rb_entry(node, struct row, node);

		next = rb_next(node);
		if (has_gone(*key_of(tally, row))) {
			rb_erase(node, &tally->root);
			free_row(tally, row);
		}
	}
}

/* Free all rows.  The span and the count of losses are the caller's to reset. */
void lp_tally_empty(struct lp_tally *tally)
{
	struct row *row, *next;

	rbtree_postorder_for_each_entry_safe(row, next, &tally->root, node)
		free_row(tally, row);
	tally->root = RB_ROOT;
}

void lp_put_pid(struct seq_file *m, u64 pid)
{
	lp_put_known(m, pid < LP_KEY_INTERRUPT, pid);
}

static void put_key(struct seq_file *m, const struct lp_dimension *dimension, u64 key)
{
	if (dimension->put)
		dimension->put(m, key);
	else if (key == LP_KEY_OTHER)
		lp_put_word(m, LP_OTHER);
	else if (dimension->type == LP_NUMBER)
		lp_put_sum(m, key);
	else if (key == LP_KEY_INTERRUPT)
		lp_put_word(m, "(interrupt)");
	else if (dimension->type == LP_TEXT && key != LP_KEY_UNKNOWN)
		lp_put_text(m, lp_label_text(key));
	else
		lp_put_word(m, lp_label_text(key));
}

void lp_tally_show(const struct lp_tally *tally, struct seq_file *m)
{
	for_each_row(row, tally) {
		const u64 *key = key_of(tally, row);

		if (seq_has_overflowed(m))
			break;
		if (!row->value[0])
			continue;
		for_each_dimension(i, tally)
			put_key(m, &tally->dimensions[i], *key++);
		lp_put_sums(m, row->value, tally->values);
		lp_end_row(m);
		cond_resched();
	}
}

static void put_fact(struct seq_file *m, const char *first, const char *second, u128 value)
{
	char key[64];

	snprintf(key, sizeof(key), "%s%s", first, second);
	lp_info_u64(m, key, value);
}

/* limit.NAME and lost.NAME; for a span of its own, NAME_generation and NAME_elapsed_tb too. */
void lp_tally_info(const struct lp_tally *tally, struct seq_file *m)
{
	const char *span = tally->span_name ?: tally->name;

	if (!tally->with) {
		put_fact(m, span, "_generation", tally->span.generation);
		put_fact(m, span, "_elapsed_tb", lp_span_elapsed_tb(&tally->span));
	}
	put_fact(m, "limit.", tally->limit_name ?: tally->name, tally->limit);
	put_fact(m, "lost.", tally->limit_name ?: tally->name, tally->lost);
}

size_t lp_tally_bytes(const struct lp_tally *tally)
{
	return tally->rows * kmalloc_size_roundup(row_bytes(tally));
}
