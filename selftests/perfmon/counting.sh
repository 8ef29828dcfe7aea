#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Contexts and their counts.  Cycles are left to icount/ and overflow/: QEMU 7.2
# freezes the whole PMU once it has counted them for two seconds.

# shellcheck source=selftests/lib.sh
. ../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ./common.sh

test_context_counts_only_while_started()
{
	start_user
	must add_all instructions,faults cpu-clock
	work loop 1 1000000
	expect_eq "before the start" "$(ask read 0) $(ask read 1) $(ask local 2)" "0 0 0"
	expect_eq state "$(cells perfmon/counters state context=user | sort -u)" stopped

	must start
	work loop 3 1000000
	must stop
	stopped="$(ask read 0) $(ask read 1) $(ask read 2)"
	expect_ge instructions "$(ask read 0)" 3000000
	expect_ge faults "$(ask read 1)" 1
	work loop 1 1000000
	expect_eq "after the stop" "$(ask read 0) $(ask read 1) $(ask read 2)" "$stopped"
	expect_eq table "$(count instructions) $(count faults) $(count cpu-clock)" "$stopped"
	expect_eq "times on CPU 0" "$(cells perfmon/counters enabled_ns cpu=0 | sort -u | wc -l)" 1

	total=0
	for cpu in $(online_cpus); do
		total=$((total + $(ask_on "$cpu" local 0)))
	done
	expect_eq "local reads" $total "$(ask read 0)"

	must start
	expect_ge "started again" "$(ask read 0)" $((total + 1))
	expect_eq "adding while started" "$(ask add cs)" "$EBUSY"
}

is_running_on()
{
	[ "$(ask_on "$1" local 0)" -gt 0 ]
}

test_start_and_stop_with_interrupts_off()
{
	start_user
	must add instructions
	expect_eq start "$(ask_on 0 run_masked 1)" 0
	# A local read tells a CPU nothing, so each must have been interrupted.
	for cpu in $(online_cpus); do
		eventually is_running_on "$cpu"
	done
	expect_ge "a masked loop" "$(ask count 1000000)" 1000000
	must run_masked 0
	stopped=$(ask read 0)
	work loop 1 1000000
	expect_eq "after the stop" "$(ask read 0)" "$stopped"
}

test_cpu_list()
{
	need_two_cpus
	start_user
	cpu=$(last_cpu)
	must add "instructions:cpu=$cpu"
	must start
	work_on "$cpu" loop 2 1000000
	expect_eq CPUs "$(cells perfmon/counters cpu context=user)" "$cpu"
	expect_ge "on it" "$(ask_on "$cpu" local 0)" 2000000
	expect_eq "elsewhere" "$(ask_on 0 local 0)" "$ENXIO"
}

