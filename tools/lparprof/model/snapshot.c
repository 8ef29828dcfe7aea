// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parts of a snapshot, and the difference of two.
 */
#include <assert.h>

#include "model/snapshot.h"

#define INFO_FORMAT	1

const struct table_spec info_spec = {
	.name = "info", .keys = "key", .texts = "key", .kind = TABLE_STATE,
};

struct snapshot *snapshot_new(void)
{
	return must(calloc(1, sizeof(struct snapshot)));
}

void snapshot_free(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	pool_free(&snapshot->pool);
	free(snapshot->facts);
	free(snapshot->notes);
	free(snapshot);
}

void snapshot_note(struct snapshot *snapshot, const char *format, ...)
{
	va_list args;

	snapshot->notes = grow(snapshot->notes, snapshot->note_count, sizeof(*snapshot->notes));
	va_start(args, format);
	snapshot->notes[snapshot->note_count++] = pool_vprintf(&snapshot->pool, format, args);
	va_end(args);
}

/* A @value of NULL adds nothing. */
void snapshot_add_fact(struct snapshot *snapshot, const char *key, const char *value)
{
	if (!value)
		return;
	snapshot->facts = grow(snapshot->facts, snapshot->fact_count, sizeof(*snapshot->facts));
	snapshot->facts[snapshot->fact_count++] = (struct fact) {
		pool_printf(&snapshot->pool, "%s", key), pool_printf(&snapshot->pool, "%s", value),
	};
}

const char *snapshot_fact(const struct snapshot *snapshot, const char *key)
{
	for (size_t i = 0; i < snapshot->fact_count; i++)
		if (!strcmp(snapshot->facts[i].key, key))
			return snapshot->facts[i].value;
	return NULL;
}

struct capture *snapshot_add(struct snapshot *snapshot, const struct module *module)
{
	struct capture *capture = &snapshot->captures[snapshot->capture_count++];

	assert(snapshot->capture_count <= MODULE_LIMIT);
	*capture = (struct capture) { .module = module };
	return capture;
}

/* NULL if the module was not loaded. */
const struct capture *snapshot_capture(const struct snapshot *snapshot, const struct module *module)
{
	for_each_capture(capture, snapshot)
		if (capture->module == module)
			return capture;
	return NULL;
}

const struct capture *need_capture(const struct snapshot *snapshot, const struct module *module)
{
	if (!snapshot_capture(snapshot, module))
		die(EX_DATAERR, "%s has no figures of %s", snapshot->input ?: "this machine",
		    module->name);
	return snapshot_capture(snapshot, module);
}

static size_t table_index(const struct module *module, const char *name)
{
	size_t i = 0;

	while (strcmp(module->tables[i].name, name))
		i++;
	assert(i < MODULE_TABLES);
	return i;
}

/* Put @table in the place of the one that it was made from. */
void capture_replace(struct capture *capture, struct table *table)
{
	capture->tables[table_index(capture->module, table->header->spec->name)] = table;
}

static bool parse_info(struct pool *pool, struct capture *capture, char *text)
{
	struct value format;

	capture->info = table_parse(pool, &info_spec, NULL, text);
	if (!capture->info)
		return false;
	format = info(capture, "format");
	if (!is_number(format) || !format.number)
		return fail("it has no 'format'");
	if (whole(format) > INFO_FORMAT)
		return fail("format %.0f is newer than this lparprof, which reads %d; upgrade it",
			    as_real(format), INFO_FORMAT);
	capture->tb_hz = as_real(info(capture, "tb_hz"));
	return capture->tb_hz > 0 || fail("it has no 'tb_hz'");
}

/* @name is "info" or one of the module's tables.  @text is cut up, but not kept. */
bool capture_parse(struct pool *pool, struct capture *capture, const char *name, char *text)
{
	size_t i;

	if (!strcmp(name, info_spec.name))
		return parse_info(pool, capture, text);
	i = table_index(capture->module, name);
	capture->tables[i] = table_parse(pool, &capture->module->tables[i], NULL, text);
	return capture->tables[i];
}

/* NULL if the input lacks it. */
struct table *optional_table(const struct capture *capture, const char *name)
{
	return capture->tables[table_index(capture->module, name)];
}

/* A table that a view cannot do without. */
const struct table *capture_table(const struct capture *capture, const char *name)
{
	if (!optional_table(capture, name))
		die(EX_DATAERR, "this needs the table %s/%s, which the input lacks",
		    capture->module->directory, name);
	return optional_table(capture, name);
}

