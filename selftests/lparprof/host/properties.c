// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeded property tests of the command's parsers and arithmetic, each against a
 * plain model.
 */
#include <json.h>
#include <sys/param.h>
#include <wchar.h>
#include <wctype.h>

#include "page/layout.h"
#include "property.h"

#define ROUNDS	300
#define KEYS	24

/* Of any size, up to so many bits. */
static u64 any_number(int bits)
{
	return below(~0ULL) >> (64 - bits) >> below(bits);
}

static const char *any_name(void)
{
	static const char *const nasty[] = {
		"-",
		"(other)",
		"",
		"123",
		"\033[2J",
		"a b",
		"\\040",
		"\xc2\x9b",
		"\xe2\x80\xae",
		"\"",
		"\xc3\xa9",
		"\xed\xa0\x80",
		"\xf4\x90\x80\x80",
		"\xc0\xaf",
		"\xe6\x97",
	};
	char *name = pool_alloc(&pool, 16, 1);

	if (!below(3))
		return nasty[below(ARRAY_SIZE(nasty))];
	for (size_t i = below(16); i--;)
		name[i] = below(2) ? 1 + below(255) : 0x80 + below(0x70);
	return name;
}

static const char *escaped(const char *raw)
{
	return text_escape(pool_alloc(&pool, TEXT_SIZE, 1), raw);
}

static struct table *parse(const char *name, char *text)
{
	const struct table_spec *spec = HCALL_INST->tables;

	while (strcmp(spec->name, name))
		spec++;
	return table_parse(&pool, spec, NULL, text);
}

struct task {
	const char *comm;
	u64 calls, tb;
};

/* Rows in any order, with any gaps and line ends, and a column that we do not know. */
static char *tasks_text(const struct task tasks[KEYS])
{
	static const char *const ends[] = { "\n", "\r\n", "\t\n", "\n\n", "\r" };
	const char *end = ends[below(ARRAY_SIZE(ends))], *gap = below(2) ? " " : " \t ";
	char *text = pool_printf(&pool, "tb comm%sopcode future pid calls", gap);
	size_t start = below(KEYS);

	for (size_t n = 0; n < KEYS; n++) {
		size_t i = (start + 7 * n) % KEYS;

		if (tasks[i].calls)
			text = pool_printf(&pool, "%s%s%llu %s%s%zu x %zu %llu", text, end,
					   tasks[i].tb, escaped(tasks[i].comm), gap,
					   i % 4, i, tasks[i].calls);
	}
	return pool_printf(&pool, "%s%s", text, below(2) ? end : "");
}

static void any_tasks(struct task tasks[KEYS], int bits)
{
	for (size_t i = 0; i < KEYS; i++)
		tasks[i] = (struct task) { any_name(), any_number(bits), any_number(bits) };
}

static struct rows find_task(const struct table *table, size_t i)
{
	struct value keys[] = { number(i % 4), number(i) };

	return table_find(table, keys, 2);
}

static bool is(struct value value, u64 n)
{
	return is_number(value) && value.number == n;
}

static void a_table_reads_back_what_was_written(void)
{
	struct task tasks[KEYS];
	const struct table *table;

	any_tasks(tasks, 64);
	table = parse("tasks", tasks_text(tasks));
	for (size_t i = 0; check(table) && i < KEYS; i++) {
		struct rows row = find_task(table, i);

		check(any_row(row) == !!tasks[i].calls);
		if (any_row(row))
			check(is(get(row, "calls"), tasks[i].calls) &&
			      is(get(row, "tb"), tasks[i].tb) &&
			      !strcmp(as_text(get(row, "comm")),
				      escaped(tasks[i].comm)));
	}
}

