/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_TURNS_H
#define _LOCKPROF_TURNS_H

#include "wait.h"

/* A holder's stack stands for where it is for this long. */
#define SIGHTING_US	1000

/* At detail=0, a turn this many times shorter than a stall need not be kept for its waiters. */
#define SHORT_TURNS 16

int lockprof_turns_init(void);
void lockprof_note_turn(struct wait *wait, u64 now_tb, u64 short_tb);
void lockprof_settle(struct wait *wait, u64 now_tb);
void lockprof_sighted(const void *lock, u64 stack);

#endif /* _LOCKPROF_TURNS_H */
