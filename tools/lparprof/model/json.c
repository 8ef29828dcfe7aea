// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parts that a snapshot file and the output of --json have in common.
 */
#include <json.h>
#include <math.h>

#include "base/text.h"
#include "model/snapshot.h"

#define TIME_FORMAT	"%Y-%m-%dT%H:%M:%S"

bool parse_time(const char *text, u64 *ns)
{
	struct tm utc = {};
	char *rest = strptime(text, TIME_FORMAT, &utc);
	double fraction;

	if (!rest || utc.tm_year < 70 || utc.tm_year > 500)
		return false;
	fraction = *rest == '.' ? strtod(rest, &rest) : 0;
	if (fraction > 1)
		return false;
	*ns = timegm(&utc) * NSEC_PER_SEC + llround(fraction * NSEC_PER_SEC);
	return !strcmp(rest, "Z") || !strcmp(rest, "+00:00");
}

char *format_utc(char *text, u64 ns)
{
	time_t seconds = ns / NSEC_PER_SEC;
	struct tm utc;

	sprintf(text + strftime(text, WORD_SIZE, TIME_FORMAT, gmtime_r(&seconds, &utc)), ".%03uZ",
		(unsigned int)(ns % NSEC_PER_SEC / 1000000));
	return text;
}

void print_json_string(FILE *out, const char *ascii_or_utf8)
{
	const unsigned char *at = (const unsigned char *)ascii_or_utf8;
	struct json_object *object;

	while (*at >= ' ' && *at != '"' && *at != '\\')
		at++;
	if (!*at) {
		putc('"', out);
		fputs(ascii_or_utf8, out);
		putc('"', out);
		return;
	}
	object = must(json_object_new_string(ascii_or_utf8));
	fputs(must((void *)json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE)),
	      out);
	json_object_put(object);
}

/* The value of "time", and for a span of a recording the keys that go with it. */
void print_json_time(FILE *out, const struct snapshot *snapshot)
{
	char text[WORD_SIZE];

	fprintf(out, snapshot->time_ns ? "\"%s\"" : "null", format_utc(text, snapshot->time_ns));
	if (snapshot->start_ns)
		fprintf(out, ",\"start\":\"%s\"", format_utc(text, snapshot->start_ns));
	if (snapshot->gap_ns)
		fprintf(out, ",\"gap_ns\":%llu", snapshot->gap_ns);
}

void print_json_texts(FILE *out, const char *const *texts, size_t count)
{
	char shown[TEXT_SIZE];

	putc('[', out);
	for (size_t i = 0; i < count; i++) {
		fputs(i ? "," : "", out);
		print_json_string(out, text_show(shown, texts[i], true));
	}
	putc(']', out);
}

void print_json_facts(FILE *out, const struct snapshot *snapshot)
{
	char shown[TEXT_SIZE];

	putc('{', out);
	for (size_t i = 0; i < snapshot->fact_count; i++) {
		fputs(i ? "," : "", out);
		print_json_string(out, text_show(shown, snapshot->facts[i].key, true));
		putc(':', out);
		print_json_string(out, text_show(shown, snapshot->facts[i].value, true));
	}
	putc('}', out);
}
