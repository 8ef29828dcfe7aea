# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# sh cost.sh [PART,...]: the benchmarks of lockprof; the parts are listed at the
# end.  It runs on a real LPAR too.  Times are in nanoseconds, which under QEMU's
# -icount are instructions.

# shellcheck source=selftests/lockprof/common.sh
. ./common.sh

set -e
PARTS=${1:-ours,contended,holds}
: "${BATCHES:=20}"
# A wait takes thousands of instructions, and a peer has to keep every one.
CONTENDED='time_contended 4'
TYPES='spin_lock spin_lock_irqsave read_lock write_lock mutex_lock down_read down_write'
# What klockstat does, less its stack traces: the wait and the hold, by lock.
BPFTRACE='kprobe:mutex_lock { @lock[tid] = arg0; @asked[tid] = nsecs; }
kretprobe:mutex_lock /@asked[tid]/ {
	@wait[@lock[tid]] = stats(nsecs - @asked[tid]);
	@got[@lock[tid]] = nsecs;
}
kprobe:mutex_unlock /@got[arg0]/ { @hold[arg0] = stats(nsecs - @got[arg0]); }'
# Waits by the waiter's stack and the holder's name.  It cannot get the holder's stack.
# shellcheck disable=SC2016 # bpftrace's variables
BPFTRACE_OWNERS='tracepoint:lock:contention_begin /!@began[tid]/ {
	@began[tid] = nsecs;
	@owner[tid] = *(uint64 *)args->lock_addr & ~7;
}
tracepoint:lock:contention_end /@began[tid]/ {
	$owner = (struct task_struct *)@owner[tid];
	@wait[kstack, comm, cgroup, $owner->comm] = stats(nsecs - @began[tid]);
	delete(@began[tid]);
}'

# report KEY DESCRIPTION: the last result, rounded.
report()
{
	echo "lock.$KEYS$1 $((($(cat /proc/lock_load) + 500) / 1000)) ${UNIT:-ns} $2"
}

# each_type FAMILY KEY DESCRIPTION
each_type()
{
	for type in $TYPES; do
		run time "$1.$type" "$BATCHES"
		report "$2.$type" "$type and its unlock, $3"
	done
}

ours()
{
	each_type plain 'plain' "the kernel's own"
	each_type named 'named' 'named'
	run time_object "$BATCHES"
	report object.spin_lock "a named spinlock in a registered object"
	each_type rebuilt 'rebuilt' "in a rebuilt module"
	run time_nested rebuilt.spin_lock "$BATCHES"
	report nested.spin_lock "a rebuilt spinlock, while its CPU holds another lock"
	echo "lock.memory $(info lockprof memory_bytes) bytes with $(online_cpus | wc -l) CPUs"
	set_param lockprof enable 0
	each_type named disabled "named, disabled"
	each_type rebuilt rebuilt_disabled "in a rebuilt module, disabled"
	set_param lockprof enable 1
}

# waits KEY DESCRIPTION [COMMAND...]: both kinds, under a command if there is one.
waits()
{
	key=$1 description=$2
	shift 2
	"$@" sh -c "echo $CONTENDED >/proc/lock_load"
	report "mutex_wait.$key" "a wait for a mutex, $description"
	"$@" sh -c "echo time_slow_path $BATCHES >/proc/lock_load"
	report "spin_wait.$key" "a spinlock's slow path, $description"
}

contended()
{
	waits plain unwatched
	set_param lockprof kernel 1
	waits ours kernel=1
	set_param lockprof detail 1
	waits holder "with its stack and its holder's"
	set_param lockprof detail 0
	set_param lockprof kernel 0
}

# What detail=2 adds to a hold, and to an hcall that hcall_inst sees as well.
holds()
{
	load hcall_inst
	run time_hcall "$BATCHES"
	report hcall.named "an hcall under a named spinlock"
	set_param lockprof detail 2
	for type in spin_lock mutex_lock; do
		run time named.$type "$BATCHES"
		report "detail.$type" "$type and its unlock, named, at detail=2"
	done
	run time_hcall "$BATCHES"
	report hcall.detail "an hcall under a named spinlock, at detail=2"
	set_param lockprof detail 0
	rmmod hcall_inst
}

# It prints how many events it lost; those would have been cheap.
perf_lock_record()
{
	perf lock record -q -a -m 512 -o "$WORK/perf.data" -- "$@" >&2
	! perf report --stats -i "$WORK/perf.data" 2>&1 | grep 'LOST events: *[1-9]' >&2 ||
		fail "perf lost events"
}

perf_lock()
{
	waits perf "perf lock record" perf_lock_record
}

# perf has a wait's owner only through BPF, which not every build of it has.
owners()
{
	with_bpftrace "$BPFTRACE_OWNERS" sh -c "echo $CONTENDED >/proc/lock_load" >/dev/null
	report mutex_wait.bpftrace "a wait for a mutex, by stack and holder under bpftrace"
}

bpf()
{
	with_bpftrace "$BPFTRACE" sh -c "echo time plain.mutex_lock 3 >/proc/lock_load" >/dev/null
	report bpftrace.mutex_lock "mutex_lock and its unlock, under bpftrace"
}

lock_stat()
{
	echo 1 >/proc/sys/kernel/lock_stat
	each_type plain lock_stat "on a kernel with CONFIG_LOCK_STAT"
}

trap 'rmmod lock_load lockprof; rm -r "$WORK"' EXIT
: "${KEYS:=}"
start enable=1
for part in $(echo "$PARTS" | tr , ' '); do
	case $part in
	ours) ours ;;
	contended) contended ;;
	holds) holds ;;
	perf) perf_lock ;;
	bpftrace) bpf ;;
	owners) owners ;;
	lock_stat) lock_stat ;;
	*) fail "no part '$part'" ;;
	esac
done
