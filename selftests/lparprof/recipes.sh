#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The commands of the manual, as its pages have them: first the jobs of docs/recipes.md,
# then all others.  selftests/manual/commands.sh has put them into ./commands.

# shellcheck source=selftests/lparprof/partition_common.sh
. ./partition_common.sh

HERE=$PWD
OUT=$WORK/out
PATH=$WORK:$PATH
TAB=$(printf '\t')

# The one command that matches PATTERN becomes $command, and its table's $headings.
look_up()
{
	command=
	while IFS=$TAB read -r _text _headings; do
		# shellcheck disable=SC2254 # a pattern
		case $_text in
		$1)
			[ -z "$command" ] || fail "the manual has two commands like '$1'"
			command=$_text headings=$_headings
			;;
		esac
	done <"$HERE/commands"
	[ -n "$command" ] || fail "the manual has no command like '$1'"
}

# shown PATTERN [LOAD]: run that command in $WORK, up to a pipe, and keep its output.
#
# No test may depend on what fits into so many seconds.  So, as docs/recipes.md allows,
# they give way to a command that runs LOAD, or else to the snapshot FILE.  "make" and
# "./benchmark" also stand for LOAD.
shown()
{
	look_up "$1"
	_time='--input FILE'
	if [ $# -gt 1 ]; then
		_time='-- make'
		printf '#!/bin/sh -e\n. %s\nDISK=%s PEER=%s\n%s\n' "$KSELFTEST/machine.sh" \
			"${DISK:-}" "${PEER:-}" "$2" >"$WORK/make"
		[ -x "$WORK/make" ] || { chmod +x "$WORK/make" && ln -s make "$WORK/benchmark"; }
	fi
	command=${command%% | *}
	_rest=${command% 1}
	case ${_rest##* } in
	*[!0-9]*) ;;
	*) _rest=${_rest% *} ;;
	esac
	[ "$_rest" = "$command" ] || command="$_rest $_time"
	case $command in
	*NAME*) command=${command%NAME*}$NAME${command#*NAME} ;;
	*VIEW*) command=${command%VIEW*}$VIEW${command#*VIEW} ;;
	esac

	run_command
}

# replayed PATTERN: that command measures nothing, so it runs as it stands.
replayed()
{
	look_up "$1"
	run_command
}

run_command()
{
	cd "$WORK" || exit
	eval "$command" >raw 2>notes || fail "$command: status $?: $(cat notes)"
	cd "$HERE" || exit
	tr -s ' ' <"$WORK/raw" >"$OUT"
	[ -z "$headings" ] || has "^$headings\$"
}

# row_of REGEX: the first line of the output that matches.  Its spaces come singly.
row_of()
{
	grep -Em 1 -- "$1" "$OUT" || fail "$command: no /$1/ in '$(cat "$OUT")'"
}

# has REGEX...
has()
{
	for _regex; do
		row_of "$_regex" >/dev/null
	done
}

# first_row REGEX: the line below the first headings matches, and becomes $row.
first_row()
{
	row=$(awk 'below { print; exit } /^[A-Z]+ [A-Z]/ { below = 1 }' "$OUT")
	expect_match "$command" "$row" "$1"
}

record()
{
	shown 'lparprof save hcalls --by caller *' "$1"
}

need_devices()
{
	in_guest || skip 'needs the virtual network and disk of our guest'
	start_network
	start_disk
}

need_modprobe()
{
	in_guest || skip 'needs the modules where modprobe finds them'
	defer modprobe -r hcall_inst lockprof perfmon
}

loaded()
{
	_loaded=
	for _module in hcall_inst lockprof perfmon; do
		[ ! -d /sys/module/$_module ] || _loaded="$_loaded $_module"
	done
	echo "${_loaded# }"
}

