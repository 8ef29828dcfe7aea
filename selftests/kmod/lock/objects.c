// SPDX-License-Identifier: GPL-2.0-only
/*
 * Named locks that are made at run time, alone and in objects.
 */
#include <linux/hrtimer.h>
#include <linux/slab.h>
#include <lockprof.h>

#include "load.h"

struct adapter {
	struct lockprof_struct prof;
	named_spinlock_t tx_lock;
	named_spinlock_t queue_locks[2];
	named_rwlock_t map_lock;
	struct named_mutex reset_mutex;
	struct named_rwsem config_sem;
};

static struct adapter *adapters;
static s64 adapter_count;

/* It takes 7 rows. */
static void adapter_init(struct adapter *adapter, const char *type, long index)
{
	lockprof_register_struct(&adapter->prof, type, index);
	named_spinlock_init_in(&adapter->tx_lock, "tx", &adapter->prof);
	for (int i = 0; i < ARRAY_SIZE(adapter->queue_locks); i++)
		named_spinlock_init_in(&adapter->queue_locks[i], "queue", &adapter->prof);
	named_rwlock_init_in(&adapter->map_lock, "map", &adapter->prof);
	named_mutex_init_in(&adapter->reset_mutex, "reset", &adapter->prof);
	named_rwsem_init_in(&adapter->config_sem, "config", &adapter->prof);
}

/* One site for many locks. */
static noinline void take(named_spinlock_t *lock)
{
	named_spin_lock(lock);
	named_spin_unlock(lock);
}

static void adapter_use(struct adapter *adapter, s64 count)
{
	while (count-- > 0) {
		take(&adapter->tx_lock);
		take(&adapter->queue_locks[0]);
		take(&adapter->queue_locks[1]);
		named_read_lock(&adapter->map_lock);
		udelay(1);
		named_read_unlock(&adapter->map_lock);
		named_write_lock(&adapter->map_lock);
		named_write_unlock(&adapter->map_lock);
		named_mutex_lock(&adapter->reset_mutex);
		named_mutex_unlock(&adapter->reset_mutex);
		named_down_read(&adapter->config_sem);
		named_up_read(&adapter->config_sem);
	}
}

/* adapters COUNT: register that many.  Nothing unregisters them unless it is asked to. */
s64 do_adapters(const s64 *arg)
{
	if (adapters)
		return -EBUSY;
	adapters = kvcalloc(arg[0], sizeof(*adapters), GFP_KERNEL);
	if (!adapters)
		return -ENOMEM;
	for (adapter_count = 0; adapter_count < arg[0]; adapter_count++)
		adapter_init(&adapters[adapter_count], "adapter", adapter_count);
	return 0;
}

/* use INDEX COUNT: each lock of that adapter, that often. */
s64 do_use(const s64 *arg)
{
	if ((u64)arg[0] >= adapter_count)
		return -ENOENT;
	adapter_use(&adapters[arg[0]], arg[1]);
	return 0;
}

/* unregister INDEX */
s64 do_unregister(const s64 *arg)
{
	if ((u64)arg[0] >= adapter_count)
		return -ENOENT;
	lockprof_unregister_struct(&adapters[arg[0]].prof);
	return 0;
}

void objects_load_exit(void)
{
	kvfree(adapters);
}

/* churn OBJECTS COUNT: each "session" comes, has its lock taken that often, and goes. */
s64 do_churn(const s64 *arg)
{
	for (s64 i = 0; i < arg[0] && keep_going(); i++) {
		struct {
			struct lockprof_struct prof;
			named_spinlock_t lock;
		} *session = kmalloc(sizeof(*session), GFP_KERNEL);

		if (!session)
			return -ENOMEM;
		lockprof_register_struct(&session->prof, "session", i);
		named_spinlock_init_in(&session->lock, "state", &session->prof);
		for (s64 j = 0; j < arg[1]; j++)
			take(&session->lock);
		lockprof_unregister_struct(&session->prof);
		kfree(session);
	}
	return 0;
}

static void take_new(const char *name, s64 count)
{
	named_spinlock_t lock;

	named_spinlock_init(&lock, name);
	while (count-- > 0)
		take(&lock);
}

