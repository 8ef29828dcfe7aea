/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Labels: the names in the keys of a tally.  Equal texts have one label, which lasts for as
 * long as something holds it.  lp_mutex protects them all.
 */
#ifndef _LPARPROF_LABEL_H
#define _LPARPROF_LABEL_H

#include <linux/sizes.h>
#include <linux/types.h>

/* The memory of all labels. */
#define LP_LABEL_BYTES		SZ_16M

/* A label is a pointer to its text, or one of these.  A key that is a number may be the last. */
#define LP_KEY_UNKNOWN		0ULL		/* "-" */
#define LP_KEY_INTERRUPT	(U64_MAX - 1)	/* "(interrupt)": no task's doing */
#define LP_KEY_OTHER		U64_MAX		/* "(other)": there was no room to tell */

static inline const char *lp_label_text(u64 label)
{
	return label == LP_KEY_UNKNOWN || label >= LP_KEY_INTERRUPT ? NULL : (const char *)label;
}

/* These give LP_KEY_OTHER without room.  A new label goes at the next sweep, unless it is held. */
u64 lp_label(const char *text);
u64 lp_label_within(const char *text, size_t bytes);
u64 lp_label_comm(u64 first_word, u64 second_word);
u64 lp_label_address(unsigned long address);

void lp_label_hold(u64 label);
void lp_label_drop(u64 label);
void lp_labels_sweep(void);
void lp_labels_forget_addresses(void);
size_t lp_labels_bytes(void);

#endif /* _LPARPROF_LABEL_H */
