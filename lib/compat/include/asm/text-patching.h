/* SPDX-License-Identifier: GPL-2.0-only */
/* This header was renamed in Linux 6.13. */
#include <asm/code-patching.h>
