#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The whole recommended set-up on real work, beside sar and perf.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../../tools/scripts/lib.sh"

# measure CPU WORK...
measure()
{
	"$TOP/selftests/qemu/boot.sh" --icount --cpu "$1" --with perf --with sadc --memory 2G \
		--run "cd /kselftest/lparprof && UNIT=instructions sh setup_cost.sh ${*:2}"
}

measure power9 disk ping
measure power8 exec
