#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# More processes and names than the tables have rows.  Under --icount, minutes of sleep are free.

# shellcheck source=selftests/hcall_inst/who/common.sh
. ./common.sh

# Every row of the earlier reading is still there, and none has less.
expect_subtractable()
{
	awk 'FNR == 1 { next } NR == FNR { was[$1, $2, $3] = $4; next }
		$4 >= was[$1, $2, $3] { delete was[$1, $2, $3] }
		END { for (row in was) exit 1 }' "$1" "$2" || fail "a row of $1 shrank or went"
}

test_a_hundred_thousand_processes_leave_all_exact()
{
	use_cgroups
	start detail=2
	in_cgroup first ../spawn 20000 "call $NULL 1"
	cat "$DEBUGFS/hcall_prof/tasks" >"$WORK/before"
	in_cgroup second ../spawn 80000 "call $NULL 1"
	late=$(sh -c "echo \$\$; echo call $NULL 1 >/proc/hcall_load")
	cat "$DEBUGFS/hcall_prof/tasks" >"$WORK/after"

	expect_eq comm "$(ask comm,calls hcalls -c $NULL --by comm)" 'sh,1 spawn,100000'
	expect_eq cgroup "$(ask cgroup,calls hcalls -c $NULL --by cgroup)" \
		'/,1 /first,20000 /second,80000'
	expect_eq 'a new name' "$(cells "$WORK/after" calls opcode=$NULL "pid=$late" comm=sh)" 1
	../spawn 1 "call $NULL 500"
	# Its pid may have been that of an earlier one.
	expect_match 'a busy one' "$(cells hcall_prof/tasks pid opcode=$NULL 'calls~^50[0-4]$')" \
		'^[0-9]+$'
	expect_le rows "$(wc -l <"$WORK/after")" $(($(fact limit.tasks) / 3))
	expect_subtractable "$WORK/before" "$WORK/after"
	expect_eq generation "$(fact attribution_generation)" 0
	expect_sums services paths places
	expect_eq tasks "$(sum hcall_prof/tasks calls)" "$(sum hcall_prof/calls calls)"
}

test_a_burst_of_names_is_coarse_and_adds_up()
{
	start detail=3
	../rename 3000 0 "call $NULL 1"
	other=$(sum hcall_prof/services calls id=$NULL 'comm=(other)')
	expect_between '(other)' "$other" 1 2700
	expect_ge lost "$(fact lost.services)" "$other"
	order call $NULL 12345
	expect_eq afterwards \
		"$(sum hcall_prof/stacks calls id=$NULL calls=12345 'stack~do_call')" 12345
	expect_sums services paths places stacks stack_places
}

test_stacks_leave_room_for_the_names_of_tasks()
{
	start detail=3
	# Each takes 4 KiB.
	order maze $NULL $(($(fact limit.labels) / 4096 + 1000))
	expect_ge unnamed "$(sum hcall_prof/stacks calls id=$NULL 'stack=(other)')" 500
	../rename 200 10000 "call $NULL 1"
	expect_eq names "$(sum hcall_prof/services calls id=$NULL 'comm~^n[0-9]+$')" 200
	expect_sums services stacks
}

test_a_table_that_is_full_of_the_past_starts_afresh()
{
	start detail=2
	limit=$(fact limit.services)
	../rename $((limit + 100)) 100 "call $NULL 1"
	expect_ge full "$(fact lost.services)" 100
	expect_eq 'they add up' "$(sum hcall_prof/services calls id=$NULL)" $((limit + 100))
	sleep 240
	expect_eq 'too soon' "$(fact services_generation)" 0
	sleep 80
	expect_eq generations "$(fact services_generation) $(fact attribution_generation)" '1 1'
	expect_eq 'one with room' "$(fact places_generation)" 0
	order call $NULL 7
	expect_eq rows "$(ask calls hcalls -c $NULL --by comm)" 7
	expect_match note "$(cat "$WORK/notes")" 'figures by comm cover the'
}

run_tests
