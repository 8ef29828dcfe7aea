#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# sh cost.sh [ours] [peers]
#
# What reading a counter and probing a function cost, as rows "key value unit
# description".  On an LPAR that is nanoseconds; under QEMU's -icount they are
# instructions, which UNIT=instructions says.

set -e
cd "$(dirname "$0")"
# shellcheck source=selftests/lib.sh
. ../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ./common.sh

RUN=/sys/module/perfmon_user/parameters/run

# row KEY THOUSANDTHS DESCRIPTION [UNIT]
row()
{
	[ "$2" -ge 0 ] || fail "$1: error $2"
	printf '%s %d.%d %s %s\n' "$1" $(($2 / 1000)) $(($2 % 1000 / 100)) "${4:-${UNIT:-ns}}" "$3"
}

# measure KEY DESCRIPTION [UNIT]: KEY, up to a dot, is what cost.c calls it.
measure()
{
	row "$1" "$(ask_on 0 cost "${1%.*}")" "$2" "$3"
}

ours()
{
	measure pmu_read "the PMU driver's bare read"
	measure read_local "perfmon_read_local"
	measure read "perfmon_read, over $(online_cpus | wc -l) CPUs"
	measure perf_read "perf_event_read_value, of this CPU"
	measure region "an empty region, with one event"
	measure start "perfmon_start; all CPUs start within this time"
	measure skew "from one counter's start to the next one's on a CPU" instructions
	has_kprobes || return 0
	measure function.plain "an empty function"
	set_param perfmon functions perfmon_cost_function
	set_param perfmon events instructions
	measure function "that function in the parameter functions, with one event"
	set_param perfmon events instructions,cycles
	measure function.two "the same with two events"
	set_param perfmon functions none
	set_param perfmon events none
}

peers()
{
	with_bpftrace 'kprobe:perfmon_cost_function { @start[tid] = nsecs; }
		kretprobe:perfmon_cost_function {
			@ns = sum(nsecs - @start[tid]); @calls = count(); }' \
		taskset -c 0 sh -c "echo cost function >$RUN" >"$WORK/bpftrace"
	grep -Eq '^@calls: [1-9]' "$WORK/bpftrace" || fail "bpftrace saw no calls"
	row function.bpftrace "$(param perfmon_user result)" \
		"that function under bpftrace, counted and timed"
}

trap 'rmmod perfmon_user perfmon; rm -r "$WORK"' EXIT
load perfmon
load perfmon_user
[ $# -gt 0 ] || set -- ours
for part; do
	case $part in
	ours) ours ;;
	peers) peers ;;
	*) fail "usage: sh cost.sh [ours] [peers]" ;;
	esac
done
