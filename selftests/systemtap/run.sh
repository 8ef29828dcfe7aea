#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# run.sh KERNEL [OPTION of boot.sh]...
#
# Has the real stap build the examples and check.stp for that kernel, and runs
# guest/scripts.sh with them.

# shellcheck source=selftests/systemtap/toolchain.sh
. "$(dirname "$0")/toolchain.sh"

TAPSET=$TOP/tools/systemtap

# build NAME SCRIPT [ARGUMENT]...
build()
{
	say STAP "$1 for $kernel"
	(cd "$out" && logged "$out.log" env -u MAKEFLAGS "SYSTEMTAP_DIR=$out.cache" \
		"SYSTEMTAP_RUNTIME=$stap/usr/share/systemtap/runtime" \
		"SYSTEMTAP_TAPSET=$stap/usr/share/systemtap/tapset" \
		"$stap/stap" -p4 -a powerpc -r "$(realpath "$kernel_dir/build")" -I "$TAPSET" \
		-B "CROSS_COMPILE=$CROSS" -B CONFIG_DEBUG_INFO_BTF_MODULES= \
		-B "KBUILD_EXTRA_SYMBOLS=$product/Module.symvers" \
		-B "KCPPFLAGS=-I$TOP/include -I$product/generated" "${defines[@]}" -m "$@")
}

build_all()
{
	: >"$out.log"
	build check "$TOP/selftests/systemtap/check.stp"
	build per_call "$TAPSET/examples/per_call.stp" perfmon_load perfmon_load_loop \
		perfmon_event=instructions,context-switches
	build profile "$TAPSET/examples/profile.stp"
}

kernel=${1:?usage: run.sh KERNEL [OPTION of boot.sh]...}
shift
cross_toolchain
host_packages cpio
kernel_dir=$("$TOP/tools/scripts/kernel.sh" "$kernel")
product=$(dirname "$(product_image "$kernel_dir")")
stap=$(stap_translator)
runner=$(stap_runner)
out=$CACHE/build/systemtap-$kernel/scripts

# SystemTap 5.1 looks for a function that Linux 6.12 has renamed.
defines=()
grep -qw uprobe_unregister "$kernel_dir/build/Module.symvers" ||
	defines=(-DSTAPCONF_UPROBE_UNREGISTER_EXPORTED)

key=$(cat "$TAPSET"/*.stp* "$TAPSET"/examples/* "$TOP"/selftests/systemtap/{check.stp,run.sh} \
	"$TOP/include/perfmon.h" "$kernel_dir/.done" \
	<(grep perfmon "$product/Module.symvers") | cksum)
once "$out" "$key" build_all
exec "$TOP/selftests/qemu/kselftest.sh" --kernel "$kernel" --file "$runner" --file "$out" "$@" \
	-- systemtap/guest
