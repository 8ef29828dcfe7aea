#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# lockprof/waiting and lockprof/stalls: single waits and holds, with their holders.

LIB_DIR=../..
# shellcheck source=selftests/lockprof/common.sh
. ../common.sh

# expect_stuck HOLDER WAITER TYPE MODE
expect_stuck()
{
	hog "$1" db.service
	victim "$2" web.service
	set -- "$@" "pid=$VICTIM"
	expect_eq "$2" \
		"$(fields $WAITING type,mode,comm,cgroup,holder,holder_pid,holder_cgroup "$5")" \
		"$3 $4 victim /web.service hog $HOG /db.service"
	expect_match "$2 stack" "$(cells $WAITING stack "$5")" \
		";lock_load:do_take;lock_load:visit_${2#*.}\$"
	expect_match "$1 stack" "$(cells $WAITING holder_stack "$5")" \
		";lock_load:visit_${1#*.};.*lock_load:grip_asleep;"
	case $1 in
	plain.*) expect_eq "$1 site" "$(cells $WAITING holder_site "$5")" - ;;
	*) expect_match "$1 site" "$(cells $WAITING holder_site "$5")" \
		"^lock_load:visit_${1#*.}:" ;;
	esac
	relent
}

each_sleeping_lock()
{
	service db.service
	service web.service
	expect_stuck "$1.mutex_trylock" "$1.mutex_lock" mutex write
	expect_stuck "$1.mutex_lock" "$1.mutex_lock_interruptible" mutex write
	expect_stuck "$1.down_write" "$1.down_read" rwsem read
	expect_stuck "$1.down_write" "$1.down_write_killable" rwsem write
}

test_waits_that_nobody_saw_begin()
{
	start
	each_sleeping_lock plain
	expect_eq stalls "$(rows $STALLS)" 0
}

test_waits_of_the_kernel()
{
	start kernel=1
	each_sleeping_lock plain
	expect_eq stalls "$(fields $STALLS type,kind,holder,holder_cgroup comm=victim |
		sed -En 's/^(mutex|rwsem) //p' | uniq -c | xargs)" "4 lock_wait hog /db.service"
}

test_waits_for_named_locks_need_no_kernel()
{
	start
	each_sleeping_lock named
	expect_eq waits "$(fields $STALLS name,holder comm=victim | uniq -c | xargs)" \
		"2 the_mutex hog 2 the_rwsem hog"
	expect_eq holds "$(fields $STALLS kind,name comm=hog | uniq -c | xargs)" \
		"2 lock_hold the_mutex 2 lock_hold the_rwsem"
}

test_a_rebuilt_lock_that_the_kernel_sees_too_is_one_stall()
{
	start kernel=1
	each_sleeping_lock rebuilt
	# On a busy host the victim may meet a real stall on a spinlock as well.
	set -- kind=lock_wait comm=victim 'type~mutex|rwsem'
	expect_eq waits "$(cells $STALLS name "$@" | uniq -c | xargs)" \
		"2 lock_load:the_mutex 2 lock_load:the_rwsem"
}

