#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What grows with the CPUs: memory, and the longest that a reader keeps its CPU.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../../tools/scripts/lib.sh"

# measure KERNEL KEYS
measure()
{
	"$TOP/selftests/qemu/boot.sh" --icount --kernel "$1" --smp 128 --memory 2G \
		--append 'maxcpus=2 cpuidle.off=1 nowatchdog' \
		--run "cd /kselftest/system/scale && KEYS=$2 sh cost.sh"
}

measure 6.12 ''
# This one has NR_CPUS=8192, and preempts.
[ -n "${QUICK:-}" ] || measure 7.3 8192.
