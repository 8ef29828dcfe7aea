/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_DEBUGFS_H
#define _LOCKPROF_DEBUGFS_H

struct dentry *lockprof_debugfs_create(void);

#endif /* _LOCKPROF_DEBUGFS_H */
