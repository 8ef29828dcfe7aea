#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# install.sh built BUILD RELEASE   the modules built in BUILD, and the headers to match
# install.sh dkms                  the modules' sources for DKMS, and the headers to match
# install.sh remove                all of that, for every kernel
#
# Both ways add the manual and the SystemTap tapset.  The command installs itself.
# PREFIX and DESTDIR come from the environment.

# shellcheck source=tools/packaging/lib.sh
. "$(dirname "$0")/lib.sh"

: "${DESTDIR=}" "${PREFIX=/usr/local}"
INCLUDE=$DESTDIR$PREFIX/include/lparprof
DOC=$DESTDIR$PREFIX/share/doc/lparprof
TAPSET=$DESTDIR$PREFIX/share/lparprof/systemtap
# DKMS looks here, whatever the prefix.
SOURCES=$DESTDIR/usr/src/lparprof-$VERSION

# put DIR FILE...
put()
{
	install -D -m 644 -t "$@"
}

# put_tree FROM TO: replace the directory TO with a copy of FROM.
put_tree()
{
	rm -rf "$2"
	mkdir -p "$2"
	cp -rT --no-preserve=mode "$1" "$2"
	say INSTALL "$2"
}

# modules_dir RELEASE: dkms-symvers.sh uses the same directory.
modules_dir()
{
	echo "$DESTDIR/lib/modules/$1/extra/lparprof"
}

# owner DIR: prints who else has installed the modules there, if anyone has.
owner()
{
	local package

	if [ -L "$1/Module.symvers" ]; then
		echo DKMS
	elif [ -z "$DESTDIR" ] && [ -d "$1" ] && package=$(rpm -qf "$1" 2>/dev/null); then
		echo "the package $package"
	fi
}

update_module_index()
{
	[ -n "$DESTDIR" ] || PATH=$PATH:/usr/sbin:/sbin depmod "$1"
}

# The generated config.h comes on standard input.
install_headers()
{
	put_tree "$TOP/include" "$INCLUDE"
	cat >"$INCLUDE/lparprof/config.h"
}

install_modules()
{
	local build=$1 release=$2 dir module other

	dir=$(modules_dir "$release")
	other=$(owner "$dir")
	[ -z "$other" ] || die "$other has installed lparprof for $release; remove that first"
	# A module that is now switched off must not stay behind.
	rm -rf "$dir"
	for module in $(built_modules "$build"); do
		put "$dir" "$build/$module"
	done
	put "$dir" "$build/Module.symvers"
	update_module_index "$release"
	say INSTALL "$dir"
}

install_sources()
(
	cd "$TOP"
	rm -rf "$SOURCES"
	mkdir -p "$SOURCES"
	cp -r --parents -t "$SOURCES" Kbuild Kconfig Makefile VERSION include lib \
		tools/scripts/{lib,modules}.sh tools/packaging/dkms-symvers.sh
	for module in $(kconfig_symbols); do
		cp -r "${module,,}" "$SOURCES/"
	done
	# Older versions of DKMS run kbuild's "make clean" here, although we build in out/.
	# Kbuild then needs this file, which keeps it out of every directory.
	mkdir "$SOURCES/generated"
	{ kconfig_symbols | sed 's/.*/CONFIG_&=n/' && echo SELFTESTS=n; } \
		>"$SOURCES/generated/auto.conf"
	fill dkms.conf.in >"$SOURCES/dkms.conf"
	chmod -R u=rwX,go=rX "$SOURCES"
	say INSTALL "$SOURCES"
)

remove()
{
	local dir release

	[ ! -e "$DESTDIR/var/lib/dkms/lparprof/$VERSION" ] ||
		die "DKMS holds lparprof/$VERSION; remove its package, or run" \
			"'dkms remove --all lparprof/$VERSION' first"
	for release in "$DESTDIR"/lib/modules/*; do
		dir=$(modules_dir "${release##*/}")
		if [ -d "$dir" ] && [ -z "$(owner "$dir")" ]; then
			rm -r "$dir"
			rmdir --ignore-fail-on-non-empty "${dir%/*}"
			# The kernel itself may be long gone.
			if [ -d "$release/kernel" ]; then
				update_module_index "${release##*/}"
			fi
		fi
	done
	rm -rf "$INCLUDE" "$DOC" "$TAPSET" "$SOURCES"
	[ ! -d "${TAPSET%/*}" ] || rmdir --ignore-fail-on-non-empty "${TAPSET%/*}"
}

umask 022
case ${1:-} in
built)
	install_modules "$2" "$3"
	install_headers <"$2/generated/lparprof/config.h"
	;;
dkms)
	install_sources
	kconfig_symbols | sed 's/.*/#define CONFIG_& 1/' | config_header | install_headers
	;;
remove)
	remove
	exit
	;;
*)
	die "usage: install.sh built BUILD RELEASE | dkms | remove"
	;;
esac
put_tree "$TOP/tools/systemtap" "$TAPSET"
rm -rf "$DOC"
put_tree "$TOP/docs" "$DOC/docs"
put "$DOC" "$TOP/README.md"
mv "$TAPSET/examples" "$DOC/"
