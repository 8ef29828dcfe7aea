// SPDX-License-Identifier: GPL-2.0-only
/*
 * --by and the filters, for every view.  A dimension, its filter and its column in the
 * modules' tables have one name.
 */
#include <ctype.h>
#include <fnmatch.h>

#include "base/text.h"
#include "model/hcall.h"
#include "views/view.h"

/* What the kernel keeps of a command's name. */
#define COMM_LENGTH	15
#define CGROUP_MOUNT	"/sys/fs/cgroup"

/* systemd writes "\x2d" in the names of its units, so a backslash is no escape here. */
static bool is_like(const char *pattern, const char *text, int flags)
{
	return !strcmp(pattern, text) || !fnmatch(pattern, text, flags | FNM_NOESCAPE);
}

static bool comm_matches(char *pattern, char *comm)
{
	return is_like(pattern, comm, FNM_CASEFOLD) ||
	       (strlen(comm) == COMM_LENGTH && !strncasecmp(pattern, comm, COMM_LENGTH));
}

/* As for modprobe, a dash and an underscore are the same. */
static bool driver_matches(char *pattern, char *driver)
{
	for (char *at = pattern; !strchr(pattern, '[') && (at = strchr(at, '-'));)
		*at = '_';
	return is_like(pattern, driver, FNM_CASEFOLD);
}

/* Any function will do, with or without its module. */
static bool stack_matches(char *pattern, char *stack)
{
	for (const char *frame; (frame = strsep(&stack, ";"));)
		if (is_like(pattern, frame, FNM_CASEFOLD) ||
		    (strchr(frame, ':') && is_like(pattern, strchr(frame, ':') + 1, FNM_CASEFOLD)))
			return true;
	return false;
}

/* Takes a path as a shell completes it, or as a line of /proc/PID/cgroup has it. */
static char *bare_cgroup(char *path)
{
	if (isdigit((unsigned char)*path) && strstr(path, ":/"))
		path = strstr(path, ":/") + 1;
	if (starts_with(path, CGROUP_MOUNT "/")) {
		path += strlen(CGROUP_MOUNT);
		for_each_word(hierarchy, "/unified/ /systemd/ /pids/ /memory/")
			if (starts_with(path, hierarchy))
				path += strlen(hierarchy) - 1;
	}
	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
		path[end - 1] = '\0';
	return strcmp(path, CGROUP_MOUNT) ? path : memcpy(path, "/", sizeof("/"));
}

/*
 * A cgroup takes in those below it, but the root stands for itself.  Without a leading slash
 * it may be at any depth, and a unit's name or the short id of a container will do.
 */
static bool cgroup_matches(char *pattern, char *path)
{
	char unit[FIELD_LIMIT + WORD_SIZE];

	pattern = bare_cgroup(pattern);
	if (*pattern == '/')
		return is_like(pattern, path, pattern[1] ? FNM_LEADING_DIR : 0);
	if (strlen(pattern) >= 12 && !pattern[strspn(pattern, "0123456789abcdef")])
		return strstr(path, pattern);
	snprintf(unit, sizeof(unit), "%s.@(service|scope|slice)", pattern);
	for (const char *at = path; at; at = strchr(at, '/')) {
		at += *at == '/';
		if (is_like(pattern, at, FNM_LEADING_DIR) ||
		    is_like(unit, at, FNM_LEADING_DIR | FNM_EXTMATCH))
			return true;
	}
	return false;
}

const struct filter filters[FILTERS] = {
	[FILTER_CORE] = { { "core", 0, "LIST", "only these cores, as in 0,2-3" } },
	[FILTER_NODE] = { { "node", 0, "LIST", "only these NUMA nodes" } },
	[FILTER_COMM] = { { "comm", 0, "NAMES", "only threads of these names or patterns" },
			  comm_matches },
	[FILTER_CGROUP] = { { "cgroup", 0, "NAMES",
			      "only these cgroups and those below: paths, units or patterns" },
			    cgroup_matches },
	[FILTER_DRIVER] = { { "driver", 0, "NAMES", "only these modules, or 'kernel'" },
			    driver_matches },
	[FILTER_STACK] = { { "stack", 0, "NAMES", "only stacks with one of these functions" },
			   stack_matches },
};

bool is_by(const struct query *query, const char *grouping)
{
	for_each_word(word, query->by)
		if (!strcasecmp(word, grouping))
			return true;
	return false;
}

/* The argument of the filter on a column, or NULL if it was not given. */
const char *filter_of(const struct query *query, const char *column)
{
	for (size_t i = 0; i < FILTERS; i++)
		if (!strcmp(column, filters[i].flag.name))
			return query->filters[i].text;
	if (!strcmp(column, "cpu"))
		return query->cpus.text;
	return strcmp(column, "pid") ? NULL : query->pids.text;
}

/* The columns that the filters look at, or NULL if none was given. */
const char *query_filters(struct pool *pool, const struct query *query)
{
	const char *columns = NULL;

	for_each_word(column, "cpu pid")
		if (filter_of(query, column))
			columns = list_add(pool, columns, " ", column);
	for (size_t i = 0; i < FILTERS; i++)
		if (query->filters[i].text)
			columns = list_add(pool, columns, " ", filters[i].flag.name);
	return columns;
}

/* Those and the words of --by: what a table must tell apart to answer. */
const char *query_dimensions(struct pool *pool, const struct query *query)
{
	return list_add(pool, query->by, " ", query_filters(pool, query) ?: "");
}

