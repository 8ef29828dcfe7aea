// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adding intervals up: the reverse of snapshot_subtract().
 */
#include "model/sum.h"

#define NOTE_LIMIT	12

static const char more_notes[] = "this span has more such notes; a shorter one shows them";

static void add_notes(struct snapshot *sum, const struct snapshot *part)
{
	for (size_t i = 0; i < part->note_count && sum->note_count <= NOTE_LIMIT; i++) {
		bool is_new = true;

		for (size_t j = 0; j < sum->note_count; j++)
			is_new &= !!strcmp(sum->notes[j], part->notes[i]);
		if (is_new)
			snapshot_note(sum, "%s",
				      sum->note_count < NOTE_LIMIT ? part->notes[i] : more_notes);
	}
}

static struct table *join_info(struct pool *pool, const struct capture *old,
			       const struct capture *new)
{
	struct table *sum = table_join(pool, old->info, new->info, true);

	for_each_row(row, sum) {
		const char *key = as_text(get(row, "key"));
		bool is_sum = info_is_sum(key);
		struct value then = is_sum || starts_with(key, "source.") ? info(old, key) :
									    unknown();

		if (is_sum)
			set_cell(pool, row, "value", plus_known(then, info(new, key)));
		/* A source that was missing for a while has missed a part of the span. */
		else if (is_known(then) && is_text(get(row, "value"), "ok"))
			set_cell(pool, row, "value",
				 string(pool_printf(pool, "%s", as_text(then))));
	}
	return sum;
}

/* Either capture may be NULL, if the module was not loaded then. */
static void join_capture(struct snapshot *sum, const struct capture *old, const struct capture *new,
			 bool is_later)
{
	const struct capture *last = new ?: old;
	struct capture *capture = snapshot_add(sum, last->module);
	bool has_both = old && new;

	capture->is_broken = last->is_broken || sum->gap_ns ||
			     (has_both ? old->is_broken || !capture_continues(new, old) : is_later);
	capture->tb_hz = last->tb_hz;
	capture->info = has_both ? join_info(&sum->pool, old, new) :
				   table_join(&sum->pool, NULL, last->info, true);
	for (size_t i = 0; last->module->tables[i].name; i++) {
		const struct table_spec *spec = &last->module->tables[i];
		const struct table *earlier = has_both ? old->tables[i] : NULL;
		/* A state that is on request is a list of names, which the earlier rows need. */
		bool is_moment = spec->kind == TABLE_STATE && !spec->on_request;
		bool was_cleared = earlier && spec->generation &&
				   value_compare(info(old, spec->generation),
						 info(new, spec->generation));

		/* Counters that a part of the span lacks would be too low. */
		if (!last->tables[i] || (has_both && !earlier && spec->kind == TABLE_COUNTERS))
			continue;
		capture->is_broken |= was_cleared && earlier->header->spec->maxima;
		capture->tables[i] = table_join(&sum->pool, is_moment ? NULL : earlier,
						last->tables[i], !capture->is_broken);
		if (is_moment && !new)
			capture->tables[i]->rows = 0;
	}
}

/* A new snapshot that needs neither of these.  If @earlier is NULL, it is a copy of @later. */
struct snapshot *snapshot_join(const struct snapshot *earlier, const struct snapshot *later)
{
	struct snapshot *sum = snapshot_new();

	sum->is_interval = true;
	sum->start_ns = later->start_ns;
	sum->time_ns = later->time_ns;
	sum->gap_ns = later->gap_ns;
	if (earlier) {
		sum->start_ns = MIN(earlier->start_ns, later->start_ns);
		sum->time_ns = MAX(earlier->time_ns, later->time_ns);
		sum->gap_ns += earlier->gap_ns + later->start_ns -
			       MIN(earlier->time_ns, later->start_ns);
		add_notes(sum, earlier);
	}
	add_notes(sum, later);
	for (size_t i = 0; i < later->fact_count; i++)
		snapshot_add_fact(sum, later->facts[i].key, later->facts[i].value);
	for_each_module(module) {
		const struct capture *old = earlier ? snapshot_capture(earlier, module) : NULL;
		const struct capture *new = snapshot_capture(later, module);

		if (old || new)
			join_capture(sum, old, new, earlier);
	}
	return sum;
}

static struct snapshot *join_and_free(struct snapshot *earlier, struct snapshot *later)
{
	struct snapshot *sum = snapshot_join(earlier, later);

	snapshot_free(earlier);
	snapshot_free(later);
	return sum;
}

/* Only parts of equal size are joined, so a table that keeps growing is not copied each time. */
void sum_add(struct sum *sum, const struct snapshot *interval)
{
	struct snapshot *carry, **part = sum->parts;

	carry = snapshot_join(*part, interval);
	if (*part) {
		snapshot_free(*part);
		for (*part++ = NULL; *part; *part++ = NULL)
			carry = join_and_free(*part, carry);
	}
	*part = carry;
}

/* Returns NULL if nothing was added.  @sum is empty afterwards. */
struct snapshot *sum_finish(struct sum *sum)
{
	struct snapshot *all = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(sum->parts); i++)
		if (sum->parts[i])
			all = all ? join_and_free(sum->parts[i], all) : sum->parts[i];
	*sum = (struct sum) {};
	return all;
}
