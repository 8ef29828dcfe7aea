/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _HCALL_INST_CRASH_H
#define _HCALL_INST_CRASH_H

/* The ends of the bolted section in crash.c. */
extern const char hcall_crash_start[], hcall_crash_end[];

int hcall_crash_init(void);
void hcall_crash_exit(void);

#endif /* _HCALL_INST_CRASH_H */
