#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Sampling with software events, which works everywhere.

# shellcheck source=selftests/lib.sh
. ../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ./common.sh

CLOCK=cpu-clock:period=3000017
# Instructions of a loop that outlasts several periods, even in QEMU, where a nop takes no time.
LONG=3000000000

# sample_until LEAST SYMBOL NAME AMOUNT
sample_until()
{
	work "$3" 1 "$4"
	has_samples "$1" "symbol=$2"
}

spin_as()
{
	# shellcheck disable=SC2016 # for the inner shell
	sh -c 'printf %s "$0" >/proc/$$/comm; while [ $((i += 1)) -lt 3000 ]; do :; done' "$1"
	has_samples 3 'symbol=(user)' 'comm=\050a\040b)'
}

test_profile_by_symbol_and_command()
{
	start events=$CLOCK
	eventually sample_until 10 perfmon_load:perfmon_load_loop loop $LONG
	eventually spin_as '(a b)'
	expect_eq rows "$(cells perfmon/samples comm 'comm~040b' | wc -l)" 1
	rmmod perfmon_load
	has_samples 10 symbol=perfmon_load:perfmon_load_loop
	expect_all_samples_listed
	set_param perfmon reset 1
	expect_eq "after a reset" "$(cells perfmon/samples symbol)" ""
}

test_domains_filter_samples()
{
	start events=$CLOCK:k,$CLOCK:u
	eventually sample_until 3 perfmon_load:perfmon_load_loop loop $LONG
	eventually spin_as '(a b)'
	expect_eq user "$(cells perfmon/samples symbol event=$CLOCK:u | sort -u)" '(user)'
	expect_eq kernel "$(cells perfmon/samples symbol event=$CLOCK:k 'symbol=(user)')" ""
}

test_each_fault_is_a_sample()
{
	start events=faults:period=1
	memory_work 3
	expect_all_samples_listed
	expect_ge faults "$(count faults:period=1)" 10
	expect_eq samples "$(sum perfmon/samples samples)" "$(count faults:period=1)"
}

test_samples_that_are_not_named_in_time_go_to_other()
{
	in_guest || skip "keeps the kernel's workers off a CPU"
	start events=faults:u:period=1
	on_cpu 0 ./many_names 1000 realtime
	expect_all_samples_listed
	expect_ge lost "$(info perfmon lost.samples_unnamed)" 1
	expect_eq "(other)" "$(cells perfmon/samples samples 'symbol=(other)')" \
		$(($(info perfmon lost.samples_unnamed) + $(info perfmon lost.samples_deferred)))
}

loop_until_seen()
{
	must loop $LONG
	[ "$(ask seen 2)" -ge 5 ]
}

test_handler_gets_the_interrupted_registers()
{
	start_user enable=1
	must handle cpu-clock:freq=300
	must loop $LONG
	expect_eq "before the start" "$(ask seen 0)" 0
	must start
	eventually loop_until_seen
	must stop
	calls=$(ask seen 0)
	must loop $LONG
	expect_eq calls "$(ask seen 0) $(sum perfmon/counters samples)" "$calls $calls"
	expect_eq "bad reads in the handler" "$(ask seen 3)" 0
	expect_eq "the built-in handler" "$(cells perfmon/samples symbol)" ""
}

test_a_tracer_sees_each_call_of_the_hook()
{
	need_kprobes
	start_user enable=1
	tracing=/sys/kernel/tracing
	echo p:perfmon_test/hook perfmon:perfmon_sample_hook >>$tracing/kprobe_events
	defer "echo -:perfmon_test/hook >>$tracing/kprobe_events"
	echo 1 >$tracing/events/perfmon_test/hook/enable
	defer "echo 0 >$tracing/events/perfmon_test/hook/enable"
	must handle cpu-clock:freq=100
	must start
	eventually loop_until_seen
	must stop
	expect_eq "hits and misses" \
		"$(awk '$1 == "hook" { print $2 + $3 }' $tracing/kprobe_profile)" "$(ask seen 0)"
}

is_throttled()
{
	work loop 1 $LONG
	[ "$(info perfmon lost.throttled)" -gt 0 ]
}

test_throttling_is_reported()
{
	slow_sampling 200
	start_user
	must add cpu-clock:freq=5000
	must start
	eventually is_throttled
	expect_all_samples_listed
	expect_eq "its owner's" "$(ask throttled 0)" "$(info perfmon lost.throttled)"
	expect_eq table "$(sum perfmon/counters throttled)" "$(info perfmon lost.throttled)"
}

run_tests
