// SPDX-License-Identifier: GPL-2.0-only
/*
 * What all views have in common.
 */
#include <unistd.h>

#include "view.h"

const struct view *const views[] = {
#define VIEW(name) (&name##_view)
#include "view_list.h"
	NULL
};

const struct module *const *all_modules(void)
{
	static const struct module *modules[MODULE_LIMIT + 1];

	if (modules[0])
		return modules;
	for_each_view(view) {
		size_t i = 0;

		while (modules[i] && modules[i] != (*view)->module)
			i++;
		modules[i] = (*view)->module;
	}
	return modules;
}

const struct view *view_find(const char *name)
{
	for_each_view(view)
		if (!strcmp((*view)->name, name))
			return *view;
	return NULL;
}

void die_not_loaded(const struct module *module)
{
	struct pool pool = {};
	const char *own = pool_printf(&pool, "%s/%s", debugfs_root(), module->name);

	/* Only a kernel with CONFIG_HCALL_STATS has such a directory without our module. */
	if (!access(own, F_OK))
		die(EX_UNAVAILABLE,
		    "%s is not loaded; run 'modprobe %s', or read the kernel's own counts with --input %s",
		    module->name, module->name, own);
	die(EX_UNAVAILABLE, "%s is not loaded; run 'modprobe %s' or pass --load", module->name,
	    module->name);
}

static void check_grouping(const struct view *view)
{
	struct guess guess = { .word = options.by };
	const char *groupings = view->groupings;
	char word[WORD_SIZE], advice[8 * WORD_SIZE];

	while (next_word(&groupings, word)) {
		if (is_by(word))
			return;
		guess_try(&guess, word);
	}
	snprintf(advice, sizeof(advice), "there are: %s", view->groupings);
	guess_die(&guess, "grouping", advice);
}

/* Totals are shown as they stand, but a measurement needs the module to count. */
static void need_counting(const struct module *module)
{
	if (is_timed())
		need_level(module, "enable", 1);
}

void view_prepare(const struct view *view)
{
	if (options.by)
		check_grouping(view);
	need_module(view->module);
	if (!options.input && !module_hold(view->module, options.load))
		die_not_loaded(view->module);
	if (view->prepare)
		view->prepare();
	need_counting(view->module);
}

/* For the commands that take whichever modules there are. */
void views_prepare_all(void)
{
	bool any = options.input;

	for_each_module(module) {
		/* The first is the one that nobody can do without. */
		bool load = options.load &&
			    (module == all_modules() || module_is_installed(*module));

		need_module(*module);
		if (!options.input)
			any |= module_hold(*module, load);
	}
	if (!any)
		die_not_loaded(*all_modules());
	for_each_module(module)
		need_counting(*module);
}

void note_shortfalls(struct page *page, const struct capture *capture)
{
	const char *name = capture->module->name, *lost = "";

	if (as_real(info(capture, "enabled")) == 0)
		page_note(page, "%s is disabled; 'lparprof enable' makes it count again", name);
	for_each_row(row, capture->info) {
		const char *key = as_text(get(row, "key"));
		struct value value = get(row, "value");

		if (starts_with(key, "source.") && strcmp(as_text(value), "ok"))
			page_note(page, "%s: %s unavailable: %s", name, strchr(key, '.') + 1,
				  as_text(value));
		if (starts_with(key, "lost.") && is_number(value) && value.number)
			lost = pool_printf(&page->pool, "%.500s%s%s %llu", lost, *lost ? ", " : "",
					   strchr(key, '.') + 1, value.number);
	}
	if (*lost)
		page_note(page, "%s lost events or their details: %s", name, lost);
}

/* A module that goes away in mid-interval leaves a page with nothing but that note. */
void view_build(const struct view *view, struct page *page)
{
	const struct capture *capture = snapshot_capture(page->snapshot, view->module);

	if (capture) {
		view->build(page, capture);
		note_shortfalls(page, capture);
	} else if (options.input) {
		die(EX_DATAERR, "%s has no figures of %s", options.input, view->module->name);
	} else {
		page_note(page, "%s is not loaded", view->module->name);
	}
}
