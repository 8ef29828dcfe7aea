#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The figures of a real partition: large, old, migrated, and partly blind.  And "status".

# shellcheck disable=SC2016 # sed has dollars of its own
# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

SNAPSHOT=$HERE/format-1.json

# set_info KEY VALUE
set_info()
{
	sed -i "/^$1 /d" tables/hcall_prof/info
	echo "$1 $2" >>tables/hcall_prof/info
}

# Ten years are 161,464,320,000,000,000 ticks, or 1,261,440,000,000,000,000 cycles at 4 GHz.
ten_years_on_2048_cpus()
{
	sample tables
	set_info elapsed_tb 161464320000000000
	{
		echo cpu hcall_tb steal_tb online online_tb
		seq 0 2047 | sed 's/$/ 16146432000000000 1614643200000000 1 161464320000000000/'
	} >tables/hcall_prof/cpus
	printf '%s\n' 'opcode name calls tb' '8 H_ENTER 20000000000000000001 33067892736000000000' \
		>tables/hcall_prof/calls
	mkdir tables/perfmon
	cp tables/hcall_prof/info tables/perfmon
	{
		echo context event cpu count enabled_ns since_tb
		seq 0 2047 | sed 's/.*/default cycles & 1261440000000000000 315360000000000000 1/'
	} >tables/perfmon/counters
	echo context region event since_tb >tables/perfmon/regions
	echo context event since_tb symbol comm >tables/perfmon/samples
}

test_sums_over_2048_cpus_and_ten_years_are_right()
{
	ten_years_on_2048_cpus
	lparprof save -i tables old.json
	expect_eq shares "$(query '.summary[] | [.hcall_share, .steal_share, .cpus]' -i old.json)" \
		'[0.1,0.01,2048]'
	expect_eq cycles "$(lparprof events -i old.json --csv -o count,count_per_s | sed 1d)" \
		2583429120000000000000,8.192e+12
	expect_eq calls "$(lparprof hcalls -i old.json --csv -o calls,share | sed 1d)" \
		20000000000000000001,1
	expect_match nanoseconds "$(lparprof cpus -i old.json --json)" \
		'"online_ns":64585728000000[0-9]{7},'
	lparprof export -i old.json >metrics
	expect_match seconds "$(cat metrics)" '^lparprof_cpu_online_seconds_total 645857280000$'
	expect_match count "$(cat metrics)" '^lparprof_event_count_total.* 2583429120000000000000$'
}

test_an_interval_is_exact_on_top_of_a_large_sum()
{
	ten_years_on_2048_cpus
	expect_eq calls "$(lparprof hcalls -i tables --csv -o calls -- \
		sed -i 's/ 20000000000000000001 / 20000000000000000008 /' tables/*/calls)" \
		$'calls\n7'
}

test_routine_codes_are_shown_but_are_no_failures()
{
	sample tables
	sed -i 's/^\(8 H_ENTER .*\) 10 0 1000$/\1 0 0 1000/' tables/hcall_prof/calls
	sed -i 's/H_PTEG_FULL 10 error/H_PTEG_FULL 10 normal/' tables/hcall_prof/returns
	add_column tables/hcall_prof/calls normal 10
	add_column tables/hcall_prof/percpu normal 6 0 4
	add_column tables/hcall_prof/devices normal 0 3
	expect_eq total "$(query '.hcalls[] | [.errors, .normal]' hcalls -c 8 -i tables)" '[0,10]'
	expect_match text "$(lparprof hcalls -i tables)" ' PURR +NORMAL$'
	expect_eq CPUs "$(query '.hcalls[].normal' hcalls -c 8 --cpu 0-1 -i tables)" 10
	expect_eq device "$(query '.hcalls[].normal' hcalls -c 288 -d eth0 -i tables)" 3
	expect_eq codes "$(query '[.hcalls[].outcome]' hcalls -c 8 --by rc -i tables)" \
		'["success","normal"]'
	expect_eq report "$(query '[.summary[] | .errors, .normal] + [.failures[].result]' \
		-i tables)" '[1,10,"H_FUNCTION","H_BUSY"]'
}

