# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# sh cost.sh [PART,...]: the benchmark of one null hcall.  The parts are ours,
# exactness, peers and mainline.  It reports nanoseconds, which is what to run on
# a real LPAR; under QEMU's -icount those are instructions.

# shellcheck source=selftests/hcall_inst/common.sh
. ./common.sh

set -e
PARTS=${1:-ours,exactness,peers}
BATCHES=20

# report KEY DESCRIPTION: the last result, rounded.
report()
{
	echo "hcall.$1 $((($(result) + 500) / 1000)) ${UNIT:-ns} $2"
}

# null KEY DESCRIPTION
null()
{
	order time $NULL $BATCHES
	report "$@"
}

# under KEY DESCRIPTION COMMAND...: the command takes the load as its last words.
under()
{
	key=$1 description=$2
	shift 2
	"$@" sh -c "echo time $NULL $BATCHES >/proc/hcall_load" >"$WORK/log" 2>&1 ||
		fail "$1: $(cat "$WORK/log")"
	report "$key" "$description"
}

floor()
{
	is_radix || return 0
	order empty_probes 1
	null "$@"
	order empty_probes 0
}

ours()
{
	null untraced "no probe"
	floor floor "empty probes: the least for any user of the tracepoints"
	load hcall_inst enable=0 detail=0
	null disabled "hcall_inst, disabled"
	control enable 1
	null detail0 "hcall_inst, detail=0"
	control detail 1
	null detail1 "hcall_inst, detail=1"
	echo "hcall.memory $(($(fact memory_bytes) / $(cpu_count))) bytes for each CPU"
	# No hypervisor has these opcodes, so each call also has an error to record.
	for count in 5 50; do
		order time $((0x7e00)) $BATCHES $count
		report opcodes$count "detail=1, $count failing opcodes in turn"
	done
	control reset 1
	control detail 2
	null detail2 "hcall_inst, detail=2"
	for count in 1 500; do
		order time $NULL $BATCHES 0 $count
		report callers$count "detail=2, called from $count places in turn"
	done
	echo "hcall.memory_detail2 $(($(fact memory_bytes) / $(cpu_count))) bytes for each CPU"
	rmmod hcall_inst
	load hcall_inst detail=0 purr=0
	null no_purr "hcall_inst, detail=0 purr=0"
	rmmod hcall_inst
}

exactness()
{
	order time_update 0 0
	report update_tb "a bare update of a count and a timebase sum"
	order time_update 0 1
	report update_purr "the same with a PURR sum"
	order time_update 1 1
	report update_preempt "that with preemption off"
	order time_update 2 1
	report update_irq "that with interrupts off"
}

peers()
{
	is_radix || return 0
	events=powerpc:hcall_entry,powerpc:hcall_exit
	trace=/sys/kernel/tracing/events/powerpc

	echo 1 | tee $trace/hcall_entry/enable >$trace/hcall_exit/enable
	null ftrace "ftrace, both events"
	echo 0 | tee $trace/hcall_entry/enable >$trace/hcall_exit/enable
	under perf_stat "perf stat, which only counts" perf stat -a -e $events --
	under perf_record "perf record" perf record -a -m 256 -e $events -o "$WORK/data" --
	under bpftrace "bpftrace, count and time" with_bpftrace "$HCALL_BPFTRACE"
}

mainline()
{
	null mainline "CONFIG_HCALL_STATS, on a kernel of its own"
	order evict_probes 1
	floor mainline_floor "empty probes on that kernel"
}

trap 'rmmod hcall_load; rm -r "$WORK"' EXIT
load hcall_load
for part in $(echo "$PARTS" | tr , ' '); do
	case $part in
	ours) ours ;;
	exactness) exactness ;;
	peers) peers ;;
	mainline) mainline ;;
	*) fail "no part '$part'" ;;
	esac
done
