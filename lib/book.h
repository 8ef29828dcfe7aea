/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The hot half of attribution: a CPU's book, in which it charges events to keys.
 * ledger.h has the other half.
 *
 * A book has two pages.  The CPU fills one with rows, and with the stacks and cgroup
 * paths that their keys mention, and then turns to the other.  The ledger empties the
 * full one meanwhile, so keys that stop occurring take up no room for long.  Neither
 * side waits for the other.
 *
 * Everything here is inline, and uses no global, constant, lock or call, so it may be part
 * of a bolted probe.  It reads only the book and the linear map.  Call it on the book's own
 * CPU, with preemption off.
 */
#ifndef _LPARPROF_BOOK_H
#define _LPARPROF_BOOK_H

#include <linux/cgroup.h>
#include <linux/sched.h>
#include <linux/sizes.h>

/* A module numbers its kinds of row from 0.  The keys of one shape are of one length. */
enum { LP_ROW_SHAPES = 4, LP_SHAPE_CGROUP = LP_ROW_SHAPES, LP_SHAPE_STACK, LP_SHAPES };

#define LP_ROW_VALUES	8
#define LP_CHAIN_BITS	9
#define LP_PATH_BYTES	768

/* The token of a stack or cgroup for which the page had no room. */
#define LP_NO_TOKEN	0

/*
 * How far a new entry may fill its page.  A caller that gets no row asks again with a
 * key that has less detail, and with more room.
 */
enum lp_room {
	LP_ROOM_TURN	= 51 * SZ_1K,	/* from here on, the other page is used if it is free */
	LP_ROOM_FINE	= 53 * SZ_1K,
	LP_ROOM_COARSE	= 59 * SZ_1K,
	LP_ROOM_ALL	= SZ_64K - 128,
};

/**
 * struct lp_entry - a row, a stack or a cgroup in a page
 * @next: the offset of the next entry in its chain, or 0
 * @bytes: its size
 * @shape: what it is
 * @words: the length of its key
 * @values: the number of a row's counters
 * @is_known: the ledger has a reference to the name of this stack or cgroup
 * @word: the key.  In a row, the counters follow, and then the ledger's copy of them as
 *	it last saw them, and any notes.  Otherwise the frames or the path follow
 */
struct lp_entry {
	u16 next;
	u16 bytes;
	u8 shape;
	u8 words;
	u8 values;
	bool is_known;
	u64 word[];
};

/**
 * struct lp_page - entries, which are only ever added, and their index
 * @multiplier: for hashing; loading it takes fewer instructions than making it
 * @salt: changes whenever code addresses may have changed their meaning
 * @last_cgroup: a token that the page is known to have
 * @used: the offset at which the next entry goes
 * @learned: the ledger has seen the stacks and cgroups up to this offset
 * @is_full: set by the CPU when it leaves the page, and cleared by the ledger
 * @chains: the offset of each chain's first entry, or 0
 * @entries: the rest of the page
 */
struct lp_page {
	u64 multiplier;
	u64 salt;
	u64 last_cgroup;
	unsigned int used;
	unsigned int learned;
	bool is_full;
	u16 chains[LP_SHAPES][1 << LP_CHAIN_BITS];
	u64 entries[];
};

/**
 * struct lp_book - what one CPU has charged
 * @page: the page in use
 * @is_open: an event is being charged
 * @has_work: tells the ledger of a full page
 * @lost: for the caller: events that it could not charge even to a coarse key
 * @pages: the memory of both
 */
struct lp_book {
	struct lp_page *page;
	bool is_open;
	bool *has_work;
	u64 lost;
	u8 pages[2][LP_ROOM_ALL] __aligned(128);
};

/* The kernel is built to assume nothing about pointers, so each caller would test these again. */
static __always_inline void *lp_not_null(void *pointer)
{
	if (!pointer)
		__builtin_unreachable();
	return pointer;
}

