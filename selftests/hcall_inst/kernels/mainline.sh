#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# For a kernel with CONFIG_HCALL_STATS, whose own counts must agree with ours.

# shellcheck source=selftests/hcall_inst/common.sh
. ../common.sh

theirs()
{
	for cpu in $(online_cpus); do
		sed "s/^/$cpu /" "$DEBUGFS/hcall_inst/cpu$cpu"
	done >"$WORK/$1"
}

# grew FROM TO CPU OPCODE: the calls that they counted in between.
grew()
{
	awk -v cpu="$3" -v opcode="$4" '$1 == cpu && $2 == opcode { n += NR == FNR ? -$3 : $3 }
		END { print n + 0 }' "$WORK/$1" "$WORK/$2"
}

test_the_kernels_own_counts_agree()
{
	[ -d "$DEBUGFS/hcall_inst" ] || skip "this kernel has no CONFIG_HCALL_STATS"
	start enable=0
	theirs outer_start
	control enable 1
	theirs inner_start
	order_everywhere call $NULL 4321
	order rtas 10
	memory_work 20
	theirs inner_end
	control enable 0
	theirs outer_end

	for cpu in $(online_cpus); do
		expect_eq "the known load" "$(grew outer_start outer_end "$cpu" $NULL)" 4321
		for opcode in $(cells hcall_prof/percpu opcode "cpu=$cpu"); do
			expect_between "CPU $cpu, opcode $opcode" \
				"$(cells hcall_prof/percpu calls "cpu=$cpu" "opcode=$opcode")" \
				"$(grew inner_start inner_end "$cpu" "$opcode")" \
				"$(grew outer_start outer_end "$cpu" "$opcode")"
		done
	done
	expect_eq ours "$(cells hcall_prof/percpu calls opcode=$NULL | sort -u)" 4321
}

run_tests
