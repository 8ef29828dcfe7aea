#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The modules still offer all that released.txt promises, and it lists all that
# they offer.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

# A column has its place, since new ones go at the end.
offered()
{
	for directory in $DIRECTORIES; do
		for table in "$DEBUGFS/$directory"/*; do
			head -n 1 "$table" | tr ' ' '\n' |
				awk -v name="${table#"$DEBUGFS"/}" '{print "column", name, NR, $0}'
		done
		cells "$directory/info" key | sed "s/^/info $directory /"
	done
	for module in $MODULES; do
		(cd "/sys/module/$module/parameters" && stat -c "parameter $module %n %a" -- *)
	done
	sed -En 's/.* __ksymtab_(\w+)\s+\[(lockprof|perfmon)\]$/symbol \2 \1/p' /proc/kallsyms
}

test_the_released_interface_is_there()
{
	load_all
	offered | sort >"$WORK/offered"
	grep -v '^#' released.txt | sort >"$WORK/released"
	diff -U 0 "$WORK/released" "$WORK/offered" ||
		fail "a line with - was released and is gone; one with + belongs in released.txt"
}

run_tests