test_a_slow_adapter()
{
	need_devices
	start detail=1
	unit=$((0x$(basename "$(readlink /sys/class/net/eth0/device)")))
	sent=$(cat /sys/class/net/eth0/statistics/tx_packets)
	# QEMU's adapter is never busy, so ten sends of ten seconds with H_BUSY are acted.
	record "network_work 50; disk_work 20
		echo inject 288 10 1 5120000000 0 $unit >/proc/hcall_load"
	sent=$(($(cat /sys/class/net/eth0/statistics/tx_packets) - sent))

	shown 'lparprof hcalls --by device -c ?send*'
	has '^host[0-9]+ H_SEND_CRQ '
	first_row '^eth0 H_SEND_LOGICAL_LAN [0-9]+ [^ ]+ ([89]|[1-9][0-9])\.[0-9]+s 10$'
	expect_between sends "$(echo "$row" | cut -d' ' -f3)" 60 $((sent + 10))
	shown 'lparprof hcalls --by rc -c send*'
	has '^H_SEND_LOGICAL_LAN 1 H_BUSY retry 10 '
	shown 'lparprof hcalls --device *'
	has 'H_SEND_LOGICAL_LAN' '[0-9]s .*#'
	shown 'lparprof hcalls --by device [0-9]*'
	has '^eth0 H_SEND_LOGICAL_LAN .* 10 0$' '^host[0-9]+ H_SEND_CRQ '
}

test_a_storm_of_dma_mappings()
{
	need_devices
	start detail=1
	record 'disk_work 100'
	shown 'lparprof hcalls --by device *tce*'
	has '^host[0-9]+ H_[A-Z_]*TCE[A-Z_]* [0-9]{3,} '
	# The SCSI core maps the buffers, and is their origin if it is a module.
	driver=ibmvscsi
	[ ! -e /sys/module/scsi_mod/initstate ] || driver=scsi_mod
	shown 'lparprof hcalls --by caller *tce*'
	has "^H_[A-Z_]*TCE[A-Z_]* [^ ]+ $driver:[^ ]+ [0-9]+\$"
	shown 'lparprof hcalls --folded *'
	has "^$driver;[^ ]*;H_[A-Z_]*TCE[A-Z_]* [0-9]+\$"
}

test_a_process_that_churns_the_hash_table()
{
	! is_radix || skip 'needs the hash MMU'
	start detail=1
	# No table in QEMU is small enough to fill, so H_PTEG_FULL is acted.
	record "echo inject 8 25 -6 >/proc/hcall_load; exec $HERE/churn 3000"
	shown 'lparprof hcalls --by task -c *'
	has '^H_REMOVE [0-9]+ churn '
	expect_ge 'its H_ENTER' "$(row_of '^H_ENTER [0-9]+ churn ' | cut -d' ' -f4)" 3000
	shown 'lparprof hcalls --by syscall *'
	has '^H_ENTER page fault [0-9]{4,} ' '^H_REMOVE munmap [0-9]{4,} '
	shown 'lparprof hcalls --by rc -c enter *'
	has '^H_ENTER -6 H_PTEG_FULL normal 25 '
}

# PowerVM's replies are acted: a partition at its cap, in a pool with room.
test_short_of_entitlement_or_of_processors()
{
	act_powervm 50 1 0 8
	order consume 50 600
	load hcall_inst
	shown 'lparprof save FILE [0-9]*' \
		"echo vpa 0 $VPA_ENTITLEMENT_WAIT $SECOND >/proc/hcall_load"
	shown 'lparprof partition [0-9]*'
	first_row '^capped [0-9] [0-9]+ 0.50 [0-9.]+ [0-9.]+% [0-9.]+ [1-9][0-9.]*% 0% '
	shown 'lparprof partition --by core *'
	has '^CORE STEAL ENT-WAIT PROC-WAIT ' '^ ?0 [1-9][0-9.]*% [1-9][0-9.]*% 0% '
	shown 'lparprof partition'
	has '^capped '
	need_kernel_part dtl
	shown 'lparprof partition --dispatches *' 'echo log 0 9 4 7 0 5120000 >/proc/kernel_dtl'
	has '^time-slice time-slice 9 [^ ]+ 90.0ms '
}

