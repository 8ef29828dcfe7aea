/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _PERFMON_DEBUGFS_H
#define _PERFMON_DEBUGFS_H

int perfmon_debugfs_init(void);

#endif
