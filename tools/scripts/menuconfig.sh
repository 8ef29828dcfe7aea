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
	command -v $mconf >/dev/null || host_packages kconfig-frontends-nox
fi
cd "$TOP"
KCONFIG_CONFIG=${LPARPROF_CONFIG:-.config} exec "$mconf" Kconfig
