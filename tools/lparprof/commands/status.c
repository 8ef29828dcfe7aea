// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof status": the machine, the modules, what they can see, and what is switched on.
 *
 * It is the first thing to run and what a bug report pastes, so it changes nothing, and
 * no obstacle stops it: each becomes a note.
 */
#include <errno.h>
#include <unistd.h>

#include "commands/command.h"

static const struct column columns[] = {
	{ "name", "NAME", COLUMN_TEXT, "of a fact, a check, a source, a loss or a parameter" },
	{ "value", "VALUE", COLUMN_TEXT, "what it is; for a source, ok or why not" },
	{ "module", "MODULE", COLUMN_TEXT, "one of the three" },
	{ "state", "STATE", COLUMN_TEXT, "counting, disabled, not loaded or not installed" },
	{ "version", "VERSION", COLUMN_TEXT, "the module's release" },
	{ "elapsed_ns", "COUNTED", COLUMN_NS, "for how long, since load or reset" },
	{ "memory_bytes", "BYTES", COLUMN_COUNT, "the memory that holds its figures" },
	{ "settings", "SETTINGS", COLUMN_TEXT, "its parameters that say what it records" },
	{ "count", "COUNT", COLUMN_COUNT, "events that were not recorded in full" },
	{ "user", "KEPT-BY", COLUMN_TEXT, "administrator, running lparprof or killed lparprof" },
	{ "advice", "TO-STOP", COLUMN_TEXT, "the command that switches it off" },
	{}
};

/* The main facts have a row even where they are not known. */
#define MAIN_FACTS	"hypervisor mmu kernel"
#define OTHER_FACTS	"architecture cpu model cpus_online cpus_possible page_bytes " \
			"partition partition_id shared_processors capped entitled_capacity"

enum { MACHINE, MODULES, CHECKS, SOURCES, LOSSES, COSTLY, SHEETS };

static const struct sheet_spec specs[SHEETS] = {
	[MACHINE] = { "machine", "name value", .heading = "MACHINE" },
	[MODULES] = { "modules", "module state version elapsed_ns memory_bytes settings" },
	[CHECKS] = { "checks", "name module value", .heading = "CHECK" },
	[SOURCES] = { "sources", "name module value", .heading = "SOURCE" },
	[LOSSES] = { "losses", "name module count", .heading = "LOST" },
	[COSTLY] = { "costly", "name module value user advice", .heading = "COSTLY" },
};

/**
 * struct parameter - one that says what a module records
 * @module: whose it is
 * @name: its name; a level is also a key of "info"
 * @cheap: the highest level that is cheap enough to leave on, or NULL if all are
 * @table: for a list, which is costly unless it is empty, the table that shows its items
 * @column: their column there
 * @is_recommended: the always-on set-up has it above @cheap, so it matters only if left by mistake
 */
struct parameter {
	const struct module *module;
	const char *name, *cheap, *table, *column;
	bool is_recommended;
};

static const struct parameter parameters[] = {
	{ HCALL_INST, "detail", "1" },
	{ HCALL_INST, "purr" },
	{ HCALL_INST, "force" },
	{ HCALL_INST, "stall_us" },
	{ LOCKPROF, "kernel", "0", .is_recommended = true },
	{ LOCKPROF, "detail", "0" },
	{ LOCKPROF, "stall_us" },
	{ PERFMON, "sample_detail", "0" },
	{ PERFMON, "events", "none", "counters", "event" },
	{ PERFMON, "functions", "none", "regions", "region" },
};

struct status {
	struct page page;
	struct sheet *sheets[SHEETS];
	bool is_live;
	bool has_unread;	/* a module is loaded, but its tables cannot be read */
};

/* The rows of most sheets start like this.  Those about the machine have no @module. */
static void start_row(struct sheet *sheet, const char *name, const struct module *module,
		      struct value value)
{
	sheet_add_row(sheet);
	put(sheet, "name", string(name));
	put(sheet, "module", string(module ? module->name : NULL));
	put(sheet, "value", value);
}

