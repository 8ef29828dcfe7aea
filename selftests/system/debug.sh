#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# kselftest.sh on the debug kernel, which is about ten times slower than a stock one, or with
# "--kernel lockdep" on the same without KASAN.
# With a steady clock, QEMU 7.2 lets one spinning CPU starve the other.

SLOW=3600 exec "$(dirname "$0")/../qemu/kselftest.sh" --kernel debug --steady \
	--qemu 10 --memory 2G "$@"
