#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# lockprof beside its peers: a lock that is free, and one that is waited for.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../../tools/scripts/lib.sh"

# measure PARTS [OPTION of boot.sh]...
measure()
{
	"$TOP/selftests/qemu/boot.sh" --icount "${@:2}" \
		--run "cd /kselftest/lockprof && UNIT=instructions KEYS=${KEYS:-} sh cost.sh $1"
}

# QEMU makes reading a special register look cheap, so count those in the code.
count_register_reads()
{
	local function object=$CACHE/build/guest-6.12/lockprof/hooks.o

	for function in lockprof_spin_lock lockprof_release_spinning; do
		"${CROSS}objdump" --disassemble=$function "$object"
	done | awk '/\tmf(tb|spr|purr)/ { n++ }
		END { print "lock.spr_reads", n + 0, "reads for a named spinlock" }'
}

if [ -n "${QUICK:-}" ]; then
	measure ours,contended,holds
else
	measure ours,contended,holds,perf,bpftrace,owners --with perf --with bpftrace --memory 2G
	# There the tracepoints cover spinlocks, so perf sees them too.
	KEYS=6.1. measure contended,perf --kernel 6.1 --with perf --memory 2G
	KEYS=7.2. measure contended --kernel 7.2
	measure lock_stat --kernel peer
fi
count_register_reads
