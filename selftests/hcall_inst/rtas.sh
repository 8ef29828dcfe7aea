#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# RTAS calls, from the kernel and from user space.

# shellcheck source=selftests/hcall_inst/common.sh
. ./common.sh

token_of()
{
	echo $((0x$(od -An -tx1 "/proc/device-tree/rtas/$1" | tr -d ' ')))
}

TOKEN=$(token_of get-time-of-day)

# rtas COLUMN: of get-time-of-day.
rtas()
{
	cells hcall_prof/rtas "$1" name=get-time-of-day
}

test_calls_from_the_kernel_and_from_user_space()
{
	start
	expect_eq source "$(fact source.rtas)" ok
	order rtas 25
	expect_eq "from the kernel" "$(rtas calls) $(rtas errors) $(rtas retries)" "25 0 0"
	expect_eq token "$(rtas token)" "$TOKEN"
	! grep -q '\[integrity\]' /sys/kernel/security/lockdown 2>/dev/null ||
		skip "lockdown forbids sys_rtas"

	./sys_rtas "$TOKEN" 8 10
	expect_eq "from user space" "$(rtas calls) $(rtas errors)" "35 0"
	./sys_rtas "$TOKEN" 1 3
	expect_eq "that firmware rejects" "$(rtas calls) $(rtas errors)" "38 3"
	! ./sys_rtas "$TOKEN" 99 1 2>/dev/null || fail "sys_rtas took 99 results"
	expect_eq "that the kernel rejects" "$(rtas calls)" 38

	expect_between "min_tb" "$(rtas min_tb)" 1 "$(rtas max_tb)"
	expect_between tb "$(rtas tb)" $((38 * $(rtas min_tb))) $((38 * $(rtas max_tb)))
	expect_eq latency "$(sum hcall_prof/latency calls kind=rtas "id=$TOKEN")" 38
}

test_call_again_is_no_error()
{
	start
	order rtas 3 9902
	order rtas 1
	expect_eq "calls, retries, errors" "$(rtas calls) $(rtas retries) $(rtas errors)" "4 3 0"
	order rtas 1 -2
	order rtas 2 -3
	order rtas 4 1
	expect_eq "busy, failed, answered" "$(rtas calls) $(rtas retries) $(rtas errors)" "11 4 2"
}

test_level_0_only_counts()
{
	start detail=0
	order rtas 2 -3
	expect_eq row "$(rtas calls) $(rtas max_tb) $(rtas errors)" "2 - -"
}

test_tokens_that_the_device_tree_lacks()
{
	start
	order rtas_token $((0x7000)) 1
	expect_eq row "$(cells hcall_prof/rtas errors token=$((0x7000)) name=0x7000)" 1
	order rtas_token $((0x7001)) 99
	control enable 0
	named=$(sum hcall_prof/rtas calls 'name~^0x7')
	expect_between "with a row" "$named" 50 "$(fact limit.rtas_tokens)"
	expect_ge "(other)" "$(cells hcall_prof/rtas calls 'token=(other)')" $((100 - named))
	expect_ge lost.rtas_tokens "$(fact lost.rtas_tokens)" $((100 - named))
	expect_eq "latency adds up" "$(sum hcall_prof/latency calls kind=rtas)" \
		"$(sum hcall_prof/rtas calls)"
	expect_eq lost.rtas_histograms "$(fact lost.rtas_histograms)" \
		"$(sum hcall_prof/latency calls kind=rtas 'id=(other)')"
}

test_a_call_that_was_not_seen_to_begin_is_lost()
{
	has_tracepoint rtas_input || skip "a kretprobe sees no end without its beginning"
	start
	order rtas_token 9000 3 1
	expect_eq lost.rtas_in_flight "$(fact lost.rtas_in_flight)" 3
	expect_eq rows "$(cells hcall_prof/rtas calls token=9000)" ""
}

test_a_clock_that_runs_backwards_gives_no_time()
{
	has_tracepoint rtas_input || skip "the load acts this call at the tracepoints"
	start
	flights=$(symbol_argument hcall_inst flights)
	[ -n "$flights" ] || skip "this kernel has no symbols for data"
	order rtas_set_back 9000 "$flights"
	expect_eq calls "$(cells hcall_prof/rtas calls token=9000)" 1
	expect_eq time "$(cells hcall_prof/rtas tb token=9000)" 0
	expect_eq lost.rtas_clock "$(fact lost.rtas_clock)" 1
}

test_a_function_that_firmware_lacks_is_no_call()
{
	! has_tracepoint rtas_input || skip "this kernel has RTAS tracepoints"
	start
	order rtas_token -1 1
	expect_eq rows "$(cells hcall_prof/rtas calls token=4294967295)" ""
}

test_names_on_a_device_tree_like_powervms()
{
	start_on_powervm detail=1
	order rtas 1
	for name in nvram-fetch ibm,nmi-register; do
		order rtas_token "$(token_of $name)" 1
	done
	order rtas_token 9001 2
	for pair in "$TOKEN=get-time-of-day" "$(token_of nvram-fetch)=nvram-fetch" \
		"$(token_of ibm,nmi-register)=ibm,nmi-register" 9001=ibm,function-of-the-future \
		9002=0x232a; do
		expect_eq "token ${pair%=*}" "$(cells hcall_prof/rtas name "token=${pair%=*}")" \
			"${pair#*=}"
	done
}

test_an_absent_system_parameter_is_normal()
{
	start
	order rtas_token "$(token_of ibm,get-system-parameter)" 1
	order rtas 2 -3
	expect_match row "$(grep get-system-parameter "$DEBUGFS/hcall_prof/rtas")" ' 0 0 1 1$'
	expect_eq "from another call" "$(rtas errors) $(rtas normal)" "2 0"
}

test_a_stuck_call_is_seen_then_remembered()
{
	need_two_cpus
	start
	stay_on 0
	start_watching get-time-of-day
	taskset -c "$(last_cpu)" sh -c "echo rtas 1 0 1500 >/proc/hcall_load" &
	wait $!
	wait "$WATCHER"
	row="rtas get-time-of-day $(last_cpu) $! sh"
	expect_match inflight "$(cat "$WORK/inflight")" "^$row "
	expect_match slowest "$(cat "$DEBUGFS/hcall_prof/slowest")" "^$row "
	expect_ge "its time" "$(rtas max_tb)" $(($(fact tb_hz) * 3 / 2))
}

test_kprobes_that_are_switched_off_are_reported()
{
	! has_tracepoint rtas_input || skip "this kernel's RTAS calls are seen without kprobes"
	in_guest || skip "switches off everybody's kprobes"
	start
	defer "echo 1 >$DEBUGFS/kprobes/enabled"
	echo 0 >"$DEBUGFS/kprobes/enabled"
	expect_match off "$(fact source.rtas)" kprobes/enabled
	echo 1 >"$DEBUGFS/kprobes/enabled"
	expect_eq on "$(fact source.rtas)" ok
}

run_tests
