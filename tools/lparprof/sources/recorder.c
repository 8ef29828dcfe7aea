// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writing a recording: which frames a run of readings becomes, and what each leaves out.
 */
#include "base/text.h"
#include "base/when.h"
#include "model/hcall.h"
#include "sources/recorder.h"

/* A block ends at a multiple of this, so a day is read from 288 summaries. */
#define BLOCK_NS	(300 * NSEC_PER_SEC)
#define BLOCK_INTERVALS	1000

/* After a damaged frame, the other copy of a key still serves the rest of its block. */
#define KEY_COPIES	2

/* With more CPUs than these, intervals lack the tables by CPU, and sum the CPUs' own rows. */
#define FEW_CPUS	8
#define MANY_CPUS	48
#define SPIKE_SHARE	0.2

/* What rows by CPU may take: 9 MB a day with 64 CPUs, and 78 MB with 2,048. */
#define SPARE_BYTES_PER_S(cpus)	(80 + 0.4 * (cpus))
#define SPARE_LIMIT_S		3600
#define CPU_ROW_BYTES		25

#define SYNC_NS		(55 * NSEC_PER_SEC)
#define CLOCK_STEP_NS	NSEC_PER_SEC

static size_t count_cpus(const struct snapshot *snapshot)
{
	size_t most = 0;

	for_each_capture(capture, snapshot)
		for (size_t i = 0; i < MODULE_TABLES; i++)
			if (table_is_by_cpu(capture->tables[i]))
				most = MAX(most, capture->tables[i]->rows);
	return most;
}

static bool is_due(const struct recorder *recorder, u64 now_ns)
{
	struct pool pool = {};
	u64 start_ns = recorder->block.frame.start_ns ?: recorder->last->time_ns;
	bool is_new_day = strcmp(format_when(&pool, "%F", start_ns),
				 format_when(&pool, "%F", now_ns));

	pool_free(&pool);
	return is_new_day || now_ns >= recorder->block.due_ns ||
	       recorder->block.intervals + 1 >= BLOCK_INTERVALS;
}

/* The larger tables by CPU are slow to read, so only the end of a block asks for them. */
void recorder_choose_tables(struct recorder *recorder, struct reader *reader, u64 now_ns,
			    bool is_last)
{
	recorder->ends_block = is_last || !recorder->last || is_due(recorder, now_ns);
	need_all_tables(reader);
	if (!recorder->block.is_large || recorder->ends_block)
		return;
	for_each_module(module)
		for (size_t i = 0; module->tables[i].name; i++)
			if (is_large_by_cpu(&module->tables[i]))
				reader->tables[module - modules] &= ~(1ULL << i);
}

/* Returns the bytes written, or 0 and a failure(). */
static size_t write_frame(struct recorder *recorder, struct frame frame, const struct snapshot *key,
			  const struct snapshot *snapshot)
{
	struct pool pool = {};
	const char *text = line_over_key(&pool, key, snapshot, frame.kind);
	const void *data;
	size_t size;

	if (frame.has_key)
		text = pool_printf(&pool, "%s%s", key_line(&pool, key), text);
	data = frame_pack(&pool, &frame, text, &size);
	if (strlen(text) > FRAME_LIMIT)
		size = fail("an interval has more than the limit of %zu MiB", FRAME_LIMIT >> 20);
	else if (!store_append(&recorder->store, recorder->block.frame.start_ns, data, size))
		size = 0;
	pool_free(&pool);
	return size;
}

/* Keeps either the larger tables by CPU, or all others.  Returns whether there were any. */
static bool keep_tables(struct snapshot *snapshot, bool by_cpu)
{
	bool any = false;

	for (struct capture *capture = snapshot->captures; capture->module; capture++) {
		for (size_t i = 0; capture->module->tables[i].name; i++) {
			any |= is_large_by_cpu(&capture->module->tables[i]);
			if (is_large_by_cpu(&capture->module->tables[i]) != by_cpu)
				capture->tables[i] = NULL;
		}
	}
	return any;
}

