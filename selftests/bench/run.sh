#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# run.sh [WORK...]        measure these, or all, and keep the results
# run.sh --check WORK     measure what has a budget, and print TAP
#
# A work is a script works/WORK.sh that prints rows "key value unit description".
# With QUICK=y it leaves out peers and all else that no budget needs.  The rows
# of works/WORK.budget are "key base limit": key may exceed base, another key or
# 0, by limit at most.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../tools/scripts/lib.sh"

WORKS=$TOP/selftests/bench/works
RESULTS=$CACHE/bench
unset MAKEFLAGS MAKELEVEL

# check_budget WORK RESULTS
check_budget()
{
	table_rows "$WORKS/$1.budget" | awk '
		BEGIN { value[0] = 0 }
		NR == FNR && FILENAME != "-" { value[$1] = $2; next }
		{
			known = $1 in value && $2 in value
			cost = value[$1] - value[$2]
			good = known && cost <= $3
			printf "%s %d %s: %s, limit %s\n", good ? "ok" : "not ok", ++n, $1,
				known ? ($2 ? $2 " + " : "") cost : "not measured", $3
			bad += !good
		}
		END { print "1.." n; exit bad > 0 }' "$2" -
}

measure()
{
	[ -x "$WORKS/$1.sh" ] || die "no work '$1' in $WORKS"
	say BENCH "$1"
	"$WORKS/$1.sh" >"$2.new"
	mv "$2.new" "$2"
}

mkdir -p "$RESULTS"
if [ "${1:-}" = --check ]; then
	QUICK=y measure "$2" "$RESULTS/$2.quick"
	check_budget "$2" "$RESULTS/$2.quick"
	exit
fi

[ $# -gt 0 ] || for script in "$WORKS"/*.sh; do
	set -- "$@" "$(basename "$script" .sh)"
done
status=0
for work; do
	measure "$work" "$RESULTS/$work.txt"
	while read -r key value unit description; do
		printf '%-32s %12s %-13s %s\n' "$key" "$value" "$unit" "$description"
	done <"$RESULTS/$work.txt"
	[ ! -e "$WORKS/$work.budget" ] || check_budget "$work" "$RESULTS/$work.txt" || status=1
	echo
done
exit $status
