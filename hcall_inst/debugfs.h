/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _HCALL_INST_DEBUGFS_H
#define _HCALL_INST_DEBUGFS_H

/* Not under lp_mutex: removing a file waits for its readers. */
int hcall_debugfs_init(void);
void hcall_debugfs_exit(void);

#endif /* _HCALL_INST_DEBUGFS_H */
