#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# modules.sh KDIR BUILD [KBUILD ARGUMENT...]
#
# Builds the modules in BUILD against the kernel headers in KDIR.  kbuild writes
# beside the sources, so BUILD is a tree of links to them, one for each kernel.
# SELFTESTS=y in the environment adds the modules of selftests/kmod.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/lib.sh"

kdir=$1
build=$(realpath -m "$2")
shift 2

link_sources()
{
	local path

	mkdir -p "$build"
	find "$build" -xtype l -delete
	for path in Kbuild hcall_inst lockprof perfmon include lib selftests/kmod; do
		[ -e "$TOP/$path" ] || continue
		mkdir -p "$(dirname "$build/$path")"
		cp -rsfT --no-preserve=mode "$TOP/$path" "$build/$path"
	done
	# kbuild compiles an object for one module only, so each gets a lib/ of its own.
	for path in "$build"/{*,selftests/kmod/*}/Kbuild; do
		[ ! -e "$path" ] || cp -rsfT --no-preserve=mode "$TOP/lib" "${path%/*}/lib"
	done
}

# Kconfig runs on a copy of .config: the source tree may be read-only.
configure()
(
	# The kconfig of Linux 4.18 writes into include/config/, but does not create it.
	mkdir -p "$build"/generated/{lparprof,include/config}
	cd "$build/generated"
	# After "sudo make install" these belong to root.
	rm -f .config config.new
	[ ! -e "${LPARPROF_CONFIG:=$TOP/.config}" ] || cat "$LPARPROF_CONFIG" >.config
	export KCONFIG_CONFIG=.config KCONFIG_AUTOCONFIG=auto.conf KCONFIG_WARN_UNKNOWN_SYMBOLS=1
	export KCONFIG_AUTOHEADER=autoconf.h KCONFIG_RUSTCCFG=rustc_cfg
	# kconfig only warns of a line that it cannot use, and leaves that module switched on.
	complaints=$("$kdir/scripts/kconfig/conf" -s --olddefconfig "$TOP/Kconfig" 2>&1)
	[ -z "$complaints" ] || die "$LPARPROF_CONFIG: $complaints"
	"$kdir/scripts/kconfig/conf" -s --syncconfig "$TOP/Kconfig"
	config_header <autoconf.h >config.new
	cmp -s config.new lparprof/config.h || cp config.new lparprof/config.h
)

[ -e "$kdir/include/generated/autoconf.h" ] ||
	die "no kernel headers in $kdir: install them, or name them with KDIR=;" \
		"'make demo' needs none"
grep -q 'define CONFIG_PPC_PSERIES 1' "$kdir/include/generated/autoconf.h" ||
	die "$kdir is not a kernel for POWER LPARs (CONFIG_PPC_PSERIES); 'make demo' runs anywhere"
kdir=$(realpath "$kdir")
[[ $kdir$build != *[[:space:]:]* ]] ||
	die "kbuild cannot work with a space or a colon in '$kdir' or '$build';" \
		"see KDIR= and BUILD="

link_sources
configure
# Nothing reads our BTF, and making it would need pahole.
make --no-print-directory -C "$kdir" "M=$build" "SELFTESTS=${SELFTESTS:-}" \
	CONFIG_DEBUG_INFO_BTF_MODULES= "${@:-modules}"
