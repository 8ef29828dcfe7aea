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

if start_disk; then
	echo "Reading a virtual disk..."
	disk_work 500
else
	echo "This guest has no disk."
fi
if start_network; then
	echo "Sending packets..."
	network_work 500
else
	echo "This guest has no network."
fi
echo "Starting processes..."
memory_work 50

show cat /sys/kernel/debug/hcall_inst/cpu0
show cat /sys/kernel/debug/hcall_prof/calls
show lparprof
