#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The command on a live kernel: known loads, settings, signals and other copies.

# shellcheck source=selftests/lparprof/common.sh
. ./common.sh

test_totals_and_the_run_of_a_command()
{
	start
	order call $NULL 700
	expect_eq 'a command' "$(ask name,calls,errors hcalls -c $NULL,$HIGH --sort calls -- \
		sh -c "{ echo call $NULL 300; echo call $HIGH 5; } >/proc/hcall_load")" \
		'H_SET_SPRG0,300,0 0xf0f0,5,5'
	expect_eq totals "$(ask calls hcalls -c h_set_sprg0)" 1000
	expect_eq 'resets behind our back' "$(fact generation)" 0
	! lparprof -- false >"$WORK/report" || fail "the command's status is lost"
	expect_match report "$(cat "$WORK/report")" '^CPUS +HYPERVISOR +STEAL'
}

has_counted()
{
	[ "$(awk -F, '{ sum += $2 } END { print sum }' "$WORK/out")" = "$1" ]
}

test_intervals_neither_miss_nor_repeat_a_call()
{
	start
	lparprof hcalls -c $NULL --csv -o calls 0.05 >"$WORK/out" 2>/dev/null &
	eventually test -s "$WORK/out"
	for sum in 200 400 600; do
		order call $NULL 200
		eventually has_counted $sum
	done
	order call $NULL 400
	kill $!
	! wait $! 2>/dev/null || fail 'it did not die of the signal'
	has_counted 1000 || fail "not 1000 calls: $(cat "$WORK/out")"
}

test_a_cpu_goes_offline_in_mid_interval()
{
	cpu=$(last_cpu)
	need_two_cpus
	start
	defer set_online "$cpu" 1
	hold run hcalls -c $NULL --by cpu --csv -o cpu,calls --sort cpu
	order_on 0 call $NULL 10
	order_on "$cpu" call $NULL 20
	set_online "$cpu" 0
	release run
	expect_eq rows "$(grep -v note "$WORK/run" | xargs)" "cpu,calls 0,10 $cpu,20"
}

test_steal_is_that_of_the_hypervisor()
{
	in_guest || skip 'changes the VPA'
	! under_kvm || skip 'KVM overwrites the figure; the job kvm checks its real one'
	start
	expect_eq steal "$(ask steal_ns cpus --cpu 0 -- \
		sh -c 'echo steal 0 51200000 0 >/proc/hcall_load')" 100000000
}

test_a_reset_and_a_reload_are_noticed()
{
	start
	order call $NULL 500
	hold reset hcalls -c $NULL --csv -o calls
	expect_match warning "$(lparprof reset 2>&1)" 'another lparprof is reading hcall_inst'
	order call $NULL 7
	release reset
	expect_match reset "$(xargs -0 <"$WORK/reset" | tr '\n' ' ')" '^calls 7 .*was reset in mid'

	hold reload hcalls -c $NULL --csv -o calls
	rmmod hcall_inst
	load hcall_inst
	order call $NULL 3
	release reload
	expect_match reload "$(tr '\n' ' ' <"$WORK/reload")" '^calls 3 .*was reloaded in mid'

	expect_match unload "$(lparprof hcalls -- rmmod hcall_inst)" 'was unloaded in mid'
}

