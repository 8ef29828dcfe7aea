// SPDX-License-Identifier: GPL-2.0-only
/*
 * The same under another module's name.
 */
#include "symbols.c"
