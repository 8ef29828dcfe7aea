#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ksyms.sh provides|requires [FLAVOR] <FILES
#
# rpmbuild's dependency generator for the binary module package.  A kernel package
# provides each exported symbol with its checksum, so requiring ours makes rpm refuse
# a kernel that could not load the modules.  With a FLAVOR they are spelt as SUSE does,
# ksym(default:kfree) = 37a0cba, and otherwise as RHEL does, kernel(kfree) = 0x037a0cba.

set -euo pipefail
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin

flavor=${2:-}
symvers=$(grep '/Module\.symvers$')
modules=("${symvers%/*}"/*.ko)

# spell RHEL_PREFIX: reads lines that begin "CHECKSUM SYMBOL".
spell()
{
	local crc symbol

	while read -r crc symbol _; do
		if [ -n "$flavor" ]; then
			printf 'ksym(%s:%s) = %x\n' "$flavor" "$symbol" "$crc"
		else
			printf '%s(%s) = 0x%08x\n' "$1" "$symbol" "$crc"
		fi
	done | sort -u
}

# The symbols that the modules take from the kernel, rather than from each other.
imports()
{
	local module

	for module in "${modules[@]}"; do
		# modprobe fails for a module that has no symbol versions.
		modprobe --dump-modversions "$module" 2>/dev/null || true
	done | awk 'FILENAME != "-" { ours[$2]; next } !($2 in ours)' "$symvers" -
}

if [ "$1" = provides ]; then
	printf 'kmod(%s)\n' "${modules[@]##*/}"
	spell ksym <"$symvers"
elif ! imports | spell kernel | grep .; then
	# Without CONFIG_MODVERSIONS a module fits only the kernel that it was built for.
	vermagic=$(modinfo -F vermagic "${modules[0]}")
	echo "kernel-uname-r = ${vermagic%% *}"
fi
