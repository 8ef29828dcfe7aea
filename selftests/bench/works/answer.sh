#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The answer to "top hcalls with latency" after a million calls, beside perf.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../../tools/scripts/lib.sh"

"$TOP/selftests/qemu/boot.sh" --icount --with perf --memory 3G --timeout 2400 \
	--run "cd /kselftest/lparprof && UNIT=instructions sh answer.sh"
