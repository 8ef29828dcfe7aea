#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Each trouble, caused or acted in a real kernel, and a near miss.  This needs -icount, where
# no busy host can add a stall of its own.  A script that is shorter than a second is judged
# as if it took one.

# shellcheck source=selftests/explain/guest/common.sh
. ./common.sh

H_REMOVE=4 H_ENTER=8 H_PUT_TCE=32 H_PUT_TERM_CHAR=88 H_SEND_LOGICAL_LAN=288 H_STUFF_TCE=312
PROCESSOR_WAIT=0x158 ENTITLEMENT_WAIT=0x160

start_all()
{
	start
	load lockprof
	load lock_load
}

# start_partition CAPPED POOL_IDLE: it consumes its half of a processor, in a pool of 12.
start_partition()
{
	need_kprobes
	load hcall_load
	order powervm
	order allot 50 "$1" 3 12
	order consume 50 "$2"
	order vpa 0 $PROCESSOR_WAIT 1
	load hcall_inst
}

# A wait in 100 ms pieces, each too short for a stall: SCRIPT for OFFSET MS.
waits()
{
	echo "for _ in 1 2 3 4; do act vpa 0 $1 $(($2 * MS / 4)); sleep 0.2; done"
}

test_at_the_cap()
{
	start_partition 1 600
	is_harmless "$(waits $ENTITLEMENT_WAIT 45)"
	causes "$(waits $ENTITLEMENT_WAIT 100)" \
		'entitlement-cap,warning,.*at its entitlement cap.*of its entitlement of 0.50'
}

test_an_exhausted_pool()
{
	start_partition 0 10
	is_harmless "$(waits $PROCESSOR_WAIT 45)"
	causes "$(waits $PROCESSOR_WAIT 80)" \
		'pool-exhausted,.*is exhausted.*0.10 idle processors of 12'
	order consume 50 600
	is_harmless "$(waits $PROCESSOR_WAIT 80)"
	causes "$(waits $PROCESSOR_WAIT 150)" 'steal,warning,'
}

test_a_cpu_that_is_taken_away_for_long()
{
	start_partition 0 600
	is_harmless 'act stolen 200 0 0 0 0; sleep 4'
	causes 'act stolen 300 0 0 0 0; sleep 4' \
		'cpu-preempted,warning,processor,"CPU 0 waited 300ms'
}

# Processors 0 and 8 are two cores of one chip, and 16 is on the next.
hops()
{
	echo "for _ in \$(seq 20); do echo log 0 1 4 7 0 0 0 0; echo log 0 1 4 7 $1 0 0 0; done |
		while read -r entry; do echo \$entry >/proc/kernel_dtl; done"
}

test_poor_affinity()
{
	[ -e "$KSELFTEST/modules/kernel_dtl.ko" ] ||
		skip "kernel_dtl is built only for Debian's 6.12"
	start_partition 0 600
	load kernel_dtl
	OPTIONS=--dispatches
	is_harmless "$(hops 8)"
	causes "$(hops 16)" 'poor-affinity,warning,.* on another chip 39 times'
}

test_a_full_hash_table()
{
	start
	is_harmless "act inject $H_ENTER 99 -6"
	is_harmless "act inject $H_ENTER 200 -6; act inject $H_ENTER 4000 0"
	causes "act inject $H_ENTER 200 -6; act inject $H_ENTER 1000 0" \
		'hash-table-full,warning,.* 200 times '
}

test_hash_churn()
{
	start
	is_harmless "act inject $H_REMOVE 2000 0 $((110 * US))"
	causes "act inject $H_REMOVE 2000 0 $((150 * US)); sleep 0.8" \
		'hash-churn,warning,culprit,"culprit churns'
}

test_a_storm_of_dma_mappings()
{
	start_network
	start
	liobn=$((0x$(od -An -N4 -tx1 /sys/class/net/eth0/device/of_node/ibm,my-dma-window |
		tr -d ' ')))
	is_harmless "act inject $H_STUFF_TCE 2000 0 $((110 * US)) 0 $liobn"
	causes "act inject $H_STUFF_TCE 2000 0 $((150 * US)) 0 $liobn; sleep 0.8" \
		'tce-storm,warning,eth0,.* 2000 times '
}

test_a_busy_or_dropping_adapter()
{
	start_network
	start
	unit=$((0x$(basename "$(readlink /sys/class/net/eth0/device)")))
	send="act inject $H_SEND_LOGICAL_LAN"
	is_harmless "$send 99 1 0 0 $unit; $send 99 -12 0 0 $unit"
	is_harmless "$send 100 1 0 0 $unit; $send 100 -12 0 0 $unit; $send 2000 0 0 0 $unit"
	causes "$send 100 1 0 0 $unit; $send 900 0 0 0 $unit" 'adapter-busy,warning,eth0,.* 10.0% '
	causes "$send 100 -12 0 0 $unit" 'adapter-dropping,critical,eth0,"eth0 drops 100%'
}

