#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# For a kernel without tracepoints.

# shellcheck source=selftests/hcall_inst/common.sh
. ../common.sh

test_without_tracepoints_loading_is_refused()
{
	[ ! -e /sys/kernel/tracing/events ] || skip "this kernel has tracepoints"
	expect_refused 'hcall_inst: this kernel has no hcall tracepoints' load hcall_inst
	[ ! -e "$DEBUGFS/hcall_prof" ] || fail "left hcall_prof/ behind"
}

run_tests
