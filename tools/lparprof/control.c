// SPDX-License-Identifier: GPL-2.0-only
/*
 * The commands whose changes are to last: reset, enable and disable.
 */
#include "command.h"
#include "hcall.h"

static const char *detail;

/* By its own name, or that of a view. */
static const struct module *named_module(const char *name)
{
	struct guess guess = { .word = name };

	for_each_view(view) {
		if (!strcmp(name, (*view)->name) || !strcmp(name, (*view)->module->name))
			return (*view)->module;
		guess_try(&guess, (*view)->name);
		guess_try(&guess, (*view)->module->name);
	}
	guess_die(&guess, "module", "name a module or one of its views");
}

static bool is_named(const struct module *module)
{
	bool named = false;

	for (char **operand = options.operands; *operand; operand++)
		named |= named_module(*operand) == module;
	return named;
}

/* Those that are named, or else all that are loaded. */
static bool is_chosen(const struct module *module)
{
	return *options.operands ? is_named(module) : module_is_loaded(module);
}

static __noreturn void die_missing(const struct module *module)
{
	die(EX_UNAVAILABLE, "%s is not loaded; run 'modprobe %s'", module->name, module->name);
}

/* Nothing changes unless every module that was named is there. */
static void check_chosen(void)
{
	bool any = false;

	for_each_module(module) {
		if (is_chosen(*module) && !module_is_loaded(*module))
			die_missing(*module);
		any |= is_chosen(*module);
	}
	if (!any)
		die_missing(*all_modules());
}

static int set_all(const char *parameter, const char *value, bool disturbs)
{
	check_chosen();
	for_each_module(module) {
		if (!is_chosen(*module))
			continue;
		setting_set(*module, parameter, value);
		if (disturbs && module_is_held(*module))
			warn("another lparprof is reading %s; it will say what happened",
			     (*module)->name);
	}
	return 0;
}

static int run_reset(const struct view *unused)
{
	return set_all("reset", "1", true);
}

static int run_disable(const struct view *unused)
{
	return set_all("enable", "0", true);
}

static int run_enable(const struct view *unused)
{
	if (detail && !has_word("0 1 2", detail))
		die(EX_USAGE, "--detail: '%s' is not 0, 1 or 2", detail);
	check_chosen();
	if (detail && !is_chosen(&hcall_module))
		die(EX_USAGE, "--detail is about hcall_inst, which is not loaded or not named");
	if (detail)
		setting_set(&hcall_module, "detail", detail);
	return set_all("enable", "1", false);
}

const struct command reset_command = {
	.name = "reset",
	.operands = "[module]...",
	.summary = "zero the figures, for every reader",
	.examples = "lparprof reset         of all modules that are loaded\n"
		    "lparprof reset hcalls  of hcall_inst alone",
	.run = run_reset,
};

static const struct flag enable_flags[] = {
	{ "detail", 'd', "LEVEL", "hcalls: 0 counts and sums, 1 also latency, 2 also who calls",
	  .text = &detail },
	{}
};

const struct command enable_command = {
	.name = "enable",
	.operands = "[module]...",
	.summary = "make the modules count",
	.examples = "lparprof enable             all modules that are loaded\n"
		    "lparprof enable --detail 2  and keep totals of callers, tasks and devices",
	.flags = enable_flags,
	.run = run_enable,
};

const struct command disable_command = {
	.name = "disable",
	.operands = "[module]...",
	.summary = "detach every probe, and keep the figures",
	.examples = "lparprof disable         all modules that are loaded\n"
		    "lparprof disable hcalls  hcall_inst alone",
	.run = run_disable,
};