test_the_service_behind_the_calls()
{
	need_devices
	use_cgroups
	start detail=1
	# With an I/O scheduler, older kernels leave each request to a kworker.
	scheduler=/sys/block/${DISK##*/}/queue/scheduler
	defer "echo $(sed 's/.*\[//; s/\].*//' "$scheduler") >$scheduler"
	echo none >"$scheduler"
	in_cgroup system.slice/web.service true
	in_cgroup system.slice/backup.service true
	join="echo \$\$ >$CGROUPS/system.slice"
	shown 'lparprof save hcalls --by caller *' "$join/web.service/cgroup.procs; network_work 50
		echo rtas 2 0 0 >/proc/hcall_load; $join/backup.service/cgroup.procs; disk_work 20"
	shown 'lparprof hcalls --by cgroup *'
	has '^H_SEND_LOGICAL_LAN /system.slice/web.service [0-9]+ ' \
		'^H_SEND_CRQ /system.slice/backup.service [0-9]+ '
	shown 'lparprof hcalls --cgroup web *'
	has '^H_SEND_LOGICAL_LAN ping ibmveth [0-9]+$'
	shown 'lparprof rtas --by cgroup *'
	has '^get-time-of-day /system.slice/web.service 2 '
	in_cgroup db2.service true
	shown 'lparprof hcalls --cgroup db2 *' \
		"echo \$\$ >$CGROUPS/db2.service/cgroup.procs; echo call $NULL 9 >/proc/hcall_load"
	has '^ ?[0-9]+ H_SET_SPRG0 hcall_load 9 '
	shown 'lparprof hcalls --by stack --folded *' 'network_work 5'
	has 'sendto;.*;ibmveth:ibmveth_start_xmit;.*H_SEND_LOGICAL_LAN [0-9]+$'
	load perfmon
	shown 'lparprof events -e cpu-clock --by comm,stack *' 'memory_work 10'
	has '^cpu-clock[^;]*;[^;]+;[^ ]*;[^ ]+ [0-9]+$'
}

test_a_stall_on_a_lock()
{
	in_guest || skip 'only QEMU is sure to take the CPU that is offered'
	[ "$(last_cpu)" != 0 ] || skip 'needs two CPUs'
	! under_kvm || skip 'acts PowerVM, and KVM would still be named in the device tree'
	load hcall_load
	echo powervm >/proc/hcall_load
	load lockprof
	load lock_load
	shown 'lparprof locks --kernel [0-9]*' \
		'echo block plain.mutex_lock plain.mutex_lock 3 >/proc/lock_load'
	has '^lock_load:visit_mutex_lock\+0x[0-9a-f]+ mutex write [^ ]+ 3 '

	shown 'lparprof save FILE [0-9]*' '{
		echo adapters 2; echo use 1 7; echo take named.spin_lock_bh 20 0 2
		echo block named.spin_lock named.spin_lock_irq 3 2000; } >/proc/lock_load'
	NAME=the_spinlock
	shown 'lparprof locks [0-9]*'
	first_row '^the_spinlock spinlock write - 26 '
	shown 'lparprof locks --by site -c NAME [0-9]*'
	first_row '^the_spinlock spinlock write lock_load:visit_spin_lock_irq:[0-9]+ 3 '
	shown 'lparprof locks --by site * preempted *'
	first_row '^the_spinlock spinlock write lock_load:visit_spin_lock_bh:[0-9]+ 20 .* 20$'
	shown 'lparprof locks --by site --hold *'
	has ' lock_load:visit_spin_lock_bh:[0-9]+ 20 '
	shown 'lparprof locks --folded *'
	has '^the_spinlock;lock_load:visit_spin_lock_irq:[0-9]+ [1-9][0-9]*$'
	shown 'lparprof locks --by object'
	has '^tx spinlock write adapter 1 7 '
	shown 'lparprof locks'
	has '^tx spinlock write adapter 7 '
}

