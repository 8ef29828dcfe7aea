// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof record": appends each interval to a recording.
 */
#include <ctype.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/when.h"
#include "commands/command.h"
#include "sources/recorder.h"

#define USUAL_INTERVAL_NS	(10 * NSEC_PER_SEC)
#define USUAL_DAYS		"28"
#define USUAL_SIZE		"1G"
#define MOST_DAYS		36500
#define LEAST_BYTES		(1024 * 1024)

enum { DIRECTORY, DAYS, SIZE, KERNEL };

/* Takes "500M", "1.5 GiB" and "2gb" alike, in powers of 1024. */
static u64 parse_size(const char *text)
{
	static const char units[] = "KMGT";
	char *end;
	double bytes = strtod(text, &end);
	const char *unit;

	end += strspn(end, " ");
	unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
	if (unit)
		bytes = ldexp(bytes, 10 * (unit - units + 1));
	end += !!unit;
	if ((*end && strcasecmp(end, "B") && strcasecmp(end, "iB")) ||
	    !(bytes >= LEAST_BYTES && bytes <= 0x1p60))
		die(EX_USAGE, "--size: '%s' is not a size like 500M or 2G, from 1M up", text);
	return bytes;
}

static struct store parse_store(const char *const *own)
{
	struct store store = { own[DIRECTORY] ?: RECORDING_DIRECTORY };

	if (!parse_u64(own[DAYS] ?: USUAL_DAYS, 10, &store.days) || !store.days ||
	    store.days > MOST_DAYS)
		die(EX_USAGE, "--days: '%s' is not a number of days, from 1 to %d", own[DAYS],
		    MOST_DAYS);
	store.bytes = parse_size(own[SIZE] ?: USUAL_SIZE);
	return store;
}

/* A lockprof that has just been loaded has forgotten "kernel". */
static void watch_kernel_locks(struct job *job, const struct snapshot *reading,
			       struct value *loaded_tb)
{
	const struct capture *locks = snapshot_capture(reading, LOCKPROF);
	static size_t mark = SIZE_MAX;

	if (!locks || !value_compare(*loaded_tb, info(locks, "loaded_tb")))
		return;
	*loaded_tb = info(locks, "loaded_tb");
	settings_release(mark);
	mark = settings_mark();
	if (!try_level(&job->reader, LOCKPROF, "kernel", 1))
		warn("%s; recording goes on without the kernel's locks", failure());
}

static void record_now(struct job *job, struct recorder *recorder, bool is_last)
{
	static struct value loaded_tb;
	struct snapshot *reading;
	u64 now_ns = clock_ns(CLOCK_REALTIME), steady_ns;

	recorder_choose_tables(recorder, &job->reader, now_ns, is_last);
	reading = reader_take(&job->reader);
	if (reading->is_torn) {
		snapshot_free(reading);
		return;
	}
	/* A folder of tables does not say when it was read. */
	reading->time_ns = reading->time_ns ?: now_ns;
	steady_ns = clock_ns(CLOCK_BOOTTIME) - (clock_ns(CLOCK_REALTIME) - reading->time_ns);
	if (job->query.own[KERNEL])
		watch_kernel_locks(job, reading, &loaded_tb);
	if (!recorder->last && !reading->capture_count)
		warn("no module is loaded yet; run '%s', or pass --load",
		     "modprobe -a hcall_inst lockprof");
	recorder_add(recorder, reading, steady_ns);
}

/* With no end in sight, intervals end at round times of day, as people's spans do. */
static u64 next_deadline_ns(const struct timing *timing, u64 last_ns)
{
	u64 now_ns = clock_ns(CLOCK_MONOTONIC), length_ns = timing->interval_ns;

	if (timing->count || timing->command)
		return last_ns + length_ns > now_ns ? last_ns + length_ns : now_ns + length_ns;
	return now_ns + length_ns + length_ns / 10 -
	       (clock_ns(CLOCK_REALTIME) + length_ns / 10) % length_ns;
}

/* Returns a descriptor that becomes readable when a child of ours ends, stops or goes on. */
static int watch_children(void)
{
	sigset_t set;
	int fd;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, NULL);
	fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	if (fd < 0)
		die(EX_OSERR, "cannot watch the command: %m");
	return fd;
}

/* Returns false if the recording is to end now: at a signal, or with the command. */
static bool sleep_until(u64 deadline_ns, int children)
{
	struct signalfd_siginfo unused;

	do {
		while (children >= 0 && read(children, &unused, sizeof(unused)) > 0)
			;
		if (is_stopping() || (children >= 0 && command_has_ended()))
			return false;
	} while (!wait_until(deadline_ns, children));
	return true;
}

static int run_record(const struct options *options)
{
	struct recorder recorder = { parse_store(options->query.own) };
	struct job job = job_new(options);
	struct timing *timing = &job.timing;
	int status = 0, children = -1;
	u64 deadline_ns, done = 0;
	bool is_last = false;

	if (job.reader.source->is_fixed || reader_is_recording(&job.reader))
		die(EX_USAGE,
		    "%s does not change, so there is nothing to record; --dir says where to write",
		    options->input);
	timing->interval_ns = timing->interval_ns ?: USUAL_INTERVAL_NS;
	if (timing->interval_ns > NSEC_PER_DAY)
		die(EX_USAGE, "a recording has a file for each day, so an interval is at most 24h");
	signals_defer(true);
	job.reader.is_periodic = true;
	job.reader.takes_torn = true;
	if (!options->input)
		debugfs_root();
	store_open(&recorder.store);
	/* Otherwise no module is held, so that another lparprof can unload what it has loaded. */
	if (options->load)
		need_any_module(&job.reader);

	deadline_ns = clock_ns(CLOCK_MONOTONIC);
	record_now(&job, &recorder, false);
	if (timing->command && command_start(timing->command))
		children = watch_children();
	while (!is_last) {
		deadline_ns = next_deadline_ns(timing, deadline_ns);
		is_last = !sleep_until(deadline_ns, children);
		if (is_last && children >= 0)
			status = command_wait(timing->command);
		if (is_last)
			children = -1;
		is_last |= ++done == timing->count;
		record_now(&job, &recorder, is_last);
	}
	if (!recorder_close(&recorder))
		status = status ?: EX_IOERR;
	return children >= 0 ? command_wait(timing->command) ?: status : status;
}

static const struct flag flags[] = {
	[DIRECTORY] = { "dir", 'd', "DIR", "record there, not in " RECORDING_DIRECTORY },
	[DAYS] = { "days", 0, "N", "keep so many days before today; " USUAL_DAYS " if not given" },
	[SIZE] = { "size", 0, "SIZE", "and at most so much; " USUAL_SIZE " if not given" },
	[KERNEL] = { "kernel", 'k', NULL, "have the waits on the kernel's own locks counted" },
	{}
};

const struct command record_command = {
	.name = "record",
	.operands = TIME_OPERANDS,
	.summary = "keep a history, for --from and --to",
	.examples = "systemctl enable --now lparprof-record        every 10 s, from now on\n"
		    "lparprof record --load --dir run 1 -- ./test  every second of a test\n"
		    "lparprof --from 03:10 --to 03:15              the report on five minutes of it\n"
		    "lparprof hcalls --input run 1m                a table for each minute",
	.takes = TAKES_INPUT | TAKES_TIME,
	.records = true,
	.flags = flags,
	.run = run_record,
};
