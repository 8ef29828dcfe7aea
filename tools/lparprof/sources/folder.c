// SPDX-License-Identifier: GPL-2.0-only
/*
 * Folders of tables: a module's directory in debugfs, or a copy of it.
 */
#include <errno.h>

#include "base/file.h"
#include "sources/source.h"

/* How often to start again because a reset came in the middle of a reading. */
#define READ_ATTEMPTS	10

/* Returns false if there is no such file. */
bool read_table(struct pool *pool, struct capture *capture, const char *directory, const char *name)
{
	const char *path = pool_printf(pool, "%s/%s", directory, name);
	struct pool file = {};
	char *text = file_read_text(&file, path);

	/* A module that is being loaded or unloaded gives ENODEV, ENXIO or EIO. */
	if (!text && (errno == ENOENT || errno == ENODEV || errno == ENXIO || errno == EIO))
		return false;
	if (!text)
		file_die(path);
	if (!capture_parse(pool, capture, name, text))
		die(EX_DATAERR, "%s: %s", path, failure());
	pool_free(&file);
	return true;
}

static bool is_undisturbed(const struct capture *again, const struct capture *capture)
{
	for (const struct table_spec *spec = capture->module->tables; spec->name; spec++)
		if (spec->generation && value_compare(info(again, spec->generation),
						      info(capture, spec->generation)))
			return false;
	return capture_continues(again, capture);
}

/* Returns NULL if the module has no tables in @directory. */
struct capture *read_module(const struct reader *reader, struct snapshot *snapshot,
			    const struct module *module, const char *directory)
{
	struct pool *pool = &snapshot->pool;

	for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
		struct capture capture = { .module = module }, again = capture;

		if (!read_table(pool, &capture, directory, info_spec.name))
			return NULL;
		for (const struct table_spec *spec = module->tables; spec->name; spec++)
			if (is_needed(reader, module, spec))
				read_table(pool, &capture, directory, spec->name);
		if (!read_table(pool, &again, directory, info_spec.name))
			return NULL;
		if (is_undisturbed(&again, &capture))
			return memcpy(snapshot_add(snapshot, module), &capture, sizeof(capture));
	}
	fail("%s is being reset faster than it can be read", module->name);
	if (!reader->takes_torn)
		die(EX_TEMPFAIL, "%s", failure());
	warn("%s; this reading is left out", failure());
	snapshot->is_torn = true;
	return NULL;
}

/* The root of an sosreport or another copy of a machine has debugfs in its usual place. */
const char *debugfs_within(struct pool *pool, const char *path)
{
	const char *usual = pool_printf(pool, "%s/sys/kernel/debug", path);

	return file_is_directory(usual) ? usual : path;
}

/* @path is laid out as debugfs, or is one module's directory.  NULL if the module is not there. */
static const char *directory_of(struct pool *pool, const char *path, const struct module *module)
{
	if (!file_exists(path, module->tables->name) || !file_exists(path, "info"))
		path = pool_printf(pool, "%s/%s", debugfs_within(pool, path), module->directory);
	return file_exists(path, "info") ? path : NULL;
}

static bool claims(const char *input)
{
	struct pool pool = {};
	bool any = false;

	for_each_module(module)
		any |= !!directory_of(&pool, input, module);
	pool_free(&pool);
	return any;
}

static struct snapshot *take(const struct reader *reader)
{
	struct snapshot *snapshot = snapshot_new();

	for_each_module(module) {
		const char *directory = directory_of(&snapshot->pool, reader->input, module);

		if (directory)
			read_module(reader, snapshot, module, directory);
	}
	return snapshot;
}

const struct source folder_source = { claims, take };
