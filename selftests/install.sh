#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# install.sh BUILD TOOL
#
# Lays out BUILD/kselftest as the kernel's run_kselftest.sh expects it, with the
# modules of BUILD and the command TOOL.  A directory of selftests/ that has a
# "settings" file is a collection.  Its executable scripts and its *_test.c are
# the tests; any other C file is a helper, compiled beside them.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../tools/scripts/lib.sh"

build=$1
tool=$2
out=$build/kselftest
kselftest=$("$TOP/tools/scripts/kernel.sh" --source)/tools/testing/selftests

install_collection()
{
	local collection=$1 file name program

	mkdir -p "$out/$collection" "$build/programs/$collection"
	for file in "$TOP/selftests/$collection"/*; do
		name=${file##*/}
		case $name in
		*.c)
			name=${name%.c}
			program=$build/programs/$collection/$name
			[ "$program" -nt "$file" ] ||
				"${CROSS}gcc" -O2 -Wall -Werror -D_GNU_SOURCE -pthread -s \
					-I"$kselftest" -o "$program" "$file"
			cp "$program" "$out/$collection/"
			[[ $name != *_test ]] || echo "$collection:$name"
			;;
		*)
			[ -f "$file" ] || continue
			cp "$file" "$out/$collection/"
			[ ! -x "$file" ] || echo "$collection:$name"
			;;
		esac
	done
}

rm -rf "$out"
mkdir -p "$out"/{bin,kselftest,modules}
cp "$kselftest/run_kselftest.sh" "$TOP"/selftests/{all_modules,lib,machine}.sh "$out/"
cp "$kselftest"/kselftest/{runner.sh,ktap_helpers.sh,prefix.pl} "$out/kselftest/"
cp "$tool" "$out/bin/"
for module in $(built_modules "$build"); do
	"${CROSS}objcopy" --strip-debug "$build/$module" "$out/modules/${module##*/}"
done

find "$TOP/selftests" -name settings -printf '%P\n' | sort | while read -r settings; do
	install_collection "${settings%/*}"
done >"$out/kselftest-list.txt"
"$TOP/selftests/manual/commands.sh" >"$out/lparprof/commands"
say TESTS "$out/run_kselftest.sh"
