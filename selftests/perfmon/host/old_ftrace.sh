#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A kernel that preempts, and whose ftrace restores r13, gets no probe.  Debian has
# none left, so this puts that instruction back into a copy of 7.3.

# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../../tap.sh"

# shellcheck source=selftests/qemu/scripted.sh
. "$TOP/selftests/qemu/scripted.sh"

# r2 is loaded twice after ftrace_regs_call, so its first load can become "ld r13,152(r1)".
restore_r13()
{
	local code base offset at

	code=$("${CROSS}objdump" -F --disassemble=ftrace_regs_caller "$1")
	read -r base offset < <(sed -n 's/^c\(.*\) <ftrace_regs_call> .* \(0x.*\)):$/\1 \2/p' \
		<<<"$code")
	at=$(sed -n 's/^c\([0-9a-f]*\):.*ld  *r2,64(r1)$/\1/p' <<<"$code")
	printf '\x98\x00\xa1\xe9' |
		dd "of=$1" bs=1 seek=$((offset + 0x$at - 0x$base)) conv=notrunc status=none
}

test_functions_are_refused_and_the_rest_works()
{
	local kernel

	kernel=$("$TOP/tools/scripts/kernel.sh" 7.3)
	cp "$kernel/vmlinux" .
	restore_r13 vmlinux
	scripted_guest "$kernel" -M pseries,x-vof=on -kernel vmlinux <<-'EOF'
	insmod /kselftest/modules/perfmon.ko events=cpu-clock functions=vfs_read
	echo "with a function: status $?"
	insmod /kselftest/modules/perfmon.ko events=cpu-clock
	busybox cat /debug/perfmon/info
	EOF
	expect_match insmod "$(cat console)" 'with a function: status 1'
	expect_match log "$(cat console)" '"vfs_read": .* under preemption'
	expect_match info "$(cat console)" 'source.functions .*preemption'
}

run_tests
