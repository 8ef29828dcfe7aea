#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# A known load of N calls reads N, whatever else goes on.

# shellcheck source=selftests/hcall_inst/common.sh
. ./common.sh

test_known_load_on_one_cpu()
{
	start
	cpu=$(last_cpu)
	order_on "$cpu" call $NULL 1234
	expect_eq name "$(figure $NULL name)" H_SET_SPRG0
	expect_eq calls "$(figure $NULL calls)" 1234
	expect_eq "its CPU" "$(cells hcall_prof/percpu cpu opcode=$NULL)" "$cpu"
	expect_eq cpuN "$(grep "^$NULL " "$DEBUGFS/hcall_inst/cpu$cpu")" \
		"$NULL 1234 $(figure $NULL tb) $(figure $NULL purr)"
	expect_between tb "$(figure $NULL tb)" 1234 "$(fact elapsed_tb)"
	expect_between purr "$(figure $NULL purr)" 1 "$(fact elapsed_tb)"
}

# Under our KVM an hcall takes milliseconds.
MANY=5000
! under_kvm || MANY=500

test_known_load_on_all_cpus_at_each_level()
{
	start
	for level in 0 1 2; do
		control detail $level
		order_everywhere call $NULL $MANY
	done
	expect_eq calls "$(figure $NULL calls)" $((3 * MANY * $(cpu_count)))
	expect_eq "in detail" "$(figure $NULL detailed_calls)" $((2 * MANY * $(cpu_count)))
	expect_eq "on each CPU" "$(cells hcall_prof/percpu calls opcode=$NULL | sort -u)" \
		$((3 * MANY))
}

test_no_call_is_lost_while_the_level_changes()
{
	start
	order_everywhere call $NULL $((12 * MANY)) &
	while kill -0 $! 2>/dev/null; do
		for level in 2 0 1; do
			control detail $level
		done
	done
	wait $!
	expect_eq calls "$(figure $NULL calls)" $((12 * MANY * $(cpu_count)))
}

test_interrupts_make_the_same_call()
{
	start
	order interrupted $NULL 40
	expect_eq calls "$(figure $NULL calls)" $(($(result) + 40))
	expect_eq lost "$(sum hcall_prof/info value 'key~^lost[.](nesting|clock)')" 0
}

# With one start time for each opcode, the outer call would lose its first part.
test_nested_calls_of_one_opcode_keep_their_own_start()
{
	start
	stay_on 0
	for outer in first_use at_home; do
		control reset 1
		[ $outer = first_use ] || order inject $FAKE 1
		order begin $FAKE
		sleep 0.2
		order begin $FAKE
		order end $FAKE
		inner=$(figure $FAKE tb)
		order end $FAKE
		expect_ge "$outer: the outer call" $(($(figure $FAKE tb) - inner)) \
			$(($(fact tb_hz) / 5))
	done
	expect_eq calls "$(figure $FAKE calls)" 3
}

test_nesting_past_the_limit_loses_only_time()
{
	start
	stay_on 0
	depth=$(($(fact limit.nesting) + 3))
	for step in begin end; do
		for _ in $(seq $depth); do
			order $step $FAKE
		done
	done
	expect_eq calls "$(figure $FAKE calls)" $depth
	expect_eq timed "$(figure $FAKE detailed_calls)" $((depth - 3))
	expect_ge lost.nesting "$(fact lost.nesting)" 3
}

test_opcodes_that_mainline_drops_or_confuses()
{
	start
	order call $HIGH 7
	order call $ODD 11
	order call $((ODD - 1)) 13
	order inject $((NULL + (1 << 32))) 17
	order call $NULL 19
	order inject 0 23
	order inject -1 29
	for pair in $HIGH=7 $ODD=11 $((ODD - 1))=13 $((NULL + (1 << 32)))=17 $NULL=19 0=23 \
		18446744073709551615=29; do
		expect_eq "opcode ${pair%=*}" "$(figure "${pair%=*}" calls)" "${pair#*=}"
	done
	expect_eq "a name in hex" "$(figure $HIGH name)" 0xf0f0
	expect_eq "cpuN has it" "$(in_cpu_files $HIGH)" 7
	order inject 744 1
	expect_eq "opcode 744" "$(figure 744 name)" H_SEND_SUB_CRQ_INDIRECT
}

test_more_opcodes_than_slots_add_up()
{
	start
	order_on 0 inject $((0x10000)) 300 0 0 0 0 1
	control enable 0
	named=$(cells hcall_prof/calls opcode 'name~^0x1....$' | wc -l)
	expect_between "with a row" "$named" 200 "$(fact limit.opcodes)"
	expect_ge "(other)" "$(figure '(other)' calls)" $((300 - named))
	expect_eq lost.opcodes "$(fact lost.opcodes)" "$(figure '(other)' calls)"
	expect_eq "latency adds up" "$(sum hcall_prof/latency calls kind=hcall)" \
		"$(sum hcall_prof/calls calls)"
	expect_eq lost.histograms "$(fact lost.histograms)" \
		"$(sum hcall_prof/latency calls kind=hcall 'id=(other)')"
}

