// SPDX-License-Identifier: GPL-2.0-only
/*
 * churn COUNT: maps, touches and unmaps a page so often.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
	for (int left = argc > 1 ? atoi(argv[1]) : 0; left > 0; left--) {
		void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

		if (page == MAP_FAILED)
			err(1, "mmap");
		*(char *)page = 1;
		munmap(page, 1);
	}
	return 0;
}
