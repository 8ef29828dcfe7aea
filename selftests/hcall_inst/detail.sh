#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Latency, return codes, single calls and the cpus table.

# shellcheck source=selftests/hcall_inst/common.sh
. ./common.sh

test_level_0_knows_no_details()
{
	start detail=0
	order inject $FAKE 4 -7 99999
	for column in min_tb max_tb errors retries normal; do
		expect_eq $column "$(figure $FAKE $column)" -
	done
	expect_eq "percpu errors" "$(cells hcall_prof/percpu errors opcode=$FAKE | sort -u)" -
	expect_eq tables "$(cat "$DEBUGFS"/hcall_prof/latency "$DEBUGFS"/hcall_prof/returns \
		"$DEBUGFS"/hcall_prof/slowest | wc -l)" 3
}

# A call's own time varies, but the sum and the extremes say what it was.
test_extremes_and_buckets()
{
	start
	stay_on 0
	opcode=$FAKE
	for tb in 1 5000 512000 30720000000 274877906944 999999999999999; do
		order inject $((opcode += 4)) 1 0 $tb
		took=$(figure $opcode tb)
		expect_ge "$tb ticks" "$took" $tb
		expect_eq extremes "$(figure $opcode min_tb) $(figure $opcode max_tb)" "$took $took"
		from=$(cells hcall_prof/latency from_tb kind=hcall id=$opcode)
		to=$(cells hcall_prof/latency to_tb kind=hcall id=$opcode)
		if [ "$took" -ge $((1 << 38)) ]; then
			expect_eq "the last bucket" "$from $to" "$((1 << 38)) -"
		else
			expect_between "bucket of $took" "$took" "$from" $((to - 1))
			expect_le "its width" $((to - from)) $((from / 4))
		fi
	done
}

test_return_codes()
{
	start
	for pair in 0:50 -7:3 -6:5 1:7 9902:11 18:13 5:17 2:19 -12345:23; do
		order inject $FAKE "${pair#*:}" "${pair%:*}"
	done
	expect_eq returns "$(sed -n "s/^$FAKE //p" "$DEBUGFS/hcall_prof/returns" | xargs)" \
		"$(echo -12345 - 23 error -7 H_NOT_FOUND 3 error -6 H_PTEG_FULL 5 error \
			0 H_SUCCESS 50 success 1 H_BUSY 7 retry 2 H_CLOSED 19 error \
			5 H_PARTIAL 17 success 18 H_CONTINUE 13 retry \
			9902 H_LONG_BUSY_ORDER_100_MSEC 11 retry | xargs)"
	expect_eq "errors, retries" "$(figure $FAKE errors) $(figure $FAKE retries)" "50 31"
	expect_eq percpu "$(sum hcall_prof/percpu errors opcode=$FAKE)" 50

	order call $HIGH 6
	expect_eq "a real one" "$(cells hcall_prof/returns calls opcode=$HIGH name=H_FUNCTION)" 6
}

# opcode:code:outcome.  The same code is routine from one call and an error from another.
test_routine_codes_are_normal()
{
	start enable=0
	for triple in 0x120:-12:normal 0x108:-12:error 0xfc:2:normal 0x2e8:2:error \
		0x298:18:normal 0x358:18:retry 0xf804:0x980:success 0x7e00:0x980:error \
		0x7e00:0x100001:retry 0x7e00:-300:error; do
		IFS=: read -r opcode rc outcome <<-EOF
		$triple
		EOF
		control reset 1
		control enable 1
		order inject "$opcode" 3 "$rc"
		expect_eq "$triple" "$(cells hcall_prof/returns outcome opcode=$((opcode)) \
			rc=$((rc)))" "$outcome"
	done
	expect_eq "a flag" "$(cells hcall_prof/returns name rc=-300)" H_UNSUPPORTED_FLAG

	control detail 2
	order inject $((0x2dc)) 5 2 0 0 7
	order inject $((0x2dc)) 3 -4 0 0 7
	for table in calls percpu devices; do
		expect_eq "$table" "$(sum hcall_prof/$table normal opcode=732) $(sum \
			hcall_prof/$table errors opcode=732)" "5 3"
	done
}

