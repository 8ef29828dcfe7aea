/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the files of "lparprof events" share.
 */
#ifndef LPARPROF_EVENTS_H
#define LPARPROF_EVENTS_H

#include "view.h"

/* events.c */
extern const struct module perfmon_module;
extern const struct column event_columns[];

/* event_names.c */
char *event_list_next(struct pool *pool, const char **list);
const char *event_for_module(struct pool *pool, const struct capture *capture, const char *event);
const char *event_label(struct pool *pool, const char *event);
const char *event_scope(struct pool *pool, const char *label);
bool event_is_named(const char *label, const char *names);
bool event_is_sampling(const char *event);
void events_list(struct page *page);

/* event_choice.c */
struct event_choice {
	const char *events;	/* the arguments of -e, joined */
	const char *functions;	/* likewise of --function */
	bool sample;
};

extern struct event_choice event_choice;
extern const struct flag event_flags[];

bool events_by_region(void);
bool events_by_symbol(void);
void events_prepare(void);
bool event_is_chosen(struct rows row);
bool region_is_chosen(struct rows row);
const char *perfmon_why_refused(struct pool *pool);

#endif
