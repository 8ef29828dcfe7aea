/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the views of hcall_inst share.
 */
#ifndef LPARPROF_HCALL_H
#define LPARPROF_HCALL_H

#include "view.h"

/* hcall_module.c */
enum hcall_kind { HCALL_PLAIN, HCALL_UNIT, HCALL_LIOBN, HCALL_AWAY };

struct hcall {
	u64 opcode;
	const char *name;
	enum hcall_kind kind;
};

extern const struct module hcall_module;

/* Ended by an empty one. */
extern const struct hcall hcall_list[];

enum hcall_kind hcall_kind(struct value opcode);
struct value hcall_name(struct pool *pool, const struct capture *capture, struct value opcode);
struct value overhead_tb(struct rows rows);
bool is_overhead(struct rows row);
bool sees_rtas(const struct capture *capture);

/* devices.c */
char *describe_units(struct pool *pool);
char *describe_rtas_tokens(struct pool *pool);
struct value device_name(struct pool *pool, const struct capture *capture, struct rows row);

/* calls.c */
#define CALL_SUMS	"calls calls_per_s total_ns share mean_ns"
#define CALL_LATENCY	"+min_ns p50_ns +p90_ns p99_ns max_ns"
#define CALL_RECORD	"start +log_ns duration_ns state cpu pid comm"

extern const struct column call_columns[];

/* What --hcall or --call, --histogram and --slowest said. */
extern struct call_options {
	const char *names;
	bool histogram;
	bool slowest;
} call_options;

bool parse_call_number(const char *word, u64 *id);
bool call_matches(const char *word, struct value id, const char *name);
bool call_is_chosen(struct value id, const char *name);
void add_call_names(const char *names);

struct rows call_buckets(const struct capture *capture, const char *kind, struct value id);
struct value detailed(struct rows row, const char *column);
void put_call_sums(struct sheet *sheet, const struct capture *capture, struct rows row,
		   struct value all_tb);
void put_call_latency(struct page *page, struct sheet *sheet, const struct capture *capture,
		      struct rows row, struct rows buckets);
void add_histogram_rows(struct sheet *sheet, const struct capture *capture, struct rows buckets,
			const char *const *keys, const struct value *values);
void add_records(struct page *page, struct sheet *sheet, const struct capture *capture,
		 const char *table, row_filter keep);
void add_slowest(struct page *page, const struct capture *capture, const char *columns,
		 row_filter keep);
void note_detail(struct page *page, const struct capture *capture, const struct table *table);
void need_detail_in(struct page *page, const struct capture *capture);

/* hcall_export.c */
void export_hcalls(struct exporter *exporter, const struct capture *capture);
void export_rtas(struct exporter *exporter, const struct capture *capture);
void export_cpus(struct exporter *exporter, const struct capture *capture);

#endif
