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
	see 'interval of(.*\n)+No such hcall was made'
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

use_tool tmux
run_tests
