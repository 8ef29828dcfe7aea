#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the command says beside its figures: meanings, cuts and notes; and figures that could
# mislead.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

# Prints the names in the rows of its input that have no meaning.
UNEXPLAINED='map(select(.meaning == null) | .name // .result) | join(" ")'

test_every_hcall_has_a_meaning_but_those_of_adapters_from_before_power8()
{
	local ancient='H_RESET_EVENTS..H_MANAGE_TRACE and H_MODIFY_HEA_QP..H_DEL_CONN'

	expect_eq "beyond $ancient" "$(query ".hcalls | map(select(.opcode | (. >= 348 and . <= 448)
		or . == 484 or (. >= 592 and . <= 648) | not)) | $UNEXPLAINED" hcalls --list)" '""'
	expect_eq 'the longest' "$(jq '[.hcalls[].meaning | length] | max <= 72' query.json)" true
	expect_match text "$(lparprof hcalls --list -c stuff_tce)" ' H_STUFF_TCE +unmaps .* DMA '
}

test_every_rtas_call_has_a_meaning_but_those_that_no_lpar_makes()
{
	local unused='ibm,cbe-start-ptcal ibm,cbe-stop-ptcal ibm,get-rio-topology'

	[[ $(uname -m) != ppc* ]] || skip 'a POWER machine lists only what its firmware offers'
	unused+=' ibm,io-quiesce-ack ibm,partner-control ibm,set-tce-bypass'
	expect_eq unexplained "$(query ".rtas | $UNEXPLAINED" rtas --list)" \
		"\"$unused ibm,tune-dma-parms quiesce\""
	expect_match status "$(jq '.results[] | select(.rc == -1)' query.json)" 'hardware failed'
	sample tables
	expect_match 'from a file' "$(lparprof rtas --list -i tables)" '^0x2012 +event-scan +polls '
}

test_every_return_code_has_a_meaning_and_a_gravity_that_suits_its_outcome()
{
	expect_eq unexplained "$(query ".results | $UNEXPLAINED" hcalls --list --by rc)" \
		'"H_MCG_FULL H_ALIAS_EXIST H_P_COUNTER H_ALT_TABLE H_MR_CONDITION"'
	jq -r '.results[] | "\(.rc) \(.result) \(["SUCCESS", "RETRY"][.gravity] // "ERROR")"' \
		query.json >listed
	sed -n 's/^HCALL_RC(\(.*\), "\(.*\)", \(.*\))/\1 \2 \3/p' "$TOP/lib/hcall_rc_list.h" |
		diff - listed
}

test_a_code_is_explained_for_the_call_that_gave_it()
{
	sample tables
	expect_match H_ENTER "$(lparprof hcalls -i tables --by rc -o name,result,meaning)" \
		'^H_ENTER +H_PTEG_FULL +no free slot, so the kernel .* evicts'
	expect_match 'in the list' "$(lparprof hcalls --list --by rc -c put_term_char)" \
		" H_BUSY +the console's buffer is full"
}

test_the_report_has_the_gravest_failure_first_and_counts_the_rest()
{
	sample tables
	echo '32 -1 H_HARDWARE 1 error' >>tables/hcall_prof/returns
	lparprof -i tables | sed -n '/^UNSUCCESSFUL/,/^$/p' >failures
	expect_match first "$(sed -n 2p failures)" '^H_PUT_TCE +-1 +H_HARDWARE .* hardware or the '
	expect_eq cut "$(sed -n 5p failures)" '... 1 more row'
	expect_match JSON "$(query .notes -i tables)" "'failures' has 3 of its 4 rows"
	expect_eq 'all of them' "$(query '[.failures[].result]' -i tables --top 4)" \
		'["H_HARDWARE","H_PTEG_FULL","H_FUNCTION","H_BUSY"]'
	expect_eq --top "$(lparprof hcalls -i tables -n 1 | tail -n 1)" '... 3 more rows'
	! lparprof hcalls -i tables -n 4 | grep more || fail 'a whole table claims a cut'
}

