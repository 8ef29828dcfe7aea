# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For tests of lib/compat.

# shellcheck source=selftests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"

# compile KERNEL_DIR [KBUILD ARGUMENT...]: one small object of a module, in ./build.
compile()
{
	env -u MAKEFLAGS ARCH=powerpc "CROSS_COMPILE=$CROSS" "$TOP/tools/scripts/modules.sh" \
		"$1/build" build "${@:2}" hcall_inst/lib/bolt.o
}