/* If the option was not given, every value matches. */
static bool is_within(const struct ranges *ranges, struct value value)
{
	for (size_t i = 0; is_number(value) && i < ranges->count; i++)
		if (value.number >= ranges->bounds[i][0] && value.number <= ranges->bounds[i][1])
			return true;
	return !ranges->count;
}

static bool name_matches(const struct filter *filter, const char *name, size_t length,
			 const char *field)
{
	char typed[FIELD_LIMIT + 1], pattern[FIELD_LIMIT + 1], text[FIELD_LIMIT + 1];

	/* A name may have been copied from our own output, with its octal escapes. */
	snprintf(typed, sizeof(typed), "%.*s", (int)length, name);
	return length && filter->matches(text_raw(pattern, typed), text_raw(text, field));
}

/* The names are separated by commas, but one may also have a comma or a space in it. */
static bool is_named(const struct filter *filter, const char *names, struct value value)
{
	if (value.kind != VALUE_TEXT)
		return false;
	for (const char *at = names; *at; at += !!*at) {
		size_t length;

		at += strspn(at, " ");
		length = strcspn(at, ",");
		if (name_matches(filter, at, length, value.text))
			return true;
		at += length;
	}
	return strchr(names, ',') && name_matches(filter, names, strlen(names), value.text);
}

/* The "core" or "node" of the row's CPU.  Only hcall_inst tells them. */
struct value place_of(const struct context *ctx, struct rows row, const char *column)
{
	const struct table *cpus = cpus_of(ctx->snapshot);

	if (!cpus || column_index(cpus->header, column) == cpus->header->width)
		die(EX_DATAERR,
		    "%s does not say which %s a CPU is in; that needs a newer hcall_inst",
		    ctx->snapshot->input ?: "this machine", column);
	return get(find_rows(cpus, get(row, "cpu")), column);
}

bool is_chosen_cpu(const struct context *ctx, struct rows row)
{
	for (size_t i = FILTER_CORE; i <= FILTER_NODE; i++)
		if (ctx->query->filters[i].count &&
		    !is_within(&ctx->query->filters[i], place_of(ctx, row, filters[i].flag.name)))
			return false;
	return is_within(&ctx->query->cpus, get(row, "cpu"));
}

bool is_chosen_pid(const struct context *ctx, struct rows row)
{
	return is_within(&ctx->query->pids, get(row, "pid"));
}

/* Whether the row passes every filter that was given. */
bool is_chosen_row(const struct context *ctx, struct rows row)
{
	for (size_t i = 0; i < FILTERS; i++) {
		const char *names = ctx->query->filters[i].text;

		if (names && filters[i].matches &&
		    !is_named(&filters[i], names, get(row, filters[i].flag.name)))
			return false;
	}
	return is_chosen_cpu(ctx, row) && is_chosen_pid(ctx, row);
}

/* An empty table like @all, with room for its rows, and with any of "core" and "node" in @keys. */
static struct table *table_with_places(struct pool *pool, const struct table *all, const char *keys)
{
	struct table_header *header = pool_alloc(pool, 1, sizeof(*header));
	struct table wider = *all;

	*header = *all->header;
	for (size_t i = FILTER_CORE; i <= FILTER_NODE; i++) {
		const char *place = filters[i].flag.name;

		if (has_word(keys, place) && column_index(header, place) == header->width &&
		    header->width < TABLE_COLUMNS) {
			header->roles[header->width] = ROLE_LABEL;
			header->names[header->width++] = place;
		}
	}
	wider.header = header;
	return table_like(pool, &wider);
}

/* The rows of @all that @keep lets through, grouped as by table_group(), by core or node too. */
const struct table *choose_rows(const struct context *ctx, const struct table *all,
				const char *keys, row_filter keep)
{
	struct table *chosen = table_with_places(ctx->pool, all, keys);
	const struct table_header *header = chosen->header;

	for_each_row(row, all) {
		struct cell *cells = chosen->cells + chosen->rows * header->width;

		if (keep && !keep(ctx, row))
			continue;
		memcpy(cells, row.cells, row.header->width * sizeof(*cells));
		for (size_t i = row.header->width; i < header->width; i++)
			cells[i] = cell_of(ctx->pool, place_of(ctx, row, header->names[i]));
		chosen->rows++;
	}
	return table_group(ctx->pool, chosen, keys);
}

/* The same for one of the module's tables. */
const struct table *chosen_rows(const struct context *ctx, const char *table, const char *keys,
				row_filter keep)
{
	return choose_rows(ctx, table_of(ctx, table), keys, keep);
}

static const char *known_grouping(struct pool *pool, const struct view *view, const char *typed)
{
	struct guess guess = { .word = typed };

	for_each_word(word, view->groupings) {
		if (!strcasecmp(typed, word))
			return pool_printf(pool, "%s", word);
		guess_try(&guess, word);
	}
	guess_die(&guess, "grouping", pool_printf(pool, "there are: %s", view->groupings));
}

/* Refuses a --by that the view does not take.  Returns its words in lower case, each once. */
const char *check_groupings(struct pool *pool, const struct view *view, const char *by)
{
	const char *words = NULL;

	for_each_word(typed, by) {
		const char *word = known_grouping(pool, view, typed);

		if (has_word(words, word))
			continue;
		if (words && !(view->takes & TAKES_DIMENSIONS))
			die(EX_USAGE, "'%s' has rows by %s or by %s, but not by both at once",
			    view->name, words, word);
		words = list_add(pool, words, ",", word);
	}
	return words;
}
