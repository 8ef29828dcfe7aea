#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The recorder beside sadc and atop in one guest with 64 CPUs.  Then, on this host, recordings of
# a made-up machine with 200 busy rows: their size, and how soon a span is shown.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/../../lparprof/host/lib.sh"

"$TOP/selftests/qemu/boot.sh" --icount --smp 64 --memory 2G --append cpuidle.off=1 \
	--with sadc --with atop \
	--run "cd /kselftest/lparprof && sh recording_cost.sh"

begin_bench "$HERE/make_recording.c"

# made DIR DAY INTERVALS CPUS: with a stall in every five minutes.  Prints its peak in KiB.
made()
{
	./timed calls make_recording.test "$1" "$(date +%s -d "2026-11-$2")" "$3" 10 "$4" 30 |
		cut -d' ' -f3
}

# shown KEY DESCRIPTION ARGUMENT...: the least of three times on the wall clock.
shown()
{
	for _ in 1 2 3; do ./timed out lparprof "${@:3}"; done | sort -n |
		awk -v key="$1" -v what="$2" \
		'NR == 1 { printf "record.%s %.0f ms %s\n", key, $1 / 1e6, what }'
	grep -q H_REMOVE out || die "$1: no figures"
}

# A reader opens only the first and last days and those near the span, so the rest are short.
for day in $(seq -w 1 28); do
	case $day in
	01 | 1[3-6] | 28) day_kib=$(made month "$day" 8640 64) ;;
	*) hour_kib=$(made month "$day" 360 64) ;;
	esac
done
echo "record.64.disk $(($(stat -c %s month/2026-11-15*) / 1000000 + 1)) MB a day with 64 CPUs"
echo "record.hour.memory $hour_kib KiB the recorder's peak after an hour"
echo "record.day.memory $day_kib KiB after a day"
shown minutes 'five minutes out of the month' -i month --from '2026-11-15 03:12' --to +5m
shown day 'a whole day' -i month --from '2026-11-15 00:02' --to +1d
shown steps 'a day in steps of five minutes' -i month --from 2026-11-15 --to +1d 5m
shown intervals 'each interval of a day' -i month --from 2026-11-15 --to +1d 10

made large 15 8640 2048 >/dev/null
echo "record.2048.disk $(($(stat -c %s large/*) / 1000000 + 1)) MB a day with 2,048 CPUs"
shown 2048.minutes 'five minutes of that' -i large --from 03:12 --to +5m
shown 2048.day 'all of it' -i large
