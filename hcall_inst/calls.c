// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tables by opcode: calls, percpu, latency, returns and mainline's cpuN.
 */
#include "lib/keyed.h"
#include "tables.h"

/* MIN_TB is kept as its complement, so that 0 stands for no call. */
enum { CALLS, TB, PURR, MIN_TB, MAX_TB, ERRORS, RETRIES, DETAILED_CALLS, NORMAL };

static void sum_outcome(u128 *value, enum hcall_outcome outcome, u64 calls)
{
	value[DETAILED_CALLS] += calls;
	value[ERRORS] += outcome == HCALL_ERROR ? calls : 0;
	value[RETRIES] += outcome == HCALL_RETRY ? calls : 0;
	value[NORMAL] += outcome == HCALL_NORMAL ? calls : 0;
}

static void sum_slot(u128 *value, const struct hcall_slot *slot, const u64 *other_returns)
{
	u64 zero_returns = READ_ONCE(slot->zero_returns);

	sum_outcome(value, HCALL_SUCCESS, zero_returns);
	for (int outcome = 0; outcome < HCALL_OUTCOMES; outcome++)
		sum_outcome(value, outcome, READ_ONCE(other_returns[outcome]));
	/* The probe stores the outcome last.  Read it first, so that it never exceeds calls. */
	smp_rmb();
	value[MIN_TB] = max_t(u64, value[MIN_TB], ~READ_ONCE(slot->min_tb));
	value[MAX_TB] = max_t(u64, value[MAX_TB], READ_ONCE(slot->max_tb));
	value[CALLS] += READ_ONCE(slot->calls) + zero_returns;
	value[TB] += READ_ONCE(slot->tb);
	value[PURR] += READ_ONCE(slot->purr);
}

static void sum_calls(struct lp_sums *sums, const struct hcall_cpu *state)
{
	for_each_keyed_row(row, state->returns) {
		unsigned int slot = row->key[0] - 1;

		if (hcall_slot_counted(&state->slots[slot]))
			sum_outcome(hcall_sum_at(sums, state, slot, 0, 0),
				    hcall_outcome(&hcall_shared->classes, state->slots[slot].opcode,
						  row->key[1]), READ_ONCE(row->calls));
	}
	for (unsigned int i = 0; i <= HCALL_SLOTS; i++)
		if (hcall_slot_counted(&state->slots[i]))
			sum_slot(hcall_sum_at(sums, state, i, 0, 0), &state->slots[i],
				 state->other_returns[i]);
	cond_resched();
}

static void put_totals(struct seq_file *m, const u128 *value)
{
	lp_put_sum(m, value[CALLS]);
	lp_put_sum(m, value[TB]);
	lp_put_known(m, hcall_has_purr, value[PURR]);
}

/* The values from @first to @last, which only calls seen in detail have. */
static void put_details(struct seq_file *m, const u128 *value, int first, int last)
{
	for (int i = first; i <= last; i++)
		lp_put_known(m, value[DETAILED_CALLS] && value[MIN_TB],
			     i == MIN_TB ? ~(u64)value[i] : value[i]);
}

int hcall_show_calls(struct seq_file *m)
{
	struct lp_sums sums = {};
	unsigned int cpu;

	for_each_cpu(cpu, &hcall_states.cpus)
		sum_calls(&sums, hcall_cpu(cpu));

	for_each_sum(sum, &sums) {
		const char *name = sum->key[0] ? LP_OTHER : hcall_name(sum->key[1]);

		hcall_put_opcode(m, sum);
		hcall_put_name(m, name, sum->key[1]);
		put_totals(m, sum->value);
		put_details(m, sum->value, MIN_TB, RETRIES);
		lp_put_sum(m, sum->value[DETAILED_CALLS]);
		put_details(m, sum->value, NORMAL, NORMAL);
		lp_end_row(m);
	}
	return lp_sums_free(&sums);
}

int hcall_show_percpu(struct seq_file *m)
{
	unsigned int cpu;
	int err = 0;

	for_each_cpu(cpu, &hcall_states.cpus) {
		struct lp_sums sums = {};

		sum_calls(&sums, hcall_cpu(cpu));
		for_each_sum(sum, &sums) {
			lp_put_sum(m, cpu);
			hcall_put_opcode(m, sum);
			put_totals(m, sum->value);
			put_details(m, sum->value, ERRORS, RETRIES);
			lp_put_sum(m, sum->value[DETAILED_CALLS]);
			put_details(m, sum->value, MIN_TB, MAX_TB);
			put_details(m, sum->value, NORMAL, NORMAL);
			lp_end_row(m);
		}
		err = lp_sums_free(&sums);
		if (err || seq_has_overflowed(m))
			break;
	}
	return err;
}

/* The kernel's format has no place for "(other)", so only lost.opcodes shows those calls. */
int hcall_show_mainline(struct seq_file *m, const struct hcall_cpu *state)
{
	struct lp_sums sums = {};

	sum_calls(&sums, state);
	for_each_sum(sum, &sums) {
		if (sum->key[0])
			break;
		lp_put_sum(m, sum->key[1]);
		lp_put_sums(m, sum->value, hcall_has_purr ? PURR + 1 : TB + 1);
		lp_end_row(m);
	}
	return lp_sums_free(&sums);
}

