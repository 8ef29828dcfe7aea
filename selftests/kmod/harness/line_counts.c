// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the line counts of modules that were built with GCOV=y, over all their loads,
 * and prints them as .gcda files in hex when the kernel ends, however it does.  It
 * allocates nothing, so that tests of failing allocations do not see it, and it cannot
 * be unloaded.  See selftests/coverage/gcov.sh.
 */
#undef pr_fmt
#define pr_fmt(fmt) "gcov: " fmt

#include <linux/kexec.h>
#include <linux/module.h>
#include <linux/reboot.h>
#include <linux/sizes.h>
#include <asm/firmware.h>
#include <asm/hvcall.h>
#include <asm/kexec.h>

/* What GCC 12 leaves in each object.  Its version reads "B2", the minor, and a letter. */
#define GCC_12		0x4232

struct gcc_function {
	const struct gcc_object *object;
	u32 identity[3];
	struct {
		u32 count;
		const u64 *counters;
	} arcs;
};

struct gcc_object {
	u32 version;
	const void *next;
	u32 stamp, checksum;
	const char *path;
	const void *mergers[8];
	u32 count;
	const struct gcc_function *const *functions;
};

#define GCDA_MAGIC	0x67636461
#define GCDA_FUNCTION	0x01000000
#define GCDA_ARCS	0x01a10000

/* An object's .gcda file, which lasts; @module and @object are set while it is loaded. */
struct gcda {
	char path[256];
	u32 *words;
	size_t count;
	bool has_run;
	const struct module *module;
	const struct gcc_object *object;
};

/* All under the mutex, except in a crash. */
static DEFINE_MUTEX(lock);
static struct gcda files[64];
static u32 pool[SZ_256K];
static size_t files_used, pool_used;

#define for_each_file(file) for ((file) = files; (file) < files + files_used; (file)++)

/* Add the counters of a loaded object to its file. */
static void add_counters(struct gcda *file)
{
	const struct gcc_object *object = file->object;
	u32 *at = file->words;

	*at++ = GCDA_MAGIC;
	*at++ = object->version;
	*at++ = object->stamp;
	*at++ = object->checksum;
	for (u32 i = 0; i < object->count; i++) {
		const struct gcc_function *function = object->functions[i];

		*at++ = GCDA_FUNCTION;
		*at++ = sizeof(function->identity);
		for (int j = 0; j < ARRAY_SIZE(function->identity); j++)
			*at++ = function->identity[j];
		*at++ = GCDA_ARCS;
		*at++ = function->arcs.count * sizeof(u64);
		for (u32 j = 0; j < function->arcs.count; j++, at += 2) {
			u64 sum = at[0] + ((u64)at[1] << 32) + function->arcs.counters[j];

			at[0] = lower_32_bits(sum);
			at[1] = upper_32_bits(sum);
			file->has_run |= sum != 0;
		}
	}
	file->module = NULL;
}

static struct gcda *file_of(const struct gcc_object *object)
{
	/* Four words of header, and a zero at the end. */
	size_t count = 5;
	struct gcda *file;

	for_each_file(file)
		if (!strcmp(file->path, object->path))
			return file;
	for (u32 i = 0; i < object->count; i++)
		count += 7 + 2 * object->functions[i]->arcs.count;
	if (files_used == ARRAY_SIZE(files) || pool_used + count > ARRAY_SIZE(pool) ||
	    strscpy(file->path, object->path, sizeof(file->path)) < 0)
		return NULL;
	file->words = &pool[pool_used];
	file->count = count;
	pool_used += count;
	files_used++;
	return file;
}

/* Until its init has run a module has all of its symbols, whatever CONFIG_KALLSYMS_ALL. */
static void find_objects(const struct module *module)
{
	const struct mod_kallsyms *table = rcu_dereference_raw(module->kallsyms);

	for (unsigned int i = 0; i < table->num_symtab; i++) {
		const struct gcc_function *function = (const void *)table->symtab[i].st_value;
		struct gcda *file;

		if (!str_has_prefix(table->strtab + table->symtab[i].st_name, "__gcov_."))
			continue;
		if (WARN_ON(function->object->version >> 16 != GCC_12))
			return;
		file = file_of(function->object);
		if (WARN_ON(!file))
			return;
		file->module = module;
		file->object = function->object;
	}
}

/* In a crash, printk() no longer reaches the console. */
static __printf(1, 2) void put_line(const char *format, ...)
{
	union {
		char text[320];
		__be64 words[40];
	} line = {};
	va_list args;
	int length;

	va_start(args, format);
	length = vscnprintf(line.text, sizeof(line.text), format, args);
	va_end(args);
	if (!firmware_has_feature(FW_FEATURE_LPAR)) {
		pr_err("%s", strchr(line.text, ' ') + 1);
		return;
	}
	for (int at = 0; at < length; at += 16)
		plpar_hcall_norets(H_PUT_TERM_CHAR, 0, min(length - at, 16),
				   be64_to_cpu(line.words[at / 8]),
				   be64_to_cpu(line.words[at / 8 + 1]));
}

static void print_files(const char *directory)
{
	struct gcda *file;

	for_each_file(file) {
		if (file->module)
			add_counters(file);
		if (!file->has_run || !strstr(file->path, directory))
			continue;
		put_line(pr_fmt("file %s\n"), file->path);
		for (size_t at = 0; at < file->count; at += 16)
			put_line(pr_fmt("%*phN\n"), (int)min_t(size_t, file->count - at, 16) * 4,
				 &file->words[at]);
	}
}

/* A CPU that was stopped in mid-function would upset the sums of the other modules. */
static void on_crash(void)
{
	print_files("/hcall_inst/");
}

/* Crash handlers run in the order of their registration, and ours has to be the last. */
static void follow_crash_handlers(void)
{
	static bool is_registered;

	if (!IS_ENABLED(CONFIG_CRASH_DUMP))
		return;
	if (is_registered)
		crash_shutdown_unregister(on_crash);
	is_registered = !crash_shutdown_register(on_crash);
}

static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	struct gcda *file;

	mutex_lock(&lock);
	if (state == MODULE_STATE_COMING)
		find_objects(module);
	if (state == MODULE_STATE_LIVE)
		follow_crash_handlers();
	for_each_file(file)
		if (state == MODULE_STATE_GOING && file->module == module)
			add_counters(file);
	mutex_unlock(&lock);
	return NOTIFY_DONE;
}

static int on_reboot(struct notifier_block *block, unsigned long action, void *unused)
{
	mutex_lock(&lock);
	print_files("/");
	mutex_unlock(&lock);
	return NOTIFY_DONE;
}

static int __init line_counts_init(void)
{
	static struct notifier_block modules = { .notifier_call = on_module, .priority = INT_MIN };
	static struct notifier_block reboot = { .notifier_call = on_reboot, .priority = INT_MIN };

	return register_module_notifier(&modules) ?: register_reboot_notifier(&reboot);
}
module_init(line_counts_init);

MODULE_DESCRIPTION("Keeps and prints the line counts of other modules");
MODULE_LICENSE("GPL");
