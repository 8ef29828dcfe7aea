// SPDX-License-Identifier: GPL-2.0-only
/*
 * spawn COUNT COMMAND: short-lived processes that each give hcall_load a command.
 * They share our memory, which makes thousands of them affordable in QEMU.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int load;

static int child(void *command)
{
	return write(load, command, strlen(command)) < 0;
}

int main(int argc, char **argv)
{
	const int flags = CLONE_VM | CLONE_FILES | CLONE_FS | CLONE_VFORK | SIGCHLD;
	static char stack[1 << 16];
	int status;

	if (argc != 3)
		errx(2, "usage: spawn COUNT COMMAND");
	load = open("/proc/hcall_load", O_WRONLY);
	if (load < 0)
		err(1, "/proc/hcall_load");
	for (int left = atoi(argv[1]); left > 0; left--)
		if (clone(child, stack + sizeof(stack), flags, argv[2]) < 0 || wait(&status) < 0 ||
		    status)
			err(1, "a child failed");
	return 0;
}