static void a_damaged_number_or_row_is_refused_by_its_line(void)
{
	static const char *const bad[] = {
		"1x", "-1", "1.5", "1,000", "79228162514264337593543950336", "0x10", "+1",
		"1 1", "", "1e3", "100000000000+00000000000000001", "100000000000000000000x",
	};
	size_t rows = 1 + below(9), victim = below(rows);
	char *text = pool_printf(&pool, "opcode pid comm calls tb\n");

	for (size_t i = 0; i < rows; i++)
		text = pool_printf(&pool, "%s4 %zu sh %s 7\n", text, i,
				   i == victim ? bad[below(ARRAY_SIZE(bad))] :
						 "79228162514264337593543950335");
	check(!parse("tasks", text));
	check(starts_with(failure(), pool_printf(&pool, "line %zu: ", victim + 2)));
}

static void groups_add_up(void)
{
	struct task tasks[KEYS];
	const struct table *groups;

	any_tasks(tasks, 56);
	groups = table_group(&pool, parse("tasks", tasks_text(tasks)), "opcode");
	for (u64 opcode = 0; opcode < 4; opcode++) {
		struct value key = number(opcode);
		struct rows group = table_find(groups, &key, 1);
		u64 calls = 0;

		for (size_t i = opcode; i < KEYS; i += 4)
			calls += tasks[i].calls;
		check(calls ? is(get(group, "calls"), calls) && !any_row(rest_of(group)) :
			      !any_row(group));
	}
}

static void a_difference_is_what_was_added(void)
{
	struct task before[KEYS], after[KEYS];
	const struct table *change;

	any_tasks(before, 62);
	for (size_t i = 0; i < KEYS; i++) {
		before[i].tb *= !!before[i].calls;
		after[i] = before[i];
		after[i].calls += below(2) * any_number(62);
		after[i].tb += (after[i].calls != before[i].calls) * any_number(62);
	}
	change = table_subtract(&pool, parse("tasks", tasks_text(after)),
				parse("tasks", tasks_text(before)));
	for (size_t i = 0; i < KEYS; i++) {
		struct rows row = find_task(change, i);

		check(any_row(row) == (after[i].calls != before[i].calls));
		if (any_row(row))
			check(is(get(row, "calls"), after[i].calls - before[i].calls) &&
			      is(get(row, "tb"), after[i].tb - before[i].tb));
	}
}

static void wide_sums_are_exact(void)
{
	u128 a = (u128)any_number(31) << 64 | any_number(64), b = (u128)any_number(64) << below(31);
	char first[DECIMAL_SIZE], second[DECIMAL_SIZE];
	struct table *before, *after;

	put_decimal(first, a, 0);
	put_decimal(second, b, 0);
	check(fabs(strtod(first, NULL) - a) <= a / 1e15);
	before = parse("rtas", pool_printf(&pool, "token calls tb\n1 0 %s\n", first));
	after = parse("rtas",
		      pool_printf(&pool, "token calls tb\n1 1 %s\n1 1 %s\n", first, second));
	after = parse("rtas", table_text(&pool, after));
	check(whole(get(table_rows(after), "tb")) == a + b);
	check(whole(get(table_rows(table_subtract(&pool, after, before)), "tb")) == b);
}

static struct snapshot *any_snapshot(void)
{
	struct snapshot *snapshot = snapshot_new();
	struct capture *capture = snapshot_add(snapshot, HCALL_INST);
	struct task tasks[KEYS];

	any_tasks(tasks, 64);
	snapshot->is_interval = below(2);
	snapshot->time_ns = below(1ULL << 42) * 1000000;
	snapshot_add_fact(snapshot, "hostname", escaped(any_name()));
	snapshot_note(snapshot, "a \"note\"");
	check(capture_parse(&pool, capture, "tasks", tasks_text(tasks)));
	check(capture_parse(&pool, capture, "info",
			    pool_printf(&pool, "key value\nformat 1\ntb_hz 1\nnow_tb %llu\n",
					any_number(64))));
	return snapshot;
}

