#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# "lparprof locks" on tables that are written here.  A tick is a microsecond.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/../../lparprof/host/lib.sh"

FIGURES='locks hold_tb blocks wait_tb max_hold_tb max_wait_tb preempted'

# tables DIR SECONDS: what comes on standard input are the rows of "locks".
tables()
{
	mkdir -p "$1/lockprof"
	printf '%s\n' 'key value' 'format 1' 'enabled 1' 'generation 0' 'loaded_tb 5' \
		'tb_hz 1000000' "elapsed_tb ${2}000000" 'kernel 1' 'kernel_elapsed_tb 2000000' \
		>"$1/lockprof/info"
	{
		echo "name type mode group index $FIGURES"
		cat
	} >"$1/lockprof/locks"
	cat >"$1/lockprof/sites" <<-EOF
	name mode site $FIGURES type
	tx write net:send:10 100 900 4 70 50 40 2 spinlock
	tx write net:poll:20 50 100 1 30 10 30 0 spinlock
	a;b write net:odd:30 1 5 1 7 5 7 0 mutex
	EOF
	cat >"$1/lockprof/contention" <<-EOF
	site type lock blocks wait_tb max_wait_tb mode
	do_fault+0x10 rwsem - 6 600 300 read
	exit+0x20 rwlock tasklist_lock 2 50 40 write
	fork+0x30 rwlock tasklist_lock 4 70 20 write
	EOF
}

machine()
{
	tables a 10 <<-EOF
	tx spinlock write port 0 100 900 4 70 50 40 2
	tx spinlock write port 1 30 60 1 30 10 30 0
	tx spinlock write port (gone) 20 40 0 0 5 0 0
	rx spinlock write port 0 10 2000 0 0 900 0 1
	net:config rwsem read - - 8 - 2 500 - 400 -
	EOF
}

# rows COLUMNS ARGUMENT...
rows()
{
	lparprof locks --input a --json "${@:2}" |
		jq -r "(.locks // .contention)[] | [$1] | map(. // \"-\") | join(\" \")" |
		paste -sd,
}

# totals COLUMNS ARGUMENT...
totals()
{
	lparprof locks --input a --json "${@:2}" | jq -c "[.totals] | flatten[0] | [$1]"
}

test_objects_are_summed_by_type_and_sorted_by_waiting()
{
	machine
	expect_eq rows "$(rows .name,.group,.locks,.hold_ns,.wait_ns)" \
		"net:config - 8 - 500000,tx port 150 1000000 100000,rx port 10 2000000 0"
	expect_eq more "$(rows .max_hold_ns,.preempted)" "- -,50000 2,900000 1"
	expect_eq derived "$(rows .locks_per_s,.mean_hold_ns,.mean_wait_ns,.max_wait_ns -c rx)" \
		"1 200000 - -"
	expect_eq "by hold" "$(rows .name --hold)" rx,tx,net:config
}

test_groupings_and_filter()
{
	machine
	expect_eq object "$(rows .index,.locks --by object -c TX)" "0 100,1 30,(gone) 20"
	expect_eq site "$(rows .site,.blocks --by site -c 't*')" "net:send:10 4,net:poll:20 1"
	expect_eq type "$(rows .group,.mode,.locks --by type)" "- read 8,port write 160"
	expect_eq "without the module" "$(rows .name -c config)" net:config
}

test_totals_have_the_elapsed_time_and_what_is_known()
{
	machine
	expect_eq counts "$(totals .locks,.blocks,.preempted --top 1)" '[168,7,3]'
	expect_eq times "$(totals .elapsed_ns,.hold_ns,.wait_ns)" '[10000000000,3000000,600000]'
	expect_match text "$(lparprof locks --input a | grep -A1 ^ELAPSED)" '10(\.0+)? ?s +168 '
}

test_kernel_rates_cover_the_time_that_it_was_watched()
{
	machine
	expect_eq sites "$(rows .site,.name,.blocks_per_s --kernel --top 2)" \
		"do_fault+0x10 - 3,fork+0x30 tasklist_lock 2"
	expect_eq locks "$(rows .name,.blocks,.max_wait_ns -k --by lock -c 'task*')" \
		"tasklist_lock 6 40000"
}

