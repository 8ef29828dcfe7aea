// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's worst waits, for SysRq: with no lock and no allocation.
 */
#include "lib/symbol.h"
#include "waits.h"

/* Like lp_address_name(), but for any context. */
static const char *name_now(char *text, size_t size, u64 address, bool offset)
{
	if (lp_retired_name(address))
		return lp_retired_name(address);
	if (!address)
		return "-";
	lp_symbol_format(text, size, address, offset);
	return text;
}

static void print_row(const char *state, const struct row *row)
{
	char site[128], lock[128];

	pr_crit("%-8s %10llu %12llu %12llu  %s %s at %s\n", state, row->figure[BLOCKS],
		lockprof_tb_to_us(row->figure[WAIT_TB]),
		lockprof_tb_to_us(row->figure[MAX_WAIT_TB]), type_word(row->key[KEY_FLAGS]),
		name_now(lock, sizeof(lock), row->key[KEY_LOCK], false),
		name_now(site, sizeof(site), row->key[KEY_SITE], true));
}

/* Print the rows of the scratch table that waited longest, and empty it. */
static void print_worst(struct table *table, const char *state)
{
	for (int i = 0; i < LOCKPROF_WORST; i++) {
		struct row *worst = table->rows;

		for (struct row *row = table->rows; row < table->rows + ROWS; row++)
			if (row->figure[WAIT_TB] > worst->figure[WAIT_TB])
				worst = row;
		if (!worst->figure[WAIT_TB])
			break;
		print_row(state, worst);
		worst->figure[WAIT_TB] = 0;
	}
	memset(table, 0, sizeof(*table));
}

/* The wait may end or be replaced while we look; at worst that mislabels a line. */
static void add_unfinished(struct table *scratch, const struct wait *wait)
{
	unsigned long site = READ_ONCE(wait->site);
	u64 start_tb = READ_ONCE(wait->start_tb);
	s64 wait_tb = mftb() - start_tb;

	if (site && wait_tb > 0)
		add_waits(scratch, site, wait->symbol, wait->flags, 1, wait_tb, wait_tb);
}

/* For SysRq, which runs under RCU, and on one CPU at a time. */
void lockprof_contention_print(void)
{
	/* Pairs with lockprof_contention_alloc(). */
	struct shared *shared = smp_load_acquire(&lockprof_waits_shared);
	struct table *scratch;
	unsigned int cpu;

	if (!shared)
		return;
	scratch = &shared->scratch;
	pr_crit("%-8s %10s %12s %12s  %s\n", "kernel", "blocks", "wait_us", "max_wait_us",
		"type, lock and site");

	for_each_cpu(cpu, &lockprof_waits_area.cpus) {
		const struct row *rows = waits_of(cpu)->table.rows;

		for (const struct row *row = rows; row < rows + ROWS; row++)
			if (lp_keyed_used(row->key))
				add_waits(scratch, row->key[KEY_SITE], row->key[KEY_LOCK],
					  row->key[KEY_FLAGS], row->figure[BLOCKS],
					  row->figure[WAIT_TB], row->figure[MAX_WAIT_TB]);
	}
	print_worst(scratch, "waited");

	/* On a machine that is stuck, the wait that matters has not ended. */
	for_each_cpu(cpu, &lockprof_waits_area.cpus)
		for (unsigned int i = 0; i < READ_ONCE(waits_of(cpu)->depth); i++)
			add_unfinished(scratch, &waits_of(cpu)->spins[i]);
	for (unsigned int i = 0; i < BIT(SLEEPER_BITS); i++)
		for (int way = 0; way < SLEEPER_WAYS; way++)
			if (READ_ONCE(shared->sleepers[i].tasks[way]))
				add_unfinished(scratch, &shared->sleepers[i].waits[way]);
	print_worst(scratch, "waiting");
}
