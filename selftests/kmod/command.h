/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A load module's file in /proc.  Write "COMMAND ARGUMENT..." to it; that runs in
 * the writer, on the writer's CPU.  A read gives the last result.
 */
#ifndef _SELFTESTS_COMMAND_H
#define _SELFTESTS_COMMAND_H

#include <linux/proc_fs.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#define MAX_ARGS 8

/* @run takes numbers, where those that were left out are 0, and returns a result or an errno. */
struct command {
	const char *name;
	s64 (*run)(const s64 *arg);
};

struct command_file {
	const struct command *commands;	/* up to one without a name */
	s64 (*word)(const char *word);	/* the number that a word stands for, or an errno */
	s64 result;
};

/* In a long loop: let others run, and end if the writer is killed. */
static inline bool keep_going(void)
{
	cond_resched();
	return !fatal_signal_pending(current);
}

static inline s64 command_run(const struct command_file *file, char *line)
{
	const char *name = strsep(&line, " ");
	s64 arg[MAX_ARGS] = {};

	for (int i = 0; line; i++) {
		const char *word = strsep(&line, " ");

		if (i == MAX_ARGS)
			return -EINVAL;
		if (!kstrtos64(word, 0, &arg[i]))
			continue;
		arg[i] = file->word ? file->word(word) : -EINVAL;
		if (arg[i] < 0)
			return arg[i];
	}
	for (const struct command *command = file->commands; command->name; command++)
		if (!strcmp(name, command->name))
			return command->run(arg);
	return -EINVAL;
}

static inline ssize_t command_write(struct file *filp, const char __user *from, size_t size,
				    loff_t *pos)
{
	struct command_file *file = pde_data(file_inode(filp));
	char line[160] = {};
	s64 value;

	if (size >= sizeof(line) || copy_from_user(line, from, size))
		return -EINVAL;
	value = command_run(file, strim(line));
	WRITE_ONCE(file->result, value);
	return value < 0 ? value : size;
}

static inline ssize_t command_read(struct file *filp, char __user *to, size_t size, loff_t *pos)
{
	const struct command_file *file = pde_data(file_inode(filp));
	char text[24];

	return simple_read_from_buffer(to, size, pos, text,
				       sprintf(text, "%lld\n", READ_ONCE(file->result)));
}

/* Undo it with remove_proc_entry(). */
static inline int command_file_create(const char *name, struct command_file *file)
{
	static const struct proc_ops ops = {
		.proc_read = command_read,
		.proc_write = command_write,
	};

	return proc_create_data(name, 0600, NULL, &ops, file) ? 0 : -ENOMEM;
}

#endif /* _SELFTESTS_COMMAND_H */
