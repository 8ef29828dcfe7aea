#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Known loads by command, cgroup, driver, stack, core and node.

# shellcheck source=selftests/hcall_inst/who/common.sh
. ./common.sh

# These two come first, while cgroup v2 has not taken the controllers.
test_cgroup_v1_goes_by_pids()
{
	use_cgroups pids
	start detail=2
	call_in system.slice/sshd.service 3
	order call $NULL 11
	expect_eq rows "$(ask cgroup,calls hcalls -c $NULL --by cgroup)" \
		'/,11 /system.slice/sshd.service,3'
}

test_cgroup_v1_goes_by_memory_next()
{
	use_cgroups pids
	in_cgroup system.slice true
	procs=$CGROUPS/system.slice/cgroup.procs
	use_cgroups memory
	start detail=2
	call_in docker/abc 5
	in_cgroup docker/abc sh -c "echo \$\$ >$procs; echo call $NULL 7 >/proc/hcall_load"
	expect_eq rows "$(ask cgroup,calls hcalls -c $NULL --by cgroup)" \
		'/docker/abc,5 /system.slice,7'
}

test_services_are_told_apart_and_filtered()
{
	use_cgroups
	start detail=3
	call_in a.slice/db.service 100
	call_in a.slice/db.service/backup 20
	call_in a.slice/web.service 3
	rmdir "$CGROUPS/a.slice/web.service"
	call_in a.slice/web.service 4
	in_cgroup a.slice/db.service sh -c "echo rtas 6 0 0 >/proc/hcall_load"
	expect_eq rows "$(ask cgroup,comm,calls hcalls -c $NULL --by cgroup,comm)" \
		"/a.slice/db.service,sh,100 /a.slice/db.service/backup,sh,20 \
/a.slice/web.service,sh,7"
	expect_eq filter \
		"$(ask driver,calls hcalls -c $NULL --by driver --cgroup db)" hcall_load,120
	expect_eq RTAS "$(ask name,cgroup,driver,calls rtas --by cgroup,driver --stack do_rtas)" \
		get-time-of-day,/a.slice/db.service,hcall_load,6
	expect_sums services paths places stacks stack_places
}

test_a_path_is_the_hosts_and_stays_text()
{
	use_cgroups
	start detail=2
	call_in 'a b\x2d;c' 1
	expect_eq escaped "$(cells hcall_prof/services cgroup id=$NULL)" '/a\040b\134x2d;c'
	expect_eq typed "$(ask calls hcalls -c $NULL --cgroup 'a b\x2d;c')" 1
	long=$(printf '%0250d' 0)
	call_in "a$long/b$long/c$long/d$long" 2
	expect_match long "$(cells hcall_prof/services cgroup id=$NULL calls=2)" \
		"^\.\.\.a0*/b$long/c$long/d$long\$"
}

test_each_cpu_is_in_its_core_and_node()
{
	start detail=2
	last=$(last_cpu)
	order_on 0 call $NULL 5
	order_on "$last" call $NULL 70
	core=$(cells hcall_prof/cpus core "cpu=$last") \
		node=$(cells hcall_prof/cpus node "cpu=$last")
	[ "$core" != 0 ] || skip "needs two cores"
	[ -e "$CPU_DIR/cpu$last/node$node" ] || fail "CPU $last is not in node $node"
	expect_eq 'with a name' "$(ask core,comm,calls hcalls -c $NULL --by core,comm)" \
		"0,sh,5 $core,sh,70"
	expect_eq filter "$(ask node,calls hcalls -c $NULL --by node --core "$core" --comm sh)" \
		"$node,70"
}

test_stacks_are_switched_on_only_while_asked_for()
{
	start detail=2
	order call $NULL 9
	lparprof hcalls -c $NULL --by stack --folded --file "$WORK/folded" -- sh -c \
		"echo deep $NULL 2 >/proc/hcall_load; echo deep $NULL 60 >/proc/hcall_load" \
		2>"$WORK/notes"
	expect_eq detail "$(param hcall_inst detail)" 2
	expect_eq lines "$(wc -l <"$WORK/folded")" 2
	expect_match whole "$(cat "$WORK/folded")" \
		"^system_call.*;vfs_write;.*do_deep(;hcall_load:descend[^;]*){2};\
H_SET_SPRG0 [0-9]+\$"
	expect_match cut "$(cat "$WORK/folded")" '^\(more\)(;hcall_load:descend[^;]*){47};H_SET'
	order deep $NULL 2
	expect_eq 'stacks after it' "$(sum hcall_prof/stacks calls id=$NULL)" 2
	expect_eq 'level 2 went on' "$(sum hcall_prof/services calls id=$NULL)" 12
}

test_an_interrupts_stack_has_none_of_the_tasks()
{
	start detail=3
	order interrupted $NULL 30
	expect_eq calls "$(sum hcall_prof/stacks calls id=$NULL 'comm=(interrupt)' \
		'cgroup=(interrupt)' 'stack~call_timer_fn;hcall_load:interrupt_caller$')" 30
	expect_eq "the task's frames" \
		"$(cells hcall_prof/stacks stack 'comm=(interrupt)' 'stack~do_interrupted')" ""
}

test_real_work_adds_up_and_agrees_with_the_devices()
{
	start_disk || skip "no virtual disk to work with"
	start_network || skip "no virtual network to work with"
	use_cgroups
	load hcall_inst detail=3
	in_cgroup net.service sh -c ". $KSELFTEST/machine.sh; PEER=$PEER; network_work 30"
	disk_work 30
	memory_work 10
	expect_sums services paths places stacks stack_places
	expect_between "ping's packets" "$(sum hcall_prof/stacks calls id=288 cgroup=/net.service \
		driver=ibmveth 'stack~sendto;.*ibmveth:ibmveth_start_xmit')" 29 \
		"$(figure 288 calls)"
	expect_eq "stacks left out" "$(fact lost.stacks)" 0
	! grep -E '(0x|c0)[0-9a-f]{6}|\(unknown\)' "$DEBUGFS/hcall_prof/stacks" ||
		fail "a frame without a name"
}

test_other_code_at_the_same_addresses_gets_its_own_name()
{
	load hcall_inst detail=3
	for _ in 1 2 3; do
		load hcall_load
		order deep $NULL 2
		rmmod hcall_load
	done
	expect_eq 'one row' "$(cells hcall_prof/stacks calls id=$NULL 'stack~:descend')" 3
	load hcall_load
	control enable 0
	control reset 1
	least=$(fact memory_bytes)
	control enable 1
	order call $NULL 3
	control enable 0
	expect_ge 'memory in use' "$(fact memory_bytes)" $((least + 1))
	control reset 1
	expect_eq 'memory after a reset' "$(fact memory_bytes)" "$least"
}

# The test's own shell makes no call, so all of them are its child's.
test_a_shells_children_are_not_left_out_in_silence()
{
	start detail=2
	sh -c "echo call $NULL 5 >/proc/hcall_load; true"
	read -r self _ </proc/self/stat
	expect_eq rows "$(ask calls hcalls -c $NULL -p "$self")" ""
	expect_match note "$(cat "$WORK/notes")" 'no child processes'
}

run_tests
