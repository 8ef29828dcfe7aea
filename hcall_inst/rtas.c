// SPDX-License-Identifier: GPL-2.0-only
/*
 * The figures of RTAS calls.
 *
 * Firmware takes one call at a time and microseconds over each, so one table
 * for all CPUs costs nothing.  Calls also come from machine checks and system
 * resets, so it is kept with atomics and no lock is ever waited for.
 */
#include <linux/atomic.h>
#include <linux/rcupdate.h>
#include <asm/rtas.h>

#include "hcall_inst.h"
#include "record.h"
#include "rtas.h"

#define RTAS_TOKENS	64
#define RTAS_HISTOGRAMS	17

enum { CALLS, TB, MIN_TB, MAX_TB, ERRORS, RETRIES, DETAILED_CALLS, VALUES };

struct rtas_row {
	atomic64_t key;		/* token + 1 */
	atomic64_t value[VALUES];	/* MIN_TB is kept as its complement */
	atomic_t histogram;	/* index + 1 */
};

struct rtas_histogram {
	atomic64_t calls[LP_HISTOGRAM_BUCKETS];
};

/* The last row and the last histogram sum what found no other. */
struct rtas_figures {
	struct rtas_row rows[RTAS_TOKENS + 1];
	struct rtas_histogram histograms[RTAS_HISTOGRAMS + 1];
	atomic_t histograms_used;
	atomic64_t lost[RTAS_LOSSES];
	unsigned long slowest_busy;
	struct hcall_slowest slowest;
};

/* With one CPU's figures, this stays below 128 KiB. */
static_assert(sizeof(struct rtas_figures) <= SZ_32K - SZ_2K);

struct rtas_flight {
	const void *call;	/* NULL if free */
	struct hcall_record record;	/* start_tb is 0 until the rest is there */
};

static struct rtas_figures figures;
static struct rtas_flight flights[RTAS_FLIGHTS];
static u64 missed_before_reset;
static bool is_running;

void hcall_rtas_lose(enum rtas_loss loss)
{
	if (READ_ONCE(is_running))
		atomic64_inc(&figures.lost[loss]);
}

/* @call is any pointer that no other call in flight has. */
void hcall_rtas_begin(const void *call, u32 token)
{
	if (!READ_ONCE(is_running))
		return;
	for (struct rtas_flight *flight = flights; flight < flights + RTAS_FLIGHTS; flight++) {
		if (cmpxchg(&flight->call, NULL, call))
			continue;
		flight->record.id = token;
		flight->record.cpu = raw_smp_processor_id();
		hcall_record_task(&flight->record);
		/* Pairs with hcall_rtas_in_flight(). */
		smp_store_release(&flight->record.start_tb, mftb());
		return;
	}
}

/* Return: when the call began, or 0 if that was not seen. */
static u64 land(const void *call)
{
	for (struct rtas_flight *flight = flights; flight < flights + RTAS_FLIGHTS; flight++) {
		u64 start_tb = flight->record.start_tb;

		if (READ_ONCE(flight->call) != call)
			continue;
		WRITE_ONCE(flight->record.start_tb, 0);
		/* Pairs with the cmpxchg() that takes the flight again. */
		smp_store_release(&flight->call, NULL);
		return start_tb;
	}
	return 0;
}

/* The call never reached firmware. */
void hcall_rtas_cancel(const void *call)
{
	land(call);
}

static struct rtas_row *find_row(u32 token)
{
	for (int i = 0; i < RTAS_TOKENS; i++) {
		s64 key = atomic64_cmpxchg(&figures.rows[i].key, 0, token + 1ULL);

		if (!key || key == token + 1ULL)
			return &figures.rows[i];
	}
	return &figures.rows[RTAS_TOKENS];
}

static struct rtas_histogram *find_histogram(struct rtas_row *row)
{
	if (row == &figures.rows[RTAS_TOKENS])
		return &figures.histograms[RTAS_HISTOGRAMS];
	if (!atomic_read(&row->histogram))
		atomic_cmpxchg(&row->histogram, 0,
			       atomic_fetch_add_unless(&figures.histograms_used, 1,
						       RTAS_HISTOGRAMS) + 1);
	return &figures.histograms[atomic_read(&row->histogram) - 1];
}

static void raise_to(atomic64_t *record, u64 value)
{
	s64 old = atomic64_read(record);

	while ((u64)old < value && !atomic64_try_cmpxchg(record, &old, value))
		;
}

static void note_slowest(u32 token, u64 start_tb, u64 tb)
{
	if (tb <= READ_ONCE(figures.slowest.least_tb))
		return;
	if (test_and_set_bit_lock(0, &figures.slowest_busy)) {
		hcall_rtas_lose(RTAS_LOST_SLOWEST);
		return;
	}
	if (tb > figures.slowest.least_tb)
		hcall_slowest_add(&figures.slowest, token, raw_smp_processor_id(), start_tb, tb);
	clear_bit_unlock(0, &figures.slowest_busy);
}

static bool is_retry(s32 status)
{
	return status == RTAS_BUSY ||
	       (status >= RTAS_EXTENDED_DELAY_MIN && status <= RTAS_EXTENDED_DELAY_MAX);
}

