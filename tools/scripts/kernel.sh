#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kernel.sh NAME            fetch or build a kernel of selftests/qemu/kernels
# kernel.sh DIR             check a directory that holds a kernel already
# kernel.sh --source [NAME] unpack its source, or the one that lends us its scripts
#
# Prints a directory.  A kernel's holds "vmlinux", "release", "build", the tree to
# build modules against, and its drivers, if it has any, in "lib/modules/RELEASE".

# shellcheck source=tools/scripts/debian.sh
. "$(dirname "$0")/debian.sh"

MATRIX=$TOP/selftests/qemu

# The compiler and kbuild's programs of a newer suite, without which its headers do not build.
fetch_toolchain()
{
	local dir=$1 suite=$2 headers=$3 kbuild=$4 gcc

	gcc=$(debian_depends "$suite" ppc64el "$headers" '^gcc-')
	debian_programs "$suite" "$dir" "$kbuild" "${gcc%-for-host}-powerpc64le-linux-gnu"
}

fetch_stock()
{
	local dir=$1 suite=$2 flavour=$3 image headers common kbuild release

	image=$(debian_depends "$suite" ppc64el "linux-image-$flavour" '^linux-image-')
	release=${image#linux-image-}
	headers=linux-headers-$release
	common=$(debian_depends "$suite" ppc64el "$headers" '^linux-headers-.*-common')
	kbuild=$(debian_depends "$suite" ppc64el "$headers" '^linux-kbuild-')

	if [ "$suite" = host ]; then
		debian_unpack "$suite" "$HOST_ARCH" "$dir" "$kbuild"
		debian_unpack "$suite" ppc64el "$dir" "$image" "$headers" "$common"
		ln -sfn "boot/vmlinux-$release" "$dir/vmlinux"
	else
		fetch_toolchain "$dir" "$suite" "$headers" "$kbuild"
		debian_unpack "$suite" ppc64el "$dir" linux-{base,binary,modules}-"$release" \
			"$headers" "$common"
		ln -sfn "lib/modules/$release/vmlinuz" "$dir/vmlinux"
		echo "override CROSS_COMPILE = $dir/usr/bin/powerpc64le-linux-gnu-" \
			>>"$dir/usr/src/$headers/.kernelvariables"
	fi
	sed -i -E "s|([ =])/usr/src/|\1$dir/usr/src/|" "$dir/usr/src/$headers/Makefile"

	[ -d "$dir/lib" ] || ln -s usr/lib "$dir/lib"
	ln -sfn "usr/src/$headers" "$dir/build"
	PATH=$PATH:/sbin depmod -b "$dir" "$release"
	echo "$release" >"$dir/release"
}

# Where to find a suite's packages for all architectures.  An old suite has lost ppc64el.
index_of()
{
	if [ "$1" = host ]; then echo ppc64el; else echo amd64; fi
}

unpack_source()
{
	local dir=$1 suite=$2 package=$3

	host_packages xz-utils
	debian_unpack "$suite" "$(index_of "$suite")" "$dir/.package" "$package"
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

# The configuration that Debian's source package gives ppc64el.
debian_config()
{
	local dir=$1 suite=$2 version=$3 fragment

	(cd "$dir" && logged log apt_in "$suite" source apt-get source --download-only \
		--diff-only "linux=$version")
	for fragment in config kernelarch-powerpc/config{,-arch-64,-arch-64-le}; do
		tar -xOf "$dir/linux_$version.debian.tar.xz" "debian/config/$fragment"
	done
	# Debian signs its modules with a key that we lack, and BTF would need pahole.
	# Its compiler could not zero the stack, which ours would do by default.
	printf 'CONFIG_%s\n' MODULE_SIG_ALL=n 'MODULE_SIG_KEY=""' 'SYSTEM_TRUSTED_KEYS=""' \
		DEBUG_INFO=n INIT_STACK_NONE=y
}

# modpost finds the checksums in a linked kernel too, but not which exports are GPL-only.
symbol_versions()
{
	(cd "$1" && logged log build/scripts/mod/modpost -m -n -o checksums vmlinux)
	"${CROSS}objdump" -t "$1/vmlinux" | awk -v OFS='\t' '
		NR == FNR { if (/ __ksymtab_gpl\t/) gpl[$NF] = "_GPL"; next }
		{ print $1, $2, "vmlinux", "EXPORT_SYMBOL" gpl["__ksymtab_" $2], "" }' \
		- "$1/checksums"
}

# An old suite has no ppc64el packages any more, but its installer still holds the stock
# vmlinux and most drivers.  The headers are made again from the source, and the symbol
# versions are read out of vmlinux.
fetch_installer()
{
	local dir=$1 suite=$2 package=$3 installer=$4 source kmake files release version crc

	host_packages bc bison flex libelf-dev libssl-dev cpio
	debian_unpack "$suite" "$(index_of "$suite")" "$dir/installer" "$installer"
	files=$(echo "$dir"/installer/usr/lib/debian-installer/images/*/*/text/*/ppc64el)
	cp "$files/vmlinux" "$dir/"
	zcat "$files/initrd.gz" | cpio --quiet -idu -D "$dir" 'lib/modules/*'
	rm -r "$dir/installer"
	release=$(ls "$dir/lib/modules")
	version=$(grep -aoP -m 1 '#1 SMP Debian \K\S+' "$dir/vmlinux")

	source=$(source_tree "$suite" "$package")
	kmake=(env -u MAKEFLAGS make -C "$source" "O=$dir/build" ARCH=powerpc
		"CROSS_COMPILE=$CROSS" "KERNELRELEASE=$release" "-j$(nproc)")
	say BUILD "headers of $release"
	mkdir -p "$dir"/{build,drivers}
	debian_config "$dir" "$suite" "$version" >"$dir/build/.config"
	logged "$dir/log" "${kmake[@]}" olddefconfig modules_prepare kernel/module.o
	echo "$release" | tee "$dir/release" >"$dir/build/include/config/kernel.release"
	symbol_versions "$dir" >"$dir/build/Module.symvers"

	# This symbol's version is a checksum of most of the kernel's structures.
	crc=$(awk '$2 == "module_layout" { print substr($1, 3) }' "$dir/build/Module.symvers")
	od -An -v -tx4 "$dir/build/kernel/module.o" | grep -w "$crc" >/dev/null ||
		die "the headers made from $package do not match the installer's kernel"

	# The installer loads these drivers from the network.
	cp "$source"/drivers/{block/loop.[ch],scsi/ibmvscsi/ibmvscsi.[ch]} \
		"$source"/drivers/scsi/{scsi_priv.h,scsi_transport_srp.c} "$dir/drivers/"
	echo 'obj-m := loop.o ibmvscsi.o scsi_transport_srp.o' >"$dir/drivers/Kbuild"
	logged "$dir/log" "${kmake[@]}" "M=$dir/drivers" modules
	cp "$dir"/drivers/*.ko "$dir/lib/modules/$release/kernel/"
	PATH=$PATH:/sbin depmod -b "$dir" "$release" 2>>"$dir/log"
}

check_directory()
{
	local part

	[ -d "$1" ] || die "$1: no such directory"
	for part in vmlinux release build/Module.symvers; do
		[ -e "$1/$part" ] || die "$1 is not a kernel's directory: it has no '$part'"
	done
}

only_source=''
if [ "${1:-}" = --source ]; then
	only_source=y
	set -- "${2:-bare}"
fi
[ $# = 1 ] || die "usage: kernel.sh NAME | DIR | --source [NAME]"
if [[ $1 == */* ]]; then
	check_directory "$1"
	cross_toolchain
	realpath "$1"
	exit
fi

rows=$(table_rows "$MATRIX/kernels")
read -r name kind suite package detail < <(awk -v k="$1" '$1 "" == k ""' <<<"$rows") ||
	die "no kernel '$1'; there are: $(cut -f 1 <<<"$rows" | xargs)"
if [ -n "$only_source" ]; then
	source_tree "$suite" "$package"
	exit
fi

dir=$PKG/kernel/$name
cross_toolchain
if [ "$kind" = stock ]; then
	once "$dir" "$package" fetch_stock "$dir" "$suite" "$package"
elif [ "$kind" = installer ]; then
	once "$dir" "$package $detail" fetch_installer "$dir" "$suite" "$package" "$detail"
else
	once "$dir" "$package $(wanted_options "$detail" | cksum)" \
		build_kernel "$dir" "$suite" "$package" "$detail" "$kind"
fi
echo "$dir"
