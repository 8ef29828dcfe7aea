#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The jobs of docs/recipes.md, with the commands that it gives.

# shellcheck source=selftests/lparprof/common.sh
. ./common.sh

need_devices()
{
	in_guest || skip 'needs the virtual network and disk of our guest'
	start_network
	start_disk
}

# For "sh -c", to run the next argument with the work of machine.sh at hand.
# shellcheck disable=SC2016 # that shell expands it
WORK_SHELL='. /kselftest/machine.sh; find_disk; PEER=10.0.2.2; eval "$0"'

test_a_slow_adapter()
{
	need_devices
	start detail=1
	unit=$((0x$(basename "$(readlink /sys/class/net/eth0/device)")))
	sent=$(cat /sys/class/net/eth0/statistics/tx_packets)
	# QEMU's adapter is never busy, so ten slow sends with H_BUSY are acted.
	lparprof save hcalls --by device "$WORK/run" -- sh -c "$WORK_SHELL" "network_work 50
		disk_work 20; echo inject 288 10 1 5120000000 0 $unit >/proc/hcall_load"
	sent=$(($(cat /sys/class/net/eth0/statistics/tx_packets) - sent))

	IFS=, read -r device calls retries p99 <<-EOF
		$(ask device,calls,retries,p99_ns hcalls -i "$WORK/run" --by device -c 'send*' -n 1)
	EOF
	expect_eq 'the slowest adapter and its retries' "$device $retries" 'eth0 10'
	expect_between sends "$calls" 60 $((sent + 10))
	expect_ge p99 "$p99" 8000000000
	expect_match disk "$(ask device hcalls -i "$WORK/run" --by device -c send_crq)" \
		'^host[0-9]+$'
	expect_match 'how often busy' "$(ask result,calls hcalls -i "$WORK/run" --by rc -c 288)" \
		'H_BUSY,10'
}

test_a_storm_of_dma_mappings()
{
	need_devices
	start detail=1
	lparprof save hcalls --by caller "$WORK/run" -- sh -c "$WORK_SHELL" 'disk_work 100'
	answer=$(ask device,calls hcalls -i "$WORK/run" -c '*tce*' --by device -s calls -n 1)
	expect_match device "$answer" '^host[0-9]+,'
	expect_ge mappings "${answer#*,}" 100
	expect_match driver \
		"$(ask origin hcalls -i "$WORK/run" -c '*tce*' --by caller -s calls -n 1)" \
		'^(ibmvscsi|scsi_mod):'
}

test_a_process_that_churns_the_hash_table()
{
	! is_radix || skip 'needs the hash MMU'
	start detail=1
	# No table in QEMU is small enough to fill, so H_PTEG_FULL is acted.
	lparprof save hcalls --by task "$WORK/run" -- sh -c \
		'echo inject 8 25 -6 >/proc/hcall_load; exec ./churn 3000'
	for hcall in enter remove,bulk_remove; do
		expect_eq "who makes $hcall" \
			"$(ask comm hcalls -i "$WORK/run" -c $hcall --by task -s calls -n 1)" churn
	done
	expect_ge 'its H_ENTER' \
		"$(ask calls hcalls -i "$WORK/run" -c enter --by task -s calls -n 1)" 3000
	expect_match codes "$(ask rc,result,calls hcalls -i "$WORK/run" -c enter --by rc)" \
		'-6,H_PTEG_FULL,25'
}

test_a_frozen_second()
{
	start detail=1
	before=$(date +%s)
	printf culprit >/proc/self/comm
	order rtas 1 0 1000
	IFS=, read -r name took comm began <<-EOF
		$(ask name,duration_ns,comm,start rtas --slowest -n 1)
	EOF
	expect_eq 'call and task' "$name $comm" 'get-time-of-day culprit'
	expect_ge time "$took" 1000000000
	expect_between start "$(date -u +%s -d "$(echo "${began%.*}" | tr T ' ')")" \
		$((before - 1)) "$(date +%s)"
}

is_running()
{
	[ "$(ask state,cpu hcalls --slowest -c $FAKE)" = "running,$1" ]
}

test_a_call_that_is_stuck_now()
{
	start detail=1
	order_on 0 begin $FAKE
	is_running 0 || fail "not running: $(cat "$WORK/answer")"
	sleep 0.1
	expect_match report "$(lparprof | sed -n '/^STUCK/,$p')" '^0x7e00 '
	order_on 0 end $FAKE 0
	! is_running 0 || fail 'still running'
}

run_tests