# /proc/uptime has hundredths of a second.
uptime_tb()
{
	read -r seconds _ </proc/uptime
	echo $((${seconds%.*}${seconds#*.} * 10000 * TB_PER_US))
}

test_the_age_of_a_wait_that_nobody_saw_begin()
{
	start
	hog plain.mutex_lock
	before=$(uptime_tb)
	waiter plain.mutex_lock
	sleep 1
	waited=$(cells $WAITING tb "pid=$WAITER")
	expect_between age "$waited" $((990000 * TB_PER_US)) \
		$(($(uptime_tb) - before + 10000 * TB_PER_US))
	relent
}

test_every_task_in_a_queue_finds_its_lock()
{
	start
	hog plain.down_write
	for form in down_read down_write down_read down_write_killable down_read; do
		victim plain.$form
	done
	expect_eq holders "$(cells $WAITING holder_pid comm=victim | uniq -c | xargs)" "5 $HOG"
	relent
}

test_readers_are_no_holder()
{
	start kernel=1
	hog plain.down_read
	victim plain.down_write
	expect_eq now "$(fields $WAITING holder,holder_pid,holder_stack comm=victim)" "- - -"
	relent
	expect_eq stall "$(fields $STALLS type,holder,holder_cgroup comm=victim)" "rwsem - -"
}

has_a_busy_holder()
{
	cells $WAITING holder_stack comm=victim | grep -q lock_load:grip_busy
}

test_a_holder_that_runs_is_asked_where_it_is()
{
	start kernel=1
	hog plain.mutex_lock - 1
	victim plain.mutex_lock
	eventually has_a_busy_holder || fail "$(cat "$DEBUGFS/$WAITING")"
	relent
}

is_orphaned()
{
	[ "$(cells $WAITING holder "pid=$TASK")" = '(gone)' ]
}

test_a_holder_that_has_exited()
{
	[ ! -e /proc/lockdep ] || skip "lockdep reports the exit"
	start kernel=1 detail=1
	as_task victim - orphan
	defer "kill -9 $TASK 2>/dev/null || :"
	eventually is_orphaned || fail "$(cat "$DEBUGFS/$WAITING")"
	kill -9 "$TASK"
	wait "$TASK" || :
	expect_eq service "$(cells lockprof/services holder_cgroup comm=victim type=mutex)" -
}

# The first holder lets go, and another keeps the victim waiting for twice as long.
test_the_longest_turn_is_blamed()
{
	start kernel=1
	for family in plain named; do
		hog $family.mutex_lock
		as_task second - grip $family.mutex_lock 2
		eventually is_stuck "$TASK"
		as_task third - take $family.mutex_lock 1
		eventually is_stuck "$TASK"
		victim $family.mutex_lock
		relent
		expect_eq "$family" "$(fields $STALLS comm,holder kind=lock_wait type=mutex |
			grep -E '^(second|third|victim) ' | xargs)" \
			"second hog third second victim second"
		reset
	done
}

test_a_spinlock_names_its_holder_and_cpu()
{
	need_two_cpus
	need_kprobes
	start kernel=1
	stay_on 0
	holder="lock_load $(online_cpus | sed -n 2p)"
	spinlocks_name_their_holder || holder='- -'
	for form in plain.spin_lock named.spin_lock_irq rebuilt.spin_lock_bh; do
		run block $form $form 1 20000
		expect_match $form "$(fields $STALLS cpu,holder,holder_cpu,stack kind=lock_wait)" \
			"^0 $holder .*;lock_load:visit_${form#*.}\$"
		[ $form = plain.spin_lock ] || [ "$holder" = '- -' ] ||
			expect_match "$form site" "$(cells $STALLS holder_site kind=lock_wait)" \
				"^lock_load:visit_${form#*.}:"
		reset
	done
}

test_a_spin_in_progress()
{
	[ "$(cpu_count)" -ge 3 ] || skip "needs three CPUs"
	need_kprobes
	start kernel=1
	stay_on 0
	run hold plain.spin_lock
	defer run let_go
	taskset -c "$(last_cpu)" sh -c 'echo take plain.spin_lock 1 >/proc/lock_load' &
	eventually is_stuck $! || fail "$(cat "$DEBUGFS/$WAITING")"
	found=$(fields $WAITING type,cpu,holder,holder_cpu,stack,holder_stack pid=$!)
	run let_go
	wait
	holder="lock_load $(online_cpus | sed -n 2p)"
	spinlocks_name_their_holder || holder='- -'
	expect_match row "$found" "^spinlock $(last_cpu) $holder .*;lock_load:visit_spin_lock "
	expect_eq afterwards "$(cells $WAITING pid site~^lock_load)" ""
}

test_an_acted_powervm_tells_a_preempted_holder()
{
	need_two_cpus
	need_kprobes
	in_guest || skip "replaces the VPAs"
	! under_kvm || skip "KVM is still named in the device tree"
	load hcall_load
	echo powervm >/proc/hcall_load
	start kernel=1 detail=1
	run block plain.spin_lock plain.spin_lock_bh 3 15000 0 1
	run block plain.spin_lock plain.spin_lock_bh 1 15000 0 0
	# This holder's CPU has only ceded and woken again.
	run block plain.spin_lock plain.spin_lock_bh 1 15000 0 2
	set -- site~^lock_load:visit_spin_lock_bh
	if ! spinlocks_name_their_holder; then
		expect_eq unknown "$(cells $CONTENTION holder_preempted "$@")" -
		expect_eq view \
			"$(csv blocks,holder_preempted --by holder --stack visit_spin_lock_bh)" 5,
		return
	fi
	expect_eq count "$(cells $CONTENTION holder_preempted "$@")" 3
	expect_between time "$(cells $CONTENTION holder_preempted_tb "$@")" $((45000 * TB_PER_US)) \
		$(($(cells $CONTENTION wait_tb "$@") - 30000 * TB_PER_US))
	expect_eq stalls "$(cells $STALLS holder_preempted "$@" | xargs)" "1 1 1 0 0"
	expect_eq view \
		"$(csv holder,blocks,holder_preempted --by holder --stack visit_spin_lock_bh)" \
		lock_load,5,3
}

test_emulation_cannot_tell_a_preempted_holder()
{
	need_two_cpus
	need_kprobes
	start kernel=1
	[ "$(info lockprof source.preempted)" != ok ] || skip "this hypervisor can tell"
	run block plain.spin_lock plain.spin_lock 1 15000
	set -- site~^lock_load:visit
	expect_eq unknown "$(cells $CONTENTION holder_preempted \
		"$@") $(cells $STALLS holder_preempted "$@")" \
		"- -"
}

# A hold is compared with its site's longest first, so each must also be seen after a longer one.
test_every_long_hold_is_logged_as_the_threshold_moves()
{
	start stall_us=0
	run adapters 1
	for form in named.spin_lock named.read_lock named.mutex_lock rebuilt.spin_lock \
		rebuilt.down_write; do
		set_param lockprof stall_us 0
		run take $form 1 40000
		set_param lockprof stall_us 3000
		run take $form 3 3000
		expect_eq $form "$(fields $STALLS kind,type | uniq -c | awk '{ print $1, $2 }')" \
			"3 lock_hold"
		expect_ge "$form time" "$(sum $STALLS tb)" $((9000 * TB_PER_US))
		expect_match "$form stack" "$(cells $STALLS stack)" ";lock_load:visit_${form#*.}\$"
		set_param lockprof stall_us 600000000
		run take $form 3 3000
		expect_eq "$form below it" "$(sum lockprof/stall_totals stalls)" 3
		reset
	done
}

test_a_storm_of_stalls_is_counted_and_the_longest_survives()
{
	start stall_us=50
	run take named.spin_lock_bh 1 300000
	run take named.spin_lock 1000 60
	expect_eq all "$(sum lockprof/stall_totals stalls)" 1001
	expect_eq "kept and lost" $(($(rows $STALLS) + $(info lockprof lost.stalls))) 1001
	expect_match longest "$(cells $STALLS site seq=1)" visit_spin_lock_bh
}

test_a_stall_keeps_its_names_when_its_module_goes()
{
	start kernel=1 detail=1
	# A holder that is between waking and running has no stack to give, so try several.
	run block plain.mutex_lock plain.mutex_lock 4 20000
	rmmod lock_load
	expect_match stall "$(fields $STALLS site,stack,holder_stack holder=lock_load)" \
		'^lock_load:visit_mutex_lock\+.*;lock_load:do_block;.* .*lock_load:helper_main;'
}

run_tests
