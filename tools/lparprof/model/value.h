/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A cell of a table.  "Not known" is a value of its own, and spreads through
 * arithmetic, so that it never turns into a zero.
 */
#ifndef LPARPROF_VALUE_H
#define LPARPROF_VALUE_H

#include <math.h>

#include "base/base.h"

struct value {
	enum { VALUE_UNKNOWN, VALUE_NEGATIVE, VALUE_NUMBER, VALUE_REAL, VALUE_TEXT } kind;
	union {
		u64 number;		/* 0 if unknown */
		s64 negative;
		double real;
		const char *text;
	};
};

static inline struct value unknown(void)
{
	return (struct value) {};
}

static inline struct value number(u64 n)
{
	return (struct value) { .kind = VALUE_NUMBER, .number = n };
}

/* Not a number, as after a division by zero, is not known. */
static inline struct value real(double x)
{
	return isfinite(x) ? (struct value) { .kind = VALUE_REAL, .real = x } : unknown();
}

/* NULL is not known. */
static inline struct value string(const char *text)
{
	return text ? (struct value) { .kind = VALUE_TEXT, .text = text } : unknown();
}

static inline bool is_known(struct value value)
{
	return value.kind != VALUE_UNKNOWN;
}

static inline bool is_number(struct value value)
{
	return value.kind == VALUE_NUMBER;
}

/* For a key of a table, where "(other)" may stand in place of a number. */
static inline struct value only_number(struct value value)
{
	return is_number(value) ? value : unknown();
}

/* NaN unless it is some kind of number. */
static inline double as_real(struct value value)
{
	switch (value.kind) {
	case VALUE_NEGATIVE:
		return value.negative;
	case VALUE_NUMBER:
		return value.number;
	case VALUE_REAL:
		return value.real;
	default:
		return NAN;
	}
}

/* "-" unless it is text. */
static inline const char *as_text(struct value value)
{
	return value.kind == VALUE_TEXT ? value.text : "-";
}

static inline struct value ratio(struct value part, struct value whole)
{
	return real(as_real(part) / as_real(whole));
}

static inline struct value plus(struct value a, struct value b)
{
	u64 sum;

	if (!is_number(a) || !is_number(b) || __builtin_add_overflow(a.number, b.number, &sum))
		return unknown();
	return number(sum);
}

/* Unknown first, then numbers, then text. */
static inline int value_compare(struct value a, struct value b)
{
	if (a.kind == VALUE_TEXT && b.kind == VALUE_TEXT)
		return strcmp(a.text, b.text);
	if (a.kind == VALUE_NUMBER && b.kind == VALUE_NUMBER)
		return (a.number > b.number) - (a.number < b.number);
	if (isnan(as_real(a)) || isnan(as_real(b)))
		return (int)a.kind - (int)b.kind;
	return (as_real(a) > as_real(b)) - (as_real(a) < as_real(b));
}

#endif
