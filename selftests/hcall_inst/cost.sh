# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# sh cost.sh [PART,...]: the benchmarks of hcall_inst; the parts are listed at the
# end.  It runs on a real LPAR too.  Times are in nanoseconds, which under QEMU's
# -icount are instructions.

# shellcheck source=selftests/hcall_inst/common.sh
. ./common.sh

set -e
PARTS=${1:-ours,exactness,peers}
: "${UNIT:=ns}"
: "${BATCHES:=20}"
EVENTS=powerpc:hcall_entry,powerpc:hcall_exit
# What a bpftrace user would write to get our calls and tb.
BPFTRACE='tracepoint:powerpc:hcall_entry { @start[cpu] = nsecs; }
tracepoint:powerpc:hcall_exit /@start[cpu]/ {
	@calls[args->opcode] = count();
	@ns[args->opcode] = sum(nsecs - @start[cpu]);
}'
# And to get them by stack and cgroup, as detail=3 has them.
BPFTRACE_STACKS='tracepoint:powerpc:hcall_entry { @start[cpu] = nsecs; }
tracepoint:powerpc:hcall_exit /@start[cpu]/ {
	@[args->opcode, comm, cgroup, kstack] = stats(nsecs - @start[cpu]);
}'
FRAMES=12

# report KEY DESCRIPTION: the last result, rounded.
report()
{
	echo "hcall.$1 $((($(result) + 500) / 1000)) $UNIT $2"
}

# null KEY DESCRIPTION
null()
{
	order time $NULL "$BATCHES"
	report "$@"
}

# What the load must add to its stack to make that $FRAMES deep.  It needs detail=3.
frames_to_add()
{
	control reset 1
	order time $NULL 1
	echo $((FRAMES - $(cells hcall_prof/stacks stack id=$NULL | tr ';' '\n' | wc -l)))
}

with_empty_probes()
{
	is_radix || return 0
	order empty_probes 1
	null "$@"
	order empty_probes 0
}

bytes_per_cpu()
{
	echo $((($(fact memory_bytes) - $(fact stalls_bytes)) / $(cpu_count)))
}

deep_stack()
{
	control detail 3
	order time $NULL "$BATCHES" 0 0 "$(frames_to_add)"
	report detail3 "hcall_inst, detail=3: with stack and cgroup, $FRAMES frames deep"
}

ours()
{
	null untraced "no probe"
	with_empty_probes floor "empty probes: the least for any user of the tracepoints"
	load hcall_inst enable=0 detail=0
	null disabled "hcall_inst, disabled"
	control enable 1
	null detail0 "hcall_inst, detail=0"
	control detail 1
	null detail1 "hcall_inst, detail=1"
	echo "hcall.memory $(bytes_per_cpu) bytes for each CPU"
	echo "hcall.memory_stalls $(fact stalls_bytes) bytes for the stall log of all CPUs"
	# No hypervisor has these opcodes, so each call also has an error to record.
	order time $((0x7e00)) "$BATCHES"
	report failing "detail=1, a call that does not return 0"
	for count in 5 50; do
		order time $((0x7e00)) "$BATCHES" $count
		report opcodes$count "detail=1, $count failing opcodes in turn"
	done
	control reset 1
	control detail 2
	null detail2 "hcall_inst, detail=2"
	for count in 1 500; do
		order time $NULL "$BATCHES" 0 $count
		report callers$count "detail=2, called from $count places in turn"
	done
	echo "hcall.memory_detail2 $(bytes_per_cpu) bytes for each CPU"
	deep_stack
	rmmod hcall_inst
	load hcall_inst detail=0 purr=0
	null no_purr "hcall_inst, detail=0 purr=0"
	rmmod hcall_inst
}

