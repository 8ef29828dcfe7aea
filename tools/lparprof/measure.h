/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LPARPROF_MEASURE_H
#define LPARPROF_MEASURE_H

#include "snapshot.h"

void signals_catch(void);
void signals_obey(void);
bool wait_until(u64 deadline_ns, int fd);
bool is_stopping(void);

typedef void (*show_fn)(FILE *out, const struct snapshot *snapshot);

int measure(show_fn show, const char *path, mode_t mode);

#endif
