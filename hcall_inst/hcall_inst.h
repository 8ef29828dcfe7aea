/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the parts of hcall_inst.ko offer each other.  Unless a function says
 * otherwise, its caller holds hcall_mutex or is the module's init or exit.
 */
#ifndef _HCALL_INST_H
#define _HCALL_INST_H

#include <linux/mutex.h>

#include "lib/helpers.h"
#include "lib/info.h"
#include "lib/sums.h"
#include "state.h"

/* main.c */
extern struct mutex hcall_mutex;
extern struct lp_span hcall_span, hcall_attribution_span;
unsigned int hcall_detail(void);	/* no lock needed */
bool hcall_has_purr(void);

/* attach.c */
int hcall_attach_init(bool force);
int hcall_attach(void);
void hcall_detach(void);
void hcall_detach_in_crash(void);
void hcall_attach_info(struct seq_file *m);

/* crash.c */
int hcall_crash_init(void);
void hcall_crash_exit(void);

/* names.c; no lock needed */
const char *hcall_name(u64 opcode);
const char *hcall_rc_name(long rc);
enum hcall_outcome hcall_outcome(long rc);
const char *hcall_syscall_name(u64 number);
const char *hcall_rtas_name(u32 token);
void hcall_put_name(struct seq_file *m, const char *name, u64 number);
void hcall_put_task(struct seq_file *m, s32 pid, const char *comm);

/* calls.c */
u128 *hcall_sum_at(struct lp_sums *sums, const struct hcall_cpu *state, unsigned int slot,
		   u64 k2, u64 k3);
void hcall_put_opcode(struct seq_file *m, const struct lp_sum *sum);
void hcall_sum_histogram(struct lp_sums *sums, u64 k0, u64 k1, u64 k2,
			 const struct lp_histogram *histogram);
int hcall_show_calls(struct seq_file *m);
int hcall_show_percpu(struct seq_file *m);
int hcall_show_latency(struct seq_file *m);
int hcall_show_returns(struct seq_file *m);
int hcall_show_mainline(struct seq_file *m, const struct hcall_cpu *state);
void hcall_calls_info(struct seq_file *m);

/* attribution.c */
void hcall_attribution_init(void);
void hcall_attribution_exit(void);
void hcall_attribution_clear(void);
size_t hcall_attribution_bytes(void);
int hcall_show_callers(struct seq_file *m);
int hcall_show_tasks(struct seq_file *m);
int hcall_show_syscalls(struct seq_file *m);
int hcall_show_devices(struct seq_file *m);
int hcall_show_device_latency(struct seq_file *m);
void hcall_attribution_info(struct seq_file *m);

/* slowest.c */
int hcall_show_slowest(struct seq_file *m);
int hcall_show_inflight(struct seq_file *m);

/* cpus.c */
int hcall_cpus_init(void);
void hcall_cpus_exit(void);
int hcall_cpus_attach(void);
void hcall_cpus_detach(void);
void hcall_cpus_run(bool running);
void hcall_cpus_clear(void);
int hcall_show_cpus(struct seq_file *m);
void hcall_cpus_info(struct seq_file *m);

/* mainline.c; not under hcall_mutex */
int hcall_mainline_init(void);
void hcall_mainline_exit(void);
void hcall_mainline_info(struct seq_file *m);

/* debugfs.c; not under hcall_mutex */
int hcall_debugfs_init(void);
void hcall_debugfs_exit(void);

#endif /* _HCALL_INST_H */
