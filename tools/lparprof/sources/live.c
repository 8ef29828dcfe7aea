// SPDX-License-Identifier: GPL-2.0-only
/*
 * This machine as a source: the tables in debugfs, and names from sysfs.
 */
#include <mntent.h>
#include <unistd.h>

#include "base/file.h"
#include "sources/source.h"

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

bool module_is_loaded(const struct module *module)
{
	return file_exists(debugfs_root(), module->directory);
}

static bool claims(const char *input)
{
	return !input;
}

static struct snapshot *take(const struct reader *reader)
{
	struct snapshot *snapshot = snapshot_new();
	struct pool *pool = &snapshot->pool;
	const char *root = debugfs_root();

	/* This makes hcalls the first time, so it comes before the first reading. */
	system_describe(snapshot);
	snapshot->time_ns = clock_ns(CLOCK_REALTIME);
	for_each_module(module) {
		const char *path = pool_printf(pool, "%s/%s", root, module->directory);
		struct capture *capture = is_needed(reader, module, module->tables) ?
					  read_module(reader, snapshot, module, path) : NULL;

		for (const struct table_spec *t = module->tables; capture && t->name; t++) {
			if (!strcmp(t->name, "units") && is_needed(reader, module, t))
				capture_parse(pool, capture, t->name, describe_units(pool));
			if (!strcmp(t->name, "tokens") && is_needed(reader, module, t))
				capture_parse(pool, capture, t->name, describe_rtas_tokens(pool));
		}
	}
	return snapshot;
}

const struct source live_source = { claims, take };
