/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When a module counts: its "enable" and "reset" parameters, loading and unloading.
 *
 * Parameters can be written before a module's init has run, and after its exit.
 * A reboot stops the module for good, because a kexec goes on with the MMU off and
 * brings offline CPUs back, and no probe of ours may run then.
 */
#ifndef _LPARPROF_LIFE_H
#define _LPARPROF_LIFE_H

#include <linux/notifier.h>

#include "info.h"
#include "param.h"

/* Parameters take effect only while the phase is LP_LIVE.  lp_mutex protects it. */
enum lp_phase { LP_LOADING, LP_LIVE, LP_GOING };
extern enum lp_phase lp_phase;

/**
 * struct lp_life_ops - what a module does when told to
 * @begin: applies the parameters given at load, and starts if @enable is set
 * @start: starts counting
 * @stop: stops counting, and keeps the figures
 * @clear: zeroes the figures, whether it is counting or not
 * @on_module: a module notifier, registered from before @begin until after the last @stop
 *
 * The first four run under lp_mutex.  One that fails has logged why, and leaves the
 * module stopped.
 */
struct lp_life_ops {
	int (*begin)(bool enable);
	int (*start)(void);
	void (*stop)(void);
	void (*clear)(void);
	notifier_fn_t on_module;
};

/* One step of setting something up.  A @run that fails cleans up itself.  Either may be NULL. */
struct lp_step {
	int (*run)(void);
	void (*undo)(void);
};

int lp_steps_run(const struct lp_step *steps, size_t count);
void lp_steps_undo(const struct lp_step *steps, size_t count);
int lp_life_refuse(const char *parameter);
int lp_life_begin(void);
void lp_life_end(void);
int lp_load(const struct lp_life_ops *module_ops, const struct lp_step *steps, size_t count);

#endif /* _LPARPROF_LIFE_H */
