/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LPARPROF_BASE_H
#define LPARPROF_BASE_H

#include <assert.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sysexits.h>
#include <time.h>

typedef unsigned long long u64;
typedef long long s64;
typedef unsigned __int128 u128;

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define ATTRIBUTE(...)		__attribute__((__VA_ARGS__))
#define __printf(string, first)	ATTRIBUTE(__format__(printf, string, first))
#define __noreturn		ATTRIBUTE(__noreturn__)

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

static inline u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Parsers do not exit: they return fail(), which is false, and leave a message. */
__printf(1, 2) bool fail(const char *format, ...);
const char *failure(void);

/* Print that message as one line on standard error.  It is made safe for a terminal. */
void warn_of_failure(void);
__noreturn void die_of_failure(int status);

#define warn(...)		(fail(__VA_ARGS__), warn_of_failure())
#define die(status, ...)	(fail(__VA_ARGS__), die_of_failure(status))

/* die() calls this first.  "top" uses it to restore the terminal, so that the message shows. */
extern void (*before_dying)(void);

/* Memory that is freed all at once.  Running out of it ends the program. */
struct pool {
	void **blocks;
	size_t count;
};

void *must(void *allocated);
void *grow(void *array, size_t count, size_t size);
void *pool_adopt(struct pool *pool, void *allocated);
void *pool_alloc(struct pool *pool, size_t count, size_t size);
__printf(2, 0) char *pool_vprintf(struct pool *pool, const char *format, va_list args);
__printf(2, 3) char *pool_printf(struct pool *pool, const char *format, ...);
void pool_free(struct pool *pool);

/* Lists of names are strings of words, separated by spaces or commas. */
#define WORD_SIZE	64

const char *next_word(const char **list, char word[WORD_SIZE]);
bool has_word(const char *list, const char *word);

#define for_each_word(word, list) \
	for (const char *word##_rest = (list), *(word); \
	     ((word) = next_word(&word##_rest, (char[WORD_SIZE]) {}));)

/* Lists of events or functions, whose items have any length.  NULL is an empty one. */
char *list_next(struct pool *pool, const char **list);
bool list_has(const char *list, const char *item);
const char *list_add(struct pool *pool, const char *list, const char *separator, const char *item);

#define for_each_item(item, pool, list) \
	for (const char *item##_rest = (list), *(item); ((item) = list_next(pool, &item##_rest));)

bool parse_u64(const char *text, int base, u64 *value);

#define DECIMAL_SIZE	48

u64 power_of_ten(size_t n);

/* @n with a point before its last @decimals digits.  Returns the end of the text. */
char *put_decimal(char *to, u128 n, int decimals);

/* One of 256 places for a guess about the name at this address. */
static inline uint8_t hint_for(const char *name)
{
	return (uintptr_t)name * 0x9e3779b97f4a7c15ULL >> 56;
}

u64 hash_text(const char *text);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* Collects the known name that is nearest to a mistyped @word, for "did you mean". */
struct guess {
	const char *word;
	char best[WORD_SIZE];
	size_t distance;
};

void guess_try(struct guess *guess, const char *name);
__noreturn void guess_die(const struct guess *guess, const char *what, const char *advice);

#endif
