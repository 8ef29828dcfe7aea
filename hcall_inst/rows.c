// SPDX-License-Identifier: GPL-2.0-only
/*
 * The keys and columns that the tables have in common.
 *
 * Every sum of this module has the same first two keys: whether it is the
 * "(other)" opcode, which therefore comes last, and the opcode.
 */
#include "tables.h"

u128 *hcall_sum_at(struct lp_sums *sums, const struct hcall_cpu *state, unsigned int slot,
		   u64 k2, u64 k3)
{
	bool other = slot == HCALL_OTHER_SLOT;

	return lp_sums_at(sums, other, other ? 0 : state->slots[slot].opcode, k2, k3);
}

void hcall_put_opcode(struct seq_file *m, const struct lp_sum *sum)
{
	if (lower_32_bits(sum->key[0]))
		lp_put_word(m, LP_OTHER);
	else
		lp_put_sum(m, sum->key[1]);
}

/* The bucket becomes the last key. */
void hcall_sum_histogram(struct lp_sums *sums, u64 k0, u64 k1, u64 k2,
			 const struct lp_histogram *histogram)
{
	for (unsigned int i = 0; i < LP_HISTOGRAM_BUCKETS; i++) {
		u64 calls = READ_ONCE(histogram->calls[i]);

		if (calls)
			*lp_sums_at(sums, k0, k1, k2, i) += calls;
	}
}

/* A call without a name goes by its number, in hex as in the specifications. */
void hcall_put_name(struct seq_file *m, const char *name, u64 number)
{
	char hex[sizeof("0x") + 16];

	snprintf(hex, sizeof(hex), "0x%llx", number);
	lp_put_word(m, name ?: hex);
}

/* The columns "pid comm". */
void hcall_put_task(struct seq_file *m, s32 pid, const char *comm)
{
	lp_put_known(m, pid != HCALL_PID_INTERRUPT, pid);
	if (pid == HCALL_PID_INTERRUPT)
		lp_put_word(m, "(interrupt)");
	else
		lp_put_bytes(m, comm, TASK_COMM_LEN);
}