struct value info(const struct capture *capture, const char *key)
{
	return get(find_rows(capture->info, string(key)), "value");
}

struct value to_ns(const struct capture *capture, struct value tb)
{
	return real(as_real(tb) * NSEC_PER_SEC / capture->tb_hz);
}

struct value elapsed_ns(const struct capture *capture)
{
	return to_ns(capture, info(capture, "elapsed_tb"));
}

static bool same_info(const struct capture *a, const struct capture *b, const char *key)
{
	return !value_compare(info(a, key), info(b, key));
}

/* Whether @after counts on from @before, with no reset or reload in between. */
bool capture_continues(const struct capture *after, const struct capture *before)
{
	return same_info(after, before, "loaded_tb") && same_info(after, before, "generation");
}

/* A time "X_elapsed_tb" restarts from 0 whenever "X_generation" changes. */
static bool span_continues(const struct capture *after, const struct capture *before,
			   const char *key)
{
	char generation[WORD_SIZE];

	snprintf(generation, sizeof(generation), "%.*sgeneration",
		 (int)(strlen(key) - strlen("elapsed_tb")), key);
	return same_info(after, before, generation);
}

/* The elapsed times and the losses grow.  All other keys describe the present. */
bool info_is_sum(const char *key)
{
	return ends_with(key, "elapsed_tb") || starts_with(key, "lost.");
}

static struct table *subtract_info(struct pool *pool, const struct capture *after,
				   const struct capture *before)
{
	struct table *change = table_copy(pool, after->info);

	for_each_row(row, change) {
		const char *key = as_text(get(row, "key"));
		struct value new = get(row, "value"), old = info(before, key);

		/* A source that was missing at the start has missed a part of the interval. */
		if (starts_with(key, "source.") && is_text(new, "ok") && is_known(old))
			set_cell(pool, row, "value", string(pool_printf(pool, "%s", as_text(old))));
		if (!info_is_sum(key) ||
		    (ends_with(key, "elapsed_tb") && !span_continues(after, before, key)))
			continue;
		if (is_number(new) && is_number(old) && whole(new) >= whole(old))
			set_cell(pool, row, "value", number(whole(new) - whole(old)));
	}
	return change;
}

static void subtract_capture(struct snapshot *snapshot, struct capture *change,
			     const struct capture *after, const struct capture *before)
{
	const struct module *module = after->module;
	bool cleared = false;

	change->info = subtract_info(&snapshot->pool, after, before);
	for (size_t i = 0; module->tables[i].name; i++) {
		const char *generation = module->tables[i].generation;

		if (!after->tables[i])
			continue;
		if (generation && !same_info(after, before, generation))
			cleared = true;
		else if (before->tables[i])
			change->tables[i] = table_subtract(&snapshot->pool, after->tables[i],
							   before->tables[i]);
		else if (module->tables[i].kind != TABLE_STATE)
			change->tables[i] = NULL;
	}
	if (cleared)
		snapshot_note(snapshot, "some tables of %s were cleared in mid-interval",
			      module->name);
	if (module->subtract)
		module->subtract(&snapshot->pool, change, after, before);
}

/* What happened between two snapshots.  The result must be freed before @after. */
struct snapshot *snapshot_subtract(const struct snapshot *after, const struct snapshot *before)
{
	struct snapshot *change = snapshot_new();

	change->input = after->input;
	change->is_interval = true;
	change->time_ns = after->time_ns;
	for (size_t i = 0; i < after->fact_count; i++)
		snapshot_add_fact(change, after->facts[i].key, after->facts[i].value);
	for (size_t i = 0; i < after->note_count; i++)
		snapshot_note(change, "%s", after->notes[i]);

	for_each_capture(new, after) {
		struct capture *capture = snapshot_add(change, new->module);
		const struct capture *old = snapshot_capture(before, new->module);
		const char *event = "reset";

		*capture = *new;
		if (old && capture_continues(new, old)) {
			subtract_capture(change, capture, new, old);
			continue;
		}
		if (!old || !same_info(new, old, "loaded_tb"))
			event = old ? "reloaded" : "loaded";
		snapshot_note(change,
			      "%s was %s in mid-interval; its figures cover the %.2f s since",
			      new->module->name, event, as_real(elapsed_ns(new)) / NSEC_PER_SEC);
	}
	for_each_capture(old, before)
		if (!snapshot_capture(after, old->module))
			snapshot_note(change,
				      "%s was unloaded in mid-interval; its figures are gone",
				      old->module->name);
	return change;
}
