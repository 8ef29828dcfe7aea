# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# sh answer.sh: how long "the top hcalls, with latency" takes after so many
# calls, and in how much memory.  Under QEMU's -icount a nanosecond is an instruction.

# shellcheck source=selftests/lparprof/common.sh
. ./common.sh

set -e
FEW=10000 MANY=1000000

# report KEY CALLS KEPT_BYTES DESCRIPTION COMMAND...: its output is in $WORK/answer.
report()
{
	key=answer.$1_$2 kept=$3 description="$4, $2 calls"
	shift 4
	./timed "$WORK/answer" "$@" >"$WORK/cost"
	read -r ns _ kib <"$WORK/cost"
	echo "$key $ns ${UNIT:-ns} $description"
	echo "$key.memory $((kib + kept / 1024)) KiB its peak, and what the calls were kept in"
}

ours()
{
	load hcall_inst
	order call $NULL "$1"
	report lparprof "$1" "$(fact memory_bytes)" 'lparprof hcalls' lparprof hcalls
	expect_match answer "$(cat "$WORK/answer")" "^H_SET_SPRG0 +$1 "
	rmmod hcall_inst
	our_ns=$ns
}

# "perf report" only counts.  Pairing entries with exits, as a script for "perf script"
# would, comes on top; so this is a lower bound.
peer()
{
	perf record -q -a -m 64M -e powerpc:hcall_entry,powerpc:hcall_exit -o "$WORK/perf.data" -- \
		sh -c "echo call $NULL $1 >/proc/hcall_load"
	report perf "$1" "$(stat -c %s "$WORK/perf.data")" 'perf report, without latency' \
		perf report -i "$WORK/perf.data" --stdio -q -n --sort opcode --raw-trace
	expect_match "perf's answer" "$(cat "$WORK/answer")" " $1 +0x24"
	rm "$WORK/perf.data"
}

load hcall_load
for calls in $FEW $MANY; do
	ours "$calls"
	peer "$calls"
done
echo "answer.of_perf $((our_ns * 1000000 / ns)) ppm our time as a part of perf's"
rmmod hcall_load
