# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2034 # boot.sh owns the settings
#
# Runs QEMU for boot.sh and serves the guest's requests (see "host" in
# selftests/machine.sh) until it is gone.

qemu_pid='' qemu_status=0 fell_silent=''

qemu_program()
{
	local dir=$PKG/qemu-10

	case $qemu_version in
	host)
		qemu=(qemu-system-ppc64)
		;;
	10)
		once "$dir" 1 debian_unpack "$(host_codename)-backports" "$HOST_ARCH" "$dir" \
			qemu-system-ppc qemu-system-data
		qemu=("$dir/usr/bin/qemu-system-ppc64" -L "$dir/usr/share/qemu")
		;;
	*)
		die "no QEMU '$qemu_version'; there are: host 10"
		;;
	esac
}

# channel NAME: a character device that reads NAME.in and appends to NAME.
channel()
{
	rm -f "$run/$1.in" "$run/$1.out"
	mkfifo "$run/$1.in"
	ln -s /dev/null "$run/$1.out"
	touch "$run/$1"
	qemu+=(-chardev "pipe,id=$1,path=$run/$1,logfile=$run/$1,logappend=on")
}

qemu_command()
{
	# TCG has no cure for speculation, and the kernel's fallback is very slow.
	local caps=cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off
	local cmdline="console=hvc0 loglevel=6 panic=-1 panic_on_warn=1 oops=panic"

	# With addresses that vary, QEMU would translate each program anew.
	cmdline+=" mitigations=off cryptomgr.notests norandmaps$append"
	qemu_program
	if [ -n "$shell" ]; then
		timeout=0
		qemu+=(-chardev "stdio,id=console,signal=off,logfile=$run/console")
		cmdline+=" quiet"
	else
		channel console
	fi
	channel output
	rm -f "$run"/control.{in,out}
	mkfifo "$run"/control.{in,out}
	truncate -s 64M "$run/disk"
	qemu+=(-M "pseries,x-vof=on,$caps$machine" -cpu "$cpu" -smp "$smp" -m "$memory"
		-nodefaults -display none -no-reboot
		-kernel "$kernel_dir/vmlinux" -initrd "$run/initrd" -append "$cmdline"
		-chardev "pipe,id=control,path=$run/control"
		-device 'spapr-vty,chardev=console,reg=0x71000030'
		-device 'spapr-vty,chardev=output,reg=0x71000031'
		-device 'spapr-vty,chardev=control,reg=0x71000032'
		-device 'spapr-vscsi,reg=0x71000010' -device 'scsi-hd,drive=disk'
		-drive "id=disk,if=none,format=raw,cache=unsafe,file.locking=off,file=$run/disk"
		-netdev 'user,id=net,restrict=on' -device 'spapr-vlan,netdev=net,reg=0x71000020'
		"${qemu_args[@]}")
}

# qemu_start [ARGUMENT...]: each QEMU has a monitor of its own.
qemu_start()
{
	local qemu=("${qemu[@]}")

	monitor=monitor$((++instances))
	channel "$monitor"
	timeout --foreground -k 5 "$timeout" "${qemu[@]}" -mon "$monitor" "$@" \
		<&0 2>>"$run/qemu" &
	qemu_pid=$!
}

# Live migration to a second QEMU, which carries on as the guest's only one.
migrate()
{
	local source_pid=$qemu_pid source_monitor=$monitor stream=$run/migration

	mkfifo "$stream"
	qemu_start -incoming "exec:cat '$stream'"
	printf '%s\n' "migrate \"exec:cat >'$stream'\"" quit >"$run/$source_monitor.in"
	wait "$source_pid"
	rm "$stream"
}

serve()
{
	case $1 in
	verdict) echo "$2" >"$run/verdict" && return ;;
	monitor) echo "$2" >"$run/$monitor.in" ;;
	keys) printf '%b' "$2" >"$run/console.in" ;;
	migrate) migrate ;;
	esac
	echo served >&"$replies"
}

check_silence()
{
	((silence && SECONDS >= next_check)) || return 0
	next_check=$((SECONDS + 5))
	[ -z "$(find "$run"/{console,output} -newermt "$silence seconds ago")" ] || return 0
	fell_silent=y
	# QEMU itself may be what hangs.
	echo 'info registers -a' 1<>"$run/$monitor.in"
	sleep 2
	grep -a '^\(NIP\|MSR\) ' "$run/$monitor" | sed 's/\r//; s/^/# stuck at: /' >&2 || true
	qemu_stop
}

qemu_run()
{
	local qemu instances=0 next_check=0 monitor requests replies output line pending=''

	rm -f "$run"/{console,output,qemu,verdict}
	qemu_command
	exec {requests}<>"$run/control.out" {replies}<>"$run/control.in"
	exec {output}<"$run/output"
	qemu_start
	while kill -0 "$qemu_pid" 2>/dev/null || read -r -t 0 -u "$requests"; do
		# A read that times out leaves the start of a line.
		if IFS= read -r -t 0.2 -u "$requests" line; then
			line=$pending$line pending=''
			serve "${line%% *}" "${line#* }"
		else
			pending+=$line
		fi
		cat <&"$output"
		check_silence
	done
	wait "$qemu_pid" || qemu_status=$?
	cat <&"$output"
	qemu_pid=''
}

qemu_stop()
{
	[ -z "$qemu_pid" ] || kill "$qemu_pid" 2>/dev/null || true
}
