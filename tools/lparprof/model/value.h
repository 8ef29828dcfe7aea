/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a cell holds.  "Not known" is a value of its own, and spreads through
 * arithmetic, so that it never turns into a zero.
 */
#ifndef LPARPROF_VALUE_H
#define LPARPROF_VALUE_H

#include <math.h>

#include "base/base.h"

/*
 * A number has 96 bits.  The cycles of 2,048 CPUs pass 2^64 within a month, and a value
 * is to fit two registers, so the upper bits go where the padding would be.  Keys, such as
 * opcodes, fit into @number alone; for a sum use whole().
 */
struct value {
	enum { VALUE_UNKNOWN, VALUE_NEGATIVE, VALUE_NUMBER, VALUE_REAL, VALUE_TEXT } kind;
	uint32_t high;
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

static inline struct value number(u128 n)
{
	return n >> 96 ? unknown() : (struct value) { VALUE_NUMBER, n >> 64, .number = n };
}

static inline struct value integer(s64 n)
{
	return n < 0 ? (struct value) { .kind = VALUE_NEGATIVE, .negative = n } : number(n);
}

/* 0 unless it is a number. */
static inline u128 whole(struct value value)
{
	return value.kind == VALUE_NUMBER ? (u128)value.high << 64 | value.number : 0;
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
		return value.high * 0x1p64 + value.number;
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

static inline bool is_text(struct value value, const char *text)
{
	return value.kind == VALUE_TEXT && !strcmp(value.text, text);
}

static inline struct value ratio(struct value part, struct value all)
{
	return real(as_real(part) / as_real(all));
}

static inline struct value plus(struct value a, struct value b)
{
	return is_number(a) && is_number(b) ? number(whole(a) + whole(b)) : unknown();
}

/* For a sum that leaves out what is not known.  It is unknown only if every part is. */
static inline struct value plus_known(struct value sum, struct value part)
{
	return !is_known(sum) ? part : is_known(part) ? plus(sum, part) : sum;
}

/* Unknown first, then numbers, then text. */
static inline int value_compare(struct value a, struct value b)
{
	if (a.kind == VALUE_TEXT && b.kind == VALUE_TEXT)
		return strcmp(a.text, b.text);
	if (a.kind == VALUE_NUMBER && b.kind == VALUE_NUMBER)
		return (whole(a) > whole(b)) - (whole(a) < whole(b));
	if (isnan(as_real(a)) || isnan(as_real(b)))
		return (int)a.kind - (int)b.kind;
	return (as_real(a) > as_real(b)) - (as_real(a) < as_real(b));
}

#endif
