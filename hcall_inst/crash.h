/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _HCALL_INST_CRASH_H
#define _HCALL_INST_CRASH_H

int hcall_crash_init(void);
void hcall_crash_exit(void);

#endif /* _HCALL_INST_CRASH_H */
