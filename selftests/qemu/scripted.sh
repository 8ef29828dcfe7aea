# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For tests on the host whose machine or vmlinux boot.sh does not offer.

# shellcheck source=selftests/qemu/image.sh
. "$TOP/selftests/qemu/image.sh"

# scripted_guest KERNEL_DIR QEMU_ARGUMENT...: run standard input in a guest that has
# debugfs on /debug, and leave what it printed in ./console.
scripted_guest()
{
	mkdir -p root/debug
	cat >root/init <<-EOF
	#!/usr/bin/dash
	busybox mount -t debugfs none /debug
	[ ! -e /gcov ] || insmod /kselftest/modules/line_counts.ko
	$(cat)
	busybox sleep 1
	busybox reboot -f
	EOF
	chmod +x root/init
	qemu_packages
	archive .
	cat "$(base_image)" "$(product_image "$1")" cpio >initrd
	timeout 400 qemu-system-ppc64 "${@:2}" -m 2G -nographic -vga none -nic none -no-reboot \
		-initrd initrd -append 'console=hvc0 loglevel=5 cryptomgr.notests panic=-1' \
		</dev/null >console
	[ -z "${GCOV:-}" ] || keep_counts "$(product_dir "$1")" console "$*"
	! trouble_in console || fail "the kernel complained"
}
