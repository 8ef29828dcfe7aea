#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The command on this host: a row for each of 60 hcalls on each of 2,048 CPUs, and on
# ten times as many.  Times are on the CPU, the least of three runs.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/../../lparprof/host/lib.sh"

tool_packages bsdextrautils
begin_bench

# machine CPUS: the folders "tables" and "mainline", and the file "snapshot".
machine()
{
	rm -rf tables mainline
	sample tables
	mkdir mainline
	awk -v cpus="$1" 'BEGIN {
		srand(1)
		print "cpu opcode calls tb purr errors retries detailed_calls min_tb max_tb"
		for (cpu = 0; cpu < cpus; cpu++) {
			for (opcode = 4; opcode <= 240; opcode += 4) {
				n = 1 + int(rand() * 1e7)
				sums = sprintf("%d %d %.0f %.0f", opcode, n, n * 900, n * 700)
				print cpu, sums, n % 7, n % 3, n, 300, 900 + n % 99999
				print sums >("mainline/cpu" cpu)
			}
			close("mainline/cpu" cpu)
		}
	}' >tables/hcall_prof/percpu
	lparprof save --input tables snapshot
}

# measure KEY DESCRIPTION COMMAND...: sets $ms and $mb.
measure()
{
	read -r ms mb < <(for _ in 1 2 3; do ./timed out "${@:3}"; done | sort -nk2 |
		awk 'NR == 1 { printf "%.0f %.1f\n", $2 / 1e6, $3 * 1024 / 1e6 }')
	[ "$(grep -ao 'H_REMOVE\|^cpu[0-9]*  *4 ' out | wc -l)" = "$cpus" ] ||
		die "$1: rows are missing"
	echo "report.$1 $ms ms $2"
	echo "report.$1.memory $mb MB its peak"
}

# The same, and its time beside the peer's, which depends less on the host.
compare()
{
	measure "$@"
	echo "report.$1.share $((100 * ms / peer_ms)) % of the peer's time"
}

view=(lparprof hcalls --by cpu --input)
cpus=2048
machine $cpus
# shellcheck disable=SC2016 # awk's fields
measure awk "the peer: awk, sort and column on cpuN files, with no names" sh -c 'cd mainline &&
	awk "{ print FILENAME, \$1, \$2, \$3 / 512, \$3 / 512 / \$2, \$4 / 512 }" cpu* |
	sort -gr -k4 | column -t'
peer_ms=$ms
compare tables "from a folder of tables" "${view[@]}" tables
compare mainline "from cpuN files" "${view[@]}" mainline
compare json "from a snapshot, as JSON" "${view[@]}" snapshot --json
compare snapshot "from a snapshot" "${view[@]}" snapshot
small_ms=$ms small_mb=$mb

cpus=20480
machine $cpus
measure tenfold "from a snapshot of 20,480 CPUs" "${view[@]}" snapshot
awk "BEGIN { printf \"report.growth %.1f times in time\n\", $ms / $small_ms
	printf \"report.growth.memory %.1f times in memory\n\", $mb / $small_mb }"
