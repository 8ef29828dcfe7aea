// SPDX-License-Identifier: GPL-2.0-only
/*
 * The fuzz target for event strings and lists of them.
 */
#include "../../fuzz/fuzz.h"
#include "machine.h"

int fuzz_one(const void *data, size_t size)
{
	char *list = strndup(data, size);
	const char *rest = list;
	char item[300];

	parse_checked(data, size);
	while (perfmon_list_next(&rest, item, sizeof(item)))
		parse_checked(item, strlen(item));
	assert(!*rest);
	free(list);
	return 0;
}
