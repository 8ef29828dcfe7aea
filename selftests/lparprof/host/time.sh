#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Intervals, commands and diff.  A folder of tables is read anew for each interval,
# so a command that edits it is the known load.

# shellcheck disable=SC2016 # sed and jq have dollars of their own
# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

# during 'FILE SED-SCRIPT'... -- FILTER ARGUMENT...: query what happens in two seconds.
during()
{
	rm -rf tables
	sample tables
	echo "sed -i 's/^elapsed_tb .*/elapsed_tb 6144000000/' tables/hcall_prof/info" >edit
	while [ "$1" != -- ]; do
		echo "sed -i '${1#* }' tables/hcall_prof/${1%% *}" >>edit
		shift
	done
	lparprof "${@:3}" --input tables --json -- sh edit >query.json
	jq -c "$2" query.json
}

MORE_TCE='calls s/^32 .*/32 H_PUT_TCE 4010 2099200 2122200 512 MAX 1 0 4010/'

test_an_interval_has_only_what_happened_in_it()
{
	expect_eq row "$(during "${MORE_TCE/MAX/5120}" 'latency $ahcall 32 5120 6144 10' -- \
		'[.interval, .elapsed_ns,
		(.hcalls[] | .calls, .calls_per_s, .total_ns, .p50_ns, .errors)]' \
		hcalls)" '[true,2000000000,10,5,100000,10000,1]'
}

test_an_extreme_is_known_only_if_it_is_new()
{
	local filter='.hcalls[] | [.min_ns, .max_ns]'

	expect_eq 'a record' "$(during "${MORE_TCE/MAX/5120}" -- "$filter" hcalls)" '[null,10000]'
	expect_eq 'no record' "$(during "${MORE_TCE/MAX/512}" -- "$filter" hcalls)" '[null,null]'
	expect_match note "$(jq .notes query.json)" 'maximum is known only if'
}

test_no_errors_are_claimed_for_calls_without_detail()
{
	expect_eq errors "$(during 'calls s/^8 H_ENTER 1000/8 H_ENTER 1500/' -- \
		'[.hcalls[] | .calls, .errors, .p50_ns] + [.summary[].errors]')" \
		'[500,null,null,null]'
	expect_match note "$(jq .notes query.json)" 'not recorded at detail=0'
}

test_a_counter_that_ran_backwards_is_not_known()
{
	expect_eq calls "$(during 'calls s/^8 H_ENTER 1000/8 H_ENTER 999/' -- '[.hcalls[].calls]' \
		hcalls)" '[null]'
}

test_old_slow_calls_and_old_losses_are_not_new()
{
	expect_eq slowest "$(during 'slowest $artas ibm,nmi 0 1 init 5632000000 512 8220' \
		'info s/^lost.nesting 0/lost.nesting 3/' -- '[.slowest[].name]' rtas \
		--slowest)" '["ibm,nmi"]'
	expect_match 'a new loss' "$(jq .notes query.json)" 'nesting 3'
	lparprof rtas -i tables -- true >later
	! grep nesting later || fail 'an old loss is shown'
}

test_a_new_record_is_not_passed_off_as_the_slowest_call()
{
	local record='slowest $artas ibm,nmi 0 1 init 5632000000 512 8220'

	expect_eq alone \
		"$(during "$record" 'latency $artas 8220 512 640 1' -- '[.slowest[].name]')" \
		'["ibm,nmi"]'
	expect_eq 'beside a slower one' "$(during "$record" 'latency $ahcall 32 5120 6144 1' -- \
		'[.slowest[].name]')" '[]'
	expect_match note "$(jq .notes query.json)" 'slowest call took 10.0us or more'
}

test_a_reset_or_reload_is_said_and_not_subtracted()
{
	local change

	for change in 'generation reset' 'loaded_tb reloaded'; do
		expect_eq "$change" "$(during "info s/^${change% *} .*/${change% *} 9/" \
			'info s/^elapsed_tb .*/elapsed_tb 256000000/' -- \
			'[.elapsed_ns, .hcalls[0].calls_per_s]' hcalls)" '[500000000,2000]'
		expect_match note "$(jq .notes query.json)" "${change#* } in mid-.* 0.50 s since"
	done
}

