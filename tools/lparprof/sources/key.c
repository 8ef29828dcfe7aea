// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lines of a recording.  A key is a snapshot in which nothing happened: it has the
 * machine's facts, the modules' settings, lists of names, and the columns of every table.
 * The other lines have only what differs from their key.
 */
#include "sources/recorder.h"

struct snapshot *key_of(const struct snapshot *interval)
{
	struct snapshot *key = snapshot_join(NULL, interval);

	key->note_count = 0;
	key->time_ns = key->start_ns;
	for_each_capture(capture, key) {
		for_each_row(row, capture->info)
			if (info_is_sum(as_text(get(row, "key"))) && is_number(get(row, "value")))
				set_cell(&key->pool, row, "value", number(0));
		for (size_t i = 0; i < MODULE_TABLES; i++) {
			struct table *table = capture->tables[i];

			if (table && (table->header->spec->kind != TABLE_STATE ||
				      !table->header->spec->on_request))
				table->rows = 0;
		}
	}
	return key;
}

static bool has_same_columns(const struct table *a, const struct table *b)
{
	if (!a || !b || a->header->width != b->header->width)
		return !a && !b;
	for (size_t i = 0; i < a->header->width; i++)
		if (strcmp(a->header->names[i], b->header->names[i]))
			return false;
	return true;
}

static bool has_same_cells(const struct table *a, const struct table *b)
{
	if (!a || !b || a->rows != b->rows || !has_same_columns(a, b))
		return false;
	for (size_t i = 0; i < a->rows * a->header->width; i++)
		if (cell_compare(a->cells[i], b->cells[i]))
			return false;
	return true;
}

/* Whether lay_over() can make @interval again from the key and a line. */
bool key_fits(const struct snapshot *key, const struct snapshot *interval)
{
	if (key->fact_count != interval->fact_count ||
	    key->capture_count != interval->capture_count)
		return false;
	for (size_t i = 0; i < key->fact_count; i++)
		if (strcmp(key->facts[i].key, interval->facts[i].key) ||
		    strcmp(key->facts[i].value, interval->facts[i].value))
			return false;
	for_each_capture(capture, interval) {
		const struct capture *known = snapshot_capture(key, capture->module);

		if (!known)
			return false;
		for_each_row(row, known->info)
			if (!any_row(table_find_same(capture->info, row)))
				return false;
		for (size_t i = 0; i < MODULE_TABLES; i++)
			if (!has_same_columns(known->tables[i], capture->tables[i]))
				return false;
	}
	return true;
}

/* The text of a snapshot file, on one line.  No string in it has a line break. */
static const char *line_of(struct pool *pool, const struct snapshot *snapshot, const char *kind)
{
	char *text, *to;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	snapshot_print(out, snapshot);
	to = pool_adopt(pool, fclose(out) ? NULL : text);
	for (const char *from = text + 1; *from; from += strspn(from, "\n ")) {
		size_t length = strcspn(from, "\n");

		memmove(to, from, length);
		to += length;
		from += length;
	}
	*to = '\0';
	return pool_printf(pool, "{\"lparprof_recording\": %d,\"kind\": \"%s\",%s\n",
			   RECORDING_FORMAT, kind, text);
}

const char *key_line(struct pool *pool, const struct snapshot *key)
{
	return line_of(pool, key, "key");
}

static struct table *changed_info(struct pool *pool, const struct capture *known,
				  const struct capture *capture)
{
	struct table *changed = table_like(pool, capture->info);

	for_each_row(row, capture->info) {
		struct rows same = table_find_same(known->info, row);

		/* No module's part of a snapshot can be read without these two. */
		if (!any_row(same) || value_compare(get(same, "value"), get(row, "value")) ||
		    is_text(get(row, "key"), "format") || is_text(get(row, "key"), "tb_hz"))
			table_append(changed, row.cells);
	}
	return changed;
}

const char *line_over_key(struct pool *pool, const struct snapshot *key,
			  const struct snapshot *interval, enum frame_kind kind)
{
	static const char *const kinds[] = { "interval", "summary", "by_cpu" };
	struct snapshot brief = *interval;

	brief.fact_count = 0;
	for (struct capture *capture = brief.captures; capture->module; capture++) {
		const struct capture *known = snapshot_capture(key, capture->module);

		capture->info = changed_info(pool, known, capture);
		for (size_t i = 0; i < MODULE_TABLES; i++)
			if (has_same_cells(known->tables[i], capture->tables[i]))
				capture->tables[i] = NULL;
	}
	return line_of(pool, &brief, kinds[kind]);
}

/* Gives @part all that it lacks and @under has.  It then must not outlast @under. */
void lay_over(struct snapshot *part, const struct snapshot *under)
{
	bool lacks_facts = !part->fact_count;

	for (size_t i = 0; lacks_facts && i < under->fact_count; i++)
		snapshot_add_fact(part, under->facts[i].key, under->facts[i].value);
	for (struct capture *capture = part->captures; capture->module; capture++) {
		const struct capture *known = snapshot_capture(under, capture->module);

		if (!known)
			continue;
		capture->info = table_join(&part->pool, known->info, capture->info, true);
		for (size_t i = 0; i < MODULE_TABLES; i++)
			capture->tables[i] = capture->tables[i] ?: known->tables[i];
	}
}
