#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The command on a real terminal: a tmux server of the test's own.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

term()
{
	tmux -u -f /dev/null -L "lparprof-test-$server" "$@"
}

# start COLUMNS LINES COMMAND
start()
{
	server=$BASHPID
	[ -d tables ] || sample tables
	trap 'term kill-server' EXIT
	term new-session -d -x "$1" -y "$2" "$3; printf 'status %s' \$?; exec sleep 600"
}

screen_has()
{
	term capture-pane -p >screen
	grep -Pzq "(?m)$1" screen
}

# see REGEX: wait for it; \n matches a line end.
see()
{
	patiently screen_has "$1" || fail "the screen has: $(cat screen)"
}

has_size()
{
	[ "$(stty -F "$(term display-message -p '#{pane_tty}')" size)" = "$2 $1" ]
}

# resize COLUMNS LINES: tmux passes a size on when it sees fit.
resize()
{
	term resize-window -x "$1" -y "$2"
	patiently has_size "$1" "$2"
}

press()
{
	term send-keys "$@"
}

test_the_report_fits_80_by_24()
{
	start 80 24 'lparprof --input tables'
	see '\Atotals of 10.0s\n(.*\n)+status 0'
	see '^HCALL .* ERRORS.*\nH_ENTER .*\n'
	see '^STUCK .*\nH_SEND_CRQ .* 500ms .* dd$'
	expect_match bold "$(term capture-pane -pe)" $'\e\\[1mHCALL'
}

test_no_color_is_obeyed()
{
	start 80 24 'NO_COLOR=1 lparprof hcalls --input tables'
	see 'status 0'
	! term capture-pane -pe | grep $'\e' || fail 'it has attributes'
}

test_top_sorts_by_any_column()
{
	start 120 24 'lparprof top --input tables'
	see 'by total_ns\n.*\n +2 +1.00% +5.00%(.*\n)+NAME.*\nH_ENTER '
	press '<' Left
	see 'by calls\n(.*\n)+NAME.*\nH_PUT_TCE '
	press r
	see 'by \+calls\n(.*\n)+NAME.*\n0xf0f0 '
	press q
	see 'status 0'
}

test_top_opens_an_hcall_to_its_callers_and_histogram()
{
	start 80 24 'TERM=vt100 lparprof top --input tables'
	see H_ENTER
	press j j Enter
	see '^tce_free +ibmveth:poll +900 (.*\n)+H_PUT_TCE +1.00us +1.25us +4000 +100% +#{32}$'
	press q
	see '^H_ENTER +1000 '
}

test_top_goes_through_the_views()
{
	start 80 24 'lparprof top --input tables'
	see '\Ahcalls '
	press Tab
	see '\Artas (.*\n)+event-scan '
	press BTab BTab
	see '\Apartition '
	press BTab
	see '\Acpus (.*\n)+ +0 +0.44% +10.0% '
}

test_top_passes_over_the_views_that_have_no_table()
{
	mkdir mainline
	echo '8 10 5120' >mainline/cpu0
	start 80 24 'lparprof top --input mainline'
	see '\Ahcalls (.*\n)+H_ENTER '
	press Tab q
	see 'status 0'
}

test_top_shows_locks_and_events()
{
	start 80 24 "lparprof top --input $HERE/format-1.json"
	see '\Ahcalls '
	press Tab
	see '\Artas '
	press Tab
	see '\Alocks (.*\n)+the_mutex +write +- +12 '
	press Tab
	see '\Aevents (.*\n)+cycles +4258138183 '
}

# A tiny screen shows too little to wait for, so each size has a run that is seen to end.
test_top_survives_any_size()
{
	local size

	for size in '1 1' '200 2' '7 50' '30 5'; do
		rm -f status
		(
			start 80 24 'lparprof top --input tables; echo $? >status'
			see '^NAME .* RETRIES$'
			resize "${size% *}" "${size#* }"
			press j Enter j q '>' '<' q
			patiently test -s status
		)
		expect_eq "status at $size" "$(cat status)" 0
	done
}

test_top_fills_a_screen_that_has_grown()
{
	start 30 5 'lparprof top --input tables'
	see '^q quit'
	resize 140 30
	see '^NAME .* P50 .* PURR\n(.*\n){24}q quit'
}

# With an interval of an hour, nothing else makes it draw again.
test_top_misses_no_resize_on_its_way_to_sleep()
{
	gcc -D_GNU_SOURCE -shared -fPIC -o late_resize.so "$HERE/late_resize.c" -ldl
	export ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0
	start 140 24 'stty cols 80; LD_PRELOAD=./late_resize.so lparprof top --input tables 3600'
	see '^NAME .* P50 .* PURR$'
}

test_top_scrolls_to_the_selected_row()
{
	sample tables
	seq 100 | awk '{ print 8, 1000 + $1, "task" $1, 1, 1000 - $1 }' >>tables/hcall_prof/tasks
	start 80 24 'lparprof top hcalls --by task --input tables'
	see postgres
	press G
	see '^NAME .*\n(.*\n)+H_ENTER +1100 +task100 '
}

test_top_shows_each_interval_and_the_totals()
{
	start 100 24 'lparprof top --input tables 0.1'
	see 'interval  by total_ns(.*\n)+No such hcall was made'
	press p
	see '\(paused\)'
	sed -i 's/^8 H_ENTER 1000/8 H_ENTER 1234/' tables/hcall_prof/calls
	press t p
	see 'totals of(.*\n)+H_ENTER +1234 '
}

test_top_lets_no_escape_sequence_through()
{
	sample tables
	printf '%s\n' '8 1 \033]2;owned\007 1 99999999' >>tables/hcall_prof/tasks
	start 120 24 'lparprof top hcalls --by task --input tables'
	see '\\033\]2;owned\\007'
	[ "$(term display-message -p '#{pane_title}')" != owned ] || fail 'the title was set'
}

