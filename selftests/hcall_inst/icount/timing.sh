#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Under -icount, hours pass at once, and an interrupt comes at the instruction that it
# is aimed at.

# shellcheck source=selftests/hcall_inst/common.sh
. ../common.sh

test_dispatches_that_wrap_unread_are_kept()
{
	start_on_powervm detail=1
	for _ in 1 2 3; do
		order steal 0 0 2000000000
		sleep 700
	done
	expect_eq dispatches "$(cells hcall_prof/cpus dispatches cpu=0)" 3000000000
}

# The list of the slowest starts empty, so each call belongs in it.
test_an_rtas_call_that_interrupts_another_is_counted()
{
	start detail=1
	lost=0
	for from_ns in $(seq 0 300 2400); do
		control reset 1
		for ns in $(seq "$from_ns" 50 $((from_ns + 250))); do
			order rtas_interrupted 9000 "$ns"
		done
		expect_eq calls "$(cells hcall_prof/rtas calls token=9000)" 12
		expect_eq "listed or lost" $(($(grep -c '^rtas 0x2328 ' \
			"$DEBUGFS/hcall_prof/slowest") + $(fact lost.rtas_slowest))) 12
		lost=$((lost + $(fact lost.rtas_slowest)))
	done
	expect_ge "calls that found the list busy" $lost 1
}

run_tests
