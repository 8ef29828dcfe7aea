/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one format of our debugfs tables, which docs/debugfs.md describes.
 */
#ifndef _LPARPROF_TABLE_H
#define _LPARPROF_TABLE_H

#include <linux/ctype.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/seq_file.h>

/* The key of the row that sums what a full table could not tell apart. */
#define LP_OTHER "(other)"

/**
 * struct lp_table - a debugfs file
 * @name: of the file
 * @columns: its first line
 * @show: prints all rows with lp_put_*() and lp_end_row(); 0 or an errno
 * @lock: held around @show
 * @size: a buffer size that sufficed, which spares seq_file its retries
 *
 * A read from offset 0 prints the whole table, and later reads continue in that
 * text, so a slow reader sees one moment and holds up nobody.
 */
struct lp_table {
	const char *name;
	const char *columns;
	int (*show)(struct seq_file *m);
	struct mutex *lock;	/* the module's own */
	size_t size;
};

static inline void lp_begin_field(struct seq_file *m)
{
	if (m->count && !seq_has_overflowed(m) && m->buf[m->count - 1] != '\n')
		seq_putc(m, ' ');
}

static inline void lp_end_row(struct seq_file *m)
{
	seq_putc(m, '\n');
}

static inline void lp_put_u64(struct seq_file *m, u64 value)
{
	lp_begin_field(m);
	seq_put_decimal_ull(m, "", value);
}

static inline void lp_put_u64s(struct seq_file *m, const u64 *values, size_t count)
{
	while (count--)
		lp_put_u64(m, *values++);
}

static inline void lp_put_s64(struct seq_file *m, s64 value)
{
	lp_begin_field(m);
	seq_put_decimal_ll(m, "", value);
}

/* A word of ours, such as LP_OTHER or a symbol's name.  NULL is "not known". */
static inline void lp_put_word(struct seq_file *m, const char *word)
{
	lp_begin_field(m);
	seq_puts(m, word ?: "-");
}

static inline void lp_put_known(struct seq_file *m, bool known, u64 value)
{
	if (known)
		lp_put_u64(m, value);
	else
		lp_put_word(m, NULL);
}

/*
 * Anybody's text, of @size bytes at most.  It comes out as one field that is
 * safe on a terminal and cannot pass for "-" or for a word in parentheses.
 */
static inline void lp_put_bytes(struct seq_file *m, const char *text, size_t size)
{
	size_t length = strnlen(text, size);

	lp_begin_field(m);
	if (!length)
		seq_puts(m, "\\000");
	for (size_t i = 0; i < length; i++) {
		unsigned char c = text[i];
		bool special = !i && (c == '(' || (c == '-' && length == 1));

		if (special || c == '\\' || !isascii(c) || !isgraph(c))
			seq_printf(m, "\\%03o", c);
		else
			seq_putc(m, c);
	}
}

static inline void lp_put_text(struct seq_file *m, const char *text)
{
	lp_put_bytes(m, text, strlen(text));
}

static inline int lp_table_show(struct seq_file *m, void *unused)
{
	struct lp_table *table = m->private;
	int err;

	if (mutex_lock_killable(table->lock))
		return -EINTR;
	seq_printf(m, "%s\n", table->columns);
	err = table->show(m);
	WRITE_ONCE(table->size, m->count + 1);
	mutex_unlock(table->lock);
	return err;
}

static inline int lp_table_open(struct inode *inode, struct file *file)
{
	struct lp_table *table = inode->i_private;

	return single_open_size(file, lp_table_show, table,
				roundup_pow_of_two(READ_ONCE(table->size) | (PAGE_SIZE - 1)));
}

/**
 * lp_tables_create() - put tables into a new directory at the top of debugfs
 * @name: of the directory
 * @tables: which must outlive it
 * @count: of @tables
 * @lock: held while any of them is printed; not to be held for debugfs_remove()
 *
 * Return: the directory, or an ERR_PTR() whose cause has been logged.
 */
static inline struct dentry *lp_tables_create(const char *name, struct lp_table *tables,
					      size_t count, struct mutex *lock)
{
	static const struct file_operations fops = {
		.owner = THIS_MODULE,
		.open = lp_table_open,
		.read = seq_read,
		.llseek = seq_lseek,
		.release = single_release,
	};
	struct dentry *dir = debugfs_create_dir(name, NULL);
	struct dentry *last = dir;

	for (size_t i = 0; i < count && !IS_ERR(last); i++) {
		tables[i].lock = lock;
		last = debugfs_create_file(tables[i].name, 0400, dir, &tables[i], &fops);
	}
	if (!IS_ERR(last))
		return dir;

	pr_err("cannot create %s/ in debugfs: %pe\n", name, last);
	debugfs_remove(dir);
	return last;
}

#endif /* _LPARPROF_TABLE_H */
