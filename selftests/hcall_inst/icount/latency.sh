#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Under -icount, real delays are exact, and minutes pass at once.

# shellcheck source=selftests/hcall_inst/common.sh
. ../common.sh

test_a_percentile_is_within_a_quarter()
{
	start detail=1
	# 90 quick calls, 9 of a millisecond and one of two minutes.
	order inject $FAKE 90
	for _ in 1 2 3 4 5 6 7 8 9; do
		order hold $FAKE 1
	done
	order begin $FAKE
	sleep 120
	order end $FAKE

	hz=$(fact tb_hz)
	for pair in 95:$((hz / 1000)) 100:$((hz * 120)); do
		from=$(grep "^hcall $FAKE " "$DEBUGFS/hcall_prof/latency" |
			awk -v rank="${pair%:*}" '(seen += $5) >= rank { print $3; exit }')
		expect_between "p${pair%:*}" "$from" $((${pair#*:} * 3 / 4)) $((${pair#*:} * 5 / 4))
	done
	expect_eq calls "$(sum hcall_prof/latency calls id=$FAKE)" 100
}

test_each_tick_up_to_20_ns_has_the_right_bucket()
{
	start detail=1
	order inject $FAKE 1 0 1
	own_tb=$(($(figure $FAKE tb) - 1))
	for tb in 2 3 4 5 6 7 8 9 10; do
		control reset 1
		order inject $FAKE 1 0 $((tb - own_tb))
		took=$(figure $FAKE tb)
		expect_between "injected ticks" "$took" $((tb - 1)) $((tb + 1))
		from=$(cells hcall_prof/latency from_tb id=$FAKE)
		expect_between "$took ticks" "$took" "$from" \
			$(($(cells hcall_prof/latency to_tb id=$FAKE) - 1))
		expect_le "rounded down by" $((took - from)) $((took / 4))
	done
}

run_tests
