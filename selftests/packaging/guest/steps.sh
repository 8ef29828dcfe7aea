#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# steps.sh STEP: what system.sh does and checks as root in the Debian guest.  $OLD and
# $NEW are the releases of its two kernels.  The recipes come from docs/install.md.

# shellcheck source=selftests/tap.sh
. /files/given/selftests/tap.sh

VERSION=$(cat "$TOP/VERSION")
MODULES=(hcall_inst lockprof perfmon)
CLONE=/srv/user/lparprof
RELEASE_REGEX=$(uname -r | sed 's/[.+]/[&]/g')
unset CACHE
# Debugging information changes no instruction, and is slow to make.
export KCFLAGS=-g0

follow()
{
	bash -ex "$TOP/recipes/$1"
}

as_user()
{
	setpriv --reuid nobody --regid nogroup --clear-groups env HOME=/srv/user "$@"
}

install_packages()
{
	echo 'APT::Get::Assume-Yes "true";' >/etc/apt/apt.conf.d/yes
	dpkg --install "$TOP"/openssl_*.deb
	follow keys
	follow sign-dkms
	cd /files
	follow packages || { cat /var/lib/dkms/lparprof/*/build/make.log; false; }
}

upgrade_kernel()
{
	apt-get install -y "linux-image-$NEW" "linux-headers-$NEW"
}

prepare_to_build()
{
	echo 'APT::Get::Assume-Yes "true";' >/etc/apt/apt.conf.d/yes
	follow dependencies
	apt-get install git "linux-image-$NEW" "linux-headers-$NEW"
}

install_from_git()
{
	install -d -o nobody /srv/user
	cp -r /files/lparprof.git /srv/user/
	chown -R nobody /srv/user
	as_user git clone file:///srv/user/lparprof.git $CLONE
	cd $CLONE
	as_user make
	make install
}

install_again()
{
	cd $CLONE
	as_user make
	make install
}

# expect_working PREFIX MODULE_DIRECTORY
expect_working()
{
	local module

	expect_eq command "$(command -v lparprof)" "$1/bin/lparprof"
	expect_match version "$(lparprof --version)" " $VERSION\$"
	expect_eq 'loaded unasked' "$(grep -Ec '^(hcall_inst|lockprof|perfmon) ' /proc/modules)" 0
	for module in "${MODULES[@]}"; do
		expect_match path "$(modinfo -F filename "$module")" "/$RELEASE_REGEX/$2/$module.ko"
	done

	modprobe hcall_inst
	# The console is written to by hypervisor call.
	echo 'a line for the console' >/dev/hvc0
	expect_match hcalls "$(lparprof hcalls)" 'H_PUT_TERM_CHAR'

	cp -r "$TOP/outside" /root/
	cd /root/outside
	# kbuild makes a module's BTF from its debugging information.
	KCFLAGS='' make -C "/lib/modules/$(uname -r)/build" "M=$PWD" "LPARPROF_PREFIX=$1"
	expect_match versions "$(modprobe --dump-modversions outside.ko)" 'perfmon_create_context'
	expect_eq depends "$(modinfo -F depends outside.ko | tr , '\n' | sort | xargs)" \
		'lockprof perfmon'
	modprobe -a lockprof perfmon
	insmod outside.ko
	expect_match locks "$(cat /sys/kernel/debug/lockprof/locks)" '^outside_lock( \S+){4} 1234 '
	expect_match counters "$(cat /sys/kernel/debug/perfmon/counters)" \
		'^outside cpu-clock \S+ [1-9]'
	lparprof
	rmmod outside "${MODULES[@]}"
	cd /
}

expect_signed()
{
	local module

	for module in "${MODULES[@]}"; do
		expect_eq "$module's signer" "$(modinfo -F signer "$module")" 'Module CA'
	done
}

expect_nothing_left()
{
	expect_eq 'left behind' "$(find /etc /usr /var -regextype egrep \
		-regex '.*/[^/]*(lparprof|hcall_inst|lockprof|perfmon\.)[^/]*' \
		! -name lparprof-keys ! -path '*/linux-headers-*')" ''
	expect_eq 'module indexes' "$(grep -l hcall_inst /lib/modules/*/modules.dep || true)" ''
	expect_failure 1 'not found' modprobe hcall_inst
}

check_packages()
{
	expect_match dkms "$(dkms status)" "lparprof/$VERSION, $RELEASE_REGEX, ppc64le: installed"
	expect_eq 'changed files' "$(dpkg --verify lparprof lparprof-dkms)" ''
	expect_eq 'enabled units' "$(find /etc/systemd -name 'lparprof*' 2>/dev/null)" ''
	expect_signed
	expect_working /usr updates/dkms

	# No kernel here trusts the key; this is the refusal that the manual quotes.
	echo 1 >/sys/module/module/parameters/sig_enforce
	expect_failure 1 'Key was rejected by service' modprobe hcall_inst

	if [ "$(uname -r)" = "$NEW" ]; then
		apt-get purge "linux-image-$OLD"
		expect_eq left "$(find "/lib/modules/$OLD" -name '*.ko*' -o -name extra)" ''
		[ -s "/lib/modules/$NEW/extra/lparprof/Module.symvers" ] || fail 'no symbols'
	fi
	apt-get purge lparprof lparprof-dkms
	expect_nothing_left
}

check_source()
{
	expect_eq 'compiled by root' "$(find $CLONE ! -user nobody -name '*.o')" ''
	as_user make -C $CLONE
	expect_eq 'changes in the clone' "$(as_user git -C $CLONE status --porcelain)" ''
	dpkg --install "$TOP"/openssl_*.deb
	follow keys
	follow sign
	expect_signed
	expect_working /usr/local extra/lparprof
}

check_source_then_uninstall()
{
	expect_working /usr/local extra/lparprof
	make -C $CLONE uninstall
	expect_nothing_left
}

check_make_deb()
{
	make -C $CLONE deb
	apt-get install "$CLONE/.cache/dist/lparprof_${VERSION}_ppc64el.deb"
	expect_match version "$(/usr/bin/lparprof --version)" " $VERSION\$"
	dpkg-deb --info "$CLONE/.cache/dist/lparprof-dkms_${VERSION}_all.deb"
}

"$1"