static __always_inline struct lp_page *lp_book_page(struct lp_book *book, unsigned int index)
{
	return (struct lp_page *)book->pages[index];
}

static __always_inline void lp_book_turn(struct lp_book *book)
{
	struct lp_page *other = lp_book_page(book, book->page == lp_book_page(book, 0));

	/* Pairs with the release in recycle(). */
	if (smp_load_acquire(&other->is_full))
		return;
	/* Pairs with collect_page(), which must see the last of the counts. */
	smp_store_release(&book->page->is_full, true);
	/* Pairs with the barrier in tend(). */
	smp_store_release(book->has_work, true);
	book->page = other;
}

/* The page to charge an event to.  NULL if this CPU was interrupted with its book open. */
static __always_inline struct lp_page *lp_book_open(struct lp_book *book)
{
	if (unlikely(READ_ONCE(book->is_open)))
		return NULL;
	WRITE_ONCE(book->is_open, true);
	barrier();
	if (unlikely(book->page->used > LP_ROOM_TURN))
		lp_book_turn(book);
	return lp_not_null(book->page);
}

/* For a book that lp_book_open() has opened. */
static __always_inline void lp_book_close(struct lp_book *book)
{
	barrier();
	WRITE_ONCE(book->is_open, false);
}

static __always_inline u16 *lp_page_chain(struct lp_page *page, unsigned int shape, const u64 *key,
					  unsigned int words)
{
	u64 mix = key[0];

#pragma GCC unroll 16
	for (unsigned int i = 1; i < words; i++)
		mix = rol64(mix, 13) + key[i];
	/* After one round, addresses at even steps can still fall into a few chains. */
	if (words > 3) {
		mix *= page->multiplier;
		mix ^= mix >> 32;
	}
	return &page->chains[shape][mix * page->multiplier >> (64 - LP_CHAIN_BITS)];
}

static __always_inline bool lp_entry_is(const struct lp_entry *entry, const u64 *key,
					unsigned int words)
{
	/* The later words of a key differ more often. */
#pragma GCC unroll 16
	for (unsigned int i = words; i--;)
		if (unlikely(entry->word[i] != key[i]))
			return false;
	return true;
}

static __always_inline struct lp_entry *lp_page_find(struct lp_page *page, const u16 *chain,
						     const u64 *key, unsigned int words)
{
	struct lp_entry *entry;

	for (unsigned long at = *chain; likely(at); at = entry->next) {
		entry = (void *)page + at;
		if (likely(lp_entry_is(entry, key, words)))
			return lp_not_null(entry);
	}
	return NULL;
}

/* Where an entry of @bytes would go, or NULL.  lp_page_add() makes it part of the page. */
static __always_inline struct lp_entry *lp_page_space(struct lp_page *page, size_t bytes,
						      enum lp_room room)
{
	return page->used + sizeof(struct lp_entry) + bytes > room ? NULL :
	       (void *)page + page->used;
}

static __always_inline void lp_page_add(struct lp_page *page, u16 *chain, struct lp_entry *entry,
					unsigned int shape, size_t bytes)
{
	entry->next = *chain;
	entry->bytes = sizeof(*entry) + bytes;
	entry->shape = shape;
	entry->is_known = false;
	*chain = page->used;
	/* Pairs with end_of(), so that the ledger finds the entry complete. */
	smp_store_release(&page->used, page->used + entry->bytes);
}

/* As lp_page_row().  The row also has @notes words for the caller; see lp_row_notes(). */
static __always_inline u64 *lp_page_noted_row(struct lp_page *page, unsigned int shape,
					      const u64 *key, unsigned int words,
					      unsigned int values, unsigned int notes,
					      enum lp_room room)
{
	const size_t bytes = (words + 2 * values + notes) * sizeof(u64);
	u16 *chain = lp_page_chain(page, shape, key, words);
	struct lp_entry *entry = lp_page_find(page, chain, key, words);

