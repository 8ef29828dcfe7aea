// SPDX-License-Identifier: GPL-2.0-only
/*
 * stretch FILE
 *
 * Reads a file, and prints the longest time in nanoseconds for which that kept the CPU from a
 * real-time thread that wants it every 20 microseconds.  Whatever runs with interrupts or
 * preemption off, or without offering the CPU, is part of such a time.  The figure is the least
 * of three tries.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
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

/* Under QEMU's -icount, CPUs take turns until a timer is due.  This keeps the turns short. */
static void *tick(void *unused)
{
	while (!usleep(50))
		;
	return NULL;
}

static void keep_to(int cpu)
{
	cpu_set_t cpus = {};

	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "CPU %d", cpu);
}

static void start(int cpu, void *(*work)(void *unused))
{
	pthread_t thread;

	keep_to(cpu);
	errno = pthread_create(&thread, NULL, work, NULL);
	if (errno)
		err(1, "thread");
}

static void read_all(const char *path)
{
	static char buffer[4096];
	int fd = open(path, O_RDONLY);
	ssize_t got;

	do {
		got = read(fd, buffer, sizeof(buffer));
	} while (got > 0);
	if (got < 0)
		err(1, "%s", path);
	close(fd);
}

int main(int argc, char **argv)
{
	long least_ns = LONG_MAX;

	if (argc != 2)
		errx(2, "usage: stretch FILE");
	start(1, tick);
	start(0, watch);
	for (int try = 0; try < 3; try++) {
		usleep(200);
		longest_ns = 0;
		read_all(argv[1]);
		usleep(200);
		if (longest_ns < least_ns)
			least_ns = longest_ns;
	}
	printf("%ld\n", least_ns);
	return 0;
}
