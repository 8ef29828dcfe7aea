#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# oldest.sh [KERNEL]
#
# lib/compat on the oldest stock kernel, and the installed headers there without it.

# shellcheck source=selftests/compat/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/qemu/image.sh
. "$TOP/selftests/qemu/image.sh"

kernel_name=${1:-5.10}
kernel=$("$TOP/tools/scripts/kernel.sh" "$kernel_name")

test_bolting_is_compiled_in()
{
	compile "$kernel"
	expect_match imports "$("${CROSS}nm" -u build/hcall_inst/lib/bolt.o)" htab_hash_mask
}

# The headers lose the type by which we know that a kernel is recent enough.
test_older_kernel_gets_one_line()
{
	printf '%s\n' '#include "lib/compat/headers.h"' '#include <linux/trace_events.h>' \
		'#define seqcount_latch_t no_such_type' >older.h
	! compile "$kernel" "ccflags-y=-include $PWD/older.h" 2>errors || fail 'it was built'
	expect_eq message "$(grep -vE '^make(\[[0-9]+\])?: \*\*\*' errors)" \
		"Linux $(cat "$kernel/release") is too old for lparprof, which needs at least $(
		)Linux 5.10, RHEL 8.6, SLES 15 SP4 or Ubuntu 22.04"
}

test_compiler_trouble_is_shown_as_it_is()
{
	expect_failure 2 'error: .*-fno-such-option' compile "$kernel" KCFLAGS=-fno-such-option
}

# The flags that keep calls and tables out of bolted code are chosen in this way.
test_cc_option_still_accepts_flags()
{
	compile "$kernel" "ccflags-y=\$(call cc-option,-DACCEPTED)"
	grep -q -- -DACCEPTED build/hcall_inst/lib/.bolt.o.cmd
}

# outside DIR FLAGS [SOURCE]: somebody else's module, compiled as this kernel compiles its own.
outside()
{
	mkdir "$1"
	cp "${3:-$TOP/selftests/packaging/outside.c}" "$1/outside.c"
	echo 'obj-m := outside.o' >"$1/Kbuild"
	env -u MAKEFLAGS make -s -C "$kernel/build" "M=$PWD/$1" ARCH=powerpc \
		"CROSS_COMPILE=$CROSS" "KBUILD_EXTRA_SYMBOLS=$product/Module.symvers" \
		"KCFLAGS=-Werror -I$TOP/include $2" modules
}

test_outside_module_needs_only_the_installed_headers()
{
	local product

	product=$(dirname "$(product_image "$kernel")")
	outside off "-I$TOP/selftests/kmod/perfmon/unconfigured -include lockprof_auto.h"
	outside rebuilt "-I$product/generated -include lockprof_auto.h"
	outside named "-I$product/generated"
	sed -n '/^## An example/,/^```$/p' "$TOP/docs/perfmon.md" | sed '1,/^```c/d; $d' >example.c
	diff example.c "$TOP/selftests/kmod/perfmon/example.c"
	outside manual "-I$product/generated" example.c
	"$TOP/selftests/qemu/boot.sh" --kernel "$kernel_name" --file named/outside.ko --run \
		'modprobe -a lockprof perfmon && insmod /files/outside.ko &&
		 cd /sys/kernel/debug && cat lockprof/locks perfmon/counters' >tables
	expect_match locks "$(cat tables)" '^outside_lock( \S+){4} 1234 '
	expect_match counters "$(cat tables)" '^outside cpu-clock \S+ [1-9]'
}

run_tests