	if (likely(entry))
		return lp_not_null(entry->word + words);
	entry = lp_page_space(page, bytes, room);
	if (!entry)
		return NULL;
	entry->words = words;
	entry->values = values;
#pragma GCC unroll 16
	for (unsigned int i = 0; i < words; i++)
		entry->word[i] = key[i];
	for (unsigned int i = 0; i < 2 * values + notes; i++)
		WRITE_ONCE(entry->word[words + i], 0);
	lp_page_add(page, chain, entry, shape, bytes);
	return lp_not_null(entry->word + words);
}

/* They are zero at first, and last as long as the rest of the page.  The ledger ignores them. */
static __always_inline u64 *lp_row_notes(u64 *counters, unsigned int values)
{
	return counters + 2 * values;
}

/**
 * lp_page_row() - the counters of a key, which are zero if it is new
 * @page: from lp_book_open()
 * @shape: the kind of row
 * @key: numbers, words of a comm, code addresses and tokens, packed in any way
 * @words: the length of @key; a constant
 * @values: how many counters; a constant, at most LP_ROW_VALUES
 * @room: how far a new row may fill the page
 *
 * Return: the counters, to be changed before the book is closed; NULL if there is no room.
 */
static __always_inline u64 *lp_page_row(struct lp_page *page, unsigned int shape, const u64 *key,
					unsigned int words, unsigned int values, enum lp_room room)
{
	return lp_page_noted_row(page, shape, key, words, values, 0, room);
}

/*
 * A stack's token is a hash of 64 bits over its addresses.  The parts of lp_page_stack() are
 * for a caller that hashes as it walks, and records the addresses only if they are new.
 */
static __always_inline u64 lp_stack_hash_begin(const struct lp_page *page)
{
	return READ_ONCE(page->salt);
}

static __always_inline u64 lp_stack_hash(const struct lp_page *page, u64 hash, unsigned long ip)
{
	return rol64((hash ^ ip) * page->multiplier, 29);
}

static __always_inline u64 lp_stack_hash_end(u64 hash)
{
	return hash | 1;
}

static __always_inline bool lp_page_has_stack(struct lp_page *page, u64 token)
{
	return lp_page_find(page, lp_page_chain(page, LP_SHAPE_STACK, &token, 1), &token, 1);
}

/* Room for @max addresses, or NULL.  Call lp_page_add_stack() before anything else is added. */
static __always_inline unsigned long *lp_page_stack_space(struct lp_page *page, unsigned int max)
{
	struct lp_entry *entry = lp_page_space(page, (1 + max) * sizeof(u64), LP_ROOM_FINE);

	return entry ? (unsigned long *)&entry->word[1] : NULL;
}

static __always_inline void lp_page_add_stack(struct lp_page *page, u64 token, unsigned int depth)
{
	struct lp_entry *entry = (void *)page + page->used;

	entry->word[0] = token;
	lp_page_add(page, lp_page_chain(page, LP_SHAPE_STACK, &token, 1), entry, LP_SHAPE_STACK,
		    (1 + depth) * sizeof(u64));
}

/**
 * lp_page_stack() - a token that stands for a stack
 * @page: from lp_book_open()
 * @ips: the stack, as stack.h records it
 * @depth: how many addresses
 *
 * Like a cgroup's, the token may be kept, and used later in a key on any CPU.
 *
 * Return: the token, or LP_NO_TOKEN.
 */
static __always_inline u64 lp_page_stack(struct lp_page *page, const unsigned long *ips,
					 unsigned int depth)
{
	u64 token = lp_stack_hash_begin(page);
	unsigned long *copy;

	for (const unsigned long *ip = ips; ip != ips + depth; ip++)
		token = lp_stack_hash(page, token, *ip);
	token = lp_stack_hash_end(token);
	if (likely(lp_page_has_stack(page, token)))
		return token;

	copy = lp_page_stack_space(page, depth);
	if (!copy)
		return LP_NO_TOKEN;
	for (unsigned int i = 0; i < depth; i++)
		WRITE_ONCE(copy[i], ips[i]);
	lp_page_add_stack(page, token, depth);
	return token;
}

