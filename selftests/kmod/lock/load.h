/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the files of lock_load.ko share.  Each command is described where it is defined.
 */
#ifndef _LOCK_LOAD_H
#define _LOCK_LOAD_H

#include <linux/delay.h>
#include <linux/kthread.h>
#include <asm/time.h>

#include "command.h"

/* Timed loops take this many turns. */
#define BATCH 1000

/* No hypervisor implements the opcodes from here on, so a call has no effect. */
#define FIRST_OPCODE 0x7000

/* What is done while a lock is held. */
struct visit {
	void (*inside)(struct visit *visit);
	const struct form *form;
	unsigned int hold_us;
};

/* One way to take and release a lock. */
struct form {
	const char *name;
	bool (*visit)(struct visit *visit);	/* whether it got the lock */
	void (*batch)(void);
	const void *lock;			/* the kernel's own part of it */
	size_t lock_size;
	bool sleeps;
};

/* A form whose plain lock is at the address that follows. */
#define FORM_OF(name, visit, batch, ...) {					\
	name, visit, batch, __VA_ARGS__, sizeof(*(__VA_ARGS__)),		\
	__same_type(*(__VA_ARGS__), struct mutex) ||				\
	__same_type(*(__VA_ARGS__), struct rw_semaphore),			\
}

/* Each ends with a form that has no name. */
extern const struct form named_forms[], rebuilt_forms[], plain_forms[], guard_forms[];

const struct form *form_of(s64 number);
void hold_a_while(struct visit *visit);
void act_preemption(struct visit *visit);

struct helper {
	struct task_struct *task;
	struct completion done;
	unsigned int cpu;
	void (*work)(void *data);
	void *data;
};

int helper_start(struct helper *helper, unsigned int cpu, void (*work)(void *data), void *data);
void helper_join(struct helper *helper);

/* Calls from code that is not profiled. */
void foreign_mutex(struct mutex *lock, bool take);
void foreign_spinlock(spinlock_t *lock, bool take);

s64 do_threads(const s64 *arg);
s64 do_storm(const s64 *arg);
s64 do_block(const s64 *arg);
s64 do_semaphore(const s64 *arg);
s64 do_hold(const s64 *arg);
s64 do_let_go(const s64 *arg);

s64 do_grip(const s64 *arg);
s64 do_gripped(const s64 *arg);
s64 do_loosen(const s64 *arg);
s64 do_call(const s64 *arg);
s64 do_orphan(const s64 *arg);
s64 do_meet(const s64 *arg);

s64 do_adapters(const s64 *arg);
s64 do_use(const s64 *arg);
s64 do_unregister(const s64 *arg);
s64 do_churn(const s64 *arg);
s64 do_names(const s64 *arg);
s64 do_odd_names(const s64 *arg);
s64 do_many(const s64 *arg);
s64 do_nest(const s64 *arg);
s64 do_interrupted(const s64 *arg);
void objects_load_exit(void);

s64 do_foreign(const s64 *arg);
s64 do_spellings(const s64 *arg);
s64 do_pile(const s64 *arg);
s64 do_collide(const s64 *arg);

s64 do_back_in_hold(const s64 *arg);
s64 do_convoy(const s64 *arg);
s64 do_age(const s64 *arg);
s64 do_first_use(const s64 *arg);
s64 do_many_sites(const s64 *arg);
s64 do_dedicated(const s64 *arg);

s64 do_time(const s64 *arg);
s64 do_time_nested(const s64 *arg);
s64 do_time_object(const s64 *arg);
s64 do_time_hcall(const s64 *arg);
s64 do_time_slow_path(const s64 *arg);
s64 do_time_contended(const s64 *arg);

#endif /* _LOCK_LOAD_H */
