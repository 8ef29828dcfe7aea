/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LPARPROF_OUTPUT_H
#define LPARPROF_OUTPUT_H

#include "sheet.h"

#define OUTPUT_FORMAT	1

bool parse_time(const char *text, u64 *ns);
void print_json_string(FILE *out, const char *ascii_or_utf8);
void print_json_value(FILE *out, enum column_type type, struct value value);
void print_json_texts(FILE *out, const char *const *texts, size_t count);
void print_json_facts(FILE *out, const struct snapshot *snapshot);

/* Arrange the page and print it in the format that the options ask for. */
void print_page(FILE *out, struct page *page, bool one_screen);

#endif
