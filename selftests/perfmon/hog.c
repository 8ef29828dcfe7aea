// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds the PMU of every online CPU for itself, until it is killed.  It prints
 * a line once it does.
 */
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.pinned = 1,
		.exclusive = 1,
	};

	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
		int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);
		unsigned long long count;

		if (fd < 0 && errno == ENODEV)
			continue;
		/* A pinned event that is not on the PMU reads as the end of a file. */
		if (fd < 0 || read(fd, &count, sizeof(count)) != sizeof(count))
			errx(1, "cannot have the PMU of CPU %d", cpu);
	}
	puts("ready");
	fflush(stdout);
	return pause();
}
