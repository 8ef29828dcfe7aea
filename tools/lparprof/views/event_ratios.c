// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ratios of events that were counted in one place.
 */
#include "views/events.h"

#define CLOCKS "cpu-clock task-clock"

/* Related rows are together, and a context has no more than half this many at a time. */
#define RELATED_ROWS 64

/*
 * The first that applies is shown.  A NULL part is any but cycles, instructions and time.
 * The events of a pair are put into a group.  The others' base is on a fixed counter or is
 * time, and so is counted through all turns.
 */
static const struct {
	struct ratio ratio;
	bool is_pair;
} usual[] = {
	{ { "IPC", INSTRUCTIONS, CYCLES, 1 }, true },
	{ { "GHz", CYCLES, CLOCKS, 1 } },
	{ { "% of cycles",
	    "stalled-cycles-frontend stalled-cycles-backend idle-cycles-frontend idle-cycles-backend",
	    CYCLES, 100 } },
	{ { "% of references", "cache-misses", "cache-references", 100 }, true },
	{ { "% of branches", "branch-misses", "branches branch-instructions", 100 }, true },
	{ { "% of loads", "L1-dcache-load-misses", "L1-dcache-loads", 100 }, true },
	{ { "% of loads", "LLC-load-misses", "LLC-loads", 100 }, true },
	{ { "per 1000 instructions", NULL, INSTRUCTIONS, 1000 } },
};

static const char *event_at(const struct sheet *sheet, size_t row)
{
	return as_text(sheet_get(sheet, row, "event"));
}

static bool are_related(const struct sheet *sheet, size_t a, size_t b)
{
	for_each_word(key, "context region cpu")
		if (value_compare(sheet_get(sheet, a, key), sheet_get(sheet, b, key)))
			return false;
	return true;
}

/* Move on to the rows of the next place.  Start with @first and @end at 0. */
bool next_related(struct related *rows)
{
	rows->first = rows->end;
	while (rows->end < rows->sheet->rows && rows->end - rows->first < RELATED_ROWS &&
	       are_related(rows->sheet, rows->first, rows->end))
		rows->end++;
	return rows->end > rows->first;
}

static bool is_scaled(const struct sheet *sheet, size_t row)
{
	return as_real(sheet_get(sheet, row, "counted_share")) < 1;
}

static int togetherness(const struct sheet *sheet, size_t a, size_t b)
{
	struct value group = sheet_get(sheet, a, "group");

	if ((!is_scaled(sheet, a) && !is_scaled(sheet, b)) ||
	    (is_known(group) && !value_compare(group, sheet_get(sheet, b, "group"))))
		return TOGETHER;
	return is_scaled(sheet, a) && is_scaled(sheet, b) ? AT_OTHER_TIMES : WITHIN_ITS_TIME;
}

/*
 * @ratio of @row and the best base among @rows.  Events may have been added at different
 * times, so this divides rates and not counts.
 */
struct quotient divide(struct pool *pool, const struct related *rows, size_t row,
		       const struct ratio *wanted)
{
	const struct sheet *sheet = rows->sheet;
	const char *event = event_at(sheet, row);
	struct quotient best = { .part = row };

	if (wanted->part ? !event_is_named(event, wanted->part) :
	    event_is_named(event, CYCLES " " INSTRUCTIONS " " CLOCKS))
		return best;
	for (size_t base = rows->first; base < rows->end; base++) {
		if (togetherness(sheet, row, base) <= (int)best.togetherness ||
		    !event_is_named(event_at(sheet, base), wanted->base) ||
		    strcmp(event_scope(pool, event), event_scope(pool, event_at(sheet, base))))
			continue;
		best.value = real(wanted->scale * as_real(sheet_get(sheet, row, rows->rate)) /
				  as_real(sheet_get(sheet, base, rows->rate)));
		best.base = base;
		best.togetherness = togetherness(sheet, row, base);
	}
	return best;
}

void note_if_apart(struct page *page, const struct sheet *sheet, struct quotient quotient)
{
	if (quotient.togetherness == AT_OTHER_TIMES && is_known(quotient.value))
		page_note(page, "%s and %s were counted in different turns, so their ratio is %s",
			  event_at(sheet, quotient.part), event_at(sheet, quotient.base),
			  "only as steady as the load");
}

static void add_ratio(struct page *page, struct sheet *sheet, const struct related *rows,
		      size_t row, bool if_apart)
{
	for (size_t i = 0; i < ARRAY_SIZE(usual); i++) {
		struct pool scopes = {};
		struct quotient quotient = divide(&scopes, rows, row, &usual[i].ratio);

		pool_free(&scopes);
		if (!is_known(quotient.value) ||
		    (quotient.togetherness == AT_OTHER_TIMES && !if_apart))
			continue;
		sheet_set(sheet, row, "ratio", quotient.value);
		sheet_set(sheet, row, "ratio_name", string(usual[i].ratio.meaning));
		note_if_apart(page, sheet, quotient);
		return;
	}
}

/*
 * Fill the columns "ratio" and "ratio_name", from the column @rate.  The events of
 * --metrics are grouped for their own ratios, and others among them would be noise.
 */
void add_ratios(const struct context *ctx, struct sheet *sheet, const char *rate)
{
	for (struct related rows = { sheet, rate }; next_related(&rows);)
		for (size_t row = rows.first; row < rows.end; row++)
			add_ratio(ctx->page, sheet, &rows, row, !ctx->query->own[EVENT_METRICS]);
}

/* Whether two event strings have a ratio for which they are to be counted together. */
bool events_are_a_pair(struct pool *pool, const char *a, const char *b)
{
	a = event_label(pool, a);
	b = event_label(pool, b);
	for (size_t i = 0; i < ARRAY_SIZE(usual); i++) {
		const struct ratio *pair = &usual[i].ratio;

		if (usual[i].is_pair &&
		    ((event_is_named(a, pair->part) && event_is_named(b, pair->base)) ||
		     (event_is_named(b, pair->part) && event_is_named(a, pair->base))))
			return !strcmp(event_scope(pool, a), event_scope(pool, b));
	}
	return false;
}
