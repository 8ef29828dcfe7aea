#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kernel.sh NAME            fetch or build a kernel of selftests/qemu/kernels
# kernel.sh --source [NAME] unpack its source, or the one that lends us its scripts
#
# Prints a directory.  A kernel's holds "vmlinux", "release", "lib/modules" and
# "build", the tree to build modules against.

# shellcheck source=tools/scripts/debian.sh
. "$(dirname "$0")/debian.sh"

MATRIX=$TOP/selftests/qemu

fetch_stock()
{
	local dir=$1 suite=$2 flavour=$3 image headers common kbuild release

	image=$(debian_depends "$suite" ppc64el "linux-image-$flavour" '^linux-image-')
	release=${image#linux-image-}
	headers=linux-headers-$release
	common=$(debian_depends "$suite" ppc64el "$headers" '^linux-headers-.*-common')
	kbuild=$(debian_depends "$suite" ppc64el "$headers" '^linux-kbuild-')

	debian_unpack "$suite" ppc64el "$dir" "$image" "$headers" "$common"
	debian_unpack "$suite" "$HOST_ARCH" "$dir" "$kbuild"
	sed -i "s| /usr/src/| $dir/usr/src/|" "$dir/usr/src/$headers/Makefile"

	[ -d "$dir/lib" ] || ln -s usr/lib "$dir/lib"
	ln -sfn "boot/vmlinux-$release" "$dir/vmlinux"
	ln -sfn "usr/src/$headers" "$dir/build"
	PATH=$PATH:/sbin depmod -b "$dir" "$release"
	echo "$release" >"$dir/release"
}

unpack_source()
{
	local dir=$1 suite=$2 package=$3

	host_packages xz-utils
	debian_unpack "$suite" ppc64el "$dir/.package" "$package"
	say UNPACK "$package"
	tar -xf "$dir/.package/usr/src/$package.tar.xz" -C "$dir" --strip-components=1 \
		--exclude='*/drivers/gpu/drm/*.[ch]' --exclude='*/arch/arm*/boot'
	rm -r "$dir/.package"

	# On powerpc lockdep is not told that an NMI has interrupts off, so under lockdep
	# any PMU interrupt can trip this assertion, whoever is sampling.
	sed -i '/^int perf_event_overflow(/,/^}/s/lockdep_assert_irqs_disabled/if (!in_nmi()) &/' \
		"$dir/kernel/events/core.c"
}

source_tree()
{
	once "$PKG/source/$2" 1 unpack_source "$PKG/source/$2" "$1" "$2"
	echo "$PKG/source/$2"
}

# The options of these fragments; a later fragment overrides an earlier one.
wanted_options()
{
	local fragment

	for fragment in ${1//,/ }; do
		table_rows "$MATRIX/configs/$fragment.config"
	done | tac | awk -F= '!seen[$1]++' | sort
}

build_kernel()
{
	local dir=$1 suite=$2 package=$3 fragments=$4 goal=$5 source kmake dropped

	host_packages bc bison flex libelf-dev libssl-dev
	source=$(source_tree "$suite" "$package")
	kmake=(env -u MAKEFLAGS make -C "$source" "O=$dir/build" ARCH=powerpc
		"CROSS_COMPILE=$CROSS" "-j$(nproc)")

	wanted_options "$fragments" >"$dir/wanted"
	logged "$dir/log" "${kmake[@]}" "KCONFIG_ALLCONFIG=$dir/wanted" allnoconfig
	dropped=$(grep -v '=n$' "$dir/wanted" | grep -vxFf "$dir/build/.config" || true)
	[ -z "$dropped" ] || die "$package does not accept: ${dropped//$'\n'/ }"

	say BUILD "kernel ${dir##*/}: minutes of work, logged in $dir/log"
	logged "$dir/log" "${kmake[@]}" "$goal"
	if [ "$goal" = vmlinux ]; then
		logged "$dir/log" "${kmake[@]}" modules
		logged "$dir/log" env "PATH=$PATH:/sbin" "${kmake[@]}" "INSTALL_MOD_PATH=$dir" \
			modules_install
		ln -sfn build/vmlinux "$dir/vmlinux"
	fi
	cp "$dir/build/include/config/kernel.release" "$dir/release"
}

only_source=''
if [ "${1:-}" = --source ]; then
	only_source=y
	set -- "${2:-bare}"
fi
[ $# = 1 ] || die "usage: kernel.sh NAME | --source [NAME]"

rows=$(table_rows "$MATRIX/kernels")
read -r name kind suite package fragments < <(awk -v k="$1" '$1 "" == k ""' <<<"$rows") ||
	die "no kernel '$1'; there are: $(cut -f 1 <<<"$rows" | xargs)"
if [ -n "$only_source" ]; then
	source_tree "$suite" "$package"
	exit
fi

dir=$PKG/kernel/$name
cross_toolchain
if [ "$kind" = stock ]; then
	once "$dir" "$package" fetch_stock "$dir" "$suite" "$package"
else
	once "$dir" "$package $(wanted_options "$fragments" | cksum)" \
		build_kernel "$dir" "$suite" "$package" "$fragments" "$kind"
fi
echo "$dir"
