// SPDX-License-Identifier: GPL-2.0-only
/*
 * Any text as a snapshot.  One that is accepted goes through every view and format,
 * which may refuse it but must not fault, nor let a control character out.
 */
#include <assert.h>
#include <setjmp.h>

#include "check.h"
#include "fuzz.h"
#include "views/calls.h"

static jmp_buf refused;
static struct page page;
static struct exporter exporter;

static void on_refusal(void)
{
	longjmp(refused, 1);
}

static void show(struct printer *printer, const struct query *query,
		 const struct snapshot *snapshot, const struct view *view, int how)
{
	struct context ctx;

	page_init(&page, view->name, snapshot);
	page.fits_screen = how == 'r';
	ctx = view_context(view, query, &page);
	exporter.out = printer->out;
	if (ctx.capture && !setjmp(refused)) {
		if (how == 'b')
			view_build(view, query, &page);
		else if (how == 'r' && view->report)
			view->report(&ctx);
		else if (how == 'e' && view->export)
			view->export(&exporter, ctx.capture);
		print_page(printer, &page);
	}
	page_free(&page);
	pool_free(&exporter.pool);
}

static void show_all(struct printer *printer, struct query *query, const struct snapshot *snapshot)
{
	for_each_view(view) {
		const char *groupings = (*view)->groupings;
		struct query plain = { .wants_stacks = query->wants_stacks };
		struct query *asked = (*view)->columns == call_columns ? query : &plain;
		char by[WORD_SIZE];

		asked->by = NULL;
		for (const char *how = "bre"; *how; how++)
			show(printer, *how == 'b' ? asked : &plain, snapshot, *view, *how);
		for (asked->by = by; next_word(&groupings, by);)
			show(printer, asked, snapshot, *view, 'b');
	}
}

int fuzz_one(const void *data, size_t size)
{
	struct pool pool = {};
	struct snapshot *snapshot, *again, *change;
	size_t length;
	char *shown;
	FILE *out;
	struct printer printer = { .format = formats[size % 4] };
	struct query query = { .wants_stacks = printer.format->needs_stacks };

	snapshot = parse_whole(memcpy(pool_alloc(&pool, size + 1, 1), data, size));
	if (snapshot) {
		again = parse_whole(snapshot_text(&pool, snapshot));
		assert(again);
		change = snapshot_subtract(snapshot, again);

		/* The size of the input picks the options, so that it alone repeats a failure. */
		query.own[CALL_HISTOGRAM] = size % 5 == 1 ? "" : NULL;
		query.own[CALL_SLOWEST] = size % 5 == 2 ? "" : NULL;
		before_dying = on_refusal;
		out = open_memstream(&shown, &length);
		printer.out = out;
		show_all(&printer, &query, size % 7 ? snapshot : change);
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
