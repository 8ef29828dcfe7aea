// SPDX-License-Identifier: GPL-2.0-only
/*
 * many_names COUNT [realtime]: a page fault under each of that many names.  With
 * "realtime", the kernel's workers get no turn on this CPU meanwhile.
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

int main(int argc, char **argv)
{
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (argc < 2 || page == MAP_FAILED)
		errx(2, "usage: many_names COUNT [realtime]");
	if (argc > 2 && sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		err(1, "sched_setscheduler");
	for (int left = atoi(argv[1]); left > 0; left--) {
		char name[16];

		snprintf(name, sizeof(name), "name%d", left);
		prctl(PR_SET_NAME, name);
		*page = 1;
		madvise(page, 1, MADV_DONTNEED);
	}
	return 0;
}
