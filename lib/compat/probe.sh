#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# probe.sh RELEASE OUTPUT COMPILER [FLAG...]
#
# Writes to OUTPUT an LP_HAVE_ macro for each line of "features" that compiles.
# Distributions backport, so a kernel's version does not say what it has.
#
# Reading the kernel's headers is what takes time, so all lines go into one file, each
# under a file name of its own.  Those that an error names are dropped, until the
# rest compiles.  That usually takes two runs of the compiler.

set -eu
export LC_ALL=C

here=$(dirname "$0")
release=$1
output=$2
shift 2
source=${output%.h}.c
lines=$(grep '^[A-Z]' "$here/features")

write_source()
{
	printf '#include %s\n' '"lib/compat/headers.h"' '<linux/trace_events.h>'
	echo "$lines" |
		sed -En 's/^(\w+)\s+(.*)/#line 1 "LP_HAVE_\1"\nvoid lp_have_\1(void) { \2 }/p'
}

until write_source >"$source" && messages=$("$@" -fsyntax-only "$source" 2>&1); do
	failed=$(echo "$messages" | sed -En 's/^LP_HAVE_(\w+):[0-9:]+ error: .*/\1/p')
	if [ -z "$failed" ]; then
		echo "$messages" >&2
		exit 1
	fi
	if echo "$failed" | grep -qx BASELINE; then
		echo "Linux $release is too old for lparprof, which needs at least" \
			"Linux 5.10, RHEL 8.6, SLES 15 SP4 or Ubuntu 22.04" >&2
		exit 1
	fi
	lines=$(echo "$lines" | grep -Ev "^($(echo "$failed" | paste -sd '|'))\s")
done
echo "$lines" | sed -E 's/^(\w+).*/#define LP_HAVE_\1/' >"$output"