# The rows that peers have too.
levels()
{
	null untraced "no probe"
	load hcall_inst
	null detail1 "hcall_inst, detail=1"
	deep_stack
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

# with_ftrace COMMAND...
with_ftrace()
{
	echo "$EVENTS" | tr , ' ' >/sys/kernel/tracing/set_event
	"$@"
	: >/sys/kernel/tracing/set_event
}

# under_each_peer REPORTER COMMAND: the reporter gets a key and a description.
under_each_peer()
{
	with_ftrace sh -c "$2"
	$1 ftrace "ftrace, both events"
	perf stat -a -e $EVENTS -o /dev/null -- sh -c "$2"
	$1 perf_stat "perf stat, which only counts"
	# These two touch vmalloc memory, which a probe on the hash MMU must not.
	is_radix || return 0
	perf record -q -a -e $EVENTS -o "$WORK/perf.data" -- sh -c "$2"
	$1 perf_record "perf record"
	with_bpftrace "$BPFTRACE" sh -c "$2" >/dev/null
	$1 bpftrace "bpftrace, count and time"
}

peers()
{
	is_radix || return 0
	under_each_peer report "echo time $NULL $BATCHES >/proc/hcall_load"
	load hcall_inst detail=3
	frames=$(frames_to_add)
	rmmod hcall_inst
	with_bpftrace "$BPFTRACE_STACKS" \
		sh -c "echo time $NULL $BATCHES 0 0 $frames >/proc/hcall_load" >/dev/null
	report bpftrace_stacks "bpftrace, by stack and cgroup, $FRAMES frames deep"
}

# report_added KEY DESCRIPTION: how far $WORK/cost exceeds $plain.
report_added()
{
	awk -v key="work.$work.$1" -v plain="$plain" -v description="$2" \
		'{ printf "%s %.1f percent %s\n", key, ($1 - plain) * 100 / plain, description }' \
		"$WORK/cost"
	rm "$WORK/cost"
}

# real_work WORK ARGUMENT COUNT DESCRIPTION
real_work()
{
	work=$1 command="./work $1 $2 $3 >$WORK/cost"
	plain=$(./work "$1" "$2" "$3")
	echo "work.$work $plain $UNIT $4"
	for level in 0 1 2 3; do
		load hcall_inst detail=$level
		sh -c "$command"
		rmmod hcall_inst
		report_added detail$level "hcall_inst, detail=$level"
	done
	under_each_peer report_added "$command"
}

io()
{
	start_disk
	start_network
	# At a fixed pace, the figure does not depend on how fast the host's disk is.
	! in_guest || host monitor block_set_io_throttle disk 0 0 0 200 0 0
	real_work disk "$DISK" 200 "one read of 64 KiB from a virtual SCSI disk"
	real_work ping "$PEER" 200 "one ping over the virtual network"
}

processes()
{
	real_work exec /bin/true 40 "one fork, exec and exit"
}

growth()
{
	key=growth.$(cpu_count)of$(($(cut -d- -f2 $CPU_DIR/possible) + 1))
	echo "$key.load $(./work load "$KSELFTEST/modules/hcall_inst.ko" 1) $UNIT to load"
	order_everywhere inject $((0x7e00)) 30 0 0 0 0 1
	for table in calls percpu latency; do
		cost=$(./work read "$DEBUGFS/hcall_prof/$table" 5)
		echo "$key.$table $cost $UNIT to read"
	done
	echo "$key.memory $(fact memory_bytes) bytes of figures"
	rmmod hcall_inst
}

many_cpus()
{
	load hcall_inst
	null "cpus$(cpu_count)" "hcall_inst, detail=1, with $(cpu_count) CPUs"
	rmmod hcall_inst
}

mainline()
{
	null mainline "CONFIG_HCALL_STATS, on a kernel of its own"
	order evict_probes 1
	with_empty_probes mainline_floor "empty probes on that kernel"
}

trap 'rmmod hcall_load; rm -r "$WORK"' EXIT
load hcall_load "batch=${BATCH:-1000}"
for part in $(echo "$PARTS" | tr , ' '); do
	case $part in
	ours) ours ;;
	levels) levels ;;
	exactness) exactness ;;
	peers) peers ;;
	mainline) mainline ;;
	io) io ;;
	processes) processes ;;
	growth) growth ;;
	many_cpus) many_cpus ;;
	*) fail "no part '$part'" ;;
	esac
done
