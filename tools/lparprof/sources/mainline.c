// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cpuN files of a kernel with CONFIG_HCALL_STATS, as tables of hcall_inst.
 */
#include <dirent.h>
#include <errno.h>

#include "base/file.h"
#include "model/hcall.h"
#include "sources/source.h"

/* The timebase of every POWER processor that runs LPARs. */
#define TB_HZ	512000000

static const struct table_spec file_spec = { .keys = "opcode", .sums = "calls tb purr" };

/* The files have no header, and no PURR on a CPU without one. */
static const char *header_for(const char *text)
{
	size_t fields = 0;

	text += strspn(text, " \t\r\n");
	for (; *text && !strchr("\r\n", *text); fields++) {
		text += strcspn(text, " \t\r\n");
		text += strspn(text, " \t");
	}
	return fields == 3 ? "opcode calls tb" : "opcode calls tb purr";
}

static void copy_cpu(FILE *percpu, const char *directory, const char *name, u64 cpu)
{
	struct pool pool = {};
	const char *path = pool_printf(&pool, "%s/%s", directory, name);
	char *text = file_read_text(&pool, path);
	const struct capture none = { HCALL_INST };
	const struct table *table;
	char start[DECIMAL_SIZE];

	if (!text)
		file_die(path);
	table = table_parse(&pool, &file_spec, pool_printf(&pool, "%s", header_for(text)), text);
	if (!table)
		die(EX_DATAERR, "%s: %s", path, failure());
	stpcpy(put_decimal(start, cpu, 0), " ");
	for_each_row(row, table) {
		fputs(start, percpu);
		fputs(table_line(row.header, row.cells), percpu);
		fputs(row.header->width == 3 ? " - " : " ", percpu);
		fputs(as_text(hcall_name(&pool, &none, get(row, "opcode"))), percpu);
		putc('\n', percpu);
	}
	pool_free(&pool);
}

/* "calls" is "percpu" summed by opcode, under another name. */
static void add_totals(struct pool *pool, struct capture *capture)
{
	struct table *calls = table_group(pool, capture_table(capture, "percpu"), "opcode");
	struct table_header *header = pool_alloc(pool, 1, sizeof(*header));

	*header = *calls->header;
	header->spec = HCALL_INST->tables;
	calls->header = header;
	capture_replace(capture, calls);
}

static void add_cpus(struct pool *pool, struct capture *capture)
{
	const struct table *percpu = capture_table(capture, "percpu");
	char *text, tb[DECIMAL_SIZE];
	size_t size;
	FILE *cpus = must(open_memstream(&text, &size));

	fputs("cpu hcall_tb\n", cpus);
	for_each_row(row, table_group(pool, percpu, "cpu")) {
		put_value(tb, overhead_tb(find_rows(percpu, get(row, "cpu"))));
		fprintf(cpus, "%llu %s\n", get(row, "cpu").number, tb);
	}
	capture_parse(pool, capture, "cpus", pool_adopt(pool, fclose(cpus) ? NULL : text));
}

/* The files do not say since when they count, but the length of an interval is known. */
static void add_info(struct pool *pool, struct capture *capture, bool is_timed)
{
	char *text = pool_printf(pool, "key value\nformat 1\ntb_hz %d\ndetail 0\n", TB_HZ);

	if (is_timed)
		text = pool_printf(pool, "%selapsed_tb %.0f\n", text,
				   (double)clock_ns(CLOCK_MONOTONIC) * TB_HZ / NSEC_PER_SEC);
	capture_parse(pool, capture, "info", text);
}

/* Returns false if @directory has no such files. */
static bool read_cpus(struct snapshot *snapshot, const char *directory, bool is_timed)
{
	struct capture *capture;
	struct dirent **entries;
	size_t size, found = 0;
	FILE *percpu;
	char *text;
	u64 cpu;
	/* In the order of the CPUs, the rows need no sorting. */
	int count = scandir(directory, &entries, NULL, versionsort);

	if (count < 0 && errno == EACCES)
		file_die(directory);
	if (count < 0)
		return false;
	percpu = must(open_memstream(&text, &size));
	fputs("cpu opcode calls tb purr name\n", percpu);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (starts_with(name, "cpu") && parse_u64(name + 3, 10, &cpu)) {
			copy_cpu(percpu, directory, name, cpu);
			found++;
		}
		free(entries[i]);
	}
	free(entries);
	text = must(fclose(percpu) ? NULL : text);
	if (!found) {
		free(text);
		return false;
	}

	capture = snapshot_add(snapshot, HCALL_INST);
	add_info(&snapshot->pool, capture, is_timed);
	capture_parse(&snapshot->pool, capture, "percpu", text);
	free(text);
	if (!capture_table(capture, "percpu")->rows && !is_timed)
		die(EX_DATAERR, "%s: every cpuN file is empty; " EMPTY_COPY, directory);
	add_totals(&snapshot->pool, capture);
	add_cpus(&snapshot->pool, capture);
	snapshot_note(snapshot,
		      "cpuN files have only counts and sums; a timebase of 512 MHz is assumed");
	return true;
}

static struct snapshot *take(const struct reader *reader)
{
	struct snapshot *snapshot = snapshot_new();
	const char *below = pool_printf(&snapshot->pool, "%s/hcall_inst",
					debugfs_within(&snapshot->pool, reader->input));

	if (!read_cpus(snapshot, reader->input, reader->is_timed) &&
	    !read_cpus(snapshot, below, reader->is_timed))
		die(EX_NOINPUT, "%s has no cpuN files, and no module's tables with their 'info'",
		    reader->input);
	return snapshot;
}

const struct source mainline_source = { file_is_directory, take };
