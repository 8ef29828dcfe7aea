// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who wanted a lock, and whether the lock has a name.
 *
 * A module is not told where the kernel's locking code or its data lie, but it can
 * ask for any address's symbol.  That takes no lock and some microseconds, so the
 * answers are cached, one word each, where any CPU may read or replace them.
 */
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/task.h>
#include <asm/ptrace.h>

#include "caller.h"

#define CODE_BITS	11
#define PAGE_BITS	8
#define WAYS		4

/* An entry is an address, with the answer in its lowest bit. */
static unsigned long code_cache[BIT(CODE_BITS) + WAYS] __read_mostly;
static unsigned long page_cache[BIT(PAGE_BITS) + WAYS] __read_mostly;
static unsigned long image_end __read_mostly;

/* Whole names, without leading underscores; one that ends in '*' is a prefix. */
static const char *const locking_functions[] = {
	"traceiter_contention_*", "trace_contention_*",
	"raw_spin_*", "raw_read_*", "raw_write_*", "do_raw_*", "raw_res_spin_*",
	"queued_*", "native_queued_*", "pv_queued_*", "resilient_queued_*",
	"qread_lock", "qwrite_lock*",
	"atomic_dec_and_*", "refcount_dec_and_*", "lockref_*",
	"cond_resched_lock", "cond_resched_rwlock_*",
	"mutex_lock*", "mutex_unlock*", "ww_mutex_*", "rt_mutex_*",
	"rwsem_*", "down_read*", "down_write*", "up_read", "up_write", "downgrade_write",
	"percpu_down_*", "percpu_rwsem_*",
	"down", "down_common", "down_interruptible", "down_killable", "down_timeout",
	"down_trylock", "up",
};

static bool is_locking_function(unsigned long ip)
{
	char symbol[KSYM_SYMBOL_LEN];
	char *name;

	/* Whatever module comes to another address later, the answer stays the same. */
	if (ip >= VMALLOC_START)
		return within_module_core(ip, THIS_MODULE);
	/* Subtract 1, since a return address lies past the function if a call ends it. */
	sprint_symbol_no_offset(symbol, ip - 1);
	name = symbol + strspn(symbol, "_");
	/* The compiler's copies have suffixes: ".isra.0". */
	*strchrnul(name, '.') = '\0';

	for (size_t i = 0; i < ARRAY_SIZE(locking_functions); i++) {
		const char *pattern = locking_functions[i];
		size_t length = strcspn(pattern, "*");

		if (!strncmp(name, pattern, length + !pattern[length]))
			return true;
	}
	return false;
}

static bool has_symbol(unsigned long address)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(symbol, address);
	return symbol[0] != '0';
}

static noinline bool fill_cache(unsigned long *ways, unsigned long key, unsigned long address,
				bool (*test)(unsigned long address))
{
	bool answer = test(address);
	unsigned int way = 0;

	while (way < WAYS && READ_ONCE(ways[way]))
		way++;
	WRITE_ONCE(ways[way < WAYS ? way : mftb() % WAYS], key | answer);
	return answer;
}

static __always_inline unsigned long *ways_of(unsigned long *cache, unsigned int bits,
					      unsigned long key)
{
	return &cache[hash_32(key, bits)];
}

static __always_inline bool cached_test(unsigned long *ways, unsigned long key,
					unsigned long address, bool (*test)(unsigned long address))
{
	for (unsigned int way = 0; way < WAYS; way++) {
		unsigned long entry = READ_ONCE(ways[way]) ^ key;

		if (likely(entry <= 1))
			return entry;
	}
	return fill_cache(ways, key, address, test);
}

bool lockprof_is_locking_code(unsigned long ip)
{
	return ip >= PAGE_OFFSET && !(ip & 3) &&
	       cached_test(ways_of(code_cache, CODE_BITS, ip), ip, ip, is_locking_function);
}

/* Go from the stack frame at @sp to its caller's.  Return: false if the stack ends there. */
static __always_inline bool step_up(unsigned long *ip, unsigned long *sp)
{
	unsigned long next = READ_ONCE_NOCHECK(*(unsigned long *)*sp);

	if (unlikely(next <= *sp || ((next + STACK_FRAME_MIN_SIZE - 1) ^ *sp) >= THREAD_SIZE))
		return false;
	*sp = next;
	*ip = READ_ONCE_NOCHECK(((unsigned long *)next)[STACK_FRAME_LR_SAVE]);
	return true;
}

static noinline unsigned long caller_in_full(unsigned long ip, unsigned long *frame)
{
	while (lockprof_is_locking_code(ip))
		if (!step_up(&ip, frame))
			ip = 0;
	if (ip >= PAGE_OFFSET)
		return ip;
	*frame = 0;
	return 1;
}

/**
 * lockprof_caller() - the first return address outside the locking code
 * @ip: a return address
 * @frame: the stack frame of the function that @ip is in; becomes that of the result, or 0
 *
 * Return: the address, or 1, which has no symbol, if the stack gives none.
 */
unsigned long lockprof_caller(unsigned long ip, unsigned long *frame)
{
	unsigned long sp = *frame, entry;

	/* While each answer is in the first of its ways, this needs no stack frame of its own. */
	do {
		entry = READ_ONCE(*ways_of(code_cache, CODE_BITS, ip)) ^ ip;
	} while (entry == 1 && step_up(&ip, &sp));
	*frame = sp;
	return likely(!entry && ip) ? ip : caller_in_full(ip, frame);
}

static noinline unsigned long module_lock(unsigned long *ways, unsigned long address)
{
	return cached_test(ways, address & PAGE_MASK, address, has_symbol) ? address : 0;
}

/* A lock's address if it has a symbol, or else 0: the others are too many to tell apart. */
unsigned long lockprof_static_lock(const void *lock)
{
	unsigned long address = (unsigned long)lock, *ways;

	/* Without data symbols, a module's lock would be named after the code before it. */
	if (!IS_ENABLED(CONFIG_KALLSYMS_ALL))
		return 0;
	/* The kernel has given its init sections to the page allocator, but keeps their symbols. */
	if (address < VMALLOC_START)
		return address < image_end && PageReserved(virt_to_page(lock)) ? address : 0;
	/* The locks in a struct page lie above, and would crowd the cache. */
	if (address >= VMALLOC_END)
		return 0;
	ways = ways_of(page_cache, PAGE_BITS, address & PAGE_MASK);
	return READ_ONCE(*ways) == ((address & PAGE_MASK) | 1) ? address :
								 module_lock(ways, address);
}

/* Which pages have symbols changes whenever a module is loaded or unloaded. */
void lockprof_caller_forget_modules(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(page_cache); i++)
		WRITE_ONCE(page_cache[i], 0);
}

/* _end is not exported, so search for the last address that has a symbol. */
int lockprof_caller_init(void)
{
	unsigned long inside = (unsigned long)&init_task;

	for (unsigned long step = SZ_1G; step; step /= 2)
		if (has_symbol(inside + step))
			inside += step;
	image_end = inside + 1;
	return 0;
}