test_a_hot_lock()
{
	need_cgroups
	load hcall_inst
	load lockprof
	load lock_load
	shown 'lparprof locks --by stack,holder -o *' '{
		printf victim >/proc/self/comm
		echo block plain.mutex_lock plain.mutex_lock 2 500000
		} >/proc/lock_load'
	first_row ' 2 [0-9.]+m?s lock_load / .*;lock_load:visit_mutex_lock$'
	set_param lockprof kernel 1
	set_param lockprof detail 2
	defer set_param lockprof detail 0
	shown 'lparprof save FILE [0-9]*' '{
		printf victim >/proc/self/comm
		echo block plain.mutex_lock plain.mutex_lock 2 500000
		echo call named.spin_lock 20 2; } >/proc/lock_load'
	# shellcheck disable=SC2016 # for the inner shell
	shown 'lparprof locks --by holder_stack *' 'order() { echo "$*" >/proc/lock_load; }
		is_gripped() { order gripped && grep -qx 1 /proc/lock_load; }
		(printf hog >/proc/self/comm; order grip plain.mutex_lock 0) &
		eventually is_gripped
		order take plain.mutex_lock 1 &
		eventually grep -q visit_mutex_lock /sys/kernel/debug/lockprof/waiting
		sleep 1; order loosen; wait'
	first_row ' hog .*;lock_load:grip_asleep'
	shown 'lparprof locks --by cgroup *'
	has ' mutex write / [0-9]+ '
	shown 'lparprof locks --by hcall -o *'
	has '^the_spinlock 0x7004 40 2(\.0+)? [0-9.]+%$'

	shown 'lparprof locks --by stack,holder [0-9]*'
	has ' lock_load / 2 .*;lock_load:visit_mutex_lock$'
	shown 'lparprof locks --by hcall [0-9]*'
	has '^the_spinlock spinlock write - 0x7000 20 '
	shown 'lparprof locks --kernel --histogram *'
	has ' mutex write [0-9.]+m?s .*#'
	shown 'lparprof locks --hold --histogram *'
	has '^the_spinlock spinlock write .* 100% '
	shown 'lparprof stalls --kind lock'
	has ' lock_wait .* victim done .*lock_load '
}

# Records some seconds from 03:12 on, in which LOAD runs, where the service would.
record_the_night()
{
	in_guest || skip 'sets the clock'
	defer "rm -r /var/log/lparprof; date -s @\$((\$(date +%s) + $(($(date +%s) - $(date +%s -d \
		03:12))))) >/dev/null"
	date -s 03:12 >/dev/null
	lparprof record --kernel -- sh -c "$1"
}

test_a_stall_in_the_night()
{
	start detail=1
	load lockprof
	load lock_load
	record_the_night "printf culprit >/proc/self/comm; echo rtas 1 0 500 >/proc/hcall_load
		echo block plain.mutex_lock plain.mutex_lock 3 >/proc/lock_load
		echo call $NULL 70 >/proc/hcall_load"
	replayed 'lparprof stalls --from 03:10 --to 03:15'
	has '^[0-9-]+ 03:1[2-4]:.* rtas get-time-of-day .* culprit '
	replayed 'lparprof locks --kernel --from *'
	has '^lock_load:visit_mutex_lock\+0x[0-9a-f]+ mutex write [^ ]+ 3 '
	replayed 'lparprof --from 03:10 --to 03:15'
	has '^get-time-of-day 1 '
	replayed 'lparprof hcalls --from * 1m'
	has '^H_SET_SPRG0 70 '
	replayed 'lparprof save --from *'
	expect_eq saved "$(ask calls hcalls -c $NULL --input "$WORK/FILE")" 70

	rmmod lock_load lockprof
	defer modprobe -r lockprof perfmon
	shown 'lparprof record --load *' true
	replayed 'lparprof cpus --input run'
	has "^ ?$(last_cpu) .*%"
	replayed 'lparprof enable --detail 2'
	detail_is 2 || fail 'detail is not 2'
}

