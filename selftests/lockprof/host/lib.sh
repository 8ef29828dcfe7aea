# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For building modules outside the tree, as docs/lockprof-drivers.md says to.

# block NAME: the code block of that page that follows the line "`NAME`:".
block()
{
	awk -v name="\`$1\`:" '$0 == name { found = 1; next }
		found && /^```/ { if (inside) exit; inside = 1; next }
		inside' "$TOP/docs/lockprof-drivers.md" | grep ''
}

# kbuild KERNEL_DIR DIR [ARGUMENT...]
kbuild()
{
	env -u MAKEFLAGS make -s -C "$1/build" "M=$2" ARCH=powerpc "CROSS_COMPILE=$CROSS" \
		CONFIG_DEBUG_INFO_BTF_MODULES= "${@:3}"
}
