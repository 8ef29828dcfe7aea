#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The views' figures, against what tables.txt gives when worked out on paper.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

# rows FILTER VIEW [OPTION]...: FILTER for each row of the view's table.
rows()
{
	[ -d tables ] || sample tables
	query "[(.histogram // .slowest // .$2)[] | $1]" "${@:2}" --input tables
}

test_hcalls_are_in_base_units_with_the_longest_first()
{
	expect_eq rows \
		"$(rows '[.name, .calls, .calls_per_s, .total_ns, .share, .mean_ns]' hcalls)" \
		"$(jq -c . <<-EOF
			[["H_ENTER", 1000, 100, 100000000, 0.5, 100000],
			 ["H_SEND_LOGICAL_LAN", 100, 10, 95000000, 0.475, 950000],
			 ["H_PUT_TCE", 4000, 400, 4000000, 0.02, 1000],
			 ["0xf0f0", 1, 0.1, 1000000, 0.005, 1000000]]
		EOF
		)"
	expect_eq H_ENTER "$(rows '[.min_ns, .max_ns, .errors, .retries, .purr_ns]' hcalls -c 8)" \
		'[[80000,199998,10,0,50000000]]'
}

test_text_has_readable_units()
{
	sample tables
	lparprof hcalls --input tables >out
	expect_eq heading "$(head -n 1 out)" 'totals of 10.0s'
	expect_match row "$(cat out)" \
		'^H_ENTER +1000 +100 +100ms +50.0% +100us +9[56]\..us +196us +200us +10 +0 +50.0ms$'
	expect_eq 'widths of the lines' "$(sed 1,2d out | awk '{ print length }' | uniq | wc -l)" 1
}

test_percentiles_come_from_the_histogram()
{
	expect_eq 'the 99th of 100 is the faster of two slow ones' \
		"$(rows '[.p50_ns >= 1e4 and .p50_ns < 12e3,
			.p99_ns >= 4096e4 and .p99_ns < 4916e4]' \
			hcalls -c 288)" '[[true,true]]'
	expect_eq 'equal calls' "$(rows '[.p50_ns, .p99_ns]' hcalls -c 32)" '[[1000,1000]]'
}

test_a_histogram_that_lacks_calls_gives_no_percentile()
{
	sample tables
	sed -i 's/^lost.histograms 0/lost.histograms 500/' tables/hcall_prof/info
	sed -i 's/^hcall 8 40960/hcall (other) 40960/' tables/hcall_prof/latency
	expect_eq p50 "$(rows .p50_ns hcalls -c 8,32)" '[null,1000]'
}

test_purr_above_timebase_is_no_suspension()
{
	expect_eq suspended "$(rows .suspended_ns hcalls -c H_ENTER,H_PUT_TCE)" '[50000000,0]'
}

test_running_a_guest_is_no_overhead()
{
	sample tables
	echo '1152 H_GUEST_RUN_VCPU 1 4096000000 0 1 1 0 0 1' >>tables/hcall_prof/calls
	expect_eq shares "$(rows .share hcalls -n 2)" '[null,0.5]'
}

test_an_hcall_is_chosen_by_name_number_or_pattern()
{
	local word

	for word in H_SEND_LOGICAL_LAN h_send_logical_lan Send_Logical_Lan 288 0288 0x120 0X120 \
		'*lan' ' 288, '; do
		expect_eq "$word" "$(rows '[.name, .share]' hcalls --hcall "$word")" \
			'[["H_SEND_LOGICAL_LAN",0.475]]'
	done
	expect_eq 'no name' "$(rows .opcode hcalls -c 0xf0f0 -c 8)" '[8,61680]'
	expect_eq 'never made' "$(rows . hcalls -c H_JOIN)" '[]'
}

test_by_cpu_and_a_list_of_cpus()
{
	expect_eq 'by cpu' "$(rows '[.cpu, .calls]' hcalls --by cpu -c 8)" '[[1,600],[0,400]]'
	expect_eq 'one CPU' "$(rows '[.calls, .errors, .p50_ns]' hcalls --cpu 1 -c 8)" \
		'[[600,0,null]]'
	expect_eq 'two CPUs' "$(rows '[.calls, .min_ns, .max_ns]' hcalls --cpu 0-1,7 -c 8)" \
		'[[1000,80000,199998]]'
}