/* names NAMES COUNT: locks named "name-0" and so on, each taken that often. */
s64 do_names(const s64 *arg)
{
	char name[32];

	for (s64 i = 0; i < arg[0] && keep_going(); i++) {
		sprintf(name, "name-%lld", i);
		take_new(name, arg[1]);
	}
	return 0;
}

/* odd_names: each is taken once. */
s64 do_odd_names(const s64 *arg)
{
	char long_name[200] = {};

	memset(long_name, 'x', sizeof(long_name) - 1);
	take_new(long_name, 1);
	take_new("two words\n\033[2J", 1);
	take_new("(other)", 1);
	take_new("-", 1);
	take_new("", 1);
	take_new("a;b,\"c\"", 1);
	take_new(NULL, 1);
	return 0;
}

/* many COUNT: that many locks named "many" exist at once, made with interrupts off. */
s64 do_many(const s64 *arg)
{
	named_spinlock_t *locks = kvcalloc(arg[0], sizeof(*locks), GFP_KERNEL);

	if (!locks)
		return -ENOMEM;
	for (s64 i = 0; i < arg[0] && keep_going(); i++) {
		local_irq_disable();
		named_spinlock_init(&locks[i], "many");
		local_irq_enable();
		take(&locks[i]);
	}
	kvfree(locks);
	return 0;
}

/* nest: one lock of each type inside another, and two of one class. */
s64 do_nest(const s64 *arg)
{
	static struct named_rwsem nest_rwsem;
	static struct named_mutex nest_mutex;
	static named_rwlock_t nest_rwlock;
	static named_spinlock_t nest_spinlocks[2];

	named_rwsem_init(&nest_rwsem, "nest");
	named_mutex_init(&nest_mutex, "nest");
	named_rwlock_init(&nest_rwlock, "nest");
	for (int i = 0; i < 2; i++)
		named_spinlock_init(&nest_spinlocks[i], "nest");

	named_down_write(&nest_rwsem);
	named_mutex_lock(&nest_mutex);
	named_write_lock(&nest_rwlock);
	named_spin_lock(&nest_spinlocks[0]);
	named_spin_lock_nested(&nest_spinlocks[1], SINGLE_DEPTH_NESTING);
	lockdep_assert_held(named_lock_plain(&nest_mutex));
	named_spin_unlock(&nest_spinlocks[0]);
	named_spin_unlock(&nest_spinlocks[1]);
	named_write_unlock(&nest_rwlock);
	named_mutex_unlock(&nest_mutex);
	named_up_write(&nest_rwsem);
	named_mutex_destroy(&nest_mutex);
	return 0;
}

static struct {
	struct hrtimer timer;
	named_spinlock_t lock;
	s64 count;
} ticker;

static DEFINE_NAMED_RWLOCK(shared_with_ticker);

static noinline void take_both(named_spinlock_t *lock)
{
	take(lock);
	named_read_lock(&shared_with_ticker);
	named_read_unlock(&shared_with_ticker);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	take_both(&ticker.lock);
	WRITE_ONCE(ticker.count, ticker.count + 1);
	/* Unevenly, so that it lands on every instruction sooner or later. */
	hrtimer_forward_now(timer, 200 * NSEC_PER_USEC + ticker.count % 331);
	return HRTIMER_RESTART;
}

/*
 * interrupted COUNT: a task and that many interrupts on its CPU take locks of one
 * name at one site, and read one rwlock.  The result is how often, in all.
 */
s64 do_interrupted(const s64 *arg)
{
	named_spinlock_t lock;
	s64 count = 0;

	named_spinlock_init(&lock, "interrupted");
	named_spinlock_init(&ticker.lock, "interrupted");
	ticker.count = 0;
	hrtimer_setup(&ticker.timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&ticker.timer, 0, HRTIMER_MODE_REL_PINNED_HARD);
	for (; READ_ONCE(ticker.count) < arg[0] && (count % 256 || keep_going()); count++)
		take_both(&lock);
	hrtimer_cancel(&ticker.timer);
	return count + ticker.count;
}
