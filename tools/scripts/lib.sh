# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What every host script needs: paths, messages and cached steps.

set -euo pipefail
shopt -s inherit_errexit

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
: "${CACHE:=$TOP/.cache}"

# What is downloaded or built from downloads; it does not depend on our sources.
PKG=$(realpath -m "$CACHE/pkg")

if [ "$(uname -m)" = ppc64le ]; then
	CROSS=
else
	CROSS=powerpc64le-linux-gnu-
fi
export CACHE CROSS PKG TOP

# say TAG MESSAGE: progress, in the style of kbuild.
say()
{
	printf '  %-7s %s\n' "$1" "$2" >&2
}

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

# logged LOG COMMAND...: keep a command's output out of sight unless it fails.
logged()
{
	local log=$1

	shift
	"$@" >>"$log" 2>&1 && return
	tail -n 30 "$log" >&2
	die "'$1' failed; all of its output is in $log"
}

# once DIR KEY COMMAND...: run COMMAND unless it has filled DIR for this KEY.
# DIR keeps what an interrupted run left, so that COMMAND can resume.
once()
{
	local dir=$1 key=$2

	shift 2
	mkdir -p "$dir"
	(
		flock 9
		[ "$(cat "$dir/.done" 2>/dev/null)" != "$key" ] || exit 0
		rm -f "$dir/.done"
		"$@" 9>&-
		echo "$key" >"$dir/.done"
	) 9>"$dir.lock"
}

# table_rows FILE: the lines of a data file, less comments and blank lines.
table_rows()
{
	grep -Ev '^[[:space:]]*(#|$)' "$1"
}

# built_modules BUILD: the path of each module that kbuild made, from BUILD.
built_modules()
{
	local module

	while read -r module; do
		# RHEL 8 writes "kernel/" before the whole path.
		module=${module#*"$(realpath "$1")"/}
		echo "${module%.*}.ko"
	done <"$1/modules.order"
}

# One for each module: its name in capitals.
kconfig_symbols()
{
	sed -n 's/^config //p' "$TOP/Kconfig"
}

# Prints lparprof/config.h, given Kconfig's definitions on standard input.
config_header()
{
	sed -n '1s|# \(.*\)|/* \1 */|p' "$TOP/Kconfig"
	echo '/* Generated from Kconfig: the modules that were built. */'
	sed -n '/^#define/p' | sort
	echo "#define LPARPROF_VERSION \"$(cat "$TOP/VERSION")\""
}

missing_packages()
{
	printf '%s\n' "$@" | grep -vxFf <(dpkg-query -Wf '${db:Status-Status} ${Package}\n' "$@" \
		2>/dev/null | sed -n 's/^installed //p') || true
}

# host_packages PACKAGE...: install those that this machine lacks.
host_packages()
{
	local missing sudo=()

	command -v dpkg-query >/dev/null ||
		die "this target sets itself up with apt, so it needs a Debian machine"
	[ -n "$(missing_packages "$@")" ] || return 0
	[ "$(id -u)" = 0 ] || sudo=(sudo)
	mkdir -p "$PKG"
	(
		flock 9
		mapfile -t missing < <(missing_packages "$@")
		[ ${#missing[@]} -gt 0 ] || exit 0
		say INSTALL "${missing[*]}"
		# A dead third-party source fails the update but not the install.
		"${sudo[@]}" apt-get update >"$PKG/apt.log" 2>&1 || true
		logged "$PKG/apt.log" "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
			apt-get install -y --no-install-recommends "${missing[@]}"
	) 9>"$PKG/apt.lock"
}

# The compiler for the guests and what kbuild runs beside it.
cross_toolchain()
{
	if [ -n "$CROSS" ]; then
		host_packages gcc-powerpc64le-linux-gnu libc6-dev-ppc64el-cross
	fi
	host_packages gcc libc6-dev make libelf1 kmod pkgconf xz-utils
}
