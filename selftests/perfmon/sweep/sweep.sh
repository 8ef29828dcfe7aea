#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# No name in "functions" harms the machine: each is refused with a reason, or is probed
# while all three modules count, the PMU samples and real work goes on.  The harness
# fails a guest whose kernel warns or hangs.
#
# The kernel's command line may set sweep_seed, sweep_top and sweep_drawn.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

: "${sweep_seed:=1}" "${sweep_top:=160}" "${sweep_drawn:=160}"
SAMPLED=instructions:k:period=500009

work()
{
	memory_work 3
	disk_work 5
	network_work 5
	echo storm 2 20 >/proc/lock_load
	echo call 36 200 >/proc/hcall_load
	set_param perfmon_load run "masked 2 1000000"
}

is_sampled()
{
	work
	[ "$(sum perfmon/counters samples event=$SAMPLED)" -ge 2000 ]
}

# The kernel's and the drivers' functions, most sampled first.
ranked()
{
	awk 'NR > 1 && $3 !~ /^\(/ { print $4, $3 }' "$DEBUGFS/perfmon/samples" | sort -rn |
		cut -d ' ' -f 2
}

# draw COUNT: that many of the input's lines.
draw()
{
	awk -v "seed=$sweep_seed" 'BEGIN { srand(seed) } { print rand(), $0 }' | sort |
		head -n "$1" | cut -d ' ' -f 2
}

# Probe as many of these as perfmon takes, and work for a while.
try_batch()
{
	echo "<5>selftest: sweeping $*" >/dev/kmsg
	list=
	for name; do
		if set_param perfmon functions "$list$name" 2>/dev/null; then
			list=$list$name,
		else
			why=$(info perfmon last_error | sed 's/\\040/ /g')
			expect_match "the reason" "$why" "^function \"$name\": ."
			echo "# $why"
		fi
	done
	work
	work
	cells perfmon/regions region event=instructions >>"$WORK/probed"
	cells perfmon/regions region event=instructions 'calls~^[1-9]' >>"$WORK/measured"
	set_param perfmon functions none
}

test_sweep()
{
	in_guest || skip "could crash the machine"
	need_kprobes
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
	start_disk
	start_network
	load_all
	set_param perfmon functions none
	set_param perfmon events instructions,$SAMPLED
	eventually is_sampled
	ranked >"$WORK/ranked"
	{
		head -n "$sweep_top" "$WORK/ranked"
		# Half of the draw is from what is known to run.
		tail -n +$((sweep_top + 1)) "$WORK/ranked" | draw $((sweep_drawn / 2))
		awk '$2 ~ /^[tT]$/ && $3 ~ /^[a-zA-Z0-9_.]*$/ { print $3 }' /proc/kallsyms |
			draw $((sweep_drawn / 2))
	} | awk '!seen[$0]++' | xargs -n 16 >"$WORK/batches"

	start_storm
	while read -r batch; do
		# shellcheck disable=SC2086 # one word for each name
		try_batch $batch
	done <"$WORK/batches"
	echo "# seed $sweep_seed: $(wc -w <"$WORK/batches") names," \
		"$(wc -l <"$WORK/probed") probed, $(wc -l <"$WORK/measured") measured"
	expect_ge measured "$(wc -l <"$WORK/measured")" $((sweep_top / 4))
}

run_tests
