// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded into "top", this widens the terminal at the worst moment: after curses
 * has said that there is no news, and before the program sleeps.
 */
#include <curses.h>
#include <dlfcn.h>
#include <sys/ioctl.h>
#include <unistd.h>

int wgetch(WINDOW *window)
{
	static const struct winsize wide = { .ws_row = 24, .ws_col = 140 };
	int (*real_wgetch)(WINDOW *window) = dlsym(RTLD_NEXT, "wgetch");
	int key = real_wgetch(window);

	/* Only a change of size sends a signal, so this acts once. */
	if (key == ERR)
		ioctl(STDIN_FILENO, TIOCSWINSZ, &wide);
	return key;
}
