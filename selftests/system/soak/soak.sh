#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Storms and real I/O, while chaos does all that an administrator could.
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

test_soak()
{
	load hcall_load
	load perfmon_load
	bolted=$(bolted)
	if start_disk && start_network; then
		while [ ! -e "$WORK/calm" ]; do
			disk_work 20
			network_work 20
			sleep 0.5
		done &
	fi

	cpu=0
	! can_unplug || cpu=$(last_cpu)
	status=0
	./chaos "$KSELFTEST/modules" "$(setting seed 1)" "$(setting seconds 15)" \
		"$(setting cycles 12)" "$cpu" || status=$?
	: >"$WORK/calm"
	wait
	expect_eq "chaos's status" $status 0

	# These are the modules that chaos loaded last, as it left them.
	for module in $MODULES; do
		set_param "$module" enable 1
	done
	set_param perfmon functions none
	set_param perfmon events "$PMU_EVENTS"
	set_param perfmon functions perfmon_load_loop
	expect_exact "after the soak"

	# shellcheck disable=SC2086 # three names
	rmmod lock_load $MODULES
	expect_eq "bolted entries" "$(bolted)" "$bolted"
	rmmod hcall_load
	! has_kprobes || expect_eq "kprobes left" "$(kprobes)" ""
}

run_tests