# expect_page FILE REGEX...: it is a whole page, whose figures match.
expect_page()
{
	expect_eq "the end of $1" "$(tail -n 1 "$WORK/$1")" '</html>'
	sed -n '/^<script type="application.json"/,/^<.script>/p' "$WORK/$1" >"$OUT"
	shift
	has "$@"
}

test_one_page_about_the_third_hour()
{
	start detail=1
	record_the_night "echo call $NULL 70 >/proc/hcall_load"
	replayed 'lparprof --html * --from *'
	expect_page night.html '"H_SET_SPRG0",[0-9]+,70,' '"title":"Hcall latency"'
	shown 'lparprof --html * now.html *' "echo call $NULL 80 >/proc/hcall_load"
	expect_page now.html '"H_SET_SPRG0",[0-9]+,80,'

	rm -rf "$WORK/run"
	date -s 10:30 >/dev/null
	lparprof record --dir "$WORK/run" -- true
	date -s 11:30 >/dev/null
	lparprof record --dir "$WORK/run" -- sh -c 'echo inject 32 1 -1 >/proc/hcall_load'
	replayed 'lparprof diff --input run *'
	expect_page third.html '"new".*H_PUT_TCE reported a hardware error|a hardware error.*"new"'
	replayed 'lparprof explain --input run *'
	expect_page whole.html 'H_PUT_TCE reported a hardware error'
}

test_findings()
{
	start detail=1
	lparprof save "$WORK/A" -- true
	bad='echo inject 32 1 -1 >/proc/hcall_load'
	shown 'lparprof explain [0-9]*' "$bad"
	has 'critical: H_PUT_TCE reported a hardware error'
	shown 'lparprof explain'
	has 'info: H_PUT_TCE reported a hardware error'
	lparprof save "$WORK/B" -- sh -c "$bad"
	ln -s B "$WORK/FILE"
	replayed 'lparprof explain --input FILE'
	has 'critical: H_PUT_TCE '
	replayed 'lparprof explain A B'
	has 'critical, new: H_PUT_TCE '
}

