#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# kselftest.sh on the debug kernel, which is about ten times slower, with line counts.

GCOV=y SLOW=2400 exec "$(dirname "$0")/../qemu/kselftest.sh" --kernel debug --steady \
	--memory 2G "$@"
