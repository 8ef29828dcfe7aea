// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sheets of a comparison.  Each view builds its sheets for both sides, and their rows are
 * matched by name.  Figures are doubles here, and one that is not known is NaN.
 */
#include "commands/sides.h"

/* Single calls count as changed if their mean or P99 has moved by this factor. */
#define NOTABLE_FACTOR	2

/* With fewer calls, the 99th percentile is just the slowest one. */
#define P99_CALLS	100

/* The share of an outcome must move by this many standard errors, and by half of itself. */
#define NOTABLE_SIGMAS	3

const struct column change_columns[] = {
	{ "view", "VIEW", COLUMN_TEXT, "where the row is from", 4 },
	{ "name", "NAME", COLUMN_TEXT, "the call, lock or event" },
	{ "a_count", "A", COLUMN_COUNT, "how many in A", 2 },
	{ "b_count", "B", COLUMN_COUNT, "how many in B", 2 },
	{ "a_per_s", "A/S", COLUMN_RATE, "how many in a second of A" },
	{ "b_per_s", "B/S", COLUMN_RATE, "how many in a second of B" },
	{ "change_per_s", "CHANGE/S", COLUMN_RATE, "B/S less A/S", 2 },
	{ "a_ns_per_s", "A-TIME/S", COLUMN_NS, "their time in a second of A", 1 },
	{ "b_ns_per_s", "B-TIME/S", COLUMN_NS, "their time in a second of B", 1 },
	{ "change_ns_per_s", "TIME-CHANGE", COLUMN_NS, "B-TIME/S less A-TIME/S" },
	{ "change", "CHANGE", COLUMN_SHARE, "per second, of A: in time, or else in count", 3 },
	{ "size_ns_per_s", "TIME-SIZE", COLUMN_NS, "TIME-CHANGE without its sign" },
	{ "size_per_s", "SIZE/S", COLUMN_RATE, "CHANGE/S without its sign" },
	{ "a_total_ns", "A-TOTAL", COLUMN_NS, "their time in all of A" },
	{ "b_total_ns", "B-TOTAL", COLUMN_NS, "their time in all of B" },
	{ "change_total_ns", "DIFFERENCE", COLUMN_NS, "B-TOTAL less A-TOTAL", 3 },
	{ "total_change", "IN-ALL", COLUMN_SHARE, "in all, of A: in time, or else in count" },
	{ "size_total_ns", "TOTAL-SIZE", COLUMN_NS, "DIFFERENCE without its sign" },
	{ "size_count", "SIZE", COLUMN_COUNT, "B less A, without its sign" },
	{ "verdict", "VERDICT", COLUMN_TEXT, "how single calls or waits have changed" },
	{ "a_mean_ns", "A-MEAN", COLUMN_NS, "the time of one in A", 0, true },
	{ "b_mean_ns", "B-MEAN", COLUMN_NS, "the time of one in B", 0, true },
	{ "a_p99_ns", "A-P99", COLUMN_NS, "the 99th percentile in A", 1, true },
	{ "b_p99_ns", "B-P99", COLUMN_NS, "the 99th percentile in B", 1, true },
	{ "a_error_share", "A-FAIL", COLUMN_SHARE, "of A's calls, those that failed", 0, true },
	{ "b_error_share", "B-FAIL", COLUMN_SHARE, "of B's calls, those that failed", 0, true },
	{ "a_refused_share", "A-REFUSED", COLUMN_SHARE, "those with a retry or a routine code", 5,
	  true },
	{ "b_refused_share", "B-REFUSED", COLUMN_SHARE, "the same in B", 5, true },
	{ "a_errors", "A-ERRORS", COLUMN_COUNT, "how many failed in A" },
	{ "b_errors", "B-ERRORS", COLUMN_COUNT, "how many failed in B" },
	{ "rank", "RANK", COLUMN_COUNT, "of the verdict; a higher one is graver" },
	{ "a_value", "IN-A", COLUMN_TEXT, "a fact about the machine of A" },
	{ "b_value", "IN-B", COLUMN_TEXT, "the same about that of B" },
	{}
};

