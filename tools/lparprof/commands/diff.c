// SPDX-License-Identifier: GPL-2.0-only
/*
 * "lparprof diff": two snapshots side by side, per second.
 */
#include "commands/command.h"

#define COUNTS	"+a_count +b_count a_per_s b_per_s change_per_s"
#define TIMES	"a_ns_per_s b_ns_per_s change_ns_per_s"

enum { A, B, SIDES };

/* A row of one side's sheet, with 0 for the other side; or the sum of the rows of one name. */
struct entry {
	const char *name;
	double count[SIDES], time[SIDES];
};

struct side {
	const char *path;
	struct snapshot *saved, *between;
	const struct snapshot *snapshot;
	struct page page;
	const struct sheet *sheet;
	struct value elapsed_ns;
};

static const struct column columns[] = {
	{ "view", "VIEW", COLUMN_TEXT, "where the row is from", 4 },
	{ "name", "NAME", COLUMN_TEXT, "the call, lock or event" },
	{ "a_count", "A", COLUMN_COUNT, "how many in A" },
	{ "b_count", "B", COLUMN_COUNT, "how many in B" },
	{ "a_per_s", "A/S", COLUMN_RATE, "how many in a second of A" },
	{ "b_per_s", "B/S", COLUMN_RATE, "how many in a second of B" },
	{ "change_per_s", "CHANGE/S", COLUMN_RATE, "B/S less A/S", 2 },
	{ "a_ns_per_s", "A-TIME/S", COLUMN_NS, "their time in a second of A", 1 },
	{ "b_ns_per_s", "B-TIME/S", COLUMN_NS, "their time in a second of B", 1 },
	{ "change_ns_per_s", "TIME-CHANGE", COLUMN_NS, "B-TIME/S less A-TIME/S" },
	{ "change", "CHANGE", COLUMN_SHARE, "of A: in time, or else in count", 3 },
	{ "size_ns_per_s", "TIME-SIZE", COLUMN_NS, "TIME-CHANGE without its sign" },
	{ "size_per_s", "SIZE/S", COLUMN_RATE, "CHANGE/S without its sign" },
	{}
};

