// SPDX-License-Identifier: GPL-2.0-only
/*
 * Registered objects, and the rows that their locks borrow.
 *
 * A lock may outlive its object's registration, so it uses its row only while
 * the row has the object's serial number.  A row whose object has gone is dead:
 * readers show it as "(gone)" already.  When rows run short, the next
 * registration waits until no CPU can be writing to the dead ones, adds them to
 * their names' figures, and frees them.
 */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "lib/helpers.h"
#include "objects.h"
#include "registry.h"

enum slot_state { FREE, LIVE, DEAD, FOLDING };

/* What an object's row stands for. */
struct slot {
	const struct module *owner;	/* only ever compared */
	long index;
	u16 name_id;
	u16 next_row;			/* of the same object, or free; 0 ends the list */
	u8 mode;
	u8 state;
};

/* Protects the slots, the serial numbers, the objects' lists and these counts. */
static DEFINE_RAW_SPINLOCK(slots_lock);
static struct slot *slots;
static unsigned int free_rows, dead_rows;
static u16 first_free_row;
static u64 last_serial;

/* Keeps readers from seeing a row's figures twice or not at all.  No allocation inside. */
static DEFINE_MUTEX(fold_mutex);

#define for_each_object_row(row) \
	for (unsigned int row = lockprof_first_object_row(); row < lockprof_rows(); row++)

static struct slot *slot_of(unsigned int row)
{
	return &slots[row - lockprof_first_object_row()];
}

static struct slot read_slot(unsigned int row)
{
	struct slot slot;

	raw_spin_lock_irq(&slots_lock);
	slot = *slot_of(row);
	raw_spin_unlock_irq(&slots_lock);
	return slot;
}

static void free_row(unsigned int row)
{
	*slot_of(row) = (struct slot) { .state = FREE, .next_row = first_free_row };
	first_free_row = row;
	free_rows++;
}

static void kill_row(unsigned int row)
{
	WRITE_ONCE(lockprof_row_serials[row], 0);
	slot_of(row)->state = DEAD;
	dead_rows++;
}

/* Folding costs an RCU grace period, so do it only if rows are short and it frees many. */
static bool should_fold(void)
{
	return READ_ONCE(free_rows) <= lockprof_max_objects / 4 &&
	       READ_ONCE(dead_rows) >= lockprof_max_objects / 16;
}

static void fold_dead_rows(void)
{
	for_each_object_row(row) {
		raw_spin_lock_irq(&slots_lock);
		if (slot_of(row)->state == DEAD)
			slot_of(row)->state = FOLDING;
		raw_spin_unlock_irq(&slots_lock);
	}
	synchronize_rcu();

	for_each_object_row(row) {
		struct slot slot = read_slot(row);
		u128 figures[FIGURES] = {};

		if (slot.state != FOLDING)
			continue;
		lockprof_row_read(row, figures, true);
		lockprof_add_shared(&lockprof_names[slot.name_id].gone[slot.mode], figures);
		lockprof_rows_clear(row, 1);
		raw_spin_lock_irq(&slots_lock);
		free_row(row);
		dead_rows--;
		raw_spin_unlock_irq(&slots_lock);
	}
}

void __lockprof_register_struct(struct lockprof_struct *object, const char *type, long index,
				struct module *owner)
{
	might_sleep();
	if (should_fold()) {
		mutex_lock(&fold_mutex);
		if (should_fold())
			fold_dead_rows();
		mutex_unlock(&fold_mutex);
	}

	*object = (struct lockprof_struct) { .index = index, .owner = owner };
	strscpy(object->group, type, sizeof(object->group));
	raw_spin_lock_irq(&slots_lock);
	object->serial = ++last_serial;
	raw_spin_unlock_irq(&slots_lock);
}
EXPORT_SYMBOL_GPL(__lockprof_register_struct);

/* The object's list of rows is stale once lockprof_objects_orphan() has taken them. */
static bool owns_row(const struct lockprof_struct *object, unsigned int row)
{
	return object->serial && row < lockprof_rows() &&
	       lockprof_row_serials[row] == object->serial;
}

void lockprof_unregister_struct(struct lockprof_struct *object)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&slots_lock, flags);
	for (u16 row = object->first_row; owns_row(object, row); row = slot_of(row)->next_row)
		kill_row(row);
	object->serial = 0;
	raw_spin_unlock_irqrestore(&slots_lock, flags);
}
EXPORT_SYMBOL_GPL(lockprof_unregister_struct);