# The kernel's own calls on the hash MMU meet these three all day.
test_a_healthy_hash_table_gives_no_errors()
{
	start
	for pair in 4:-7 8:-6 24:-7; do
		order inject "${pair%:*}" 2 "${pair#*:}"
	done
	memory_work 3
	expect_eq errors "$(sum hcall_prof/calls errors 'opcode~^(4|8|24)$')" 0
	expect_ge normal "$(sum hcall_prof/calls normal 'opcode~^(4|8|24)$')" 6
}

# Ten years of 2,048 CPUs are 2^68 ticks.
test_sums_go_past_64_bits()
{
	need_two_cpus
	start detail=2
	order_everywhere inject $FAKE 3 0 $((1 << 62)) $((1 << 62))
	want=$(cells hcall_prof/percpu tb opcode=$FAKE | xargs | tr ' ' + | bc)
	expect_match "on the CPUs" "$want" '^[2-9][0-9]{19,}$'
	for table in calls callers syscalls; do
		expect_eq "$table" "$(cells hcall_prof/$table tb opcode=$FAKE)" "$want"
	done
}

test_more_return_codes_than_rows_add_up()
{
	start
	order_on 0 inject $FAKE 1000 -1000 0 0 0 2
	expect_eq sum "$(sum hcall_prof/returns calls opcode=$FAKE)" 1000
	expect_eq errors "$(figure $FAKE errors)" 1000
	other=$(cells hcall_prof/returns calls opcode=$FAKE 'rc=(other)')
	expect_between "(other)" "$other" $((1000 - $(fact limit.returns))) 850
	expect_ge lost.returns "$(fact lost.returns)" "$other"
}

test_slowest_keeps_the_longest_of_all_cpus()
{
	start
	hour=$((3600 * $(fact tb_hz)))
	for i in 7 20 1 14 9 3 18 12 5 16 2 19 11 8 15 4 17 10 6 13; do
		order_on $((i % 2 * $(last_cpu))) inject $((FAKE + 4 * i)) 1 0 $((i * hour))
	done
	order inject $((0x480)) 1 0 $((99 * hour))
	expect_eq "longest first" "$(cells hcall_prof/slowest id kind=hcall | xargs)" \
		"$(seq $((FAKE + 80)) -4 $((FAKE + 20)) | xargs)"
	expect_eq cpu "$(cells hcall_prof/slowest cpu id=$((FAKE + 76)))" "$(last_cpu)"
}

# logged_ns TEXT: the time of that line of the kernel's log.
logged_ns()
{
	dmesg | sed -n "s/^\\[ *\\([0-9]*\\)\\.\\([0-9]*\\)\\].*hcall_load: $1.*/\\1\\2000/p" |
		tail -n 1 | sed 's/^0*//'
}

