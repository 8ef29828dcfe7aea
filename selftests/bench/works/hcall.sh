#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The cost of one null hcall, with us and with each peer.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../../tools/scripts/lib.sh"

# measure PART [OPTION of boot.sh]...
measure()
{
	"$TOP/selftests/qemu/boot.sh" --icount "${@:2}" \
		--run "cd /kselftest/hcall_inst && UNIT=instructions sh cost.sh $1"
}

measure ours
[ -z "${QUICK:-}" ] || exit 0
measure exactness,peers --with perf --with bpftrace --memory 2G
measure mainline --kernel peer
