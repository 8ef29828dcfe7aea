/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What fail_inside.ko needs of any_allocation.c, or else of own_allocation.c.
 */
#ifndef _SELFTESTS_FAULTS_H
#define _SELFTESTS_FAULTS_H

/* Have this task's nth allocation fail, or with 0 none.  Return: what was left of the last. */
unsigned int faults_swap(unsigned int nth);

int faults_init(void);
void faults_exit(void);

#endif /* _SELFTESTS_FAULTS_H */
