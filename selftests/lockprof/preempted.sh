#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # row sets the columns
#
# The column "preempted" under emulation and PowerVM.  system/kvm/preempted.sh has KVM.

# shellcheck source=selftests/lockprof/common.sh
. ./common.sh

FORMS='named.spin_lock named.read_lock rebuilt.spin_lock_irq'

is_qemu()
{
	grep -q qemu,pseries /proc/device-tree/compatible
}

test_emulation_cannot_tell()
{
	if ! is_qemu || under_kvm; then
		skip "this hypervisor can tell"
	fi
	start enable=1
	run take named.spin_lock 20 0 1
	form_row named.spin_lock
	expect_eq figures "$locks $preempted $(cells $SITES preempted)" "20 - -"
	expect_match why "$(info lockprof source.preempted)" 'does.*not.*count'
}

# LoPAR allows the sums of steal to stay at 0, as they do here.
test_an_acted_powervm_counts_by_the_dispatch_count()
{
	in_guest || skip "replaces the VPAs"
	! under_kvm || skip "KVM is still named in the device tree"
	load hcall_load
	echo powervm >/proc/hcall_load
	start enable=1
	expect_eq source "$(info lockprof source.preempted)" ok
	for form in $FORMS; do
		run take "$form" 5 0 2
		run take "$form" 7 0 1
		form_row "$form"
		expect_eq "$form" "$locks $preempted" "12 5"
	done
}

test_powervm_counts_by_the_dispatch_count()
{
	! is_qemu || skip "needs PowerVM"
	start enable=1
	for form in $FORMS; do
		run take "$form" 100 3000
		form_row "$form"
		expect_between "$form" "$preempted" "$(seen inside_yields)" "$(seen outside_yields)"
		reset
	done
}

run_tests
