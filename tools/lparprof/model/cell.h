/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A value as tables and sheets store it, in half the size: they have millions.
 *
 * The highest bit that is set says what the bits below it are, and no bit means unknown.
 * The few values that do not fit, which are negative or above 2^62, lie in a box that the
 * cell points to.  So a copy of a cell, like that of a text, must not outlast its pool.
 */
#ifndef LPARPROF_CELL_H
#define LPARPROF_CELL_H

#include "model/value.h"

#define CELL_REAL	0x8000000000000000ULL	/* in the place of a double's sign */
#define CELL_NUMBER	0x4000000000000000ULL
#define CELL_TEXT	0x2000000000000000ULL

struct cell {
	u64 bits;
};

static inline bool cell_is_number(struct cell cell)
{
	return cell.bits / CELL_NUMBER == 1;
}

/* Whether it is a text or has a box. */
static inline bool cell_points(struct cell cell)
{
	return cell.bits && cell.bits < CELL_NUMBER;
}

static inline struct value cell_value(struct cell cell)
{
	if (cell_is_number(cell))
		return number(cell.bits - CELL_NUMBER);
	if (cell.bits & CELL_REAL)
		return (struct value) { VALUE_REAL, .number = cell.bits - CELL_REAL };
	if (cell.bits & CELL_TEXT)
		return (struct value) { VALUE_TEXT, .text = (const char *)(cell.bits - CELL_TEXT) };
	return cell.bits ? *(const struct value *)cell.bits : unknown();
}

/* @pool gets the box, if one is needed.  A text is not copied. */
static inline struct cell cell_of(struct pool *pool, struct value value)
{
	struct value *box;

	if (is_number(value) && whole(value) < CELL_NUMBER)
		return (struct cell) { CELL_NUMBER | value.number };
	if (value.kind == VALUE_REAL && value.number < CELL_REAL)
		return (struct cell) { CELL_REAL | value.number };
	if (value.kind == VALUE_TEXT)
		return (struct cell) { CELL_TEXT | (uintptr_t)value.text };
	if (!is_known(value))
		return (struct cell) {};
	box = pool_alloc(pool, 1, sizeof(*box));
	*box = value;
	return (struct cell) { (uintptr_t)box };
}

/* As value_compare(). */
static inline int cell_compare(struct cell a, struct cell b)
{
	if (cell_is_number(a) && cell_is_number(b))
		return (a.bits > b.bits) - (a.bits < b.bits);
	return value_compare(cell_value(a), cell_value(b));
}

#endif
