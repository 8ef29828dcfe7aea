/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _HCALL_INST_STACK_BUG_H
#define _HCALL_INST_STACK_BUG_H

const char *hcall_stack_bug(void);

#endif /* _HCALL_INST_STACK_BUG_H */
