#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# .config, menuconfig and the checks of "make modules".  Nothing is compiled here;
# source.sh shows that kbuild follows the choice.

# shellcheck source=selftests/packaging/lib.sh
. "$(dirname "$0")/lib.sh"

host_packages kconfig-frontends-nox tmux
# Each kernel brings its own Kconfig parser.
KERNELS=("$("$TOP/tools/scripts/kernel.sh" 6.1)/build"
	"$("$TOP/tools/scripts/kernel.sh" 6.12)/build")

# configure KDIR: all that "make modules" does with ./config before kbuild starts.
configure()
{
	LPARPROF_CONFIG=$PWD/config "$TOP/tools/scripts/modules.sh" "$1" build --version >/dev/null
}

# expect_modules NAMES: config.h and kbuild's variables both have just these.
expect_modules()
{
	local kernel

	for kernel in "${KERNELS[@]}"; do
		configure "$kernel"
		expect_eq config.h "$(sed -n 's/^#define CONFIG_\(.*\) 1$/\1/p' \
			build/generated/lparprof/config.h | xargs)" "$1"
		expect_eq auto.conf "$(sed -n 's/^CONFIG_\(.*\)=y$/\1/p' build/generated/auto.conf |
			sort | xargs)" "$1"
	done
}

test_default_is_everything()
{
	expect_modules 'HCALL_INST LOCKPROF PERFMON'
	grep -qx "#define LPARPROF_VERSION \"$VERSION\"" build/generated/lparprof/config.h
	: >config
	expect_modules 'HCALL_INST LOCKPROF PERFMON'
}

test_choice_follows_each_edit()
{
	recipe 'Choosing modules' >config
	expect_modules 'HCALL_INST PERFMON'
	echo '# CONFIG_HCALL_INST is not set' >config
	expect_modules 'LOCKPROF PERFMON'
	printf 'CONFIG_%s=n\n' HCALL_INST LOCKPROF PERFMON >config
	expect_modules ''
	rm config
	expect_modules 'HCALL_INST LOCKPROF PERFMON'
}

test_as_editors_save_it()
{
	local text

	for text in 'CONFIG_PERFMON=n' '# no PMU\r\nCONFIG_PERFMON=n\r\n\r\n'; do
		printf '%b' "$text" >config
		expect_modules 'HCALL_INST LOCKPROF'
	done
}

test_warning_from_kconfig_stops_the_build()
{
	local kernel line

	for kernel in "${KERNELS[@]}"; do
		for line in CONFIG_PERFMOM=n 'CONFIG_PERFMON = n' PERFMON=n CONFIG_PERFMON=m \
			$'\xef\xbb\xbfCONFIG_PERFMON=n' CONFIG_LOCKPROF=n; do
			printf 'CONFIG_LOCKPROF=y\n\n%s\n' "$line" >config
			expect_failure 1 "$PWD/config: .*:3:warning: .*(PERFMO|LOCKPROF)" \
				configure "$kernel"
		done
	done
	[ ! -e build/generated/lparprof/config.h ] || fail 'a refused choice was applied'
}

# press REGEX KEY...: type once the screen matches.
press()
{
	local tries=600

	until tmux -S socket capture-pane -p | grep -Eq "$1"; do
		((--tries)) || fail "no /$1/ on the screen: $(tmux -S socket capture-pane -p)"
		sleep 0.1
	done
	tmux -S socket send-keys "${@:2}"
}

test_menuconfig()
{
	unpack_tarball tree
	trap 'tmux -S socket kill-server' EXIT
	tmux -S socket -f /dev/null new-session -d -x 100 -y 30 \
		'make -C tree menuconfig; echo "status $?"; cat'
	press '\[\*\] lockprof.ko' Down n
	press '\[ \] lockprof.ko' Tab Enter
	press 'save your new configuration' Enter
	press 'status 0' Enter
	cp tree/.config config
	expect_modules 'HCALL_INST PERFMON'
}

test_bad_kdir()
{
	mkdir -p empty x86/include/generated
	echo '#define CONFIG_X86 1' >x86/include/generated/autoconf.h
	expect_failure 2 'no kernel headers in /no/such: .*KDIR=' \
		make -C "$TOP" modules "CACHE=$PWD/cache" KDIR=/no/such
	expect_failure 2 "no kernel headers in $PWD/empty" \
		make -C "$TOP" modules "CACHE=$PWD/cache" "KDIR=$PWD/empty"
	expect_failure 2 'x86 is not a kernel for POWER LPARs' \
		make -C "$TOP" modules "CACHE=$PWD/cache" "KDIR=$PWD/x86"
	expect_failure 2 'a space or a colon .*BUILD=' \
		make -C "$TOP" modules "CACHE=$PWD/cache/a b" "KDIR=${KERNELS[0]}"
	[ ! -e cache ] || fail "a refused build left $(find cache)"
}

run_tests
