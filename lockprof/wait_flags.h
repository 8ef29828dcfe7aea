/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The flags of the contention_begin tracepoint.  BPF programs rely on their values too.
 */
#ifndef _LOCKPROF_WAIT_FLAGS_H
#define _LOCKPROF_WAIT_FLAGS_H

#include <linux/bits.h>

#define WAIT_SPIN	BIT(0)
#define WAIT_READ	BIT(1)
#define WAIT_WRITE	BIT(2)
#define WAIT_RT		BIT(3)
#define WAIT_PERCPU	BIT(4)
#define WAIT_MUTEX	BIT(5)

#endif /* _LOCKPROF_WAIT_FLAGS_H */