test_settings_are_put_back_after_a_signal()
{
	start enable=0 detail=0
	for signal in INT:130 TERM:143 HUP:129; do
		lparprof hcalls --by caller 1000 >"$WORK/out" &
		eventually detail_is 2
		kill -${signal%:*} $!
		status=0
		wait $! 2>/dev/null || status=$?
		expect_eq "status after $signal" $status ${signal#*:}
		expect_eq settings "$(param hcall_inst enable) $(param hcall_inst detail)" '0 0'
		expect_match 'the figures so far' "$(cat "$WORK/out")" 'interval of'
	done
	expect_eq 'files left' "$(ls /run/lparprof)" ''
}

test_a_signal_reaches_the_command()
{
	start
	hold run hcalls --by task
	kill $HELD
	status=0
	wait $HELD 2>/dev/null || status=$?
	expect_eq 'status and detail' "$status $(param hcall_inst detail)" '143 1'
}

test_the_next_copy_tidies_up_after_a_killed_one()
{
	start
	lparprof hcalls --by task 1000 >/dev/null &
	eventually test -s /run/lparprof/hcall_inst.detail
	kill_hard $!
	lparprof hcalls --by task -- true >/dev/null
	expect_eq detail "$(param hcall_inst detail)" 1
}

kill_hard()
{
	kill -KILL "$1"
	wait "$1" 2>/dev/null || true
}

test_what_a_killed_copy_loaded_stays()
{
	in_guest || skip 'needs the modules where modprobe finds them'
	defer rmmod hcall_inst
	lparprof hcalls --load 1000 >/dev/null &
	eventually test -s /run/lparprof/hcall_inst.loaded
	kill_hard $!
	expect_match status "$(lparprof status)" 'hcall_inst was loaded by .* killed'
	modprobe hcall_inst
	lparprof hcalls >/dev/null
	[ -d /sys/module/hcall_inst ] || fail 'it was unloaded'
}

test_enable_keeps_what_load_loaded()
{
	in_guest || skip 'needs the modules where modprobe finds them'
	defer rmmod hcall_inst
	lparprof hcalls --load -- lparprof enable --detail 2 >/dev/null
	detail_is 2 || fail 'the module or its setting is gone'
}

test_writing_the_value_that_a_killed_copy_left_makes_it_last()
{
	start
	lparprof hcalls --by task 1000 >/dev/null &
	eventually test -s /run/lparprof/hcall_inst.detail
	expect_match running "$(lparprof status)" '^detail +hcall_inst +2 +running lparprof '
	kill_hard $!
	echo 2 >/proc/sys/vm/drop_caches
	expect_match killed "$(lparprof status)" '^detail +hcall_inst +2 +killed lparprof '
	echo 2 >/sys/module/hcall_inst/parameters/detail
	expect_match written "$(lparprof status)" '^detail +hcall_inst +2 +administrator '
	lparprof hcalls --by task -- true >/dev/null
	expect_eq detail "$(param hcall_inst detail)" 2
}

test_the_kernels_locks_are_costly_only_if_a_killed_copy_left_them_on()
{
	load lockprof
	lparprof locks --kernel 1000 >/dev/null 2>&1 &
	eventually test -s /run/lparprof/lockprof.kernel
	lparprof status >"$WORK/out"
	kill_hard $!
	expect_eq running "$(grep '^kernel  *lockprof ' "$WORK/out")" ''
	expect_match killed "$(lparprof status)" '^kernel +lockprof +1 +killed lparprof '
	set_param lockprof kernel 1
	expect_eq written "$(lparprof status | grep '^kernel  *lockprof ')" ''
}

test_copies_of_events_keep_their_own_and_leave_the_administrators()
{
	load perfmon events=cs
	hold first events -e cpu-clock,faults --csv -o event
	hold second events --csv -o event
	hold third events -e task-clock,faults --csv -o event
	release first
	expect_eq 'after the first' "$(param perfmon events)" 'cs cpu-clock faults task-clock'
	release second
	expect_eq 'after the second' "$(param perfmon events)" 'cs faults task-clock'
	release third
	expect_eq 'after the last' "$(param perfmon events)" cs
	expect_match second "$(xargs <"$WORK/second")" '^event cpu-clock cs faults task-clock'
	expect_eq third "$(grep -v note "$WORK/third" | xargs)" 'event faults task-clock'
}

test_the_next_copy_takes_out_the_events_of_a_killed_one()
{
	load perfmon events=cs
	lparprof events -e faults 1000 >/dev/null &
	eventually test -s /run/lparprof/perfmon.events
	kill_hard $!
	lparprof events -e cpu-clock -- true >/dev/null
	expect_eq events "$(param perfmon events)" cs
}

test_a_function_is_not_called_idle_while_kprobes_are_off()
{
	need_kprobes
	load perfmon events=cs functions=vfs_read
	defer "echo 1 >$DEBUGFS/kprobes/enabled"
	echo 0 >$DEBUGFS/kprobes/enabled
	expect_error 69 'kprobes are switched off' lparprof events --function vfs_write -- true
	# The function that was probed before stays in the list, and sees nothing.
	output=$(lparprof events -e cs --function vfs_read -- cat /proc/uptime)
	if preempts; then
		# There our own ftrace callback still runs, and counts the calls as lost.
		expect_match output "$output" '^vfs_read +cs +0( +-){4} +[1-9]'
	else
		expect_match output "$output" \
			'^Nothing of this kind is on record, but perfmon could not see: .*kprobes'
	fi
}

test_a_pid_namespace_is_named_as_the_obstacle()
{
	[ -e /proc/self/ns/pid ] || skip "this kernel has no pid namespaces"
	start
	expect_error 69 'cannot work in a pid namespace' unshare -pf lparprof hcalls -p 1 -- true
	expect_match note "$(unshare -pf lparprof hcalls --by task -- true)" 'those of the host'
}

test_two_copies_each_get_their_own_figures()
{
	start
	hold first hcalls --by caller -c $NULL --csv -o caller,calls
	order callers $NULL 100 0
	hold second hcalls --by caller -c $NULL --csv -o caller,calls --sort calls
	order callers $NULL 10 0
	release first
	order callers $NULL 0 900
	release second
	expect_eq first "$(grep -v note "$WORK/first" | xargs)" \
		'caller,calls hcall_load:first_caller,110'
	expect_eq second "$(grep -v note "$WORK/second" | xargs)" \
		'caller,calls hcall_load:second_caller,900 hcall_load:first_caller,10'
	expect_eq detail "$(param hcall_inst detail)" 1
}

test_a_change_that_someone_else_made_stays()
{
	start
	lparprof hcalls --by task -- lparprof enable --detail 2 >/dev/null
	expect_eq 'made to last' "$(param hcall_inst detail)" 2
	control detail 1
	lparprof hcalls --by task -- sh -c 'echo 0 >/sys/module/hcall_inst/parameters/detail' \
		>/dev/null
	expect_eq 'lowered' "$(param hcall_inst detail)" 0
}

test_what_was_not_recorded_is_measured_for_a_second()
{
	start
	expect_match note "$(lparprof hcalls --by syscall)" 'one second was measured'
	expect_eq detail "$(param hcall_inst detail)" 1
}

test_the_last_copy_unloads_what_load_loaded()
{
	in_guest || skip 'needs the modules where modprobe finds them'
	load hcall_load
	hold first hcalls --load
	hold second hcalls -c $NULL --csv -o calls
	release first
	order call $NULL 9
	release second
	expect_match calls "$(cat "$WORK/second")" '^9$'
	[ ! -d /sys/module/hcall_inst ] || fail 'still loaded'

	load hcall_inst
	lparprof --load -- true >/dev/null
	expect_eq 'ours that stay' "$(lsmod |
		grep -Eo '^(hcall_inst|lockprof|perfmon) ')" 'hcall_inst '
}

