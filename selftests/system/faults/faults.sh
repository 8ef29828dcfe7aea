#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Each allocation fails in turn: a clear error, and nothing left behind.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

# each_failure FUNCTION ATTEMPT: run ATTEMPT once for each allocation that
# FUNCTION makes under it, with that one failing.
each_failure()
{
	[ -d "$DEBUGFS/failslab" ] || skip "this kernel has no fault injection"
	for kind in failslab fail_page_alloc; do
		echo N >"$DEBUGFS/$kind/ignore-gfp-wait"
		echo 0 >"$DEBUGFS/$kind/verbose"
	done
	echo 0 >"$DEBUGFS/fail_page_alloc/min-order"

	load fail_inside "function=$1"
	nth=0 refused=0 reached=Y
	while [ "$reached" = Y ]; do
		nth=$((nth + 1))
		$2
		read -r reached </sys/module/fail_inside/parameters/reached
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

test_loading()
{
	load perfmon_load
	each_failure do_one_initcall "try_load hcall_inst detail=2"
	each_failure do_one_initcall "try_load lockprof kernel=1"
	each_failure do_one_initcall \
		"try_load perfmon events=$PMU_EVENTS functions=perfmon_load_loop"
	expect_eq "kprobes left" "$(kprobes)" ""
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
	rmmod hcall_inst
	load hcall_inst
	for change in "hcall_inst detail 1 2" "hcall_inst enable 0 1" "lockprof kernel 0 1" \
		"perfmon events cycles $PMU_EVENTS" "perfmon functions none perfmon_load_loop" \
		"perfmon enable 0 1"; do
		each_failure param_attr_store "try_write $change"
	done
	expect_exact "afterwards"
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
	for table in hcall_inst/cpu0 hcall_prof/calls hcall_prof/percpu hcall_prof/returns \
		hcall_prof/callers hcall_prof/slowest lockprof/contention perfmon/samples; do
		whole=$(sort "$DEBUGFS/$table")
		each_failure full_proxy_read "try_read $table"
	done
}

try_online()
{
	if attempt hcall_inst set_online "$cpu" 1; then
		expect_exact "once online"
	else
		expect_eq "online after allocation $nth" "$(cat "$CPU_DIR/cpu$cpu/online")" 0
	fi
}

test_a_new_cpu()
{
	cpu=$(last_cpu)
	set_online "$cpu" 0
	defer set_online "$cpu" 1
	load_all
	each_failure hcall_cpu_prepare try_online
}

run_tests
