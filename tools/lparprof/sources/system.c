// SPDX-License-Identifier: GPL-2.0-only
/*
 * Facts about the kernel, the CPUs and the partition.
 */
#include <sys/utsname.h>

#include "base/file.h"
#include "base/text.h"
#include "sources/source.h"

static const struct {
	const char *key;
	const char *path;
	const char *label;	/* of a line in it, or NULL for the first line */
} places[] = {
	{ "boot_id", "/proc/sys/kernel/random/boot_id" },
	{ "cpu", "/proc/cpuinfo", "cpu" },
	{ "cpu_revision", "/proc/cpuinfo", "revision" },
	{ "mmu", "/proc/cpuinfo", "MMU" },
	{ "model", "/proc/cpuinfo", "model" },
	{ "cpus_online", "/sys/devices/system/cpu/online" },
	{ "cpus_possible", "/sys/devices/system/cpu/possible" },
	{ "partition", "/proc/device-tree/ibm,partition-name" },
	{ "partition_id", "/proc/powerpc/lparcfg", "partition_id" },
	{ "shared_processors", "/proc/powerpc/lparcfg", "shared_processor_mode" },
	{ "capped", "/proc/powerpc/lparcfg", "capped" },
	{ "entitled_capacity", "/proc/powerpc/lparcfg", "partition_entitled_capacity" },
	{ "virtual_processors", "/proc/powerpc/lparcfg", "partition_active_processors" },
};

/* The value of a line "label = value" or "label : value". */
static const char *find_label(struct pool *pool, const char *text, const char *label)
{
	for (const char *line = text; line && *line; line = strchr(line + 1, '\n')) {
		const char *at = line + (*line == '\n');

		if (!starts_with(at, label))
			continue;
		at += strlen(label);
		at += strspn(at, " \t");
		if (*at != ':' && *at != '=')
			continue;
		at += 1 + strspn(at + 1, " \t");
		return pool_printf(pool, "%.*s", (int)strcspn(at, "\n"), at);
	}
	return NULL;
}

static void add_fact(struct snapshot *snapshot, const char *key, const char *raw)
{
	char field[TEXT_SIZE];

	snapshot_add_fact(snapshot, key, raw ? text_escape(field, raw) : NULL);
}

static void read_facts(struct snapshot *snapshot)
{
	struct utsname names;
	char *text = NULL;
	size_t size;

	uname(&names);
	add_fact(snapshot, "hostname", strcmp(names.nodename, "(none)") ? names.nodename : NULL);
	add_fact(snapshot, "kernel", names.release);
	add_fact(snapshot, "architecture", names.machine);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *path = places[i].path, *label = places[i].label;

		if (!label) {
			add_fact(snapshot, places[i].key, file_first_line(&snapshot->pool, path));
			continue;
		}
		if (!i || strcmp(path, places[i - 1].path)) {
			free(text);
			text = file_read(path, &size);
		}
		add_fact(snapshot, places[i].key, find_label(&snapshot->pool, text, label));
	}
	free(text);
}

/*
 * Reading lparcfg makes hcalls and RTAS calls, which would show in the figures.  So
 * the facts are read only once.
 */
void system_describe(struct snapshot *snapshot)
{
	static struct snapshot known;

	if (!known.fact_count)
		read_facts(&known);
	for (size_t i = 0; i < known.fact_count; i++)
		snapshot_add_fact(snapshot, known.facts[i].key, known.facts[i].value);
}

bool system_is_power(void)
{
	struct utsname names;

	return !uname(&names) && starts_with(names.machine, "ppc");
}
