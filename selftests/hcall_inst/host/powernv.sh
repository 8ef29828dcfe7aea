#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# On bare metal, here QEMU's powernv machine, loading fails with one line.

# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../../tap.sh"

# shellcheck source=selftests/qemu/scripted.sh
. "$TOP/selftests/qemu/scripted.sh"

test_outside_an_lpar_loading_is_refused()
{
	local kernel module

	kernel=$("$TOP/tools/scripts/kernel.sh" 6.12)
	scripted_guest "$kernel" -M powernv9 -kernel "$kernel/vmlinux" <<-'EOF'
	for module in hcall_inst lockprof; do
		insmod /kselftest/modules/$module.ko
		echo "insmod $module: status $?"
	done
	EOF
	for module in hcall_inst lockprof; do
		expect_match insmod "$(cat console)" "insmod $module: status 1"
		expect_eq lines "$(grep -ac "] $module: this machine is not an LPAR" console)" 1
	done
}

run_tests
