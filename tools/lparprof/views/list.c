// SPDX-License-Identifier: GPL-2.0-only
/*
 * The list of views.
 */
#include "views/view.h"

const struct view *const views[] = {
#define VIEW(name) (&name##_view)
#include "views/list.h"
	NULL
};
