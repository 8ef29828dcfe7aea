#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Regions, and probed functions.

# shellcheck source=selftests/lib.sh
. ../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ./common.sh

# passages NAME: those that were measured and those that were lost.
passages()
{
	echo $(($(region "$1" calls) + $(region "$1" lost)))
}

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

test_functions_nest_and_recurse()
{
	need_kprobes
	start events=instructions \
		functions=perfmon_load_outer,perfmon_load:perfmon_load_loop,perfmon_load_recurse
	work outer 50 10000
	work recurse 1 5
	expect_eq passages "$(passages perfmon_load_outer) $(passages perfmon_load_recurse)" "50 5"
	expect_eq passages "$(passages perfmon_load:perfmon_load_loop)" 100
	calls=$(region perfmon_load_outer calls)
	expect_ge calls "$calls" 1
	expect_ge instructions "$(region perfmon_load_outer count)" $((calls * 20000))
	expect_ge overhead "$(region perfmon_load_outer overhead)" 100
}

test_sleeping_and_migrating_are_losses()
{
	need_kprobes
	need_two_cpus
	start events=instructions functions=perfmon_load_sleep,perfmon_load_migrate
	work sleep 2 10
	work migrate 1 "$(last_cpu)"
	expect_eq sleep "$(region perfmon_load_sleep count) $(region perfmon_load_sleep lost)" "- 2"
	expect_eq migrate "$(region perfmon_load_migrate calls)" 0
	expect_eq migrate "$(region perfmon_load_migrate lost)" 1
	expect_eq info "$(info perfmon lost.region_switched)" 3
}

test_migrating_to_a_cpu_without_events_is_a_loss()
{
	need_kprobes
	need_two_cpus
	start events=instructions:cpu=0 functions=perfmon_load_migrate
	work migrate 1 "$(last_cpu)"
	expect_eq "calls and losses" \
		"$(sum perfmon/regions calls) $(info perfmon lost.region_switched)" "0 1"
}

# Where the kernel preempts, the task is moved in the middle of its probes.
test_a_probed_task_is_moved_about()
{
	need_kprobes
	need_two_cpus
	start events=instructions functions=read_zero
	dd if=/dev/zero of=/dev/null bs=1 count=20000 2>/dev/null &
	reader=$! last=$(last_cpu) cpu=0
	while taskset -pc $((cpu = last - cpu)) $reader >/dev/null 2>&1; do
		:
	done
	wait $reader
	expect_eq passages "$(passages read_zero)" 20000
	! preempts ||
		expect_eq "optimized kprobes" "$(sed '/OPTIMIZED/!d' "$DEBUGFS/kprobes/list")" ""
}

test_too_many_open_calls_are_losses()
{
	need_kprobes
	start events=instructions functions=perfmon_load_recurse
	limit=$(info perfmon limit.function_calls)
	[ "$limit" -lt 90 ] || skip "this machine has room for more calls than the load makes"
	work recurse 1 100
	expect_eq passages "$(passages perfmon_load_recurse)" 100
	expect_ge missed "$(info perfmon lost.function_missed)" 1
	set_param perfmon reset 1
	expect_eq "after a reset" "$(passages perfmon_load_recurse)" 0
}

test_probe_follows_its_module_and_enable()
{
	need_kprobes
	start events=instructions enable=0 functions=perfmon_load_masked
	work masked 1 1000
	set_param perfmon enable 1
	work masked 2 1000
	rmmod perfmon_load
	set_param perfmon enable 0
	set_param perfmon enable 1
	for _ in 1 2; do
		load perfmon_load
		work masked 2 1000
		rmmod perfmon_load
	done
	expect_eq passages "$(passages perfmon_load_masked)" 6
}

test_unloading_during_a_probed_call()
{
	need_kprobes
	start events=instructions functions=perfmon_load_sleep
	echo sleep 1 600000 >/sys/module/perfmon_load/parameters/run &
	sleeper=$!
	eventually grep -q '^State:.S' /proc/$sleeper/status
	rmmod perfmon
	kill -KILL $sleeper
	wait $sleeper 2>/dev/null || expect_eq status $? 137
}

test_bad_functions_are_refused()
{
	start events=instructions
	if ! has_kprobes; then
		expect_match info "$(info perfmon source.functions)" kprobes
		expect_refused "no kprobes" set_param perfmon functions vfs_read
		return
	fi
	set_param perfmon functions perfmon_load_loop
	expect_refused '"nowhere": no such function' set_param perfmon functions vfs_read,nowhere
	expect_refused 'does not allow' set_param perfmon functions kprobe_handler
	expect_refused 'given twice' set_param perfmon functions perfmon_load_loop,perfmon_load_loop
	expect_refused "other tasks" set_param perfmon functions __switch_to
	expect_refused "not a symbol" set_param perfmon functions vfs_read+4
	expect_refused "longer than" set_param perfmon functions "$(printf %0200d 0)"
	expect_refused "more than $(info perfmon limit.functions)" set_param perfmon functions \
		"$(sed -n 's/.* T \(seq_[a-z_]*\)$/\1/p' /proc/kallsyms | head -n 33 | xargs | tr ' ' ,)"
	is_radix || expect_refused "could hang" set_param perfmon functions pSeries_lpar_hpte_insert
	work loop 1 1000
	expect_eq regions "$(cells perfmon/regions region)" perfmon_load_loop
	expect_eq passages "$(passages perfmon_load_loop)" 1
}

run_tests
