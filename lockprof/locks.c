// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the figures of named and rebuilt locks, for lockprof/locks and lockprof/sites.
 */
#include <linux/mm.h>

#include "lib/sums.h"
#include "locks.h"
#include "objects.h"
#include "registry.h"

/* The keys of a sum in "locks". */
enum { KEY_NAME, KEY_MODE, KEY_GONE, KEY_INDEX };

/* Find the next row of a site that has figures, from *@row on. */
static bool next_site(unsigned int *row, struct lockprof_row_info *info, u128 *figures)
{
	for (; *row < lockprof_first_object_row(); ++*row) {
		if (!lockprof_describe_row(*row, info))
			continue;
		memset(figures, 0, FIGURES * sizeof(*figures));
		lockprof_row_read(*row, figures, true);
		if (!lockprof_is_empty(figures))
			return true;
	}
	return false;
}

static void put_figures(struct seq_file *m, const struct lockprof_label *label,
			enum lockprof_mode mode, const u128 *figures)
{
	for (int i = 0; i < FIGURES; i++)
		lp_put_known(m, lockprof_is_known(i, label->type, mode), figures[i]);
}

static void put_lock(struct seq_file *m, const struct lp_sum *sum)
{
	const struct lockprof_label *label = &lockprof_names[sum->key[KEY_NAME]].label;

	lockprof_put_name(m, label);
	lp_put_word(m, lockprof_type_words[label->type]);
	lp_put_word(m, lockprof_mode_words[sum->key[KEY_MODE]]);
	if (label->kind != NAME_OBJECT && label->kind != NAME_ROWLESS) {
		seq_puts(m, " - -");
	} else {
		lp_put_text(m, label->group);
		if (label->kind == NAME_ROWLESS)
			lp_put_word(m, LP_OTHER);
		else if (sum->key[KEY_GONE])
			lp_put_word(m, "(gone)");
		else
			lp_put_s64(m, sum->key[KEY_INDEX]);
	}
	put_figures(m, label, sum->key[KEY_MODE], sum->value);
	lp_end_row(m);
}

int lockprof_locks_show(struct seq_file *m)
{
	struct lockprof_object_sum *objects;
	struct lockprof_row_info info;
	struct lp_sums sums = {};
	u128 figures[FIGURES];
	size_t count;

	objects = lockprof_objects_read(&count);
	if (!objects)
		return -ENOMEM;
	for (const struct lockprof_object_sum *o = objects; o < objects + count; o++)
		if (!lockprof_is_empty(o->figure))
			lockprof_merge(lp_sums_at(&sums, o->name_id, o->mode, o->gone,
						  o->gone ? 0 : o->index), o->figure);
	kvfree(objects);

	for (unsigned int row = 0; next_site(&row, &info, figures); row++)
		if (info.name->label.kind != NAME_OBJECT)
			lockprof_merge(lp_sums_at(&sums, info.name_id, info.mode, 0, 0),
				       figures);

	for_each_sum(sum, &sums)
		put_lock(m, sum);
	return lp_sums_free(&sums);
}

int lockprof_sites_show(struct seq_file *m)
{
	struct lockprof_row_info info;
	struct lp_sums sums = {};
	u128 figures[FIGURES];

	/* One name may be known under several types of object. */
	for (unsigned int row = 0; next_site(&row, &info, figures); row++) {
		u128 *value = lp_sums_at(&sums, info.name->text_hash, info.name->label.type,
					 info.mode, info.text_hash);

		lockprof_merge(value, figures);
		value[FIGURES] = row;
	}

	for_each_sum(sum, &sums) {
		lockprof_describe_row(sum->value[FIGURES], &info);
		lockprof_put_name(m, &info.name->label);
		lp_put_word(m, lockprof_mode_words[info.mode]);
		if (info.text)
			lp_put_text(m, info.text);
		else
			lp_put_word(m, LP_OTHER);
		put_figures(m, &info.name->label, info.mode, sum->value);
		lp_put_word(m, lockprof_type_words[info.name->label.type]);
		lp_end_row(m);
	}
	return lp_sums_free(&sums);
}

/* How many acquisitions are known only under an "(other)". */
void lockprof_locks_info(struct seq_file *m)
{
	u128 figures[FIGURES], names = 0, sites = 0, objects = 0;
	struct lockprof_row_info info;

	for (unsigned int row = 0; next_site(&row, &info, figures); row++) {
		names += info.name->label.kind == NAME_OTHER ? figures[FIGURE_LOCKS] : 0;
		objects += info.name->label.kind == NAME_ROWLESS ? figures[FIGURE_LOCKS] : 0;
		sites += info.text ? 0 : figures[FIGURE_LOCKS];
	}
	lp_info_u64(m, "limit.names", lockprof_name_limit());
	lp_info_u64(m, "limit.sites", lockprof_max_sites);
	lp_info_u64(m, "limit.objects", lockprof_max_objects);
	lp_info_u64(m, "lost.names", names);
	lp_info_u64(m, "lost.sites", sites);
	lp_info_u64(m, "lost.objects", objects);
}
