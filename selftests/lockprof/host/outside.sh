#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Rebuilds two drivers of the kernel's source, unchanged, with lockprof_auto.h, builds
# the example of docs/lockprof-drivers.md, and runs lockprof/outside on them.

# shellcheck source=selftests/qemu/image.sh
. "$(dirname "$0")/../../qemu/image.sh"
# shellcheck source=selftests/lockprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$("$TOP/tools/scripts/kernel.sh" 6.12)
source=$("$TOP/tools/scripts/kernel.sh" --source)
product=$(dirname "$(product_image "$kernel")")
work=$CACHE/build/lockprof-outside

# build DIR [ARGUMENT...]
build()
{
	kbuild "$kernel" "$1" "KBUILD_EXTRA_SYMBOLS=$product/Module.symvers" "-j$(nproc)" \
		"KCFLAGS=-Werror -I$TOP/include -I$product/generated ${2:-}" modules
}

rm -rf "$work"
mkdir -p "$work"/{drivers,example}
cp "$source"/drivers/{block/loop.c,scsi/ibmvscsi/ibmvscsi.[ch]} "$work/drivers/"
echo 'obj-m := loop.o ibmvscsi.o' >"$work/drivers/Kbuild"
build "$work/drivers" '-include lockprof_auto.h'
block example.c >"$work/example/example.c"
echo 'obj-m := example.o' >"$work/example/Kbuild"
build "$work/example"

files=()
for module in "$work"/*/*.ko; do
	"${CROSS}objcopy" --strip-debug "$module"
	files+=(--file "$module")
done
"$TOP/selftests/qemu/kselftest.sh" --kernel 6.12 "${files[@]}" -- lockprof/outside
