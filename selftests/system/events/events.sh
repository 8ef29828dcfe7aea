#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# What happens to an LPAR while all three modules count.  They need a POWER9
# guest of QEMU 10.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

busy_start()
{
	in_guest || skip "needs QEMU's monitor"
	load_all
	start_storm
	expect_exact "at first"
}

cpus_online()
{
	[ "$(online_cpus | wc -l)" = "$1" ]
}

memory_mib()
{
	awk '$1 == "MemTotal:" { print int($2 / 1024) }' /proc/meminfo
}

memory_is()
{
	test "$(memory_mib)" "$@"
}

test_live_migration()
{
	cpus_online 1 || skip "QEMU loses all CPUs but the first, with no module loaded"
	busy_start
	host migrate
	expect_exact "on the second QEMU"
	# The clocks may have jumped, but no sum has wrapped.
	for value in $(cells hcall_prof/calls tb) $(cells lockprof/locks hold_tb | grep -v -); do
		expect_le "digits in $value" ${#value} 14
	done
}

test_adding_and_removing_memory()
{
	busy_start
	before=$(memory_mib)
	echo online_movable >/sys/devices/system/memory/auto_online_blocks
	host monitor object_add memory-backend-ram,id=ram,size=1G
	host monitor device_add pc-dimm,id=dimm,memdev=ram
	eventually memory_is -ge $((before + 1000))
	expect_exact "with more"
	host monitor device_del dimm
	eventually memory_is -le "$before"
	expect_exact "without it"
}

test_resizing_the_hash_table()
{
	! is_radix || skip "the radix MMU has no hash table"
	busy_start
	for order in 24 22 23; do
		echo $order >"$DEBUGFS/powerpc/hpt_order"
		expect_eq order "$(cat "$DEBUGFS/powerpc/hpt_order")" $order
		expect_exact "at order $order"
	done
}

# Last, since QEMU aborts at the next change of memory once a CPU has gone.
test_adding_and_removing_a_cpu()
{
	busy_start
	cpus=$(online_cpus | wc -l)
	host monitor "device_add power9_v2.2-spapr-cpu-core,core-id=$cpus,id=extra"
	eventually cpus_online $((cpus + 1))
	expect_exact "with one more"
	before=$(counted)
	host monitor device_del extra
	eventually cpus_online "$cpus"
	expect_eq "its figures stay" "$(counted)" "$before"
	expect_exact "without it"
}

run_tests
