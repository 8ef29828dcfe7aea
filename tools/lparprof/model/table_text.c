// SPDX-License-Identifier: GPL-2.0-only
/*
 * The text of a table, as docs/debugfs.md describes it.  A copy may have gained
 * other line ends, blank lines and wider gaps on its way here.
 */
#include "base/text.h"
#include "model/table.h"

/* Any number of this many digits fits a cell without a box. */
#define SHORT_DIGITS	18

/* Most fields are short numbers, which are read while their end is sought. */
struct field {
	const char *text;
	struct cell number;	/* unknown if it is anything else */
};

/* Cut the next line off @text into fields.  Returns their number, even past the limit. */
static size_t split_line(char **text, struct field fields[TABLE_COLUMNS])
{
	char *at = *text, after;
	size_t count = 0;

	do {
		struct field field = { at };
		unsigned int digit;
		u64 n = 0;

		for (; (digit = *at - '0') <= 9; at++)
			n = 10 * n + digit;
		if (*at != ' ' && *at != '\n')
			at += strcspn(at, " \t\r\n");
		else if (at - field.text <= SHORT_DIGITS)
			field.number.bits = CELL_NUMBER | n;
		if (at != field.text && count++ < TABLE_COLUMNS)
			fields[count - 1] = field;
		after = *at;
		*at = '\0';
		at += !!after;
	} while (after == ' ' || after == '\t');
	*text = at + (after == '\r' && *at == '\n');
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

static bool parse_row(struct pool *pool, struct table *table, const struct field *fields,
		      size_t count, const bool *is_key)
{
	const struct table_header *header = table->header;
	struct cell *cells = table->cells + table->rows * header->width;

	if (count != header->width)
		return fail("%zu fields, where the table has %zu", count, header->width);
	for (size_t i = 0; i < count; i++) {
		struct value value = unknown();

		cells[i] = fields[i].number;
		if (cell_is_number(cells[i]) && header->roles[i] != ROLE_TEXT)
			continue;
		if (!parse_cell(&value, fields[i].text, header->roles[i], is_key[i]))
			return fail("column '%.40s': %s", header->names[i], failure());
		cells[i] = cell_of(pool, value);
	}
	table->rows++;
	return true;
}

/* An upper bound: each row takes a line, and at least two bytes for each field. */
static size_t most_rows(const char *text, size_t width)
{
	size_t lines = 1;

	for (const char *end = "\r\n"; *end; end++)
		for (const char *at = text; (at = strchr(at, *end)); at++)
			lines++;
	return MIN(lines, strlen(text) / (2 * width) + 1);
}

/*
 * @text is cut up, and may be freed afterwards.  @columns is NULL unless @text has
 * no header.  Returns NULL and a failure().
 */
struct table *table_parse(struct pool *pool, const struct table_spec *spec, char *columns,
			  char *text)
{
	struct table_header header = { spec };
	struct table table = { .header = &header };
	struct field fields[TABLE_COLUMNS];
	bool is_key[TABLE_COLUMNS], good;
	size_t line = 0;

	do {
		line += !columns;
		header.width = split_line(columns ? &columns : &text, fields);
	} while (!header.width && *text);
	for (size_t i = 0; i < MIN(header.width, TABLE_COLUMNS); i++)
		header.names[i] = fields[i].text;
	good = check_header(&header, is_key);
	if (good)
		table.cells = pool_alloc(pool, most_rows(text, header.width),
					 header.width * sizeof(*table.cells));
	while (good && *text) {
		size_t count = split_line(&text, fields);

		line++;
		good = !count || parse_row(pool, &table, fields, count, is_key);
	}
	if (!good) {
		fail("line %zu: %s", line, failure());
		return NULL;
	}
	table_detach(pool, &table);
	return table_group(pool, &table, spec->keys);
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
