/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A snapshot is the tables of all modules at one moment, or the difference of
 * two such.  Views see nothing else, so they work the same on a live machine, on
 * an interval and on a file.
 */
#ifndef LPARPROF_SNAPSHOT_H
#define LPARPROF_SNAPSHOT_H

#include "model/table.h"

#define SNAPSHOT_FORMAT	1
#define MODULE_LIMIT	8
#define MODULE_TABLES	40

struct capture;

/**
 * struct module - a kernel module, as far as the command must know it
 * @name: as for modprobe
 * @directory: where its tables are, under debugfs
 * @tables: all but "info", ended by an empty one; the first is the main table
 * @subtract: optional; correct the tables of @change, where subtracting row by row
 *	is not right.  Not called if the module was reset in between
 */
struct module {
	const char *name;
	const char *directory;
	const struct table_spec *tables;
	void (*subtract)(struct pool *pool, struct capture *change, const struct capture *after,
			 const struct capture *before);
};

/* One module's part of a snapshot.  @tables go with module->tables, and may be NULL. */
struct capture {
	const struct module *module;
	struct table *info;
	double tb_hz;		/* from @info; to_ns() is called too often to look it up */
	struct table *tables[MODULE_TABLES];
	bool is_broken;		/* it is a sum of intervals with a reset or a gap among them */
};

struct fact {
	const char *key;
	const char *value;
};

struct snapshot {
	struct pool pool;
	const char *input;	/* the path that it was read from; NULL for this machine */
	bool is_interval;
	u64 time_ns;		/* when it was taken, since 1970; 0 if not known */
	u64 start_ns;		/* where its span of a recording begins; otherwise 0 */
	u64 gap_ns;		/* how much of that span is not on record */
	bool is_gap;		/* none of it is, so there are no captures */
	bool is_torn;		/* a module is missing because resets outran its reading */
	bool is_step;		/* it is one of a series through a recording */
	const char *command;	/* the one that its interval lasted for; "" if timed; or NULL */
	struct fact *facts;
	size_t fact_count;
	const char **notes;	/* what every view of it has to say */
	size_t note_count;
	struct capture captures[MODULE_LIMIT + 1];	/* ended by an empty one */
	size_t capture_count;
};

extern const struct table_spec info_spec;

/* modules.c; the list ends with an empty one. */
extern const struct module modules[];

#define HCALL_INST	(&modules[0])
#define LOCKPROF	(&modules[1])
#define PERFMON		(&modules[2])

#define for_each_module(each)	for (const struct module *(each) = modules; (each)->name; (each)++)
#define for_each_capture(each, snapshot) \
	for (const struct capture *(each) = (snapshot)->captures; (each)->module; (each)++)

/* snapshot.c */
struct snapshot *snapshot_new(void);
void snapshot_free(struct snapshot *snapshot);
__printf(2, 3) void snapshot_note(struct snapshot *snapshot, const char *format, ...);
void snapshot_add_fact(struct snapshot *snapshot, const char *key, const char *value);
const char *snapshot_fact(const struct snapshot *snapshot, const char *key);
struct capture *snapshot_add(struct snapshot *snapshot, const struct module *module);
const struct capture *snapshot_capture(const struct snapshot *snapshot,
				       const struct module *module);
const struct capture *need_capture(const struct snapshot *snapshot, const struct module *module);
struct snapshot *snapshot_subtract(const struct snapshot *after, const struct snapshot *before);

bool capture_parse(struct pool *pool, struct capture *capture, const char *name, char *text);
void capture_replace(struct capture *capture, struct table *table);
bool capture_continues(const struct capture *after, const struct capture *before);
struct table *optional_table(const struct capture *capture, const char *name);
const struct table *capture_table(const struct capture *capture, const char *name);

/* A key of "info": a number, text, or unknown. */
struct value info(const struct capture *capture, const char *key);
bool info_is_sum(const char *key);

/* Timebase ticks in nanoseconds, and the time that the figures cover. */
struct value to_ns(const struct capture *capture, struct value tb);
struct value elapsed_ns(const struct capture *capture);

static inline struct value snapshot_time(const struct snapshot *snapshot)
{
	return snapshot->time_ns ? number(snapshot->time_ns) : unknown();
}

static inline struct value per_second(struct value count, struct value ns)
{
	return real(as_real(count) * NSEC_PER_SEC / as_real(ns));
}

/* json.c: the parts that a snapshot file and the output of --json have in common. */
bool parse_time(const char *text, u64 *ns);
char *format_utc(char *text, u64 ns);
void print_json_string(FILE *out, const char *ascii_or_utf8);
void print_json_time(FILE *out, const struct snapshot *snapshot);
void print_json_texts(FILE *out, const char *const *texts, size_t count);
void print_json_facts(FILE *out, const struct snapshot *snapshot);

#endif