test_a_stuck_call_is_seen_then_remembered()
{
	need_two_cpus
	start
	stay_on 0
	order_on "$(last_cpu)" inject $FAKE 1
	start_watching 0x7e00
	taskset -c "$(last_cpu)" sh -c "printf 'a (b' >/proc/self/comm
		echo hold $FAKE 1500 >/proc/hcall_load" &
	wait $!
	wait "$WATCHER"
	row="hcall 0x7e00 $(last_cpu) $! a\\040(b $(cells "$WORK/inflight" start_tb id=$FAKE)"
	expect_eq inflight "$(grep 0x7e00 "$WORK/inflight" | cut -d' ' -f1-6)" "$row"
	expect_eq "no longer" "$(cells hcall_prof/inflight tb id=$FAKE)" ""
	expect_eq slowest "$(grep -m 1 0x7e00 "$DEBUGFS/hcall_prof/slowest" | cut -d' ' -f1-6)" \
		"$row"
	expect_ge "its time" "$(figure $FAKE max_tb)" $(($(fact tb_hz) * 3 / 2))

	# Reading the two clocks of info can be held up too, but by much less than the call.
	cp "$DEBUGFS/hcall_prof/info" "$WORK"
	ago_tb=$(($(info "$WORK" now_tb) - ${row##* }))
	start_ns=$(($(info "$WORK" now_log_ns) - ago_tb * 1000000 / ($(fact tb_hz) / 1000)))
	expect_between "start on the log's clock" $start_ns \
		$(($(logged_ns before) - 200000000)) $(($(logged_ns "in the") + 200000000))
}

test_nested_calls_are_all_in_flight()
{
	start
	stay_on 0
	order inject $FAKE 1
	for opcode in $FAKE $FAKE $HIGH; do
		order begin "$opcode"
	done
	expect_eq inflight "$(cells hcall_prof/inflight name 'name~^0x' | xargs)" \
		"0x7e00 0x7e00 0xf0f0"
}

test_time_in_hcalls_leaves_out_what_is_no_overhead()
{
	start
	order_on 0 inject $FAKE 1 0 108106 109322
	order_on 0 inject $((0x298)) 1 0 999999999999 999999999999
	order_on 0 inject $((0x480)) 1 0 999999999999 999999999999
	control enable 0
	expect_ge "PURR may exceed timebase" "$(figure $FAKE purr)" 109322
	for clock in tb purr; do
		expect_eq "hcall_$clock" "$(cells hcall_prof/cpus hcall_$clock cpu=0)" \
			$(($(sum hcall_prof/percpu $clock cpu=0) - $(figure $((0x298)) $clock) - \
				$(figure $((0x480)) $clock)))
	done
}

test_exits_from_the_guest_are_not_shown_as_dispatches()
{
	in_guest || skip "PowerVM counts real dispatches"
	start
	expect_eq dispatches "$(cells hcall_prof/cpus dispatches | sort -u)" -
	expect_match source "$(fact source.dispatches)" every.040exit
}

test_steal_and_dispatches()
{
	start_on_powervm enable=0
	expect_eq "never counted" "$(cells hcall_prof/cpus steal_tb | sort -u)" -
	expect_match source "$(fact source.steal)" does.040not.040count
	order_on 0 steal 0 777 0
	control enable 1
	expect_eq earlier "$(cells hcall_prof/cpus steal_tb cpu=0) $(fact source.steal)" "0 ok"
	for round in 1 2 3 4 5; do
		order_on 0 steal 0 1000 1000000000
		expect_eq steal_tb "$(cells hcall_prof/cpus steal_tb cpu=0)" $((round * 1000))
	done
	expect_eq "past 32 bits" "$(cells hcall_prof/cpus dispatches cpu=0)" 2500000000
	control enable 0
	order steal 0 1000 0
	control enable 1
	order steal 0 -6000 0
	expect_eq "while disabled, or backwards" "$(cells hcall_prof/cpus steal_tb cpu=0)" 5000
	# All starts again at 0, from a count of 32 bits that has its top bit set.
	order steal 0 1000 2000000000
	dispatches=$(cells hcall_prof/cpus dispatches cpu=0)
	order steal 0 -1000 $((-7000000000 % (1 << 32)))
	expect_eq "a migration" "$(cells hcall_prof/cpus dispatches cpu=0)" "$dispatches"
}

test_an_idle_cpu_cedes_and_a_busy_one_does_not()
{
	need_two_cpus
	in_guest || skip "needs an idle machine"
	start
	cpu=$(last_cpu)
	stay_on 0
	order_on "$cpu" hold $FAKE 500
	sleep 1
	control enable 0
	expect_ge cedes "$(cells hcall_prof/cpus cedes "cpu=$cpu")" 1
	expect_between cede_tb "$(cells hcall_prof/cpus cede_tb "cpu=$cpu")" \
		$(($(fact tb_hz) / 4)) $(($(fact elapsed_tb) - $(figure $FAKE tb)))
}

run_tests
