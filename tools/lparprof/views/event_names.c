// SPDX-License-Identifier: GPL-2.0-only
/*
 * Event strings, as far as the command must understand them; perfmon.ko checks the
 * rest.  libpfm4 has the native names that the kernel does not list.
 */
#include <ctype.h>

#include "views/events.h"

#define LABEL_KEY "name="

static const char *modifiers_of(const char *event)
{
	return event + strcspn(event, ":");
}

/* ":MODIFIER..." without those that start with one of @keys. */
static const char *modifiers_except(struct pool *pool, const char *event, const char *keys)
{
	const char *kept = "";

	for (const char *at = modifiers_of(event), *next; *at; at = next) {
		bool keep = true;

		next = modifiers_of(at + 1);
		for_each_word(key, keys)
			keep &= !!strncasecmp(at + 1, key, strlen(key));
		if (keep)
			kept = pool_printf(pool, "%.300s%.*s", kept, (int)(next - at), at);
	}
	return kept;
}

/* Returns the name to show: "r4e054:k:name=PM_X" becomes "PM_X:k". */
const char *event_label(struct pool *pool, const char *event)
{
	const char *name = strcasestr(event, ":" LABEL_KEY);

	if (!name)
		return event;
	name += strlen(":" LABEL_KEY);
	return pool_printf(pool, "%.*s%s", (int)strcspn(name, ":"), name,
			   modifiers_except(pool, event, LABEL_KEY));
}

/* The modifiers that say where it counts.  Only events that agree in these have a ratio. */
const char *event_scope(struct pool *pool, const char *label)
{
	return modifiers_except(pool, label, "period= freq=");
}

bool event_is_named(const char *label, const char *names)
{
	size_t length = strcspn(label, ":");

	for_each_word(name, names)
		if (strlen(name) == length && !strncasecmp(label, name, length))
			return true;
	return false;
}

bool event_is_sampling(const char *event)
{
	return strcasestr(event, ":period=") || strcasestr(event, ":freq=");
}

static bool module_knows(const struct capture *capture, const char *name)
{
	for_each_row(row, capture_table(capture, "names"))
		if (!strcasecmp(name, as_text(get(row, "name"))))
			return true;
	return false;
}

static bool is_raw(const char *name)
{
	u64 code;

	return tolower((unsigned char)*name) == 'r' && parse_u64(name + 1, 16, &code);
}

/* The string to give the module, which has "names" in @capture.  Dies on an unknown name. */
const char *event_for_module(struct pool *pool, const struct capture *capture, const char *event)
{
	struct guess guess = { .word = pool_printf(pool, "%.*s", (int)strcspn(event, ":"), event) };
	struct native_event native;

	if (module_knows(capture, guess.word) || is_raw(guess.word))
		return event;
	for_each_row(row, capture_table(capture, "names"))
		guess_try(&guess, as_text(get(row, "name")));
	for (int index = first_native(capture); next_native(&index, &native);) {
		if (!strcasecmp(guess.word, native.name))
			return pool_printf(pool, "r%llx%s:" LABEL_KEY "%s",
					   native.code, modifiers_of(event),
					   native.name);
		guess_try(&guess, native.name);
	}
	guess_die(&guess, "event", "'lparprof events --list' shows what this PMU has");
}

/* The names differ from one PMU to the next, so they come from the module or its snapshot. */
struct snapshot *take_event_names(struct reader *reader)
{
	need_module(reader, PERFMON);
	need_tables(reader, PERFMON, "names");
	return reader_take(reader);
}

void add_event_names(struct page *page, struct sheet *sheet, const struct capture *capture)
{
	struct native_event native;

	for_each_row(row, capture_table(capture, "names")) {
		sheet_add_row(sheet);
		put_from(sheet, row, "name kind");
		put(sheet, "code", only_number(get(row, "code")));
	}
	if (first_native(capture) < 0)
		page_note(page, "libpfm4 has no names here for the PMU %s; raw codes still work",
			  as_text(info(capture, "pmu")));
	for (int index = first_native(capture); next_native(&index, &native);) {
		if (module_knows(capture, native.name))
			continue;
		sheet_add_row(sheet);
		put(sheet, "name", string(native.name));
		put(sheet, "kind", string("native"));
		put(sheet, "code", number(native.code));
		put(sheet, "description", string(native.description));
	}
}
