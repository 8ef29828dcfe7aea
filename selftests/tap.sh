# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For tests that run on the host.  A program sources this file, defines functions
# named test_*, and ends with run_tests.  Each test runs under "set -e" in a
# scratch directory of its own; its output is shown if it fails.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tools/scripts/lib.sh"

fail()
{
	echo "$*" >&2
	exit 1
}

# skip REASON: this machine cannot run the test.
skip()
{
	echo "$*" >"$work.skipped"
	exit 0
}

# expect_eq WHAT ACTUAL WANTED
expect_eq()
{
	[ "$2" = "$3" ] || fail "$1: got '$2', want '$3'"
}

# expect_match WHAT TEXT REGEX
expect_match()
{
	grep -Eq -- "$3" <<<"$2" || fail "$1: no /$3/ in '$2'"
}

# expect_failure STATUS REGEX COMMAND...: it exits so, and its output matches.
expect_failure()
{
	local status=0 output

	output=$("${@:3}" 2>&1) || status=$?
	[ $status = "$1" ] || fail "${*:3}: status $status, want $1: $output"
	expect_match "${*:3}" "$output" "$2"
}

# Prints the tests' names.  A test must have "test_name()" on a line of its own.
find_tests()
{
	sed -n 's/^test_\([a-z0-9_]*\)()$/\1/p' "$0"
}

# Runs the program's tests, or those that match the regex $ONLY.
run_tests()
{
	local tests name work status number=0 failed=0

	# Each name is there twice, unless it was missed or a second test has replaced the first.
	for name in $({ find_tests && compgen -A function test_ | cut -c6-; } | sort | uniq -c |
		awk '$1 != 2 { print $2 }'); do
		echo "not ok 1 test_$name would not run: write it once, with { on the next line"
		return 1
	done
	mapfile -t tests < <(find_tests | grep -E "${ONLY:-.}")
	printf 'TAP version 13\n1..%d\n' ${#tests[@]}
	mkdir -p "$CACHE/run"
	for name in "${tests[@]}"; do
		work=$(mktemp -d "$CACHE/run/test.XXXXXX")
		set +e
		(
			set -e
			cd "$work"
			"test_$name"
		) >"$work.log" 2>&1
		status=$?
		set -e
		if [ -e "$work.skipped" ]; then
			echo "ok $((++number)) $name # SKIP $(cat "$work.skipped")"
		elif [ $status = 0 ]; then
			echo "ok $((++number)) $name"
		else
			tail -n 60 "$work.log" | sed 's/^/#   /'
			echo "not ok $((++number)) $name"
			failed=1
		fi
		rm -rf "$work" "$work.log" "$work.skipped"
	done
	return $failed
}
