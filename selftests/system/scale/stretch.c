// SPDX-License-Identifier: GPL-2.0-only
/*
 * stretch FILE [TEXT]
 *
 * Reads a file, or writes TEXT to it, and prints the longest time in nanoseconds for which that
 * kept the CPU from a real-time thread that wants it every 20 microseconds.  Whatever runs with
 * interrupts or preemption off, or without offering the CPU, is part of such a time.  The figure
 * is the least of three tries.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static atomic_long longest_ns;

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void *watch(void *unused)
{
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 1 }))
		err(1, "SCHED_FIFO");
	for (;;) {
		long ns = -now_ns();

		usleep(20);
		ns += now_ns();
		if (ns > longest_ns)
			longest_ns = ns;
	}
	return NULL;
}

static void use(const char *path, const char *text)
{
	static char buffer[4096];
	int fd = open(path, text ? O_WRONLY : O_RDONLY);
	ssize_t got;

	do {
		got = text ? write(fd, text, strlen(text)) : read(fd, buffer, sizeof(buffer));
	} while (got > 0 && !text);
	if (fd < 0 || got < 0)
		err(1, "%s", path);
	close(fd);
}

int main(int argc, char **argv)
{
	long least_ns = LONG_MAX;
	cpu_set_t cpus = {};
	pthread_t watcher;

	if (argc != 2 && argc != 3)
		errx(2, "usage: stretch FILE [TEXT]");
	CPU_SET(0, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "CPU 0");
	errno = pthread_create(&watcher, NULL, watch, NULL);
	if (errno)
		err(1, "thread");
	for (int try = 0; try < 3; try++) {
		usleep(200);
		longest_ns = 0;
		use(argv[1], argv[2]);
		usleep(200);
		if (longest_ns < least_ns)
			least_ns = longest_ns;
	}
	printf("%ld\n", least_ns);
	return 0;
}
