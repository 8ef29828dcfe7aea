#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # row sets the columns
#
# lockprof's column "preempted", against real preemption by KVM.

LIB_DIR=../..
# shellcheck source=selftests/lockprof/common.sh
. ../../lockprof/common.sh

FORMS='named.spin_lock named.read_lock rebuilt.spin_lock_irq'

# Two busy virtual CPUs then share the one real CPU.
start_rival()
{
	in_guest || skip "needs virtual CPUs that share one real one"
	start enable=1
	stay_on 0
	taskset -c "$(last_cpu)" sh -c 'while :; do :; done' &
	defer "kill $!"
}

test_holds_that_lost_their_cpu_are_counted()
{
	start_rival
	expect_match check "$(info lockprof check.preempted)" steal
	for form in $FORMS; do
		run take "$form" 100 3000
		form_row "$form"
		expect_ge "$form lost its CPU" "$(seen inside_steals)" 1
		expect_between "$form" "$preempted" "$(seen inside_steals)" "$(seen outside_steals)"
		reset
	done
	run take named.spin_lock_bh 100 3000
	run take named.spin_lock_irq 1
	expect_match "the command's first row" \
		"$(lparprof locks --by site --sort preempted --top 1 --csv -o site,preempted)" \
		'visit_spin_lock_bh:[0-9]+,[1-9]'
}

test_an_hcall_under_a_lock_is_not_counted()
{
	start enable=1
	stay_on 0
	for form in $FORMS named.mutex_lock; do
		run take "$form" 200 0 1
		form_row "$form"
		expect_eq "$form left the guest" "$(seen inside_yields)" 200
		expect_le "$form" "$preempted" "$(seen outside_steals)"
		expect_le "$form" "$preempted" 199
		reset
	done
}

# Its CPU waits for the rival each time that it wakes.
test_a_holder_that_sleeps_is_not_counted()
{
	start_rival
	run take named.mutex_lock 20 20000
	form_row named.mutex_lock
	expect_ge "steal during the holds" "$(seen inside_steals)" 1
	expect_eq preempted "$preempted" 0
}

run_tests
