/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _HCALL_INST_ATTACH_H
#define _HCALL_INST_ATTACH_H

#include <linux/seq_file.h>

int hcall_attach_init(bool force);
int hcall_attach(void);
void hcall_detach(void);
void hcall_detach_in_crash(void);
void hcall_attach_info(struct seq_file *m);

#endif /* _HCALL_INST_ATTACH_H */
