#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# coverage.sh [-v]: the share of the modules' lines that guests have executed with
# GCOV=y.  -v lists the lines that none has.  gcov ignores the counts of an object
# that has been compiled again since.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../tools/scripts/lib.sh"

build=$CACHE/build/guest-debug-gcov
LEAST_PERCENT=90

# Rows "file line executed text", from each guest's counts.
lines()
{
	local counts

	for counts in "$build"/gcov/*.tar.gz; do
		[ -s "$counts" ] || die "no guest has run with GCOV=y"
		find "$build" -name '*.gcda' -delete
		tar -xzf "$counts" -C "$build"
		find "$build"/{hcall_inst,lockprof,perfmon} -name '*.gcno' ! -name '*.mod.gcno' \
			-exec "${CROSS}gcov" -t {} + 2>/dev/null || true
	done | awk -F: -v build="$build/" '
		$3 == "Source" {
			file = index($4, build) == 1 ? substr($4, length(build) + 1) : ""
		}
		file && $1 ~ /[0-9#]/ && $2 + 0 {
			text = $0
			sub(/^[^:]*:[^:]*:[ \t]*/, "", text)
			print file, $2 + 0, $1 !~ /#/, text
		}'
}

lines | sort -k1,1 -k2,2n -k3,3nr | awk -v verbose="${1:-}" -v least=$LEAST_PERCENT '
	seen[$1, $2]++ { next }
	{ part = $1; sub(/\/[^\/]*$/, "", part); total[part]++; run[part] += $3 }
	verbose && !$3 { $3 = ""; print "# " $0 }
	END {
		for (part in total) {
			good = run[part] * 100 >= total[part] * least
			printf "%s %d %s: %d of %d lines, %.1f%%\n", good ? "ok" : "not ok", ++n,
				part, run[part], total[part], run[part] * 100 / total[part]
			bad += !good
		}
		exit bad || !n
	}'
