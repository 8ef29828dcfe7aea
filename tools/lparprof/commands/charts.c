// SPDX-License-Identifier: GPL-2.0-only
/*
 * The charts of --html: which there are, and reading them from a recording.  Lines come from
 * the sheets that the views make of each recorded interval, so they agree with --json.
 */
#include "commands/document.h"
#include "model/hcall.h"

#define LATENCY_ROWS	64
#define TOTAL		"all"

enum { PARTITION, MACHINE, HCALLS, RTAS, STALLS, LOCKS, KERNEL_LOCKS, EVENTS, EXCERPTS };

static const struct excerpt excerpts[EXCERPTS] = {
	[PARTITION] = { "partition" },
	[MACHINE] = { "cpus", "report", "cpus calls" },
	[HCALLS] = { "hcalls" },
	[RTAS] = { "rtas" },
	[STALLS] = { "stalls" },
	[LOCKS] = { "locks" },
	[KERNEL_LOCKS] = { "locks", "kernel", "contention" },
	[EVENTS] = { "events" },
};

/**
 * struct chart - a track, and where its values are
 * @track: its kind.  TRACK_LINES has a line for each of @columns, in the sheet's first row.
 *	TRACK_RANKED and TRACK_STALLS have one for each value of @key
 * @excerpt: the view whose first sheet has them; heat maps are read from the tables
 * @columns: keys of that sheet; for TRACK_LINES, each is followed by the line's name
 * @key: the column that names a row; for TRACK_LATENCY, the kind of call
 * @needs: rows count only if this column is known; may be NULL
 */
struct chart {
	struct track_spec track;
	int excerpt;
	const char *columns, *key, *needs;
};

#define TIME_RANKED	COLUMN_NS, TRACK_RANKED, .is_per_second = true

static const struct chart charts[] = {
	{ { "Stalls", "each call, wait or preemption that took long", COLUMN_NS, TRACK_STALLS },
	  STALLS, "duration_ns", "kind" },
	{ { "CPU time", "of the time that CPUs were online", COLUMN_SHARE },
	  MACHINE, "hcall_share hypervisor steal_share stolen" },
	{ { "Processors", "physical processors used, beside the entitlement", COLUMN_REAL },
	  PARTITION, "physc used entitled entitled" },
	{ { "Idle in the pool", "physical processors", COLUMN_REAL, .is_floor = true },
	  PARTITION, "pool_idle idle" },
	{ { "Ready but not run", "what virtual CPUs waited for", COLUMN_SHARE },
	  PARTITION, "entitlement_wait_share entitlement processor_wait_share processor" },
	/* A call that waits for a migration or runs a guest has no share. */
	{ { "Time in hcalls", "summed over all CPUs", TIME_RANKED },
	  HCALLS, "total_ns", "name", "share" },
	{ { "Hcalls", "calls in a second", COLUMN_RATE, TRACK_RANKED }, HCALLS, "calls", "name" },
	{ { "Hcall latency", "calls in a second, by how long they took", COLUMN_RATE,
	    TRACK_LATENCY }, .key = "hcall" },
	{ { "Failed hcalls", "errors in a second", COLUMN_RATE, TRACK_RANKED },
	  HCALLS, "errors", "name" },
	{ { "Retried hcalls", "calls in a second that were told to come again", COLUMN_RATE,
	    TRACK_RANKED }, HCALLS, "retries", "name" },
	{ { "Time in firmware", "RTAS calls", TIME_RANKED }, RTAS, "total_ns", "name" },
	{ { "Waits on kernel locks", "by the code that waited", TIME_RANKED },
	  KERNEL_LOCKS, "wait_ns", "site" },
	{ { "Waits on named locks", "summed over all waiters", TIME_RANKED },
	  LOCKS, "wait_ns", "name" },
	{ { "PMU events", "events in a second", COLUMN_RATE, TRACK_RANKED, .has_no_total = true },
	  EVENTS, "count", "event" },
	{ { "Hypervisor time by CPU", "of each CPU's time", COLUMN_SHARE, TRACK_CPUS },
	  .columns = "hcall_tb" },
	{ { "Stolen time by CPU", "of each CPU's time", COLUMN_SHARE, TRACK_CPUS },
	  .columns = "steal_tb" },
};

static void put_lines(struct timeline *timeline, struct track *track, const struct chart *chart,
		      const struct sheet *sheet)
{
	const char *words = chart->columns;
	char key[WORD_SIZE], name[WORD_SIZE];

	while (sheet->rows && next_word(&words, key) && next_word(&words, name))
		series_put(track, track_series(timeline, track, name),
			   as_real(sheet_find(sheet, 0, key)));
}

/* A name without a row counted nothing, but only if the module could see. */
static void put_rows(struct timeline *timeline, struct track *track, const struct chart *chart,
		     const struct sheet *sheet)
{
	bool is_ranked = chart->track.style == TRACK_RANKED;
	double seconds = is_ranked ? as_real(sheet->elapsed_ns) / NSEC_PER_SEC : 1;
	struct series *total = NULL;
	bool is_seen = !sheet->rows && !sheet->is_blind && seconds > 0;

	if (!chart->track.has_no_total)
		total = track_series(timeline, track, TOTAL);
	for (size_t row = 0; row < sheet->rows; row++) {
		double value = as_real(sheet_find(sheet, row, chart->columns)) / seconds;
		const char *name = as_text(sheet_find(sheet, row, chart->key));

		is_seen |= isfinite(value);
		if ((total && !(value > 0)) ||
		    (chart->needs && !is_known(sheet_find(sheet, row, chart->needs))))
			continue;
		series_put(track, total, value);
		/* Something may be called as the total is, and its escaped name is not. */
		series_put(track,
			   track_series(timeline, track, strcmp(name, TOTAL) ? name : "\\141ll"),
			   value);
	}
	if (is_seen && total)
		series_put(track, track->base, 0);
}

