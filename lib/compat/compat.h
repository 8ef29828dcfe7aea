/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The differences between the headers of the kernels that we build for.  This is included
 * ahead of every source file, so that the rest can be written for the newest kernel.  A
 * name starts with lp_ only where that kernel has none.  "features" explains LP_HAVE_*.
 */
#ifndef _LPARPROF_COMPAT_H
#define _LPARPROF_COMPAT_H

/*
 * cc-option also compiles with our flags, but without the kernel's headers, and takes
 * any error to mean that the flag that it asked about is unknown.
 */
#ifdef KBUILD_MODNAME

/* This cannot be a compiler flag: RHEL 8's kbuild hands those to a script without quoting. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "generated/features.h"
#include "headers.h"

#include "core.h"
#include "powerpc.h"

#endif /* KBUILD_MODNAME */
#endif /* _LPARPROF_COMPAT_H */