test_the_kernels_waits_follow_if_they_were_counted()
{
	machine
	expect_match text "$(lparprof locks --input a)" '^do_fault\+0x10 '
	expect_eq "by name" "$(query '[.locks[], .contention[].site]' locks -i a -c 'task*')" \
		'["fork+0x30","exit+0x20"]'
	expect_eq grouped "$(query .contention locks -i a --by site)" null
	expect_eq "lines of CSV" "$(lparprof locks --input a --csv | wc -l)" 4
}

test_a_kernel_that_was_not_watched_is_no_zero()
{
	machine
	sed -i 's/^kernel_elapsed_tb .*/kernel_elapsed_tb 0/' a/lockprof/info
	sed -i '2,$d' a/lockprof/contention
	expect_match text "$(lparprof locks --input a -k)" 'not watched'
	expect_eq total "$(totals .blocks -k)" '[null]'
	expect_eq heading "$(lparprof locks --input a -k | head -n 1)" totals
	expect_eq "beside the named" "$(query .contention locks -i a)" null
}

test_a_kernel_that_could_not_be_seen_is_no_zero()
{
	machine
	sed -i '2,$d' a/lockprof/contention
	expect_eq "nobody waited" "$(totals .blocks,.wait_ns -k)" '[0,0]'
	printf '%s\n' 'source.mutexes kprobes\040are\040off' >>a/lockprof/info
	expect_match text "$(lparprof locks --input a -k)" 'could not see: kprobes are off'
	expect_eq total "$(totals .blocks,.wait_ns -k)" '[null,null]'
}

test_a_filter_that_leaves_nothing_does_not_deny_the_other_waits()
{
	machine
	expect_match named "$(lparprof locks --input a -c nonesuch)" '^No such named or rebuilt'
	expect_match kernel "$(lparprof locks --input a -k -c nonesuch)" '^No such wait is on'
	sed -i '2,$d' a/lockprof/contention
	expect_match "no filter" "$(lparprof locks --input a -k)" '^Nobody waited'
}

test_folded_stacks_are_lock_and_site()
{
	machine
	lparprof locks --input a --folded >stacks
	expect_eq waits "$(head -n 2 stacks | paste -sd,)" \
		"tx;net:send:10 70000,tx;net:poll:20 30000"
	expect_eq "a name adds no frame" "$(awk -F';' '{ print NF }' stacks | xargs)" "2 2 2"
	expect_eq holds "$(lparprof locks --input a --folded --hold --top 1)" \
		"tx;net:send:10 900000"
	expect_eq kernel "$(lparprof locks --input a --folded -k --top 1)" \
		"(rwsem);do_fault+0x10 600000"
}

test_what_no_table_has_is_refused()
{
	machine
	expect_failure 64 'belong to no object' lparprof locks --input a --kernel --by object
	expect_failure 64 'only the waits' lparprof locks --input a --kernel --hold
	expect_failure 64 "no option '--cpu'" lparprof locks --input a --cpu 1
}

# Port 0 goes after 10 more, and port 1 goes and is registered anew.
test_an_object_that_goes_brings_no_past_into_an_interval()
{
	machine
	tables b 20 <<-EOF
	tx spinlock write port 1 3 6 0 0 2 0 0
	tx spinlock write port (gone) 160 1100 5 100 50 40 2
	rx spinlock write port (gone) 10 2000 0 0 900 0 1
	net:config rwsem read - - 8 - 2 500 - 400 -
	EOF
	lparprof diff locks --by object a b --json |
		jq -r '.changes[] | select(.b_count > 0) | "\(.name) \(.b_count)"' | sort >changes
	expect_eq changes "$(paste -sd, changes)" \
		"port (gone) tx spinlock write 10,port 1 tx spinlock write 3"
}

test_report_and_export()
{
	machine
	expect_match report "$(lparprof report --input a)" '^net:config '
	expect_match report "$(lparprof report --input a)" '^do_fault\+0x10 '
	lparprof export --input a >metrics
	labels='lock="tx",type="spinlock",mode="write",object="port"'
	expect_match named "$(cat metrics)" "^lparprof_lock_wait_seconds_total\{$labels\} 0.0001$"
	expect_match kernel "$(cat metrics)" \
		'^lparprof_kernel_lock_waits_total\{lock="tasklist_lock",.*\} 6$'
	! grep 'hold_seconds.*config' metrics || fail "a hold that is not known"
}

use_tool jq
run_tests