static const struct sheet_spec diff_sheet = {
	.name = "changes", .sort = "size_ns_per_s size_per_s", .empty = "Nothing changed.",
	.columns = "view name " COUNTS " " TIMES " change +size_ns_per_s +size_per_s",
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

static int by_name(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;

	return strcmp(left->name, right->name);
}

static void add_change(struct sheet *diff, const char *view, const struct side *sides,
		       const struct entry *entry)
{
	double rate[SIDES], time[SIDES], *lead;

	for (int side = A; side < SIDES; side++) {
		double seconds = as_real(sides[side].sheet->elapsed_ns) / NSEC_PER_SEC;

		rate[side] = entry->count[side] / seconds;
		time[side] = sides[side].sheet->spec.time ? entry->time[side] / seconds : NAN;
	}
	if (!(fabs(rate[B] - rate[A]) > 0) && !(fabs(time[B] - time[A]) > 0))
		return;
	lead = isnan(time[B] - time[A]) ? rate : time;
	sheet_add_row(diff);
	put(diff, "view", string(view));
	put(diff, "name", string(entry->name));
	put(diff, "a_count", real(entry->count[A]));
	put(diff, "b_count", real(entry->count[B]));
	put(diff, "a_per_s", real(rate[A]));
	put(diff, "b_per_s", real(rate[B]));
	put(diff, "change_per_s", real(rate[B] - rate[A]));
	put(diff, "a_ns_per_s", real(time[A]));
	put(diff, "b_ns_per_s", real(time[B]));
	put(diff, "change_ns_per_s", real(time[B] - time[A]));
	put(diff, "change", real((lead[B] - lead[A]) / lead[A]));
	put(diff, "size_ns_per_s", real(fabs(time[B] - time[A])));
	put(diff, "size_per_s", real(fabs(rate[B] - rate[A])));
}

static void add_changes(struct page *page, struct sheet *diff, const char *view,
			const struct side *sides)
{
	size_t count = sides[A].sheet->rows + sides[B].sheet->rows;
	struct entry *entries = pool_alloc(&page->pool, count, sizeof(*entries)), *end = entries;

	for (int side = A; side < SIDES; side++) {
		const struct sheet *sheet = sides[side].sheet;

		for (size_t row = 0; row < sheet->rows; row++, end++) {
			end->name = name_of(&page->pool, sheet, row);
			end->count[side] = as_real(sheet_get(sheet, row, sheet->spec.count));
			if (sheet->spec.time)
				end->time[side] = as_real(sheet_get(sheet, row, sheet->spec.time));
		}
	}
	qsort(entries, count, sizeof(*entries), by_name);
	for (struct entry *sum = entries, *next; sum < end; sum = next) {
		for (next = sum + 1; next < end && !by_name(sum, next); next++) {
			for (int side = A; side < SIDES; side++) {
				sum->count[side] += next->count[side];
				sum->time[side] += next->time[side];
			}
		}
		add_change(diff, view, sides, sum);
	}
}

/* Returns false if this side has nothing to compare. */
static bool build_side(const struct job *job, struct page *page, struct side *side,
		       const struct view *view)
{
	const struct capture *capture = snapshot_capture(side->snapshot, view->module);
	bool is_named = job->view;
	size_t snapshot_notes;
	struct context ctx;

	page_init(&side->page, view->name, side->snapshot);
	ctx = view_context(view, &job->query, &side->page);
	snapshot_notes = side->page.note_count;
	if (is_named)
		need_capture(side->snapshot, view->module);
	if (!capture) {
		page_note(page, "%s has no figures of %s", side->path, view->module->name);
		return false;
	}
	if (!(as_real(elapsed_ns(capture)) > 0)) {
		page_note(page, "%s: the figures of %s cover no known time", side->path,
			  view->module->name);
		return false;
	}
	(!is_named && view->compare ? view->compare : view->build)(&ctx);
	side->sheet = page_main_sheet(&side->page);
	if (is_named && (!side->sheet || !side->sheet->spec.keys))
		die(EX_USAGE, "this table of '%s' has no rows that can be compared", view->name);
	if (side->sheet && !is_known(side->elapsed_ns))
		side->elapsed_ns = side->sheet->elapsed_ns;

	/* The view's own notes are about columns that are not shown here. */
	side->page.note_count = snapshot_notes;
	note_shortfalls(&side->page, capture);
	for (size_t i = 0; i < side->page.note_count; i++)
		page_note(page, "%s: %s", side->path, side->page.notes[i]);
	return side->sheet && side->sheet->spec.keys;
}

static bool compare_view(const struct job *job, struct page *page, struct sheet *diff,
			 struct side *sides, const struct view *view)
{
	bool comparable;

	if (!job->view && !snapshot_capture(sides[A].snapshot, view->module) &&
	    !snapshot_capture(sides[B].snapshot, view->module))
		return false;
	comparable = build_side(job, page, &sides[A], view);
	comparable &= build_side(job, page, &sides[B], view);
	if (comparable)
		add_changes(page, diff, view->name, sides);
	page_free(&sides[A].page);
	page_free(&sides[B].page);
	return comparable;
}

/* Whether @later's totals take in all of @earlier's. */
static bool includes(const struct snapshot *later, const struct snapshot *earlier)
{
	if (later->is_interval || earlier->is_interval ||
	    strcmp(snapshot_fact(later, "boot_id") ?: "", snapshot_fact(earlier, "boot_id") ?: ""))
		return false;
	for_each_capture(new, later) {
		const struct capture *old = snapshot_capture(earlier, new->module);

		if (old && is_known(info(new, "loaded_tb")) && capture_continues(new, old) &&
		    as_real(elapsed_ns(new)) > as_real(elapsed_ns(old)))
			return true;
	}
	return false;
}

static void read_sides(struct job *job, struct side *sides, char **paths)
{
	if (!paths[A] || !paths[B] || paths[SIDES])
		die(EX_USAGE, "'diff' takes two snapshots");
	signals_defer(false);
	reader_open(&job->reader, paths[A]);
	job_prepare(job);
	for (int side = A; side < SIDES; side++) {
		reader_open(&job->reader, paths[side]);
		sides[side].path = paths[side];
		sides[side].saved = reader_take(&job->reader);
		sides[side].snapshot = sides[side].saved;
	}
}

static int run_diff(const struct options *options)
{
	struct job job = job_new(options);
	struct side sides[SIDES] = {};
	struct snapshot none = {};
	struct sheet *diff;
	struct page page;
	bool any = false;

	read_sides(&job, sides, options->operands);
	page_init(&page, diff_command.name, &none);
	for (int side = A; side < SIDES; side++) {
		if (!includes(sides[side].saved, sides[!side].saved))
			continue;
		sides[side].between = snapshot_subtract(sides[side].saved, sides[!side].saved);
		sides[side].snapshot = sides[side].between;
		page_note(&page, "%s counts on from %s, so only what came after that is compared",
			  sides[side].path, sides[!side].path);
	}
	diff = sheet_new(&page, columns, &diff_sheet, unknown());
	for_each_view(view)
		if (!job.view || *view == job.view)
			any |= compare_view(&job, &page, diff, sides, *view);
	if (!any)
		die(EX_DATAERR, "nothing can be compared per second: %s",
		    page.note_count ? page.notes[page.note_count - 1] : "there are no figures");
	page.title = pool_printf(&page.pool, "A: %s, %s   B: %s, %s",
				 sides[A].path, format_ns(&page.pool, sides[A].elapsed_ns),
				 sides[B].path, format_ns(&page.pool, sides[B].elapsed_ns));
	job_print(&job, &page, options->file);
	for (int side = A; side < SIDES; side++) {
		snapshot_free(sides[side].between);
		snapshot_free(sides[side].saved);
	}
	return 0;
}

const struct command diff_command = {
	.name = "diff",
	.operands = "A B",
	.summary = "what changed between two snapshots, per second, largest first",
	.examples = "lparprof diff good.json bad.json\n"
		    "lparprof diff hcalls --by caller good.json bad.json",
	.takes = TAKES_FORMAT | TAKES_COLUMNS,
	.takes_view = true,
	.names = SIZE_MAX,
	.columns = columns,
	.run = run_diff,
};
