#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # row sets the columns
#
# The column "preempted" under each hypervisor.

# shellcheck source=selftests/lockprof/common.sh
. ./common.sh

FORMS='named.spin_lock named.read_lock rebuilt.spin_lock_irq'

is_qemu()
{
	grep -q qemu,pseries /proc/device-tree/compatible
}

# Two busy virtual CPUs then share the one real CPU.
start_rival()
{
	if ! in_guest || ! under_kvm; then
		skip "needs our KVM guest, whose CPUs really preempt each other"
	fi
	start
	stay_on 0
	taskset -c 1 sh -c 'while :; do :; done' &
	defer "kill $!"
}

test_emulation_cannot_tell()
{
	if ! is_qemu || under_kvm; then
		skip "this hypervisor can tell"
	fi
	start
	run take named.spin_lock 20 0 1
	form_row named.spin_lock
	expect_eq figures "$locks $preempted $(cells $SITES preempted)" "20 - -"
	expect_match why "$(info lockprof source.preempted)" 'does.*not.*count'
}

test_kvm_counts_holds_that_lost_their_cpu()
{
	start_rival
	expect_match check "$(info lockprof check.preempted)" steal
	for form in $FORMS; do
		run take "$form" 100 3000
		form_row "$form"
		expect_ge "$form lost its CPU" "$(seen inside_steals)" 1
		expect_between "$form" "$preempted" "$(seen inside_steals)" "$(seen outside_steals)"
		reset
	done
	run take named.spin_lock_bh 100 3000
	run take named.spin_lock_irq 1
	expect_match "the command's first row" \
		"$(lparprof locks --by site --sort preempted --top 1 --csv -o site,preempted)" \
		'visit_spin_lock_bh:[0-9]+,[1-9]'
}

test_kvm_does_not_count_an_hcall()
{
	under_kvm || skip "only KVM counts every hcall as a dispatch"
	start
	stay_on 0
	for form in $FORMS named.mutex_lock; do
		run take "$form" 200 0 1
		form_row "$form"
		expect_eq "$form left the guest" "$(seen inside_yields)" 200
		expect_le "$form" "$preempted" "$(seen outside_steals)"
		expect_le "$form" "$preempted" 199
		reset
	done
}

# Its CPU waits for the rival each time that it wakes.
test_kvm_does_not_count_a_holder_that_sleeps()
{
	start_rival
	run take named.mutex_lock 20 20000
	form_row named.mutex_lock
	expect_ge "steal during the holds" "$(seen inside_steals)" 1
	expect_eq preempted "$preempted" 0
}

# LoPAR allows the sums of steal to stay at 0, as they do here.
test_an_acted_powervm_counts_by_the_dispatch_count()
{
	in_guest || skip "replaces the VPAs"
	load hcall_load
	echo powervm >/proc/hcall_load
	start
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
	start
	for form in $FORMS; do
		run take "$form" 100 3000
		form_row "$form"
		expect_between "$form" "$preempted" "$(seen inside_yields)" "$(seen outside_yields)"
		reset
	done
}

run_tests
