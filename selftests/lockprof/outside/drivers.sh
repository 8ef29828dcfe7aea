#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Drivers that host/outside.sh has built, which are in /files.  The block layer's own
# statistics are the independent count.

LIB_DIR=../..
# shellcheck source=selftests/lockprof/common.sh
. ../common.sh

test_ibmvscsi_rebuilt()
{
	load lockprof
	modprobe -a scsi_transport_srp sd_mod
	load_file ibmvscsi
	eventually find_disk
	find_disk
	requests=/sys/block/${DISK##*/}/device/iorequest_cnt
	# Let the scan for partitions finish.
	disk_work 1
	before=$(cat "$requests")
	reset
	disk_work 200
	commands=$(($(cat "$requests") - before))
	expect_ge commands $commands 200
	expect_eq queued "$(sum $SITES locks site~:ibmvscsi_queuecommand:)" $commands
	expect_eq completed "$(sum $SITES locks site~:ibmvscsi_handle_crq:)" $commands
	expect_eq "one name" "$(cells $LOCKS name name~host_lock)" ibmvscsi:host_lock
	expect_ge held "$(cells $LOCKS hold_tb name=ibmvscsi:host_lock)" $commands
	expect_eq "lost holds" "$(info lockprof lost.holds)" 0
}

test_loop_rebuilt()
{
	load lockprof
	load_file loop
	dd if=/dev/urandom of="$WORK/image" bs=64k count=100 2>/dev/null
	losetup /dev/loop0 "$WORK/image"
	defer "losetup -d /dev/loop0"
	expect_ge mutex "$(cells $LOCKS locks name=loop:lo_mutex type=mutex)" 1
	read -r before _ </sys/block/loop0/stat
	reset
	dd if=/dev/loop0 of="$WORK/copy" bs=64k iflag=direct 2>/dev/null
	read -r after _ </sys/block/loop0/stat
	cmp "$WORK/image" "$WORK/copy"
	expect_ge requests $((after - before)) 100
	expect_eq queued "$(sum $SITES locks name=loop:lo_work_lock site~:loop_queue_work:)" \
		$((after - before))
	expect_eq "lost holds" "$(info lockprof lost.holds)" 0
}

run_tests
