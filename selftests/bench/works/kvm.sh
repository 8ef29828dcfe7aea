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
	function ratio(ours, peer) {
		printf "kvm.%s.ratio %.3f times %s\n", ours, value[ours] / value[peer], peer
	}
	{ value[$1] = $2; print "kvm." $0 }
	END {
		ratio("hcall.detail1", "hcall.perf_record")
		ratio("hcall.detail3", "hcall.bpftrace_stacks")
		ratio("lock.named.mutex_lock", "lock.bpftrace.mutex_lock")
		ratio("lock.rebuilt.mutex_lock", "lock.bpftrace.mutex_lock")
		ratio("lock.mutex_wait.ours", "lock.mutex_wait.perf")
		ratio("lock.mutex_wait.holder", "lock.mutex_wait.bpftrace")
	}'
