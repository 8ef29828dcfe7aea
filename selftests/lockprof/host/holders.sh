#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "lparprof locks" by waiter and holder, on the tables of tables.json.  A tick is a microsecond.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/../../lparprof/host/lib.sh"

# snapshot [FILTER of jq]: write the file "a", with that change to lockprof's tables.
snapshot()
{
	jq 'del(.__comment) | .info = ["key value", "format 1", "enabled 1", "tb_hz 1000000",
		"elapsed_tb 10000000", "kernel 1", "kernel_elapsed_tb 2000000"] + .info |
		{ lparprof_snapshot: 1, interval: false, system: {}, notes: [],
		  modules: { lockprof: . } } |
		'"${1:-.}" "$TOP/selftests/lockprof/host/tables.json" >a
}

# rows COLUMNS ARGUMENT...: those of the first table.
rows()
{
	lparprof locks --input a --json "${@:2}" |
		jq -r "(.locks // .contention // .histogram // .held_hcalls)[] | [$1] |
			map(. // \"-\") | join(\" \")" | paste -sd,
}

test_waits_by_waiter_and_holder()
{
	snapshot
	expect_eq comm "$(rows .name,.comm,.blocks,.blocks_per_s --by comm)" \
		"mmap_lock ps 1 0.5,mmap_lock java 99 49.5,zone_lock java 4 2"
	expect_eq task "$(rows .pid,.comm --by task -c mmap_lock)" "- ps,7 java"
	expect_eq holder "$(rows .holder,.holder_cgroup,.blocks,.holder_preempted --by holder)" \
		"gc /web.service 100 -,a;b /db.service 4 1"
	expect_eq both "$(rows .stack,.holder,.wait_ns --by stack,holder --top 1)" \
		"read;do_fault gc 1000000"
	expect_eq "by type" "$(rows .type,.cgroup --by type,cgroup --cgroup web)" \
		"rwsem /web.service,spinlock /web.service"
}

test_a_filter_needs_no_grouping()
{
	snapshot
	expect_eq pid "$(rows .site,.blocks -p 7)" "do_fault+0x10 99,rmqueue+0x20 4"
	expect_eq stack "$(rows .site,.blocks --stack read)" "do_fault+0x10 1"
	expect_eq totals "$(lparprof locks --input a --json --comm java |
		jq '[.totals] | flatten[0].blocks')" 103
}

test_percentiles_follow_the_grouping()
{
	snapshot
	set -- '.blocks,(.p50_wait_ns / 1000 | floor),(.p99_wait_ns / 1000 | floor)'
	expect_eq site "$(rows "$1" -k)" "100 10 10,4 10 40"
	expect_eq comm "$(rows "$1" --by comm -c mmap_lock)" "1 1000 1000,99 10 10"
	expect_eq stack "$(rows "$1" --by stack -c zone_lock)" "4 10 40"
	expect_eq "no such histogram" "$(rows .p50_wait_ns --by stack,holder)" -,-,-
	expect_eq histogram "$(rows .from_ns,.to_ns,.blocks,.cumulative -k -H -c 'zone*')" \
		"10000 12000 3 0.75,40000 48000 1 1"
	expect_eq holds \
		"$(rows .name,.from_ns,.locks --hold -H)" "idle 10000 5,tx 5000 90,tx 48000 10"
}

test_a_histogram_that_lost_waits_gives_no_percentiles()
{
	snapshot '.modules.lockprof |= (.info += ["lost.contention_latency 99"] |
		del(.contention_latency[1]))'
	expect_eq rows "$(rows '.p50_wait_ns | type' -k)" null,number
}

test_an_intervals_longest_wait_comes_from_its_last_bucket()
{
	snapshot '.interval = true | .modules.lockprof |= (
		.contention[1] |= sub("1000 read"; "- read") |
		.contention[2] |= sub("40 write"; "- write") |
		.locks[1] |= sub(" 50 40 2"; " - - 2"))'
	expect_eq kernel "$(rows .max_wait_ns -k)" 959500,43500
	expect_eq named "$(rows '.max_wait_ns,(.max_hold_ns / 1000 | floor)' -c tx)" "43500 54"
	expect_match note "$(lparprof locks --input a -k)" 'maximum is to within a quarter'
}

test_hcalls_under_a_lock()
{
	snapshot
	expect_eq locks "$(rows .name,.hcalls,.hcall_ns,.hcall_share)" \
		"tx 400 600000 0.6,idle 0 0 0"
	expect_eq calls "$(rows .hcall,.hcalls,.hcalls_per_hold,.hcall_share --by hcall)" \
		"H_PUT_TCE 300 3 0.35,H_SEND_LOGICAL_LAN 100 1 0.25"
	expect_eq folded "$(lparprof locks --input a --by site,hcall --folded --top 1)" \
		"tx;net:poll:20;H_PUT_TCE 350000"
}

test_hcalls_that_were_not_all_seen_are_no_zero()
{
	snapshot '.modules.lockprof.info |= map(sub("^holds_elapsed_tb .*"; "holds_elapsed_tb 50"))'
	expect_eq "a part of the time" "$(rows .hcalls,.hcall_share -c tx)" "- 0.6"
	snapshot '.modules.lockprof |= (.hold_hcalls |= .[:1] |
		.info |= map(sub("^source.hcalls ok"; "source.hcalls absent")))'
	expect_eq never "$(rows .hcalls,.hcall_share -c tx)" "- -"
	expect_match text "$(lparprof locks --input a --by hcall)" 'could not see: absent'
}

test_a_filter_that_leaves_nothing_does_not_deny_the_other_rows()
{
	snapshot
	expect_match waits "$(lparprof locks --input a --comm nonesuch)" '^No such wait is on'
	expect_match hcalls "$(lparprof locks --input a --by hcall -c idle)" 'with such a lock held'
}

test_flame_graphs_have_whole_stacks()
{
	snapshot
	expect_eq waiters "$(lparprof locks --input a --folded --by cgroup,stack --top 1)" \
		"/ops.service;read;do_fault;mmap_lock 1000000"
	expect_eq holders "$(lparprof locks --input a --folded --by holder_stack | paste -sd,)" \
		'mmap_lock;/web.service;gc;munmap;flush 1990000,zone_lock;/db.service;a\073b 70000'
}

test_only_long_waits_are_stuck()
{
	snapshot
	for command in locks 'locks -k' report; do
		# shellcheck disable=SC2086 # several words
		expect_eq "$command" "$(lparprof $command --input a --json |
			jq -c '[.waiting[] | [.comm, .duration_ns, .holder]]')" \
			'[["ip",9000000000,"hog"],["old",null,null]]'
	done
	expect_eq filter \
		"$(lparprof locks -c 'rtnl*' --input a --json | jq -c '[.waiting[].pid]')" '[20]'
}

test_what_no_table_has_is_refused()
{
	snapshot
	expect_failure 64 'not kept for each process' lparprof locks --input a --by task,stack
	expect_failure 64 'only the waits' lparprof locks --input a --by hcall,comm
	expect_failure 64 'no histogram' lparprof locks --input a --by object -H
	expect_failure 64 'not by both' lparprof locks --input a --by site,object
	snapshot 'del(.modules.lockprof.services)'
	expect_failure 65 'lockprof/services' lparprof locks --input a --by holder
}

use_tool jq
run_tests
