#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# When the kernel says no.

# shellcheck source=selftests/lib.sh
. ../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ./common.sh

test_without_cpu_hotplug_loading_is_refused()
{
	start
	rmmod perfmon
	fail_call __cpuhp_setup_state -28 1
	expect_refused 'perfmon: cannot follow CPU hotplug: -(ENOSPC|28)' load perfmon
	[ ! -e "$DEBUGFS/perfmon" ] || fail "left perfmon/ behind"
}

# refused_with ERRNO MESSAGE
refused_with()
{
	fail_call perf_event_create_kernel_counter "$1" "$(cpu_count)"
	expect_refused "\"instructions\": CPU $(last_cpu): $2" set_param perfmon events instructions
	expect_eq rows "$(cells perfmon/counters event)" ""
	rmmod fail_call
}

test_an_event_that_one_cpu_refuses_is_refused()
{
	start
	refused_with "$ENOENT" 'this PMU does not have it'
	refused_with -19 'the PMU rejects'
}

test_an_event_without_memory_for_its_samples_is_refused()
{
	start
	fail_call "$(kernel_function __kmalloc_node __kmalloc_node_noprof)" 0 1
	expect_refused 'CPU 0: out of memory' set_param perfmon events cpu-clock:freq=100
	expect_eq rows "$(cells perfmon/counters event)" ""
}

test_parameters_are_refused_after_the_exit()
{
	start enable=0
	begin_unloading perfmon
	for write in enable=1 events=cycles functions=vfs_read; do
		expect_refused "perfmon: ${write%=*}: .* shutting down" \
			set_param perfmon "${write%=*}" "${write#*=}"
	done
	set_param perfmon reset 1
	finish_unloading
}

# perf takes the hotplug lock to open the first counter of a software event.
test_a_cpu_goes_while_its_counter_is_opened()
{
	need_two_cpus
	can_unplug || skip "with stress_hpt the kernel itself cannot take a CPU offline"
	cpu=$(last_cpu)
	stay_on 0
	start_user
	defer set_online "$cpu" 1
	hold_up
	set_online "$cpu" 0 &
	eventually is_held_up
	set_param perfmon_user run "add minor-faults:cpu=$cpu" &
	eventually grep -q percpu_rwsem_wait /proc/$!/wchan
	set_param hold_up waiting N
	wait
	expect_eq "result and losses" \
		"$(param perfmon_user result) $(info perfmon lost.counters)" "0 0"

	set_online "$cpu" 1
	must start
	eventually is_counting_on "$cpu"
	on_cpu "$cpu" sh -c /bin/true
	expect_ge "once it is back" "$(ask read 0)" 1
}

test_functions_are_refused_if_their_returns_cannot_be_made_safe()
{
	preempts || skip "this kernel does not preempt"
	start events=instructions
	fail_call register_kprobe -22 1
	expect_refused '"perfmon_load_loop": .*preemption' \
		set_param perfmon functions perfmon_load_loop
	! grep perfmon_load "$DEBUGFS/kprobes/list" || fail "a kprobe was left"

	# Once the kernel's code has been found, the first kprobe is one that forces a trap.
	set_param perfmon functions perfmon_load_loop
	set_param fail_call nth 1
	expect_refused '"perfmon_load_masked"' \
		set_param perfmon functions perfmon_load_loop,perfmon_load_masked
	! grep perfmon_load_masked "$DEBUGFS/kprobes/list" || fail "a kprobe was left"
	expect_eq functions "$(param perfmon functions)" perfmon_load_loop
}

run_tests
