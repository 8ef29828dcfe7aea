# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the packaging scripts share.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib.sh"

PACKAGING=$TOP/tools/packaging
VERSION=$(cat "$TOP/VERSION")
DIST=$(realpath -m "$CACHE/dist")
TARBALL=$DIST/lparprof-$VERSION.tar.gz
export PACKAGING TARBALL

# Whether the sources are a git checkout, rather than a tarball unpacked in one.
in_git()
{
	[ "$(git -C "$TOP" rev-parse --show-toplevel 2>/dev/null)" -ef "$TOP" ]
}

# When the sources last changed.  Archives carry this time, to be reproducible.
source_epoch()
{
	if [ -n "${SOURCE_DATE_EPOCH:-}" ]; then
		echo "$SOURCE_DATE_EPOCH"
	elif in_git; then
		git -C "$TOP" log -1 --format=%ct
	else
		stat -c %Y "$TOP/VERSION"
	fi
}

# fill TEMPLATE: print a file of this directory with its @NAMES@ replaced.
fill()
{
	local date maintainer

	date=@$(source_epoch)
	maintainer=$(sed -n 's/^Maintainer: //p' "$PACKAGING/debian/control")
	sed -e "s/@VERSION@/$VERSION/g" -e "s/@MAINTAINER@/$maintainer/" \
		-e "s/@DATE@/$(date -uRd "$date")/" \
		-e "s/@DAY@/$(LC_ALL=C date -ud "$date" '+%a %b %d %Y')/" "$PACKAGING/$1"
}