/* Unregister the objects that an unloaded module left registered. */
void lockprof_objects_orphan(const struct module *owner)
{
	for_each_object_row(row) {
		raw_spin_lock_irq(&slots_lock);
		if (slot_of(row)->state == LIVE && slot_of(row)->owner == owner)
			kill_row(row);
		raw_spin_unlock_irq(&slots_lock);
	}
}

/* Find or allocate the object's row for a name and mode; 0 if none is free. */
static u16 borrow_row(struct lockprof_struct *object, u16 name_id, enum lockprof_mode mode)
{
	u16 row;

	for (row = object->first_row; owns_row(object, row); row = slot_of(row)->next_row)
		if (slot_of(row)->name_id == name_id && slot_of(row)->mode == mode)
			return row;

	row = first_free_row;
	if (!row)
		return 0;
	first_free_row = slot_of(row)->next_row;
	free_rows--;
	*slot_of(row) = (struct slot) {
		.owner = object->owner,
		.index = object->index,
		.name_id = name_id,
		.next_row = object->first_row,
		.mode = mode,
		.state = LIVE,
	};
	object->first_row = row;
	WRITE_ONCE(lockprof_row_serials[row], object->serial);
	return row;
}

static bool borrow_rows(struct lockprof_lock *prof, enum lockprof_type type,
			struct lockprof_struct *object)
{
	int modes = type == LOCKPROF_RWLOCK || type == LOCKPROF_RWSEM ? LOCKPROF_MODES : 1;
	unsigned long flags;
	bool got = true;

	raw_spin_lock_irqsave(&slots_lock, flags);
	prof->serial = object->serial;
	for (int mode = 0; mode < modes && got; mode++) {
		prof->object_row[mode] = borrow_row(object, prof->name, mode);
		got = prof->object_row[mode];
	}
	raw_spin_unlock_irqrestore(&slots_lock, flags);
	return got;
}

void lockprof_init_lock(struct lockprof_lock *prof, enum lockprof_type type, const char *name,
			struct lockprof_struct *object)
{
	*prof = (struct lockprof_lock) {};
	if (!object || !object->serial) {
		prof->name = lockprof_name_id(name, type, NULL, NAME_PLAIN);
		return;
	}

	prof->name = lockprof_name_id(name, type, object->group, NAME_OBJECT);
	if (prof->name > LOCKPROF_TYPES && !borrow_rows(prof, type, object)) {
		*prof = (struct lockprof_lock) {};
		prof->name = lockprof_name_id(name, type, object->group, NAME_ROWLESS);
	}
}
EXPORT_SYMBOL_GPL(lockprof_init_lock);

/* Return: @count sums for kvfree(), some of them empty; NULL without memory. */
struct lockprof_object_sum *lockprof_objects_read(size_t *count)
{
	struct lockprof_object_sum *sums, *sum;

	sums = kvcalloc(lockprof_max_objects + lockprof_first_site_row(), sizeof(*sums),
			GFP_KERNEL | __GFP_NOWARN);
	if (!sums)
		return NULL;
	sum = sums;

	mutex_lock(&fold_mutex);
	for_each_object_row(row) {
		struct slot slot = read_slot(row);

		if (slot.state == FREE)
			continue;
		sum->name_id = slot.name_id;
		sum->mode = slot.mode;
		sum->gone = slot.state != LIVE;
		sum->index = slot.index;
		lockprof_row_read(row, sum++->figure, true);
	}
	for (unsigned int i = 0; i < lockprof_first_site_row(); i++, sum++) {
		sum->name_id = i / LOCKPROF_MODES;
		sum->mode = i % LOCKPROF_MODES;
		sum->gone = true;
		lockprof_merge_row(sum->figure, &lockprof_names[sum->name_id].gone[sum->mode]);
	}
	mutex_unlock(&fold_mutex);

	*count = sum - sums;
	return sums;
}

/* Call only while recording is stopped. */
void lockprof_objects_clear(void)
{
	mutex_lock(&fold_mutex);
	lockprof_rows_clear(lockprof_first_object_row(), lockprof_max_objects);
	for (unsigned int i = 0; i < lockprof_max_names; i++)
		memset(lockprof_names[i].gone, 0, sizeof(lockprof_names[i].gone));
	mutex_unlock(&fold_mutex);
}

int lockprof_objects_init(void)
{
	slots = lockprof_alloc(lockprof_max_objects, sizeof(*slots));
	if (!slots)
		return lp_no_memory("the objects");
	for_each_object_row(row)
		free_row(row);
	return 0;
}