test_top_gives_the_terminal_back_on_a_signal_or_an_error()
{
	start 80 24 'trap : INT; stty -g >before; lparprof top -i tables; echo $?; stty -g >after
		lparprof top hcalls --sort nonesuch -i tables'
	see H_ENTER
	press C-c
	see "130\nlparprof: unknown column 'nonesuch'(.*\n)+status 64"
	cmp before after
}

test_top_explains_its_keys_its_columns_and_the_selected_row()
{
	start 80 24 'lparprof top --input tables'
	see '^H_ENTER: maps a page in the hash table.*\nq quit  \? help'
	press j j
	see '^H_PUT_TCE: maps or unmaps '
	press '?'
	see '^KEYS\n(.*\n)+/ +show only the rows'
	press G
	see '^P99 +the 99th percentile(.*\n)+q back'
	press q h
	see '^KEYS$'
	press q q
	see 'status 0'
}

test_top_searches_while_one_types()
{
	start 80 24 'lparprof top hcalls --by task --input tables'
	see postgres
	press / P o s
	see "^3 of 5 rows have 'Pos'\n(.*\n)+search: Pos_"
	press q
	see '^No row has that text'
	press C-u 6 0 0 Enter{,}
	see '^hpte_insert '
	press q
	see '^NAME .*\nH_ENTER +600 +dd .*\n\n'
	press Escape
	see '\(interrupt\)'
}

test_the_columns_of_top_stand_still()
{
	local before

	sample tables
	add_column tables/hcall_prof/calls normal 7
	start 120 24 'lparprof top --input tables 0.1'
	see 'No such hcall was made'
	before=$(grep '^NAME' screen)
	expect_match 'an optional column' "$before" NORMAL
	press p
	see '\(paused\)'
	sed -i 's/^8 H_ENTER 1000 51200000/8 H_ENTER 124456 9951200000/' tables/hcall_prof/calls
	press t p
	see '^H_ENTER +124456 '
	expect_eq headings "$(grep '^NAME' screen)" "$before"
}

# at FROM TO [REGEX]: wait for that step of the recording; both are minutes and seconds.
at()
{
	see "\\A.* 03:$1 to 03:$2 UTC .*\\n${3:-each interval\$}"
}

test_top_steps_through_a_recording_and_shows_its_gaps()
{
	sample_history rec 3 -30 15
	start 100 24 'lparprof top --input rec --from 03:00:14'
	at 00:10 00:20
	expect_eq figures "$(awk '$1 == "H_ENTER" { print $2 }' screen)" \
		"$(query '.hcalls[].calls' hcalls -c 8 -i rec --from 03:00:10 --to +10)"
	press ']' ']'
	at 00:30 05:30 'each interval  GAP of 300s\n\nNothing was recorded'
	! grep 'H_\|HYPERVISOR' screen || fail 'a gap has figures'
	press .
	at 05:30 05:40
	press ,
	at 00:30 05:30 '.*GAP'
	press '[' '[' '[' '['
	at 00:00 00:10 '(.*\n)+this is the start of the recording'
	press +
	at 00:00 00:30 'steps of 1m  GAP of 30.0s$'
	press ']' ']' ']'
	at 06:30 07:30 'steps of 1m$'
	press '['
	at 05:30 06:30 'steps of 1m$'
	press - '}' ']'
	at 07:50 08:00 '(.*\n)+this is the end of the recording'
	press @ 0 3 : 0 6 Enter
	at 06:00 06:10
	press @ - 2 0 s Enter
	at 05:40 05:50
	press @ + 1 h Enter
	see '^the recording covers only .* 03:08:00$'
	press t
	at 00:1[0-4] 08:00 'the whole span  GAP of 300s$'
	press q
	see 'status 0'
}

test_top_jumps_from_stall_to_stall()
{
	sample_history rec 2 stall{,} 70 -100 40 stall 5
	start 100 24 'lparprof top --input rec'
	at 00:00 00:10
	press s
	at 00:20 00:30 '.*STALLS 1, longest 1.00s: rtas ibm,set-xive by drmgr$'
	press s s
	at 35:40 35:50 '.*STALLS 1'
	press s
	see '^no later stall is on record'
	press S
	at 00:30 00:40 '.*STALLS 1'
	press p
	at 00:40 00:50
	press q
	see 'status 0'
}

test_a_step_that_lacks_the_figures_does_not_end_top()
{
	sample_history rec 2
	start 100 24 'lparprof top hcalls --by task -i rec'
	at 00:00 00:10 '.*\n\nNot in this step: rec has no figures by '
	press ']'
	at 00:10 00:20
	press q
	see 'status 0'
}

test_top_starts_with_the_span_that_was_asked_for()
{
	sample_history rec 18
	start 100 24 'lparprof top stalls -i rec --from 03:00:30 --to 03:01:00
		lparprof top -i rec --from "2026-12-25 04:00"'
	at 00:30 01:00 'steps of 30s$'
	press ']'
	at 01:00 01:30 'steps of 30s$'
	press q
	see 'has no figures after (.*\n)+status 65'
}

test_an_open_stall_shows_its_stack_and_its_holders()
{
	mkdir -p tables/{hcall_prof,lockprof}
	unpack tables <"$HERE/stalls.txt"
	lparprof save --input tables saved.json
	start 80 30 'lparprof top stalls --input saved.json --kind lock_wait --cpu 0'
	see 'lock_wait +table_lock'
	press Enter
	see "STACK\ndrv:lookup\nsys_read\n\nHOLDER'S STACK\ndrv:flush\nkthread"
}

use_tool tmux jq
run_tests