test_a_frozen_second()
{
	start detail=1
	before=$(date +%s)
	printf culprit >/proc/self/comm
	order rtas 1 0 1000
	shown 'lparprof rtas --slowest *'
	began=$(row_of '^get-time-of-day [^ ]+ [^ ]+ [0-9.]+s done [0-9]+ [0-9]+ culprit [0-9.]+$')
	began=${began#* }
	expect_between start "$(date +%s -d "${began%%.*}")" $((before - 1)) "$(date +%s)"
	shown 'lparprof rtas'
	has '^get-time-of-day [1-9]'
	shown 'lparprof stalls'
	has ' rtas get-time-of-day [0-9]+ [0-9]+ culprit done .*;hcall_load:do_rtas'
	shown 'lparprof stalls --kind rtas *'
	has ' rtas get-time-of-day '
	shown 'lparprof stalls --trace *'
	expect_match trace "$(cat "$WORK/stalls.json")" '"name":"get-time-of-day","cat":"rtas"'
}

test_a_call_that_is_stuck_now()
{
	start detail=1
	order_on 0 begin $FAKE
	shown 'lparprof hcalls --slowest'
	has '^0x7e00 .* running 0 '
	sleep 0.1
	shown 'lparprof'
	expect_match report "$(sed -n '/^STUCK/,$p' "$OUT")" '^0x7e00 '
	order_on 0 end $FAKE 0
	shown 'lparprof hcalls --slowest'
	! grep -q '^0x7e00 .* running ' "$OUT" || fail 'still running'
}

# Two calls so long that they come first.
LONGEST="echo inject $NULL 2 0 2560000000000 >/proc/hcall_load"

test_totals_intervals_and_snapshots()
{
	start
	order call $NULL 700
	shown 'lparprof hcalls'
	has '^H_SET_SPRG0 700 '
	shown 'lparprof cpus'
	has "^ ?$(last_cpu) .*%"
	shown 'lparprof status'
	has '^hcall_inst counting '
	shown 'lparprof export'
	has '^lparprof_hcall_calls_total\{call="H_SET_SPRG0"\} 700$'
	shown 'lparprof save FILE'
	expect_eq saved "$(ask calls hcalls -c $NULL --input "$WORK/FILE")" 700
	shown 'lparprof hcalls --json *' "$LONGEST"
	has '"interval":true' \
		'"hcalls":\[\{"name":"H_SET_SPRG0","calls":2,"total_ns":[0-9]+,"max_ns":[0-9]+\}\]'
	VIEW=hcalls
	shown 'lparprof VIEW --help'
	has '^ p99_ns P99 '
	look_up 'lparprof top'
	# shellcheck disable=SC2086 # several words
	TERM=vt220 ./terminal 'q quit' q -- $command 2>"$WORK/notes" ||
		fail "$command: $(cat "$WORK/notes")"

	shown 'lparprof save hcalls --by task *' "echo call $NULL 22 >/proc/hcall_load"
	shown 'lparprof hcalls --by task --input *'
	has '^H_SET_SPRG0 [0-9]+ make 22 '

	shown 'lparprof save old.json *' "echo call $NULL 1 >/proc/hcall_load"
	shown 'lparprof save new.json *' "echo call $NULL 500 >/proc/hcall_load"
	shown 'lparprof diff old.json *'
	has '^A: old.json, .* B: new.json, ' '^hcalls H_SET_SPRG0 1 500 ' '^TIME A-TOTAL B-TOTAL '
	mv "$WORK/old.json" "$WORK/A"
	mv "$WORK/new.json" "$WORK/B"
	shown 'lparprof diff A *'
	has '^hcalls H_SET_SPRG0 '
}

test_loading_for_once_and_for_good()
{
	need_modprobe
	load hcall_load
	shown 'lparprof --load *' "$LONGEST"
	has '^CPUS HYPERVISOR STEAL CEDED ' '^H_SET_SPRG0 2 '
	expect_eq 'left loaded' "$(loaded)" ''

	mkdir /etc/modules-load.d
	defer rm -r /etc/modules-load.d
	shown 'echo * modprobe *'
	expect_eq 'for monitoring' "$(loaded), $(cat /etc/modules-load.d/lparprof.conf)" \
		'hcall_inst, hcall_inst'
	shown 'modprobe perfmon'
	expect_eq 'for SystemTap' "$(loaded)" 'hcall_inst perfmon'
	shown 'modprobe -a *'
	shown 'printf *'
	expect_eq all "$(loaded), $(xargs </etc/modules-load.d/lparprof.conf)" \
		'hcall_inst lockprof perfmon, hcall_inst lockprof perfmon'
}

# QEMU 7.2's counters may stand still, so any count will do.  ../perfmon checks the counts.
test_pmu_events()
{
	need_modprobe
	shown 'modprobe perfmon events=*'
	shown 'lparprof events * --list'
	has '^cycles generic ' '^cpu-clock software '
	shown 'lparprof events'
	has '^cycles [0-9]' '^instructions [0-9]'
	shown 'lparprof events * -e cycles*' true
	has 'interval of' '^cycles [0-9]' '^instructions [0-9]'
	echo text >"$WORK/FILE"
	shown 'lparprof events * -e instructions,*' true
	has '^dTLB-load-misses '
	shown 'lparprof events * --metrics cpi*' true
	has '^cpi ' '^l1d_misses '
	shown 'lparprof events * --metrics tlb*' true
	has '^dtlb_misses '
	shown 'lparprof events --strings *'
	has '^r400f6:name=PM_BR_MPRED_CMPL$'
	shown 'lparprof events * --function *do_fil*'
	has '^do_fil[ep]_open instructions [0-9]'
	shown 'lparprof events * --function path*'
	has '^text$' '^path_openat instructions [0-9]'
	shown 'lparprof events * --sample *' 'cat /sys/module/perfmon/parameters/events'
	has 'cache-misses:k:freq=997'
	# QEMU has no cache misses, and so no samples.
	! in_guest || has '^No samples'
}

run_tests
