#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# For the hash MMU with percpu_alloc=page.

# shellcheck source=selftests/hcall_inst/common.sh
. ../common.sh

test_with_percpu_data_that_can_fault_loading_is_refused()
{
	! is_radix || skip "nothing faults on the radix MMU"
	grep -q percpu_alloc=page /proc/cmdline || skip "this kernel bolts its per-CPU data"
	expect_refused 'hcall_inst: per-CPU data can fault' load hcall_inst
	[ ! -e "$DEBUGFS/hcall_prof" ] || fail "left hcall_prof/ behind"
}

run_tests
