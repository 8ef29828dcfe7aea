/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Module parameters that a view needs for as long as it measures.  They are put
 * back when the last copy of lparprof that needs them ends.  With --input these
 * functions do nothing.
 */
#ifndef LPARPROF_SETTING_H
#define LPARPROF_SETTING_H

#include "sources/source.h"

/*
 * A switch or level that must be at least @level, or a text that must be @value.
 * If the parameter has to change there are no totals to show, so @reader becomes timed.
 */
void need_level(struct reader *reader, const struct module *module, const char *parameter,
		unsigned int level);
void need_setting(struct reader *reader, const struct module *module, const char *parameter,
		  const char *value);

/* The parameter as it is now, or NULL. */
const char *setting_get(struct pool *pool, const struct module *module, const char *parameter);

/* A change that is to last. */
void setting_set(const struct module *module, const char *parameter, const char *value);

/* Read one module, or whichever there are, and keep it loaded; --load loads it first. */
void need_module(struct reader *reader, const struct module *module);
void need_any_module(struct reader *reader);
__noreturn void die_not_loaded(const struct module *module);
bool module_is_held(const struct module *module);

/* Give up what was needed since settings_mark(). */
size_t settings_mark(void);
void settings_release(size_t mark);

#endif