test_cleared_attribution_is_not_subtracted()
{
	expect_eq callers \
		"$(during 'info s/^attribution_generation 1/attribution_generation 2/' -- \
		'[.hcalls[0] | .calls, .calls_per_s]' hcalls --by caller)" '[500,100]'
	expect_match note "$(jq .notes query.json)" 'cleared in mid-interval'
}

test_intervals_are_json_lines_or_one_csv()
{
	sample tables
	expect_eq 'JSON lines' "$(lparprof cpus -i tables --json 0.01 3 | jq -c .interval |
		xargs)" \
		'true true true'
	expect_eq CSV "$(lparprof hcalls -i tables --csv -S -o name 0.01 2 2>/dev/null | xargs)" \
		'time,name ,H_SEND_CRQ ,H_SEND_CRQ'
}

test_the_status_is_that_of_the_command()
{
	sample tables
	expect_failure 42 HYPERVISOR lparprof -i tables -- sh -c 'exit 42'
	# shellcheck disable=SC2016 # its own number
	expect_failure 141 HYPERVISOR lparprof -i tables -- sh -c 'kill -PIPE $$'
	expect_error 127 'cannot run nonesuch: No such file' -i tables -- nonesuch
	expect_error 126 'cannot run ./tables: Permission' -i tables -- ./tables
	expect_eq "the command's output" \
		"$(lparprof -i tables --json --file out -- echo --help x)" \
		'--help x'
	expect_eq 'our own' "$(jq .view out)" '"report"'
}

# Run B is twice as long, with four times the H_PUT_TCE, and otherwise the same calls.
two_runs()
{
	sample a
	sample b
	sed -i 's/^elapsed_tb .*/elapsed_tb 10240000000/; s/^loaded_tb .*/loaded_tb 1/' b/*/info
	sed -i 's/^32 H_PUT_TCE 4000 2048000/32 H_PUT_TCE 16000 8192000/; /^61680/d' b/*/calls
	lparprof save -i a a.json
	lparprof save -i b b.json
}

test_diff_is_per_second_with_the_largest_change_first()
{
	two_runs
	expect_eq order "$(query '.changes[].name' diff a.json b.json | xargs)" \
		'steal event-scan H_ENTER H_SEND_LOGICAL_LAN H_PUT_TCE 0xf0f0 ibm,set-xive'
	expect_eq H_PUT_TCE \
		"$(jq -c '.changes[4] | [.a_per_s, .b_per_s, .change_ns_per_s, .change]' \
		query.json)" '[400,800,400000,1]'
	expect_eq fall "$(jq '.changes[2].change_ns_per_s' query.json)" -5000000
	expect_eq gone "$(jq -c '.changes[5] | [.b_count, .change]' query.json)" '[0,-1]'
	expect_match text "$(lparprof diff a.json b.json)" \
		'^hcalls +H_ENTER +100 +50.0 +-50.0 .* -5.00ms +-50.0%$'
	expect_match same "$(lparprof diff a.json a.json)" '^Nothing changed'
}

test_diff_takes_a_view_and_its_options()
{
	two_runs
	expect_eq rows "$(query '[.changes[].name]' diff hcalls --by rc -c 8 a.json b.json)" \
		'["H_ENTER H_SUCCESS","H_ENTER H_PTEG_FULL"]'
	expect_error 64 'no rows that can be compared' diff hcalls --slowest a.json b.json
	sed -i 's/^attribution_elapsed_tb .*/attribution_elapsed_tb 0/' b/*/info
	expect_error 65 'b has no figures by task' diff hcalls --by task a b
	expect_error 64 'takes two snapshots' diff a.json
}

test_diff_of_one_load_compares_with_the_time_between()
{
	two_runs
	sed -i 's/^loaded_tb .*/loaded_tb 512000000/' b/*/info
	expect_eq H_PUT_TCE "$(query '.changes[] | [.a_per_s, .b_per_s]' diff hcalls -c 32 a b)" \
		'[400,1200]'
	expect_match note "$(jq .notes query.json)" 'b counts on from a'
}

test_diff_says_a_repeated_note_once()
{
	two_runs
	jq '.notes = ["again", "again", "again"]' a.json >noted.json
	expect_eq notes "$(query .notes diff hcalls noted.json b.json)" '["noted.json: again"]'
}

use_tool jq
run_tests
