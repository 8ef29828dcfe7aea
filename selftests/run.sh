#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# run.sh check|quick|full|own|coverage [REGEX]
#
# Runs the jobs of a level whose names match, and adds up their TAP results.
# There is a job for each row of qemu/guests and of every */jobs file, whose
# rows are "level name command".  Commands run from the top of the tree.
#
# "full" includes "quick", and "check" includes the quick jobs that selftests/check
# names.  The jobs of "own" test the kernel in the directory $OWN_KERNEL.
#
# RESUME=y carries on with a run that was interrupted or had failures: a job that passed in it
# keeps its result.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../tools/scripts/lib.sh"

level=${1:?usage: run.sh LEVEL [REGEX]}
only=${2:-.}
logs=$CACHE/run/logs
resume=${RESUME:-}
unset ONLY RESUME MAKEFLAGS MAKELEVEL VMLINUX KDIR MODULES

all_jobs()
{
	local file

	table_rows selftests/qemu/guests |
		sed -E 's|^(\S+)\s+(\S+)\s+|\1 guest-\2 selftests/qemu/kselftest.sh |'
	for file in selftests/*/jobs; do
		table_rows "$file"
	done
}

is_chosen()
{
	[[ $2 =~ $only ]] || return
	case $level:$1 in
	full:quick | "$1:$1") true ;;
	check:quick) [[ $2 =~ ^($(table_rows selftests/check | paste -sd '|'))$ ]] ;;
	*) false ;;
	esac
}

# The longest go first, so that no core is idle for long at the end.  A job that has not
# run here yet counts as long.
list_jobs()
{
	local when name command seconds

	all_jobs | while read -r when name command; do
		is_chosen "$when" "$name" || continue
		read -r seconds _ 2>/dev/null <"$logs/$name.time" || seconds=99999
		echo "$seconds $name $command"
	done | sort -srn -k1,1 | cut -d' ' -f2-
}

# tally LOG STATUS: "passed failed skipped".  The kernel's runner nests a
# program's results behind "# " and adds one of its own, which counts only if it
# is the sole sign of a failure or a skip.
tally()
{
	awk -v status="$2" '
		/^(not )?ok [0-9]+ selftests: / {
			if ($1 == "not" && !nested_failed) failed++
			else if (/# SKIP/) skipped++
			nested_failed = 0
			next
		}
		/^(# )?not ok / { failed++; nested_failed = 1; next }
		/^(# )?ok .*# SKIP/ { skipped++; next }
		/^(# )?ok / { passed++ }
		END {
			if (!failed && (status || !(passed + skipped))) failed++
			print passed + 0, failed + 0, skipped + 0
		}' "$1"
}

run_job()
{
	local name=$1 log=$logs/$1.log status=0 passed failed skipped
	local TIMEFORMAT='%0R %0U %0S' seconds user system took source

	source=$(git describe --always --dirty 2>/dev/null || cat VERSION)
	say RUN "$name"
	{ time bash -c "$2" </dev/null >"$log" 2>&1 || status=$?; } 2>"$logs/$name.time"
	read -r seconds user system <"$logs/$name.time"
	took="$seconds s, $((user + system)) s of CPU"
	read -r passed failed skipped < <(tally "$log" $status)
	echo "$passed $failed $skipped $source" >"$logs/$name.tally"
	if [ "$failed" = 0 ]; then
		say PASS "$name: $passed passed, $skipped skipped, $took"
		grep -aE '^(# )?ok .*# SKIP' "$log" | sed 's/^/          /' || true
	else
		grep -aEv '^(# )?(ok |TAP |1\.\.|# Totals|timeout set)' "$log" | tail -n 80 || true
		say FAIL "$name: $failed failed, $passed passed, $took; see $log"
	fi
}

cd "$TOP"
mkdir -p "$logs"
tallies=() due=()
while read -r name command; do
	tallies+=("$logs/$name.tally")
	[ -z "$resume" ] || ! grep -qs '^[0-9]* 0 ' "$logs/$name.tally" || continue
	echo 0 1 0 >"$logs/$name.tally"
	due+=("$name $command")
done < <(list_jobs)
[ ${#tallies[@]} -gt 0 ] || die "no $level job matches '$only'"
for job in "${due[@]}"; do
	[ "$(jobs -rp | wc -l)" -lt "${JOBS:-$(nproc)}" ] || wait -n || true
	run_job "${job%% *}" "${job#* }" &
done
wait

times >"$logs/times"
awk -F '[ms ]' -v seconds=$SECONDS 'END {
	printf "%.1f minutes, %.1f of CPU\n", seconds / 60, $1 + $4 + ($2 + $5) / 60
}' "$logs/times"
awk -v resume="$resume" '{ passed += $1; failed += $2; skipped += $3; jobs[$4]++ }
	END {
		for (source in jobs) if (resume) print "jobs that ran on " source ": " jobs[source]
		printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
		exit failed > 0
	}' "${tallies[@]}"