void hcall_rtas_end(const void *call, u32 token, s32 status)
{
	u64 now_tb = mftb(), start_tb = land(call);
	s64 tb = now_tb - start_tb;
	struct rtas_row *row;

	if (!READ_ONCE(is_running))
		return;
	if (!start_tb) {
		hcall_rtas_lose(RTAS_LOST_IN_FLIGHT);
		return;
	}

	row = find_row(token);
	atomic64_inc(&row->value[CALLS]);
	if (tb < 0) {
		hcall_rtas_lose(RTAS_LOST_CLOCK);
		return;
	}
	atomic64_add(tb, &row->value[TB]);
	if (!hcall_detail())
		return;

	raise_to(&row->value[MIN_TB], ~tb);
	raise_to(&row->value[MAX_TB], tb);
	atomic64_inc(&find_histogram(row)->calls[lp_histogram_bucket(tb)]);
	/* A positive status, such as event-scan's "no errors found", is an answer. */
	if (is_retry(status))
		atomic64_inc(&row->value[RETRIES]);
	else if (status < 0)
		atomic64_inc(&row->value[ERRORS]);
	atomic64_inc_return(&row->value[DETAILED_CALLS]);
	note_slowest(token, start_tb, tb);
}

/* Once stopped, no probe is writing, and the calls in flight are forgotten. */
void hcall_rtas_run(bool running)
{
	bool was_running = is_running;

	WRITE_ONCE(is_running, running);
	if (was_running && !running) {
		synchronize_rcu_expedited();
		memset(flights, 0, sizeof(flights));
	}
}

void hcall_rtas_clear(void)
{
	memset(&figures, 0, sizeof(figures));
	missed_before_reset = hcall_rtas_missed();
}

size_t hcall_rtas_bytes(void)
{
	return sizeof(figures) + sizeof(flights);
}

int hcall_show_rtas(struct seq_file *m)
{
	struct lp_sums sums = {};

	for (int i = 0; i <= RTAS_TOKENS; i++) {
		const struct rtas_row *row = &figures.rows[i];
		u128 *value;

		if (!atomic64_read_acquire(&row->value[CALLS]))
			continue;
		value = lp_sums_at(&sums, i == RTAS_TOKENS, atomic64_read(&row->key) - 1, 0, 0);
		/* Last written, first read: the extremes cover every detailed call. */
		for (int j = VALUES; j--;)
			value[j] = (u64)atomic64_read_acquire(&row->value[j]);
		value[MIN_TB] = ~(u64)value[MIN_TB];
	}

	for (const struct lp_sum *sum = lp_sums_first(&sums); sum; sum = lp_sums_next(sum)) {
		hcall_put_opcode(m, sum);
		hcall_put_name(m, sum->key[0] ? LP_OTHER : hcall_rtas_name(sum->key[1]),
			       sum->key[1]);
		for (int i = CALLS; i < VALUES; i++)
			lp_put_known(m, i < MIN_TB || i > RETRIES || sum->value[DETAILED_CALLS],
				     sum->value[i]);
		lp_end_row(m);
	}
	return lp_sums_free(&sums);
}

static void sum_histogram(struct lp_sums *sums, bool other, u64 token, unsigned int index)
{
	static_assert(sizeof(struct rtas_histogram) == sizeof(struct lp_histogram));
	hcall_sum_histogram(sums, other, token, 0, (const void *)&figures.histograms[index]);
}

void hcall_rtas_sum_latency(struct lp_sums *sums)
{
	for (int i = 0; i < RTAS_TOKENS; i++) {
		const struct rtas_row *row = &figures.rows[i];
		unsigned int index = atomic_read_acquire(&row->histogram) - 1;

		if (index < RTAS_HISTOGRAMS)
			sum_histogram(sums, false, atomic64_read(&row->key) - 1, index);
	}
	sum_histogram(sums, true, 0, RTAS_HISTOGRAMS);
}

const struct hcall_slowest *hcall_rtas_slowest(void)
{
	return &figures.slowest;
}

bool hcall_rtas_in_flight(unsigned int flight, struct hcall_record *record)
{
	const struct hcall_record *from = &flights[flight].record;
	/* Pairs with hcall_rtas_begin(). */
	u64 start_tb = smp_load_acquire(&from->start_tb);

	*record = *from;
	/* If the start is still the same, so was the rest. */
	smp_rmb();
	return start_tb && start_tb == READ_ONCE(from->start_tb);
}

void hcall_rtas_info(struct seq_file *m)
{
	u64 histograms = 0;

	for (int i = 0; i < LP_HISTOGRAM_BUCKETS; i++)
		histograms += atomic64_read(&figures.histograms[RTAS_HISTOGRAMS].calls[i]);

	lp_info_source(m, "source.rtas", hcall_rtas_why_not());
	lp_info_u64(m, "limit.rtas_tokens", RTAS_TOKENS);
	lp_info_u64(m, "limit.rtas_histograms", RTAS_HISTOGRAMS);
	lp_info_u64(m, "lost.rtas_in_flight", atomic64_read(&figures.lost[RTAS_LOST_IN_FLIGHT]));
	lp_info_u64(m, "lost.rtas_missed", atomic64_read(&figures.lost[RTAS_LOST_MISSED]) +
		    hcall_rtas_missed() - missed_before_reset);
	lp_info_u64(m, "lost.rtas_clock", atomic64_read(&figures.lost[RTAS_LOST_CLOCK]));
	lp_info_u64(m, "lost.rtas_slowest", atomic64_read(&figures.lost[RTAS_LOST_SLOWEST]));
	lp_info_u64(m, "lost.rtas_tokens", atomic64_read(&figures.rows[RTAS_TOKENS].value[CALLS]));
	lp_info_u64(m, "lost.rtas_histograms", histograms);
}
