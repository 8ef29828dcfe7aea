#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Other tracers on the same tracepoints and counters: both sides stay right.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

# Not H_SET_SPRG0, so that expect_exact stays apart from it.
OPCODE=32752
LOAD="echo call $OPCODE 1500 >/proc/hcall_load"

test_ftrace_perf_and_bpftrace_at_once()
{
	is_radix || skip "other people's hcall probes are not safe on the hash MMU"
	trace=/sys/kernel/tracing
	echo "opcode == $OPCODE" >$trace/events/powerpc/hcall_exit/filter
	echo 1 >$trace/events/powerpc/hcall_exit/enable
	defer "echo 0 >$trace/events/powerpc/hcall_exit/enable"
	load_all

	with_bpftrace "tracepoint:powerpc:hcall_entry /args->opcode == $OPCODE/ { @n = count(); }" \
		perf record -q -a -o "$WORK/perf.data" -e cpu-clock/period=20000000/ \
		-e lock:contention_begin \
		-e powerpc:hcall_entry --filter "opcode == $OPCODE" -- \
		perf stat -x, -o "$WORK/stat" -e instructions -- \
		sh -c "$LOAD; echo loop 10 1000000 >/sys/module/perfmon_load/parameters/run" \
		>"$WORK/bpftrace"

	expect_eq hcall_inst "$(sum hcall_prof/calls calls opcode=$OPCODE)" 1500
	expect_eq ftrace "$(grep -c "hcall_exit: opcode=$OPCODE " $trace/trace)" 1500
	expect_match bpftrace "$(cat "$WORK/bpftrace")" '^@n: 1500$'
	expect_eq "perf record" \
		"$(perf script -i "$WORK/perf.data" -F event | grep -c hcall_entry)" 1500
	expect_ge "perf stat" "$(awk -F, '/instructions/ { print $1 }' "$WORK/stat")" 10000000
	expect_eq perfmon "$(sum perfmon/regions calls event=instructions)" 10
	expect_exact "once they have gone"

	# And we leave without taking their probes along.
	rmmod hcall_inst
	sh -c "$LOAD"
	expect_eq "ftrace alone" "$(grep -c "hcall_exit: opcode=$OPCODE " $trace/trace)" 3000
}

run_tests
