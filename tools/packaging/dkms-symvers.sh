#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# dkms-symvers.sh keep|link|unlink RELEASE ARCH DKMS_TREE [INSTALL_TREE]
#
# Outside modules need our symbol versions, which DKMS discards with the build
# directory.  These hooks keep them, and link to them from where "make install"
# would put them.

set -eu

release=$2 arch=$3 tree=$4/lparprof
dir=${5:-}/$release/extra/lparprof

case $1 in
keep)
	cp out/Module.symvers "$tree/$(cat VERSION)/$release/$arch/module/"
	;;
link)
	mkdir -p "$dir"
	ln -sfn "$tree/kernel-$release-$arch/module/Module.symvers" "$dir/"
	;;
unlink)
	# While some version is installed for this kernel, the link leads to it.
	if [ -L "$dir/Module.symvers" ] && [ ! -e "$dir/Module.symvers" ]; then
		rm "$dir/Module.symvers"
		rmdir --ignore-fail-on-non-empty "$dir" "${dir%/*}"
	fi
	;;
esac
