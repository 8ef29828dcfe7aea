// SPDX-License-Identifier: GPL-2.0-only
/*
 * hcall_inst/cpuN: the files of a kernel with CONFIG_HCALL_STATS, for the scripts
 * that read those.
 */
#include <linux/debugfs.h>

#include "hcall_inst.h"

#define DIRECTORY "hcall_inst"

static struct dentry *directory;

static int cpu_show(struct seq_file *m, void *unused)
{
	const struct hcall_cpu *state = hcall_cpu((unsigned long)m->private);
	int err;

	if (!state)
		return 0;
	if (mutex_lock_killable(&hcall_mutex))
		return -EINTR;
	err = hcall_show_mainline(m, state);
	mutex_unlock(&hcall_mutex);
	return err;
}
DEFINE_SHOW_ATTRIBUTE(cpu);

void hcall_mainline_info(struct seq_file *m)
{
	lp_info_source(m, "source.cpu_files",
		       directory ? NULL : "the kernel has its own " DIRECTORY "/");
}

int hcall_mainline_init(void)
{
	struct dentry *last = debugfs_lookup(DIRECTORY, NULL);
	unsigned int cpu;

	if (last) {
		dput(last);
		pr_info("the kernel has its own " DIRECTORY "/; our figures are in hcall_prof/\n");
		return 0;
	}

	directory = debugfs_create_dir(DIRECTORY, NULL);
	last = directory;
	for_each_possible_cpu(cpu) {
		char name[sizeof("cpu4294967295")];

		if (IS_ERR(last))
			break;
		snprintf(name, sizeof(name), "cpu%u", cpu);
		last = debugfs_create_file(name, 0444, directory, (void *)(unsigned long)cpu,
					   &cpu_fops);
	}
	if (!IS_ERR(last))
		return 0;

	pr_err("cannot create " DIRECTORY "/ in debugfs: %pe\n", last);
	debugfs_remove(directory);
	return PTR_ERR(last);
}

void hcall_mainline_exit(void)
{
	debugfs_remove(directory);
}
