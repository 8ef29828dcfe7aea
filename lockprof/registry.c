// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names and sites.  They are copied when first seen and stay until lockprof goes,
 * so nothing points into a consumer, and one that is loaded again finds its rows.
 *
 * A lock may be taken for the first time anywhere, even in an NMI, so there is no
 * lock and no allocation here.  An entry belongs to whoever first swaps the 64-bit
 * hash of its contents into its key; others with that hash can use it at once.
 */
#include <linux/ctype.h>
#include <linux/hash.h>
#include <linux/random.h>
#include <linux/siphash.h>

#include "lib/helpers.h"
#include "preemption.h"
#include "registry.h"

/* Bounds the search of a full table.  One that is under 90% full almost never reaches it. */
#define MAX_PROBES	128U

/* Name 0 means "not looked up yet"; then come the "(other)" of each type. */
#define RESERVED_NAMES	(1 + LOCKPROF_TYPES)

#define SITE_SIZE	108

struct site {
	u64 text_hash;
	u16 name_id;
	u8 mode;
	bool ready;
	char text[SITE_SIZE];
};

const char *const lockprof_type_words[] = { "spinlock", "rwlock", "mutex", "rwsem" };
const char *const lockprof_mode_words[] = { "write", "read" };

struct lockprof_name *lockprof_names __read_mostly;
static struct site *sites __read_mostly;
static u64 *name_keys __read_mostly, *site_keys __read_mostly;
static siphash_key_t secret __read_mostly;

/*
 * Find or take the entry for an odd @key; -1 if full.  Whoever took it may be held up for long,
 * so every caller that finds it not ready fills it in.  They all write the same bytes.
 */
static int claim(u64 *keys, unsigned int count, u64 key)
{
	unsigned int at = key >> 32;

	for (unsigned int step = 0; step < min(count, MAX_PROBES); step++) {
		u64 found;

		at = (at + step) & (count - 1);
		found = READ_ONCE(keys[at]) ?: cmpxchg(&keys[at], 0, key);
		if (!found || found == key)
			return at;
	}
	return -1;
}

static u64 hash_text(const char *text)
{
	return siphash(text, strlen(text), &secret);
}

/* The number of a name, or of its type's "(other)".  @group is NULL outside an object. */
u16 lockprof_name_id(const char *text, enum lockprof_type type, const char *group,
		     enum lockprof_kind kind)
{
	struct lockprof_label label = { .type = type, .kind = kind };
	int id;

	/* Zeroed memory makes a spinlock that works, but has no name. */
	if (!text)
		return 1 + type;
	strscpy_pad(label.text, text, sizeof(label.text));
	strscpy_pad(label.group, group ?: "", sizeof(label.group));
	id = claim(name_keys, lockprof_max_names, siphash(&label, sizeof(label), &secret) | 1);
	if (id < 0)
		return 1 + type;
	/* Pairs with the release below. */
	if (!smp_load_acquire(&lockprof_names[id].ready)) {
		lockprof_names[id].label = label;
		lockprof_names[id].text_hash = hash_text(label.text);
		/* Pairs with lockprof_describe_row(). */
		smp_store_release(&lockprof_names[id].ready, true);
	}
	return id;
}

static bool is_word(char c)
{
	return isalnum(c) || c == '_';
}

/* Where the bracket that ends just before @end opens. */
static const char *opening(const char *start, const char *end)
{
	int depth = 0;

	do {
		end--;
		depth += (*end == ')' || *end == ']') - (*end == '(' || *end == '[');
	} while (depth && end > start);
	return end;
}

/*
 * A lock in a rebuilt module is named after the last identifier of its expression, so
 * "&a->b[i].lock" and "&(c)->lock[j]" are both "lock".  A call gives its function.
 */
static noinline u16 name_from_source(const struct lockprof_site *site)
{
	const char *start = site->lock, *end = start + strlen(start), *word;
	char text[LOCKPROF_NAME_SIZE];

	while (end > start && !is_word(end[-1])) {
		const char *open = opening(start, end);
		bool is_call = end[-1] == ')' && open > start && is_word(open[-1]);

		end = is_call || end[-1] == ']' ? open : end - 1;
	}
	for (word = end; word > start && is_word(word[-1]); word--)
		;
	snprintf(text, sizeof(text), "%s:%.*s", site->module, (int)(end - word), word);
	return lockprof_name_id(text, site->type, NULL, NAME_PLAIN);
}

static void format_site(char *text, const struct lockprof_site *site)
{
	/* Shorten long names, so that the line number always fits. */
	snprintf(text, SITE_SIZE, "%.32s:%.63s:%u", site->module, site->function, site->line);
}

static noinline u64 hash_site(struct lockprof_site *site)
{
	char text[SITE_SIZE];
	u64 hash;

	format_site(text, site);
	hash = hash_text(text);
	WRITE_ONCE(site->hash, hash);
	return hash;
}

