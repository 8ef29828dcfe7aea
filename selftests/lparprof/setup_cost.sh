# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# sh setup_cost.sh WORK...: what the recommended set-up adds to real work, beside sar and perf
# collecting the same.  Each figure covers one interval of 10 s, and all that the CPU did in it.

# shellcheck source=selftests/lparprof/common.sh
. ./common.sh

set -e
EVENTS=powerpc:hcall_entry,powerpc:hcall_exit

# added KEY DESCRIPTION: how far $WORK/cost exceeds $plain.
added()
{
	awk -v key="setup.$work.$1" -v plain="$plain" -v what="$2" \
		'{ printf "%s %.1f percent %s\n", key, ($1 - plain) * 100 / plain, what }' \
		"$WORK/cost"
	rm "$WORK/cost"
}

ours()
{
	modprobe -a hcall_inst lockprof perfmon
	lparprof record --kernel --dir "$WORK/r" 10 &
	sleep 15
	sh -c "$command"
	kill $!
	wait
	[ "$(ask calls hcalls --input "$WORK/r" --top 1)" -ge "$turns" ] || fail "too few calls"
	rmmod hcall_inst lockprof perfmon
	rm -r "$WORK/r"
	added ours "all three modules, kernel=1 and the recorder"
}

# perf record touches vmalloc memory, which a probe on the hash MMU must not.  There it only counts.
peers()
{
	set -- record -q -a -m 64 -e $EVENTS -o "$WORK/hcalls"
	is_radix || set -- stat -a -e $EVENTS -o /dev/null
	sadc -S XALL 10 "$WORK/sar" &
	perf lock record -q -a -m 64 -o "$WORK/locks" -- perf "$@" -- sh -c "sleep 5; $command" >&2
	kill $!
	wait
	for file in "$WORK/hcalls" "$WORK/locks"; do
		[ ! -e "$file" ] || ! perf report --stats -i "$file" 2>&1 |
			grep 'LOST events: *[1-9]' >&2 || fail "perf lost events"
	done
	rm -f "$WORK/sar" "$WORK/hcalls" "$WORK/locks"
	added peers "sadc, perf $1 on the hcalls, and perf lock record"
}

start_disk
start_network
# At a fixed pace, the figure does not depend on how fast the host's disk is.
! in_guest || host monitor block_set_io_throttle disk 0 0 0 395 0 0
# The work of booting goes on for a while.
sleep 30
for work; do
	case $work in
	disk) argument=$DISK turns=4000 ;;
	ping) argument=$PEER turns=4000 ;;
	exec) argument=/bin/true turns=500 ;;
	esac
	command="../hcall_inst/work $work $argument $turns 10 >$WORK/cost"
	sh -c "$command; $command"
	read -r plain <"$WORK/cost"
	echo "setup.$work $plain ${UNIT:-ns} for each of $turns turns in 10 s"
	ours
	peers
done
