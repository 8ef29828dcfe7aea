// SPDX-License-Identifier: GPL-2.0-only
/*
 * work disk DEVICE | ping ADDRESS | exec PROGRAM | read FILE | load MODULE  COUNT [SECONDS]
 *
 * Repeats one piece of real work on CPU 0, and prints the nanoseconds that it takes.
 * The first quarter of the turns warms up.  The figure is the least of the others:
 * a turn that no timer tick fell into.  With SECONDS the turns are spread over that time, and
 * the figure is their mean, with all else that the CPU did meanwhile.
 *
 * UNIT=instructions says that a nanosecond is an instruction, as under QEMU's
 * -icount.  Then the CPU's idle time is filled with a loop of known length and
 * taken out, which leaves the work and its interrupts.  QEMU's PMU cannot tell
 * that: it misses the instructions before an hcall or a read of the timebase.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/ip_icmp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define BUFFER_BYTES	65536
#define SECOND		1000000000L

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

/* Adds up the instructions that it spends in @total, until its parent goes. */
static void fill_idle_time(long *total)
{
	if (must(fork(), "fork"))
		return;
	must(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
	must(sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}), "SCHED_IDLE");
	asm volatile("li 9,0; 1: .rept 29; nop; .endr; addi 9,9,32; std 9,0(%0); b 1b"
		     : : "b" (total) : "r9", "memory");
}

static long busy_ns(const long *idle_ns)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * SECOND + now.tv_nsec - *idle_ns;
}

static long mean_ns(void (*run)(const char *arg), const char *arg, int count, long seconds,
		    const long *idle_ns)
{
	struct timespec now;
	long start_ns, due_ns;

	run(arg);
	clock_gettime(CLOCK_MONOTONIC, &now);
	due_ns = now.tv_sec * SECOND + now.tv_nsec;
	start_ns = busy_ns(idle_ns);
	for (int i = 0; i < count; i++) {
		run(arg);
		due_ns += seconds * SECOND / count;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec) { due_ns / SECOND, due_ns % SECOND }, NULL);
	}
	return (busy_ns(idle_ns) - start_ns) / count;
}

int main(int argc, char **argv)
{
	int count = argc == 4 || argc == 5 ? atoi(argv[3]) : 0, which = 0;
	cpu_set_t cpus = {};
	long least_ns = LONG_MAX, *idle_ns;

	while (count > 0 && works[which].name && strcmp(works[which].name, argv[1]))
		which++;
	if (count <= 0 || !works[which].name)
		errx(2, "usage: work disk|ping|exec|read|load ARGUMENT COUNT [SECONDS]");
	buffer = aligned_alloc(BUFFER_BYTES, BUFFER_BYTES);
	CPU_SET(0, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus), "CPU 0");
	idle_ns = mmap(NULL, sizeof(*idle_ns), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	if (!strcmp(getenv("UNIT") ?: "", "instructions"))
		fill_idle_time(idle_ns);
	if (argc == 5) {
		printf("%ld\n", mean_ns(works[which].run, argv[2], count, atoi(argv[4]), idle_ns));
		return 0;
	}

	for (int i = 0; i < count; i++) {
		long start_ns = busy_ns(idle_ns), took_ns;

		works[which].run(argv[2]);
		took_ns = busy_ns(idle_ns) - start_ns;
		if (i >= count / 4 && took_ns < least_ns)
			least_ns = took_ns;
	}
	printf("%ld\n", least_ns);
	return 0;
}
