#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# lib/compat on the newest stock kernel.

# shellcheck source=selftests/compat/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$("$TOP/tools/scripts/kernel.sh" 7.2)

# A line with a mistake in it would compile nowhere, and its fallback would be used everywhere.
test_every_feature_is_found()
{
	compile "$kernel"
	diff <(table_rows "$TOP/lib/compat/features" | awk '{ print "#define LP_HAVE_" $1 }') \
		build/generated/features.h
}

test_the_probe_runs_once()
{
	expect_match 'first build' "$(compile "$kernel")" PROBE
	expect_eq 'second build' "$(compile "$kernel" | grep -cE 'PROBE|CC' || true)" 0
}

run_tests