#ifdef CONFIG_CGROUPS
/*
 * A task's cgroup in the unified hierarchy.  With cgroup v1 alone every task is at the root
 * of that, and systemd and the container runtimes build their trees under "pids" and "memory".
 */
static __always_inline const struct cgroup *lp_task_cgroup(const struct task_struct *task)
{
	const struct css_set *set = rcu_dereference_raw(task->cgroups);
	const struct cgroup *unified = set->dfl_cgrp;

	if (unified->self.parent)
		return unified;
#ifdef CONFIG_CGROUP_PIDS
	if (set->subsys[pids_cgrp_id]->parent)
		return set->subsys[pids_cgrp_id]->cgroup;
#endif
#ifdef CONFIG_MEMCG
	if (set->subsys[memory_cgrp_id]->parent)
		return set->subsys[memory_cgrp_id]->cgroup;
#endif
	return unified;
}

static __always_inline const char *lp_cgroup_name(const struct cgroup *cgroup)
{
	return (const char __force *)READ_ONCE(cgroup->kn->name);
}

/*
 * Write the names from @cgroup up, each ended by a slash, and then a NUL.  If they do not
 * all fit, the last has no slash.  Return: the length, with the NUL.
 */
static __always_inline size_t lp_copy_path(char *to, const struct cgroup *cgroup)
{
	size_t length = 0;

	for (; cgroup->self.parent; cgroup = cgroup->self.parent->cgroup) {
		const size_t start = length;
		const char *name;

		/* Older kernels free the name at once when a cgroup of v1 is renamed. */
		do {
			name = lp_cgroup_name(cgroup);
			length = start;
			while (length < LP_PATH_BYTES - 2 &&
			       (to[length] = READ_ONCE(name[length - start])))
				length++;
			/* If the pointer is still the same after the copy, that is of the name. */
			smp_rmb();
		} while (name != lp_cgroup_name(cgroup));
		if (length >= LP_PATH_BYTES - 3)
			break;
		to[length++] = '/';
	}
	to[length] = '\0';
	return length + 1;
}

/*
 * A token for the cgroup of @task, or LP_NO_TOKEN.  The path is copied when the page first
 * meets the cgroup, so it outlives it.  RCU must protect @task and its cgroups.
 */
static __always_inline u32 lp_page_cgroup(struct lp_page *page, const struct task_struct *task)
{
	const struct cgroup *cgroup = lp_task_cgroup(task);
	u64 token = (u32)cgroup->self.serial_nr | BIT(31);
	struct lp_entry *entry;
	size_t length;
	u16 *chain;

	if (likely(token == page->last_cgroup))
		return token;
	chain = lp_page_chain(page, LP_SHAPE_CGROUP, &token, 1);
	if (lp_page_find(page, chain, &token, 1)) {
		page->last_cgroup = token;
		return token;
	}
	entry = lp_page_space(page, sizeof(token) + LP_PATH_BYTES, LP_ROOM_COARSE);
	if (!entry)
		return LP_NO_TOKEN;
	entry->word[0] = token;
	length = lp_copy_path((char *)&entry->word[1], cgroup);
	lp_page_add(page, chain, entry, LP_SHAPE_CGROUP, sizeof(token) + ALIGN(length, 8));
	return token;
}
#else
static __always_inline u32 lp_page_cgroup(struct lp_page *page, const struct task_struct *task)
{
	return LP_NO_TOKEN;
}
#endif

/* A task's name is two words of a key. */
static __always_inline u64 lp_comm_word(const struct task_struct *task, unsigned int word)
{
	u64 value;

	__builtin_memcpy(&value, task->comm + word * sizeof(value), sizeof(value));
	return value;
}

#endif /* _LPARPROF_BOOK_H */
