#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# run.sh quick|full|own [REGEX]
#
# Runs the jobs of a level whose names match, and adds up their TAP results.
# There is a job for each row of qemu/guests and of every */jobs file, whose
# rows are "level name command".  Commands run from the top of the tree.  A job
# of the level "last" belongs to "full", and starts when all others have ended.
# The jobs of the level "own" test the kernel in the directory $OWN_KERNEL.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../tools/scripts/lib.sh"

level=${1:?usage: run.sh quick|full|own [REGEX]}
only=${2:-.}
logs=$CACHE/run/logs
unset ONLY MAKEFLAGS MAKELEVEL VMLINUX KDIR MODULES

list_jobs()
{
	local file

	{
		table_rows selftests/qemu/guests |
			sed -E 's|^(\S+)\s+(\S+)\s+|\1 guest-\2 selftests/qemu/kselftest.sh |'
		for file in selftests/*/jobs; do
			table_rows "$file"
		done
	} | awk -v level="$level" -v only="$only" '
		(level == "full" ? $1 == "own" : $1 != level) || $2 !~ only { next }
		$1 == "last" { last = last $0 "\n"; next }
		{ print }
		END { printf "%s", last }'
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
	local name=$1 log=$logs/$1.log status=0 start=$SECONDS passed failed skipped

	say RUN "$name"
	bash -c "$2" </dev/null >"$log" 2>&1 || status=$?
	tally "$log" $status >"$logs/$name.tally"
	read -r passed failed skipped <"$logs/$name.tally"
	if [ "$failed" = 0 ]; then
		say PASS "$name: $passed passed, $skipped skipped, $((SECONDS - start)) s"
		grep -aE '^(# )?ok .*# SKIP' "$log" | sed 's/^/          /' || true
	else
		grep -aEv '^(# )?(ok |TAP |1\.\.|# Totals|timeout set)' "$log" | tail -n 80 || true
		say FAIL "$name: $failed failed, $passed passed; see $log"
	fi
}

cd "$TOP"
mkdir -p "$logs"
tallies=()
while read -r when name command; do
	[ "$when" != last ] || wait
	[ "$(jobs -rp | wc -l)" -lt "${JOBS:-$(nproc)}" ] || wait -n || true
	echo 0 1 0 >"$logs/$name.tally"
	tallies+=("$logs/$name.tally")
	run_job "$name" "$command" &
done < <(list_jobs)
wait
[ ${#tallies[@]} -gt 0 ] || die "no $level job matches '$only'"

awk '{ passed += $1; failed += $2; skipped += $3 }
	END {
		printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
		exit failed > 0
	}' "${tallies[@]}"
