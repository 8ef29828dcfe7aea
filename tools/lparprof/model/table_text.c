// SPDX-License-Identifier: GPL-2.0-only
/*
 * The text of a table, as docs/debugfs.md describes it.  A copy may have gained
 * other line ends, blank lines and wider gaps on its way here.
 */
#include "base/text.h"
#include "model/table.h"

/* Cut the next line off @text into fields.  Returns their number, even past the limit. */
static size_t split_line(char **text, const char *fields[TABLE_COLUMNS])
{
	char *line = *text, *end = line + strcspn(line, "\r\n"), *field;
	size_t count = 0;

	*text = end + (starts_with(end, "\r\n") ? 2 : !!*end);
	*end = '\0';
	while ((field = strsep(&line, " \t")))
		if (*field && count++ < TABLE_COLUMNS)
			fields[count - 1] = field;
	return count;
}

static bool check_field(const char *field)
{
	for (const char *at = field; *at; at++)
		if (*at <= ' ' || *at > '~')
			return fail("'%.40s' is not plain ASCII; write other bytes in octal",
				    field);
	return strlen(field) <= FIELD_LIMIT || fail("a field is over %d bytes", FIELD_LIMIT);
}

/* strtoull() stops at 64 bits, so a longer number is read in two parts. */
static struct value parse_sum(const char *field)
{
	size_t length = strlen(field), head = length - 18;
	char upper[DECIMAL_SIZE] = "";
	u64 high, low;

	if (length <= 18 || head >= sizeof(upper) ||
	    !parse_u64(memcpy(upper, field, head), 10, &high) || !parse_u64(field + head, 10, &low))
		return unknown();
	return number((u128)high * 1000000000000000000ULL + low);
}

static bool parse_cell(struct value *cell, const char *field, enum role role, bool is_key)
{
	u64 n;

	if (!strcmp(field, "-")) {
		*cell = unknown();
	} else if (role != ROLE_TEXT && parse_u64(field, 10, &n)) {
		*cell = number(n);
	} else if (role != ROLE_TEXT && !is_key && is_known(parse_sum(field))) {
		*cell = parse_sum(field);
	} else if (role == ROLE_LABEL && *field == '-' && parse_u64(field + 1, 10, &n) &&
		   n - 1 <= INT64_MAX) {
		*cell = (struct value) { .kind = VALUE_NEGATIVE, .number = -n };
	} else if (role == ROLE_TEXT || (role == ROLE_LABEL && (!is_key || *field == '('))) {
		*cell = string(field);
		return check_field(field);
	} else {
		return fail("'%.40s' is not a whole number below 2^%d", field, is_key ? 64 : 96);
	}
	return true;
}

static enum role role_of(const struct table_spec *spec, const char *name)
{
	if (has_word(spec->texts, name))
		return ROLE_TEXT;
	if (has_word(spec->sums, name))
		return ROLE_SUM;
	if (has_word(spec->maxima, name))
		return ROLE_MAXIMUM;
	return has_word(spec->minima, name) ? ROLE_MINIMUM : ROLE_LABEL;
}

static bool check_header(struct table_header *header, bool is_key[TABLE_COLUMNS])
{
	if (!header->width)
		return fail("the table is empty; " EMPTY_COPY);
	if (header->width > TABLE_COLUMNS)
		return fail("more than %d columns", TABLE_COLUMNS);
	for (size_t i = 0; i < header->width; i++) {
		if (!check_field(header->names[i]))
			return false;
		for (size_t j = 0; j < i; j++)
			if (!strcmp(header->names[i], header->names[j]))
				return fail("two columns are named '%.40s'", header->names[i]);
		header->roles[i] = role_of(header->spec, header->names[i]);
		is_key[i] = has_word(header->spec->keys, header->names[i]);
	}
	for_each_word(key, header->spec->keys)
		if (column_index(header, key) == header->width)
			return fail("the header has no column '%s'", key);
	return true;
}

static bool parse_row(struct pool *pool, struct table *table, const char **fields, size_t count,
		      const bool *is_key)
{
	const struct table_header *header = table->header;
	struct cell *cells = table->cells + table->rows * header->width;

	if (count != header->width)
		return fail("%zu fields, where the table has %zu", count, header->width);
	for (size_t i = 0; i < count; i++) {
		struct value value;

		if (!parse_cell(&value, fields[i], header->roles[i], is_key[i]))
			return fail("column '%.40s': %s", header->names[i], failure());
		cells[i] = cell_of(pool, value);
	}
	table->rows++;
	return true;
}

/* An upper bound: each row takes a line, and at least two bytes for each field. */
static size_t most_rows(const char *text, size_t width)
{
	size_t lines = 1, size = 0;

	for (; text[size]; size++)
		lines += text[size] == '\n' || text[size] == '\r';
	return MIN(lines, size / (2 * width) + 1);
}

/*
 * The table points into @text, which is cut up.  @columns is NULL unless @text has
 * no header.  Returns NULL and a failure().
 */
struct table *table_parse(struct pool *pool, const struct table_spec *spec, char *columns,
			  char *text)
{
	struct table_header *header = pool_alloc(pool, 1, sizeof(*header));
	struct table table = { .header = header };
	bool is_key[TABLE_COLUMNS], good;
	size_t line = 0;

	header->spec = spec;
	do {
		line += !columns;
		header->width = split_line(columns ? &columns : &text, header->names);
	} while (!header->width && *text);
	good = check_header(header, is_key);
	if (good)
		table.cells = pool_alloc(pool, most_rows(text, header->width),
					 header->width * sizeof(*table.cells));
	while (good && *text) {
		const char *fields[TABLE_COLUMNS];
		size_t count = split_line(&text, fields);

		line++;
		good = !count || parse_row(pool, &table, fields, count, is_key);
	}
	if (good)
		return table_group(pool, &table, spec->keys);
	fail("line %zu: %s", line, failure());
	return NULL;
}

/* Writes the value as a table has it, and returns the end of the text. */
char *put_value(char *to, struct value value)
{
	if (value.kind == VALUE_NUMBER)
		return put_decimal(to, whole(value), 0);
	if (value.kind == VALUE_NEGATIVE)
		return to + sprintf(to, "%lld", value.negative);
	if (value.kind == VALUE_REAL)
		return to + sprintf(to, "%.15g", value.real);
	return stpcpy(to, as_text(value));
}

/* The line of a row, or with no @cells that of the header.  It lasts until the next call. */
const char *table_line(const struct table_header *header, const struct cell *cells)
{
	static char line[TABLE_COLUMNS * (FIELD_LIMIT + 1)];
	char *end = line;

	for (size_t i = 0; i < header->width; i++)
		end = put_value(stpcpy(end, i ? " " : ""),
				cells ? cell_value(cells[i]) : string(header->names[i]));
	return line;
}