static void sum_latency(struct lp_sums *sums, const struct hcall_cpu *state)
{
	for (unsigned int i = 0; i < HCALL_SLOTS; i++) {
		const struct hcall_slot *slot = &state->slots[i];
		const struct lp_histogram *histogram = READ_ONCE(slot->histogram);

		if (histogram && histogram != &state->other_histogram && hcall_slot_counted(slot))
			hcall_sum_histogram(sums, false, slot->opcode, 0, histogram);
	}
	hcall_sum_histogram(sums, true, 0, 0, &state->other_histogram);
	cond_resched();
}

static int put_latency(struct seq_file *m, const char *kind, struct lp_sums *sums)
{
	for_each_sum(sum, sums) {
		lp_put_word(m, kind);
		hcall_put_opcode(m, sum);
		lp_put_bucket(m, sum->key[3], sum->value[0]);
	}
	return lp_sums_free(sums);
}

int hcall_show_latency(struct seq_file *m)
{
	struct lp_sums hcalls = {}, rtas = {};
	unsigned int cpu;
	int err;

	for_each_cpu(cpu, &hcall_states.cpus)
		sum_latency(&hcalls, hcall_cpu(cpu));
	err = put_latency(m, "hcall", &hcalls);
	if (err)
		return err;
	hcall_rtas_sum_latency(&rtas);
	return put_latency(m, "rtas", &rtas);
}

/* The third key is the "(other)" flag.  The fourth is the code, biased to sort as signed. */
static void sum_return(struct lp_sums *sums, const struct hcall_cpu *state, unsigned int slot,
		       bool other, long rc, const u64 *counter)
{
	u64 calls = READ_ONCE(*counter);

	if (calls && hcall_slot_counted(&state->slots[slot]))
		*hcall_sum_at(sums, state, slot, other, rc ^ S64_MIN) += calls;
}

static void sum_returns(struct lp_sums *sums, const struct hcall_cpu *state)
{
	for (unsigned int i = 0; i <= HCALL_SLOTS; i++) {
		sum_return(sums, state, i, false, 0, &state->slots[i].zero_returns);
		for (int outcome = 0; outcome < HCALL_OUTCOMES; outcome++)
			sum_return(sums, state, i, true, 0, &state->other_returns[i][outcome]);
	}
	for_each_keyed_row(row, state->returns)
		sum_return(sums, state, row->key[0] - 1, false, row->key[1], &row->calls);
	cond_resched();
}

int hcall_show_returns(struct seq_file *m)
{
	static const char *const outcomes[] = {
		[HCALL_SUCCESS] = "success", [HCALL_RETRY] = "retry", [HCALL_ERROR] = "error",
		[HCALL_NORMAL] = "normal",
	};
	struct lp_sums sums = {};
	unsigned int cpu;

	for_each_cpu(cpu, &hcall_states.cpus)
		sum_returns(&sums, hcall_cpu(cpu));

	for_each_sum(sum, &sums) {
		long rc = sum->key[3] ^ S64_MIN;
		bool other = sum->key[2];

		hcall_put_opcode(m, sum);
		if (other)
			lp_put_word(m, LP_OTHER);
		else
			lp_put_s64(m, rc);
		lp_put_word(m, other ? LP_OTHER : hcall_rc_name(rc));
		lp_put_sum(m, sum->value[0]);
		lp_put_word(m, other ? NULL :
			    outcomes[hcall_outcome(&hcall_shared->classes, sum->key[1], rc)]);
		lp_end_row(m);
	}
	return lp_sums_free(&sums);
}

void hcall_calls_info(struct seq_file *m)
{
	u128 lost[HCALL_LOSSES] = {}, opcodes = 0, histograms = 0, returns = 0;
	const struct hcall_cpu *state;

	for_each_in_area_resched(state, &hcall_states) {
		lp_sum_add(lost, state->lost, HCALL_LOSSES);
		opcodes += READ_ONCE(state->slots[HCALL_OTHER_SLOT].calls) +
			   READ_ONCE(state->slots[HCALL_OTHER_SLOT].zero_returns);
		for (unsigned int i = 0; i < LP_HISTOGRAM_BUCKETS; i++)
			histograms += READ_ONCE(state->other_histogram.calls[i]);
		for (unsigned int i = 0; i <= HCALL_SLOTS; i++)
			for (int outcome = 0; outcome < HCALL_OUTCOMES; outcome++)
				returns += READ_ONCE(state->other_returns[i][outcome]);
	}
	lp_info_u64(m, "limit.opcodes", HCALL_SLOTS);
	lp_info_u64(m, "limit.nesting", HCALL_NESTING);
	lp_info_u64(m, "limit.histograms", HCALL_HISTOGRAMS);
	lp_info_u64(m, "limit.returns", HCALL_RETURNS);
	lp_info_u64(m, "lost.in_flight", lost[HCALL_LOST_IN_FLIGHT]);
	lp_info_u64(m, "lost.nesting", lost[HCALL_LOST_NESTING]);
	lp_info_u64(m, "lost.clock", lost[HCALL_LOST_CLOCK]);
	lp_info_u64(m, "lost.opcodes", opcodes);
	lp_info_u64(m, "lost.histograms", histograms);
	lp_info_u64(m, "lost.returns", returns);
}
