// SPDX-License-Identifier: GPL-2.0-only
/*
 * One value as text: in readable units for people, or in base units for programs.
 */
#include "base/when.h"
#include "page/format.h"

#define BAR_WIDTH	32
#define UNIT_SIZE	sizeof("ns")

/* As round(), for @x from 0 to 2^127.  That and a conversion to 128 bits are two slow calls. */
static u128 nearest(double x)
{
	return x < 0x1p62 ? (u128)((s64)x + (x - (s64)x >= 0.5)) : (u128)x;
}

/* @n is from 100 to 999.  Nearly every figure has three digits, and a long table has a million. */
static char *put_three_digits(char *to, unsigned int n, int decimals)
{
	to[3 - decimals] = '.';
	to[0] = '0' + n / 100;
	to[1 + (decimals > 1)] = '0' + n / 10 % 10;
	to[2 + !!decimals] = '0' + n % 10;
	to += 3 + !!decimals;
	*to = '\0';
	return to;
}

/* Rounds to three digits, or to a whole number.  A tiny value shows as "<0.01", never as 0. */
static char *put_rounded(char *to, double x, int most_decimals)
{
	static const double scale[] = { 1, 10, 100 };
	int decimals = MIN((x < 9.995) + (x < 99.95), most_decimals);
	double scaled = x * scale[decimals];

	if (scaled >= 100 && scaled < 999)
		return put_three_digits(to, nearest(scaled), decimals);
	if (x >= 1e30)
		return to + sprintf(to, "%.3g", x);
	if (!x)
		return stpcpy(to, "0");
	if (scaled < 0.5)
		*to++ = '<';
	return put_decimal(to, nearest(MAX(scaled, 1)), decimals);
}

static char *put_scaled(char *to, double x, const char units[4][UNIT_SIZE], int least_decimals)
{
	int unit = 0;

	for (; x >= 999.5 && unit < 3; unit++)
		x /= 1000;
	to = put_rounded(to, x, unit ? 2 : least_decimals);
	memcpy(to, units[unit], UNIT_SIZE);
	return to + !!units[unit][0] + !!units[unit][1];
}

static char *put_figure(char *to, enum column_type type, double x)
{
	static const char times[][UNIT_SIZE] = { "ns", "us", "ms", "s" };
	static const char counts[][UNIT_SIZE] = { "", "k", "M", "G" };

	if (x < 0) {
		*to++ = '-';
		x = -x;
	}
	if (type == COLUMN_NS)
		return put_scaled(to, x, times, 0);
	if (type == COLUMN_RATE)
		return put_scaled(to, x, counts, 2);
	if (type == COLUMN_SHARE)
		return stpcpy(put_rounded(to, 100 * x, 2), "%");
	return put_rounded(to, x, type == COLUMN_REAL ? 2 : 0);
}

static char *put_local_time(char text[TEXT_SIZE], u64 ns)
{
	time_t seconds = ns / NSEC_PER_SEC;
	struct tm local;

	text += strftime(text, TEXT_SIZE, "%F %T", localtime_r(&seconds, &local));
	return text + sprintf(text, ".%03u", (unsigned int)(ns % NSEC_PER_SEC / 1000000));
}

/* For any value but a text.  Returns the end of what it wrote, which is ASCII. */
char *put_formatted(char to[TEXT_SIZE], enum column_type type, struct value value)
{
	if (!is_known(value))
		return stpcpy(to, type == COLUMN_BAR ? "" : "-");
	if (type == COLUMN_BAR) {
		size_t length = ceil(MAX(MIN(as_real(value), 1), 0) * BAR_WIDTH);

		return stpcpy((char *)memset(to, '#', length) + length, "");
	}
	if (is_number(value) && type == COLUMN_TIME)
		return put_local_time(to, value.number);
	if (is_number(value) && type == COLUMN_LOG)
		return put_decimal(to, value.number / 1000, 6);
	if (is_number(value) && type == COLUMN_HEX)
		return to + sprintf(to, "0x%llx", value.number);
	if (value.kind != VALUE_REAL && type <= COLUMN_COUNT)
		return put_value(to, value);
	return put_figure(to, type, as_real(value));
}

char *format_value(char text[TEXT_SIZE], enum column_type type, struct value value)
{
	if (value.kind == VALUE_TEXT)
		return text_show(text, value.text, text_locale_is_utf8());
	put_formatted(text, type, value);
	return text;
}

/* A cell from 0 up to this, exclusive, surely takes no more than @width characters. */
double format_bound(enum column_type type, size_t width)
{
	if (type == COLUMN_ID || type == COLUMN_COUNT)
		return width < strlen("<1") ? 0 : power_of_ten(MIN(width, 15)) - 1;
	if (width < strlen("<0.01%"))
		return 0;
	return type == COLUMN_NS || type == COLUMN_RATE ? 1e12 : type == COLUMN_SHARE ? 10 : 0;
}

const char *format_ns(struct pool *pool, struct value ns)
{
	char text[TEXT_SIZE];

	return pool_printf(pool, "%s", format_value(text, COLUMN_NS, ns));
}

/* The times of a span of a recording, and the zone that they are in. */
const char *format_span(struct pool *pool, const struct snapshot *snapshot)
{
	const char *start = format_when(pool, "%F %T", snapshot->start_ns);
	const char *end = format_when(pool, "%F %T %Z", snapshot->time_ns), *zone = zone_name(pool);
	size_t date = strlen("YYYY-MM-DD ");

	if (strcmp(format_when(pool, "%Z", snapshot->start_ns), strrchr(end, ' ') + 1))
		start = format_when(pool, "%F %T %Z", snapshot->start_ns);
	return pool_printf(pool, "%s to %s%s", start, strncmp(start, end, date) ? end : end + date,
			   zone && !ends_with(zone, "UTC") ? pool_printf(pool, " (%s)", zone) : "");
}

/* A known value in base units.  Returns whether it is a text, rather than a number. */
bool format_plain(char text[TEXT_SIZE], enum column_type type, struct value value)
{
	if (value.kind == VALUE_TEXT) {
		text_show(text, value.text, true);
		return true;
	}
	if (type == COLUMN_TIME && is_number(value))
		return format_utc(text, value.number);
	if (value.kind != VALUE_REAL)
		put_value(text, value);
	else if ((type == COLUMN_NS || type == COLUMN_COUNT) && fabs(value.real) < 1e38)
		put_decimal(stpcpy(text, value.real <= -0.5 ? "-" : ""),
			    nearest(fabs(value.real)), 0);
	else
		sprintf(text, "%.9g", value.real);
	return type == COLUMN_TEXT;
}