test_counts_survive_hotplug()
{
	need_two_cpus
	cpu=$(last_cpu)
	defer set_online "$cpu" 1
	set_online "$cpu" 0
	start_user events=instructions,context-switches,cpu-clock:freq=100
	expect_eq "rows of a CPU never seen" "$(cells perfmon/counters cpu "cpu=$cpu")" ""
	must add "instructions:cpu=$cpu"
	must start

	before=0
	for _ in 1 2; do
		set_online "$cpu" 1
		eventually is_counting_on "$cpu"
		work_on "$cpu" loop 2 1000000
		set_online "$cpu" 0
		expect_eq state "$(cells perfmon/counters state "cpu=$cpu" | sort -u)" offline
		expect_ge instructions "$(count instructions "cpu=$cpu")" $((before + 2000000))
		before=$(count instructions "cpu=$cpu")
	done
	expect_eq "the sum" "$(ask read 0)" "$(count "instructions:cpu=$cpu")"
	expect_ge "the sum" "$(ask read 0)" 1
	ns=$(sum perfmon/counters enabled_ns "cpu=$cpu")
	expect_eq "time while offline" "$(sum perfmon/counters enabled_ns "cpu=$cpu")" "$ns"
	expect_eq losses "$(info perfmon lost.counters)" 0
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

test_counts_survive_the_watched_task()
{
	start_user
	spawn_task "echo loop 5 1000000 >/sys/module/perfmon_load/parameters/run"
	must add "instructions:pid=$TASK"
	must start
	work loop 1 100000000
	expect_le "another task's work" "$(ask read 0)" 50000000
	wake_task
	final=$(ask read 0)
	expect_ge instructions "$final" 5000000
	expect_eq state "$(cells perfmon/counters state | sort -u)" exited
	set_param perfmon enable 0
	set_param perfmon enable 1
	expect_eq "later" "$(ask read 0)" "$final"
	expect_ge "a local read" "$(ask local 0)" 0
	must stop
	expect_eq "a task that has gone" "$(ask add "cycles:pid=$TASK")" "$ESRCH"
}

test_a_task_that_is_not_running_is_read_locally()
{
	start_user
	spawn_task "stay_on 0; echo loop 5 1000000 >/sys/module/perfmon_load/parameters/run
		: >$WORK/done; read -r _ <$WORK/wake"
	must add "instructions:pid=$TASK"
	must start
	echo >"$WORK/wake"
	eventually test -e "$WORK/done"
	expect_between "on its CPU" "$(ask_on 0 local 0)" 5000000 "$(ask read 0)"
	wake_task
}

test_an_event_that_is_added_while_disabled_waits()
{
	start_user enable=0
	must add instructions
	must start
	expect_eq reads "$(ask local 0) $(ask read 0)" "$EAGAIN $EAGAIN"
	set_param perfmon enable 1
	expect_ge enabled "$(ask local 0)" 1
}

test_a_cpu_comes_after_the_watched_task_has_gone()
{
	need_two_cpus
	cpu=$(last_cpu)
	defer set_online "$cpu" 1
	set_online "$cpu" 0
	spawn_task true
	start "events=instructions:pid=$TASK"
	wake_task
	set_online "$cpu" 1
	eventually grep -q " $cpu .*exited" "$DEBUGFS/perfmon/counters"
	expect_eq state "$(cells perfmon/counters state | sort -u)" exited
	expect_eq lost.counters "$(info perfmon lost.counters)" 0
}

test_full_pmu_is_an_error()
{
	start_user
	# Seven, for six counters.
	expect_eq "too many" "$(ask add_all cycles cycles:u cycles:k cycles:h cycles:uk cycles:uh \
		cycles:kh)" "$EBUSY"
	expect_eq "rows left" "$(cells perfmon/counters event)" ""

	hog_pmu
	expect_eq "beside perf" "$(ask add instructions)" "$EBUSY"
	expect_refused 'event "cycles": CPU 0: no free counter' set_param perfmon events cycles
	must add cpu-clock
	release_pmu
	must add instructions
}

test_crowded_out_is_not_zero()
{
	start_user
	spawn_task "echo loop 1 1000000 >/sys/module/perfmon_load/parameters/run"
	must add "instructions:pid=$TASK"
	must start
	hog_pmu
	# Nobody looks before the exit, which hides the failure from perf's own state.
	wake_task
	expect_eq "a task that has gone" "$(ask read 0)" "$ENODATA"
	expect_match counts "$(cells perfmon/counters count "event~^instr" state=failed)" '^-$'
	expect_ge losses "$(info perfmon lost.counters)" 1
}

test_reset_revives_a_crowded_out_event()
{
	start_user
	read -r me _ </proc/self/stat
	taskset -p 1 "$me" >/dev/null
	must add "instructions:pid=$me"
	must start
	hog_pmu
	expect_eq "local and summed" "$(ask_on 0 local 0) $(ask read 0)" "$ENODATA $ENODATA"
	set_param perfmon_user run "nest 1000"
	expect_eq "a region" "$(cells perfmon/regions count region=outer)" -
	release_pmu
	expect_eq "the gap stays" "$(ask read 0)" "$ENODATA"
	set_param perfmon reset 1
	set_param perfmon_load run "loop 1 1000000"
	expect_ge "after a reset" "$(count "instructions:pid=$me")" 1000000
	expect_eq losses "$(info perfmon lost.counters)" 0
	expect_eq "its owner's reads" "$(ask_on 0 local 0) $(ask read 0)" "$ENODATA $ENODATA"
}

test_enable_and_reset()
{
	start_user events=instructions
	must add instructions:k
	must start
	work loop 1 10000000
	set_param perfmon enable 0
	kept=$(count instructions)
	expect_ge kept "$kept" 10000000
	expect_eq reads "$(ask local 0) $(ask read 0)" "$EAGAIN $EAGAIN"

	# Only a free PMU can be hogged.
	hog_pmu
	expect_refused "no free counter" set_param perfmon enable 1
	expect_eq "after the refusal" "$(param perfmon enable) $(count instructions)" "0 $kept"
	expect_eq state "$(cells perfmon/counters state | sort -u)" disabled
	release_pmu

	set_param perfmon enable 1
	expect_ge "enabled again" "$(count instructions)" $((kept + 1))
	must stop
	owned=$(ask read 0)
	set_param perfmon reset 1
	expect_eq "after a reset" "$(info perfmon generation) $(count instructions:k)" "1 0"
	expect_eq "the owner's count" "$(ask read 0)" "$owned"
}

test_unloading_user_leaves_nothing()
{
	start_user
	must handle cpu-clock:freq=1000
	must add instructions
	must start
	rmmod perfmon_user
	expect_eq rows "$(cells perfmon/counters context)$(cells perfmon/regions context)" ""
	hog_pmu
}

test_storm()
{
	start_user
	expect_ge rounds "$(ask storm 300)" 1
}

test_example()
{
	start
	mark_log
	load perfmon_example
	expect_match log "$(new_log)" 'example: [1-9][0-9]* instructions'
	expect_eq passages $(($(sum perfmon/regions calls region=wipe event=instructions:k) +
		$(sum perfmon/regions lost region=wipe event=instructions:k))) 100
	expect_ge instructions "$(sum perfmon/regions count event=instructions:k)" 10000
}

test_stubs_need_no_module()
{
	load perfmon_stubs
}

run_tests
