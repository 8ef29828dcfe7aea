#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# On bare metal, here QEMU's powernv machine, loading fails with one line.

# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../../tap.sh"

# shellcheck source=selftests/qemu/image.sh
. "$TOP/selftests/qemu/image.sh"

test_outside_an_lpar_loading_is_refused()
{
	local kernel

	kernel=$("$TOP/tools/scripts/kernel.sh" 6.12)
	script_initrd "$kernel" <<-'EOF'
	#!/usr/bin/dash
	insmod /kselftest/modules/hcall_inst.ko
	echo "insmod: status $?"
	busybox reboot -f
	EOF
	timeout 400 qemu-system-ppc64 -M powernv9 -m 2G -nographic -no-reboot -kernel \
		"$kernel/vmlinux" -initrd initrd -append 'quiet cryptomgr.notests panic=-1' \
		</dev/null >console
	expect_match insmod "$(cat console)" 'insmod: status 1'
	expect_eq lines "$(grep -ac '\] hcall_inst: this machine is not an LPAR' console)" 1
	! grep -aE 'WARNING:|BUG:|Oops|panic -' console || fail "the kernel complained"
}

run_tests