#define TIMES_TOO	"+a_ns_per_s +b_ns_per_s +change_ns_per_s +change"
#define RATES_TOO	"+a_per_s +b_per_s +change_per_s " TIMES_TOO
#define TOTALS_TOO	"+a_total_ns +b_total_ns +change_total_ns +total_change"
#define TOTALS		"a_total_ns b_total_ns change_total_ns total_change"
#define TIMES		"a_ns_per_s b_ns_per_s change_ns_per_s change"
#define RATE_SIZES	" +size_ns_per_s +size_per_s "
#define LATENCIES	"a_mean_ns b_mean_ns a_p99_ns b_p99_ns "
#define SHARES		"a_error_share b_error_share a_refused_share b_refused_share "
#define THE_REST	" +size_total_ns +size_count +verdict +a_mean_ns +b_mean_ns +a_p99_ns " \
			"+b_p99_ns +a_errors +b_errors"

enum { SUMMARY, CHANGES, VERDICTS, FACTS, SHEETS };

/* By rates, and by totals.  JSON has the same keys either way. */
static const struct sheet_spec specs[SHEETS][2] = {
	[SUMMARY] = {
		{ "totals", "name +view " TIMES " " TOTALS_TOO, .heading = "TIME",
		  .is_summary = true },
		{ "totals", "name +view " TIMES_TOO " " TOTALS, .heading = "TIME",
		  .is_summary = true },
	},
	[CHANGES] = {
		{ "changes", "view name +a_count +b_count a_per_s b_per_s change_per_s " TIMES
		  RATE_SIZES TOTALS_TOO THE_REST, "size_ns_per_s size_per_s",
		  .empty = "Nothing changed." },
		{ "changes", "view name a_count b_count " RATES_TOO RATE_SIZES TOTALS THE_REST,
		  "size_total_ns size_count", .empty = "Nothing changed." },
	},
	[VERDICTS] = {
		{ "verdicts", "name +view verdict a_count b_count " LATENCIES SHARES
		  "+rank +b_total_ns", "rank b_total_ns", .heading = "ONE BY ONE" },
	},
	[FACTS] = {
		{ "facts", "name a_value b_value", .heading = "ALSO DIFFERS", .is_summary = true },
	},
};

/* The first four add up over rows. */
enum { COUNT, TIME, ERRORS, REFUSALS, SUMS, MEAN = SUMS, P99, FIGURES };

/* One row of one side's sheet. */
struct entry {
	const char *name;
	int side;
	double figures[FIGURES];
};

/* What both sides have under one name.  @rows is how many rows of each side went into it. */
struct pair {
	const char *view, *name;
	size_t rows[SIDES];
	double seconds[SIDES], of[SIDES][FIGURES];
};

struct comparison {
	struct page *page;
	const struct job *job;
	const struct sides *sides;
	struct sheet *sheets[SHEETS];
	struct value elapsed_ns[SIDES];
};

static const char *name_of(struct pool *pool, const struct sheet *sheet, size_t row)
{
	const char *name = NULL;
	char text[TEXT_SIZE];

	for_each_word(key, sheet->spec.keys) {
		struct value value = sheet_get(sheet, row, key);

		if (is_known(value))
			name = list_add(pool, name, " ", value.kind == VALUE_TEXT ? value.text :
					format_value(text, COLUMN_ID, value));
	}
	return name ?: "-";
}

static double figure(const struct sheet *sheet, size_t row, const char *key)
{
	return key ? as_real(sheet_find(sheet, row, key)) : NAN;
}

/* The mean that goes with "total_ns" is "mean_ns", and with "wait_ns" it is "mean_wait_ns". */
static double figure_of_one(const struct sheet *sheet, size_t row, const char *prefix)
{
	const char *time = sheet->spec.time ?: "";
	char key[WORD_SIZE];

	snprintf(key, sizeof(key), "%s_%s", prefix, strcmp(time, "total_ns") ? time : "ns");
	return figure(sheet, row, key);
}

static struct entry entry_of(struct pool *pool, const struct sheet *sheet, size_t row, int side)
{
	double normal = figure(sheet, row, "normal");

	return (struct entry) { name_of(pool, sheet, row), side, {
		[COUNT] = figure(sheet, row, sheet->spec.count),
		[TIME] = figure(sheet, row, sheet->spec.time),
		[ERRORS] = figure(sheet, row, "errors"),
		[REFUSALS] = figure(sheet, row, "retries") + (isnan(normal) ? 0 : normal),
		[MEAN] = figure_of_one(sheet, row, "mean"),
		[P99] = figure_of_one(sheet, row, "p99"),
	} };
}