/* Whether one difference covers as much time as the sum of the intervals: no reset came between. */
static bool covers_the_same(const struct snapshot *difference, const struct snapshot *summary)
{
	for_each_capture(capture, summary) {
		const struct capture *same = snapshot_capture(difference, capture->module);
		bool matters = false;

		for (const struct table_spec *spec = capture->module->tables; spec->name; spec++)
			matters |= is_large_by_cpu(spec);
		if (matters && (!same || value_compare(info(same, "elapsed_tb"),
						       info(capture, "elapsed_tb"))))
			return false;
	}
	return true;
}

static void write_summary(struct recorder *recorder, const struct snapshot *summary,
			  const struct snapshot *reading)
{
	struct frame frame = recorder->block.frame;
	struct snapshot *key = key_of(summary), *by_cpu;
	size_t size;

	frame.kind = FRAME_SUMMARY;
	frame.has_key = true;
	size = write_frame(recorder, frame, key, summary);
	if (count_cpus(summary) > MANY_CPUS)
		recorder->spare_bytes -= size;
	if (frame.lacks && reading && recorder->block.base) {
		by_cpu = snapshot_subtract(reading, recorder->block.base);
		by_cpu->start_ns = frame.start_ns;
		by_cpu->note_count = 0;
		frame.kind = FRAME_BY_CPU;
		frame.has_key = false;
		keep_tables(by_cpu, true);
		if (covers_the_same(by_cpu, summary))
			recorder->spare_bytes -= write_frame(recorder, frame, key, by_cpu);
		snapshot_free(by_cpu);
	}
	snapshot_free(key);
}

/*
 * Ends the block, and starts the next.  @reading is the one between them, or NULL if that
 * lacks tables, and @latest is the newest.  A summary that cannot be written is no loss.
 */
static void next_block(struct recorder *recorder, const struct snapshot *reading,
		       const struct snapshot *latest)
{
	struct block *block = &recorder->block;
	struct snapshot *summary = sum_finish(&block->sum);
	size_t cpus = count_cpus(latest);
	u64 now_ns = latest->time_ns;

	if (summary)
		write_summary(recorder, summary, reading);
	snapshot_free(summary);
	snapshot_free(block->base);
	snapshot_free(recorder->key);
	recorder->key = NULL;
	*block = (struct block) { .is_large = cpus > FEW_CPUS };
	if (!block->is_large || reading) {
		/* A block that was costly is followed by a longer one. */
		now_ns += fmax(-recorder->spare_bytes / SPARE_BYTES_PER_S(cpus), 0) * NSEC_PER_SEC;
		block->due_ns = now_ns - now_ns % BLOCK_NS + BLOCK_NS;
	}
	if (block->is_large && reading)
		block->base = snapshot_join(NULL, reading);
}

/* Returns the time of day that goes with @start_tb, if it is @now when the timebase is "now_tb". */
static struct value time_at(const struct capture *capture, struct value start_tb, struct value now)
{
	double ago_tb = (double)((__int128)whole(info(capture, "now_tb")) -
				 (__int128)whole(start_tb));
	double ago_ns = as_real(to_ns(capture, real(ago_tb)));

	if (!is_number(start_tb) || !is_number(now) || !(fabs(ago_ns) < as_real(now)))
		return unknown();
	return number(now.number - llround(ago_ns));
}

/* The timebase means nothing after a reboot, so a record takes its times along. */
static struct table *with_time(struct pool *pool, const struct capture *capture,
			       const struct table *table, const char *column, struct value now)
{
	size_t width = table->header->width;
	struct table_header *header;
	struct table *wider;

	if (column_index(table->header, column) < width || width == TABLE_COLUMNS)
		return table_copy(pool, table);
	header = memcpy(pool_alloc(pool, 1, sizeof(*header)), table->header, sizeof(*header));
	header->roles[width] = ROLE_LABEL;
	header->names[header->width++] = column;
	wider = memcpy(pool_alloc(pool, 1, sizeof(*wider)), table, sizeof(*wider));
	wider->header = header;
	wider->cells = pool_alloc(pool, table->rows, header->width * sizeof(*wider->cells));
	for (size_t row = 0; row < table->rows; row++) {
		struct rows old = { table->header, table->cells + row * width };

		memcpy(wider->cells + row * header->width, old.cells, width * sizeof(*old.cells));
		wider->cells[row * header->width + width] =
			cell_of(pool, time_at(capture, get(old, "start_tb"), now));
	}
	return wider;
}

