#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The arithmetic of "lparprof events", on the tables of tables.txt.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/../../lparprof/host/lib.sh"

# tables DIR [SED SCRIPT]
tables()
{
	sed -E "${2:-}" "$TOP/selftests/perfmon/host/tables.txt" | unpack "$1/perfmon"
}

# row SHEET CONDITION FIELDS [ARGUMENT]...
row()
{
	query ".$1[] | select($2) | [$3]" events --input a "${@:4}"
}

test_ratios_are_of_rates_in_one_scope()
{
	tables a
	expect_eq IPC "$(row events '.event == "instructions"' .count,.ratio,.ratio_name)" \
		'[3000,1.5,"IPC"]'
	expect_eq "another scope" "$(row events '.event == "instructions:k"' .ratio)" '[null]'
	expect_eq label "$(row events '.event == "PM_FLOP"' .count_per_s,.ratio)" '[30,10]'
	expect_eq "one CPU" "$(row events '.event == "instructions"' .ratio --cpu 1)" '[3]'
	expect_eq "by CPU" "$(row events '.event == "instructions"' .cpu,.ratio --by cpu | xargs)" \
		'[0,1] [1,3]'
	expect_eq chosen "$(row events true .event -e INSTRUCTIONS | tr -d '\n')" \
		'["instructions"]["instructions:k"]'
}

test_what_was_not_counted_is_no_number()
{
	tables a
	expect_eq row "$(row events '.event == "cache-misses:pid=9"' .count,.ratio_name)" \
		'[null,"not counted"]'
	expect_match notes "$(lparprof events --input a)" 'pid=9: not counted'
	expect_match notes "$(lparprof events --input a)" 'freq=50: throttled'
	expect_eq region "$(row regions '.region == "msleep"' .count,.lost)" '[null,4]'
}

test_regions_lose_the_overhead()
{
	tables a
	expect_eq row "$(row regions '.event == "instructions"' .count,.count_per_call,.ratio \
		--function vfs_read)" '[2000,200,0.5]'
}

test_samples()
{
	tables a
	expect_eq rows "$(row samples true .symbol,.share --sample | tr -d '\n')" \
		'["memcpy",0.75]["(user) sh",0.25]'
	expect_match folded "$(lparprof events --input a --sample --folded)" ';memcpy 75$'
}

test_report_save_diff_and_export()
{
	tables a
	tables b 's/^(default cycles 0) 3000/\1 9000/; s/^loaded_tb 5/loaded_tb 6/'
	lparprof save --input a a.json
	expect_eq saved "$(query .events events --input a.json)" "$(query .events events --input a)"
	expect_match report "$(lparprof report --input a.json)" 'cpu-clock:freq=50'
	expect_eq diff "$(query '.changes[] | [.name, .a_per_s, .b_per_s]' diff a.json b)" \
		'["default cycles",2000,5000]'
	lparprof export --input a >metrics
	grep -Fx 'lparprof_event_count_total{context="default",event="cycles"} 4000' metrics
	expect_eq "not counted" "$(grep -c 'event_count_total.*cache-misses' metrics)" 0
}

test_mixes_that_no_table_answers()
{
	tables a
	expect_error 64 'choose one of' events --input a --sample --function vfs_read
	expect_error 64 'not kept by CPU' events --input a --sample --cpu 0
	expect_error 64 'needs --sample' events --input a --folded
	expect_error 64 'names nothing' events --input a -e ,
}

use_tool jq
run_tests
