// SPDX-License-Identifier: GPL-2.0-only
/*
 * Messages, memory and words.
 */
#include <ctype.h>
#include <errno.h>
#include <sys/param.h>

#include "text.h"
#include "util.h"

#define MESSAGE_SIZE	1024

static char failure_message[MESSAGE_SIZE];

static __printf(1, 0) void vwarn(const char *format, va_list args)
{
	char message[MESSAGE_SIZE], shown[TEXT_SIZE];

	vsnprintf(message, sizeof(message), format, args);
	fprintf(stderr, "lparprof: %s\n", text_show(shown, message, text_locale_is_utf8()));
}

void warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vwarn(format, args);
	va_end(args);
}

void (*before_dying)(void);

void die(int status, const char *format, ...)
{
	va_list args;

	if (before_dying)
		before_dying();
	va_start(args, format);
	vwarn(format, args);
	va_end(args);
	exit(status);
}

/* The last failure() may be an argument, to put a place in front of it. */
bool fail(const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	memcpy(failure_message, message, sizeof(message));
	return false;
}

const char *failure(void)
{
	return failure_message;
}

void *must(void *allocated)
{
	if (!allocated)
		die(EX_OSERR, "out of memory");
	return allocated;
}

/* Make room for one more in an array of @count that only grow() has sized. */
void *grow(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	return must(reallocarray(array, count ? 2 * count : 1, size));
}

void *pool_adopt(struct pool *pool, void *allocated)
{
	pool->blocks = grow(pool->blocks, pool->count, sizeof(*pool->blocks));
	pool->blocks[pool->count++] = must(allocated);
	return allocated;
}

void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
	return pool_adopt(pool, calloc(MAX(count, 1), MAX(size, 1)));
}

char *pool_vprintf(struct pool *pool, const char *format, va_list args)
{
	char *text;

	return pool_adopt(pool, vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = pool_vprintf(pool, format, args);
	va_end(args);
	return text;
}

void pool_free(struct pool *pool)
{
	while (pool->count)
		free(pool->blocks[--pool->count]);
	free(pool->blocks);
	pool->blocks = NULL;
}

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

/* Insertions, deletions and changes of a letter, whatever its case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t length = strnlen(b, WORD_SIZE - 1), row[WORD_SIZE];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			bool differs = tolower((unsigned char)*a) !=
				       tolower((unsigned char)b[j - 1]);
			size_t changed = diagonal + differs;

			diagonal = row[j];
			row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

void guess_try(struct guess *guess, const char *name)
{
	size_t distance = edit_distance(guess->word, name), length = strlen(guess->word);
	bool near = distance <= length / 3 + 1 || (length > 2 && strcasestr(name, guess->word));

	if (near && (!guess->best[0] || distance < guess->distance)) {
		snprintf(guess->best, sizeof(guess->best), "%s", name);
		guess->distance = distance;
	}
}

/* @advice is for when nothing came near. */
void guess_die(const struct guess *guess, const char *what, const char *advice)
{
	if (guess->best[0])
		die(EX_USAGE, "unknown %s '%s'; did you mean '%s'?", what, guess->word,
		    guess->best);
	die(EX_USAGE, "unknown %s '%s'; %s", what, guess->word, advice);
}
