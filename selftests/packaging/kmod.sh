#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What "make rpm KDIR=" decides before it compiles anything: the module package's name
# and paths for each vendor's kernel, and what it refuses.  rpm.sh installs the packages.

# shellcheck source=selftests/packaging/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/packaging/lib.sh
. "$TOP/tools/packaging/lib.sh"

host_packages openssl rpm
KERNEL=$("$TOP/tools/scripts/kernel.sh" 6.1)

# expect_package RELEASE SETTING NAME_VERSION_RELEASE DIRECTORY
expect_package()
{
	local options=(--target ppc64le --define "kdir $PWD" --define "_dbpath $PWD/db" kmod.spec)

	mkdir -p include/{config,generated}
	echo "#define UTS_RELEASE \"$1\"" >include/generated/utsrelease.h
	echo "$2" >include/config/auto.conf
	fill kmod.spec.in >kmod.spec
	expect_eq "package for $1" "$(rpmspec -q --qf '%{nvr}' "${options[@]}")" "$3"
	expect_eq "files for $1" \
		"$(rpmspec -P "${options[@]}" | sed -n '/^%files/,/^%changelog/{/^\//p}')" "$4/$1"
}

test_rhel_gets_a_kmod()
{
	expect_package 4.18.0-553.el8_10.ppc64le CONFIG_PPC64=y \
		"kmod-lparprof-$VERSION-1.k4.18.0_553.el8_10" /lib/modules
	expect_package 5.14.0-570.12.1.el9_6.ppc64le+debug CONFIG_PPC64=y \
		"kmod-lparprof-$VERSION-1.k5.14.0_570.12.1.el9_6+debug" /lib/modules
}

test_sles_gets_a_kmp()
{
	expect_package 5.14.21-150400.22-default CONFIG_SUSE_KERNEL=y \
		"lparprof-kmp-default-${VERSION}_k5.14.21_150400.22-1" /lib/modules
	expect_package 6.4.0-150600.23.25-kvmsmall CONFIG_SUSE_KERNEL=y \
		"lparprof-kmp-kvmsmall-${VERSION}_k6.4.0_150600.23.25-1" /lib/modules
	expect_package 6.12.0-160000.5-default CONFIG_SUSE_KERNEL=y \
		"lparprof-kmp-default-${VERSION}_k6.12.0_160000.5-1" /usr/lib/modules
}

# The module is one of the kernel's own, less its symbol versions.
test_without_symbol_versions_the_exact_kernel_is_required()
{
	xz -dcf "$KERNEL"/lib/modules/*/kernel/drivers/block/loop.ko* >whole
	"${CROSS}objcopy" --remove-section __versions whole loop.ko
	: >Module.symvers
	expect_eq requirements "$(echo "$PWD/Module.symvers" | "$PACKAGING/ksyms.sh" requires)" \
		"kernel-uname-r = $(cat "$KERNEL/release")"
}

# expect_refusal REGEX ARGUMENT...
expect_refusal()
{
	expect_failure 2 "$1" make -C "$TOP" rpm "CACHE=$PWD/cache" "${@:2}"
	[ ! -e cache/build/rpm/log ] || fail "rpmbuild ran before the refusal /$1/"
}

test_bad_headers_and_keys_are_refused_at_once()
{
	local kdir=KDIR=$KERNEL/build name

	for name in one two; do
		openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-384 -nodes \
			-subj /CN=$name -keyout $name.key -out $name.pem
	done
	headers_with big "$KERNEL/build" CONFIG_CPU_BIG_ENDIAN=y
	sed -i /CONFIG_CPU_LITTLE_ENDIAN/d big/include/config/auto.conf

	expect_refusal 'no kernel headers in /no/such' KDIR=/no/such
	expect_refusal 'no kernel headers in : ' KDIR=
	expect_refusal 'is a big-endian kernel' "KDIR=$PWD/big"
	expect_refusal 'SIGN_KEY= needs KDIR=' "SIGN_KEY=$PWD/one.key"
	expect_refusal 'SIGN_CERT= needs SIGN_KEY=' "$kdir" "SIGN_CERT=$PWD/one.pem"
	expect_refusal 'cannot sign with SIGN_KEY=/no/such' "$kdir" SIGN_KEY=/no/such
	expect_refusal 'cannot sign .*SIGN_CERT=.*one.key' "$kdir" "SIGN_KEY=$PWD/one.key"
	expect_refusal 'cannot sign .*two.pem' "$kdir" "SIGN_KEY=$PWD/one.key" \
		"SIGN_CERT=$PWD/two.pem"
}

run_tests
