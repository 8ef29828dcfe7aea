#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Sampling with software events, which works everywhere.

# shellcheck source=selftests/lib.sh
. ../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ./common.sh

CLOCK=cpu-clock:period=3000017

# sample_until LEAST SYMBOL NAME AMOUNT
sample_until()
{
	work "$3" 1 "$4"
	has_samples "$1" "symbol=$2"
}

expect_all_samples_listed()
{
	set_param perfmon enable 0
	expect_eq "samples in both tables" "$(sum perfmon/samples samples)" \
		"$(sum perfmon/counters samples)"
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
	eventually sample_until 10 perfmon_load:perfmon_load_loop loop 30000000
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
	eventually sample_until 3 perfmon_load:perfmon_load_loop loop 30000000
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

loop_until_seen()
{
	must loop 30000000
	[ "$(ask seen 2)" -ge 5 ]
}

test_handler_gets_the_interrupted_registers()
{
	start_user enable=1
	must handle cpu-clock:freq=300
	must loop 30000000
	expect_eq "before the start" "$(ask seen 0)" 0
	must start
	eventually loop_until_seen
	must stop
	calls=$(ask seen 0)
	must loop 30000000
	expect_eq calls "$(ask seen 0) $(sum perfmon/counters samples)" "$calls $calls"
	expect_eq "bad reads in the handler" "$(ask seen 3)" 0
	expect_eq "the built-in handler" "$(cells perfmon/samples symbol)" ""
}

is_throttled()
{
	work loop 1 30000000
	[ "$(info perfmon lost.throttled)" -gt 0 ]
}

test_throttling_is_reported()
{
	slow_sampling 200
	start events=cpu-clock:freq=5000
	eventually is_throttled
	expect_all_samples_listed
	expect_eq table "$(sum perfmon/counters throttled)" "$(info perfmon lost.throttled)"
}

run_tests
