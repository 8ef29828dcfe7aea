// SPDX-License-Identifier: GPL-2.0-only
/*
 * Words and lists of words.
 */
#include <ctype.h>
#include <errno.h>

#include "base/base.h"

/* So many digits are written at once, with arithmetic of 64 bits. */
#define PART_DIGITS	18

/* Returns @word, or NULL at the end.  A word that is too long is cut, and so matches no name. */
const char *next_word(const char **list, char word[WORD_SIZE])
{
	const char *start = *list ? *list + strspn(*list, " ,") : "";
	size_t length = strcspn(start, " ,");

	*(char *)mempcpy(word, start, MIN(length, WORD_SIZE - 1)) = '\0';
	*list = start + length;
	return length ? word : NULL;
}

bool has_word(const char *list, const char *word)
{
	size_t length = strlen(word);

	if (!list || !length || strpbrk(word, " ,"))
		return false;
	for (const char *at = list; (at = strstr(at, word)); at++)
		if ((at == list || strchr(" ,", at[-1])) && strchr(" ,", at[length]))
			return true;
	return false;
}

/* Accepts digits and nothing else, whereas strtoull() alone would accept " -1". */
bool parse_u64(const char *text, int base, u64 *value)
{
	char *end;

	if (!isxdigit((unsigned char)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, base);
	return !errno && !*end;
}

/* FNV-1a: the same on every machine and in every release. */
u64 hash_text(const char *text)
{
	u64 hash = 0xcbf29ce484222325ULL;

	while (*text)
		hash = (hash ^ (unsigned char)*text++) * 0x100000001b3ULL;
	return hash;
}

bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && !strcmp(text + length - tail, suffix);
}

/* 10^@n, up to 10^19. */
u64 power_of_ten(size_t n)
{
	static const u64 powers[] = {
		1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
		1e15, 1e16, 1e17, 1e18, 1e19,
	};

	return powers[MIN(n, ARRAY_SIZE(powers) - 1)];
}

/* Writes @n in @count digits, with a point before the last @decimals. */
static inline char *put_digits(char *to, u64 n, int count, int decimals)
{
	char *end = to + count + !!decimals, *at = end;

	*end = '\0';
	if (decimals) {
		for (; decimals--; n /= 10)
			*--at = '0' + n % 10;
		*--at = '.';
	}
	for (; at != to; n /= 10)
		*--at = '0' + n % 10;
	return end;
}

/* Dividing 128 bits is slow, and its registers would burden the usual case. */
static ATTRIBUTE(noinline) char *put_in_parts(char *to, u128 n, int decimals)
{
	u64 part = power_of_ten(PART_DIGITS);

	return put_digits(put_decimal(to, n / part, 0), n % part, PART_DIGITS, decimals);
}

/* printf() has no conversion for 128 bits, and would take most of the time of a long table. */
char *put_decimal(char *to, u128 n, int decimals)
{
	int count;

	if (n >= power_of_ten(PART_DIGITS))
		return put_in_parts(to, n, decimals);
	/* 1233 / 4096 is log10(2), so this is the number of digits or one less. */
	count = (64 - __builtin_clzll(n | 1)) * 1233 / 4096;
	count += (u64)n >= power_of_ten(count);
	return put_digits(to, n, MAX(count, decimals + 1), decimals);
}
