/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LOCKPROF_PROBES_H
#define _LOCKPROF_PROBES_H

#include <linux/seq_file.h>

int lockprof_probes_attach(void);
void lockprof_probes_detach(void);
void lockprof_probes_clear(void);
void lockprof_probes_info(struct seq_file *m);

#endif /* _LOCKPROF_PROBES_H */