static int by_name(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;

	return strcmp(left->name, right->name);
}

/* 1 if the share of calls with this outcome has risen beyond chance, -1 if it has fallen. */
static int share_trend(const struct pair *pair, int outcome)
{
	const double *a = pair->of[A], *b = pair->of[B];
	double before = a[outcome] / a[COUNT], after = b[outcome] / b[COUNT];
	double both = (a[outcome] + b[outcome]) / (a[COUNT] + b[COUNT]);
	double error = sqrt(both * (1 - both) * (1 / a[COUNT] + 1 / b[COUNT]));
	double step = fabs(after - before);

	/* A call that failed in one side alone is worth a look, however seldom it did. */
	if (outcome == ERRORS && step > 0 && (!before || !after || before == 1 || after == 1))
		return after > before ? 1 : -1;
	if (!(step > NOTABLE_SIGMAS * error && step >= fmin(before, after) / 2))
		return 0;
	return after > before ? 1 : -1;
}

static int time_trend(const struct pair *pair, int which)
{
	double factor = pair->of[B][which] / pair->of[A][which];

	if (which == P99 && !(pair->of[A][COUNT] >= P99_CALLS && pair->of[B][COUNT] >= P99_CALLS))
		return 0;
	return (factor >= NOTABLE_FACTOR) - (factor <= 1.0 / NOTABLE_FACTOR);
}

/* Says how single calls have changed, or returns NULL.  Any worsening ranks above all else. */
static const char *verdict_of(struct pool *pool, const struct pair *pair, unsigned int *rank)
{
	int mean = time_trend(pair, MEAN), tail = time_trend(pair, P99);
	const struct {
		int trend;
		const char *worse, *better;
	} aspects[] = {
		{ share_trend(pair, ERRORS), "fails more", "fails less" },
		{ mean, "slower", "faster" },
		{ tail == mean ? 0 : tail, "P99 slower", "P99 faster" },
		{ share_trend(pair, REFUSALS), "refused more", "refused less" },
	};
	const char *verdict = NULL;

	*rank = 0;
	for (size_t i = 0; i < ARRAY_SIZE(aspects); i++) {
		*rank = *rank << 1 | (aspects[i].trend > 0);
		if (aspects[i].trend > 0)
			verdict = list_add(pool, verdict, ", ", aspects[i].worse);
		else if (aspects[i].trend < 0)
			verdict = list_add(pool, verdict, ", ", aspects[i].better);
	}
	return verdict;
}

static void put_both(struct sheet *sheet, const char *key, double a, double b)
{
	char name[WORD_SIZE] = "a_";

	stpcpy(name + 2, key);
	put(sheet, name, real(a));
	*name = 'b';
	put(sheet, name, real(b));
}

/* Each sheet takes those of these columns that it has. */
static void add_row(struct sheet *sheet, const struct pair *pair)
{
	const double *a = pair->of[A], *b = pair->of[B];
	double a_s = pair->seconds[A], b_s = pair->seconds[B];
	int lead = isnan(b[TIME] - a[TIME]) ? COUNT : TIME;

	sheet_add_row(sheet);
	put(sheet, "view", string(pair->view));
	put(sheet, "name", string(pair->name));
	put_both(sheet, "count", a[COUNT], b[COUNT]);
	put_both(sheet, "per_s", a[COUNT] / a_s, b[COUNT] / b_s);
	put_both(sheet, "ns_per_s", a[TIME] / a_s, b[TIME] / b_s);
	put_both(sheet, "total_ns", a[TIME], b[TIME]);
	put_both(sheet, "mean_ns", a[MEAN], b[MEAN]);
	put_both(sheet, "p99_ns", a[P99], b[P99]);
	put_both(sheet, "errors", a[ERRORS], b[ERRORS]);
	put_both(sheet, "error_share", a[ERRORS] / a[COUNT], b[ERRORS] / b[COUNT]);
	put_both(sheet, "refused_share", a[REFUSALS] / a[COUNT], b[REFUSALS] / b[COUNT]);
	put(sheet, "change_per_s", real(b[COUNT] / b_s - a[COUNT] / a_s));
	put(sheet, "size_per_s", real(fabs(b[COUNT] / b_s - a[COUNT] / a_s)));
	put(sheet, "change_ns_per_s", real(b[TIME] / b_s - a[TIME] / a_s));
	put(sheet, "size_ns_per_s", real(fabs(b[TIME] / b_s - a[TIME] / a_s)));
	put(sheet, "change", real((b[lead] / b_s - a[lead] / a_s) / (a[lead] / a_s)));
	put(sheet, "change_total_ns", real(b[TIME] - a[TIME]));
	put(sheet, "size_total_ns", real(fabs(b[TIME] - a[TIME])));
	put(sheet, "size_count", real(fabs(b[COUNT] - a[COUNT])));
	put(sheet, "total_change", real((b[lead] - a[lead]) / a[lead]));
}

