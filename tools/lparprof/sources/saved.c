// SPDX-License-Identifier: GPL-2.0-only
/*
 * Snapshots as files; docs/formats.md describes them.
 *
 * A table is an array of its lines.  So one parser reads both, and a program that
 * keeps numbers as doubles can re-indent the file without rounding a counter.
 */
#include <errno.h>
#include <json.h>

#include "base/file.h"
#include "base/packed.h"
#include "sources/source.h"

#if JSON_C_VERSION_NUM < 14 << 8
#define json_tokener_get_parse_end(tokener)	((tokener)->char_offset)
#endif

/* These limits on keys, objects and arrays, on values and on notes are far above any real need. */
#define STRUCTURE_LIMIT	10000
#define VALUE_LIMIT	5000000
#define NOTE_LIMIT	1000

/* For a command that a message suggests: @text in quotes, if a shell would need them. */
static const char *shell_word(struct pool *pool, const char *text)
{
	if (!strpbrk(text, " \t\n!\"#$&'()*;<>?[\\]`{|}~"))
		return text;
	return strchr(text, '\'') ? "FILE" : pool_printf(pool, "'%s'", text);
}

static bool member(struct json_object *object, const char *key, enum json_type type,
		   struct json_object **value)
{
	*value = json_object_object_get(object, key);
	return json_object_is_type(*value, type) ||
	       fail("'%s' is missing, or not of type %s", key, json_type_to_name(type));
}

/* NULL unless @value is a string of one line. */
static const char *line_of(struct json_object *value)
{
	const char *text;

	if (!json_object_is_type(value, json_type_string))
		return NULL;
	text = json_object_get_string(value);
	return strcspn(text, "\r\n") == (size_t)json_object_get_string_len(value) ? text : NULL;
}

static bool parse_table(struct pool *pool, struct capture *capture, struct json_object *tables,
			const char *name)
{
	struct json_object *lines;
	size_t size = 1, count;
	char *text, *end;
	bool good;

	if (!member(tables, name, json_type_array, &lines))
		return fail("%s: %s", capture->module->name, failure());
	count = json_object_array_length(lines);
	for (size_t i = 0; i < count; i++) {
		const char *line = line_of(json_object_array_get_idx(lines, i));

		if (!line)
			return fail("%s/%s: line %zu is not a string of one line",
				    capture->module->name, name, i + 1);
		size += strlen(line) + 1;
	}
	text = must(calloc(size, 1));
	end = text;
	for (size_t i = 0; i < count; i++) {
		end = stpcpy(end, json_object_get_string(json_object_array_get_idx(lines, i)));
		*end++ = '\n';
	}
	/* Free json-c's copy now, or a large table would be in memory three times. */
	json_object_object_del(tables, name);
	good = capture_parse(pool, capture, name, text);
	free(text);
	return good || fail("%s/%s: %s", capture->module->name, name, failure());
}

static bool parse_module(const struct reader *reader, struct snapshot *snapshot,
			 const struct module *module, struct json_object *all)
{
	struct capture *capture = snapshot_add(snapshot, module);
	struct json_object *tables;

	if (!member(all, module->name, json_type_object, &tables) ||
	    !parse_table(&snapshot->pool, capture, tables, info_spec.name))
		return false;
	for (const struct table_spec *spec = module->tables; spec->name; spec++)
		if (is_needed(reader, module, spec) &&
		    json_object_object_get_ex(tables, spec->name, NULL) &&
		    !parse_table(&snapshot->pool, capture, tables, spec->name))
			return false;
	return true;
}

static void parse_facts(struct snapshot *snapshot, struct json_object *system)
{
	struct json_object_iterator at = json_object_iter_begin(system);
	struct json_object_iterator end = json_object_iter_end(system);

	for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
		snapshot_add_fact(snapshot, json_object_iter_peek_name(&at),
				  line_of(json_object_iter_peek_value(&at)));
}