/* Returns whether the interval has a stall. */
static bool date_records(struct snapshot *interval)
{
	struct pool *pool = &interval->pool;
	bool has_stall = false;

	for (struct capture *capture = interval->captures; capture->module; capture++) {
		for (size_t i = 0; i < MODULE_TABLES; i++) {
			struct table *table = capture->tables[i];

			if (!table || table->header->spec->kind != TABLE_RECORDS)
				continue;
			has_stall |= table->rows && !strcmp(table->header->spec->name, "stalls");
			table = with_time(pool, capture, table, "start_ns",
					  snapshot_time(interval));
			capture->tables[i] = with_time(pool, capture, table, "log_ns",
						       info(capture, "now_log_ns"));
		}
	}
	return has_stall;
}

/* Notes will be read among those of other times, so each says when. */
static void date_notes(struct snapshot *interval, const struct recorder *recorder, s64 stepped_ns)
{
	struct pool *pool = &interval->pool;

	for (size_t i = 0; i < interval->fact_count; i++) {
		const char *before = snapshot_fact(recorder->last, interval->facts[i].key);

		if (before && strcmp(before, interval->facts[i].value))
			snapshot_note(interval, "%s changed from %s to %s", interval->facts[i].key,
				      before, interval->facts[i].value);
	}
	if (stepped_ns)
		snapshot_note(interval, "the clock was stepped by %+.1f s", stepped_ns / 1e9);
	if (recorder->unwritten)
		snapshot_note(interval, "recording went on after this had stopped it: %s",
			      recorder->unwritten);
	for (size_t i = 0; i < interval->note_count; i++)
		interval->notes[i] = pool_printf(pool, "by %s, %s",
						 format_when(pool, "%F %T", interval->time_ns),
						 interval->notes[i]);
}

static void fold_cpus(struct snapshot *interval)
{
	for (struct capture *capture = interval->captures; capture->module; capture++)
		for (size_t i = 0; i < MODULE_TABLES; i++)
			if (table_is_by_cpu(capture->tables[i]))
				capture->tables[i] = table_fold(&interval->pool,
								capture->tables[i]);
}

/* Whether some CPU has suddenly lost much more time, which the sum of all would hide. */
static bool has_spike(struct recorder *recorder, const struct snapshot *interval)
{
	const struct table *cpus = cpus_of(interval);
	double before = recorder->worst_share;

	if (!cpus)
		return false;
	recorder->worst_share = 0;
	for_each_row(row, cpus) {
		double tb = fmax(as_real(get(row, "steal_tb")), as_real(get(row, "hcall_tb")));

		recorder->worst_share = fmax(recorder->worst_share,
					     tb / as_real(get(row, "online_tb")));
	}
	return recorder->worst_share >= before + SPIKE_SHARE;
}

static bool write_interval(struct recorder *recorder, struct snapshot *interval)
{
	struct frame *block = &recorder->block.frame, frame;
	bool has_stall = date_records(interval);
	size_t cpus = count_cpus(interval);
	bool stands_out = cpus > MANY_CPUS && (has_spike(recorder, interval) || has_stall);
	double rate = SPARE_BYTES_PER_S(cpus);
	struct snapshot *brief;
	bool is_written;

	recorder->spare_bytes += rate * (interval->time_ns - interval->start_ns) / NSEC_PER_SEC;
	recorder->spare_bytes = fmin(recorder->spare_bytes, rate * SPARE_LIMIT_S);
	if (!block->block)
		*block = (struct frame) { .start_ns = interval->start_ns,
					 .block = interval->start_ns };
	if (recorder->block.is_large && keep_tables(interval, false))
		block->lacks = LACKS_BY_CPU;
	if (!recorder->key || !key_fits(recorder->key, interval)) {
		snapshot_free(recorder->key);
		recorder->key = key_of(interval);
		recorder->key_id = interval->start_ns;
		recorder->key_copies = 0;
	}
	frame = (struct frame) {
		FRAME_INTERVAL, recorder->key_copies++ < KEY_COPIES, block->lacks, 0,
		interval->start_ns, interval->time_ns, block->block, recorder->key_id,
	};
	brief = snapshot_join(NULL, interval);
	if (stands_out && recorder->spare_bytes > -rate * SPARE_LIMIT_S / 4) {
		recorder->spare_bytes -= cpus * CPU_ROW_BYTES;
	} else if (cpus > MANY_CPUS) {
		fold_cpus(brief);
		frame.lacks |= LACKS_CPUS;
	}
	is_written = write_frame(recorder, frame, recorder->key, brief);
	snapshot_free(brief);
	if (is_written) {
		sum_add(&recorder->block.sum, interval);
		recorder->block.intervals++;
		block->end_ns = interval->time_ns;
	}
	return is_written;
}