/* A figure that only one side knows may have changed, unless it is 0. */
static bool differ(double a, double b)
{
	return isnan(a) == isnan(b) ? fabs(b - a) > 0 : fmax(a, b) > 0;
}

static void add_pair(struct comparison *all, const struct pair *pair)
{
	const char *verdict;
	bool has_changed;
	unsigned int rank;

	verdict = verdict_of(&all->page->pool, pair, &rank);
	/* Every call of a kind that only B has is new, and so is its failure. */
	if (!pair->of[A][COUNT] && pair->of[B][ERRORS] > 0) {
		verdict = "new, and fails";
		rank = 1 << 3;
	}
	has_changed = verdict;
	for (int i = COUNT; i <= TIME; i++)
		has_changed |= differ(pair->of[A][i] / pair->seconds[A],
				      pair->of[B][i] / pair->seconds[B]) ||
			       (all->sides->by_totals && differ(pair->of[A][i], pair->of[B][i]));
	if (has_changed) {
		add_row(all->sheets[CHANGES], pair);
		put(all->sheets[CHANGES], "verdict", string(verdict));
	}
	if (verdict) {
		add_row(all->sheets[VERDICTS], pair);
		put(all->sheets[VERDICTS], "verdict", string(verdict));
		put(all->sheets[VERDICTS], "rank", number(rank));
	}
}

static struct pair new_pair(const char *view, const char *name, const struct sheet *const *sheets)
{
	struct pair pair = { view, name };

	for (int side = A; side < SIDES; side++) {
		pair.seconds[side] = as_real(sheets[side]->elapsed_ns) / NSEC_PER_SEC;
		for (int i = 0; i < FIGURES; i++)
			pair.of[side][i] = NAN;
	}
	return pair;
}

/* A mean or a percentile of several rows is not known. */
static void add_entry(struct pair *pair, const struct entry *entry)
{
	double *figures = pair->of[entry->side];
	bool is_first = !pair->rows[entry->side]++;

	for (int i = 0; i < FIGURES; i++)
		figures[i] = is_first ? entry->figures[i] :
			     i < SUMS ? figures[i] + entry->figures[i] : NAN;
}

/* A row that one side lacks counts as zero there, but only if that side would have seen it. */
static void fill_absent(struct pair *pair, const struct sheet *const *sheets)
{
	for (int side = A; side < SIDES; side++)
		for (int i = 0; i < SUMS && !pair->rows[side] && !sheets[side]->is_blind; i++)
			pair->of[side][i] = isnan(pair->of[!side][i]) && i != COUNT ? NAN : 0;
}

/* Like the view's own shares, this leaves out the time of rows that have no share. */
static double total_time(const struct sheet *sheet)
{
	double sum = sheet->rows || sheet->is_blind ? NAN : 0;
	bool has_shares = has_word(sheet->spec.columns, "share");

	for (size_t row = 0; row < sheet->rows; row++) {
		double ns = figure(sheet, row, sheet->spec.time);

		if (!isnan(ns))
			sum = (isnan(sum) ? 0 : sum) +
			      (has_shares && isnan(figure(sheet, row, "share")) ? 0 : ns);
	}
	return sum;
}

static void add_total(struct comparison *all, const char *view, const struct sheet *const *sheets)
{
	const char *time = sheets[A]->spec.time, *name = sheets[A]->spec.name;
	struct pair pair;

	if (!time)
		return;
	if (strcmp(time, "total_ns"))
		name = pool_printf(&all->page->pool, "%s %.*s", name, (int)strcspn(time, "_"),
				   time);
	pair = new_pair(view, name, sheets);
	for (int side = A; side < SIDES; side++)
		pair.of[side][TIME] = total_time(sheets[side]);
	if (pair.of[A][TIME] > 0 || pair.of[B][TIME] > 0)
		add_row(all->sheets[SUMMARY], &pair);
}

