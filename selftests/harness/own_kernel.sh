#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# VMLINUX=, KDIR= and MODULES=, with Debian's packages for POWER unpacked as a user would.

# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tools/scripts/debian.sh
. "$TOP/tools/scripts/debian.sh"

STOCK=$("$TOP/tools/scripts/kernel.sh" 6.1)
OTHER=$("$TOP/tools/scripts/kernel.sh" 6.12)
RELEASE=$(cat "$STOCK/release")
VENDOR=$PKG/vendor
HEADERS=$VENDOR/usr/src/linux-headers-$RELEASE

once "$VENDOR" "$RELEASE" debian_unpack host ppc64el "$VENDOR" "linux-headers-$RELEASE" \
	"linux-headers-${RELEASE%-*}-common" linux-kbuild-6.1

# refused REGEX VARIABLE...
refused()
{
	expect_failure 2 "$1" make -C "$TOP" demo "${@:2}"
}

test_wrong_parts_are_refused()
{
	local good=("VMLINUX=$STOCK/vmlinux" "KDIR=$HEADERS")

	echo kernel | gzip >vmlinuz
	refused 'vmlinuz is gzip compressed data; decompress' "${good[@]}" "VMLINUX=$PWD/vmlinuz"
	refused 'not a little-endian kernel for POWER' "${good[@]}" "VMLINUX=$TOP/README.md"
	refused 'VMLINUX: /no/such is not a file' "${good[@]}" VMLINUX=/no/such
	refused "KDIR= must name the headers of $RELEASE" "${good[0]}"
	refused 'VMLINUX= must name' "${good[1]}"
	refused 'has no include/generated/utsrelease.h' "${good[@]}" "KDIR=$PWD"
	refused "KDIR is for Linux 6.12.*, but VMLINUX is $RELEASE" "${good[@]}" "KDIR=$OTHER/build"
	refused "MODULES is for Linux 6.12.*, but VMLINUX is $RELEASE" "${good[@]}" \
		"MODULES=$OTHER/lib/modules/$(cat "$OTHER/release")"
	refused 'kernel has no modules' "${good[@]}" "MODULES=$PWD"
	refused 'both name a kernel' "${good[@]}" KERNEL=6.12
	expect_failure 2 'VMLINUX= must name' make -C "$TOP" test "${good[1]}"
}

test_demo_without_drivers_says_so()
{
	touch before
	make -C "$TOP" demo "VMLINUX=$STOCK/vmlinux" "KDIR=$HEADERS" >output 2>&1
	for line in "Linux $RELEASE" 'without MODULES=' 'has no disk\.' 'has no network\.' \
		'H_PUT_TERM_CHAR'; do
		expect_match output "$(cat output)" "$line"
	done
	expect_eq "files written" "$(find "$VENDOR" -newer before)" ''
}

test_demo_with_drivers_does_real_work()
{
	make -C "$TOP" demo "VMLINUX=$STOCK/vmlinux" "KDIR=$HEADERS" \
		"MODULES=$STOCK/lib/modules" >output
	expect_match disk "$(cat output)" '^264 H_SEND_CRQ [0-9]{3}'
	expect_match network "$(cat output)" '^288 H_SEND_LOGICAL_LAN [0-9]{3}'
}

run_tests