test_enable_disable_and_reset()
{
	start
	order call $NULL 5
	lparprof disable
	order call $NULL 5
	expect_eq disabled "$(ask calls hcalls -c $NULL)" 5
	expect_match note "$(cat "$WORK/notes")" 'hcall_inst is disabled'
	lparprof enable hcalls
	order call $NULL 5
	expect_eq enabled "$(figure $NULL calls)" 10
	lparprof reset hcall_inst
	expect_eq reset "$(figure $NULL calls)" ''
}

test_a_snapshot_has_the_machine_and_its_figures()
{
	start
	lparprof save hcalls --by caller "$WORK/run.json" -- \
		sh -c "echo callers $NULL 100 900 >/proc/hcall_load"
	rmmod hcall_inst
	expect_eq callers "$(ask calls hcalls -i "$WORK/run.json" --by caller -c $NULL -s calls)" \
		'900 100'
	expect_match facts "$(cat "$WORK/run.json")" "\"kernel\":\"$(uname -r |
		tr + .)\".*\"cpu\":\"POWER"
}

test_mainline_files_give_the_same_counts()
{
	start
	order_everywhere call $NULL 11
	expect_eq calls "$(ask calls hcalls -c $NULL --input $DEBUGFS/hcall_inst)" \
		$((11 * $(cpu_count)))
}

test_each_obstacle_has_its_message()
{
	expect_error 69 "hcall_inst is not loaded; run 'modprobe hcall_inst' or pass --load" \
		lparprof
	expect_error 69 'hcall_inst is not loaded' lparprof reset
	start
	expect_error 77 'only root' su nobody -s /bin/sh -c 'lparprof hcalls'
	expect_error 69 'debugfs is not mounted' unshare -m sh -c "umount -l $DEBUGFS; lparprof"
	mkdir "$WORK/disk"
	mount -t tmpfs -o size=1 full "$WORK/disk"
	defer umount "$WORK/disk"
	echo old >"$WORK/disk/file"
	expect_error 74 'No space left' lparprof save "$WORK/disk/file"
	expect_eq 'what is left' "$(cat "$WORK"/disk/*)" old
}

test_top_opens_a_row_on_a_serial_console()
{
	start
	order inject $NULL 1 0 5120000000000
	(while order callers $NULL 10 0; do sleep 0.2; done) &
	defer kill $!
	TERM=vt220 ./terminal H_SET_SPRG0 "$(printf 't\r')" hcall_load:first_caller '' '####' \
		qq -- lparprof top 0.3
	expect_eq detail "$(param hcall_inst detail)" 1
}

run_tests