static void compare_sheets(struct comparison *all, const char *view,
			   const struct sheet *const *sheets)
{
	struct pool *pool = &all->page->pool;
	size_t count = sheets[A]->rows + sheets[B]->rows;
	struct entry *entry = pool_alloc(pool, count, sizeof(*entry)), *end = entry;

	for (int side = A; side < SIDES; side++) {
		for (size_t row = 0; row < sheets[side]->rows; row++)
			*end++ = entry_of(pool, sheets[side], row, side);
		if (!is_known(all->elapsed_ns[side]))
			all->elapsed_ns[side] = sheets[side]->elapsed_ns;
	}
	qsort(entry, count, sizeof(*entry), by_name);
	while (entry < end) {
		struct pair pair = new_pair(view, entry->name, sheets);

		while (entry < end && !strcmp(entry->name, pair.name))
			add_entry(&pair, entry++);
		fill_absent(&pair, sheets);
		add_pair(all, &pair);
	}
	add_total(all, view, sheets);
}

/* Of a view's own notes, only those on what its figures leave out bear on these columns. */
static void pass_notes(struct page *to, const struct side *side, struct page *from,
		       size_t snapshot_notes, const struct context *ctx)
{
	size_t view_notes = from->note_count;

	note_shortfalls(from, ctx->capture, ctx->view->sources);
	for (size_t i = 0; i < from->note_count; i++)
		if (i < snapshot_notes || i >= view_notes || strstr(from->notes[i], "detail=") ||
		    strstr(from->notes[i], "percentiles") || strstr(from->notes[i], " lost ") ||
		    strstr(from->notes[i], " unavailable"))
			page_note(to, "%s: %s", side->label, from->notes[i]);
}

/* Leaves @own without sheets if this side has nothing to compare. */
static void build_side(struct comparison *all, const struct side *side, const struct view *view,
		       struct page *own)
{
	const struct capture *capture = view_capture(view, side->snapshot);
	bool is_named = all->job->view;
	size_t snapshot_notes;
	struct context ctx;

	page_init(own, view->name, side->snapshot);
	ctx = view_context(view, &all->job->query, own);
	snapshot_notes = own->note_count;
	if (is_named && !capture)
		need_capture(side->snapshot, view->module);
	if (!capture) {
		page_note(all->page, "%s has no figures of %s", side->label, view->module->name);
		return;
	}
	if (!(as_real(elapsed_ns(capture)) > 0)) {
		page_note(all->page, "%s: the figures of %s cover no known time", side->label,
			  view->module->name);
		return;
	}
	if (!is_named && !optional_table(capture, view->table))
		return;
	(!is_named && view->compare ? view->compare : view->build)(&ctx);
	if (is_named && (!page_main_sheet(own) || !page_main_sheet(own)->spec.keys))
		die(EX_USAGE, "this table of '%s' has no rows that can be compared", view->name);
	/* A disabled module counts no time either, so what it has not seen is still zero. */
	for (struct sheet *sheet = own->sheets; sheet; sheet = sheet->next)
		sheet->is_blind &= as_real(info(capture, "enabled")) != 0;
	pass_notes(all->page, side, own, snapshot_notes, &ctx);
}

static const struct sheet *counterpart(const struct page *page, const struct sheet *sheet)
{
	const struct sheet *other = page->sheets;

	while (other && strcmp(other->spec.name, sheet->spec.name))
		other = other->next;
	return other;
}

/* What only one side measured, such as the kernel's locks, has neither come nor gone. */
static bool are_measured(struct comparison *all, const struct sheet *const *sheets)
{
	bool in_a = as_real(sheets[A]->elapsed_ns) > 0;
	bool in_b = sheets[B] && as_real(sheets[B]->elapsed_ns) > 0;

	if (sheets[B] && in_a != in_b)
		page_note(all->page, "%s: '%s' was not being measured, so it is not compared",
			  all->sides->each[in_a ? B : A].label, sheets[A]->spec.name);
	return in_a && in_b;
}

