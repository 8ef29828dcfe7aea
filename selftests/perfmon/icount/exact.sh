#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Exact figures, for a guest with one CPU under -icount.

# shellcheck source=selftests/lib.sh
. ../../lib.sh
# shellcheck source=selftests/perfmon/common.sh
. ../common.sh

# The long loops are long enough that the timer interrupts in them add well under 1%.
test_known_loop_as_a_count()
{
	start_user enable=1
	must add_all instructions,PM_RUN_INST_CMPL
	must start
	expect_near "local reads" "$(ask count 10000000)" 10000000
	set_param perfmon reset 1
	set_param perfmon_load run "loop 3 100000000"
	must stop
	expect_near table "$(count instructions)" 300000000
	expect_between "two counters apart" $(($(count instructions) - $(count PM_RUN_INST_CMPL))) \
		-200 200
}

test_known_loop_as_a_region()
{
	start_user
	must add instructions
	must start
	must nest 10000000
	expect_near inner "$(region inner count)" 10000000
	expect_near outer "$(region outer count)" 20000000
	set_param perfmon reset 1
	must nest 1000
	# Calling the loop takes 17, and the stub that leads to perfmon 9.
	expect_near "a short one, less the overhead" \
		$(($(region inner count) - $(region inner overhead) - 26)) 1000
}

test_known_loop_as_a_function()
{
	need_kprobes
	start events=instructions functions=perfmon_load_loop,perfmon_load_recurse
	work loop 10 1000000
	expect_near loop "$(region perfmon_load_loop count)" \
		$(($(region perfmon_load_loop calls) * 1000000))
	set_param perfmon reset 1
	work loop 1 2000
	expect_near "a short one, less the overhead" \
		$(($(region perfmon_load_loop count) - $(region perfmon_load_loop overhead))) 2000

	# Each level includes those below it, and their probes.
	work recurse 1 3
	expect_eq calls "$(region perfmon_load_recurse calls)" 3
	expect_between recursion "$(region perfmon_load_recurse count)" 600000 630000
}

# turns/ has more on this.
test_known_loop_as_a_scaled_count()
{
	start
	table -e "$(instruction_events 8)" --follow command -- sh -c "$(loops 300 1000000)"
	expect_between "the share of one" "$(thousandths counted_share event=i8)" 300 700
	for count in $(shown count); do
		expect_between estimate "$count" 295000000 312000000
	done
}

test_every_kind_of_name_counts()
{
	start
	for event in INSTRUCTIONS:ukh pm_run_inst_cmpl PM_Inst_Cmpl r500FA r50000:mask=0xfa \
		instructions:mask=0; do
		set_param perfmon events $event
		work loop 1 1000000
		expect_ge $event "$(count $event)" 1000000
	done
	set_param perfmon events 'cycles l1-DCACHE-load-misses faults,cs:cpu=0,0-0'
	memory_work 2
	expect_ge cycles "$(count cycles)" 100000
	expect_ge faults "$(count faults)" 2
	expect_ge switches "$(count cs:cpu=0,0-0)" 1
}

test_samples_match_the_period()
{
	start events=cpu-clock:period=1000000
	work loop 1 200000000
	expect_between samples "$(sum perfmon/samples samples symbol~perfmon_load_loop)" 198 203
}

test_idle_is_called_idle()
{
	start
	table -e cpu-clock --sample -- sh -c "sleep 0.6; $(loops 1 200000000)"
	expect_eq "the first two rows" "$(shown symbol | cut -d' ' -f1,2)" \
		"(idle) perfmon_load:perfmon_load_loop"
	expect_between "its share" "$(thousandths share 'symbol=(idle)')" 680 770
	expect_eq "the hcall that cedes" "$(shown symbol symbol~plpar_hcall)" ""
	table -e cpu-clock --by stack -- sleep 0.3
	expect_eq "the first stack" "$(shown stack | cut -d' ' -f1)" "(idle)"
}

test_more_addresses_than_a_table_holds()
{
	start events=cpu-clock:period=100003
	work wide 300 100
	expect_ge samples "$(sum perfmon/samples samples symbol~perfmon_load_wide)" 1200
	expect_eq unnamed "$(info perfmon lost.samples_unnamed)" 0

	# One long call, so the work item that empties the table does not get the CPU.
	set_param perfmon reset 1
	work wide 1 25000
	set_param perfmon enable 0
	expect_ge unnamed "$(info perfmon lost.samples_unnamed)" 1
	expect_eq other "$(sum perfmon/samples samples 'symbol=(other)')" \
		"$(info perfmon lost.samples_unnamed)"
	expect_eq total "$(sum perfmon/samples samples)" "$(sum perfmon/counters samples)"
}

# Naming a full table takes longer than a period, so a reset in two steps would show.
test_a_reset_between_samples()
{
	start events=cpu-clock:period=100003
	for round in 1 2 3 4 5 6 7 8; do
		set_param perfmon enable 1
		work wide $((round * 5)) 100
		set_param perfmon reset 1
		set_param perfmon enable 0
		expect_eq "total in round $round" "$(sum perfmon/samples samples)" \
			"$(sum perfmon/counters samples)"
	done
}

run_tests
