// SPDX-License-Identifier: GPL-2.0-only
/*
 * Changing parameters and loading modules, and undoing it.
 *
 * Each setting has a file in STATE_DIR, on which every copy that relies on it holds
 * a shared lock.  The copy that changes the setting records there what it was and
 * what it became, and whichever copy leaves last puts it back.  The record of a
 * copy that was killed stays, so the next one finishes its work.  A lock on the
 * directory makes each of these steps atomic.
 */
#include <errno.h>
#include <fcntl.h>
#include <libkmod.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "sources/setting.h"

#define STATE_DIR	"/run/lparprof"

/* Stands for a parameter: "1" if the module is loaded. */
static const char loaded[] = "loaded";

struct hold {
	const struct module *module;
	const char *parameter;
	int fd;
};

static struct pool pool;
static struct hold *holds;
static size_t hold_count;
static int directory = -1;

/* Returns false where there is no STATE_DIR to be had, as on a read-only root. */
static bool lock_state(void)
{
	if (directory < 0) {
		mkdir(STATE_DIR, 0700);
		directory = open(STATE_DIR, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	}
	if (directory < 0)
		return false;
	while (flock(directory, LOCK_EX) && errno == EINTR)
		;
	return true;
}

static void unlock_state(void)
{
	flock(directory, LOCK_UN);
}

static const char *state_path(const struct module *module, const char *parameter)
{
	return pool_printf(&pool, STATE_DIR "/%s.%s", module->name, parameter);
}

static const char *parameter_path(const struct module *module, const char *parameter)
{
	return pool_printf(&pool, "/sys/module/%s/parameters/%s", module->name, parameter);
}

const char *setting_get(struct pool *owner, const struct module *module, const char *parameter)
{
	if (parameter == loaded)
		return module_is_loaded(module) ? "1" : "0";
	return file_first_line(owner, parameter_path(module, parameter));
}

enum kmod_action { FIND, LOAD, UNLOAD };

/* Returns 0 or a negative errno. */
static int run_kmod(const struct module *module, enum kmod_action action)
{
	struct kmod_ctx *context = must(kmod_new(NULL, NULL));
	struct kmod_module *handle;
	int err;

	kmod_set_log_priority(context, 0);
	err = kmod_module_new_from_name(context, module->name, &handle);
	if (!err) {
		if (action == UNLOAD)
			err = kmod_module_remove_module(handle, 0);
		else if (!kmod_module_get_path(handle))
			err = -ENOENT;
		else if (action == LOAD)
			err = kmod_module_probe_insert_module(handle, 0, NULL, NULL, NULL, NULL);
		kmod_module_unref(handle);
	}
	kmod_unref(context);
	return err;
}

/* Returns false and a failure(). */
static bool write_setting(const struct module *module, const char *parameter, const char *value)
{
	const char *line = pool_printf(&pool, "%s\n", value);
	const char *tables = pool_printf(&pool, "%s/%s", debugfs_root(), module->directory);
	struct capture now = { .module = module };
	bool written;
	int fd;

	if (parameter == loaded) {
		errno = abs(run_kmod(module, *value == '1' ? LOAD : UNLOAD));
		if (errno == ENOENT && *value == '1')
			return fail("cannot load %s: it is not installed for this kernel",
				    module->name);
		if (*value == '1')
			return !errno ||
			       fail("cannot load %s: %m; dmesg may say why", module->name);
		return !errno || fail("cannot unload %s: %s", module->name,
				      errno == EAGAIN ? "it is in use" : strerror(errno));
	}
	fd = open(parameter_path(module, parameter), O_WRONLY | O_CLOEXEC);
	written = fd >= 0 && write(fd, line, strlen(line)) > 0;
	if (!written)
		fail("%s refused %s=%s: %m; dmesg may say why", module->name, parameter, value);
	if (!written && fd >= 0 && read_table(&pool, &now, tables, info_spec.name) &&
	    is_known(info(&now, "last_error")))
		fail("%s: %s", module->name, as_text(info(&now, "last_error")));
	if (fd >= 0)
		close(fd);
	return written;
}

/* Differs between two loads of a module, so that a record outlives none. */
static const char *instance(const struct module *module)
{
	struct stat status = {};

	stat(pool_printf(&pool, "/sys/module/%s", module->name), &status);
	return pool_printf(&pool, "%llu", (unsigned long long)status.st_ino);
}

/*
 * A record has four lines: the instance, the value that was asked for, the value
 * that was then read back, and the original.  It is void once someone else has
 * changed the setting.
 */
struct record {
	const char *asked;
	const char *original;
};

static struct record read_record(const struct hold *hold, const char *current)
{
	char *text = file_read_text(state_path(hold->module, hold->parameter));
	const char *lines[4];

	if (text)
		pool_adopt(&pool, text);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		lines[i] = strsep(&text, "\n");
	if (!text || !current || strcmp(lines[0], instance(hold->module)) ||
	    strcmp(lines[2], current))
		return (struct record) {};
	return (struct record) { lines[1], lines[3] };
}

static bool write_record(const struct hold *hold, const char *asked, const char *original)
{
	const char *current = setting_get(&pool, hold->module, hold->parameter) ?: "";
	const char *text = pool_printf(&pool, "%s\n%s\n%s\n%s\n", instance(hold->module), asked,
				       current, original);

	return !ftruncate(hold->fd, 0) &&
	       pwrite(hold->fd, text, strlen(text), 0) == (ssize_t)strlen(text);
}

/* Leaves a shared or an exclusive lock. */
static bool is_alone(int fd)
{
	if (!flock(fd, LOCK_EX | LOCK_NB))
		return true;
	flock(fd, LOCK_SH);
	return false;
}

static void put_back(const struct hold *hold)
{
	const char *current = setting_get(&pool, hold->module, hold->parameter);
	struct record record = read_record(hold, current);

	if (record.original && !write_setting(hold->module, hold->parameter, record.original))
		warn("%s", failure());
	unlink(state_path(hold->module, hold->parameter));
}

size_t settings_mark(void)
{
	return hold_count;
}

void settings_release(size_t mark)
{
	if (hold_count <= mark)
		return;
	lock_state();
	while (hold_count > mark) {
		const struct hold *hold = &holds[--hold_count];

		if (is_alone(hold->fd))
			put_back(hold);
		close(hold->fd);
	}
	unlock_state();
}

static void release_all(void)
{
	settings_release(0);
}

/* Returns with the state locked, or NULL and errno. */
static const struct hold *begin_hold(const struct module *module, const char *parameter)
{
	static bool registered;
	int fd;

	if (!lock_state())
		return NULL;
	fd = open(state_path(module, parameter), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0) {
		unlock_state();
		return NULL;
	}
	if (!registered)
		registered = !atexit(release_all);
	holds = grow(holds, hold_count, sizeof(*holds));
	holds[hold_count] = (struct hold) { module, parameter, fd };
	return &holds[hold_count++];
}

static void change(struct reader *reader, const struct hold *hold, const char *current,
		   const char *value)
{
	const char *original;

	if (!hold)
		die(EX_CANTCREAT, "cannot note in " STATE_DIR " what to put back: %m");
	original = read_record(hold, current).original ?: current;
	if (!write_setting(hold->module, hold->parameter, value))
		die(EX_UNAVAILABLE, "%s", failure());
	if (!write_record(hold, value, original)) {
		write_setting(hold->module, hold->parameter, original);
		die(EX_IOERR, "cannot note in " STATE_DIR " what to put back; is it full?");
	}
	reader->is_timed = true;
}

static void end_hold(const struct hold *hold)
{
	if (!hold)
		return;
	flock(hold->fd, LOCK_SH);
	unlock_state();
}

static const char *current_value(const struct module *module, const char *parameter)
{
	const char *current = setting_get(&pool, module, parameter);

	if (!current)
		die(EX_UNAVAILABLE, "%s has no parameter '%s'; is it as new as this lparprof?",
		    module->name, parameter);
	return current;
}

void need_level(struct reader *reader, const struct module *module, const char *parameter,
		unsigned int level)
{
	const struct hold *hold;
	const char *current;

	if (reader->input || !module_is_loaded(module))
		return;
	hold = begin_hold(module, parameter);
	current = current_value(module, parameter);
	if ((*current == 'Y' ? 1 : strtoul(current, NULL, 10)) < level)
		change(reader, hold, current, pool_printf(&pool, "%u", level));
	end_hold(hold);
}

void need_setting(struct reader *reader, const struct module *module, const char *parameter,
		  const char *value)
{
	const char *current, *asked;
	const struct hold *hold;

	if (reader->input || !module_is_loaded(module))
		return;
	if (strchr(value, '\n'))
		die(EX_USAGE, "%s=%s has a line break in it", parameter, value);
	hold = begin_hold(module, parameter);
	current = current_value(module, parameter);
	asked = hold ? read_record(hold, current).asked : NULL;
	if (strcmp(current, value) && (!asked || strcmp(asked, value))) {
		if (hold && !is_alone(hold->fd))
			die(EX_TEMPFAIL,
			    "another lparprof is measuring with %s=%s; ask for the same, or wait for it",
			    parameter, current);
		change(reader, hold, current, value);
	}
	end_hold(hold);
}

/* Keep other copies from unloading the module.  Returns whether it is loaded. */
static bool module_hold(struct reader *reader, const struct module *module, bool load)
{
	const struct hold *hold;

	/* Whoever cannot read the tables is told so, and leaves nothing behind. */
	debugfs_root();
	hold = begin_hold(module, loaded);
	if (load && !module_is_loaded(module))
		change(reader, hold, "0", "1");
	end_hold(hold);
	return module_is_loaded(module);
}

void die_not_loaded(const struct module *module)
{
	/* Only a kernel with CONFIG_HCALL_STATS has such a directory without our module. */
	if (file_exists(debugfs_root(), module->name))
		die(EX_UNAVAILABLE,
		    "%s is not loaded; run 'modprobe %s', or read the kernel's own counts with --input %s/%s",
		    module->name, module->name, debugfs_root(), module->name);
	die(EX_UNAVAILABLE, "%s is not loaded; run 'modprobe %s' or pass --load", module->name,
	    module->name);
}

void need_module(struct reader *reader, const struct module *module)
{
	need_tables(reader, module, NULL);
	if (!reader->input && !module_hold(reader, module, reader->may_load))
		die_not_loaded(module);
}

void need_any_module(struct reader *reader)
{
	bool any = reader->input;

	for_each_module(module) {
		/* A missing hcall_inst is an error; the others need not be installed. */
		bool load = reader->may_load && (module == HCALL_INST || !run_kmod(module, FIND));

		need_tables(reader, module, NULL);
		any |= !reader->input && module_hold(reader, module, load);
	}
	if (!any)
		die_not_loaded(HCALL_INST);
	for_each_module(module)
		if (reader->is_timed)
			need_level(reader, module, "enable", 1);
}

/* Whether another copy is reading the module. */
bool module_is_held(const struct module *module)
{
	int fd = open(state_path(module, loaded), O_RDONLY | O_CLOEXEC);
	bool held;

	if (fd < 0)
		return false;
	lock_state();
	held = !is_alone(fd);
	close(fd);
	unlock_state();
	return held;
}

void setting_set(const struct module *module, const char *parameter, const char *value)
{
	const char *path = state_path(module, parameter);

	lock_state();
	if (!write_setting(module, parameter, value))
		die(EX_UNAVAILABLE, "%s", failure());
	/* Whoever had borrowed the setting has nothing to put back now. */
	if (truncate(path, 0) && errno != ENOENT)
		warn("cannot empty %s: %m", path);
	unlock_state();
}
