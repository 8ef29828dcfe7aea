#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# menuconfig.sh KDIR: edit .config.  Header packages lack the menu program, so
# it comes from a full kernel tree or from kconfig-frontends.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/lib.sh"

mconf=$(realpath -m "$1/scripts/kconfig/mconf")
if [ ! -x "$mconf" ]; then
	mconf=kconfig-mconf
	if ! command -v $mconf >/dev/null; then
		[ -e /etc/debian_version ] ||
			die "found neither $1/scripts/kconfig/mconf nor $mconf;" \
				"write .config by hand, as docs/install.md shows"
		host_packages kconfig-frontends-nox
	fi
fi
cd "$TOP"
KCONFIG_CONFIG=${LPARPROF_CONFIG:-.config} exec "$mconf" Kconfig
