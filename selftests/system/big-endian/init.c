// SPDX-License-Identifier: GPL-2.0-only
/*
 * The first process of a big-endian guest, for which Debian has a C library but no shell.
 * It runs /script, whose lines are "insmod MODULE [PARAMETERS]", "rmmod MODULE",
 * "write FILE TEXT" and "show FILE".  run.sh judges what it prints.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

static int put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	return fd < 0 || write(fd, text, strlen(text)) < 0 || close(fd);
}

/* Each line is marked with the file's name, since the kernel writes to the console too. */
static int show(const char *path)
{
	FILE *file = fopen(path, "r");
	char line[1024];

	if (!file)
		return -1;
	while (fgets(line, sizeof(line), file))
		printf("%s: %s", path, line);
	return ferror(file) | fclose(file);
}

static int run(const char *verb, const char *name, const char *rest)
{
	if (!strcmp(verb, "insmod"))
		return syscall(SYS_finit_module, open(name, O_RDONLY), rest, 0);
	if (!strcmp(verb, "rmmod"))
		return syscall(SYS_delete_module, name, 0);
	return strcmp(verb, "write") ? show(name) : put(name, rest);
}

int main(void)
{
	FILE *script = fopen("/script", "r");
	char line[256], *rest, *verb, *name;

	mount("proc", "/proc", "proc", 0, NULL);
	mount("sysfs", "/sys", "sysfs", 0, NULL);
	mount("debugfs", "/debug", "debugfs", 0, NULL);
	while (fgets(line, sizeof(line), script)) {
		rest = line;
		verb = strsep(&rest, " ");
		name = strsep(&rest, "\n ");
		if (run(verb, name, rest))
			printf("init: failed: %s %s: %m\n", verb, name);
	}
	puts("init: done");
	fflush(stdout);
	tcdrain(STDOUT_FILENO);
	return reboot(RB_AUTOBOOT);
}