/* A row for each power of two of timebase ticks, as no bucket straddles one. */
static void put_latency(struct timeline *timeline, struct track *track, const struct chart *chart,
			const struct capture *capture)
{
	double calls[LATENCY_ROWS] = {};
	char name[WORD_SIZE];

	if (!capture || !optional_table(capture, "latency") || !(as_real(elapsed_ns(capture)) > 0))
		return;
	for_each_of(row, find_rows(optional_table(capture, "latency"), string(chart->key)))
		if (is_overhead(capture, row))
			calls[ilogb(fmin(fmax(as_real(get(row, "from_tb")), 1), 0x1p63))] +=
				as_real(get(row, "calls"));
	for (int row = 0; row < LATENCY_ROWS; row++) {
		if (!(calls[row] > 0))
			continue;
		snprintf(name, sizeof(name), "%.6g", as_real(to_ns(capture, real(ldexp(1, row)))));
		series_put(track, track_series(timeline, track, name),
			   as_real(per_second(real(calls[row]), elapsed_ns(capture))));
	}
	if (as_real(info(capture, "detail")) > 0)
		series_put(track, track->base, 0);
}

static void add_step(struct timeline *timeline, const struct snapshot *step)
{
	struct track *track = timeline->tracks;
	struct page pages[EXCERPTS];

	for (int i = 0; i < EXCERPTS; i++) {
		page_init(&pages[i], excerpts[i].view, step);
		excerpt_build(&excerpts[i], &pages[i]);
	}
	for (const struct chart *chart = charts; track; chart++, track = track->next) {
		const struct sheet *sheet = page_main_sheet(&pages[chart->excerpt]) ?:
					    pages[chart->excerpt].sheets;

		if (chart->track.style == TRACK_LATENCY)
			put_latency(timeline, track, chart, snapshot_capture(step, HCALL_INST));
		else if (sheet && chart->track.style == TRACK_LINES)
			put_lines(timeline, track, chart, sheet);
		else if (sheet && chart->track.style != TRACK_CPUS)
			put_rows(timeline, track, chart, sheet);
	}
	for (int i = 0; i < EXCERPTS; i++)
		page_free(&pages[i]);
	timeline_end_step(timeline, (struct period) { step->start_ns, step->time_ns });
}

static void add_cpus(struct timeline *timeline, const struct snapshot *step)
{
	struct period period = { step->start_ns, step->time_ns };
	struct track *track = timeline->tracks;
	char name[DECIMAL_SIZE];

	for (const struct chart *chart = charts; track; chart++, track = track->next) {
		if (chart->track.style != TRACK_CPUS)
			continue;
		for_each_row(row, cpus_of(step)) {
			struct value share = ratio(get(row, chart->columns), get(row, "online_tb"));

			if (!is_number(get(row, "cpu")) || !is_known(share))
				continue;
			put_decimal(name, get(row, "cpu").number, 0);
			series_fill(timeline, track, track_series(timeline, track, name), period,
				    share.real);
		}
	}
}

/* A copy of @reader that reads no table but "cpus", with a row for each. */
static struct reader cpu_reader(const struct reader *reader, struct period period)
{
	struct reader copy = *reader;

	memset(copy.tables, 0, sizeof(copy.tables));
	for (size_t i = 0; HCALL_INST->tables[i].name; i++)
		if (!strcmp(HCALL_INST->tables[i].name, "cpus"))
			copy.tables[HCALL_INST - modules] = 1ULL << i;
	copy.needs_each_cpu = true;
	reader_span(&copy, period.from_ns, period.to_ns);
	return copy;
}

static size_t count_cpus(const struct reader *reader, struct period period)
{
	struct reader copy = cpu_reader(reader, period);
	struct snapshot *all = reader_next(&copy, period.to_ns - period.from_ns);
	size_t count = all && cpus_of(all) ? cpus_of(all)->rows : 0;

	snapshot_free(all);
	return count;
}

/* Rows by CPU take a pass of their own, as a large machine has them for longer intervals. */
void charts_read(struct timeline *timeline, const struct reader *reader, struct period period)
{
	size_t cpus = count_cpus(reader, period);
	struct reader steps = *reader;
	struct snapshot *step;

	for (const struct chart *chart = charts; chart < charts + ARRAY_SIZE(charts); chart++)
		timeline_add_track(timeline, &chart->track,
				   chart->track.style == TRACK_CPUS ? cpus : 1);
	memset(steps.tables, 0, sizeof(steps.tables));
	for_each_module(module)
		need_tables(&steps, module, NULL);
	steps.needs_each_cpu = false;
	reader_span(&steps, period.from_ns, period.to_ns);
	for (; (step = reader_next(&steps, 0)); snapshot_free(step))
		if (!step->is_gap)
			add_step(timeline, step);
	steps = cpu_reader(reader, period);
	for (; (step = reader_next(&steps, 0)); snapshot_free(step))
		if (cpus_of(step))
			add_cpus(timeline, step);
}
