# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# sh recording_cost.sh: what the recorder, sadc and atop each take for an interval of 10 s,
# side by side in a busy guest.  Under QEMU's -icount a nanosecond is an instruction.

# shellcheck source=selftests/lparprof/common.sh
. ./common.sh

set -e
INTERVALS=30

# Prints the time on a CPU, the bytes written and the peak memory of NAME.
reading()
{
	read -r _pid <"$WORK/$1.pid"
	read -r _ns _ <"/proc/$_pid/schedstat"
	echo "$_ns $(cat "$WORK/$1"/* | wc -c) $(awk '/^VmHWM/ { print $2 }' "/proc/$_pid/status")"
}

# begin NAME COMMAND...
begin()
{
	mkdir "$WORK/$1"
	"$@" &
	echo $! >"$WORK/$1.pid"
}

work_for()
{
	sleep $(($1 * 10)) &
	while kill -0 $! 2>/dev/null; do
		disk_work 5
		network_work 5
		memory_work 3
		sleep 5
	done
}

modprobe -a hcall_inst lockprof perfmon
# Every CPU gets rows of its own.
for cpu in $(online_cpus); do
	on_cpu "$cpu" true
done
stay_on 0
start_disk
start_network
begin lparprof record --kernel --dir "$WORK/lparprof" 10
begin sadc -S XALL 10 "$WORK/sadc/file"
begin atop -w "$WORK/atop/file" 10
work_for 3
for name in lparprof sadc atop; do
	reading $name >"$WORK/$name.before"
done
read -r began _ </proc/uptime
work_for $INTERVALS
read -r ended _ </proc/uptime
for name in lparprof sadc atop; do
	echo "$(cat "$WORK/$name.before") $(reading $name)" |
		awk -v name=$name -v n="$((${ended%.*} - ${began%.*}))" '{
			n /= 10
			printf "record.%s %.0f instructions %s, each interval\n",
				name, ($4 - $1) / n, name
			printf "record.%s.disk %.1f MB a day\n", name, ($5 - $2) / n * 8640 / 1e6
			printf "record.%s.memory %d KiB its peak\n", name, $6
		}'
	kill "$(cat "$WORK/$name.pid")"
done
wait
