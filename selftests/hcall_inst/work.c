// SPDX-License-Identifier: GPL-2.0-only
/*
 * work disk DEVICE | ping ADDRESS | exec PROGRAM | read FILE | load MODULE  COUNT
 *
 * Repeats one piece of real work, and prints the instructions that CPU 0 spends on
 * it, interrupts included.  The figure is the lower quartile, which leaves out the
 * turns that a timer tick or a host's delay fell into.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <netinet/ip_icmp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define BUFFER_BYTES 65536

static char *buffer;

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void read_disk(const char *device)
{
	static int fd;

	fd = fd ?: must(open(device, O_RDONLY | O_DIRECT), device);
	must(pread(fd, buffer, BUFFER_BYTES, 0), device);
}

static void ping(const char *address)
{
	const struct icmphdr echo = { .type = ICMP_ECHO, .checksum = htons(~(ICMP_ECHO << 8)) };
	struct sockaddr_in to = { .sin_family = AF_INET, .sin_addr.s_addr = inet_addr(address) };
	static int fd;

	fd = fd ?: must(socket(AF_INET, SOCK_RAW, IPPROTO_ICMP), "socket");
	must(sendto(fd, &echo, sizeof(echo), 0, (struct sockaddr *)&to, sizeof(to)), address);
	must(recv(fd, buffer, BUFFER_BYTES, 0), address);
}

static void fork_and_exec(const char *program)
{
	if (!must(fork(), "fork"))
		_exit(execl(program, program, NULL));
	must(wait(NULL), "wait");
}

static void read_file(const char *path)
{
	int fd = must(open(path, O_RDONLY), path);

	while (must(read(fd, buffer, BUFFER_BYTES), path))
		;
	close(fd);
}

static void load_module(const char *path)
{
	int fd = must(open(path, O_RDONLY), path);

	must(syscall(SYS_finit_module, fd, "", 0), path);
	close(fd);
}

static const struct {
	const char *name;
	void (*run)(const char *arg);
} works[] = {
	{ "disk", read_disk }, { "ping", ping }, { "exec", fork_and_exec },
	{ "read", read_file }, { "load", load_module }, {}
};

static long instructions(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .config = PERF_COUNT_HW_INSTRUCTIONS, .pinned = 1,
	};
	static int fd;
	long count;

	fd = fd ?: must(syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0), "perf_event_open");
	if (read(fd, &count, sizeof(count)) != sizeof(count))
		errx(1, "the counter is not on the PMU");
	return count;
}

static int rising(const void *a, const void *b)
{
	return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

int main(int argc, char **argv)
{
	int count = argc == 4 ? atoi(argv[3]) : 0, which = 0;
	cpu_set_t cpus = {};
	long *turns;

	while (count > 0 && works[which].name && strcmp(works[which].name, argv[1]))
		which++;
	turns = count > 0 && works[which].name ? calloc(count, sizeof(*turns)) : NULL;
	if (!turns)
		errx(2, "usage: work disk|ping|exec|read|load ARGUMENT COUNT");
	buffer = aligned_alloc(BUFFER_BYTES, BUFFER_BYTES);
	CPU_SET(0, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus), "CPU 0");

	for (int i = 0; i < count; i++) {
		long before = instructions();

		works[which].run(argv[2]);
		turns[i] = instructions() - before;
	}
	qsort(turns, count, sizeof(*turns), rising);
	printf("%ld\n", turns[count / 4]);
	return 0;
}
