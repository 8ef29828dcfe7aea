// SPDX-License-Identifier: GPL-2.0-only
/*
 * What all views have in common.
 */
#include "views/view.h"

void view_prepare(const struct view *view, struct query *query, struct reader *reader)
{
	if (query->pids.text && !reader->input && system_in_pid_namespace())
		die(EX_UNAVAILABLE,
		    "--pid cannot work in a pid namespace, as the tables have the host's pids; run lparprof on the host, or use --by task");
	if (view->other_module)
		need_either_module(reader, view->module, view->other_module);
	else
		need_module(reader, view->module);
	if (view->prepare)
		view->prepare(query, reader);
	/* Totals are shown as they stand, but a measurement needs the module to count. */
	if (reader->is_timed)
		need_level(reader, view->module, "enable", 1);
}

/* NULL if the snapshot has no module of the view. */
const struct capture *view_capture(const struct view *view, const struct snapshot *snapshot)
{
	return snapshot_capture(snapshot, view->module) ?:
	       snapshot_capture(snapshot, view->other_module);
}

/* Its capture is NULL if the page's snapshot lacks the view's module. */
struct context view_context(const struct view *view, const struct query *query, struct page *page)
{
	const struct capture *capture = view_capture(view, page->snapshot);

	return (struct context) { view, query, capture, page, page->snapshot, &page->pool };
}

/* @used are the keys of the sources that the page has figures from; NULL for all. */
void note_shortfalls(struct page *page, const struct capture *capture, const char *used)
{
	const char *name = capture->module->name, *lost = "";

	if (as_real(info(capture, "enabled")) == 0)
		page_note(page, "%s is disabled; 'lparprof enable' makes it count again", name);
	for_each_row(row, capture->info) {
		const char *key = as_text(get(row, "key"));
		struct value value = get(row, "value");

		/* "source.VIEW.NAME" matters only to that view, which notes it itself. */
		if (starts_with(key, "source.") && !is_text(value, "ok") &&
		    strchr(key, '.') == strrchr(key, '.') && (!used || has_word(used, key)))
			page_note(page, "%s: %s unavailable: %s", name, strchr(key, '.') + 1,
				  as_text(value));
		/* The stall log is meant to forget, and its view says what that leaves out. */
		if (starts_with(key, "lost.") && whole(value) &&
		    !has_word("lost.stalls lost.preempted", key))
			lost = pool_printf(&page->pool, "%.500s%s%s %.0f", lost, *lost ? ", " : "",
					   strchr(key, '.') + 1, as_real(value));
	}
	if (*lost)
		page_note(page, "%s lost events or their details: %s", name, lost);
}

/* Why the module may have missed what a sheet is about, or NULL if it was able to see. */
static const char *why_blind(const struct context *ctx, const struct sheet_spec *spec)
{
	const char *module = ctx->capture->module->name;

	if (as_real(info(ctx->capture, "enabled")) == 0)
		return pool_printf(ctx->pool, "%s is disabled", module);
	for_each_word(key, spec->blind_if) {
		struct value value = info(ctx->capture, key);

		if (starts_with(key, "source.") && is_known(value) && !is_text(value, "ok"))
			return pool_printf(ctx->pool, "%s could not see: %s", module,
					   as_text(value));
		if (starts_with(key, "lost.") && whole(value))
			return pool_printf(ctx->pool, "%s lost some (%s)", module, key);
		if (!strchr(key, '.') && as_real(value) == 0)
			return pool_printf(ctx->pool, "%s had %s=0", module, key);
	}
	return NULL;
}

/*
 * Adds a sheet of the view's columns, whose figures cover @span_ns.  If it stays empty, it
 * says that nothing happened only if the module would have seen it.
 */
struct sheet *view_sheet_over(const struct context *ctx, const struct sheet_spec *spec,
			      struct value span_ns)
{
	struct sheet *sheet = sheet_new(ctx->page, ctx->view->columns, spec, span_ns);
	const char *why = spec->empty ? why_blind(ctx, spec) : NULL;

	sheet->is_blind = why;
	if (why)
		sheet->spec.empty = pool_printf(ctx->pool, EMPTY_BUT_BLIND, why);
	return sheet;
}

/* The same, over all the time for which the module has counted. */
struct sheet *view_sheet(const struct context *ctx, const struct sheet_spec *spec)
{
	return view_sheet_over(ctx, spec, ctx->capture ? elapsed_ns(ctx->capture) : unknown());
}

/* A module that goes away in mid-interval leaves a page with nothing but that note. */
void view_build(const struct view *view, const struct query *query, struct page *page)
{
	struct context ctx = view_context(view, query, page);

	if (page->snapshot->is_gap)
		return;
	if (!ctx.capture && (!page->snapshot->input || page->snapshot->is_step)) {
		page_note(page, "%s is not loaded", view->module->name);
		return;
	}
	if (!ctx.capture)
		need_capture(page->snapshot, view->module);
	view->build(&ctx);
	if (view->supplement)
		view->supplement(&ctx);
	if (query->pids.text)
		page_note(page,
			  "--pid takes in threads, but no child processes; --cgroup takes in both");
	if (!view->other_module)
		note_shortfalls(page, ctx.capture, view->sources);
}
