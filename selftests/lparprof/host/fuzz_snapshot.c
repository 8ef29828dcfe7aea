// SPDX-License-Identifier: GPL-2.0-only
/*
 * Any text as a snapshot.  One that is accepted goes through every view and format,
 * which may refuse it but must not fault, nor let a control character out.
 */
#include <assert.h>
#include <setjmp.h>

#include "check.h"
#include "fuzz.h"
#include "hcall.h"
#include "output.h"

static jmp_buf refused;
static struct page page;
static struct exporter exporter;

static void on_refusal(void)
{
	longjmp(refused, 1);
}

static void show(FILE *out, const struct snapshot *snapshot, const struct view *view, int how)
{
	const struct capture *capture = snapshot_capture(snapshot, view->module);

	if (!capture)
		return;
	page_init(&page, view->name, snapshot);
	exporter.out = out;
	if (!setjmp(refused)) {
		if (how == 'b')
			view_build(view, &page);
		else if (how == 'r' && view->report)
			view->report(&page, capture);
		else if (how == 'e' && view->export)
			view->export(&exporter, capture);
		print_page(out, &page, how == 'r');
	}
	page_free(&page);
	pool_free(&exporter.pool);
}

static void show_all(FILE *out, const struct snapshot *snapshot)
{
	for_each_view(view) {
		const char *groupings = (*view)->groupings;
		char by[WORD_SIZE];

		options.by = NULL;
		for (const char *how = "bre"; *how; how++)
			show(out, snapshot, *view, *how);
		for (options.by = by; next_word(&groupings, by);)
			show(out, snapshot, *view, 'b');
	}
}

int fuzz_one(const void *data, size_t size)
{
	struct pool pool = {};
	struct snapshot *snapshot, *again, *change;
	size_t length;
	char *shown;
	FILE *out;

	need_all_tables();
	snapshot = snapshot_parse(memcpy(pool_alloc(&pool, size + 1, 1), data, size));
	if (snapshot) {
		again = snapshot_parse(snapshot_text(&pool, snapshot));
		assert(again);
		change = snapshot_subtract(snapshot, again);

		/* The size of the input picks the options, so that it alone repeats a failure. */
		options = (struct options) {
			.input = "input", .json = size % 4 == 1, .csv = size % 4 == 2,
			.folded = size % 4 == 3,
		};
		call_options.histogram = size % 5 == 1;
		call_options.slowest = size % 5 == 2;
		before_dying = on_refusal;
		out = open_memstream(&shown, &length);
		show_all(out, size % 7 ? snapshot : change);
		fclose(out);
		for (size_t i = 0; i < length; i++)
			assert(shown[i] == '\n' || (unsigned char)shown[i] >= ' ');
		free(shown);
		snapshot_free(change);
		snapshot_free(again);
		snapshot_free(snapshot);
	}
	pool_free(&pool);
	return 0;
}