static u16 site_row(struct lockprof_site *site, u16 name_id)
{
	unsigned int spare_row = name_id * LOCKPROF_MODES + site->mode;
	u64 hash = READ_ONCE(site->hash) ?: hash_site(site);
	int at;

	at = claim(site_keys, lockprof_max_sites, (hash ^ spare_row * GOLDEN_RATIO_64) | 1);
	if (at < 0)
		return spare_row;
	/* Pairs with the release below. */
	if (!smp_load_acquire(&sites[at].ready)) {
		sites[at].text_hash = hash;
		sites[at].name_id = name_id;
		sites[at].mode = site->mode;
		format_site(sites[at].text, site);
		/* Pairs with lockprof_describe_row(). */
		smp_store_release(&sites[at].ready, true);
	}
	return lockprof_first_site_row() + at;
}

/*
 * The row for a lock at a site, when the site's cache has none.  The cache is
 * filled once: a site that takes many names must not bounce between CPUs.
 */
u16 lockprof_find_row(struct lockprof_lock *prof, struct lockprof_site *site)
{
	u16 name_id = prof ? READ_ONCE(prof->name) : name_from_source(site);
	u16 row;

	if (!name_id) {
		name_id = lockprof_name_id(prof->text, site->type, NULL, NAME_PLAIN);
		WRITE_ONCE(prof->name, name_id);
	}
	row = site_row(site, name_id);
	if (READ_ONCE(site->cached) == LOCKPROF_UNCACHED)
		WRITE_ONCE(site->cached, (u32)name_id << 16 | row);
	return row;
}

/* Whether a row below lockprof_first_object_row() is in use, and for what.  Any context. */
bool lockprof_describe_row(unsigned int row, struct lockprof_row_info *info)
{
	*info = (struct lockprof_row_info) {
		.name_id = row / LOCKPROF_MODES,
		.mode = row % LOCKPROF_MODES,
	};
	if (row >= lockprof_first_site_row()) {
		const struct site *site = &sites[row - lockprof_first_site_row()];

		/* Pairs with site_row(). */
		if (!smp_load_acquire(&site->ready))
			return false;
		info->name_id = site->name_id;
		info->mode = site->mode;
		info->text = site->text;
		info->text_hash = site->text_hash;
	}
	info->name = &lockprof_names[info->name_id];
	/* Pairs with lockprof_name_id(). */
	return smp_load_acquire(&info->name->ready);
}

void lockprof_put_name(struct seq_file *m, const struct lockprof_label *label)
{
	if (label->kind == NAME_OTHER)
		lp_put_word(m, LP_OTHER);
	else
		lp_put_text(m, label->text);
}

void lockprof_put_row(struct seq_file *m, unsigned int row)
{
	const struct lockprof_label *label;
	struct lockprof_row_info info;

	lockprof_describe_row(row, &info);
	label = &info.name->label;
	lockprof_put_name(m, label);
	lp_put_word(m, lockprof_type_words[label->type]);
	lp_put_word(m, lockprof_mode_words[info.mode]);
	if (label->kind == NAME_OBJECT || label->kind == NAME_ROWLESS)
		lp_put_text(m, label->group);
	else
		lp_put_word(m, NULL);
	if (info.text)
		lp_put_text(m, info.text);
	else
		lp_put_word(m, LP_OTHER);
}

/* Whether a figure is measured for such a lock.  Readers show "-" for one that is not. */
bool lockprof_is_known(enum lockprof_figure figure, enum lockprof_type type,
		       enum lockprof_mode mode)
{
	if (figure == FIGURE_PREEMPTED && lockprof_why_no_preempted())
		return false;
	/* An rwsem's readers are many, may sleep, and need not be the ones that release it. */
	if (type == LOCKPROF_RWSEM && mode == LOCKPROF_READ)
		return figure != FIGURE_HOLD && figure != FIGURE_MAX_HOLD &&
		       figure != FIGURE_PREEMPTED;
	return true;
}

unsigned int lockprof_name_limit(void)
{
	return lockprof_max_names - RESERVED_NAMES;
}

int lockprof_registry_init(void)
{
	get_random_bytes(&secret, sizeof(secret));
	lockprof_names = lockprof_alloc(lockprof_max_names, sizeof(*lockprof_names));
	name_keys = lockprof_alloc(lockprof_max_names, sizeof(*name_keys));
	sites = lockprof_alloc(lockprof_max_sites, sizeof(*sites));
	site_keys = lockprof_alloc(lockprof_max_sites, sizeof(*site_keys));
	if (!lockprof_names || !name_keys || !sites || !site_keys)
		return lp_no_memory("the names and sites");

	/* Real keys are odd, so an even one keeps claim() from using these entries. */
	memset64(name_keys, 2, RESERVED_NAMES);
	for (int type = 0; type < LOCKPROF_TYPES; type++) {
		lockprof_names[1 + type].label.type = type;
		lockprof_names[1 + type].label.kind = NAME_OTHER;
		lockprof_names[1 + type].ready = true;
	}
	return 0;
}
