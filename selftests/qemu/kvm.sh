# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2034 # boot.sh owns the settings
#
# A second hypervisor for boot.sh.  QEMU emulates an outer guest with one CPU, whose
# stock kernel runs KVM-HV; the guest under test is a guest of that.  Its terminals
# are wired to the outer guest's, so boot.sh talks to it as to any other.

kvm_check_options()
{
	[[ $cpu != power8 && $append != *disable_radix* ]] ||
		die "KVM inside QEMU has only the radix MMU; choose power9 or power10"
	[[ ${qemu_args[*]} != *-icount* ]] || die "KVM has no --icount or --steady"
	qemu_version=10
}

make_hypervisor()
{
	local root=$1/root from=$2 kernel=$3

	copy_programs "$from" "$root" usr/bin/qemu-system-ppc64
	mkdir -p "$root/usr/share/qemu"
	cp "$from"/usr/share/qemu/vof*.bin "$root/usr/share/qemu/"
	copy_drivers "$kernel" "$root" kvm-hv
	archive "$1"
}

# The outer guest's initramfs takes the place of the inner one's, and holds it.
kvm_initrd()
{
	local dir=$PKG/image/hypervisor root=$run/root from base

	from=$(sysroot qemu-system-ppc qemu-system-ppc qemu-system-data)
	base=$(base_image)
	once "$dir" "$(cat "$1/release")" make_hypervisor "$dir" "$from" "$1"
	mkdir -p "$root/guest"
	cp "$QEMU_DIR/kvm/init" "$root/"
	mv "$run/initrd" "$root/guest/"
	cp "$kernel_dir/vmlinux" "$root/guest/"
	{
		partition ",accel=kvm,kvm-type=HV,ic-mode=xics$machine" host "$smp" "$memory" \
			/guest/vmlinux /guest/initrd "$append"
		terminals console output control shell
		devices /guest/disk
	} >"$root/guest/arguments"
	archive "$run"
	cat "$base" "$dir/cpio" "$run/cpio" >"$run/initrd"
}

kvm_machine()
{
	local outer bytes

	outer=$("$TOP/tools/scripts/kernel.sh" 6.12)
	kvm_initrd "$outer"
	bytes=$(numfmt --from=iec "${memory%%,*}")
	partition ,cap-nested-hv=on "$cpu" 1 $((bytes / 1048576 + 2048)) "$outer/vmlinux" \
		"$run/initrd" ''
	terminals outer console output control inner-monitor
}

# QEMU loses the hypervisor decrementer's interrupt if it is due already when the guest is
# entered.  A virtual CPU that then spins keeps the real one until any other interrupt
# comes, so the outer guest gets a key press fifty times a second.
kvm_keep_ticking()
{
	local never keys

	exec {never}<> <(:) {keys}<>"$run/outer.in"
	while kill -0 "$qemu_pid" 2>/dev/null; do
		echo >&"$keys"
		read -r -t 0.02 -u "$never" || true
	done
}

# Prints why the outer guest failed, if it did.
kvm_trouble()
{
	trouble_in "$run/outer" || grep -a -m 3 '^qemu-system-ppc64: \|^KVM: ' "$run/outer" |
		grep -v ': warning: '
}
