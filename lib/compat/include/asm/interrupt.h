/* SPDX-License-Identifier: GPL-2.0-only */
/* The values of TRAP(), which are the architecture's vectors, had no names before Linux 5.13. */
#define INTERRUPT_DATA_STORAGE	0x300
#define INTERRUPT_DATA_SEGMENT	0x380
#define INTERRUPT_INST_STORAGE	0x400
#define INTERRUPT_INST_SEGMENT	0x480
#define INTERRUPT_SYSCALL	0xc00
