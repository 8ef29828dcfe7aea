/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _PERFMON_READINGS_H
#define _PERFMON_READINGS_H

#include "event.h"

void perfmon_publish(const struct perfmon_cpu *cpu);
void perfmon_update(struct perfmon_cpu *cpu);
void perfmon_update_here(void *ctx);
void perfmon_announce(struct irq_work *work);
void perfmon_event_losses(const struct perfmon_event *event, u128 *losses, bool may_sleep);

#endif
