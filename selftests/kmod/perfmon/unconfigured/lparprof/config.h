/* SPDX-License-Identifier: GPL-2.0-only */
/* What Kconfig generates with every module switched off. */
