# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The machine that tests run on: what it is, and real work for it.  Nothing here
# writes to a disk or configures a network unless the machine is our own guest.
#
# Under emulation each process takes about 10 ms, so what tests call often uses only
# the shell's builtins.

CPU_DIR=/sys/devices/system/cpu

in_guest()
{
	[ -n "${LPARPROF_GUEST:-}" ]
}

# QEMU's own emulation names itself the same way, but has no /hypervisor node.
under_kvm()
{
	grep -qs linux,kvm /proc/device-tree/hypervisor/compatible
}

is_radix()
{
	while read -r _key _ _value; do
		[ "$_key $_value" != 'MMU Radix' ] || return 0
	done </proc/cpuinfo
	return 1
}

has_tracepoint()
{
	set -- /sys/kernel/tracing/events/*/"$1"
	[ -d "$1" ]
}

preempts()
{
	read -r _version </proc/version
	[ "${_version#*PREEMPT}" != "$_version" ]
}

has_kprobes()
{
	[ -d /sys/kernel/debug/kprobes ]
}

need_kprobes()
{
	has_kprobes || skip "this kernel has no kprobes"
}

need_cgroups()
{
	grep -qw cgroup2 /proc/filesystems || skip "this kernel has no cgroups"
}

# kernel_function NAME...: the first that this kernel has.
kernel_function()
{
	for _name; do
		! grep -q " [tT] $_name\$" /proc/kallsyms || break
	done
	echo "$_name"
}

# symbol_argument MODULE NAME: its address less the top bit, since the test modules take
# signed numbers; nothing if the kernel does not list it.
symbol_argument()
{
	sed -n "/ $2\t.$1.\$/{ s/ .*//; s/^c/0x4/; s/^d/0x5/; p; }" /proc/kallsyms
}

# Sets _cpus to the numbers of the online CPUs, from a list such as "0-3,8".
read_online_cpus()
{
	_cpus=
	read -r _ranges <"$CPU_DIR/online"
	_ranges=$_ranges,
	while [ -n "$_ranges" ]; do
		_range=${_ranges%%,*} _ranges=${_ranges#*,}
		_next=${_range%-*}
		while [ "$_next" -le "${_range#*-}" ]; do
			_cpus="$_cpus $_next" _next=$((_next + 1))
		done
	done
}

online_cpus()
{
	read_online_cpus
	# shellcheck disable=SC2086 # a line for each
	printf '%s\n' $_cpus
}

last_cpu()
{
	read_online_cpus
	echo "${_cpus##* }"
}

cpu_count()
{
	read_online_cpus
	# shellcheck disable=SC2086 # a word for each
	set -- $_cpus
	echo $#
}

need_two_cpus()
{
	[ "$(cpu_count)" -ge 2 ] || skip "needs two CPUs"
}

# Booted with stress_hpt, Linux hangs in timers_dead_cpu() with no module loaded.
can_unplug()
{
	! grep -qw stress_hpt /proc/cmdline
}

# set_online CPU 0|1
set_online()
{
	can_unplug || skip "with stress_hpt the kernel itself cannot take a CPU offline"
	echo "$2" >"$CPU_DIR/cpu$1/online"
}

# on_cpu CPU COMMAND...
on_cpu()
{
	taskset -c "$@"
}

# stay_on CPU: keep this shell there, and what it starts.
stay_on()
{
	read -r _self _ </proc/self/stat
	taskset -pc "$1" "$_self" >/dev/null
}

# eventually COMMAND...: until it succeeds, for a minute at most.
eventually()
(
	tries=600
	until "$@"; do
		[ $((tries -= 1)) -gt 0 ] || exit 1
		sleep 0.1
	done
)

# Ask the harness for one of these, and wait until it has been passed on:
#   host monitor COMMAND   a command of QEMU's monitor
#   host keys TEXT         input on the console, with printf's %b escapes
#   host page BASE64       a gzipped page, to leave in the cache
#   host migrate           live migration to a second QEMU
host()
{
	printf '%s\n' "$*" >/dev/hvc2
	read -r _ </dev/hvc2
}

# on_hypervisor COMMAND: under our KVM, run a shell command in the outer guest, whose
# kernel is the hypervisor, and print its output.  There, "vcpu_thread CPU" prints the
# id of the thread that runs that virtual CPU.
on_hypervisor()
{
	printf '%s\n' "$*" >&9
	while IFS= read -r _line; do
		case $_line in
		'end of output '*) return "${_line##* }" ;;
		esac
		printf '%s\n' "$_line"
	done <&9
} 9<>/dev/hvc3

find_disk()
{
	for DISK in /sys/bus/vio/drivers/ibmvscsi/*/host*/target*/*/block/sd*; do
		DISK=/dev/${DISK##*/}
		[ ! -b "$DISK" ] || return 0
	done
	return 1
}

# start_driver DRIVER [MODULE...]: of the VIO bus.  It may be built in, or not be there.
start_driver()
{
	modprobe -qa "$@" || :
	[ -d "/sys/bus/vio/drivers/$1" ]
}

# Sets DISK to a virtual SCSI disk, or fails.
start_disk()
{
	if in_guest; then
		find_disk && return
		start_driver ibmvscsi sd_mod && eventually find_disk && find_disk
	else
		find_disk
	fi
}

# Sets PEER to an address behind the virtual network adapter, or fails.
start_network()
{
	in_guest && start_driver ibmveth || return
	ip link set eth0 up
	ip address replace 10.0.2.15/24 dev eth0
	# QEMU answers for this address itself; the guest reaches nothing else.
	PEER=10.0.2.2
}

# disk_work READS
disk_work()
{
	dd if="$DISK" of=/dev/null bs=64k count="$1" iflag=direct 2>/dev/null
}

# network_work PACKETS
network_work()
{
	ping -q -A -c "$1" "$PEER" >/dev/null
}

# memory_work PROCESSES: page faults, which are hcalls on the hash MMU.
memory_work()
(
	left=$1
	while [ $((left -= 1)) -ge 0 ]; do
		/bin/true
	done
)

# with_bpftrace PROGRAM COMMAND...: run a command while the program is attached.
with_bpftrace()
(
	dir=$(mktemp -d)
	trap 'rm -r "$dir"' EXIT
	# It has the kernel's BTF, but will not start without this header.
	mkdir -p "$dir/include/linux"
	: >"$dir/include/linux/kconfig.h"
	program=$1
	shift
	for word; do
		printf "'%s' " "$(printf %s "$word" | sed "s/'/'\\\\''/g")"
	done >"$dir/command"
	BPFTRACE_KERNEL_SOURCE=$dir bpftrace -e "$program" -c "/bin/sh $dir/command"
)

# On a kernel that has kmemleak, fail if it finds anything.  It reports an object
# only once that is five seconds old and unchanged between two scans.
no_leaks()
{
	[ -e /sys/kernel/debug/kmemleak ] || return 0
	sleep 5
	echo scan >/sys/kernel/debug/kmemleak
	echo scan >/sys/kernel/debug/kmemleak
	! head -n 60 /sys/kernel/debug/kmemleak | sed 's/^/# /' | grep .
}
