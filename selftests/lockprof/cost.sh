# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# sh cost.sh [PART,...]: the benchmarks of lockprof; the parts are listed at the
# end.  It runs on a real LPAR too.  Times are in nanoseconds, which under QEMU's
# -icount are instructions.

# shellcheck source=selftests/lockprof/common.sh
. ./common.sh

set -e
PARTS=${1:-ours,contended}
BATCHES=20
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

# report KEY DESCRIPTION: the last result, rounded.
report()
{
	echo "lock.$KEYS$1 $((($(cat /proc/lock_load) + 500) / 1000)) ${UNIT:-ns} $2"
}

# each_type FAMILY KEY DESCRIPTION
each_type()
{
	for type in $TYPES; do
		run time "$1.$type" $BATCHES
		report "$2.$type" "$type and its unlock, $3"
	done
}

ours()
{
	each_type plain 'plain' "the kernel's own"
	each_type named 'named' 'named'
	run time_object $BATCHES
	report object.spin_lock "a named spinlock in a registered object"
	each_type rebuilt 'rebuilt' "in a rebuilt module"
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
	set_param lockprof kernel 0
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
	perf) perf_lock ;;
	bpftrace) bpf ;;
	lock_stat) lock_stat ;;
	*) fail "no part '$part'" ;;
	esac
done
