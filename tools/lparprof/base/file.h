/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LPARPROF_FILE_H
#define LPARPROF_FILE_H

#include "base/base.h"

char *file_read(const char *path, size_t *size);
char *file_read_text(const char *path);
const char *file_first_line(struct pool *pool, const char *path);
bool file_exists(const char *directory, const char *name);
bool file_is_directory(const char *path);
__noreturn void file_die(const char *path);

FILE *output_open(const char *path, mode_t mode);
void output_flush(FILE *out);
void output_close(FILE *out);

#endif
