// SPDX-License-Identifier: GPL-2.0-only
/*
 * Any text as each kind of table: it is refused with a reason, or else it prints as
 * a text that parses to the same, and nothing happened between the two.
 */
#include <assert.h>

#include "check.h"
#include "fuzz.h"

static void try_as(const struct table_spec *spec, const void *data, size_t size)
{
	struct pool pool = {};
	char *text = memcpy(pool_alloc(&pool, size + 1, 1), data, size);
	const struct table *table = table_parse(&pool, spec, NULL, text), *again;

	if (table) {
		again = table_parse(&pool, spec, NULL, table_text(&pool, table));
		assert(again && !strcmp(table_text(&pool, again), table_text(&pool, table)));
		assert(spec->kind == TABLE_STATE || !table_subtract(&pool, table, again)->rows);
		assert(table_group(&pool, table, "")->rows == !!table->rows);
	} else {
		assert(*failure());
	}
	pool_free(&pool);
}

int fuzz_one(const void *data, size_t size)
{
	try_as(&info_spec, data, size);
	for_each_module(module)
		for (const struct table_spec *spec = module->tables; spec->name; spec++)
			try_as(spec, data, size);
	return 0;
}
