/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What perfmon/spec.c takes from the kernel, in terms of the C library.  The other
 * headers that it includes exist for user space too.
 */
#ifndef _PERFMON_HOST_CTYPE_H
#define _PERFMON_HOST_CTYPE_H

#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef unsigned int u32;
typedef unsigned long long u64;

#define U64_MAX	UINT64_MAX
#define S64_MAX	INT64_MAX

#endif
