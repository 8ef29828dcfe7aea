// SPDX-License-Identifier: GPL-2.0-only
/*
 * Known loads for hcall_inst.  Write "COMMAND NUMBER..." to /proc/hcall_load; it
 * runs in the writer, on the writer's CPU.  A read gives the last result.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

#include "load.h"

#define MAX_ARGS 8

struct lp_probe hcall_tracepoints[HCALL_TRACEPOINTS] = {
	[HCALL_EXIT] = { .name = "hcall_exit" },
	[HCALL_ENTRY] = { .name = "hcall_entry" },
};

static const struct {
	const char *name;
	s64 (*run)(const s64 *arg);
} commands[] = {
	{ "call", do_call },
	{ "callers", do_callers },
	{ "interrupted", do_interrupted },
	{ "spin", do_spin },
	{ "inject", do_inject },
	{ "begin", do_begin },
	{ "end", do_end },
	{ "hold", do_hold },
	{ "rtas", do_rtas },
	{ "rtas_token", do_rtas_token },
	{ "steal", do_steal },
	{ "bolted", do_bolted },
	{ "release", do_release },
	{ "squat", do_squat },
	{ "time", do_time },
	{ "time_update", do_time_update },
	{ "empty_probes", do_empty_probes },
	{ "evict_probes", do_evict_probes },
};

static s64 result;

static s64 run(char *line)
{
	const char *name = strsep(&line, " ");
	s64 arg[MAX_ARGS] = {};

	for (int i = 0; line; i++)
		if (i == MAX_ARGS || kstrtos64(strsep(&line, " "), 0, &arg[i]))
			return -EINVAL;
	for (int i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i].name))
			return commands[i].run(arg);
	return -EINVAL;
}

static ssize_t load_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	char line[160] = {};
	s64 value;

	if (size >= sizeof(line) || copy_from_user(line, from, size))
		return -EINVAL;
	value = run(strim(line));
	WRITE_ONCE(result, value);
	return value < 0 ? value : size;
}

static ssize_t load_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	char text[24];

	return simple_read_from_buffer(to, size, pos, text,
				       sprintf(text, "%lld\n", READ_ONCE(result)));
}

static const struct proc_ops load_ops = { .proc_read = load_read, .proc_write = load_write };

static int __init load_init(void)
{
	int err;

	if (!lp_probes_find(hcall_tracepoints, HCALL_TRACEPOINTS))
		return -ENODEV;
	err = rtas_load_init();
	if (err)
		return err;
	if (proc_create("hcall_load", 0600, NULL, &load_ops))
		return 0;
	rtas_load_exit();
	return -ENOMEM;
}
module_init(load_init);

static void __exit load_exit(void)
{
	static const s64 off[MAX_ARGS];

	remove_proc_entry("hcall_load", NULL);
	do_empty_probes(off);
	do_evict_probes(off);
	machine_load_exit();
	rtas_load_exit();
}
module_exit(load_exit);

MODULE_DESCRIPTION("Known hypervisor and RTAS calls, for tests");
MODULE_LICENSE("GPL");
