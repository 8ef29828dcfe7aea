#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Installs lparprof in a Debian system under QEMU: from the packages, and from a git
# clone.  guest/steps.sh has what runs there.
#
# The guests compile under emulation, which is slow.  So the disk that each such step
# leaves is kept, until the step or the product's sources change; the checks always
# run, on a copy.

# shellcheck source=selftests/packaging/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/packaging/debian.sh
. "$HERE/debian.sh"

host_packages git
STATES=$CACHE/build/system
SYSTEM=$(debian_system)
# Only signing may need it, so it is not in the system's repository.
OPENSSL=$PKG/debian/openssl
once "$OPENSSL" 1 debian_download host ppc64el "$OPENSSL" openssl

product_key()
{
	(cd "$TOP" && find Kbuild Kconfig Makefile VERSION hcall_inst include lib lockprof \
		perfmon tools -type f -print0 | sort -z | xargs -0 cksum) | cksum
}

# What every guest gets, in ./given.
gather()
{
	mkdir -p given/recipes
	(cd "$TOP" && cp --parents selftests/tap.sh tools/scripts/lib.sh VERSION "$OLDPWD/given")
	outside_module given/outside
	cp "$OPENSSL"/*.deb given/
	recipe Debian 2 >given/recipes/packages
	recipe 'From source' >given/recipes/dependencies
	recipe 'Signing for secure boot' >given/recipes/keys
	recipe 'Signing with DKMS' >given/recipes/sign-dkms
	recipe 'Signing by hand' >given/recipes/sign
}

# step_key STEP: its commands, the recipes that it follows, and what it installs.
step_key()
{
	local commands

	commands=$(sed -n "/^$1()/,/^}/p" "$HERE/guest/steps.sh")
	echo "$commands"
	sed -n 's|^\tfollow \(\S*\).*|given/recipes/\1|p' <<<"$commands" | xargs -r cat
	[[ $1 != install_* ]] || product_key
}

# guest DISK KERNEL STEP [FILE...]
guest()
{
	in_debian "$1" "$2" "OLD=$OLD_RELEASE NEW=$NEW_RELEASE /files/steps.sh $3" given "${@:4}"
}

run_step()
{
	local dir=$1 parent=$2 kernel=$3 step=$4 files=()

	case $step in
	install_packages)
		make -C "$TOP" deb
		files=("$CACHE"/dist/lparprof{,-dkms}_"$VERSION"_*.deb)
		;;
	install_from_git)
		# Of the tree as it is now, whether or not that is committed.
		unpack_tarball origin
		git -C origin init -q
		git -C origin add .
		git -C origin -c user.name=test -c user.email= commit -qm 'The tree under test'
		git clone -q --bare origin lparprof.git
		files=(lparprof.git)
		;;
	esac
	rm -f "$dir/log"
	overlay "$parent/disk" "$dir/disk"
	logged "$dir/log" guest "$dir/disk" "$kernel" "$step" "${files[@]}"
}

# after KERNEL:STEP...: prints the directory of the disk that these steps leave.
after()
{
	local parent=$SYSTEM item step key

	for item; do
		step=${item#*:}
		key=$({ stat -c %y "$parent/.done" && step_key "$step"; } | cksum)
		once "$STATES/$step" "$key" \
			run_step "$STATES/$step" "$parent" "${item%:*}" "$step" >&2
		parent=$STATES/$step
	done
	echo "$parent"
}

# check KERNEL CHECK KERNEL:STEP...
check()
{
	local state

	gather
	state=$(after "${@:3}")
	overlay "$state/disk" disk
	guest "$PWD/disk" "$1" "$2"
}

test_packages_work_and_leave_nothing()
{
	check 6.1 check_packages 6.1:install_packages
}

test_packages_follow_a_new_kernel()
{
	check 6.12 check_packages 6.1:install_packages 6.1:upgrade_kernel
}

test_source_works()
{
	check 6.1 check_source 6.1:prepare_to_build 6.1:install_from_git
}

test_source_follows_a_new_kernel_and_leaves_nothing()
{
	check 6.12 check_source_then_uninstall 6.1:prepare_to_build 6.1:install_from_git \
		6.12:install_again
}

test_make_deb_on_power()
{
	check 6.1 check_make_deb 6.1:prepare_to_build 6.1:install_from_git
}

run_tests
