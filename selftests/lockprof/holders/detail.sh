#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Sums by waiter and holder, names for locks without symbols, histograms, and hcalls under locks.

LIB_DIR=../..
# shellcheck source=selftests/lockprof/common.sh
. ../common.sh

OURS=site~^lock_load:visit

test_waits_are_charged_to_their_tasks_and_services()
{
	start kernel=1 detail=1
	service db.service
	service web.service
	as_task 'my app' web.service block plain.mutex_lock plain.mutex_lock 3 1000
	first=$TASK
	wait
	as_task backup db.service block plain.mutex_lock plain.mutex_lock_killable 2 1000
	wait
	rmdir "$WORK/cgroups/db.service"
	mkdir "$WORK/cgroups/db.service"
	set -- --stack 'visit_mutex*' --sort blocks
	expect_eq cgroup "$(csv type,cgroup,blocks --by type,cgroup "$@" | grep ^mutex | xargs)" \
		"mutex,/web.service,3 mutex,/db.service,2"
	expect_eq comm "$(csv type,comm,blocks --by type,comm --cgroup web "$@" | grep ^mutex)" \
		'mutex,"my app",3'
	expect_match task "$(csv pid,type,blocks,p50_wait_ns --by task -p "$first")" \
		"^$first,mutex,3,[0-9]{7}"
	expect_match stack "$(csv stack,blocks,p99_wait_ns --by stack "$@")" \
		';lock_load:do_block;lock_load:visit_mutex_lock_killable",2,[0-9]{7}'
	expect_match folded "$(lparprof locks --by stack --folded --comm backup)" \
		';lock_load:visit_mutex_lock_killable;(lock_load:the_mutex|\(mutex\)) [0-9]+$'
}

test_every_table_adds_up_to_the_same_waits()
{
	start kernel=1 detail=1
	run storm 4 1500 7
	run threads plain.mutex_lock 4 40 200
	set_param lockprof enable 0
	blocks=$(sum $CONTENTION blocks) waited=$(sum $CONTENTION wait_tb)
	expect_ge waits "$blocks" 20
	expect_eq lost "$(info lockprof lost.attribution) $(info lockprof lost.waits)" "0 0"
	for table in services tasks stacks; do
		expect_eq $table "$(sum lockprof/$table blocks) $(sum lockprof/$table wait_tb)" \
			"$blocks $waited"
	done
	for table in contention service task stack; do
		expect_eq $table "$(sum lockprof/${table}_latency calls)" "$blocks"
	done
	expect_eq named "$(sum lockprof/wait_latency calls)" "$(sum $LOCKS blocks)"
}

has_seen_a_spinning_holder()
{
	run block plain.spin_lock plain.spin_lock 1 30000
	cells lockprof/stacks holder_stack $OURS type=spinlock |
		grep -q 'lock_load:visit_spin_lock;.*hold_until_waited_for'
}

test_the_holders_stack()
{
	start kernel=1 detail=1
	service db.service
	hog plain.mutex_lock db.service
	victim plain.mutex_lock
	relent
	expect_match asleep \
		"$(csv holder,holder_cgroup,holder_stack --by holder_stack --comm victim)" \
		'^hog,/db.service,.*;lock_load:do_grip;.*;lock_load:grip_asleep;'
	reset
	hog named.mutex_lock - 1
	victim named.mutex_lock
	relent
	expect_match running "$(csv holder_site,holder_stack --by holder_stack --comm victim)" \
		'^lock_load:visit_mutex_lock:[0-9]+,.*;lock_load:grip_busy'
}

test_a_spinlocks_holder_is_asked_for_its_stack()
{
	need_two_cpus
	need_kprobes
	spinlocks_name_their_holder || skip "this kernel's spinlocks do not tell their holder"
	start kernel=1 detail=1
	eventually has_seen_a_spinning_holder || fail "$(cat "$DEBUGFS/lockprof/stacks")"
}

has_met()
{
	run meet "$1"
	[ -n "$(cells $CONTENTION lock site~^lock_load:come_to)" ]
}

test_locks_without_symbols_are_named()
{
	need_two_cpus
	need_kprobes
	start kernel=1
	which=0
	for name in mmap_lock siglock inode.i_rwsem inode.i_lock inode.i_mmap_rwsem zone_lock -; do
		eventually has_met $which
		expect_eq "lock $which" "$(cells $CONTENTION lock site~^lock_load:come_to)" $name
		which=$((which + 1))
		reset
	done
}

# The only spinlock that __schedule() takes is a run queue's.
has_met_a_run_queue()
{
	run threads plain.mutex_lock 8 300 1
	[ -n "$(cells $CONTENTION lock 'site~^__schedule\+')" ]
}

test_run_queues_are_named()
{
	need_two_cpus
	need_kprobes
	start kernel=1
	eventually has_met_a_run_queue
	expect_eq name "$(cells $CONTENTION lock 'site~^__schedule\+' | sort -u)" rq_lock
	expect_eq ours "$(cells $CONTENTION site lock=rq_lock site~^lock_load)" ""
}

test_a_named_lock_without_a_symbol_keeps_its_name()
{
	start kernel=1
	run block named.mutex_lock named.mutex_lock 2
	expect_eq waits "$(csv blocks -k -c the_mutex)" 2
}