static void a_snapshot_survives_its_file(void)
{
	struct snapshot *saved = any_snapshot();
	struct snapshot *read = parse_whole(snapshot_text(&pool, saved));

	if (check(read)) {
		check(read->time_ns == saved->time_ns && read->is_interval == saved->is_interval);
		check(!value_compare(info(read->captures, "now_tb"),
				     info(saved->captures, "now_tb")));
		check(!strcmp(table_text(&pool, capture_table(read->captures, "tasks")),
			      table_text(&pool, capture_table(saved->captures, "tasks"))));
		check(!strcmp(snapshot_text(&pool, read), snapshot_text(&pool, saved)));
	}
	snapshot_free(read);
	snapshot_free(saved);
}

/* With a comment in the file, json-c reads the tables too. */
static void both_readers_of_tables_agree(void)
{
	struct snapshot *saved = any_snapshot();
	const char *text = snapshot_text(&pool, saved);
	struct snapshot *read = parse_whole(pool_printf(&pool, "{/* [ */%s", text + 1));

	check(read && !strcmp(snapshot_text(&pool, read), text));
	snapshot_free(read);
	snapshot_free(saved);
}

static void no_start_of_a_snapshot_is_one(void)
{
	struct snapshot *saved = any_snapshot();
	char *text = snapshot_text(&pool, saved);

	text[1 + below(strlen(text) - 2)] = '\0';
	check(!parse_whole(text) && strstr(failure(), "truncated"));
	snapshot_free(saved);
}

static int rising(const void *a, const void *b)
{
	return value_compare(number(*(const u64 *)a), number(*(const u64 *)b));
}

/* Four buckets for each power of two, as in the modules. */
static u64 bucket_width(u64 tb)
{
	return tb < 8 ? 1 : 1ULL << (61 - __builtin_clzll(tb));
}

static void a_percentile_is_in_the_bucket_of_the_true_one(void)
{
	size_t count = 1 + below(below(2) ? 5 : 300);
	u64 *calls = pool_alloc(&pool, count, sizeof(*calls)), limit = 1ULL << below(37), under = 0;
	char *text = pool_printf(&pool, "kind id from_tb to_tb calls\n");
	int bits = 1 + below(37);
	struct rows buckets;
	double last = 0;

	for (size_t i = 0; i < count; i++) {
		u64 tb = any_number(bits), from = tb - tb % bucket_width(tb);

		calls[i] = tb;
		under += tb < limit;
		text = pool_printf(&pool, "%shcall 4 %llu %llu 1\n", text, from,
				   from + bucket_width(tb));
	}
	qsort(calls, count, sizeof(*calls), rising);
	buckets = table_rows(parse("latency", text));
	check(histogram_calls_below(buckets, limit) == under);

	for (unsigned int percent = 1; percent <= 100; percent++) {
		u64 exact = calls[(count * percent + 99) / 100 - 1], width = bucket_width(exact);
		double tight = as_real(histogram_percentile(buckets, percent, number(calls[0]),
							    number(calls[count - 1])));
		double loose =
			as_real(histogram_percentile(buckets, percent, unknown(), unknown()));

		check((u64)tight / width == exact / width && (u64)loose / width == exact / width);
		check(tight >= calls[0] && tight <= calls[count - 1] && tight >= last);
		last = tight;
	}
}

/* The C library is the judge of what is UTF-8 and what is printable. */
static void any_name_is_shown_harmless_and_unlike_others(void)
{
	const char *name = any_name(), *other = any_name();
	char shown[TEXT_SIZE], other_shown[TEXT_SIZE];
	size_t width = 1 + below(12);
	wchar_t wide[TEXT_SIZE];

	text_show(shown, escaped(name), false);
	for (const char *at = shown; *at; at++)
		check(*at >= ' ' && *at <= '~');
	text_show(shown, escaped(name), true);
	text_show(other_shown, escaped(other), true);
	check(!strcmp(shown, other_shown) == !strcmp(name, other));
	check(strcmp(shown, "-") && strcmp(shown, "(other)"));

	text_cut(shown, width);
	check(text_width(shown) <= width);
	if (check(mbstowcs(wide, shown, ARRAY_SIZE(wide)) != (size_t)-1))
		for (const wchar_t *at = wide; *at; at++)
			check(!iswcntrl(*at) && *at != 0x202e && *at <= 0x10ffff);
}

