// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory that is freed all at once.
 */
#include "base/base.h"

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
