# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian packages of any suite and architecture, unpacked into the cache.  apt
# runs on private state, so this needs no root and leaves the host as it is.
# The suite "host" stands for the host's own Debian sources, and the architecture
# "source" for the index of source packages.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

host_packages debian-archive-keyring
HOST_ARCH=$(dpkg --print-architecture)
export HOST_ARCH

# One "URI SUITE" line for each Debian source of the host.
host_sources()
{
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
		'Identifier: Packages' |
		awk -v suite="^$(host_codename)(-updates|-security)?\$" \
			'$2 ~ suite && $3 == "main" && !seen[$2]++ { print $1, $2 }'
}

host_codename()
{
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# The mirror that the host installs from.
debian_mirror()
{
	host_sources | awk -v suite="$(host_codename)" '$2 == suite { print $1 }' | grep . ||
		die "apt has no source for Debian $(host_codename)"
}

apt_run()
{
	local dir=$1 arch=$2 command=$3

	shift 3
	"$command" -o "APT::Architecture=$arch" -o "APT::Architectures::=$arch" \
		-o "Dir::State::Lists=$dir/lists" -o "Dir::State::status=$dir/status" \
		-o "Dir::State::extended_states=$dir/extended_states" \
		-o "Dir::Cache=$dir/cache" -o Dir::Cache::pkgcache=pkgcache.bin \
		-o "Dir::Etc::sourcelist=$dir/sources.list" -o Dir::Etc::sourceparts=- \
		-o Debug::NoLocking=1 -o Acquire::Languages=none -o Acquire::Retries=3 \
		-o "APT::Sandbox::User=$(id -un)" "$@"
}

apt_prepare()
{
	local dir=$1 suite=$2 arch=$3
	local options="arch=$arch signed-by=/usr/share/keyrings/debian-archive-keyring.gpg" type=deb

	[ "$arch" != source ] || type='deb-src'
	say INDEX "Debian $suite $arch"
	mkdir -p "$dir/lists/partial" "$dir/cache/archives/partial"
	: >"$dir/status"
	if [ "$suite" = host ]; then
		host_sources
	else
		echo "$(debian_mirror) $suite"
	fi | sed "s|.*|$type [$options] & main|" >"$dir/sources.list"
	logged "$dir/log" apt_run "$dir" "$arch" apt-get update --error-on=any
}

# apt_in SUITE ARCH apt-get|apt-cache ARGUMENT...
# The index lasts a day: exact versions leave the archive.
apt_in()
{
	local suite=$1 arch=$2 dir=$PKG/apt/$1-$2

	shift 2
	once "$dir" "$(date +%F)" apt_prepare "$dir" "$suite" "$arch"
	apt_run "$dir" "$arch" "$@"
}

# debian_depends SUITE ARCH PACKAGE REGEX: the first dependency that matches.
debian_depends()
{
	apt_in "$1" "$2" apt-cache depends "$3" |
		awk -v want="$4" '$1 ~ /Depends:$/ && $2 ~ want && !found++ { print $2 }' |
		grep . || die "$3 ($1, $2) depends on nothing like $4"
}

# debian_download SUITE ARCH DIR PACKAGE...: the .deb files, without dependencies.
debian_download()
{
	local suite=$1 arch=$2 dir=$3

	shift 3
	say FETCH "$*"
	mkdir -p "$dir"
	(cd "$dir" && logged log apt_in "$suite" "$arch" apt-get download "$@")
}

# debian_unpack SUITE ARCH DIR PACKAGE...: their files, without dependencies.
debian_unpack()
{
	local suite=$1 arch=$2 dir=$3 deb

	shift 3
	debian_download "$suite" "$arch" "$dir/.debs" "$@"
	for deb in "$dir"/.debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -xC "$dir" --keep-directory-symlink
	done
	rm -r "$dir/.debs"
}

# debian_closure SUITE ARCH PACKAGE...: these and all that they depend on.
debian_closure()
{
	local suite=$1 arch=$2

	shift 2
	apt_in "$suite" "$arch" apt-get install --simulate --no-install-recommends "$@" |
		awk '$1 == "Inst" { print $2 }'
}

# debian_sysroot SUITE ARCH DIR PACKAGE...: a tree to link against or copy from.
debian_sysroot()
{
	local suite=$1 arch=$2 dir=$3 packages top link

	shift 3
	for top in bin sbin lib lib64; do
		mkdir -p "$dir/usr/$top"
		ln -sfn "usr/$top" "$dir/$top"
	done
	packages=$(debian_closure "$suite" "$arch" "$@")
	say FETCH "$* and what they need"
	# shellcheck disable=SC2086 # one word for each package
	debian_unpack "$suite" "$arch" "$dir" $packages 2> >(grep -v '^  FETCH' >&2)
	# An absolute link would lead out of the tree, into the host.
	while IFS= read -r link; do
		ln -sfnr "$dir$(readlink "$link")" "$link"
	done < <(find "$dir" -type l -lname '/*')
}

# debian_programs SUITE DIR PACKAGE...: programs of another suite that run on this
# machine.  They need their own C library, so each is pointed at the one in DIR.
debian_programs()
{
	local suite=$1 dir=$2 program loader libraries

	shift 2
	host_packages patchelf
	debian_sysroot "$suite" "$HOST_ARCH" "$dir" "$@"
	libraries=$dir/usr/lib/$(gcc -print-multiarch)
	while IFS= read -r program; do
		loader=$(patchelf --print-interpreter "$program" 2>/dev/null) || continue
		[[ $loader != "$dir"/* && -e $dir$loader ]] || continue
		patchelf --set-interpreter "$dir$loader" "$program"
		patchelf --force-rpath --set-rpath "$libraries" "$program"
	done < <(find "$dir/usr" -type f -executable ! -name '*.so*')
}
