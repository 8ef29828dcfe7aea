// SPDX-License-Identifier: GPL-2.0-only
/*
 * The text of a table, as docs/debugfs.md describes it.  A copy may have gained
 * other line ends, blank lines and wider gaps on its way here.
 */
#include <sys/param.h>

#include "table.h"
#include "text.h"

/* Cut the next line off @text into fields.  Returns their number, even past the limit. */
static size_t split_line(char **text, const char *fields[TABLE_COLUMNS])
{
	char *at = *text;
	size_t count = 0;

	while (*at && *at != '\n' && *at != '\r') {
		if (*at == ' ' || *at == '\t') {
			*at++ = '\0';
			continue;
		}
		if (count < TABLE_COLUMNS)
			fields[count] = at;
		count++;
		while (*at && *at != ' ' && *at != '\t' && *at != '\n' && *at != '\r')
			at++;
	}
	if (at[0] == '\r' && at[1] == '\n')
		*at++ = '\0';
	if (*at)
		*at++ = '\0';
	*text = at;
	return count;
}

static bool is_printable(char byte)
{
	return byte > ' ' && byte <= '~';
}

static bool check_field(const char *field)
{
	for (const char *at = field; *at; at++)
		if (!is_printable(*at))
			return fail("'%.40s' has a character that is not plain ASCII", field);
	return strlen(field) <= FIELD_LIMIT || fail("a field is over %d bytes", FIELD_LIMIT);
}

/* Someone may have edited a name.  It must still equal itself as the modules spell it. */
static const char *respell(struct pool *pool, const char *name)
{
	size_t unprintable = 0;
	char *text, *to;

	for (const char *at = name; *at; at++)
		unprintable += !is_printable(*at);
	if (!unprintable)
		return name;
	text = pool_alloc(pool, strlen(name) + 3 * unprintable + 1, 1);
	for (to = text; *name; name++)
		to += sprintf(to, is_printable(*name) ? "%c" : "\\%03o", (unsigned char)*name);
	return text;
}

static bool parse_digits(const char *field, u64 *n)
{
	*n = 0;
	do {
		if (*field < '0' || *field > '9' || __builtin_mul_overflow(*n, 10, n) ||
		    __builtin_add_overflow(*n, *field - '0', n))
			return false;
	} while (*++field);
	return true;
}

static bool parse_cell(struct value *cell, const char *field, enum role role, bool is_key)
{
	u64 n;

	if (!strcmp(field, "-")) {
		*cell = unknown();
	} else if (role != ROLE_TEXT && parse_digits(field, &n)) {
		*cell = number(n);
	} else if (role == ROLE_LABEL && *field == '-' && parse_digits(field + 1, &n) &&
		   n - 1 <= INT64_MAX) {
		*cell = (struct value) { .kind = VALUE_NEGATIVE, .number = -n };
	} else if (role == ROLE_TEXT || (role == ROLE_LABEL && (!is_key || *field == '('))) {
		*cell = string(field);
		return check_field(field);
	} else {
		return fail("'%.40s' is not a whole number below 2^64", field);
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
	const char *keys = header->spec->keys;
	char key[WORD_SIZE];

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
		is_key[i] = has_word(keys, header->names[i]);
	}
	while (next_word(&keys, key))
		if (column_index(header, key) == header->width)
			return fail("the header has no column '%s'", key);
	return true;
}

static bool parse_row(struct pool *pool, struct table *table, const char **fields, size_t count,
		      const bool *is_key)
{
	const struct table_header *header = table->header;
	struct value *cells = table->cells + table->rows * header->width;

	if (count != header->width)
		return fail("%zu fields, where the table has %zu", count, header->width);
	for (size_t i = 0; i < count; i++) {
		enum role role = header->roles[i];
		const char *field = role == ROLE_TEXT ? respell(pool, fields[i]) : fields[i];

		if (!parse_cell(&cells[i], field, role, is_key[i]))
			return fail("column '%.40s': %s", header->names[i], failure());
	}
	table->rows++;
	return true;
}

/* A row takes a line, and two bytes for each field. */
static size_t most_rows(const char *text, size_t width)
{
	size_t lines = 1, size = 0;

	for (; text[size]; size++)
		lines += text[size] == '\n' || text[size] == '\r';
	return MIN(lines, size / (2 * width) + 1);
}

/* @line is the number of the header's line. */
static struct table *parse_rows(struct pool *pool, struct table_header *header, char *text,
				size_t line)
{
	struct table table = { .header = header };
	bool is_key[TABLE_COLUMNS];
	bool good = check_header(header, is_key);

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
		return table_group(pool, &table, header->spec->keys, NULL);
	fail("line %zu: %s", line, failure());
	return NULL;
}

/* The table points into @text, which is cut up.  Returns NULL and a failure(). */
struct table *table_parse(struct pool *pool, const struct table_spec *spec, char *text)
{
	struct table_header *header = pool_alloc(pool, 1, sizeof(*header));
	size_t line = 0;

	header->spec = spec;
	do {
		line++;
		header->width = split_line(&text, header->names);
	} while (!header->width && *text);
	return parse_rows(pool, header, text, line);
}

/* The same for a @text that has no header, and these @columns. */
struct table *table_parse_under(struct pool *pool, const struct table_spec *spec,
				const char *columns, char *text)
{
	struct table_header *header = pool_alloc(pool, 1, sizeof(*header));
	char *names = pool_printf(pool, "%s", columns);

	header->spec = spec;
	header->width = split_line(&names, header->names);
	return parse_rows(pool, header, text, 0);
}

/* These two print no line end. */
void table_print_header(FILE *out, const struct table *table)
{
	for (size_t i = 0; i < table->header->width; i++)
		fprintf(out, "%s%s", i ? " " : "", table->header->names[i]);
}

void table_print_row(FILE *out, struct rows row)
{
	for (size_t i = 0; i < row.header->width; i++) {
		struct value cell = row.cells[i];

		if (i)
			putc(' ', out);
		if (cell.kind == VALUE_NUMBER)
			fprintf(out, "%llu", cell.number);
		else if (cell.kind == VALUE_NEGATIVE)
			fprintf(out, "%lld", cell.negative);
		else
			fputs(as_text(cell), out);
	}
}
