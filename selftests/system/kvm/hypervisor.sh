#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Under KVM, whose own kernel is the observer.  All virtual CPUs share one real one.

# shellcheck source=selftests/lib.sh
. ../../lib.sh

H_SEND_CRQ=264
H_SEND_LOGICAL_LAN=288
TRACING=/sys/kernel/tracing
# The timebase runs at 512 MHz, and /proc/stat counts hundredths of a second.
TB_PER_MS=512000

need_our_kvm()
{
	in_guest || skip "needs a shell on the hypervisor"
	under_kvm || fail "not under KVM"
}

# our_calls OPCODE: from the files that have a row "opcode calls tb purr" for each opcode.
our_calls()
{
	awk -v opcode="$1" '$1 == opcode { calls += $2 } END { print calls + 0 }' \
		"$DEBUGFS"/hcall_inst/cpu*
}

test_real_io_is_counted_as_kvm_counts_it()
{
	need_our_kvm
	start_disk
	start_network
	# The adapter sends packets of its own, so it is up only while both are counting.
	ip link set eth0 down
	disk_work 1
	on_hypervisor "cd $TRACING/events/kvm_hv/kvm_hcall_enter &&" \
		"echo 'req == $H_SEND_CRQ || req == $H_SEND_LOGICAL_LAN' >filter && echo 1 >enable"
	defer on_hypervisor "'echo 0 >$TRACING/events/enable'"
	load hcall_inst

	start_network
	disk_work 100
	network_work 100
	ip link set eth0 down

	on_hypervisor "grep -o 'hcall=[A-Z_]*' $TRACING/trace | sort | uniq -c" >"$WORK/seen"
	expect_eq "the calls that KVM saw" "$(xargs <"$WORK/seen")" \
		"$(our_calls $H_SEND_CRQ) hcall=H_SEND_CRQ $(our_calls $H_SEND_LOGICAL_LAN) hcall=H_SEND_LOGICAL_LAN"
	expect_eq "one call for each read" "$(our_calls $H_SEND_CRQ)" 100
	expect_ge "one call for each packet" "$(our_calls $H_SEND_LOGICAL_LAN)" 100
}

our_steal_ms()
{
	echo $(($(cells hcall_prof/cpus steal_tb cpu=0) / TB_PER_MS))
}

guest_steal_ms()
{
	awk '$1 == "cpu0" { print $9 * 10 }' /proc/stat
}

# For how long the hypervisor's scheduler has kept the thread of CPU 0 waiting.
run_queue_ms()
{
	# shellcheck disable=SC2016 # for the hypervisor's shell
	echo $(($(on_hypervisor 'cut -d" " -f2 /proc/$(vcpu_thread 0)/schedstat') / 1000000))
}

has_lost_ms()
{
	[ "$(guest_steal_ms)" -ge "$1" ]
}

# agrees OBSERVER BEFORE AFTER BEFORE AFTER: its readings on both sides of each of our two
# bound our figure.  They lag by a tick or a time slice, and KVM's entry and exit take time.
agrees()
{
	echo "# steal: $((last - first)) ms; $1: $(($4 - $3)) to $(($5 - $2)) ms"
	expect_between "steal beside $1" $((last - first)) $((($4 - $3) * 95 / 100 - 30)) \
		$((($5 - $2) * 105 / 100 + 30))
}

# CPUs that never cede wait only because they are preempted.
test_steal_is_the_time_that_kvm_took_away()
{
	need_our_kvm
	load hcall_inst
	for cpu in $(online_cpus); do
		taskset -c "$cpu" sh -c 'while :; do :; done' &
		defer kill $!
	done

	kvm0=$(run_queue_ms) guest0=$(guest_steal_ms)
	first=$(our_steal_ms)
	guest1=$(guest_steal_ms) kvm1=$(run_queue_ms)
	eventually has_lost_ms $((guest1 + 2000))
	kvm2=$(run_queue_ms) guest2=$(guest_steal_ms)
	last=$(our_steal_ms)
	guest3=$(guest_steal_ms) kvm3=$(run_queue_ms)

	agrees /proc/stat "$guest0" "$guest1" "$guest2" "$guest3"
	agrees "the hypervisor's scheduler" "$kvm0" "$kvm1" "$kvm2" "$kvm3"
}

run_tests
