#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # row sets the columns
#
# What cannot be recorded is counted as lost, and harms nothing else.

# shellcheck source=selftests/lockprof/common.sh
. ./common.sh

# The waits that lock_load has acted, and those that were lost.
waits()
{
	echo "$(sum $CONTENTION blocks site~^lock_load type=rwlock) $(info lockprof lost.waits)"
}

test_waits_that_nest_too_deep()
{
	start kernel=1
	run nested_waits 11
	expect_eq waits "$(waits)" "8 3"
	run nested_waits 2
	expect_eq afterwards "$(waits)" "10 3"
}

# As real mode would name a lock.
test_an_address_outside_the_kernel_has_no_name()
{
	start kernel=1
	run wait_at 4096
	expect_match lock "$(cells $CONTENTION lock site~^lock_load type=rwlock)" \
		'^(-|\(unknown\))$'
}

test_an_nmi_waits_while_a_wait_is_recorded()
{
	need_kprobes
	start kernel=1
	run nmi_in_wait
	expect_eq waits "$(waits)" "1 1"
}

test_nmis_take_locks_while_a_hold_is_recorded()
{
	need_kprobes
	start
	for depth in 1 3 4; do
		reset
		run nmi_in_hold $depth
		expect_ge "outer hold" "$(cells $LOCKS hold_tb name=outer_lock)" 1
		row $LOCKS name=inner_lock
		expect_eq "at depth $depth" "$locks $((hold_tb > 0)) $(info lockprof lost.holds)" \
			"1 $((depth < 4)) $((depth == 4))"
	done
}

test_sleeping_holds_that_share_a_set()
{
	start
	run collide 9
	expect_eq "locks and lost holds" "$(sum $LOCKS locks) $(info lockprof lost.holds)" "9 3"
}

test_the_timebase_goes_back_during_a_hold()
{
	start
	run back_in_hold 3600
	expect_eq lost "$(rows $LOCKS) $(info lockprof lost.clock)" "0 1"
	run back_in_hold 0
	expect_eq afterwards "$(sum $LOCKS locks) $(info lockprof lost.clock)" "1 1"
}

test_without_cpu_hotplug_loading_is_refused()
{
	fail_call __cpuhp_setup_state -28 1
	expect_refused 'lockprof: cannot follow CPU hotplug: -(ENOSPC|28)' load lockprof
	[ ! -e "$DEBUGFS/lockprof" ] || fail "left lockprof/ behind"
	! grep lockprof $CPU_DIR/hotplug/states || fail "left a hotplug state behind"
}

run_tests