test_attribution_has_rates_over_its_own_time()
{
	expect_eq callers \
		"$(rows '[.caller, .driver, .calls, .calls_per_s]' hcalls -b caller -c 32)" \
		'[["tce_free","ibmveth",900,180],["tce_build","ibmveth",100,20]]'
	expect_match note "$(jq .notes query.json)" 'cover the 5.00s at detail=2, of 10.0s'
	expect_eq syscalls "$(rows .syscall hcalls --by syscall -c 8)" '["page fault"]'
}

test_by_task_and_one_process()
{
	expect_eq tasks "$(rows '[.pid, .comm, .calls]' hcalls --by task -c 32)" \
		'[[null,"(interrupt)",900],[500,"postgres",100]]'
	expect_eq pid "$(rows '[.opcode, .calls]' hcalls --pid 500)" '[[8,450],[288,50],[32,100]]'
}

test_devices_have_linux_names_where_known()
{
	expect_eq devices "$(rows '[.device, .opcode, .retries]' hcalls --by device)" \
		'[["eth0",32,0],["eth0",288,20],["0x30000003",288,0]]'
	expect_eq eth0 "$(rows '[.calls, .p99_ns < 12000]' hcalls --device eth0 -c 288)" \
		'[[40,true]]'
	expect_eq 'by number' "$(rows .calls hcalls --device 0x30000003 --histogram)" '[10]'
}

test_return_codes_are_signed_and_named()
{
	expect_eq codes "$(rows '[.rc, .result, .outcome, .share]' hcalls --by rc -c 8)" \
		'[[0,"H_SUCCESS","success",0.99],[-6,"H_PTEG_FULL","error",0.01]]'
}

test_a_histogram_is_drawn_as_bars()
{
	expect_eq buckets "$(rows '[.from_ns, .to_ns, .calls, .cumulative]' hcalls -H -c 8)" \
		'[[80000,96000,500,0.5],[96000,112000,480,0.98],[192000,224000,20,1]]'
	expect_eq bars "$(lparprof hcalls -H -c 8 -i tables | awk '/#/ { print length($NF) }' |
		xargs)" \
		'32 31 2'
}

test_the_slowest_have_their_task_and_moment()
{
	expect_eq hcalls "$(rows '[.opcode, .duration_ns, .state, .comm]' hcalls --slowest -n 2)" \
		'[[264,500000000,"running","dd"],[288,50000000,"done","(interrupt)"]]'
	lparprof save -i tables - | jq '.time = "2026-01-02T03:04:10.500Z"' >timed.json
	expect_eq rtas \
		"$(query '.slowest[] | [.name, .start, .log_ns, .pid]' rtas -S -i timed.json)" \
		'["event-scan","2026-01-02T03:04:04.500Z",105000000000,77]'
	expect_match 'as in dmesg' "$(lparprof rtas -S -i timed.json -o log)" '^105.000000$'
	expect_match 'local time' "$(TZ=EST5 lparprof rtas -S -i timed.json)" \
		'2026-01-01 22:04:04.500'
}

test_rtas_calls()
{
	local word

	expect_eq rows "$(rows '[.name, .calls, .total_ns, .retries]' rtas)" \
		'[["event-scan",1,1000000000,0],["ibm,set-xive",4,4000,3]]'
	for word in ibm,set-xive SET-XIVE 8202 0x200a get-time-of-day,ibm,set-xive; do
		expect_eq "$word" "$(rows .token rtas --call $word)" '[8202]'
	done
	expect_eq histogram "$(rows .calls rtas -H -c set-xive)" '[4]'
}

test_cpus_have_shares_of_their_time_online()
{
	expect_eq rows "$(rows '[.cpu, .hcall_share, .steal_share, .cede_share]' cpus)" \
		'[[0,0.0044,0.1,0.5],[1,0.0156,0,0.25]]'
	expect_eq summary "$(query '.summary[] | [.cpus, .steal_share]' cpus -C 0 -i tables)" \
		'[1,0.1]'
}

