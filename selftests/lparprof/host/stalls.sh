#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The view of stalls and its trace, on the made-up tables of stalls.txt.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

logs()
{
	mkdir -p tables/{hcall_prof,lockprof}
	unpack tables <"$HERE/stalls.txt"
}

# names OPTION...
names()
{
	query '[.stalls[].name] | join(" ")' stalls --input tables "$@" | tr -d '"'
}

test_both_modules_are_merged_in_time_order_with_what_is_stuck()
{
	logs
	lparprof stalls --input tables --csv \
		-o log_ns,duration_ns,kind,state,result,caller,holder >out
	diff - out <<-EOF
		log_ns,duration_ns,kind,state,result,caller,holder
		10000000000,2000000000,rtas,done,'-1,rtas_event_scan,
		20000000000,3000000000,lock_hold,done,,drv:flush:10,
		20100000000,2900000000,lock_wait,done,,drv:lookup:20,backup
		22800000000,500000000,lock_hold,done,,drv:flush:11,
		30000000000,50000000,hcall,done,H_BUSY,ibmvscsi:send,
		30010000000,40000000,preempted,done,,ibmvscsi:send,
		50000000000,5000000000,rtas,migration,0,do_join,
		98000000000,2000000000,hcall,stuck,,vio_ctl,
		,,lock_wait,stuck,,drv:open,backup
	EOF
	expect_match text "$(lparprof stalls --input tables)" \
		'^2026-12-25 03:10:10.000 +2.00s +rtas +event-scan .* kthread;rtas_event_scan;'
	expect_eq folded "$(lparprof stalls --input tables --folded --kind hcall -p 500)" \
		'postgres;sys_write;ibmvscsi:send;H_SEND_CRQ 50000000'
}

test_filters()
{
	logs
	expect_eq kind "$(names --kind RTAS,preempted)" 'event-scan entitlement ibm,suspend-me'
	expect_eq name "$(names -c 'ibm,suspend-me,send_crq' -c 'other*')" \
		'other_lock H_SEND_CRQ ibm,suspend-me'
	expect_eq 'length and locks' "$(names --longer 2.95s --kind lock)" 'table_lock (mutex)'
	expect_eq 'CPU and process' "$(names --cpu 0 --pid 500)" 'table_lock H_SEND_CRQ entitlement'
	expect_eq 'command and function' "$(names --comm 'post*' --stack lookup)" table_lock
	expect_error 64 "did you mean 'rtas'" stalls --input tables --kind rats
	expect_error 64 'a time with a unit' stalls --input tables --longer 50
	expect_error 64 "no option '--trace'" hcalls --input tables --trace
}

test_what_may_be_missing_is_said()
{
	local blind='^Nothing of this kind is on record, but '

	logs
	expect_match calm "$(lparprof stalls --input tables --cpu 9)" '^No such stall is on record'
	sed -i 's/^lost.stalls 0/lost.stalls 70/' tables/*/info
	sed -i 's/^hcall 1 /hcall 31 /' tables/hcall_prof/stall_totals
	expect_eq storm "$(query .notes stalls --input tables)" \
		'["hcall_inst lost 30 more stalls: its log keeps the newest and the longest"]'
	sed -i 's/^stall_us .*/stall_us 0/' tables/hcall_prof/info
	expect_match off "$(lparprof stalls --input tables --cpu 9)" "$blind.* stall_us=0"
	rm -r tables/hcall_prof
	expect_eq 'lockprof alone' "$(names)" 'table_lock table_lock other_lock (mutex)'
	expect_match calls "$(lparprof stalls --input tables --kind rtas)" "$blind.* missing"
	expect_match 'an old snapshot' "$(lparprof stalls --input "$HERE/format-1.json")" \
		"$blind.* no stall log"
}

test_the_report_has_the_worst_of_the_last_day()
{
	logs
	lparprof save --input tables saved.json
	for pair in '26T03:10:00=table_lock table_lock event-scan' \
		'26T03:10:25=H_SEND_CRQ entitlement' '27T00:00:00='; do
		jq ".time = \"2026-12-${pair%=*}Z\"" saved.json >later.json
		expect_eq "on the ${pair%=*}" \
			"$(query '.stalls[].name' --input later.json | xargs)" "${pair#*=}"
	done
	expect_eq 'with none' "$(lparprof -i later.json | grep -o '^SLOWEST\|^STALL')" SLOWEST
	expect_eq 'with one' "$(lparprof -i tables | grep -o '^SLOWEST\|^STALL')" STALL
}

test_the_trace_has_each_stall_and_no_two_overlap_on_a_track()
{
	logs
	lparprof stalls --input tables --trace >trace.json 2>notes
	expect_eq slice "$(jq -c '.traceEvents[] | select(.name == "H_SEND_CRQ") |
		[.ph, .cat, .ts, .dur, .args.stack]' trace.json)" \
		'["X","hcall",1798168230000000,50000,"sys_write;ibmvscsi:send"]'
	expect_eq 'slices and their tracks' "$(jq -c '.traceEvents | map(select(.ph == "X")) |
		[length, (map(.tid) | unique | length)]' trace.json)" '[8,8]'
	expect_eq 'a name' "$(jq -r '.traceEvents[] | select(.name == "H_VIOCTL").args.comm' \
		trace.json)" 'a"b\134 <i>'
	expect_match note "$(cat notes)" 'leaves out the stalls whose time is not known'
	lparprof stalls --input tables --trace 0.01 3 >trace.json
	expect_eq 'a series without news' "$(jq -c .traceEvents trace.json)" '[]'
}

# record FROM TO: one interval, in which the logs grow from so many lines to so many.
record()
{
	local log

	logs
	for log in tables/*/stalls; do
		head -n "$2" "$log" >"$log.later"
		sed -i "$1q" "$log"
	done
	# shellcheck disable=SC2016 # for that shell
	lparprof record --input tables --dir history 3600 -- sh -c \
		'for log in tables/*/stalls; do mv $log.later $log; done
		sed -i "s/^elapsed_tb .*/&0/" tables/*/info'
}

test_a_recording_gives_each_stall_once_with_its_own_time()
{
	record 2 2
	expect_eq calm "$(query .notes stalls --input history --cpu 9 | grep -c 'stall log')" 0
	record 2 4
	expect_eq starts \
		"$(query '[.stalls[] | select(.state == "done").start[11:]]' stalls -i history)" \
		'["03:10:20.100Z","03:10:22.800Z","03:10:30.000Z","03:10:30.010Z"]'
	expect_eq 'a trace in steps' "$(lparprof stalls --input history --trace 1 |
		jq '[.traceEvents[] | select(.ph == "X")] | length')" 4
}

use_tool jq
run_tests