/* The failure() is said once, and stays until an interval has carried it into the recording. */
static void note_failure(struct recorder *recorder, bool is_written)
{
	if (!is_written && !recorder->unwritten) {
		recorder->unwritten = must(strdup(failure()));
		warn("%s; intervals are lost until that ends", failure());
	} else if (is_written && recorder->unwritten) {
		free(recorder->unwritten);
		recorder->unwritten = NULL;
		warn("recording again");
	}
}

static bool add_interval(struct recorder *recorder, const struct snapshot *reading, u64 length_ns)
{
	const struct snapshot *last = recorder->last;
	s64 stepped_ns = reading->time_ns - last->time_ns - length_ns;
	struct snapshot *interval;
	bool is_written;

	if ((u64)llabs(stepped_ns) < CLOCK_STEP_NS && reading->time_ns >= last->time_ns)
		stepped_ns = 0;
	/* A summary covers unbroken time, and the CPUs show only once hcall_inst is loaded. */
	if (stepped_ns || (!recorder->block.is_large && count_cpus(reading) > FEW_CPUS))
		next_block(recorder, recorder->block.is_large ? NULL : last, reading);
	interval = snapshot_subtract(reading, last);
	interval->start_ns = last->time_ns + stepped_ns;
	interval->start_ns -= interval->start_ns % NSEC_PER_MSEC;
	date_notes(interval, recorder, stepped_ns);
	is_written = write_interval(recorder, interval);
	note_failure(recorder, is_written);
	snapshot_free(interval);
	return is_written;
}

/* Records what happened since the last reading.  The recorder frees @reading. */
void recorder_add(struct recorder *recorder, struct snapshot *reading, u64 steady_ns)
{
	u64 length_ns = steady_ns - recorder->last_steady_ns;
	char field[TEXT_SIZE];

	/* The lines have milliseconds, and the marks must agree with them. */
	reading->time_ns -= reading->time_ns % NSEC_PER_MSEC;
	snapshot_add_fact(reading, "time_zone", zone_name(&reading->pool));
	snapshot_add_fact(reading, "time_zone_rule", text_escape(field, zone_rule(&reading->pool)));
	if (recorder->last && !add_interval(recorder, reading, length_ns))
		next_block(recorder, NULL, reading);
	else if (recorder->ends_block)
		next_block(recorder, reading, reading);

	/* Waiting for one more interval might be too long. */
	if (recorder->last && steady_ns + length_ns - recorder->synced_ns > SYNC_NS) {
		recorder->synced_ns = steady_ns;
		if (!store_sync(&recorder->store))
			note_failure(recorder, false);
	}
	snapshot_free(recorder->last);
	recorder->last = reading;
	recorder->last_steady_ns = steady_ns;
}

/* Returns whether the last interval was written. */
bool recorder_close(struct recorder *recorder)
{
	bool is_written = !recorder->unwritten;

	snapshot_free(sum_finish(&recorder->block.sum));
	snapshot_free(recorder->block.base);
	snapshot_free(recorder->key);
	snapshot_free(recorder->last);
	free(recorder->unwritten);
	store_close(&recorder->store);
	return is_written;
}