test_an_older_snapshot_keeps_its_outcomes()
{
	sample tables
	expect_eq total "$(query '.hcalls[] | [.errors, .normal]' hcalls -c 8 -i tables)" \
		'[10,null]'
	expect_eq codes "$(query '[.hcalls[].outcome]' hcalls -c 8 --by rc -i tables)" \
		'["success","error"]'
}

test_a_migration_is_no_stall()
{
	sample tables
	echo '9 ibm,suspend-me 1 4000000000 4000000000 4000000000 0 0 1' >>tables/hcall_prof/rtas
	echo 'rtas ibm,suspend-me 1 9 migration/1 1 4000000000 9' |
		tee -a tables/hcall_prof/slowest >>tables/hcall_prof/inflight
	expect_eq report "$(query '[.slowest[].name, .running[].name]' -i tables)" \
		'["event-scan","H_SEND_CRQ"]'
	expect_match metric "$(lparprof export -i tables)" '^lparprof_rtas_running_seconds 0$'
	lparprof -i tables -- sh -c 'cd tables/hcall_prof; sed -i "s/-me 1 /-me 2 /" rtas
		echo rtas 9 3758096384 4294967296 1 >>latency' >out
	! grep 'the slowest call took' out || fail 'the migration counts as the slowest call'
}

test_nothing_happened_is_said_only_if_it_could_be_seen()
{
	sample tables
	expect_match seen "$(lparprof hcalls -p 7 -i tables)" '^No such hcall was made'
	set_info lost.tasks 5
	expect_match 'a full table' "$(lparprof hcalls -p 7 -i tables)" \
		'^Nothing of this kind is on record, but hcall_inst lost some \(lost.tasks\)'
	set_info detail 0
	expect_match level "$(lparprof hcalls -b rc -i tables -- true)" '^Nothing .* had detail=0'
	set_info source.rtas 'no\040kprobes'
	expect_match source "$(lparprof rtas -i tables -- true)" '^Nothing .* not see: no kprobes'
	expect_match 'a source that came late' \
		"$(lparprof rtas -i tables -- sed -i 's/no.040kprobes/ok/' tables/*/info)" \
		'^Nothing .* not see: no kprobes'
	set_info enabled 0
	expect_match disabled "$(lparprof rtas -i tables -- true)" '^Nothing .* is disabled'
	expect_match report "$(lparprof -i tables -- true)" '^Nothing .* hcall_inst is disabled'
}

test_status_has_the_checks_the_sources_and_only_real_losses()
{
	sample tables
	set_info check.stack 'has\040the\040fix'
	set_info source.rtas 'no\040kprobes'
	set_info lost.nesting 3
	expect_eq status "$(query '[.checks[], .sources[], .losses[] | .name, .value // .count]' \
		status -i tables)" \
		'["stack","has the fix","hcall","ok","rtas","no kprobes","nesting",3]'
	expect_eq modules "$(jq -c '[.modules[].state]' query.json)" \
		'["counting","not loaded","not loaded"]'
	expect_match CSV "$(lparprof status -i tables --csv)" '^losses,1,count,3$'
}

test_status_names_what_is_costly()
{
	expect_eq all "$(query '[.costly[] | .name + "=" + .value]' status -i "$SNAPSHOT")" \
		'["detail=2","events=cpu-clock:freq=50 cycles","functions=vfs_read"]'
	sample tables
	set_info detail 1
	expect_match default "$(lparprof status -i tables)" '^Nothing costly is switched on'
	set_info detail 2
	set_info enabled 0
	expect_eq disabled "$(query '[.costly, .modules[0].state]' status -i tables)" \
		'[[],"disabled"]'
}

test_status_works_on_another_architecture()
{
	[[ $(uname -m) != ppc* ]] || skip 'this is a POWER machine'
	expect_eq kernel "$(query '.machine[] | select(.name == "kernel").value' status)" \
		"\"$(uname -r)\""
	expect_match note "$(jq .notes query.json)" 'not a POWER machine'
}

use_tool jq
run_tests
