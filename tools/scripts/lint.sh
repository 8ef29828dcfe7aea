#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# lint.sh style [FILE...]   checkpatch, kernel-doc and shellcheck; all files by default
# lint.sh modules KERNEL    the modules with W=1 and sparse, against that kernel
#
# Prints TAP.  Several of these programs exit with 0 when they object, so any
# output is a failure.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/lib.sh"

number=0 failed=0

# silent NAME COMMAND...
silent()
{
	local output

	if output=$("${@:2}" 2>&1) && [ -z "$output" ]; then
		echo "ok $((++number)) $1"
	else
		echo "# ${output//$'\n'/$'\n'# }"
		echo "not ok $((++number)) $1"
		failed=1
	fi
}

# each REGEX COMMAND...: run it on the files whose names match.
# shellcheck disable=SC2317 # silent runs it
each()
{
	printf '%s\n' "${files[@]}" | { grep -E "$1" || true; } | xargs -r -d '\n' "${@:2}"
}

# A loop macro cannot help naming its variable more than once.
# shellcheck disable=SC2317 # silent runs it
kernel_style()
{
	local file line rest

	{
		each '\.(c|h|S|sh|py)$|(Kbuild|Kconfig|Makefile)$' perl "$1/checkpatch.pl" \
			--no-tree --strict --terse --no-summary --show-types \
			--typedefsfile tools/scripts/typedefs -f 2>&1 || true
	} | while IFS=: read -r file line rest; do
		if [[ $rest != *MACRO_ARG_REUSE* ]] ||
			! sed -n "${line}p" "$file" | grep -q '^#define for_each_'; then
			echo "$file:$line:$rest"
		fi
	done
}

style()
{
	local scripts

	host_packages perl shellcheck
	scripts=$(tools/scripts/kernel.sh --source)/scripts
	files=("$@")
	[ $# -gt 0 ] || mapfile -t files < <(find . -name .git -prune -o -name .cache -prune -o \
		-type f -printf '%P\n' | sort)

	silent checkpatch kernel_style "$scripts"
	silent kernel-doc each '\.[ch]$' perl "$scripts/kernel-doc" -none -Wall
	silent shellcheck each '\.(sh|bash)$|/init$|^\.ci/run$' shellcheck -x -f gcc
}

modules()
{
	local kernel build=$CACHE/build/lint-$1 goals=(modules)

	host_packages sparse
	kernel=$(tools/scripts/kernel.sh "$1")
	# A kernel that is only prepared has no symbols to link against.
	[ -e "$kernel/build/Module.symvers" ] ||
		goals=(hcall_inst/hcall_inst.o lockprof/lockprof.o perfmon/perfmon.o)
	# Only what is compiled is checked.
	rm -rf "$build"
	silent "W=1 and sparse on $1" env -u MAKEFLAGS ARCH=powerpc "CROSS_COMPILE=$CROSS" \
		SELFTESTS=y tools/scripts/modules.sh "$kernel/build" "$build" \
		-s "-j$(nproc)" W=1 C=1 "${goals[@]}"
}

cd "$TOP"
case ${1:-} in
style) style "${@:2}" ;;
modules) modules "$2" ;;
*) die "usage: lint.sh style [FILE...] | modules KERNEL" ;;
esac
echo "1..$number"
exit $failed
