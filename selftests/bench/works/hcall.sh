#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# hcall_inst beside its peers: one null hcall, real work, and more CPUs.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../../tools/scripts/lib.sh"

# measure PARTS [OPTION of boot.sh]...
measure()
{
	"$TOP/selftests/qemu/boot.sh" "${@:2}" \
		--run "cd /kselftest/hcall_inst && UNIT=${UNIT:-instructions} sh cost.sh $1"
}

measure ours --icount
[ -z "${QUICK:-}" ] || exit 0

peers=(--with perf --with bpftrace --memory 2G)
measure exactness,peers --icount "${peers[@]}"
measure mainline --icount --kernel peer
measure io --icount "${peers[@]}"
measure processes --icount --cpu power8 --with perf
measure many_cpus --icount --smp 8 --append cpuidle.off=1

# Under -icount, CPUs take turns and wait for each other, which would be all that
# this measured.  So these are the emulator's times, good only for comparing;
# and 64 CPUs on a small host stall for longer than the kernel would put up with.
for smp in 4 64 4,maxcpus=1024; do
	UNIT=ns measure growth --smp $smp --memory 4G \
		--append 'cpuidle.off=1 nowatchdog rcupdate.rcu_cpu_stall_suppress=1'
done
