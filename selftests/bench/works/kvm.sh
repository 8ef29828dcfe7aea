#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The rows of hcall.sh and lock.sh under KVM, which cannot run with -icount.  These are the
# emulator's times, so only their ratios mean anything.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../../tools/scripts/lib.sh"

"$TOP/selftests/qemu/boot.sh" --hypervisor kvm --smp 1 --with perf --with bpftrace --memory 2G \
	--timeout 1800 --run "
		cd /kselftest/lockprof && sh cost.sh ours,contended,perf,bpftrace,owners &&
		cd ../hcall_inst && BATCH=1 BATCHES=4000 sh cost.sh levels,peers" | awk '
	function ratio(ours, base, peer, what) {
		printf "kvm.%s.ratio %.3f times what %s adds\n", ours,
			(value[ours] - value[base]) / (value[peer] - value[base]), what
	}
	{ value[$1] = $2; print "kvm." $0 }
	END {
		ratio("hcall.detail1", "hcall.untraced", "hcall.perf_record", "perf record")
		ratio("hcall.detail3", "hcall.untraced", "hcall.bpftrace_stacks", "bpftrace")
		ratio("lock.named.mutex_lock", "lock.plain.mutex_lock", "lock.bpftrace.mutex_lock",
			"bpftrace")
		ratio("lock.rebuilt.mutex_lock", "lock.plain.mutex_lock",
			"lock.bpftrace.mutex_lock", "bpftrace")
		ratio("lock.mutex_wait.ours", "lock.mutex_wait.plain", "lock.mutex_wait.perf",
			"perf lock record")
		ratio("lock.mutex_wait.holder", "lock.mutex_wait.plain", "lock.mutex_wait.bpftrace",
			"bpftrace")
	}'
