#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The cost of one counter read and of one probed function, beside the peers'.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../../tools/scripts/lib.sh"

cost='UNIT=instructions sh /kselftest/perfmon/cost.sh ours'
if [ -n "${QUICK:-}" ]; then
	exec "$TOP/selftests/qemu/boot.sh" --icount --run "$cost"
fi
"$TOP/selftests/qemu/boot.sh" --icount --with bpftrace --memory 2G --run "$cost peers"
# On a kernel that preempts, the probes are traps.
"$TOP/selftests/qemu/boot.sh" --icount --kernel 7.2 --run "$cost" |
	sed -n 's/^function/trapping.&/p'
