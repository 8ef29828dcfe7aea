// SPDX-License-Identifier: GPL-2.0-only
/*
 * sys_rtas TOKEN RESULTS COUNT: RTAS calls without arguments, from user space.
 */
#include <endian.h>
#include <err.h>
#include <linux/types.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: sys_rtas TOKEN RESULTS COUNT");
	for (int left = atoi(argv[3]); left > 0; left--) {
		__be32 args[3 + 16] = { htobe32(atoi(argv[1])), 0, htobe32(atoi(argv[2])) };

		if (syscall(SYS_rtas, args))
			err(1, "rtas");
	}
	return 0;
}