test_histograms_outlive_their_module()
{
	start kernel=1
	for _ in 1 2; do
		run block plain.mutex_lock plain.mutex_lock 3 5000
		rmmod lock_load
		insmod "$KSELFTEST/modules/lock_load.ko"
	done
	set -- lockprof/contention_latency
	expect_eq waits "$(sum "$1" calls $OURS type=mutex)" 6
	expect_ge shortest "$(cells "$1" to_tb $OURS type=mutex | sort -n | head -n 1)" \
		$((5000 * TB_PER_US))
}

test_an_interval_has_the_longest_wait_for_a_named_lock()
{
	start
	run block named.mutex_lock named.mutex_lock 1 1500000
	longest=$(csv max_wait_ns -- sh -c 'echo block named.mutex_lock named.mutex_lock 2 50000 \
		>/proc/lock_load')
	expect_between longest \
		"${longest%.*}" 40000000 $(($(cat /proc/lock_load) * 1000 / TB_PER_US))
}

test_percentiles_of_holds()
{
	start
	work='echo take named.spin_lock 90 100 >/proc/lock_load
		echo take named.spin_lock 10 20000 >/proc/lock_load'
	IFS=, read -r locks median high longest <<-EOF
	$(csv locks,p50_hold_ns,p99_hold_ns,max_hold_ns --hold -- sh -c "$work")
	EOF
	expect_eq holds "$locks" 100
	expect_between median "${median%.*}" 75000 "${high%.*}"
	expect_between P99 "${high%.*}" 15000000 "${longest%.*}"
	expect_eq "in the histogram" "$(sum lockprof/hold_latency calls)" 100
	expect_eq afterwards "$(param lockprof detail)" 0
}

start_with_hcalls()
{
	load hcall_inst
	start detail=2 "$@"
}

test_hcalls_under_every_kind_of_lock()
{
	start_with_hcalls
	for form in named.spin_lock named.spin_lock_irqsave named.spin_trylock named.read_lock \
		named.write_lock named.mutex_lock named.down_write rebuilt.spin_lock \
		rebuilt.read_lock rebuilt.mutex_lock rebuilt.down_write; do
		inside=$(ask call $form 7 3 200)
		set -- lockprof/hold_hcalls opcode~^286..\$
		expect_eq $form "$(cells "$1" calls "$2" | xargs)" "7 14 21"
		expect_between "$form time" "$(sum "$1" tb "$2")" 1 "$inside"
		expect_eq "$form holds" "$(sum lockprof/hold_latency calls)" 7
		expect_eq "$form held" "$(sum lockprof/hold_latency tb)" "$(sum $LOCKS hold_tb)"
		reset
	done
	expect_eq "hcall_inst saw those outside too" \
		"$(cells hcall_prof/calls calls opcode=28672)" $((11 * 14))
}

test_other_tasks_hcalls_are_not_the_holders()
{
	start_with_hcalls
	stay_on 0
	hog named.mutex_lock
	run call plain.spin_lock 20 1
	relent
	expect_eq calls "$(sum lockprof/hold_hcalls calls opcode=28672)" 0
	expect_eq holds "$(sum lockprof/hold_latency calls)" 1
}

test_many_opcodes_in_one_hold_add_up()
{
	start_with_hcalls stall_us=1000
	run call named.spin_lock_irq 1 9 200
	expect_ge calls "$(sum lockprof/hold_hcalls calls)" 45
	expect_ge other "$(sum lockprof/hold_hcalls calls 'opcode=(other)')" 30
	expect_eq stall "$(fields $STALLS hcalls,hcall_tb)" \
		"$(sum lockprof/hold_hcalls calls) $(sum lockprof/hold_hcalls tb)"
}

test_holds_nested_too_deep_are_counted()
{
	start_with_hcalls
	run pile 12
	expect_eq holds "$(sum lockprof/hold_latency calls)" "$(sum $LOCKS locks)"
	expect_ge lost "$(info lockprof lost.nested_holds)" 1
}

test_hcall_inst_stays_only_while_it_is_needed()
{
	start_with_hcalls
	! rmmod hcall_inst 2>/dev/null || fail "hcall_inst went"
	set_param lockprof enable 0
	rmmod hcall_inst
	set_param lockprof enable 1
	run call named.spin_lock 1 1
	expect_match why "$(lparprof locks --input "$DEBUGFS" --by hcall)" \
		'could not see: hcall_inst'
	expect_eq figures "$(csv locks,hcalls,hcall_share)" 1,,
}

test_detail_is_switched_in_a_storm()
{
	load hcall_inst
	start kernel=1 stall_us=100
	run storm 4 4000 5 &
	while kill -0 $! 2>/dev/null; do
		for level in 2 1 0 1; do
			set_param lockprof detail $level
			cat "$DEBUGFS"/lockprof/* >/dev/null
		done
		reset
	done
	wait $!
	set_param lockprof detail 2
	reset
	run call named.mutex_lock 3 1
	expect_eq calls "$(sum lockprof/hold_hcalls calls opcode=28672)" 3
	expect_eq waiting "$(cells $WAITING pid site~^lock_load)" ""
}

run_tests
