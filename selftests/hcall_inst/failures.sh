#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# When the kernel or the hypervisor says no.

# shellcheck source=selftests/hcall_inst/common.sh
. ./common.sh

# The kinds of "refuse".
READ=0 ENTER=1

test_without_cpu_hotplug_loading_is_refused()
{
	fail_call __cpuhp_setup_state -28
	for nth in 1 2; do
		set_param fail_call nth $nth
		expect_refused 'hcall_inst: cannot .*: -(ENOSPC|28)' load hcall_inst
		[ ! -e "$DEBUGFS/hcall_prof" ] || fail "left hcall_prof/ behind"
		! grep hcall_inst $CPU_DIR/hotplug/states || fail "left a hotplug state behind"
	done
	load hcall_inst
}

test_callers_that_cannot_be_named_are_an_error()
{
	start detail=2
	order callers $NULL 1 0
	fail_call "$(kernel_function __kmalloc __kmalloc_noprof)" 0 1
	! cat "$DEBUGFS/hcall_prof/callers" 2>"$WORK/error" || fail "the table was shown"
	expect_match error "$(cat "$WORK/error")" 'Cannot allocate memory'
	expect_eq later "$(cells hcall_prof/callers calls 'caller~^hcall_load:first_caller')" 1
}

bolted()
{
	order bolted
	result
}

# start_refusing KIND COUNT: sets BOLTED.
start_refusing()
{
	! is_radix || skip "the radix MMU has no hash table"
	in_guest || skip "reads the whole hash table"
	order refuse "$@"
	BOLTED=$(bolted)
}

# An entry that is evicted before it is found, and a group with no free slot.
test_bolting_gets_over_a_busy_hash_table()
{
	start enable=0
	for refusal in "$READ 40" "$ENTER 7"; do
		start_refusing "$refusal"
		control enable 1
		expect_eq "bolted after $refusal" "$(bolted)" $((BOLTED + 1))
		order relent
		expect_eq "refusals left of $refusal" "$(result)" 0
		order call $NULL 10
		control enable 0
	done
	expect_eq calls "$(figure $NULL calls)" 20
}

test_probes_that_cannot_be_bolted_are_not_attached()
{
	start enable=0
	start_refusing $ENTER 1000000
	expect_refused 'hcall_inst: cannot bolt' control enable 1
	order call $NULL 10
	expect_eq state "$(fact enabled) $(figure $NULL calls)" "0 "
	rmmod hcall_inst
	expect_refused 'hcall_inst: cannot bolt' load hcall_inst
	[ ! -e "$KSELFTEST/modules/perfmon.ko" ] ||
		expect_refused 'perfmon: cannot bolt' load perfmon
	expect_eq bolted "$(bolted)" "$BOLTED"
	order relent
	load hcall_inst
	order call $NULL 10
	expect_eq afterwards "$(figure $NULL calls)" 10
}

test_without_both_rtas_kprobes_there_is_neither()
{
	! has_tracepoint rtas_input || skip "this kernel has RTAS tracepoints"
	fail_call register_kretprobe -22 2
	load hcall_inst
	expect_match source "$(fact source.rtas)" kprobe
	! grep rtas "$DEBUGFS/kprobes/list" || fail "a kprobe was left"
	expect_eq hcalls "$(fact source.hcall)" ok
}

run_tests
