#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# kexec and kdump while all three modules count.  Each test needs a guest of its own,
# booted with --kexec: the new kernel runs the test again, and only then it passes.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

# What runs on the way to the next kernel, some of it with the MMU off or without per-CPU data.
LAST_FUNCTIONS="memcpy memset copy_page kexec_copy_flush default_machine_kexec machine_kexec
	mmu_cleanup_all pseries_hpte_clear_all radix__mmu_cleanup_all setup_paca crash_save_cpu
	crash_ipi_callback pseries_kexec_cpu_down rtas_call vprintk_emit _raw_spin_lock"

# Ask for a probe on each of them.  perfmon may refuse it, but must not lose the next kernel.
probe_last_functions()
{
	for name in $LAST_FUNCTIONS; do
		set_param perfmon functions "$(param perfmon functions),$name" 2>/dev/null || true
	done
	expect_match functions "$(param perfmon functions)" default_machine_kexec.*_raw_spin_lock
}

# prepare -l|-p: load the next kernel, unless this is it.
prepare()
{
	in_guest || skip "replaces the kernel"
	! grep -qw lparprof.second /proc/cmdline || return 1
	load_all
	expect_exact "in the first kernel"
	kexec "$1" /boot/vmlinux --initrd=/boot/initrd \
		--append="$(sed 's/crashkernel=[^ ]*//g' /proc/cmdline) lparprof.second $2" ||
		fail "kexec cannot load the kernel"
	probe_last_functions
}

prepare_for_crash()
{
	prepare -p "maxcpus=1 irqpoll reset_devices"
}

expect_dump()
{
	expect_eq "the dump" "$(dd if=/proc/vmcore bs=1 skip=1 count=3 status=none)" ELF
}

test_kexec()
{
	if prepare -l; then
		start_storm
		kexec -e
		fail "still in the first kernel"
	fi
	load_all
	expect_exact "in the second kernel"
}

test_crash()
{
	if prepare_for_crash; then
		start_storm
		echo c >/proc/sysrq-trigger
		fail "no crash"
	fi
	expect_dump
}

# As the HMC asks for a dump.  A module that has been idle may have lost its hash entries.
test_crash_by_system_reset()
{
	if prepare_for_crash; then
		echo evict "$(symbol_argument hcall_inst hcall_crash_init)" >/proc/hcall_load
		host monitor nmi
		sleep 60
		fail "no crash"
	fi
	expect_dump
}

test_crash_while_enabling()
{
	if prepare_for_crash; then
		set_param hcall_inst enable 0
		load misbehave how=ambush
		set_param hcall_inst enable 1
		fail "no crash"
	fi
	expect_dump
}

# The crash handler then switches the jump label off in the usual way.
test_crash_without_page_copy()
{
	if prepare_for_crash; then
		echo refuse 2 1000 >/proc/hcall_load
		echo c >/proc/sysrq-trigger
		fail "no crash"
	fi
	expect_dump
}

run_tests
