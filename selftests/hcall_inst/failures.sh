#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# When the kernel or the hypervisor says no.

# shellcheck source=selftests/hcall_inst/common.sh
. ./common.sh

# The kinds of "refuse".
READ=0 ENTER=1 REMOVE=3

# start_refusing KIND COUNT: sets BOLTED.
start_refusing()
{
	! is_radix || skip "the radix MMU has no hash table"
	in_guest || skip "reads the whole hash table"
	BOLTED=$(bolted)
	order refuse "$@"
}

# An entry that is evicted before it is found, a group with no free slot, and a busy slot.
test_bolting_gets_over_a_busy_hash_table()
{
	start
	start_refusing $READ 0
	control enable 0
	for refusal in "$READ 40" "$ENTER 7" "$REMOVE 3"; do
		order refuse "$refusal"
		control enable 1
		expect_eq "bolted after $refusal" "$(bolted)" "$BOLTED"
		order relent
		expect_eq "refusals left of $refusal" "$(result)" 0
		order call $NULL 10
		control enable 0
	done
	expect_eq calls "$(figure $NULL calls)" 30
}

test_a_busy_hypervisor_leaves_nothing_bolted()
{
	start enable=0
	start_refusing $READ 0
	for refusal in "$READ 40" "$REMOVE 3"; do
		control enable 1
		order refuse "$refusal"
		control enable 0
		order relent
		expect_eq "refusals left of $refusal" "$(result)" 0
		expect_eq "bolted after $refusal" "$(bolted)" "$BOLTED"
	done
}

test_an_entry_for_another_page_is_not_bolted()
{
	start
	rmmod hcall_inst
	start_refusing $READ 0
	load hcall_inst enable=0
	order strict 2
	expect_refused 'hcall_inst: cannot bolt' control enable 1
	rmmod hcall_inst
	expect_eq bolted "$(bolted)" "$BOLTED"
}

test_probes_that_cannot_be_bolted_are_not_attached()
{
	start enable=0
	start_refusing $ENTER 1000000
	expect_refused 'hcall_inst: cannot bolt' control enable 1
	order call $NULL 10
	expect_eq state "$(fact enabled) $(figure $NULL calls)" "0 "
	expect_eq bolted "$(bolted)" "$BOLTED"
	rmmod hcall_inst
	BOLTED=$(bolted)
	expect_refused 'hcall_inst: cannot bolt' load hcall_inst
	[ ! -e "$KSELFTEST/modules/perfmon.ko" ] ||
		expect_refused 'perfmon: cannot bolt' load perfmon
	expect_eq bolted "$(bolted)" "$BOLTED"
	order relent
	load hcall_inst
	order call $NULL 10
	expect_eq afterwards "$(figure $NULL calls)" 10
}

run_tests
