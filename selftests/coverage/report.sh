#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Lists the lines of the modules that no guest with GCOV=y has executed, and totals for
# each directory.  Counts for an earlier state of a source file are ignored.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../tools/scripts/lib.sh"
# shellcheck source=selftests/coverage/gcov.sh
. "$TOP/selftests/coverage/gcov.sh"

cd "$TOP"
[ -n "$(ls "$COUNTS" 2>/dev/null)" ] || die "no guest has run with GCOV=y"

sort -k1,1 -k3,3n -k4,4nr "$COUNTS"/* | awk '
	FILENAME == ARGV[1] { sum[$3] = $1; next }
	{ built[$1] }
	sum[$1] != $2 || seen[$1, $3]++ { next }
	$1 != file {
		file = $1
		counted[file]
		part = file
		sub(/\/[^\/]*$/, "", part)
		at = 0
	}
	{
		for (; at < $3; at++)
			getline text <file
		total[part]++
		run[part] += $4
		sub(/^[ \t]*/, "", text)
		if (!$4)
			printf "%s:%d: not executed: %s\n", file, $3, text
	}
	END {
		for (file in built)
			if (file in sum && !(file in counted))
				printf "%s: changed since it was counted\n", file
		for (part in total)
			printf "%s: %d of %d lines\n", part, run[part], total[part]
	}' <(source_sums) -
