# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# SystemTap from a newer Debian: the host's own cannot build for the guests'
# kernels.  Its programs run on that Debian's C and C++ libraries, through their
# loader, and take all other libraries from the host's release.

# shellcheck source=selftests/qemu/image.sh
. "$(dirname "${BASH_SOURCE[0]}")/../qemu/image.sh"

STAP_SUITE=trixie

# wrapper FILE LOADER LIBRARIES PROGRAM
wrapper()
{
	# shellcheck disable=SC2016 # for the wrapper
	printf '#!/bin/sh\nexec %s --library-path %s %s "$@"\n' "$2" "$3" "$4" >"$1"
	chmod +x "$1"
}

fetch_translator()
{
	local dir=$1 lib

	debian_unpack "$STAP_SUITE" "$HOST_ARCH" "$dir" systemtap systemtap-common libc6 \
		libstdc++6 libdw1t64 libelf1t64
	lib=$(dirname "$(find "$dir/usr/lib" -name libc.so.6)")
	wrapper "$dir/stap" "$(find "$lib" -maxdepth 1 -name 'ld*.so.*')" "$lib" "$dir/usr/bin/stap"
}

# Prints the directory that has "stap" and usr/share/systemtap.
stap_translator()
{
	local dir=$PKG/systemtap/$STAP_SUITE/translator

	host_packages libavahi-client3 libdebuginfod1 libnss3 libsqlite3-0
	once "$dir" 1 fetch_translator "$dir"
	echo "$dir"
}

fetch_runner()
{
	local dir=$1 from lib=$1/packages/usr/powerpc64le-linux-gnu/lib program
	local to=$1/staprun guest=/files/staprun

	from=$(sysroot systemtap libdebuginfod1 libelf1 libnss3 libstdc++6)
	debian_unpack "$STAP_SUITE" ppc64el "$dir/packages" systemtap-runtime
	debian_unpack "$STAP_SUITE" "$HOST_ARCH" "$dir/packages" \
		{libc6,libgcc-s1,libstdc++6}-ppc64el-cross
	mkdir -p "$to/usr/lib"
	cp -L "$lib"/{ld64.so.2,lib{c,m,stdc++}.so.6,libgcc_s.so.1,libresolv.so.2} "$to/usr/lib/"
	for program in bin/staprun lib/systemtap/stapio; do
		cp "$dir/packages/usr/$program" "$to/usr/"
		copy_libraries "$from" "$to" "$dir/packages/usr/$program"
		program=${program##*/}
		wrapper "$to/$program" $guest/usr/lib/ld64.so.2 $guest/usr/lib "$guest/usr/$program"
	done
}

# Prints a directory for boot.sh --file, which gives the guest /files/staprun/staprun.
stap_runner()
{
	local dir=$PKG/systemtap/$STAP_SUITE/runner

	once "$dir" 1 fetch_runner "$dir"
	echo "$dir/staprun"
}