static void add_machine(struct status *status)
{
	const struct snapshot *snapshot = status->page.snapshot;
	struct pool *pool = &status->page.pool;
	struct sheet *sheet = status->sheets[MACHINE];
	const char *lockdown;

	for_each_word(key, MAIN_FACTS " " OTHER_FACTS)
		if (snapshot_fact(snapshot, key) || has_word(MAIN_FACTS, key))
			start_row(sheet, pool_printf(pool, "%s", key), NULL,
				  string(snapshot_fact(snapshot, key)));

	/* The file has all modes, with the present one in brackets. */
	lockdown = status->is_live ? file_first_line(pool, "/sys/kernel/security/lockdown") : NULL;
	if (lockdown && strchr(lockdown, '[')) {
		lockdown = strchr(lockdown, '[') + 1;
		start_row(sheet, "lockdown", NULL,
			  string(pool_printf(pool, "%.*s", (int)strcspn(lockdown, "]"), lockdown)));
	}
	start_row(sheet, "lparprof", NULL, string(VERSION));
}

/* From sysfs, where anyone may read the levels, or from a snapshot's tables.  May be NULL. */
static const char *value_of(struct status *status, const struct parameter *parameter,
			    const struct capture *capture)
{
	struct pool *pool = &status->page.pool;
	const char *list = NULL;

	if (status->is_live)
		return setting_get(pool, parameter->module, parameter->name);
	if (is_number(info(capture, parameter->name)))
		return pool_printf(pool, "%llu", info(capture, parameter->name).number);
	if (!parameter->table || !optional_table(capture, parameter->table))
		return NULL;
	for_each_row(row, table_group(pool, capture_table(capture, parameter->table),
				      pool_printf(pool, "context %s", parameter->column)))
		if (is_text(get(row, "context"), "default") && strlen(list ?: "") < FIELD_LIMIT)
			list = list_add(pool, list, " ", as_text(get(row, parameter->column)));
	return list ?: parameter->cheap;
}

static void add_costly(struct status *status, const struct parameter *parameter, const char *value)
{
	static const char *const users[] = {
		[SETTING_LASTING] = "administrator",
		[SETTING_IN_USE] = "running lparprof",
		[SETTING_ABANDONED] = "killed lparprof",
	};
	const struct module *module = parameter->module;
	struct sheet *sheet = status->sheets[COSTLY];

	if (parameter->is_recommended &&
	    !(status->is_live && setting_user(module, parameter->name) == SETTING_ABANDONED))
		return;
	start_row(sheet, parameter->name, module, string(value));
	if (status->is_live)
		put(sheet, "user", string(users[setting_user(module, parameter->name)]));
	put(sheet, "advice",
	    string(pool_printf(&status->page.pool, "echo %s >/sys/module/%s/parameters/%s",
			       parameter->cheap, module->name, parameter->name)));
}

/* A disabled module has no probes attached, so none of its settings costs anything. */
static void add_settings(struct status *status, const struct module *module,
			 const struct capture *capture, bool is_enabled)
{
	struct pool *pool = &status->page.pool;
	const char *settings = NULL;

	for (const struct parameter *p = parameters; p < parameters + ARRAY_SIZE(parameters); p++) {
		const char *value = p->module == module ? value_of(status, p, capture) : NULL;

		if (!value)
			continue;
		settings = list_add(pool, settings, " ",
				    pool_printf(pool, "%s=%s", p->name, value));
		if (is_enabled && p->cheap &&
		    (p->table ? strcmp(value, p->cheap) : strcmp(value, p->cheap) > 0))
			add_costly(status, p, value);
	}
	put(status->sheets[MODULES], "settings", string(settings));
}

static void add_info(struct status *status, const struct capture *capture)
{
	for_each_row(row, capture->info) {
		const char *key = as_text(get(row, "key"));
		struct value value = get(row, "value");
		struct sheet *sheet;

		if (starts_with(key, "lost.") && as_real(value) != 0)
			sheet = status->sheets[LOSSES];
		else if (starts_with(key, "source.") || starts_with(key, "check."))
			sheet = status->sheets[*key == 's' ? SOURCES : CHECKS];
		else
			continue;
		start_row(sheet, strchr(key, '.') + 1, capture->module, value);
		put(sheet, "count", only_number(value));
	}
	status->sheets[LOSSES]->spec.empty = "Nothing was lost.";
}

