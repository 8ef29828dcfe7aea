#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Regions that a module marks.

# shellcheck source=selftests/lib.sh
. ../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ./common.sh

test_regions_nest()
{
	start_user enable=1
	must add instructions
	must nest 1000000
	expect_eq "while stopped" "$(region outer calls) $(region outer lost)" "0 0"
	must start
	must nest 1000000
	expect_eq calls "$(region outer calls) $(region inner calls)" "1 1"
	expect_ge inner "$(region inner count)" 1000000
	expect_ge outer "$(region outer count)" $(($(region inner count) + 1000000))
	expect_ge overhead "$(region inner overhead)" 50
	set_param perfmon reset 1
	expect_eq "after a reset" "$(region outer calls) $(region outer count)" "0 0"
}

test_an_event_of_one_task_sees_only_its_passages()
{
	start_user
	spawn_task "set_param perfmon_user run 'nest 1000000'"
	must add "instructions:pid=$TASK"
	must start
	must nest 1000
	must nest 1000
	wake_task
	must nest 1000
	expect_eq passages "$(($(sum perfmon/regions calls region=inner) +
		$(sum perfmon/regions lost region=inner)))" 1
}

test_spoilt_regions_are_losses()
{
	start_user
	must add instructions
	must start
	must spoil 1
	must spoil 0
	expect_eq row "$(region outer calls) $(region outer count) $(region outer lost)" "0 - 2"
	rmmod perfmon_user
	expect_eq switched "$(info perfmon lost.region_switched)" 1
	expect_eq restarted "$(info perfmon lost.region_restarted)" 1
}

test_a_sum_may_pass_64_bits()
{
	need_two_cpus
	start_user
	must add instructions
	must start
	expect_eq ageing "$(ask_on 0 age) $(ask_on "$(last_cpu)" age)" "0 0"
	expect_match "2^64 and a little" "$(region outer count)" '^184467440737[01][0-9]{7}$'
}

run_tests
