/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _HCALL_INST_RTAS_PROBE_H
#define _HCALL_INST_RTAS_PROBE_H

#include <linux/types.h>

/* Under lp_mutex. */
int hcall_rtas_attach(void);
void hcall_rtas_detach(void);
const char *hcall_rtas_why_not(void);
u64 hcall_rtas_missed(void);
void hcall_rtas_clear_missed(void);

#endif /* _HCALL_INST_RTAS_PROBE_H */
