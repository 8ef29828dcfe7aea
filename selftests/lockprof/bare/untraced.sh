#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# A kernel with neither tracepoints nor kprobes.

LIB_DIR=../..
# shellcheck source=selftests/lockprof/common.sh
. ../common.sh

test_only_kernel_is_lost()
{
	expect_refused 'kernel: .* no contention tracepoints' load lockprof kernel=1
	start enable=1
	expect_refused 'kernel: .* no contention tracepoints' set_param lockprof kernel 1
	expect_eq parameter "$(param lockprof kernel)" 0
	expect_match info "$(info lockprof source.contention)" tracepoints
	run block named.mutex_lock named.mutex_lock 2
	expect_eq named "$(sum $LOCKS locks) $(sum $LOCKS blocks)" "4 2"
}

run_tests
