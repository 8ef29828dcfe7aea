#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# outside.sh [KERNEL]
#
# Builds modules outside the tree and runs lockprof/outside on them: the example of
# docs/lockprof-drivers.md, and every_call.c both named and rebuilt.  On 6.12, whose
# source we have, it also rebuilds two of the kernel's drivers, unchanged.

# shellcheck source=selftests/qemu/image.sh
. "$(dirname "$0")/../../qemu/image.sh"
# shellcheck source=selftests/lockprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

name=${1:-6.12}
kernel=$("$TOP/tools/scripts/kernel.sh" "$name")
product=$(dirname "$(product_image "$kernel")")
work=$CACHE/build/lockprof-outside-${name##*/}

# build DIR [ARGUMENT...]
build()
{
	kbuild "$kernel" "$1" "KBUILD_EXTRA_SYMBOLS=$product/Module.symvers" "-j$(nproc)" \
		"KCFLAGS=-Werror -I$TOP/include -I$product/generated ${2:-}" modules
}

rm -rf "$work"
mkdir -p "$work"/{example,named,rebuilt}
tests=lockprof/outside:headers.sh
if [ "$name" = 6.12 ]; then
	source=$("$TOP/tools/scripts/kernel.sh" --source)
	mkdir "$work/drivers"
	cp "$source"/drivers/{block/loop.c,scsi/ibmvscsi/ibmvscsi.[ch]} "$work/drivers/"
	echo 'obj-m := loop.o ibmvscsi.o' >"$work/drivers/Kbuild"
	build "$work/drivers" '-include lockprof_auto.h'
	tests=lockprof/outside
fi
for module in named rebuilt; do
	cp "$(dirname "$0")/every_call.c" "$work/$module/$module.c"
	cp "$TOP/selftests/kmod/lock/form_list.h" "$work/$module/"
	echo "obj-m := $module.o" >"$work/$module/Kbuild"
done
build "$work/named" -DNAMED
build "$work/rebuilt" '-include lockprof_auto.h'
block example.c >"$work/example/example.c"
echo 'obj-m := example.o' >"$work/example/Kbuild"
build "$work/example"

files=()
for module in "$work"/*/*.ko; do
	"${CROSS}objcopy" --strip-debug "$module"
	files+=(--file "$module")
done
"$TOP/selftests/qemu/kselftest.sh" --kernel "$name" "${files[@]}" -- "$tests"