static bool parse_notes(struct snapshot *snapshot, struct json_object *notes)
{
	if (json_object_array_length(notes) > NOTE_LIMIT)
		return fail("more than %d notes", NOTE_LIMIT);
	for (size_t i = 0; i < json_object_array_length(notes); i++) {
		const char *note = line_of(json_object_array_get_idx(notes, i));

		if (!note)
			return fail("note %zu is not a string of one line", i + 1);
		snapshot_note(snapshot, "%s", note);
	}
	return true;
}

static bool parse_root(const struct reader *reader, struct snapshot *snapshot,
		       struct json_object *root)
{
	double format = json_object_get_double(json_object_object_get(root, "lparprof_snapshot"));
	struct json_object *time = json_object_object_get(root, "time");
	struct json_object *start = json_object_object_get(root, "start");
	const char *command = line_of(json_object_object_get(root, "command"));
	struct json_object *interval, *system, *notes, *all;

	if (!(format >= 1))
		return fail("JSON, but not a snapshot; 'lparprof save' writes those");
	if (format > SNAPSHOT_FORMAT)
		return fail("snapshot format %g is newer than this lparprof reads (%d); upgrade it",
			    format, SNAPSHOT_FORMAT);
	if (time && !parse_time(line_of(time) ?: "", &snapshot->time_ns))
		return fail("'time' is not like 2026-12-31T23:59:59.000Z");
	if (start && !parse_time(line_of(start) ?: "", &snapshot->start_ns))
		return fail("'start' is not like 2026-12-31T23:59:59.000Z");
	if (!member(root, "interval", json_type_boolean, &interval) ||
	    !member(root, "system", json_type_object, &system) ||
	    !member(root, "notes", json_type_array, &notes) || !parse_notes(snapshot, notes) ||
	    !member(root, "modules", json_type_object, &all))
		return false;

	snapshot->is_interval = json_object_get_boolean(interval);
	if (command)
		snapshot->command = pool_printf(&snapshot->pool, "%s", command);
	parse_facts(snapshot, system);
	for_each_module(module)
		if (json_object_object_get_ex(all, module->name, NULL) &&
		    !parse_module(reader, snapshot, module, all))
			return false;
	return true;
}

static size_t line_number(const char *text, size_t offset)
{
	size_t line = 1;

	for (size_t i = 0; i < offset; i++)
		line += text[i] == '\n';
	return line;
}

/* json-c takes most of a kilobyte for each "{}", so a small file could fill the memory. */
static bool check_size(const char *text)
{
	size_t structures = 0, values = 0;

	for (const char *at = text; (at = strpbrk(at, "{[:,\"")); at += !!*at) {
		if (*at == '"')
			for (at++; *(at += strcspn(at, "\"\\")) == '\\'; at += 1 + !!at[1])
				;
		else if (*at == ',' && ++values > VALUE_LIMIT)
			return fail("not a snapshot: it has more than %d values", VALUE_LIMIT);
		else if (*at != ',' && ++structures > STRUCTURE_LIMIT)
			return fail("not a snapshot: it has more than %d keys, objects and arrays",
				    STRUCTURE_LIMIT);
	}
	return true;
}

static bool parse_json(const char *text, struct json_object **root)
{
	struct json_tokener *tokener = must(json_tokener_new());
	enum json_tokener_error error;
	size_t end;

	/* Before 0.17, json-c stops at a failed allocation, and may return a part as a success. */
	errno = 0;
	*root = json_tokener_parse_ex(tokener, text, strlen(text));
	error = json_tokener_get_error(tokener);
	end = json_tokener_get_parse_end(tokener);
	if (errno == ENOMEM && (!*root || text[end]))
		must(NULL);
	json_tokener_free(tokener);

	if (error == json_tokener_continue)
		return fail("the snapshot is truncated: it ends in mid-air at line %zu",
			    line_number(text, end));
	if (error != json_tokener_success)
		return fail("line %zu: broken JSON: %s", line_number(text, end),
			    json_tokener_error_desc(error));
	end += strspn(text + end, " \t\r\n");
	return !text[end] || fail("line %zu: text after the end of the snapshot",
				  line_number(text, end));
}

