/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _PERFMON_TEST_SYMBOLS_H
#define _PERFMON_TEST_SYMBOLS_H

/* In symbols.c's assembly: element 1 + n is the code of the nth symbol. */
extern const u64 before_symbols[];

#endif /* _PERFMON_TEST_SYMBOLS_H */
