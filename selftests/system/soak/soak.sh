#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Storms and real I/O, while chaos does all that an administrator could and the recorder runs.
# The kernel's command line may set soak_seconds, soak_cycles and soak_seed.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

# setting NAME DEFAULT
setting()
{
	grep -Eo "soak_$1=[0-9]+" /proc/cmdline | cut -d= -f2 | grep . || echo "$2"
}

bolted()
{
	is_radix || { echo bolted >/proc/hcall_load && cat /proc/hcall_load; }
}

start_recorder()
{
	lparprof record --dir "$WORK/r" 1 2>"$WORK/log" &
	recorder=$!
	defer "! grep -qs lparprof /proc/$recorder/comm || kill -KILL $recorder"
}

expect_stalls_and_stacks()
{
	set_param hcall_inst stall_us 10000
	set_param hcall_inst detail 3
	echo hold $((0xf0f8)) 50 >/proc/hcall_load
	echo call $((0xf0fc)) 70 >/proc/hcall_load
	expect_ge stall "$(cells hcall_prof/stalls tb id=$((0xf0f8)))" \
		$(($(info hcall_prof tb_hz) / 20))
	expect_eq stacks "$(sum hcall_prof/stacks calls id=$((0xf0fc)) 'stack~;vfs_write;')" 70
	for _ in $(seq 15); do
		sleep 1
		lparprof stalls --input "$WORK/r" --name 0xf0f8 >"$WORK/out" 2>&1 || true
		! grep -q ' hcall  *0xf0f8 ' "$WORK/out" || return 0
	done
	fail "the stall is not on record: $(tail -n 20 "$WORK/log" "$WORK/out")"
}

# It has seen modules come and go, and must read as a whole and in steps.
expect_recording()
{
	for view in 'report' 'report 5' 'explain' 'hcalls --json'; do
		# shellcheck disable=SC2086 # several words
		lparprof $view --input "$WORK/r" >"$WORK/out" 2>&1 ||
			fail "$view: $(cat "$WORK/out")"
		! grep -i 'damaged' "$WORK/out" || fail "$view finds the recording damaged"
	done
	expect_match hcalls "$(cat "$WORK/out")" H_SET_SPRG0
}

test_soak()
{
	load hcall_load
	load perfmon_load
	bolted=$(bolted) worker=
	if start_disk && start_network; then
		while [ ! -e "$WORK/calm" ]; do
			disk_work 20
			network_work 20
			sleep 0.5
		done &
		worker=$!
	fi

	cpu=0
	! can_unplug || cpu=$(last_cpu)
	start_recorder
	status=0
	./chaos "$KSELFTEST/modules" "$(setting seed 1)" "$(setting seconds 15)" \
		"$(setting cycles 12)" "$cpu" || status=$?
	: >"$WORK/calm"
	[ -z "$worker" ] || wait "$worker"
	expect_eq "chaos's status" $status 0

	# These are the modules that chaos loaded last, as it left them.
	for module in $MODULES; do
		set_param "$module" enable 1
	done
	set_param lockprof detail 0
	set_param perfmon functions none
	set_param perfmon events "$PMU_EVENTS"
	set_param perfmon functions perfmon_load_loop
	expect_exact "after the soak"
	expect_stalls_and_stacks
	kill "$recorder" || fail "the recorder has ended: $(cat "$WORK/log")"
	wait "$recorder" || [ $? = 143 ]
	expect_recording

	# shellcheck disable=SC2086 # three names
	rmmod lock_load $MODULES
	expect_eq "bolted entries" "$(bolted)" "$bolted"
	rmmod hcall_load
	! has_kprobes || expect_eq "kprobes left" "$(kprobes)" ""
}

run_tests
