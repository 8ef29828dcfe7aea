#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# More names and probes than perfmon can hold.  This is slow, and alike on every kernel.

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

# With so many calls each function takes 32 MiB, so these five would take 160 of 1,024.
test_probes_take_an_eighth_of_the_memory_at_most()
{
	need_kprobes
	expect_le "KiB of memory" "$(awk '/^MemTotal/ { print $2 }' /proc/meminfo)" 1048576
	start events=instructions functions=perfmon_load_loop
	set_param perfmon function_calls 65536
	expect_refused 'over an eighth of the memory' set_param perfmon functions \
		'perfmon_load_loop perfmon_load_masked vfs_read vfs_write vfs_statfs'
	expect_eq functions "$(param perfmon functions)" perfmon_load_loop
}

run_tests
