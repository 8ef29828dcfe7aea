// SPDX-License-Identifier: GPL-2.0-only
/*
 * Error messages, with the nearest name to one that was mistyped.
 */
#include <ctype.h>

#include "base/text.h"

#define MESSAGE_SIZE	1024

static char failure_message[MESSAGE_SIZE];

void (*before_dying)(void);

/* An argument may be failure() itself, so the message is formatted in a separate buffer. */
bool fail(const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	memcpy(failure_message, message, sizeof(message));
	return false;
}

const char *failure(void)
{
	return failure_message;
}

void warn_of_failure(void)
{
	char shown[TEXT_SIZE];

	fprintf(stderr, "lparprof: %s\n", text_show(shown, failure(), text_locale_is_utf8()));
}

void die_of_failure(int status)
{
	if (before_dying)
		before_dying();
	warn_of_failure();
	exit(status);
}

/* Returns how many letters must be inserted, deleted or changed, ignoring their case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t length = strnlen(b, WORD_SIZE - 1), row[WORD_SIZE];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			bool differs = tolower((unsigned char)*a) !=
				       tolower((unsigned char)b[j - 1]);
			size_t changed = diagonal + differs;

			diagonal = row[j];
			row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

void guess_try(struct guess *guess, const char *name)
{
	size_t distance = edit_distance(guess->word, name), length = strlen(guess->word);
	bool near = distance <= length / 3 + 1 || (length > 2 && strcasestr(name, guess->word));

	if (near && (!guess->best[0] || distance < guess->distance)) {
		snprintf(guess->best, sizeof(guess->best), "%s", name);
		guess->distance = distance;
	}
}

/* Ends the program with the nearest name, or with @advice if no name was near. */
void guess_die(const struct guess *guess, const char *what, const char *advice)
{
	if (guess->best[0])
		die(EX_USAGE, "unknown %s '%s'; did you mean '%s'?", what, guess->word,
		    guess->best);
	die(EX_USAGE, "unknown %s '%s'; %s", what, guess->word, advice);
}
