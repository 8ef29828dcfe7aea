// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names for the numbers in hcall_inst's tables, from sysfs and the device tree.
 * They become tables themselves, so that a snapshot takes them along.
 */
#include <endian.h>
#include <glob.h>

#include "base/file.h"
#include "base/text.h"
#include "model/hcall.h"
#include "sources/source.h"

/* Where below a device its driver puts the name that people know it by; the first match counts. */
#define NAME_PATTERN	"{net/*,host[0-9]*,nvme/*,block/*,virtio*/{net/*,block/*,host[0-9]*}}"

/* The first cell of each is the number of a DMA window. */
static const char *const window_properties[] = {
	"ibm,my-dma-window", "ibm,dma-window", "linux,direct64-ddr-window-info",
	"linux,dma64-ddr-window-info",
};

/* The paths that match, ended by NULL. */
static const char **matches(struct pool *pool, const char *directory, const char *pattern)
{
	const char **paths;
	glob_t found = {};

	glob(pool_printf(pool, "%s/%s", directory, pattern), GLOB_BRACE, NULL, &found);
	paths = pool_alloc(pool, found.gl_pathc + 1, sizeof(*paths));
	for (size_t i = 0; i < found.gl_pathc; i++)
		paths[i] = pool_printf(pool, "%s", found.gl_pathv[i]);
	globfree(&found);
	return paths;
}

/* Returns the size of the device-tree property, or 0. */
size_t first_cell(struct pool *pool, const char *path, uint32_t *cell)
{
	size_t size;
	const uint32_t *cells = (void *)file_read(pool, path, &size);

	if (!cells || size < sizeof(*cell))
		return 0;
	*cell = be32toh(*cells);
	return size;
}

struct units {
	struct pool *pool;
	struct unit {
		const char *space;
		uint32_t number;
		const char *name;
	} *each;
	size_t count;
};

/* The functions of a PCI adapter can share a window. */
static void add_unit(struct units *units, const char *space, uint32_t number, const char *name)
{
	for (struct unit *unit = units->each; unit != units->each + units->count; unit++) {
		if (unit->number != number || strcmp(unit->space, space))
			continue;
		if (strcmp(unit->name, name))
			unit->name = pool_printf(units->pool, "%s+%s", unit->name, name);
		return;
	}
	units->each = grow(units->each, units->count, sizeof(*units->each));
	units->each[units->count++] = (struct unit) { space, number, name };
}

static bool add_windows(struct units *units, const char *node, const char *name)
{
	bool any = false;
	uint32_t liobn;

	for (size_t i = 0; i < ARRAY_SIZE(window_properties); i++) {
		const char *path = pool_printf(units->pool, "%s/%s", node, window_properties[i]);

		if (first_cell(units->pool, path, &liobn)) {
			add_unit(units, "liobn", liobn, name);
			any = true;
		}
	}
	return any;
}

static void add_device(struct units *units, const char *device, bool is_virtual)
{
	char *node = realpath(pool_printf(units->pool, "%s/of_node", device), NULL);
	const char *name = *matches(units->pool, device, NAME_PATTERN);
	u64 address;

	if (!node)
		return;
	pool_adopt(units->pool, node);
	name = pool_printf(units->pool, "%s", basename(name ?: is_virtual ? node : device));
	if (is_virtual && parse_u64(basename(device), 16, &address))
		add_unit(units, "unit", address, name);
	/* A PCI function uses the window of the nearest slot or bridge that has one. */
	while (*node && !add_windows(units, node, name) && !is_virtual)
		*strrchr(node, '/') = '\0';
}

char *describe_units(struct pool *pool)
{
	struct units units = { .pool = pool };
	size_t size;
	char *text, field[TEXT_SIZE];
	FILE *out = must(open_memstream(&text, &size));

	for (const char **device = matches(pool, "/sys/bus/vio/devices", "*"); *device; device++)
		add_device(&units, *device, true);
	for (const char **device = matches(pool, "/sys/bus/pci/devices", "*"); *device; device++)
		add_device(&units, *device, false);
	fputs("space unit name\n", out);
	for (size_t i = 0; i < units.count; i++)
		fprintf(out, "%s %u %s\n", units.each[i].space, units.each[i].number,
			text_escape(field, units.each[i].name));
	free(units.each);
	return pool_adopt(pool, fclose(out) ? NULL : text);
}

/*
 * The functions of rtas_list that the firmware has, each token under its first name.  Other
 * properties of /rtas cannot be told from functions, so only the module names one, once it
 * has seen its value used as a token.
 */
char *describe_rtas_tokens(struct pool *pool)
{
	char *text = pool_printf(pool, "token name\n");
	uint32_t token;

	for (const struct hcall *call = rtas_list; call->name; call++)
		if (first_cell(pool, pool_printf(pool, DEVICE_TREE "/rtas/%s", call->name),
			       &token) == sizeof(token) &&
		    !strstr(text, pool_printf(pool, "\n%u ", token)))
			text = pool_printf(pool, "%s%u %s\n", text, token, call->name);
	return text;
}
