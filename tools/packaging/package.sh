#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# package.sh deb|rpm
#
# Builds the packages for little-endian POWER from the source tarball.  A Debian
# machine of another architecture cross-builds them, against the libraries that
# the test guests use.

# shellcheck source=tools/packaging/lib.sh
. "$(dirname "$0")/lib.sh"

# Sets what tools/lparprof/Makefile needs for a cross build.
prepare_debian_host()
{
	# shellcheck source=selftests/qemu/image.sh
	. "$TOP/selftests/qemu/image.sh"
	if [ -n "$CROSS" ]; then
		cross_toolchain
		SYSROOT=$(sysroot base "${BASE_PACKAGES[@]}")
		export SYSROOT CC=${CROSS}gcc PKG_CONFIG=pkg-config
	else
		host_packages build-essential pkgconf "${TOOL_LIBRARIES[@]}"
	fi
}

# dpkg-shlibdeps derives dependencies from the symbol lists of the libraries' packages.
unpack_libraries()
{
	local dir=$1 packages deb

	rm -rf "${dir:?}"/*
	mapfile -t packages < <(debian_closure host ppc64el "${TOOL_LIBRARIES[@]}" |
		grep '^lib' | grep -v -- -dev)
	debian_download host ppc64el "$dir/.debs" "${packages[@]}"
	for deb in "$dir"/.debs/*.deb; do
		dpkg-deb --raw-extract "$deb" "$dir/$(dpkg-deb --field "$deb" Package)"
	done
	rm -r "$dir/.debs"
}

# afresh COMMAND...: the packages' own build must not inherit this one's settings.
afresh()
(
	unset BUILD CACHE DESTDIR MAKEFLAGS MAKELEVEL PREFIX TOOLS
	logged "$work/log" "$@"
)

deb()
{
	local tree=$work/lparprof-$VERSION options=()

	prepare_debian_host
	host_packages debhelper dh-dkms dpkg-dev
	if [ -n "$CROSS" ]; then
		export LIBRARY_PACKAGES=$PKG/libraries
		once "$LIBRARY_PACKAGES" "${TOOL_LIBRARIES[*]}" unpack_libraries "$LIBRARY_PACKAGES"
		options=(--host-arch ppc64el --no-check-builddeps)
	fi
	tar -xf "$TARBALL" -C "$work"
	cp -r "$tree/tools/packaging/debian" "$tree/"
	fill changelog.in >"$tree/debian/changelog"
	say BUILD "Debian packages, logged in $work/log"
	(cd "$tree" && afresh dpkg-buildpackage --no-sign "${options[@]}")
	deliver "$work"/lparprof*_*
}

rpm()
{
	local options=()

	if [ -e /etc/debian_version ]; then
		prepare_debian_host
		host_packages rpm
		# rpm's database knows nothing of what dpkg installed.
		options=(--nodeps --define "_dbpath $work/db" --define "__strip ${CROSS}strip"
			--define "__objdump ${CROSS}objdump")
	fi
	command -v rpmbuild >/dev/null || die "rpmbuild is missing; install rpm-build"
	say BUILD "RPM packages, logged in $work/log"
	afresh rpmbuild -ta --target ppc64le --define "_topdir $work" --define "_tmppath $work" \
		"${options[@]}" "$TARBALL"
	deliver "$work"/RPMS/*/*.rpm "$work"/SRPMS/*.rpm
}

deliver()
{
	local file

	for file; do
		mv "$file" "$DIST/"
		say PACKAGE "$DIST/${file##*/}"
	done
}

[[ ${1:-} =~ ^(deb|rpm)$ ]] || die "usage: package.sh deb|rpm"
work=$(realpath -m "$CACHE/build/$1")
rm -rf "$work"
mkdir -p "$work"
"$PACKAGING/dist.sh"
"$1"