/* Returns NULL and a failure(). */
struct snapshot *snapshot_parse(const struct reader *reader, const char *text)
{
	char first = text[strspn(text, " \t\r\n")];
	struct json_object *root = NULL;
	struct snapshot *snapshot = snapshot_new();
	bool good;

	if (starts_with(text, "{\"lparprof_recording\"") && strchrnul(text, '\n')[0] &&
	    strchr(text, '\n')[1])
		good = fail("this is an unpacked recording; give its file as it was written");
	else if (first == '{')
		good = check_size(text) && parse_json(text, &root) &&
		       parse_root(reader, snapshot, root);
	else if (first)
		good = fail("not a snapshot; give one from 'lparprof save', or a folder of tables");
	else
		good = fail("the file is empty");
	json_object_put(root);
	if (good)
		return snapshot;
	snapshot_free(snapshot);
	return NULL;
}

/* A file is known by its first bytes, whatever its name.  Only zstd is unpacked here. */
static const char *read_unpacked(struct pool *pool, const char *path)
{
	static const struct {
		const char *magic, *name, *command;
	} others[] = {
		{ "\x1f\x8b", "gzip", "zcat" }, { "\3757zXZ", "xz", "xzcat" },
		{ "BZh", "bzip2", "bzcat" }, { "\x04\x22\x4d\x18", "lz4", "lz4cat" },
		{ "PK\3\4", "zip", "unzip -p" },
	};
	size_t size;
	char *data = file_read(pool, path, &size);

	if (!data)
		file_die(path);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (starts_with(data, others[i].magic))
			die(EX_DATAERR,
			    "%s: packed with %s; read it with: %s %s | lparprof --input -",
			    path, others[i].name, others[i].command,
			    strcmp(path, "-") ? shell_word(pool, path) : "FILE");
	if (is_packed(data, size))
		data = unpack(pool, data, &size, FILE_LIMIT);
	if (!data)
		die(EX_DATAERR, "%s: %s", path, failure());
	return file_as_text(pool, path, data, size);
}

static struct snapshot *take(const struct reader *reader)
{
	struct pool pool = {};
	struct snapshot *snapshot = snapshot_parse(reader, read_unpacked(&pool, reader->input));

	pool_free(&pool);
	if (!snapshot)
		die(EX_DATAERR, "%s: %s", reader->input, failure());
	return snapshot;
}

const struct source saved_source = { .take = take, .is_fixed = true };

/* Prints line by line, because a json-c tree would take several times the size of the file. */
static void print_table(FILE *out, const struct table *table)
{
	fprintf(out, "   \"%s\": [\n    ", table->header->spec->name);
	print_json_string(out, table_line(table->header, NULL));
	for_each_row(row, table) {
		fputs(",\n    ", out);
		print_json_string(out, table_line(row.header, row.cells));
	}
	fputs("\n   ]", out);
}

void snapshot_print(FILE *out, const struct snapshot *snapshot)
{
	fprintf(out, "{\n \"lparprof_snapshot\": %d,\n \"version\": \"%s\",\n \"time\": ",
		SNAPSHOT_FORMAT, VERSION);
	print_json_time(out, snapshot);
	fprintf(out,
		",\n \"interval\": %s,\n \"system\": ", snapshot->is_interval ? "true" : "false");
	print_json_facts(out, snapshot);
	if (snapshot->command) {
		fputs(",\n \"command\": ", out);
		print_json_string(out, snapshot->command);
	}
	fputs(",\n \"notes\": ", out);
	print_json_texts(out, snapshot->notes, snapshot->note_count);
	fputs(",\n \"modules\": {", out);
	for_each_capture(capture, snapshot) {
		fprintf(out, "%s\n  \"%s\": {\n", capture == snapshot->captures ? "" : ",",
			capture->module->name);
		print_table(out, capture->info);
		for (size_t i = 0; i < MODULE_TABLES; i++) {
			if (!capture->tables[i])
				continue;
			fputs(",\n", out);
			print_table(out, capture->tables[i]);
		}
		fputs("\n  }", out);
	}
	fputs("\n }\n}\n", out);
}
