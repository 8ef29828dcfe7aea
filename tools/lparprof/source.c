// SPDX-License-Identifier: GPL-2.0-only
/*
 * Taking a snapshot: from debugfs, from a copy of its files, or from a saved one.
 */
#include <errno.h>
#include <mntent.h>
#include <unistd.h>

#include "file.h"
#include "snapshot.h"

/* How often to start again because a reset came in the middle of a reading. */
#define READ_ATTEMPTS	10

/* By the module's place in all_modules(). */
static struct {
	bool module;
	bool tables[MODULE_TABLES];
} needs[MODULE_LIMIT];
static bool needs_all;

static size_t module_index(const struct module *module)
{
	size_t i = 0;

	while (all_modules()[i] != module)
		i++;
	return i;
}

/* Have snapshots take in the module's tables, but for those that are "on_request". */
void need_module(const struct module *module)
{
	needs[module_index(module)].module = true;
}

void need_tables(const struct module *module, const char *names)
{
	need_module(module);
	for (size_t i = 0; module->tables[i].name; i++)
		needs[module_index(module)].tables[i] |= has_word(names, module->tables[i].name);
}

void need_all_tables(void)
{
	needs_all = true;
}

/* A @spec of NULL asks about the module as a whole. */
bool is_needed(const struct module *module, const struct table_spec *spec)
{
	size_t i = module_index(module);

	return needs_all || (needs[i].module && (!spec || !spec->on_request ||
						 needs[i].tables[spec - module->tables]));
}

/* Ends the program unless this process can read the tables of this machine. */
const char *debugfs_root(void)
{
	static char *root;
	struct mntent *mount;
	FILE *mounts;

	if (root)
		return root;
	if (!system_is_power())
		die(EX_UNAVAILABLE,
		    "this is not a POWER machine; to study one here, give its snapshot with --input");
	if (geteuid())
		die(EX_NOPERM,
		    "only root may read the tables; use sudo, or a snapshot with --input");
	mounts = setmntent("/proc/self/mounts", "r");
	while (mounts && !root && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "debugfs"))
			root = must(strdup(mount->mnt_dir));
	if (mounts)
		endmntent(mounts);
	if (!root)
		die(EX_UNAVAILABLE,
		    "debugfs is not mounted; run 'mount -t debugfs none /sys/kernel/debug'");
	return root;
}

static bool has_file(const char *directory, const char *name)
{
	struct pool pool = {};
	bool found = !access(pool_printf(&pool, "%s/%s", directory, name), F_OK);

	pool_free(&pool);
	return found;
}

bool module_is_loaded(const struct module *module)
{
	return has_file(debugfs_root(), module->directory);
}

/* Returns false if there is no such file. */
static bool read_table(struct pool *pool, struct capture *capture, const char *directory,
		       const char *name)
{
	const char *path = pool_printf(pool, "%s/%s", directory, name);
	char *text = file_read_text(path);

	/* The last two come from a module that is on its way in or out. */
	if (!text && (errno == ENOENT || errno == ENODEV || errno == EIO))
		return false;
	if (!text)
		file_die(path);
	if (!capture_parse(pool, capture, name, pool_adopt(pool, text)))
		die(EX_DATAERR, "%s: %s", path, failure());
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

static struct capture *read_module(struct snapshot *snapshot, const struct module *module,
				   const char *directory)
{
	struct pool *pool = &snapshot->pool;

	for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
		struct capture capture = { .module = module }, again = capture, *added;

		if (!read_table(pool, &capture, directory, info_spec.name))
			return NULL;
		for (const struct table_spec *spec = module->tables; spec->name; spec++)
			if (is_needed(module, spec))
				read_table(pool, &capture, directory, spec->name);
		if (!read_table(pool, &again, directory, info_spec.name))
			return NULL;
		if (is_undisturbed(&again, &capture)) {
			added = snapshot_add(snapshot, module);
			*added = capture;
			return added;
		}
	}
	die(EX_TEMPFAIL, "%s is being reset faster than it can be read", module->name);
}

static struct snapshot *take_live(void)
{
	struct snapshot *snapshot = snapshot_new();
	const char *root = debugfs_root();

	snapshot->time_ns = realtime_ns();
	for_each_module(module) {
		const char *path =
			pool_printf(&snapshot->pool, "%s/%s", root, (*module)->directory);
		struct capture *capture;

		capture = is_needed(*module, NULL) ? read_module(snapshot, *module, path) : NULL;
		if (capture && (*module)->collect)
			(*module)->collect(&snapshot->pool, capture);
	}
	system_describe(snapshot);
	return snapshot;
}

/* @path is laid out as debugfs, or is one module's directory, or has cpuN files. */
static struct snapshot *take_directory(const char *path)
{
	struct snapshot *snapshot = snapshot_new();

	if (access(path, R_OK | X_OK))
		file_die(path);
	for_each_module(module) {
		const char *own = pool_printf(&snapshot->pool, "%s/%s", path, (*module)->directory);
		bool is_its = has_file(path, (*module)->tables->name) && has_file(path, "info");

		read_module(snapshot, *module, is_its ? path : own);
	}
	if (!snapshot->capture_count && !mainline_read(snapshot, path) &&
	    !mainline_read(snapshot, pool_printf(&snapshot->pool, "%s/hcall_inst", path)))
		die(EX_NOINPUT, "%s has no cpuN files, and no module's tables with their 'info'",
		    path);
	return snapshot;
}

/* @input is the argument of --input, or NULL for this machine. */
struct snapshot *snapshot_take(const char *input)
{
	struct snapshot *snapshot;
	char *text;

	if (!input)
		return take_live();
	if (file_is_directory(input))
		return take_directory(input);
	text = file_read_text(input);
	if (!text)
		file_die(input);
	snapshot = snapshot_parse(text);
	free(text);
	if (!snapshot)
		die(EX_DATAERR, "%s: %s", input, failure());
	return snapshot;
}
