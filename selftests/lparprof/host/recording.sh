#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Recording and replay, as a user meets them.  history.c has the arithmetic.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

use_tool jq zstd tzdata util-linux
build_sanitized "PROGRAM=$HERE/make_recording.c" "$SANITIZED/make_recording.test"

# made DIR START INTERVALS [SECONDS [CPUS [STALL_EVERY [BYTES]]]]: prints its hcalls.
made()
{
	make_recording.test "$1" "$(date -d "$2" +%s)" "$3" "${4:-60}" "${5:-2}" "${@:6}"
}

calls()
{
	query '[.hcalls[].calls] | add' hcalls "$@"
}

span()
{
	query '[.start, .time] | map(.[5:19]) | join(" ")' cpus "$@" | tr -d '"'
}

intervals()
{
	zstdcat "$1"/*.zst 2>/dev/null | grep -c '"kind": "interval"' || true
}

has_intervals()
{
	[ "$(intervals "$1")" -ge "$2" ]
}

# in_background ARGUMENT...: a recorder of the folder of tables "t".  Sets $recorder.
in_background()
{
	sample t
	lparprof record --input t "$@" 2>recorder.log &
	recorder=$!
	trap 'kill -KILL $recorder 2>/dev/null || true' EXIT
}

test_a_time_in_any_form()
{
	local form want='12-24T02:12:00 12-24T02:15:00'

	TZ=Europe/Warsaw made r '2026-12-24 03:00 CET' 30 >/dev/null
	for form in 03:12 3:12 ' 03:12:00 ' '2026-12-24 03:12' 2026-12-24T03:12:00.000 \
		'2026-12-24 03:12:00 CET' 2026-12-24T02:12Z 2026-12-24T02:12:00.000Z \
		2026-12-23T21:12-05:00 '2026-12-24 07:42 +0530' '2026-12-24 02:12 UTC' \
		2026-12-24T03:12:00,000000000+01:00 3:12am '2026-12-23 09:12:00 PM -05:00'; do
		expect_eq "--from '$form'" "$(span -i r --from "$form" --to 03:15)" "$want"
	done
	expect_eq '+3m' "$(span -i r --from 03:12 --to +3m)" "$want"
	expect_eq 'to alone' "$(span -i r --to 03:02)" '12-24T02:00:00 12-24T02:02:00'
	expect_eq 'from alone' "$(span -i r --from 03:28)" '12-24T02:28:00 12-24T02:30:00'
	expect_eq 'within an interval' "$(span -i r --from 03:12:01 --to 03:12:02)" \
		'12-24T02:12:00 12-24T02:13:00'
	expect_match widened "$(cat query.json)" 'span was widened'
	for form in 25:00 03 3.12 noon 2026-02-30 12/24/2026 '15:12 AM' -2x; do
		expect_error 64 "--from: '$form'" -i r --from "$form"
	done
	expect_error 64 'not after --from' -i r --from '2026-12-24 03:12' --to '2026-12-24 03:11'
}

# Each opening of "info" finds a pipe, and in it the next generation.
test_the_recorder_outlives_a_storm_of_resets()
{
	local info=t/hcall_prof/info

	in_background --dir r 0.1
	patiently has_intervals r 1
	cp $info calm
	mkfifo next
	mv next $info
	for generation in $(seq 50); do
		if [ "$generation" = 50 ]; then cp calm next; else mkfifo next; fi
		timeout 20 sh -c "exec >$info; mv next $info
			sed 's/^generation .*/generation $generation/' calm" ||
			fail "the recorder has stopped reading: $(cat recorder.log)"
	done
	expect_match warning "$(cat recorder.log)" 'reset faster .* this reading is left out'
	patiently has_intervals r $(($(intervals r) + 2))
	! zstdcat r/*.zst | grep -q unloaded || fail "the module passed for unloaded"
}

# While a module goes, debugfs answers as a socket does: with ENXIO.
test_the_recorder_outlives_a_table_that_is_being_removed()
{
	in_background --dir r 0.1
	patiently has_intervals r 1
	perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Local => "socket") or die'
	mv socket t/hcall_prof/calls
	patiently has_intervals r $(($(intervals r) + 3))
}

test_times_relative_to_now()
{
	local form

	made r '200 minutes ago' 3 3600 >/dev/null
	for form in -2h '2 hours ago' -1h60m; do
		expect_eq "$form" "$(query .elapsed_ns cpus -i r --from "$form")" 7200000000000
	done
	made y 'yesterday 03:00' 20 >/dev/null
	expect_eq yesterday "$(span -i y --from 'yesterday 03:12' --to 'Yesterday 03:13')" \
		"$(date -d yesterday '+%m-%dT03:12:00 %m-%dT03:13:00')"
}

test_a_span_over_midnight()
{
	local all

	all=$(made r '2026-12-24 23:50' 20)
	expect_eq files "$(cd r && echo *)" '2026-12-24.jsonl.zst 2026-12-25.jsonl.zst'
	expect_eq span "$(span -i r --from 23:55 --to 00:05)" '12-24T23:55:00 12-25T00:05:00'
	expect_eq 'the whole' "$(calls -i r)" "$all"
	expect_eq 'its files' $(($(calls -i r/*24.*) + $(calls -i r/*25.*))) "$all"
	mkdir -p sos/var/log
	cp r/*25.* renamed
	mv r sos/var/log/lparprof
	expect_eq 'in an sosreport' "$(calls -i sos)" "$all"
	expect_eq renamed "$(span -i renamed)" '12-25T00:00:00 12-25T00:10:00'
}

test_times_are_in_the_recorded_zone()
{
	TZ=Europe/Warsaw made r '2026-12-24 03:00 CET' 20 60 2 13 >/dev/null
	export TZ=America/New_York
	expect_match heading "$(lparprof -i r --from 03:12 --to 03:15)" \
		'^made-up  2026-12-24 03:12:00 to 03:15:00 CET \(Europe/Warsaw\)  '
	expect_match stall "$(lparprof stalls -i r)" '2026-12-24 03:12:59.000 '
	TZ='<+0330>-3:30' made rule '2026-12-24 03:00 +0330' 20 >/dev/null
	expect_match 'a zone with no file' "$(lparprof -i rule --from 03:12)" \
		'03:12:00 to 03:20:00 \+0330'
}

test_the_nights_when_clocks_change()
{
	TZ=Europe/Warsaw made r '2026-10-25 01:00 CEST' 24 600 >/dev/null
	expect_error 64 \
		'twice.*2026-10-25T02:30:00\+0200 or 2026-10-25T02:30:00\+0100' -i r --from 02:30
	expect_eq first "$(span -i r --from 2026-10-25T02:30:00+0200 --to +10m)" \
		'10-25T00:30:00 10-25T00:40:00'
	expect_eq second "$(span -i r --from '02:30 CET' --to 03:00)" \
		'10-25T01:30:00 10-25T02:00:00'
	expect_match heading "$(lparprof -i r)" '01:00:00 CEST to 04:00:00 CET'
	expect_error 64 'clocks went forward' -i r --from '2026-03-29 02:30'
}

test_a_gap_is_never_calm()
{
	local gap='gap: nothing is on record for 3300 s, from 2026-12-24 03:05:00 to .* 04:00:00'

	made r '2026-12-24 03:00' 5 >/dev/null
	made r '2026-12-24 04:00' 5 >/dev/null
	expect_match whole "$(lparprof -i r)" "^note: $gap"
	expect_eq 'rates leave it out' "$(query '[.elapsed_ns, .gap_ns]' hcalls -i r)" \
		'[600000000000,3300000000000]'
	lparprof hcalls -i r 5m >steps
	expect_eq steps \
		"$(grep -o '^.*  \(interval\|gap\)' steps | sed 's/.*-24 //; s/ UTC //' | xargs)" \
		"03:00:00 to 03:05:00 interval 03:05:00 to 04:00:00 gap \
04:00:00 to 04:05:00 interval"
	expect_eq 'said to be calm' "$(grep -c 'No such' steps)" 0
	expect_eq JSON "$(query '[.gap_ns, has("hcalls")]' hcalls -i r 5m | xargs)" \
		'[null,true] [3300000000000,false] [null,true]'
	lparprof hcalls -i r 5m --csv >steps 2>notes
	expect_match CSV "$(cat notes)" "$gap"
	expect_error 65 \
		"covers 2026-12-24 03:00:00 UTC to 2026-12-24 04:05:00 UTC, \
with a gap from .*03:05:00" \
		-i r --from 03:20 --to 03:30
	expect_error 65 'no figures after 2026-12-24 05:00:00 UTC; it covers' -i r --from 05:00 1m
	expect_match beyond "$(lparprof -i r --from 02:00 --to 09:00)" 'note: the recording ends at'
}

test_every_view_and_save_take_a_span()
{
	local view

	made r '2026-12-24 03:00' 20 60 2 13 >/dev/null
	lparprof save -i r --from 03:10 --to 03:15 span.json
	for view in report hcalls 'hcalls --by cpu' 'hcalls -H' rtas cpus 'locks -k' stalls; do
		# shellcheck disable=SC2086 # several words
		expect_eq "$view" "$(query 'del(.findings[]?.command)' $view -i span.json)" \
			"$(query 'del(.findings[]?.command)' $view -i r --from 03:10 --to 03:15)"
	done
	expect_eq 'a count of steps' "$(query .start hcalls -i r --from 03:10 2m 2 | xargs)" \
		'2026-12-24T03:10:00.000Z 2026-12-24T03:12:00.000Z'
	expect_error 64 'need a recording' -i span.json --from 03:10
	expect_error 64 'takes no command' -i r -- true
	expect_error 64 'given twice' -i r -i span.json
	expect_error 65 'no figures of perfmon' events -i r
}

test_a_large_machine_keeps_rows_by_cpu_less_often()
{
	made r '2026-12-24 03:00' 20 60 64 13 >/dev/null
	expect_eq totals \
		"$(query '[.summary[0].cpus, .elapsed_ns]' report -i r --from 03:06 --to 03:07)" \
		'[64,60000000000]'
	expect_eq widened "$(span -i r --from 03:06 --to 03:07)" '12-24T03:05:00 12-24T03:10:00'
	expect_eq 'its rows and note' "$(jq -c '[(.cpus | length), (.notes[0] | test("widened"))]' \
		query.json)" '[64,true]'
	expect_eq 'around a stall' "$(span -i r --from 03:12 --to 03:13)" \
		'12-24T03:12:00 12-24T03:13:00'
}

test_zstdcat_and_jq_read_it()
{
	local all

	all=$(made r '2026-12-24 03:00' 7)
	# The recipe of docs/recording.md.
	expect_eq calls "$(zstdcat r/* | jq -s '[.[] | select(.kind == "interval") |
		.modules.hcall_inst.calls[1:][] | split(" ")[2] | tonumber] | add')" "$all"
}

test_damage_is_noted_and_the_rest_is_read()
{
	local file=r/2026-12-24.jsonl.zst first second

	first=$(made r '2026-12-24 03:00' 3)
	cp $file whole
	truncate -s -20 $file
	second=$(made r '2026-12-24 03:10' 3)
	expect_eq 'with a torn summary' "$(calls -i r)" $((first + second))
	expect_match note "$(cat query.json)" \
		'damaged in 1 place, .*end is missing; .*none is missing'

	head -c 5000 /dev/zero | dd of=$file bs=1 seek=4000 conv=notrunc status=none
	expect_match note "$(lparprof -i r)" 'note: the recording is damaged .* is missing'
	expect_eq 'after it' "$(calls -i r --from 03:10)" "$second"

	zstdcat whole | zstd -q >$file
	expect_error 65 'not unpacked or repacked' -i r
	: >$file
	expect_error 65 'holds no recorded interval' -i r
	zstdcat whole >unpacked.jsonl
	expect_error 65 'recording.*as it was written' -i unpacked.jsonl
}

# frame TEXT_FILE [FORMAT]: a frame at 03:05 with a true mark, as docs/recording.md has it.
frame()
{
	zstd -q -c <"$1" | perl -0777 -ne '
		$start = 1798081500e9;
		$mark = pack("VVa8C4VQ<4a4", 0x184d2a5c, 56, "lparprof", '"${2:-1}"',
			0, 1, 0, length,
			     $start, $start + 1e10, 1, 1, substr($_, -4));
		$check = 2166136261;
		for $byte (unpack "C*", $mark) { $check = ($check ^ $byte) * 16777619 % 2**32 }
		print $mark, pack("V", $check), $_'
}

test_a_frame_beyond_the_limit_is_refused()
{
	local all

	all=$(made r '2026-12-24 03:00' 3)
	frame <(head -c 300M /dev/zero) >>r/2026-12-24.jsonl.zst
	expect_eq 'the rest' "$(calls -i r)" "$all"
	expect_match note "$(cat query.json)" 'more than the limit of 64 MiB'
	frame <(echo '{}') 2 >>r/2026-12-24.jsonl.zst
	expect_error 65 'format 2 is newer' -i r
}

test_format_1_stays_readable()
{
	local sample=$HERE/recording-1

	expect_eq 'the known load' "$(calls -c H_SET_SPRG0 -i "$sample")" 3000
	expect_eq 'its stalls' "$(query '[.stalls[] | select(.duration_ns > 4e8) |
		select(.kind != "preempted") | .kind] | unique' stalls -i "$sample")" \
		'["lock_hold","lock_wait","rtas"]'
	expect_eq damage "$(lparprof -i "$sample" 0.5 | grep -c damaged)" 0
}

test_old_days_go_and_other_files_stay()
{
	made r '2026-11-01 03:00' 1 >/dev/null
	made r '2026-11-26 03:00' 1 >/dev/null
	cp r/2026-11-01.jsonl.zst r/kept.jsonl.zst
	echo 'not ours' >r/2026-10-01.jsonl.zst
	ln -s kept.jsonl.zst r/2026-10-02.jsonl.zst
	made r '2026-12-24 03:00' 1 >/dev/null
	expect_eq left "$(cd r && echo * | sed 's/.jsonl.zst//g')" \
		'2026-10-01 2026-10-02 2026-11-26 2026-12-24 kept'
	sample t
	made now '3 days ago' 1 1 >/dev/null
	made now '1 day ago' 1 1 >/dev/null
	lparprof record -i t -d now --days 1 0.01 1
	expect_eq '--days 1' "$(find now -type f | wc -l)" 2
}

test_the_size_is_limited_and_the_newest_stays()
{
	made r '2026-12-23 03:00' 10 >/dev/null
	made r '2026-12-24 03:00' 60 60 2 0 150000 >/dev/null
	expect_eq files "$(ls -A r)" 2026-12-24.jsonl.zst
	[ "$(stat -c %s r/*)" -le 150000 ] || fail "over the limit: $(ls -l r)"
	expect_match span "$(span -i r)" '^12-24T03:[2-5].:00 12-24T04:00:00$'
	expect_eq notes "$(jq -c .notes query.json)" '[]'
	expect_error 64 "'1' is not a size" record --size 1
	expect_error 64 "'0' is not a number of days" record --days 0
}

test_one_recorder_and_private_files()
{
	umask 0
	in_background --dir a/r 20ms
	patiently has_intervals a/r 3
	expect_error 75 'another lparprof already is' record --input t --dir a/r 1
	expect_eq modes "$(stat -c %a a/r a/r/* | sort -u | xargs)" '600 700'
	kill -KILL $recorder
	wait $recorder || true
	lparprof record --input t --dir a/r 20ms 2
	expect_match 'after a kill' "$(lparprof -i a/r)" 'note: gap: '
}

test_a_signal_ends_the_interval_in_progress()
{
	local status=0

	in_background --dir r 1h
	patiently grep -q poll /proc/$recorder/wchan
	sed -i 's/^8 H_ENTER 1000 /8 H_ENTER 1007 /' t/hcall_prof/calls
	kill -TERM $recorder
	wait $recorder || status=$?
	expect_eq 'status, calls' "$status $(calls -i r)" '143 7'
}

test_it_ends_with_its_command()
{
	local status=0

	sample t
	# shellcheck disable=SC2016 # for the inner shell
	lparprof record -i t -d r 50ms -- sh -c \
		'until [ "$(zstdcat r/* | grep -c .interval.,)" -ge 2 ]
		do sleep 0.05; done 2>/dev/null
		sed -i "s/^8 H_ENTER 1000 /8 H_ENTER 1009 /" t/hcall_prof/calls; exit 3' ||
			status=$?
	expect_eq 'status, calls' "$status $(calls -i r)" '3 9'
	expect_error 127 'cannot run' record -i t -d r -- ./missing
}

test_recording_goes_on_after_a_full_disk()
{
	local before

	in_background --dir r 20ms
	patiently has_intervals r 3
	prlimit --pid $recorder --fsize=$(($(cat r/* | wc -c) + 1500)):
	patiently grep -q 'File too large; intervals are lost' recorder.log
	before=$(intervals r)
	prlimit --pid $recorder --fsize=unlimited:
	patiently has_intervals r $((before + 2))
	kill $recorder
	wait $recorder || true
	zstd -qt r/*
	lparprof -i r >report
	expect_match gap "$(cat report)" 'note: gap: '
	expect_match why "$(cat report)" 'note: by .*had stopped it: cannot write .*File too large'
}

test_intervals_have_units()
{
	local form

	made r '2026-12-24 03:00' 4 >/dev/null
	for form in 120 120s 2m 2min 1m60s 120000ms 0.0334h; do
		expect_eq "$form" "$(query .elapsed_ns cpus -i r $form | xargs)" \
			'120000000000 120000000000'
	done
	for form in 2x 1ms 400d 1,5 2M; do
		expect_error 64 "'$form' is not an interval" cpus -i r $form
	done
}

run_tests
