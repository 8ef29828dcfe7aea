/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the files of lockprof.ko share.
 *
 * Every CPU has an array of rows of figures:
 *
 *	for each name and mode, the row of the sites that found no room
 *	for each site, a row for each name that it has taken
 *	for each lock of a registered object, a row for each mode
 *
 * An event goes to its site's row, and a name's figures are the sum of its
 * sites.  The lock of an object counts in the object's row as well.
 */
#ifndef _LOCKPROF_INTERNAL_H
#define _LOCKPROF_INTERNAL_H

#include <linux/percpu.h>
#include <lockprof.h>

#include "lib/helpers.h"
#include "lib/info.h"

/* In the order of the tables' columns. */
enum lockprof_figure {
	FIGURE_LOCKS,
	FIGURE_HOLD,
	FIGURE_BLOCKS,
	FIGURE_WAIT,
	FIGURE_MAX_HOLD,
	FIGURE_MAX_WAIT,
	FIGURE_PREEMPTED,
	FIGURES
};

/* Padded, so that a row never straddles cache lines. */
struct lockprof_row {
	u64 figure[FIGURES];
	u64 pad;
};

static inline bool lockprof_is_maximum(enum lockprof_figure figure)
{
	return figure == FIGURE_MAX_HOLD || figure == FIGURE_MAX_WAIT;
}

/* Add figures, which their CPU may be writing, to a reader's. */
static inline void lockprof_merge(u64 *sum, const u64 *figures)
{
	for (int i = 0; i < FIGURES; i++) {
		u64 value = READ_ONCE(figures[i]);

		sum[i] = lockprof_is_maximum(i) ? max(sum[i], value) : sum[i] + value;
	}
}

static inline bool lockprof_is_empty(const u64 *figures)
{
	return !figures[FIGURE_LOCKS] && !figures[FIGURE_BLOCKS];
}

/* main.c */

extern struct mutex lockprof_mutex;
extern struct lp_span lockprof_span;

/* Fixed once the module is loaded.  Each is a power of two. */
extern unsigned int lockprof_max_names, lockprof_max_sites, lockprof_max_objects;

/* No name has the number 0, and its rows hold no figures. */
#define LOCKPROF_FIRST_ROW LOCKPROF_MODES

static inline unsigned int lockprof_first_site_row(void)
{
	return lockprof_max_names * LOCKPROF_MODES;
}

static inline unsigned int lockprof_first_object_row(void)
{
	return lockprof_first_site_row() + lockprof_max_sites;
}

static inline unsigned int lockprof_rows(void)
{
	return lockprof_first_object_row() + lockprof_max_objects;
}

/* cpus.c */

/**
 * struct lockprof_area - zeroed memory for each CPU that has ever been online
 * @what: for the message if there is none
 * @bytes: for each CPU
 * @pointer: where each CPU finds its own
 * @prepare: if not NULL, fills in a new one, under the hotplug lock
 * @cpus: those that have it
 * @node: for the hotplug core
 */
struct lockprof_area {
	const char *what;
	size_t bytes;
	void * __percpu *pointer;
	void (*prepare)(void *memory);
	struct cpumask cpus;
	struct hlist_node node;
};

static inline void *lockprof_area_of(const struct lockprof_area *area, unsigned int cpu)
{
	/* Pairs with the barrier before a CPU joins the mask. */
	smp_rmb();
	return *per_cpu_ptr(area->pointer, cpu);
}

int lockprof_cpus_init(void);
void lockprof_cpus_exit(void);
int lockprof_area_alloc(struct lockprof_area *area);
void lockprof_area_free(struct lockprof_area *area);
size_t lockprof_area_bytes(const struct lockprof_area *area);

/* registry.c */

enum lockprof_kind {
	NAME_PLAIN,
	NAME_OBJECT,	/* each lock has a row of its own too */
	NAME_CROWDED,	/* in objects that found no room */
	NAME_OTHER,	/* all names of a type that found no room */
};

/* What tells names apart; zero-padded, for hashing. */
struct lockprof_label {
	char text[LOCKPROF_NAME_SIZE];
	char group[LOCKPROF_GROUP_SIZE];
	u8 type;
	u8 kind;
};

struct lockprof_name {
	struct lockprof_label label;
	bool ready;
	u64 text_hash;
	struct lockprof_row gone[LOCKPROF_MODES];
};

/* What a site's row stands for.  @text is NULL for the sites that found no room. */
struct lockprof_origin {
	const struct lockprof_name *name;
	unsigned int name_id;
	enum lockprof_mode mode;
	const char *text;
	u64 text_hash;
};

extern struct lockprof_name *lockprof_names;
extern const char *const lockprof_type_words[LOCKPROF_TYPES];
extern const char *const lockprof_mode_words[LOCKPROF_MODES];

int lockprof_registry_init(void);
void lockprof_registry_exit(void);
size_t lockprof_registry_bytes(void);
unsigned int lockprof_name_limit(void);
u16 lockprof_name_id(const char *text, enum lockprof_type type, const char *group,
		     enum lockprof_kind kind);
u16 lockprof_find_row(struct lockprof_lock *prof, struct lockprof_site *site);
bool lockprof_row_origin(unsigned int row, struct lockprof_origin *origin);

/* objects.c */

/* The figures of one lock of an object, or of all that are gone. */
struct lockprof_object_sum {
	u16 name_id;
	u8 mode;
	bool gone;
	long index;
	u64 figure[FIGURES];
};

/* By row: the serial number of the object that has it, or 0. */
extern u64 *lockprof_row_serials;

int lockprof_objects_init(void);
void lockprof_objects_exit(void);
size_t lockprof_objects_bytes(void);
void lockprof_objects_orphan(const struct module *owner);
void lockprof_objects_clear(void);
struct lockprof_object_sum *lockprof_objects_read(size_t *count);

/* record.c */

/*
 * What started before this moment is not recorded.  Recorders keep preemption off
 * from reading it until they are done, so RCU can wait for them.
 */
extern u64 lockprof_epoch_tb;
#define LOCKPROF_STOPPED U64_MAX

void lockprof_set_epoch(u64 epoch_tb);
int lockprof_record_init(void);
void lockprof_record_exit(void);
size_t lockprof_record_bytes(void);
void lockprof_record_clear(void);
void lockprof_record_info(struct seq_file *m);
void lockprof_row_read(unsigned int row, u64 *sum);
void lockprof_rows_clear(unsigned int first, unsigned int count);
void lockprof_add_shared(struct lockprof_row *row, const u64 *figures);

/* side.c */

int lockprof_side_init(void);
void lockprof_side_exit(void);
size_t lockprof_side_bytes(void);
void lockprof_side_info(struct seq_file *m);
void lockprof_side_clear(void);

/* debugfs.c */

int lockprof_debugfs_init(void);
void lockprof_debugfs_exit(void);

/* sysrq.c */

/* How many rows of each table the key prints. */
#define LOCKPROF_WORST 10

int lockprof_sysrq_init(void);
void lockprof_sysrq_exit(void);
size_t lockprof_sysrq_bytes(void);
void lockprof_sysrq_info(struct seq_file *m);

static inline u64 lockprof_tb_to_us(u64 tb)
{
	return tb / (ppc_tb_freq / USEC_PER_SEC);
}

#endif /* _LOCKPROF_INTERNAL_H */