test_the_report_has_the_summary_and_the_worst()
{
	sample tables
	expect_eq summary \
		"$(query '.summary[] | [.hcall_share, .steal_share, .hcalls, .errors, .retries]' \
		-i tables)" '[0.01,0.05,5101,11,28]'
	expect_eq worst "$(jq -c '[.hcalls[0].name, .rtas[0].name, .failures[0].result,
		.slowest[].name, .running[].name]' query.json)" \
		'["H_ENTER","event-scan","H_PTEG_FULL","event-scan","H_SEND_CRQ"]'
}

test_the_report_ends_with_what_was_lost_or_unavailable()
{
	sample tables
	sed -i -e 's/^lost.nesting 0/lost.nesting 7/; s/^enabled 1/enabled 0/' \
		-e 's/^source.rtas ok/source.rtas no\\040kprobes/' tables/hcall_prof/info
	lparprof -i tables | sed -n '/^note: /,$p' >end
	! grep -v '^note: ' end || fail 'something follows the notes'
	expect_match lost "$(cat end)" 'lost .*nesting 7$'
	expect_match source "$(cat end)" 'rtas unavailable: no kprobes$'
	expect_match disabled "$(cat end)" 'hcall_inst is disabled'
	expect_eq 'RTAS calls' "$(query '.summary[].rtas_calls' -i tables)" null
}

# missing COMMAND: the sources that it notes as unavailable.
missing()
{
	lparprof "$1" -i tables | sed -n 's/^note: hcall_inst: \(.*\) unavailable: .*/\1/p' | xargs
}

test_a_view_notes_only_the_sources_that_it_shows()
{
	sample tables
	sed -i '/^source.rtas /d' tables/hcall_prof/info
	printf 'source.%s absent\n' cpu_files dispatches purr rtas >>tables/hcall_prof/info
	expect_eq hcalls "$(missing hcalls)" purr
	expect_eq rtas "$(missing rtas)" rtas
	expect_eq cpus "$(missing cpus)" 'dispatches purr'
	expect_eq report "$(missing report)" 'cpu_files dispatches purr rtas'
}

test_sort_top_and_output()
{
	expect_eq 'by heading' "$(rows .opcode hcalls --sort CALLS/S --top 2)" '[32,8]'
	expect_eq rising "$(rows .opcode hcalls --sort +calls)" '[61680,288,8,32]'
	expect_eq 'two keys' "$(rows .opcode hcalls --sort retries,-name)" '[288,32,8,61680]'
	expect_eq columns "$(rows . hcalls -n 1 --output P99,name | jq -c '.[0] | keys_unsorted')" \
		'["p99_ns","name"]'
	expect_match added "$(lparprof hcalls -i tables -o +opcode)" '^H_ENTER .* 50.0ms +0x8$'
}

test_the_list_needs_no_machine()
{
	expect_eq names "$(query '.hcalls | length' hcalls --list)" \
		"$(grep -c '^HCALL(' "$TOP/lib/hcall_list.h")"
	expect_eq 744 "$(query '.hcalls[].name' hcalls --list -c 744)" '"H_SEND_SUB_CRQ_INDIRECT"'
	expect_eq rtas "$(rows .token rtas --list)" '[8202,8210,8211]'
}

test_a_mix_that_no_table_can_answer_is_refused()
{
	sample tables
	expect_error 64 'no table can answer --cpu together with --by caller' \
		hcalls -i tables --by caller --cpu 0
	expect_error 64 'no table can answer --pid together with --cpu' hcalls -i tables -p 1 -C 0
	expect_error 64 'no table has histograms by cpu' hcalls -i tables --histogram --cpu 0
	expect_error 64 'takes no --by' hcalls -i tables --slowest --by task
	expect_error 64 'no table has RTAS calls by process' rtas -i tables --pid 1
	expect_error 64 "no column 'p99_ns'" hcalls -i tables --by caller --sort p99_ns
	expect_error 64 'none of the CPUs 9 was online' hcalls -i tables --cpu 9
}

use_tool jq
run_tests
