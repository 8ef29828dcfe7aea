#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Every line of the modules has been executed by a guest with GCOV=y, except those of
# the file "unreachable".  Counts for an earlier state of a source file are ignored.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../tools/scripts/lib.sh"
# shellcheck source=selftests/coverage/gcov.sh
. "$TOP/selftests/coverage/gcov.sh"

cd "$TOP"
[ -n "$(ls "$COUNTS" 2>/dev/null)" ] || die "no guest has run with GCOV=y"

sort -k1,1 -k3,3n -k4,4nr "$COUNTS"/* | awk '
	FILENAME == ARGV[1] { sum[$3] = $1; next }
	FILENAME == ARGV[2] { excused[$1, $2]; next }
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
			if ((getline text <file) > 0 && match(text, /^[a-z].*\(/)) {
				name = substr(text, 1, index(text, "(") - 1)
				sub(/.*[ *]/, "", name)
			}
		total[part]++
		run[part] += $4
		if (!$4 == ((file, name) in excused))
			next
		sub(/^[ \t]*/, "", text)
		printf "# %s:%d: %s: %s\n", file, $3, $4 ? "not unreachable" : "not executed", text
		wrong[part]++
		bad++
	}
	END {
		for (part in total)
			printf "%s %d %s: %d of %d lines\n", wrong[part] ? "not ok" : "ok", ++n,
				part, run[part], total[part]
		for (file in built)
			if (file in sum && !(file in counted)) {
				printf "not ok %d %s: changed since it was counted\n", ++n, file
				bad++
			}
		exit bad || !n
	}' <(source_sums) <(table_rows selftests/coverage/unreachable) -
