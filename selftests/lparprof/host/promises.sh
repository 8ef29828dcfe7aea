#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What was released keeps working: every line of interface.txt, and every snapshot
# format-N.json, which a real guest saved.  "promises.sh --print" prints today's lines.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

SNAPSHOT=$HERE/format-1.json
NEWEST=$CACHE/run/newest.json

# The options that give a table of another shape.
SHAPES=(report cpus hcalls 'hcalls --histogram' 'hcalls --histogram --by device' 'hcalls --slowest'
	'hcalls --list' rtas 'rtas --histogram' 'rtas --slowest' 'rtas --list'
	'hcalls --list --by rc' partition locks 'locks --kernel' events status)

# keys NAME: the paths in the JSON of the input.
keys()
{
	jq -r --arg name "$1" '[paths(type != "object" and type != "array") |
		map(strings) | select(.[0] != "system" and .[0] != "notes")] | unique |
		group_by(.[:-1])[] | (.[0][:-1] | map("json \($name) \(.):")[0] // "json:") +
		" " + (map(.[-1]) | join(" "))'
}

shapes()
{
	local view by

	printf '%s\n' "${SHAPES[@]}"
	for view in $(subcommands); do
		for by in $(lparprof "$view" --help | sed -n 's/.* --by .*: //p'); do
			echo "$view --by $by"
		done
	done
}

interface()
{
	local command shape newer=$CACHE/run/newer.json

	for command in $(subcommands); do
		lparprof "$command" --help | sed -n "/^Options:/,/^\$/{
			s/^  -\(.\), \(--[a-z-]*\)\( [A-Z]\)\?.*/-\1,\2\3/p
			s/^      \(--[a-z-]*\)\( [A-Z]\)\?.*/\1\2/p }" |
			sed 's/ .$/=/' | xargs echo "flags $command:"
	done
	shapes | while read -r shape; do
		# shellcheck disable=SC2086 # several words
		lparprof $shape --input "$NEWEST" --json | keys "$shape:"
	done | awk '!seen[$0]++'
	jq '.modules.hcall_inst.inflight += ["rtas event-scan 0 1 init 1 51200000000 8201"]' \
		"$SNAPSHOT" | lparprof --input - --json | keys report: | grep running
	jq '.modules.hcall_inst.stalls = ["seq kind start_tb tb", "1 rtas 1 1"]' \
		"$SNAPSHOT" >"$newer"
	for command in stalls report; do
		lparprof $command --input "$newer" --json | keys $command: | grep ': stalls:'
	done
	sed 's/"elapsed_tb [0-9]/&0/; s/"generation /&1/; s/"kernel": *"/&0/; s/ H_ENTER /&9/' \
		"$SNAPSHOT" |
		lparprof diff "$SNAPSHOT" - --json | keys diff: | grep diff
	jq '.modules.hcall_inst |= (.info += ["check.stack ok"] |
		(.calls, .rtas) |= [.[0] + " normal"] + (.[1:] | map(. + " 0")))' \
		"$SNAPSHOT" >"$newer"
	lparprof status --input "$newer" --json | keys status: | grep checks
	lparprof export --input "$newer" |
		sed -n 's/^\(lparprof_.*_normal_total\){call=.*/metric: \1{call}/p' | sort -u
	jq --slurpfile more "$TOP/selftests/partition/tables.json" '.modules.hcall_inst |=
		(. + ($more[0] | del(.__comment)) + { info: (.info + $more[0].info) })' \
		"$SNAPSHOT" >"$newer"
	for shape in report 'partition --dispatches' 'partition --histogram'; do
		# shellcheck disable=SC2086 # several words
		lparprof $shape --input "$newer" --json | keys "$shape:" |
			grep -E '^json (report: partition|.*: (dispatches|histogram)):'
	done
	lparprof export --input "$newer" | sed -n 's/^\(lparprof_[a-z_]*\) .*/metric: \1/p'
	for command in explain report stalls; do
		lparprof $command --input "$HERE/recording-1" --json | keys "$command, recorded:"
	done
	sed -n 's/^RULE(\(.*\)),$/\1/p' "$SOURCE/findings/list.h" | tr _ - | xargs echo findings:
	jq '.modules.perfmon.counters |= [.[0] + " waiting_ns"] + (.[1:] | map(. + " 1"))' \
		"$SNAPSHOT" >"$newer"
	lparprof export --input "$newer" | sed -n 's/="\([^"\\]\|\\.\)*"//g; s/ .*//; /^lpar/p' |
		sort -u | sed 's/^/metric: /'
}

# One line for each word behind the last colon, with all that is before it.
promises()
{
	grep -v '^#' | awk '{ match($0, /.*: /); n = split(substr($0, RLENGTH + 1), word)
		for (i = 1; i <= n; i++) print substr($0, 1, RLENGTH) word[i] }' | sort -u
}

test_every_flag_key_and_metric_is_still_there_and_every_new_one_is_listed()
{
	interface | promises >today
	promises <"$HERE/interface.txt" >listed
	expect_eq 'broken promises' "$(comm -13 today listed)" ''
	expect_eq 'not yet in interface.txt; see --print' "$(comm -23 today listed)" ''
}

test_every_listed_flag_is_accepted()
{
	local command flag form

	promises <"$HERE/interface.txt" | while read -r kind command flag; do
		[ "$kind" = flags ] || continue
		for form in ${flag//[,=]/ }; do
			# shellcheck disable=SC2046 # an argument, or none
			lparprof "${command%:}" "$form" $([[ $flag != *= ]] ||
				echo 1) --version >/dev/null
		done
	done
}

# raw MODULE TABLE COLUMN: its sum, without the command.
raw()
{
	jq -r ".modules.$1.$2[]" "$SNAPSHOT" | awk -v name="$3" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i; next }
		{ sum += $column } END { printf "%.0f\n", sum }'
}

test_format_1_still_gives_its_figures()
{
	local module table column key shape

	while read -r module table column key shape; do
		# shellcheck disable=SC2086 # several words
		expect_eq "$shape" "$(query "[$key] | add" $shape --input "$SNAPSHOT")" \
			"$(raw "$module" "$table" "$column")"
	done <<-EOF
		hcall_inst calls errors .hcalls[].errors hcalls
		hcall_inst callers calls .hcalls[].calls hcalls --by caller
		hcall_inst rtas errors .rtas[].errors rtas
		hcall_inst cpus dispatches .cpus[].dispatches cpus
		lockprof locks blocks .locks[].blocks locks
		perfmon counters count .events[].count events
	EOF
	expect_eq 'the known load' "$(query '.hcalls[].errors' hcalls -c 0xf0f0 -i "$SNAPSHOT")" 20
}

test_the_commands_of_the_recipes_run()
{
	local command count=0

	while read -r command; do
		eval "$command --input \"\$NEWEST\"" >out
		expect_match "$command" "$(cat out)" '^[A-Z]+  '
		count=$((count + 1))
	done < <(sed -n 's/^[$#] \(lparprof .*\)/\1/p' "$TOP/docs/recipes.md" |
		sed '/--from/d; s/ [0-9]* 1$//')
	[ $count -ge 8 ] || fail "only $count commands"
}

test_format_1_makes_valid_metrics()
{
	use_monitoring
	lparprof export --input "$SNAPSHOT" | promtool check metrics
}

use_tool jq
mkdir -p "${NEWEST%/*}"
jq -f "$HERE/newest.jq" "$SNAPSHOT" >"$NEWEST"
if [ "${1:-}" = --print ]; then
	interface
else
	run_tests
fi
