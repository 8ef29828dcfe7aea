// SPDX-License-Identifier: GPL-2.0-only
/*
 * chaos MODULE_DIR SEED SECONDS CYCLES CPU
 *
 * Threads raise storms, reload the modules, flip their parameters, read their
 * files in odd ways and, unless CPU is 0, take that CPU off and on.  It ends after
 * both that time and that many load cycles, with all modules loaded.  It fails if
 * a table is ragged or a counter runs backwards.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "kselftest.h"

#define DEBUGFS		"/sys/kernel/debug/"
#define TABLE_BYTES	(4 << 20)
#define MAX_COLUMNS	32
#define SAMPLING	"instructions,cpu-clock:period=20000000"

struct module {
	const char *name;
	const char *files;
	const char *user;		/* a module that depends on it */
	const char *parameters[3];	/* to load it with */
	const char *changes[12];	/* "parameter value" */
	/* Odd while figures may be starting again, as after a reset. */
	atomic_uint epoch;
	atomic_bool unloading;
};

static struct module modules[] = {
	{
		"hcall_inst", DEBUGFS "hcall_{prof/*,inst/cpu[01]}", NULL,
		{ "", "detail=3 stall_us=100", "detail=0 purr=0" },
		{ "enable 0", "enable 1", "enable 1", "reset 1",
		  "detail 0", "detail 1", "detail 2", "detail 3",
		  "detail 3", "stall_us 20", "stall_us 500", "stall_us 0" },
	}, {
		"lockprof", DEBUGFS "lockprof/*", "lock_load",
		{ "stall_us=100", "kernel=1 detail=1", "enable=0" },
		{ "enable 0", "enable 1", "enable 1", "reset 1",
		  "kernel 0", "kernel 1", "kernel 1", "sysrq y",
		  "detail 0", "detail 1", "detail 2", "stall_us 20" },
	}, {
		"perfmon", DEBUGFS "perfmon/*", NULL,
		{ "", "events=" SAMPLING, "events=cycles functions=perfmon_load_loop" },
		{ "enable 0", "enable 1", "enable 1", "reset 1", "events cycles:k",
		  "events " SAMPLING, "functions none", "functions perfmon_load_loop",
		  "sample_detail 0", "sample_detail 1", "sample_detail 1", "events " SAMPLING },
	},
};

static const char *module_dir;
static atomic_bool done;
static atomic_uint cycles, changes, comparisons, unplugs;
static int spare_cpu;

static thread_local unsigned int seed;

static unsigned int below(unsigned int bound)
{
	return rand_r(&seed) % bound;
}

static void pause_up_to(unsigned int ms)
{
	usleep(below(ms * 1000));
}

/* Files come and go with their modules, so a write may fail. */
static bool put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool written = write(fd, text, strlen(text)) > 0;

	close(fd);
	return written;
}

static void storm(void)
{
	static const char *const loads[][2] = {
		{ "/proc/hcall_load", "call 36 3000" },
		{ "/proc/hcall_load", "interrupted 61680 3" },
		{ "/proc/hcall_load", "spin 36 300" },
		{ "/proc/hcall_load", "rtas 10" },
		{ "/proc/hcall_load", "hold 61684 12" },
		{ "/proc/lock_load", "storm 2 20" },
		{ "/proc/lock_load", "threads plain.mutex_lock 3 5 300" },
		{ "/proc/lock_load", "take named.mutex_lock 1 12000" },
		{ "/proc/lock_load", "take rebuilt.spin_lock 2000" },
		{ "/sys/module/perfmon_load/parameters/run", "loop 100 10000" },
		{ "/sys/module/perfmon_load/parameters/run", "masked 10 100000" },
	};
	unsigned int which = below(ARRAY_SIZE(loads));

	put(loads[which][0], loads[which][1]);
	pause_up_to(150);
}

static void load(const char *name, const char *parameters)
{
	char path[256];
	int fd;

	snprintf(path, sizeof(path), "%s/%s.ko", module_dir, name);
	fd = open(path, O_RDONLY);
	if (syscall(SYS_finit_module, fd, parameters, 0))
		err(1, "loading %s %s", name, parameters);
	close(fd);
}

static void unload(const char *name)
{
	while (syscall(SYS_delete_module, name, O_NONBLOCK)) {
		if (errno != EWOULDBLOCK)
			err(1, "unloading %s", name);
		/* At detail=2 lockprof keeps hcall_inst loaded.  Lowering it keeps the figures. */
		if (!strcmp(name, "hcall_inst"))
			put("/sys/module/lockprof/parameters/detail", "1");
		usleep(10000);
	}
}

static void load_with_user(const struct module *module)
{
	load(module->name, module->parameters[below(ARRAY_SIZE(module->parameters))]);
	if (module->user)
		load(module->user, "");
}

/* The others leave a module alone only if they get in the way of unloading it. */
static void reload(void)
{
	struct module *module = &modules[below(ARRAY_SIZE(modules))];

	module->epoch += 2;
	module->unloading = true;
	if (module->user)
		unload(module->user);
	unload(module->name);
	module->epoch += 2;
	module->unloading = false;
	load_with_user(module);
	cycles++;
	pause_up_to(600);
}

static void change(void)
{
	struct module *module = &modules[below(ARRAY_SIZE(modules))];
	const char *what = module->changes[below(ARRAY_SIZE(module->changes))];
	const char *value = strchr(what, ' ') + 1;
	bool restarts = strncmp(what, "enable", 6) && strncmp(what, "kernel", 6);
	char path[128];

	snprintf(path, sizeof(path), "/sys/module/%s/parameters/%.*s", module->name,
		 (int)(value - what - 1), what);
	module->epoch += restarts;
	changes += put(path, value);
	module->epoch += restarts;
	pause_up_to(500);
}

