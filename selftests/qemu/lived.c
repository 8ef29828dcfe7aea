// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives a fresh guest the state of a host that has run containers for a year.  It is a
 * program and not a script because a thousand forks are slow under emulation.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CGROUPS		300
#define NAMESPACES	200
#define MODULES		100
#define CGROUP_ROOT	"/sys/fs/cgroup"
#define BALLAST		"ballast"

static void put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "cannot write '%s' to %s", text, path);
	close(fd);
}

/* Each controller gives each cgroup per-CPU memory of its own. */
static void make_cgroups(void)
{
	char path[64];
	int i;

	if (mount("cgroup2", CGROUP_ROOT, "cgroup2", 0, NULL))
		err(1, "cannot mount %s", CGROUP_ROOT);
	put(CGROUP_ROOT "/cgroup.subtree_control", "+cpu +io +memory +pids");
	for (i = 0; i < CGROUPS; i++) {
		snprintf(path, sizeof(path), CGROUP_ROOT "/container-%d", i);
		if (mkdir(path, 0755))
			err(1, "cannot make %s", path);
	}
}

/* A namespace lives on as a mount, as those of "ip netns" do. */
static void make_network_namespaces(void)
{
	char path[64];
	int i;

	if (mkdir("/run/netns", 0755))
		err(1, "cannot make /run/netns");
	for (i = 0; i < NAMESPACES; i++) {
		snprintf(path, sizeof(path), "/run/netns/container-%d", i);
		if (mknod(path, S_IFREG | 0444, 0) || unshare(CLONE_NEWNET) ||
		    mount("/proc/self/ns/net", path, NULL, MS_BIND, NULL))
			err(1, "cannot make %s", path);
	}
}

/* The copies differ in their names, which are written into the image before each load. */
static void load_modules(void)
{
	int i, fd = open("/kselftest/modules/" BALLAST ".ko", O_RDONLY);
	char old[] = BALLAST, name[sizeof(old)], *image, *at;
	struct stat file;

	if (fd < 0 || fstat(fd, &file))
		err(1, "cannot open %s.ko", BALLAST);
	image = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	if (image == MAP_FAILED)
		err(1, "cannot map %s.ko", BALLAST);

	for (i = 1; i <= MODULES; i++) {
		snprintf(name, sizeof(name), "aged%03d", i);
		while ((at = memmem(image, file.st_size, old, sizeof(old))))
			memcpy(at, name, sizeof(name));
		memcpy(old, name, sizeof(old));
		if (syscall(SYS_init_module, image, file.st_size, i == MODULES ? "fragment" : ""))
			err(1, "cannot load %s", name);
	}
}

/* From two threads to one, as "ppc64_cpu --smt=off" does it.  The odd CPUs go offline. */
static void switch_smt_off(void)
{
	char path[64];
	int cpu;

	for (cpu = 1; ; cpu += 2) {
		snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
		if (access(path, F_OK))
			return;
		put(path, "0");
	}
}

int main(void)
{
	switch_smt_off();
	make_cgroups();
	make_network_namespaces();
	load_modules();
	return 0;
}
