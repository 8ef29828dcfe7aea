#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# What "make demo" runs in its guest: real work, then the figures.

set -e
# shellcheck source=selftests/machine.sh
. /kselftest/machine.sh

show()
{
	printf '\n# %s\n' "$*"
	"$@"
}

start_disk
start_network
echo "Reading a virtual disk, sending packets and starting processes..."
disk_work 500
network_work 500
memory_work 50

show cat /sys/kernel/debug/hcall_inst/cpu0
show cat /sys/kernel/debug/hcall_prof/calls
show lparprof
