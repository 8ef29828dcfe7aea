#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Each allocation fails in turn: a clear error, and nothing left behind.  A kernel
# with fault injection fails its own too, but their number varies, so that it can step
# over one.  Any other kernel fails just those that the modules ask for, and all of them.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

# each_failure FUNCTION ATTEMPT [BETWEEN]: run ATTEMPT once for each allocation that
# FUNCTION makes under it, with that one failing.  BETWEEN may reload its module.
each_failure()
{
	need_kprobes
	in_guest || skip "makes allocations fail"
	if [ -d "$DEBUGFS/failslab" ]; then
		for kind in failslab fail_page_alloc; do
			echo N >"$DEBUGFS/$kind/ignore-gfp-wait"
			echo 0 >"$DEBUGFS/$kind/verbose"
		done
		echo 0 >"$DEBUGFS/fail_page_alloc/min-order"
	fi
	# For the sake of fail_inside's own kprobes: see lib/preemptible.h.
	defer sysctl -qw debug.kprobes-optimization=1
	sysctl -qw debug.kprobes-optimization=0

	load fail_inside "function=$1"
	nth=0 refused=0 reached=Y
	while [ "$reached" = Y ]; do
		nth=$((nth + 1))
		$2
		read -r armed </sys/module/fail_inside/parameters/nth
		[ "$armed" = 0 ] || fail "$2 did not call $1"
		read -r reached </sys/module/fail_inside/parameters/reached
		if [ "$reached" = Y ] && [ $# = 3 ]; then
			rmmod fail_inside
			$3
			load fail_inside "function=$1"
		fi
		[ $((nth % 20)) != 0 ] || echo "<5>selftest: allocation $nth" >/dev/kmsg
	done
	rmmod fail_inside
	echo "# $2: $refused of $((nth - 1)) failed allocations were errors"
	expect_ge "errors in $2" $refused 1
}

# attempt MODULE COMMAND...: if the command fails, the module must have said why.
attempt()
{
	_module=$1
	shift
	dmesg -c >/dev/null
	echo "$nth" >/sys/module/fail_inside/parameters/nth
	! "$@" 2>/dev/null || return 0
	refused=$((refused + 1))
	dmesg | grep -q "$_module: .*\\(memory\\|ENOMEM\\|-12\\)" ||
		fail "allocation $nth of '$*' failed without a word: $(dmesg)"
	return 1
}

# try_load MODULE [PARAMETER]...
try_load()
{
	module=$1 directory=$DEBUGFS/$1
	[ "$1" != hcall_inst ] || directory=$DEBUGFS/hcall_prof
	shift
	if attempt "$module" insmod "$KSELFTEST/modules/$module.ko" "$@"; then
		read -r _ <"$directory/info"
		rmmod "$module"
	fi
	for left in "$directory" "$DEBUGFS/$module"; do
		[ ! -e "$left" ] || fail "allocation $nth left $left behind"
	done
}

# each_failure_to_load MODULE [PARAMETER]...
each_failure_to_load()
{
	each_failure do_one_initcall "try_load $*"
	expect_eq "kprobes left" "$(kprobes)" ""
}

test_loading_hcall_inst()
{
	each_failure_to_load hcall_inst detail=2
}

test_loading_lockprof()
{
	each_failure_to_load lockprof kernel=1
}

test_loading_perfmon()
{
	load perfmon_load
	each_failure_to_load perfmon function_calls=8 "events=$PMU_EVENTS" \
		functions=perfmon_load_loop
}

# try_write MODULE PARAMETER FROM TO
try_write()
{
	set_param "$1" "$2" "$3"
	attempt "$1" set_param "$1" "$2" "$4" ||
		expect_eq "$2 after allocation $nth" "$(param "$1" "$2")" "$3"
}

test_parameters()
{
	load_all
	set_param perfmon functions none
	set_param perfmon function_calls 8
	rmmod hcall_inst
	load hcall_inst
	for change in "hcall_inst detail 1 2" "hcall_inst enable 0 1" "lockprof kernel 0 1" \
		"perfmon events cycles $PMU_EVENTS" "perfmon functions none perfmon_load_loop" \
		"perfmon enable 0 1" "perfmon sample_detail 0 1"; do
		each_failure param_attr_store "try_write $change"
	done
	expect_exact "afterwards"
}

# ask COMMAND...: perfmon_user's answer is 0.
ask()
{
	set_param perfmon_user run "$*"
	read -r _result </sys/module/perfmon_user/parameters/result
	[ "$_result" = 0 ] || expect_eq "$* with allocation $nth" "$_result" -12
	[ "$_result" = 0 ]
}

try_context()
{
	attempt perfmon ask context brief || true
}

try_region()
{
	attempt perfmon ask region "r$nth" ||
		expect_eq "a refused region" "$(cells perfmon/regions region "region=r$nth")" ""
}

try_event()
{
	attempt perfmon ask add "cpu-clock:period=$((20000000 + nth))" || return 0
	rmmod perfmon_user
	load perfmon_user
}

test_calls_from_other_modules()
{
	load perfmon
	load perfmon_user
	each_failure perfmon_add_event try_event
	each_failure __perfmon_create_context try_context
	each_failure perfmon_create_region try_region
}

# A read fails or is whole.  The figures stand still, so whole means unchanged.
try_read()
{
	echo "$nth" >/sys/module/fail_inside/parameters/nth
	if dd "if=$DEBUGFS/$1" "of=$WORK/read" bs=1M count=1 2>"$WORK/error"; then
		expect_eq "$1 after allocation $nth" "$(sort "$WORK/read")" "$whole"
	else
		expect_match "the error" "$(cat "$WORK/error")" 'Cannot allocate memory'
		refused=$((refused + 1))
	fi
}

test_reading()
{
	load_all
	for module in $MODULES; do
		set_param "$module" reset 1
	done
	expect_exact "figures to read"
	echo storm 2 20 >/proc/lock_load
	for module in $MODULES; do
		set_param "$module" enable 0
	done
	for table in hcall_inst/cpu0 hcall_prof/calls hcall_prof/percpu hcall_prof/latency \
		hcall_prof/returns hcall_prof/slowest lockprof/locks lockprof/contention; do
		whole=$(sort "$DEBUGFS/$table")
		each_failure full_proxy_read "try_read $table"
	done
}

try_online()
{
	attempt "$1" set_online "$cpu" 1 ||
		expect_eq "online after allocation $nth" "$(cat "$CPU_DIR/cpu$cpu/online")" 0
}

# The kernel gets over some failures, and a module allocates for a CPU only once.
forget_cpu()
{
	[ "$(cat "$CPU_DIR/cpu$cpu/online")" = 1 ] || return 0
	set_online "$cpu" 0
	# shellcheck disable=SC2086 # three names
	rmmod lock_load $MODULES hcall_load perfmon_load
	load_all
}

# new_cpu MODULE: the CPU stays offline until the module has memory for it.
new_cpu()
{
	cpu=$(last_cpu)
	set_online "$cpu" 0
	defer set_online "$cpu" 1
	load_all
	each_failure "$1:add_cpu_memory" "try_online $1" forget_cpu
	eventually is_counting_on "$cpu"
	expect_exact "once online"
}

test_a_new_cpu_for_hcall_inst()
{
	new_cpu hcall_inst
}

test_a_new_cpu_for_lockprof()
{
	new_cpu lockprof
}

run_tests
