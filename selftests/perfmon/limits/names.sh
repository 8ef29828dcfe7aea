#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Profiles with more names than they can hold.  This is slow, and alike on every kernel.

# shellcheck source=selftests/lib.sh
. ../../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ../common.sh

SAMPLES=$DEBUGFS/perfmon/samples

test_samples_past_the_limit_of_names_go_to_other()
{
	start events=faults:u:period=1
	../many_names $(($(info perfmon limit.symbols) + 500))
	expect_all_samples_listed
	expect_eq names "$(grep -c ' (user) ' "$SAMPLES")" "$(info perfmon limit.symbols)"
	expect_ge lost "$(info perfmon lost.samples_unnamed)" 500
}

# Reading info names the samples, so that no CPU's table of addresses fills.
sample_symbols()
{
	load "$1"
	for first in $(seq 0 125 4875); do
		set_param "$1" run "$first"
		read -r _ <"$DEBUGFS/perfmon/info"
	done
}

test_unloaded_modules_do_not_use_up_the_names()
{
	start events=faults:k:period=1
	sample_symbols perfmon_symbols
	rmmod perfmon_symbols
	sample_symbols perfmon_more_symbols
	expect_eq "samples in each" "$(grep -c ' perfmon_symbols:perfmon_symbol_' "$SAMPLES") $(
		grep -c ' perfmon_more_symbols:perfmon_symbol_' "$SAMPLES")" "5000 5000"
	rmmod perfmon_more_symbols
	expect_eq "rows that were given up" \
		"$(grep ' (unloaded) ' "$SAMPLES" | cut -d ' ' -f 4)" \
		$((10000 - $(info perfmon limit.symbols)))
	expect_eq unnamed "$(info perfmon lost.samples_unnamed)" 0
	expect_all_samples_listed
}

run_tests
