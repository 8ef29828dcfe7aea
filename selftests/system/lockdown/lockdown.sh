#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Under secure boot's lockdown.  It cannot be lifted, so this needs a guest of its own.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

test_everything_works_in_lockdown()
{
	in_guest || skip "locks the kernel down until it reboots"
	mount -t securityfs none /sys/kernel/security
	# Our modules are not signed here, so they go in first.
	load_all
	for level in integrity confidentiality; do
		echo $level >/sys/kernel/security/lockdown
		! cat /sys/kernel/debug/powerpc/rfi_flush 2>/dev/null || fail "not locked down"
		for module in $MODULES; do
			set_param "$module" enable 0
			set_param "$module" reset 1
			set_param "$module" enable 1
		done
		expect_exact $level
		for directory in hcall_inst $DIRECTORIES; do
			cat "$DEBUGFS/$directory"/* >/dev/null
		done
		expect_match lparprof "$(lparprof hcalls --by caller)" hcall_load:do_call
	done
}

run_tests
