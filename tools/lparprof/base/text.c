// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names that anyone on the machine may have chosen.
 *
 * Inside the program a text stays as the modules print it, with octal escapes.
 * Every way out goes through text_show().
 */
#include <iconv.h>
#include <langinfo.h>
#include <wchar.h>

#include "base/text.h"

/* The modules give these words a meaning, so a task with such a name must stay escaped. */
static const char reserved[] = "- (other) (interrupt) (unknown) (gone)";

static char *put_octal(char *to, unsigned char byte)
{
	return to + sprintf(to, "\\%03o", byte);
}

/* Escape text that does not come from a module as a module would have. */
char *text_escape(char field[TEXT_SIZE], const char *raw)
{
	size_t length = strnlen(raw, FIELD_LIMIT / 4);
	char *to = field;

	for (size_t i = 0; i < length || !i; i++) {
		unsigned char byte = raw[i];

		if (byte <= ' ' || byte > '~' || byte == '\\' || (!i && strchr("-(", byte)))
			to = put_octal(to, byte);
		else
			*to++ = byte;
	}
	*to = '\0';
	return field;
}

static bool is_escape(const char *text)
{
	return text[0] == '\\' && strspn(text + 1, "01234567") >= 3 && text[1] <= '3';
}

static size_t unescape(unsigned char raw[FIELD_LIMIT + 1], const char *text)
{
	size_t length = 0;

	while (*text && length < FIELD_LIMIT) {
		if (is_escape(text)) {
			raw[length++] = (text[1] - '0') << 6 | (text[2] - '0') << 3 |
					(text[3] - '0');
			text += 4;
		} else {
			raw[length++] = *text++;
		}
	}
	raw[length] = '\0';
	return length;
}

/* The bytes that a text stands for.  They are for comparing, and not safe to print. */
char *text_raw(char raw[FIELD_LIMIT + 1], const char *text)
{
	unescape((unsigned char *)raw, text);
	return raw;
}

/* Whether it is a control character, or one that hides or reorders the text around it. */
static bool is_harmful(unsigned int code)
{
	return code <= 0xa0 || code == 0xad || code == 0x61c ||
	       (code >= 0x200b && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2060 && code <= 0x206f) || (code >= 0xd800 && code <= 0xdfff) ||
	       code == 0xfeff || (code >= 0xfff9 && code <= 0xffff) || code >= 0xe0000;
}

/*
 * The length of the harmless UTF-8 character at @raw, or 0.  mbrtowc() would need
 * a UTF-8 locale, and JSON is UTF-8 on machines that have none.
 */
static size_t utf8_length(unsigned char *raw)
{
	static iconv_t decoder;
	wchar_t code = 0;
	char *from = (char *)raw, *to = (char *)&code;
	size_t left = strnlen(from, 4), room = sizeof(code);

	decoder = decoder ?: iconv_open("WCHAR_T", "UTF-8");
	iconv(decoder, &from, &left, &to, &room);
	return is_harmful(code) ? 0 : from - (char *)raw;
}

static bool is_plain(unsigned char byte)
{
	return byte >= ' ' && byte <= '~' && byte != '\\';
}

/* Keeps printable ASCII and, if @utf8, harmless UTF-8.  Any other byte is written in octal. */
char *text_show(char shown[TEXT_SIZE], const char *text, bool utf8)
{
	unsigned char raw[FIELD_LIMIT + 1];
	size_t length = 0, i = 0;
	char *to = shown;

	/* Most texts are shown as they are. */
	while (length < FIELD_LIMIT && is_plain(text[length]))
		length++;
	if (!text[length])
		return memcpy(shown, text, length + 1);

	length = unescape(raw, text);
	/* The modules print an empty name as \000. */
	if (length == 1 && !raw[0])
		length = 0;
	else if (is_escape(text) && has_word(reserved, (const char *)raw))
		to = put_octal(to, raw[i++]);

	while (i < length) {
		size_t good = is_plain(raw[i]) ? 1 : utf8 ? utf8_length(raw + i) : 0;

		if (!good)
			to = put_octal(to, raw[i++]);
		while (good--)
			*to++ = raw[i++];
	}
	*to = '\0';
	return shown;
}

bool text_locale_is_utf8(void)
{
	static int answer = -1;

	if (answer < 0)
		answer = !strcmp(nl_langinfo(CODESET), "UTF-8");
	return answer;
}

/* Advance over one character of a shown text, and return its width on a terminal. */
static size_t step(const char **shown)
{
	mbstate_t state = {};
	ssize_t length;
	wchar_t wide;

	length = (unsigned char)**shown < 0x80 ? 0 : mbrtowc(&wide, *shown, 4, &state);
	if (length <= 0) {
		++*shown;
		return 1;
	}
	*shown += length;
	return abs(wcwidth(wide));
}

size_t text_width(const char *shown)
{
	size_t width = 0;

	while (shown[width] && (unsigned char)shown[width] < 0x80)
		width++;
	for (shown += width; *shown;)
		width += step(&shown);
	return width;
}

/* A text that is wider than @width, which is not 0, is cut and ends in '~'. */
void text_cut(char *shown, size_t width)
{
	const char *end = shown, *next = shown;
	size_t used = 0;

	if (text_width(shown) <= width)
		return;
	while ((used += step(&next)) < width)
		end = next;
	shown[end - shown] = '~';
	shown[end - shown + 1] = '\0';
}

/* The same for a text whose end matters most: it starts with '~'. */
void text_cut_start(char *shown, size_t width)
{
	size_t left = text_width(shown);
	const char *start = shown;

	if (left <= width)
		return;
	while (left >= width)
		left -= step(&start);
	memmove(shown + 1, start, strlen(start) + 1);
	*shown = '~';
}