static void a_time_is_shown_to_three_digits(void)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	u64 ns = any_number(50);
	char text[TEXT_SIZE], *unit;
	double shown = strtod(format_value(text, COLUMN_NS, real(ns)), &unit);
	size_t i = 0;

	while (i < ARRAY_SIZE(units) && strcmp(units[i], unit))
		i++;
	check(i < ARRAY_SIZE(units) && fabs(shown * pow(1000, i) - ns) <= 0.0051 * ns);
	check(shown < 1000 || i == 3);
}

/* Of any kind and size, and often next to a limit of a cell or of a column's width. */
static struct value any_value(void)
{
	u64 n = below(2) ? any_number(64) : power_of_ten(below(20)) - below(2);

	switch (below(7)) {
	case 0:
		return unknown();
	case 1:
		return string(escaped(any_name()));
	case 2:
		return integer(-(s64)(n / 2));
	case 3:
		return real((below(4) ? 1.0 : -1.0) * n / power_of_ten(below(20)));
	case 4:
		return number(((u128)1 << below(96)) - below(2));
	default:
		return number(n);
	}
}

static void a_cell_keeps_any_value(void)
{
	struct value value = any_value(), kept = cell_value(cell_of(&pool, value));

	check(kept.kind == value.kind && kept.high == value.high && kept.number == value.number);
}

static void a_sheet_is_sorted_and_as_wide_as_its_cells(void)
{
	const struct column columns[] = { { "a", "A", below(COLUMN_REAL + 1) }, {} };
	struct page page = {};
	struct sheet *sheet = sheet_new(&page, columns, &(struct sheet_spec) { "", "a" },
					unknown());
	int sign = below(2) ? 1 : -1;
	struct layout layout;
	char text[TEXT_SIZE];
	size_t width = 1;

	for (size_t rows = below(KEYS); rows--;) {
		struct value value = any_value();

		sheet_add_row(sheet);
		put(sheet, "a", value);
		width = MAX(width, text_width(format_value(text, columns->type, value)));
	}
	sheet_sort(sheet, sign > 0 ? "+a" : "-a");
	for (size_t row = 1; row < sheet->rows; row++) {
		struct value a = sheet_cell(sheet, row - 1, 0), b = sheet_cell(sheet, row, 0);

		check(!is_known(b) || (is_known(a) && sign * value_compare(a, b) <= 0));
	}
	layout_measure(&layout, sheet);
	check(layout.widths[0] == width);
	page_free(&page);
}

int main(void)
{
	static const struct property properties[] = {
		PROPERTY(a_table_reads_back_what_was_written),
		PROPERTY(a_damaged_number_or_row_is_refused_by_its_line),
		PROPERTY(groups_add_up),
		PROPERTY(a_difference_is_what_was_added),
		PROPERTY(wide_sums_are_exact),
		PROPERTY(a_snapshot_survives_its_file),
		PROPERTY(both_readers_of_tables_agree),
		PROPERTY(no_start_of_a_snapshot_is_one),
		PROPERTY(a_percentile_is_in_the_bucket_of_the_true_one),
		PROPERTY(any_name_is_shown_harmless_and_unlike_others),
		PROPERTY(a_time_is_shown_to_three_digits),
		PROPERTY(a_cell_keeps_any_value),
		PROPERTY(a_sheet_is_sorted_and_as_wide_as_its_cells),
	};

	return try_properties(properties, ARRAY_SIZE(properties), ROUNDS);
}