/* All sheets of a view's compare() are compared, but only the main one of its build(). */
static void compare_view(struct comparison *all, const struct view *view)
{
	const struct side *each = all->sides->each;
	struct page pages[SIDES];

	if (!all->job->view && !view_capture(view, each[A].snapshot) &&
	    !view_capture(view, each[B].snapshot))
		return;
	for (int side = A; side < SIDES; side++)
		build_side(all, &each[side], view, &pages[side]);
	for (const struct sheet *a = page_main_sheet(&pages[A]); a;
	     a = view->compare && !all->job->view ? a->next : NULL) {
		const struct sheet *sheets[SIDES] = { a, counterpart(&pages[B], a) };

		if (a->spec.keys && are_measured(all, sheets))
			compare_sheets(all, view->name, sheets);
	}
	page_free(&pages[A]);
	page_free(&pages[B]);
}

static void add_fact(struct sheet *sheet, const char *name, const char *a, const char *b)
{
	if (!a || !b || !*a || !*b || !strcmp(a, b))
		return;
	sheet_add_row(sheet);
	put(sheet, "name", string(name));
	put(sheet, "a_value", string(a));
	put(sheet, "b_value", string(b));
}

/* A lower threshold finds more stalls, and more detail makes each call a little dearer. */
static void compare_settings(struct comparison *all, const struct capture *a,
			     const struct capture *b)
{
	struct pool *pool = &all->page->pool;

	for_each_word(key, "detail stall_us")
		if (is_number(info(a, key)) && is_number(info(b, key)))
			add_fact(all->sheets[FACTS],
				 pool_printf(pool, "%s %s", a->module->name, key),
				 pool_printf(pool, "%llu", info(a, key).number),
				 pool_printf(pool, "%llu", info(b, key).number));
}

/* Another kernel, entitlement or number of CPUs explains many a change. */
static void compare_facts(struct comparison *all)
{
	const struct snapshot *a = all->sides->each[A].snapshot, *b = all->sides->each[B].snapshot;

	add_fact(all->sheets[FACTS], "command", a->command, b->command);
	for (const struct fact *fact = a->facts; fact != a->facts + a->fact_count; fact++)
		if (!has_word("boot_id time_zone_rule", fact->key))
			add_fact(all->sheets[FACTS], fact->key, fact->value,
				 snapshot_fact(b, fact->key));
	for_each_capture(in_a, a)
		if (snapshot_capture(b, in_a->module))
			compare_settings(all, in_a, snapshot_capture(b, in_a->module));
}

/* The length of the runs goes first: it is what their owner cares about. */
static void add_lengths(struct comparison *all)
{
	struct sheet *sheet = all->sheets[SUMMARY];
	struct pair pair = { NULL, "elapsed", .seconds = { NAN, NAN } };
	size_t size = sheet->width * sizeof(*sheet->cells);
	struct cell row[SHEET_COLUMNS];

	for (int side = A; side < SIDES; side++)
		pair.of[side][TIME] = as_real(all->elapsed_ns[side]);
	add_row(sheet, &pair);
	memcpy(row, sheet_row(sheet, sheet->rows - 1), size);
	memmove(sheet_row(sheet, 1), sheet->cells, (sheet->rows - 1) * size);
	memcpy(sheet->cells, row, size);
}

/* Adds the sheets, and gives the page its title.  They point into @sides. */
void add_changes(struct page *page, const struct job *job, const struct sides *sides)
{
	struct comparison all = { page, job, sides };
	const struct side *each = sides->each;

	for (int i = 0; i < SHEETS; i++)
		all.sheets[i] = sheet_new(page, change_columns,
					  &specs[i][specs[i][1].name && sides->by_totals],
					  unknown());
	for_each_view(view)
		if (!job->view || *view == job->view)
			compare_view(&all, *view);
	if (!is_known(all.elapsed_ns[A]))
		die(EX_DATAERR, "nothing can be compared: %s",
		    page->note_count ? page->notes[page->note_count - 1] : "there are no figures");
	if (sides->by_totals)
		add_lengths(&all);
	compare_facts(&all);
	page->title = pool_printf(&page->pool, "A: %s, %s   B: %s, %s", each[A].title,
				  format_ns(&page->pool, all.elapsed_ns[A]), each[B].title,
				  format_ns(&page->pool, all.elapsed_ns[B]));
}
