/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _HCALL_INST_RTAS_H
#define _HCALL_INST_RTAS_H

#include "lib/sums.h"
#include "state.h"

#define RTAS_FLIGHTS 32

enum rtas_loss {
	RTAS_LOST_IN_FLIGHT,
	RTAS_LOST_MISSED,
	RTAS_LOST_CLOCK,
	RTAS_LOST_SLOWEST,
	RTAS_LOSSES
};

/* rtas.c, for the probes: in any context, with preemption off. */
void hcall_rtas_begin(const void *call, u32 token);
void hcall_rtas_end(const void *call, u32 token, s32 status);
void hcall_rtas_cancel(const void *call);
void hcall_rtas_lose(enum rtas_loss loss);

/* rtas.c, under hcall_mutex */
void hcall_rtas_run(bool running);
void hcall_rtas_clear(void);
size_t hcall_rtas_bytes(void);
int hcall_show_rtas(struct seq_file *m);
void hcall_rtas_sum_latency(struct lp_sums *sums);
const struct hcall_slowest *hcall_rtas_slowest(void);
bool hcall_rtas_in_flight(unsigned int flight, struct hcall_record *record);
void hcall_rtas_info(struct seq_file *m);

/* rtas_probe.c, under hcall_mutex */
int hcall_rtas_attach(void);
void hcall_rtas_detach(void);
const char *hcall_rtas_why_not(void);
u64 hcall_rtas_missed(void);

#endif /* _HCALL_INST_RTAS_H */