test_errors()
{
	start
	is_harmless "act inject $H_REMOVE 500 -7; act inject $NULL 9 -4
		act call $HIGH 9; act rtas 9 -1 0"
	causes "act inject $H_PUT_TCE 1 -1" 'hardware-error,critical,"H_PUT_TCE H_HARDWARE"'
	causes "act inject $H_PUT_TCE 1 -4" 'parameter-error,warning,"H_PUT_TCE H_PARAMETER"'
	causes "act call $HIGH 50" 'failing-calls,warning,"0xf0f0 H_FUNCTION"'
	causes 'act rtas 50 -1 0' 'failing-calls,warning,get-time-of-day,'
}

test_slow_firmware_and_a_slow_hcall()
{
	start
	is_harmless "act rtas 1 0 230; act inject $NULL 1 0 $((230 * MS))"
	causes 'act rtas 1 0 260' 'slow-firmware,warning,get-time-of-day,.*"culprit \(pid .*do_rtas'
	causes "act inject $NULL 1 0 $((260 * MS))" 'slow-hcall,warning,H_SET_SPRG0,'
	is_harmless 'act rtas 30 0 6'
	causes 'act rtas 40 0 6; sleep 0.5' 'busy-firmware,warning,get-time-of-day,.* 40 times'
}

test_a_slow_console()
{
	start
	is_harmless "act inject $H_PUT_TERM_CHAR 200 0 $((450 * US))"
	causes "act inject $H_PUT_TERM_CHAR 200 0 $MS; sleep 0.8" 'console-stall,warning,,'
}

test_a_call_that_is_stuck_now()
{
	start
	is_harmless "act begin $FAKE; sleep 0.1"
	causes 'sleep 2' 'stuck,critical,0x7e00,"CPU 0 is stuck'
	order end $FAKE 0
}

# The wait began before explain made lockprof watch.
test_a_task_that_is_stuck_now_and_its_long_wait_afterwards()
{
	start_all
	echo hold plain.mutex_lock >/proc/lock_load
	defer 'echo let_go >/proc/lock_load'
	echo take plain.mutex_lock 1 >/proc/lock_load &
	# Attaching the probes can take this guest seconds, which would count as part of the wait.
	OPTIONS=--passive
	is_harmless 'sleep 1'
	causes 'sleep 2.5' 'stuck,warning,'
	OPTIONS=
	causes true 'stuck,warning,.*is stuck on the mutex .*The holder was lock_load '
	echo let_go >/proc/lock_load
	wait

	is_harmless 'lock block plain.mutex_lock plain.mutex_lock 1 1800000'
	causes 'lock block plain.mutex_lock plain.mutex_lock 1 2100000' \
		'lock-stall,warning,.*waited for the mutex .*The holder was lock_load '
}

test_a_stall_of_firmware_and_the_wait_behind_it_are_one_story()
{
	start_all
	causes 'lock hold plain.mutex_lock; lock take plain.mutex_lock 1 & sleep 0.3
		act rtas 1 0 2100; lock let_go; wait' \
		'slow-firmware,critical,.*Meanwhile culprit .* waited for the mutex '
}

test_a_hot_lock()
{
	start_all
	is_harmless 'lock threads plain.mutex_lock 2 40 5000'
	causes 'lock threads plain.mutex_lock 3 100 5000' \
		'hot-lock,warning,.*The holder was lock_load'
	causes 'lock threads named.mutex_lock 3 100 5000' \
		'hot-lock,warning,the_mutex,.*held most by lock_load:visit_mutex_lock'
}

test_our_own_losses()
{
	start
	causes 'act inject 16384 300 0 0 0 0 1' 'incomplete,info,hcall_inst,.*lost.opcodes'
}

test_now_has_the_stall_of_a_moment_ago_and_puts_the_settings_back()
{
	start_all
	lparprof explain --check >"$WORK/text"
	expect_match calm "$(cat "$WORK/text")" '^Nothing is wrong'
	order inject $H_PUT_TCE 1 -1
	lparprof explain --check >"$WORK/text"
	expect_match 'an old error' "$(cat "$WORK/text")" \
		'info: H_PUT_TCE reported a hardware error'
	order rtas 1 0 300
	status=0
	lparprof explain --check >"$WORK/text" || status=$?
	expect_eq "status with $(cat "$WORK/text")" $status 1

	settings='cd /sys/module && cat hcall_inst/parameters/detail lockprof/parameters/kernel'
	before=$(sh -c "$settings" | xargs)
	expect_eq passive \
		"$(lparprof explain --passive --file /dev/null -- sh -c "$settings" | xargs)" \
		"$before"
	expect_match raised "$(lparprof explain --file /dev/null -- sh -c "$settings" | xargs)" \
		'^2 [1Y]'
	expect_match 'put back' "$before" '^1 [0N]'
	status=0
	lparprof explain --check --file /dev/null -- sh -c 'exit 7' || status=$?
	expect_eq "the command's status" $status 7
}

run_tests
