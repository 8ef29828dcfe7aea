#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Every allocation fails in turn.  For a kernel with fault injection.

# shellcheck source=selftests/lib.sh
. ../../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ../common.sh

# failing N COMMAND: the shell runs it with its Nth allocation failing.  Sets
# FAILED if there were that many, and REFUSED if the command failed.
failing()
{
	REFUSED='' FAILED=''
	echo "$1" >/proc/self/fail-nth
	eval "$2" 2>/dev/null || REFUSED=y
	read -r left </proc/self/fail-nth || left=1
	echo 0 >/proc/self/fail-nth
	[ "$left" != 0 ] || FAILED=y
}

# each_allocation COMMAND CHECK UNDO: CHECK follows a refusal, and UNDO a success.
each_allocation()
{
	n=0 refusals=0 FAILED=y
	while [ -n "$FAILED" ]; do
		mark_log
		failing $((n += 1)) "$1"
		if [ -z "$REFUSED" ]; then
			eval "$3"
		elif new_log | grep -q 'perfmon: '; then
			expect_match "allocation $n" "$(new_log)" 'perfmon: .*out of memory'
			refusals=$((refusals + 1))
			eval "$2"
		fi
	done
	echo "# $n allocations, $refusals refusals: $1"
	expect_ge refusals $refusals 1
}

allow_faults()
{
	[ -e /proc/self/fail-nth ] || skip "this kernel has no fault injection"
	for kind in failslab fail_page_alloc; do
		echo N >"$DEBUGFS/$kind/ignore-gfp-wait"
		echo 0 >"$DEBUGFS/$kind/verbose"
	done
}

is_as_before()
{
	expect_eq events "$(cells perfmon/counters event state=counting | sort -u)" instructions
	expect_eq regions "$(cells perfmon/regions region)" ""
}

test_events()
{
	allow_faults
	start events=instructions
	each_allocation "set_param perfmon events instructions,cycles,cpu-clock:freq=10" \
		is_as_before "set_param perfmon events instructions"
}

test_functions()
{
	allow_faults
	need_kprobes
	start events=instructions
	each_allocation "set_param perfmon functions perfmon_load_loop" \
		is_as_before "set_param perfmon functions none"
}

test_enable()
{
	allow_faults
	start events=instructions,cs
	set_param perfmon enable 0
	# shellcheck disable=SC2016 # evaluated later
	each_allocation "set_param perfmon enable 1" \
		'expect_eq state "$(cells perfmon/counters state | sort -u)" disabled' \
		"set_param perfmon enable 0"
}

answers_zero()
{
	set_param perfmon_user run "$*" &&
		read -r result </sys/module/perfmon_user/parameters/result && [ "$result" = 0 ]
}

test_contexts_and_regions()
{
	allow_faults
	start_user enable=1
	each_allocation "answers_zero context brief" : :
	# shellcheck disable=SC2016 # evaluated later
	each_allocation 'answers_zero region r$n' : :
}

test_reading_samples_loses_none()
{
	allow_faults
	start events=faults:period=1
	for n in $(seq 16); do
		set_param perfmon reset 1
		memory_work 1
		failing "$n" "read -r _ <$DEBUGFS/perfmon/samples"
		set_param perfmon enable 0
		expect_eq samples "$(sum perfmon/samples samples)" "$(count faults:period=1)"
		set_param perfmon enable 1
	done
}

run_tests
