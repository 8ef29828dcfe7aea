// SPDX-License-Identifier: GPL-2.0-only
/*
 * Words and lists of words.
 */
#include <ctype.h>
#include <errno.h>
#include <sys/param.h>

#include "base/base.h"

/* @list may be NULL.  A word that is too long is cut, and so matches no name. */
bool next_word(const char **list, char word[WORD_SIZE])
{
	size_t length;

	if (!*list)
		return false;
	*list += strspn(*list, " ,");
	length = strcspn(*list, " ,");
	memcpy(word, *list, MIN(length, WORD_SIZE - 1));
	word[MIN(length, WORD_SIZE - 1)] = '\0';
	*list += length;
	return length;
}

bool has_word(const char *list, const char *word)
{
	char each[WORD_SIZE];

	while (next_word(&list, each))
		if (!strcmp(each, word))
			return true;
	return false;
}

/* Digits and nothing else: strtoull() alone would take " -1". */
bool parse_u64(const char *text, int base, u64 *value)
{
	char *end;

	if (!isxdigit((unsigned char)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, base);
	return !errno && !*end;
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

/* printf() has no conversion for 128 bits, and would take most of the time of a long table. */
char *put_decimal(char *to, u128 n, int decimals)
{
	char digits[DECIMAL_SIZE];
	int count = 0;

	/* Dividing 128 bits is slow, so it stops as soon as 64 will do. */
	for (; n >> 64; n /= 10)
		digits[count++] = '0' + n % 10;
	for (u64 rest = n; rest || count <= decimals; rest /= 10)
		digits[count++] = '0' + rest % 10;
	while (count--) {
		*to++ = digits[count];
		if (count && count == decimals)
			*to++ = '.';
	}
	*to = '\0';
	return to;
}
