/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_FUZZ_H
#define SELFTESTS_FUZZ_H

#include <stddef.h>

/* What a target defines.  It returns 0, or aborts. */
int fuzz_one(const void *data, size_t size) asm("LLVMFuzzerTestOneInput");

#endif
