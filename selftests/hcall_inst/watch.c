// SPDX-License-Identifier: GPL-2.0-only
/*
 * watch TABLE TEXT: print a table once, and again as soon as it holds TEXT.
 */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const time_t give_up = time(NULL) + 60;
	static char table[8192];
	int fd;

	if (argc != 3)
		errx(2, "usage: watch TABLE TEXT");
	fd = open(argv[1], O_RDONLY);
	for (int reads = 0; time(NULL) < give_up; reads++) {
		ssize_t size = pread(fd, table, sizeof(table) - 1, 0);

		if (size < 0)
			err(1, "%s", argv[1]);
		table[size] = '\0';
		if (strstr(table, argv[2]))
			return write(STDOUT_FILENO, table, size) != size;
		if (!reads && write(STDOUT_FILENO, table, size) != size)
			err(1, "write");
		usleep(1000);
	}
	errx(1, "%s never held %s", argv[1], argv[2]);
}