static void unplug(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", spare_cpu);
	pause_up_to(6000);
	unplugs += put(path, "0");
	pause_up_to(1000);
	while (!put(path, "1"))
		usleep(100000);
}

/* A reading that starts a byte at a time and after seeks must still be one text. */
static bool slurp(const char *path, char *text)
{
	int fd = open(path, O_RDONLY), slow_bytes = below(2) * below(200);
	ssize_t size = 0, got;

	for (int seeks = below(3); seeks; seeks--)
		if (lseek(fd, below(5000), SEEK_SET) < 0 || read(fd, text, 1 + below(100)) < 0)
			break;
	lseek(fd, 0, SEEK_SET);
	do {
		got = read(fd, text + size, size < slow_bytes ? 1 : TABLE_BYTES - 1 - size);
		if (size == slow_bytes / 2)
			pause_up_to(20);
		size += got;
	} while (got > 0);
	close(fd);
	text[got ? 0 : size] = '\0';
	return !got;
}

/* Add up each column; one that holds anything but numbers is ULLONG_MAX. */
static void add_up(const char *path, char *text, char **names, unsigned long long *sums)
{
	int columns = 0;

	for (char *line = strsep(&text, "\n"); text; line = strsep(&text, "\n")) {
		int i;

		for (i = 0; line && i < MAX_COLUMNS; i++) {
			char *field = strsep(&line, " "), *end;
			unsigned long long value = strtoull(field, &end, 10);

			if (!columns)
				names[i] = field;
			else if (*end || sums[i] == ~0ULL)
				sums[i] = ~0ULL;
			else
				sums[i] += value;
		}
		if (columns && i != columns)
			errx(1, "%s: a row of %d fields under %d columns", path, i, columns);
		columns = i;
	}
}

/* Such a table has a row for each event, and loses them again. */
static bool lists_events(const char *path)
{
	return strstr(path, "slowest") || strstr(path, "inflight") || strstr(path, "stalls") ||
	       strstr(path, "waiting");
}

static bool only_grows(const char *path, const char *column)
{
	static const char *const counters[] = {
		"blocks", "calls", "cede_tb", "cedes", "count", "detailed_calls", "dispatches",
		"enabled_ns", "errors", "hcall_purr", "hcall_tb", "hold_tb", "locks", "online_tb",
		"preempted", "purr", "retries", "running_ns", "samples", "steal_tb", "tb",
		"wait_tb",
	};

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		if (!strcmp(column, counters[i]))
			return !lists_events(path);
	return false;
}

static void compare_readings(const struct module *module, const char *path)
{
	static char text[TABLE_BYTES];
	unsigned long long sums[2][MAX_COLUMNS] = {};
	unsigned int epoch = module->epoch;
	char *names[MAX_COLUMNS] = {};

	for (int i = 0; i < 2; i++) {
		if (module->unloading || !slurp(path, text))
			return;
		add_up(path, text, names, sums[i]);
		pause_up_to(60);
	}
	if (epoch % 2 || epoch != module->epoch)
		return;
	for (int i = 0; i < MAX_COLUMNS && names[i]; i++)
		if (only_grows(path, names[i]) && sums[0][i] != ~0ULL && sums[1][i] < sums[0][i])
			errx(1, "%s: %s fell from %llu to %llu", path, names[i], sums[0][i],
			     sums[1][i]);
	comparisons++;
}

static void read_a_table(void)
{
	const struct module *module = &modules[below(ARRAY_SIZE(modules))];
	glob_t files;

	if (!glob(module->files, GLOB_BRACE, NULL, &files))
		compare_readings(module, files.gl_pathv[below(files.gl_pathc)]);
	globfree(&files);
	pause_up_to(40);
}

static struct worker {
	void (*step)(void);
	unsigned int seed;
	pthread_t thread;
} workers[] = { { storm }, { storm }, { reload }, { change }, { read_a_table }, { unplug } };

static void *work(void *data)
{
	const struct worker *worker = data;

	seed = worker->seed;
	while (!done)
		worker->step();
	return NULL;
}

int main(int argc, char **argv)
{
	const time_t start = time(NULL);
	size_t count = ARRAY_SIZE(workers);

	if (argc != 6)
		errx(2, "usage: chaos MODULE_DIR SEED SECONDS CYCLES CPU");
	module_dir = argv[1];
	seed = atoi(argv[2]);
	spare_cpu = atoi(argv[5]);
	count -= !spare_cpu;

	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		load_with_user(&modules[i]);
	for (size_t i = 0; i < count; i++) {
		workers[i].seed = rand_r(&seed);
		errno = pthread_create(&workers[i].thread, NULL, work, &workers[i]);
		if (errno)
			err(1, "thread");
	}
	/* The harness takes a silent guest for hung, as one is that cannot reload. */
	for (unsigned int told = 0; time(NULL) - start < atoi(argv[3]) || cycles < atoi(argv[4]);
	     sleep(1))
		if (cycles >= told + 5 && put("/dev/kmsg", "<5>selftest: five more cycles\n"))
			told = cycles;
	done = true;
	for (size_t i = 0; i < count; i++)
		pthread_join(workers[i].thread, NULL);

	printf("# seed %s: %ld s, %u load cycles, %u changes, %u tables compared, %u unplugs\n",
	       argv[2], time(NULL) - start, cycles, changes, comparisons, unplugs);
	return !changes || !comparisons;
}