static void add_module(struct status *status, const struct module *module)
{
	const struct capture *capture = snapshot_capture(status->page.snapshot, module);
	struct sheet *sheet = status->sheets[MODULES];
	struct page *page = &status->page;
	const char *enable = status->is_live ? setting_get(&page->pool, module, "enable") : NULL;
	bool is_enabled = capture ? as_real(info(capture, "enabled")) != 0 :
				    enable && *enable != '0';
	struct value version;

	sheet_add_row(sheet);
	put(sheet, "module", string(module->name));
	if (!capture && !enable) {
		bool is_missing = status->is_live && run_kmod(module, KMOD_FIND) == -ENOENT;

		put(sheet, "state", string(is_missing ? "not installed" : "not loaded"));
		return;
	}
	put(sheet, "state", string(is_enabled ? "counting" : "disabled"));
	add_settings(status, module, capture, is_enabled);
	if (capture) {
		version = info(capture, "version");
		put(sheet, "elapsed_ns", elapsed_ns(capture));
		put(sheet, "memory_bytes", only_number(info(capture, "memory_bytes")));
		add_info(status, capture);
	} else {
		version = string(file_first_line(&page->pool,
						 pool_printf(&page->pool, "/sys/module/%s/version",
							     module->name)));
		status->has_unread = true;
	}
	put(sheet, "version", version);
	if (status->is_live && version.kind == VALUE_TEXT && strcmp(version.text, VERSION))
		page_note(page, "%s is of another release than this command; reload it",
			  module->name);
	if (status->is_live && capture && setting_user(module, NULL) == SETTING_ABANDONED)
		page_note(page,
			  "%s was loaded by an lparprof that was killed; 'rmmod %s' unloads it",
			  module->name, module->name);
}

/* Why the tables of this machine cannot be read, or NULL. */
static const char *obstacle(void)
{
	if (!system_is_power())
		return "this is not a POWER machine; here lparprof reads snapshots, with --input";
	if (geteuid())
		return "only root sees the checks, sources, losses and perfmon's lists; use sudo";
	if (!debugfs_find())
		return "debugfs is not mounted; run 'mount -t debugfs none /sys/kernel/debug'";
	return NULL;
}

static int run_status(const struct options *options)
{
	const char *why_not = options->input ? NULL : obstacle();
	struct status status = { .is_live = !options->input };
	struct job job = job_new(options);
	struct snapshot *snapshot;

	for_each_module(module)
		need_tables(&job.reader, module, NULL);
	snapshot = why_not ? snapshot_new() : reader_take(&job.reader);
	if (why_not) {
		system_describe(&job.reader, snapshot);
		snapshot->time_ns = clock_ns(CLOCK_REALTIME);
		snapshot_note(snapshot, "%s", why_not);
	}
	page_init(&status.page, status_command.name, snapshot);
	status.page.span = "status";
	status.page.is_mixed = true;
	for (int i = 0; i < SHEETS; i++) {
		status.sheets[i] = sheet_new(&status.page, columns, &specs[i], unknown());
		status.sheets[i]->spec.is_uncut = true;
	}
	add_machine(&status);
	for_each_module(module)
		add_module(&status, module);
	if (!status.has_unread && snapshot->capture_count)
		status.sheets[COSTLY]->spec.empty = "Nothing costly is switched on.";
	if (status.is_live && system_is_power() && !status.has_unread && !snapshot->capture_count)
		page_note(&status.page,
			  "a module checks what this kernel can give when it loads; run 'modprobe hcall_inst' and ask again");

	job_print(&job, &status.page, options->file);
	snapshot_free(snapshot);
	return 0;
}

const struct command status_command = {
	.name = "status",
	.operands = "",
	.summary = "the machine, the modules, and what they can see; changes nothing",
	.examples = "lparprof status                    on a new machine, or for a bug report\n"
		    "lparprof status --input slow.json  as it was when that was saved",
	.takes = TAKES_INPUT | TAKES_FORMAT,
	.columns = columns,
	.run = run_status,
};
