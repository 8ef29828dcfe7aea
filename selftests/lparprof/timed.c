// SPDX-License-Identifier: GPL-2.0-only
/*
 * timed OUTPUT COMMAND...: runs it with its output in that file, and prints its time
 * on the clock and on CPUs, in nanoseconds, and its peak memory in KiB.
 */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long in_ns(struct timeval time)
{
	return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

int main(int argc, char **argv)
{
	long long start_ns = now_ns();
	struct rusage usage;
	int status;

	if (argc < 3)
		errx(1, "usage: timed OUTPUT COMMAND...");
	if (!fork()) {
		if (freopen(argv[1], "w", stdout))
			execvp(argv[2], argv + 2);
		err(127, "%s", argv[2]);
	}
	if (wait3(&status, 0, &usage) < 0 || status)
		errx(1, "%s failed", argv[2]);
	printf("%lld %lld %ld\n", now_ns() - start_ns,
	       in_ns(usage.ru_utime) + in_ns(usage.ru_stime), usage.ru_maxrss);
	return 0;
}
