#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Under -icount an interrupt can come between any two instructions, and so in the
# middle of an update; and times have upper bounds.

LIB_DIR=../..
# shellcheck source=selftests/lockprof/common.sh
. ../common.sh

test_an_interrupt_in_mid_update_loses_nothing()
{
	start
	taken=$(ask interrupted 1000)
	expect_eq spinlocks "$(sum $LOCKS locks name=interrupted)" "$taken"
	expect_eq readers "$(sum $LOCKS locks name=shared_with_ticker)" "$taken"
	expect_eq "lost holds" "$(info lockprof lost.holds)" 0
}

test_a_hold_is_right_to_a_percent()
{
	start
	for form in named.spin_lock_irq named.read_lock_irq rebuilt.spin_lock_irqsave; do
		reset
		run take $form 10 100
		expect_between $form "$(sum $LOCKS hold_tb)" \
			$((1000 * TB_PER_US)) $((1010 * TB_PER_US))
	done
}

# They take 60 ms together, and eight in each millisecond get an entry.
test_a_convoy_of_stalls_is_counted_but_mostly_not_logged()
{
	start stall_us=5
	run convoy 5000 10
	expect_eq stalls "$(cells lockprof/stall_totals stalls kind=lock_wait)" 5000
	most=$(cells $STALLS start_tb kind=lock_wait | awk -v ms=$((1000 * TB_PER_US)) '
		{ n = ++in_ms[int($1 / ms)]; most = n > most ? n : most } END { print most }')
	expect_between "entries in a millisecond" "$most" 8 17
	expect_ge "the longest" "$(cells $STALLS tb | sort -n | tail -n 1)" $((200 * TB_PER_US))
}

# The benchmark divides by this.
test_every_turn_of_the_contended_loop_waits_once()
{
	start kernel=1
	run time_contended 2
	expect_eq waits "$(sum $CONTENTION blocks site~^lock_load:contend type=mutex)" 2000
}

run_tests
