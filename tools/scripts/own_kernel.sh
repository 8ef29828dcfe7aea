#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# own_kernel.sh VMLINUX KDIR [MODULES]
#
# Checks that the parts of the user's own kernel belong together, and prints a
# directory of links to them in the layout of kernel.sh.  They are not written to.

# shellcheck source=tools/scripts/debian.sh
. "$(dirname "$0")/debian.sh"

vmlinux=${1:-} kdir=${2:-} modules=${3:-}

check_vmlinux()
{
	local kind

	[ -n "$vmlinux" ] || die "VMLINUX= must name the kernel that KDIR= or MODULES= is for"
	[ -f "$vmlinux" ] || die "VMLINUX: $vmlinux is not a file"
	kind=$(file -bL "$vmlinux")
	case $kind in
	*compressed*) die "VMLINUX: $vmlinux is ${kind%%,*}; decompress it first" ;;
	RPM* | Debian*) die "VMLINUX: $vmlinux is a package; unpack it as docs/kernels.md says" ;;
	'ELF 64-bit LSB'*PowerPC*) ;;
	*) die "VMLINUX: $vmlinux is not a little-endian kernel for POWER, but: ${kind:0:60}" ;;
	esac
	release=$(grep -aoP -m 1 'Linux version \K[0-9]\S*' "$vmlinux" | sed -n 1p) ||
		die "VMLINUX: $vmlinux names no Linux version; if it is a zImage, give its vmlinux"
}

check_headers()
{
	local other

	[ -n "$kdir" ] || die "KDIR= must name the headers of $release, to build against"
	[ -d "$kdir" ] || die "KDIR: $kdir is not a directory; unpack it as docs/kernels.md says"
	other=$(cut -sd\" -f2 "$kdir/include/generated/utsrelease.h" 2>/dev/null) ||
		die "KDIR: $kdir has no include/generated/utsrelease.h; it is not kernel headers"
	[ "$other" = "$release" ] || die "KDIR is for Linux $other, but VMLINUX is $release"
	[ -s "$kdir/Module.symvers" ] || die "KDIR: $kdir has no Module.symvers to link against"
}

check_modules()
{
	local sample other

	[ -d "$modules" ] || die "MODULES: $modules is not a directory"
	[ ! -d "$modules/$release" ] || modules+=/$release
	sample=$(find -H "$modules/kernel" -name '*.ko*' -print -quit 2>/dev/null) || true
	[ -n "$sample" ] || die "MODULES: $modules/kernel has no modules; give lib/modules/$release"
	other=$(modinfo -F vermagic "$sample") || die "MODULES: cannot read $sample"
	[ "${other%% *}" = "$release" ] ||
		die "MODULES is for Linux ${other%% *}, but VMLINUX is $release"
}

# A headers package holds kbuild's programs as POWER executables, so elsewhere they are
# emulated.  The newest libraries serve the programs of every distribution.
emulate_programs()
{
	local program real libraries=$PKG/sysroot/kbuild

	while IFS= read -r program; do
		[[ $(file -bL "$program") == ELF*PowerPC* ]] || continue
		host_packages qemu-user
		once "$libraries" 1 debian_sysroot sid ppc64el "$libraries" libelf1t64 libssl3t64
		real=$(realpath "$program")
		rm "$program"
		cat >"$program" <<-EOF
		#!/bin/sh
		exec qemu-ppc64le -L "$libraries" -0 "\$0" "$real" "\$@"
		EOF
		chmod +x "$program"
	done < <(find "$@" -xtype f -executable ! -name '*.*sh' ! -name '*.p[ly]')
}

# With headers in two packages, the Makefile only points to the other one, by a path
# that is relative or assumes that the package is installed.
redirect_makefile()
{
	local build=$1 target

	[ "$(wc -l <"$kdir/Makefile")" -lt 30 ] || return 0
	target=$(sed -n 's|^include \(.*\)/Makefile$|\1|p' "$kdir/Makefile")
	[ -n "$target" ] || return 0
	if [[ $target != /* ]]; then
		target=$kdir/$target
	elif [ -d "${kdir%/usr/src/*}$target" ]; then
		target=${kdir%/usr/src/*}$target
	fi
	[ -e "$target/Makefile" ] || die "KDIR needs $target; unpack the package that holds it too"
	rm "$build/Makefile"
	sed -e "s|^include .*/Makefile$|include $target/Makefile|" \
		-e "s|\(KBUILD_OUTPUT *= *\).*|\1$build|" "$kdir/Makefile" >"$build/Makefile"
}

lay_out()
{
	local dir=$1 part programs=()

	rm -rf "${dir:?}"/*
	mkdir "$dir/build"
	find "$kdir" -mindepth 1 -maxdepth 1 -exec ln -st "$dir/build" {} +
	for part in scripts tools; do
		[ -d "$kdir/$part" ] || continue
		rm "$dir/build/$part"
		cp -rs --no-preserve=mode "$(realpath "$kdir/$part")" "$dir/build/$part"
		programs+=("$dir/build/$part")
	done
	[ -z "$CROSS" ] || emulate_programs "${programs[@]}"
	redirect_makefile "$dir/build"
	ln -s "$vmlinux" "$dir/vmlinux"
	echo "$release" >"$dir/release"

	[ -n "$modules" ] || return 0
	mkdir -p "$dir/lib/modules/$release"
	touch "$dir/lib/modules/$release"/modules.{builtin,builtin.modinfo,order}
	find "$modules" -maxdepth 1 -regex '.*/\(kernel\|modules.builtin\|modules.order\)' \
		-exec ln -sft "$dir/lib/modules/$release" {} +
	logged "$dir/log" depmod -b "$dir" "$release"
}

PATH=$PATH:/sbin
host_packages file kmod
check_vmlinux
check_headers
[ -z "$modules" ] || check_modules

vmlinux=$(realpath "$vmlinux") kdir=$(realpath "$kdir") modules=${modules:+$(realpath "$modules")}
[[ $kdir != *[[:space:]:]* ]] || die "KDIR: kbuild cannot work with a space or a colon in '$kdir'"
dir=$(realpath -m "$CACHE/build/own-$(cksum <<<"$vmlinux $kdir $modules" | cut -d' ' -f1)")
once "$dir" "$(stat -c '%Z %s' "$vmlinux" "$kdir/Module.symvers" ${modules:+"$modules"} | xargs)" \
	lay_out "$dir"
echo "$dir"
