#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The proof that the probes are self-contained, and the lists of names.

# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../../tap.sh"

# probe_object BODY: compile a probe that does this.
probe_object()
{
	cross_toolchain
	"${CROSS}gcc" -O2 -c -o probe.o -x c - <<-EOF
	extern long global(void), variable;
	__attribute__((noinline)) static long local(long *p) { return *p; }
	__attribute__((section(".hcall_probe.text"))) long probe(long *p) { $1; }
	EOF
}

prove()
{
	sh "$TOP/hcall_inst/self-contained.sh" "${CROSS}objdump" probe.o
}

test_the_proof_accepts_only_self_contained_code()
{
	probe_object 'return ++*p'
	prove
	for body in 'return variable' 'return global()' 'return local(p) + 1' \
		'return (long)"text"' 'return ((long (*)(void))p)() + 1'; do
		probe_object "$body"
		expect_failure 1 'not self-contained' prove
	done
	"${CROSS}objcopy" -R .hcall_probe.text -R .eh_frame --strip-all probe.o
	expect_failure 1 'not self-contained' prove
}

# The definitions of hvcall.h between two names, as "number name".
defined_between()
{
	sed -n "/define $2\\b/,/define $3\\b/p" "$1/arch/powerpc/include/asm/hvcall.h" |
		sed -En 's/^#define\s+(H_\w+)\s+(-?[0-9][0-9a-fA-FxX]*)\b.*/\2 \1/p'
}

# expect_listed LIST: each "number name" on standard input is there.
expect_listed()
{
	local number name count=0

	sed -En 's/^HCALL(_RC)?\((\S+), "(\w+)".*/\2 \3/p' "$TOP/lib/$1" |
		while read -r number name; do echo "$((number)) $name"; done >ours
	while read -r number name; do
		grep -qx -- "$((number)) $name" ours || fail "$1 lacks $name ($number)"
		count=$((count + 1))
	done
	[ $count -gt 80 ] || fail "only $count definitions found"
}

test_every_opcode_and_return_code_has_its_name()
{
	local source

	source=$("$TOP/tools/scripts/kernel.sh" --source "${NEWEST:-bare}")
	{
		defined_between "$source" H_REMOVE MAX_HCALL_OPCODE
		defined_between "$source" H_RTAS H_SVM_INIT_ABORT | grep -Ei '^0x[ef]... '
	} | expect_listed hcall_list.h
	defined_between "$source" H_SUCCESS H_IS_LONG_BUSY | grep -Ev '_(RANGE|START|END)$' |
		expect_listed hcall_rc_list.h
}

run_tests
