/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A source makes snapshots.  To add one, write its file and name it in list.h.
 */
#ifndef LPARPROF_SOURCE_H
#define LPARPROF_SOURCE_H

#include "model/snapshot.h"

#define DEVICE_TREE	"/proc/device-tree"
#define STATE_DIR	"/run/lparprof"

/**
 * struct reader - where one run of the command gets its snapshots, and what they must have
 * @source: the one that claimed @input
 * @input: the argument of --input, or NULL for this machine
 * @may_load: --load was given
 * @is_timed: the figures will be those of an interval, and not totals
 * @is_periodic: the command is run again and again, so facts may be some minutes old
 * @takes_torn: a snapshot may have @is_torn set; otherwise that ends the program
 * @needs_each_cpu: a large machine's recording must give rows by CPU, and may widen a span for it
 * @tables: for each module, a bit for each table to read
 * @recording: NULL unless @input is one; the rest is about it
 * @first_ns: where it begins
 * @last_ns: and ends
 * @from_ns: where the chosen span begins
 * @to_ns: and ends
 * @next_ns: where reader_next() goes on
 */
struct reader {
	const struct source *source;
	const char *input;
	bool may_load, is_timed, is_periodic, takes_torn, needs_each_cpu;
	u64 tables[MODULE_LIMIT];
	struct recording *recording;
	u64 first_ns, last_ns, from_ns, to_ns, next_ns;
};

/**
 * struct source - one kind of input
 * @claims: whether @input is of this kind; NULL in the last source, which takes all the rest
 * @take: returns a new snapshot, or ends the program with the reason
 * @is_fixed: every snapshot would be the same, so there can be no interval
 * @open: optional; runs once, when the source has claimed an input
 */
struct source {
	bool (*claims)(const char *input);
	struct snapshot *(*take)(const struct reader *reader);
	bool is_fixed;
	void (*open)(struct reader *reader);
};

#define SOURCE(name) name##_source
extern const struct source
#include "sources/list.h"
	*const sources[];

void reader_open(struct reader *reader, const char *input);

static inline struct snapshot *reader_take(const struct reader *reader)
{
	struct snapshot *snapshot = reader->source->take(reader);

	snapshot->input = reader->input;
	return snapshot;
}

/* Have the module's usual tables read, and those of @names, which are "on_request". */
static inline void need_tables(struct reader *reader, const struct module *module,
			       const char *names)
{
	for (size_t i = 0; module->tables[i].name; i++)
		if (!module->tables[i].on_request || has_word(names, module->tables[i].name))
			reader->tables[module - modules] |= 1ULL << i;
}

static inline void need_all_tables(struct reader *reader)
{
	memset(reader->tables, ~0, sizeof(reader->tables));
}

static inline bool is_needed(const struct reader *reader, const struct module *module,
			     const struct table_spec *spec)
{
	return reader->tables[module - modules] & 1ULL << (spec - module->tables);
}

/* folder.c */
const char *debugfs_within(struct pool *pool, const char *path);
bool read_table(struct pool *pool, struct capture *capture, const char *directory,
		const char *name);
struct capture *read_module(const struct reader *reader, struct snapshot *snapshot,
			    const struct module *module, const char *directory);

/* recording.c; reader_take() gives the whole span. */
bool reader_is_recording(const struct reader *reader);
void reader_span(struct reader *reader, u64 from_ns, u64 to_ns);
void reader_set_times(struct reader *reader, const char *from, const char *to);
struct snapshot *reader_next(struct reader *reader, u64 step_ns);

/* saved.c */
struct snapshot *snapshot_parse(const struct reader *reader, const char *text);
void snapshot_print(FILE *out, const struct snapshot *snapshot);

/* live.c */
bool module_is_loaded(const struct module *module);

/* devices.c; the last two give the texts of the tables "units" and "tokens". */
size_t first_cell(struct pool *pool, const char *path, uint32_t *cell);
char *describe_units(struct pool *pool);
char *describe_rtas_tokens(struct pool *pool);

/* system.c */
const char *debugfs_find(void);
const char *debugfs_root(void);
void system_describe(const struct reader *reader, struct snapshot *snapshot);
bool system_in_pid_namespace(void);
bool system_is_power(void);

#endif