test_a_call_in_flight_gives_no_false_time()
{
	load hcall_load
	stay_on 0
	order begin $FAKE
	load hcall_inst
	order end $FAKE
	expect_eq "at load" "$(figure $FAKE calls)" ""
	expect_ge "lost at load" "$(fact lost.in_flight)" 1

	for change in "control reset 1" "control enable 0; control enable 1"; do
		control reset 1
		order inject $FAKE 1
		order begin $FAKE
		order begin $FAKE
		eval "$change"
		before=$(figure $FAKE tb)
		order end $FAKE
		order end $FAKE
		expect_eq "$change: time" "$(figure $FAKE tb)" "$before"
		expect_ge "$change: lost" "$(fact lost.in_flight)" 2
	done
}

test_a_clock_that_runs_backwards_gives_no_time()
{
	start
	order inject $FAKE 2 0 -99999999999 0
	order inject $FAKE 3 0 0 -99999999999
	expect_eq calls "$(figure $FAKE calls)" 5
	expect_eq "tb and purr" "$(figure $FAKE tb) $(figure $FAKE purr)" "0 0"
	expect_eq lost.clock "$(fact lost.clock)" 5
}

test_spinlock_storm_on_all_cpus()
{
	start detail=2
	order_everywhere spin $NULL 1500
	expect_eq calls "$(figure $NULL calls)" $((1500 * $(cpu_count)))
}

# A waiter on a shared processor gives its time to a holder that is not running.  Older
# kernels trace that call, so our probes run inside the spinlock code.  On the others the
# load makes the traced call itself.
test_a_storm_that_confers_does_not_hang()
{
	need_two_cpus
	confer=$(grep -c -m 1 ' plpar_hcall_norets_notrace$' /proc/kallsyms || true)
	start detail=2
	rounds=0
	until [ "$(sum hcall_prof/calls calls name=H_CONFER)" -ge 100 ]; do
		expect_le "rounds without H_CONFER" $((rounds += 1)) 20
		order_everywhere spin $NULL 1500 "$confer"
	done
	expect_eq calls "$(figure $NULL calls)" $((rounds * 1500 * $(cpu_count)))
	expect_eq lost "$(sum hcall_prof/info value 'key~^lost[.](nesting|clock)')" 0
}

# in_cpu_files OPCODE: its calls, as the scripts for CONFIG_HCALL_STATS add them up.
in_cpu_files()
{
	cat "$DEBUGFS"/hcall_inst/cpu* | awk -v op="$1" '$1 == op { n += $2 } END { print n }'
}

# The drivers' own counts are the observer.  With the link down, no packet is under way.
test_real_io_agrees_with_the_drivers()
{
	start_disk || skip "no virtual disk to work with"
	start_network || skip "no virtual network to work with"
	requests=/sys/block/${DISK##*/}/device/iorequest_cnt
	packets=/sys/class/net/eth0/statistics/tx_packets
	disk_work 1
	ip link set eth0 down
	start
	set -- "$(cat "$requests")" "$(cat $packets)"
	start_network
	disk_work 40
	network_work 40
	ip link set eth0 down
	expect_ge work "$(in_cpu_files 264)" 40
	expect_eq H_SEND_CRQ "$(in_cpu_files 264)" $(($(cat "$requests") - $1))
	expect_eq H_SEND_LOGICAL_LAN "$(in_cpu_files 288)" $(($(cat $packets) - $2))
}

# The calls that ftrace saw between two marks, as rows "opcode calls".
traced()
{
	awk -v from="$1" -v to="$2" '$NF == to { on = 0 } $NF == from { on = 1 }
		on && / hcall_exit: / { sub(/.*opcode=/, ""); n[$1]++ }
		END { for (op in n) print op, n[op] }' "$WORK/trace"
}

# We start and stop between marks, so what ftrace has inside the inner pair and
# inside the outer pair bound our count.  For I/O the inner is the exact count.
test_real_work_agrees_with_ftrace()
{
	is_radix || skip "ftrace's probes are not safe on the hash MMU"
	start_disk || skip "no virtual disk to work with"
	start_network || skip "no virtual network to work with"
	trace=/sys/kernel/tracing/instances/hcall_inst
	mkdir $trace
	defer rmdir $trace
	load hcall_inst enable=0
	echo 8192 >$trace/buffer_size_kb
	# Let the devices finish what they do when they start.
	disk_work 1
	network_work 1
	echo 1 >$trace/events/powerpc/hcall_exit/enable
	echo outer_start >$trace/trace_marker
	control enable 1
	echo inner_start >$trace/trace_marker
	disk_work 40
	network_work 40
	memory_work 5
	echo inner_end >$trace/trace_marker
	control enable 0
	echo outer_end >$trace/trace_marker
	echo 0 >$trace/tracing_on
	cat $trace/trace >"$WORK/trace"

	traced inner_start inner_end >"$WORK/inner"
	traced outer_start outer_end >"$WORK/outer"
	for opcode in $(cells hcall_prof/calls opcode) $(cut -d' ' -f1 "$WORK/inner"); do
		least=$(sed -n "s/^$opcode //p" "$WORK/inner")
		expect_between "opcode $opcode" "$(figure "$opcode" calls)" "${least:-0}" \
			"$(sed -n "s/^$opcode //p" "$WORK/outer")"
	done
	expect_ge H_SEND_LOGICAL_LAN "$(figure 288 calls)" 40
	expect_ge H_SEND_CRQ "$(figure 264 calls)" 40
	expect_eq H_SEND_CRQ "264 $(figure 264 calls)" "$(grep '^264 ' "$WORK/inner")"
}

run_tests
