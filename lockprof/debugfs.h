/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_DEBUGFS_H
#define _LOCKPROF_DEBUGFS_H

int lockprof_debugfs_init(void);

#endif /* _LOCKPROF_DEBUGFS_H */
