#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# rpm.sh CHECK: what ../rpm.sh checks in the guest.  old/ has the packages of $VERSION,
# and new/ those of $NEXT, whose modules are signed.

# shellcheck source=selftests/tap.sh
. /files/given/selftests/tap.sh

VERSION=$(cat "$TOP/VERSION")
RELEASE=$(uname -r)
MODULES=(hcall_inst lockprof perfmon)
DIR=/lib/modules/$RELEASE/extra/lparprof
cd "$TOP"
mkdir -p /var/tmp
echo root:x:0: >/etc/group

# record PATH [COMMAND]: a program there that only notes how it was called.
record()
{
	mkdir -p "${1%/*}"
	printf '#!/bin/sh\necho "%s $*" >>/tmp/calls\n%s\n' "${1##*/}" "${2:-}" >"$1"
	chmod +x "$1"
}

# expect_calls LINE...: since the last look.
expect_calls()
{
	expect_eq calls "$(cat /tmp/calls)" "$(printf '%s\n' "$@")"
	: >/tmp/calls
}

# expect_working VERSION SIGNER
expect_working()
{
	local module

	expect_match command "$(lparprof --version)" " $1\$"
	expect_eq 'loaded unasked' "$(grep -Ec '^(hcall_inst|lockprof|perfmon) ' /proc/modules)" 0
	for module in "${MODULES[@]}"; do
		modprobe "$module"
		expect_eq "$module's version" "$(cat "/sys/module/$module/version")" "$1"
		expect_eq "$module's signer" "$(modinfo -F signer "$module")" "$2"
	done
	# The console is written to by hypervisor call.
	echo 'a line for the console' >/dev/hvc0
	expect_match hcalls "$(lparprof hcalls)" H_PUT_TERM_CHAR
	grep -q perfmon_create_context "$DIR/Module.symvers"
	rmmod "${MODULES[@]}"
}

expect_nothing_left()
{
	expect_eq 'left behind' "$(find /etc /usr -name '*lparprof*' -o -name extra)" ''
	expect_failure 1 'not found' modprobe hcall_inst
}

# expect_needs_its_kernel PACKAGE REGEX: rpm refuses it beside another kernel.
expect_needs_its_kernel()
{
	rpm -i system.rpm
	expect_failure 2 "$2 is needed by" rpm -i --test other-kernel.rpm "$1"
	rpm -i kernel.rpm
}

check_kmod()
{
	local list=("$DIR"/{hcall_inst,lockprof,perfmon}.ko)

	expect_needs_its_kernel old/kmod-*.rpm 'kernel\(module_layout\) = 0x[0-9a-f]{8}'
	# There is no weak-modules yet, as outside RHEL.
	rpm -i old/lparprof-"$VERSION"-*.rpm old/kmod-*.rpm
	expect_working "$VERSION" ''
	expect_failure 1 'lparprof-dkms conflicts with' rpm -i old/lparprof-dkms-*.rpm
	expect_failure 1 'is needed by \(installed\) kmod-lparprof' rpm -e kernel

	expect_failure 1 'the package kmod-lparprof-.* has installed lparprof' \
		tools/packaging/install.sh built /no/such "$RELEASE"
	tools/packaging/install.sh remove
	rpm --verify lparprof kmod-lparprof

	record /usr/sbin/weak-modules 'cat >>/tmp/calls'
	rpm -U new/lparprof-"$NEXT"-*.rpm new/kmod-*.rpm
	expect_calls 'weak-modules --add-modules' "${list[@]}" \
		'weak-modules --remove-modules' "${list[@]}"
	expect_working "$NEXT" 'Module signer'

	rpm -e lparprof kmod-lparprof
	expect_calls 'weak-modules --remove-modules' "${list[@]}"
	expect_nothing_left

	check_dkms
}

# DKMS itself builds the modules in system.sh.
check_dkms()
{
	record /usr/sbin/dkms 'echo installed'
	rpm -i old/lparprof-dkms-*.rpm
	expect_calls "dkms install lparprof/$VERSION"
	rpm -U new/lparprof-dkms-*.rpm
	expect_calls "dkms status lparprof/$VERSION" "dkms remove --all lparprof/$VERSION" \
		"dkms install lparprof/$NEXT"
	expect_eq sources "$(ls /usr/src)" "lparprof-$NEXT"
	rpm -e lparprof-dkms
	expect_calls "dkms status lparprof/$NEXT" "dkms remove --all lparprof/$NEXT"
	expect_nothing_left
}

check_kmp()
{
	local flavor=${RELEASE##*-} kernel=${RELEASE%-*} step old new

	local name=lparprof-kmp-$flavor tail="--release 1 --kernelrelease $kernel --flavor $flavor"
	old="--name $name --version ${VERSION}_k${kernel//-/_} $tail"
	new="--name $name --version ${NEXT}_k${kernel//-/_} $tail"
	for step in pre post preun postun posttrans; do
		record /usr/lib/module-init-tools/kernel-scriptlets/kmp-$step
	done

	expect_needs_its_kernel old/*-kmp-*.rpm "ksym\($flavor:module_layout\) = [0-9a-f]+"
	rpm -i old/lparprof-"$VERSION"-*.rpm old/*-kmp-*.rpm
	expect_calls "kmp-pre $old 1" "kmp-post $old 1" "kmp-posttrans $old 1"
	# SUSE's scripts would have done this.
	depmod
	expect_working "$VERSION" ''

	expect_failure 1 "$name-k.* conflicts with" rpm -i new/*-kmp-*.rpm
	rpm -U new/lparprof-"$NEXT"-*.rpm new/*-kmp-*.rpm
	expect_calls "kmp-pre $new 2" "kmp-post $new 2" "kmp-preun $old 1" "kmp-postun $old 1" \
		"kmp-posttrans $new 2"
	expect_working "$NEXT" 'Module signer'

	rpm -e lparprof "$name"
	expect_calls "kmp-preun $new 0" "kmp-postun $new 0"
	depmod
	expect_nothing_left
}

"$1"
