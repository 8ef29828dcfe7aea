// SPDX-License-Identifier: GPL-2.0-only
/*
 * terminal [TEXT KEYS]... -- COMMAND...
 *
 * Runs COMMAND on a pseudo-terminal that, like a serial console, does not know its
 * size.  Each time the next TEXT has been written to it, its KEYS are typed.
 */
#include <err.h>
#include <pty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_S 120

static char output[1 << 20];

int main(int argc, char **argv)
{
	char **step = argv + 1, **command = step;
	size_t size = 0;
	int terminal, status;
	ssize_t got;

	while (*command && strcmp(*command++, "--"))
		;
	if (!forkpty(&terminal, NULL, NULL, NULL)) {
		execvp(*command, command);
		err(127, "%s", *command);
	}
	alarm(PATIENCE_S);
	while ((got = read(terminal, output + size, sizeof(output) - size)) > 0) {
		size += got;
		for (; step + 1 < command && memmem(output, size, *step, strlen(*step)); step += 2)
			if (write(terminal, step[1], strlen(step[1])) < 0)
				err(1, "typing");
	}
	if (step + 1 < command)
		errx(1, "never saw '%s'", *step);
	return wait(&status) < 0 || status;
}