test_a_call_that_the_kernel_hides_is_not_said_to_be_absent()
{
	local options

	sample tables
	for options in '' --histogram '--by cpu'; do
		# shellcheck disable=SC2086 # several words
		lparprof hcalls -i tables -c H_CEDE $options >out
		expect_match "$options" "$(cat out)" "hides H_CEDE .* 'lparprof cpus'"
		! grep 'was made' out || fail 'it claims that none was made'
	done
	expect_match H_CONFER "$(lparprof hcalls -i tables -c confer,enter)" 'hide H_CONFER'
	echo '228 H_CONFER 1 512 512 512 512 0 0 1' >>tables/hcall_prof/calls
	! lparprof hcalls -i tables -c confer | grep hide || fail 'an older kernel shows H_CONFER'
}

test_a_note_that_holds_for_every_interval_is_given_once()
{
	sample tables
	sed -i 's/^source.rtas ok/source.rtas absent/' tables/hcall_prof/info
	expect_eq text "$(lparprof rtas -i tables 0.01 3 | grep -c 'rtas unavailable')" 1
	expect_eq CSV "$(lparprof rtas -i tables --csv 0.01 3 2>&1 | grep -c 'rtas unavail')" 1
	expect_eq JSON "$(lparprof rtas -i tables -J 0.01 3 | grep -c 'rtas unavailable')" 3
}

test_a_packed_snapshot_is_read_or_the_pipe_for_it_is_shown()
{
	local packer pipe

	sample tables
	lparprof save -i tables saved.json
	lparprof -i saved.json >want
	zstd -q saved.json
	lparprof -i saved.json.zst | diff want -
	sed 's/$/\r/' saved.json | iconv -t UTF-16 | pzstd -q | lparprof -i - | diff want -
	head -c -9 saved.json.zst >cut.zst
	expect_error 65 'cut.zst: zstd: it is cut short' -i cut.zst
	for packer in gzip xz; do
		$packer <saved.json >'my snap'
		expect_error 65 "packed with $packer; read it with: " -i 'my snap'
		pipe=$(sed 's/.*with: //' stderr)
		eval "$pipe" | diff want -
	done
}

# percentiles SED-SCRIPT: the P99 of H_PUT_TCE, if "calls" and "latency" are edited so.
percentiles()
{
	sample tables
	sed -i "$1" tables/hcall_prof/{calls,latency}
	query '.hcalls[].p99_ns' hcalls -c 32 -i tables
}

test_percentiles_never_contradict_the_rest_of_their_row()
{
	local sums='s/^32 .*/32 H_PUT_TCE 4001 53248000 1 512 51200000 0 0 4001/'
	local bucket='/^hcall 32 /ahcall 32 50331648 58720256 1'

	expect_eq 'a slow call in the sums alone' "$(percentiles "$sums")" null
	expect_match note "$(jq .notes query.json)" 'a slow call ended during a reading'
	expect_eq 'in the histogram alone' "$(percentiles "$bucket")" null
	expect_match 'in both' "$(percentiles "$sums; $bucket")" '^1[0-9]{3}$'
	expect_match note "$(jq .notes query.json)" 'due to a few very slow calls'
	expect_eq 'quick calls in between' "$(percentiles '/^hcall 32 /s/4000/4100/')" 1000
	expect_eq notes "$(jq -c .notes query.json)" '[]'
}

# 150 names grow at random, some by leaps, so that they keep entering and leaving the top.
test_no_exported_counter_falls()
{
	local round

	sample tables
	for round in $(seq 12); do
		awk -v rounds="$round" 'BEGIN {
			print "token name calls tb"
			srand(1)
			for (; rounds--;)
				for (i = 1; i <= 150; i++)
					n[i] += 1 + int(2 ^ (rand() * 14))
			for (i = 1; i <= 150; i++) {
				print i, "call" i, n[i], 512 * n[i]
				all += n[i]
			}
			print all >"all"
		}' >tables/hcall_prof/rtas
		lparprof export -i tables | grep '^lparprof_rtas_calls_total' | tee -a series >now
		expect_eq 'series and sum' "$(awk '{ sum += $2 } END { print NR, sum }' now)" \
			"101 $(cat all)"
	done
	expect_eq falls "$(awk '$1 in last && $2 < last[$1]; { last[$1] = $2 }' series)" ''
	[ "$(cut -d' ' -f1 series | sort -u | wc -l)" -gt 130 ] || fail 'the top hardly changed'
}

use_tool jq zstd xz-utils
run_tests
