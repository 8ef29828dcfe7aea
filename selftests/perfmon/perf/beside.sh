#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Beside perf, which is the independent observer: needs --with perf and --icount.

# shellcheck source=selftests/lib.sh
. ../../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ../common.sh

LOOP="echo loop 10 100000000 >/sys/module/perfmon_load/parameters/run"
RESET="echo 1 >/sys/module/perfmon/parameters/reset"
COUNTERS=$DEBUGFS/perfmon/counters

test_totals_agree_with_perf_stat()
{
	start events=instructions,cycles
	perf stat -a -x, -o "$WORK/stat" -e instructions,cycles -- sh -c \
		"$RESET; $LOOP; cat $COUNTERS >$WORK/ours"
	for event in instructions cycles; do
		expect_near $event "$(sum "$WORK/ours" count event=$event)" \
			"$(awk -F, -v event=$event '$3 == event { print $1 }' "$WORK/stat")"
	done
	expect_near "the loop" "$(sum "$WORK/ours" count event=instructions)" 1005000000
}

test_perf_record_beside_us()
{
	start events=instructions:period=5000000
	perf record -q -a -e instructions -c 2500000 -o "$WORK/data" -- sh -c "$LOOP"
	expect_between ours "$(sum perfmon/samples samples symbol~perfmon_load_loop)" 194 206
	expect_between "perf's" \
		"$(perf script -i "$WORK/data" -F ip,sym | grep -c perfmon_load_loop)" 388 412
}

test_perf_multiplexes_around_us()
{
	start events=instructions
	perf stat -a -x, -o "$WORK/stat" -e r100f0,r200f0,r300f0,r400f0,r100f2,r200f2,r500fa -- \
		sh -c "$RESET; $LOOP; cat $COUNTERS >$WORK/ours"
	expect_near ours "$(sum "$WORK/ours" count)" 1005000000
	expect_eq running "$(sum "$WORK/ours" running_ns)" "$(sum "$WORK/ours" enabled_ns)"
}

run_tests
