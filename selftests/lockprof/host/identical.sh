#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Without CONFIG_LOCKPROF, code with named locks compiles to what it would with plain ones.

# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../../tap.sh"
# shellcheck source=selftests/lockprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

LOAD=$TOP/selftests/kmod/lock

# contents KERNEL y|n FILE [FLAG...]: every byte and relocation that would be loaded.
contents()
{
	local dir=$PWD/build

	rm -rf "$dir"
	mkdir -p "$dir/lparprof"
	if [ "$2" = y ]; then
		echo '#define CONFIG_LOCKPROF 1'
	fi >"$dir/lparprof/config.h"
	cp "$3" "$dir/same.c"
	echo 'obj-m := same.o' >"$dir/Kbuild"
	kbuild "$("$TOP/tools/scripts/kernel.sh" "$1")" "$dir" \
		"KCFLAGS=-Werror -g0 -I$dir -I$TOP/include -I$LOAD -I$LOAD/.. ${*:4}" same.o
	"${CROSS}objdump" -h -s -r "$dir/same.o"
}

# expect_same KERNEL FILE PLAIN_FILE [FLAG...]
expect_same()
{
	contents "$1" n "$3" >plain.dump
	contents "$1" n "$2" "${@:4}" >ours.dump
	grep -q _raw_spin_lock plain.dump || fail "$3 takes no lock"
	diff plain.dump ours.dump
}

test_every_call()
{
	sed s/named_forms/plain_forms/ "$LOAD/named.c" >named.c
	expect_same 6.12 named.c "$LOAD/plain.c"
}

test_the_example_with_its_objects()
{
	block example.c >named.c
	sed -E 's|<lockprof.h>|<linux/mutex.h>|
		s/.*lockprof_(register_|unregister_)?struct.*//
		s/named_spinlock_init_in\(([^,]*),.*/spin_lock_init(\1);/
		s/DEFINE_NAMED_/DEFINE_/
		s/named_//' named.c >plain.c
	expect_same 6.1 named.c plain.c
	contents 6.1 y named.c >on.dump
	! cmp -s plain.dump on.dump || fail "the comparison cannot tell them apart"
	expect_same 6.1 plain.c plain.c -include lockprof_auto.h
}

run_tests
