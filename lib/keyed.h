/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Bounded tables of rows by key, for hot paths: no allocation, lock or call.
 *
 * A table is a zeroed array of a power of two of structures, each of which
 * starts with "u64 key[N]", N from 1 to 3.  key[0] is never 0 in a row that is
 * in use.  A table has one writer at a time, and readers that do not stop it.
 * The writer never evicts a row, so no figure runs backwards.  After a release a key
 * may have more than one row, so readers add rows up by key.
 */
#ifndef _LPARPROF_KEYED_H
#define _LPARPROF_KEYED_H

#include <linux/compiler.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/string.h>
#include <asm/barrier.h>

/* A search gives up after this many rows of other keys, so that a miss stays cheap. */
#define LP_KEYED_PROBES 16

/* Where the search for a key starts, in a table of @count rows. */
static __always_inline size_t lp_keyed_home(size_t count, u64 k0, u64 k1, u64 k2)
{
	u64 mix = k0 + rol64(k1, 9) + rol64(k2, 21);

	return hash_32(mix + (mix >> 32), ilog2(count));
}

static __always_inline void *__lp_keyed_row(void *rows, size_t bytes, size_t row_bytes,
					    size_t key_bytes, u64 k0, u64 k1, u64 k2)
{
	const size_t count = bytes / row_bytes;
	const size_t words = key_bytes / sizeof(u64);
	size_t at = lp_keyed_home(count, k0, k1, k2);

	for (size_t step = 1; step <= LP_KEYED_PROBES; step++) {
		u64 *key = rows + at * row_bytes;

		if (likely(key[0] == k0 && (words < 2 || key[1] == k1) &&
			   (words < 3 || key[2] == k2)))
			return key;
		if (!key[0]) {
			if (words > 1)
				key[1] = k1;
			if (words > 2)
				key[2] = k2;
			/* Pairs with __lp_keyed_next() and with lp_keyed_release(). */
			smp_mb();
			WRITE_ONCE(key[0], k0);
			return key;
		}
		at = (at + step) % count;
	}
	return NULL;
}

/* The row of a key, claimed if new; NULL if there is no room.  Unused words are 0. */
#define lp_keyed_row(rows, k0, k1, k2)							\
({											\
	typeof(rows) *__rows = &(rows);							\
	typeof(*__rows + 0) __row;							\
											\
	__row = __lp_keyed_row(__rows, sizeof(*__rows), sizeof(*__row),			\
			       sizeof(__row->key), k0, k1, k2);				\
	__row;										\
})

/* The first row in use from @row on, or NULL. */
static inline void *__lp_keyed_next(const void *row, const void *end, size_t row_bytes)
{
	/* Pairs with the barrier in __lp_keyed_row(), so that all of the key is there. */
	while (row < end && !smp_load_acquire((const u64 *)row))
		row += row_bytes;
	return row < end ? (void *)row : NULL;
}

/* For readers: the rows that are in use. */
#define for_each_keyed_row(row, rows)		\
	for (typeof(&(rows)[0]) row = (rows);	\
	     ((row) = __lp_keyed_next(row, &(rows) + 1, sizeof(*(row)))); (row)++)

/* Free a row whose key cannot occur any more.  The table's writer may be running. */
#define lp_keyed_release(row)								\
({											\
	typeof(row) __row = (row);							\
											\
	memset((u64 *)__row + 1, 0, sizeof(*__row) - sizeof(u64));			\
	/* The writer that claims the row next must find its figures zeroed. */		\
	smp_store_release(&__row->key[0], 0);						\
})

#endif /* _LPARPROF_KEYED_H */
