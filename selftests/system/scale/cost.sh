# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# sh cost.sh: the memory for each CPU, and the longest that a reader keeps its own.  It needs a
# guest with 128 CPUs, of which only the first two are online.

# shellcheck source=selftests/all_modules.sh
. ../../all_modules.sh

set -e
next=2

# grow_to COUNT
grow_to()
{
	while [ $next -lt "$1" ]; do
		set_online $next 1
		next=$((next + 1))
	done
}

work_on()
{
	for cpu; do
		on_cpu "$cpu" sh -c "echo inject $((0x7e00)) 30 -1 0 0 0 1 >/proc/hcall_load
			echo many_sites 20 >/proc/lock_load
			echo take named.spin_lock 10 >/proc/lock_load
			echo loop 10 1000 >/sys/module/perfmon_load/parameters/run"
	done
}

bytes()
{
	for directory in $DIRECTORIES; do
		[ ! -d "$DEBUGFS/$directory" ] || info "$directory" memory_bytes
	done | awk '{ sum += $1 } END { print sum }'
}

# memory KEY DESCRIPTION: what one more CPU takes.
memory()
{
	before=$(bytes)
	grow_to $((next + 1))
	echo "scale.${KEYS}memory.$1 $((($(bytes) - before) / 1024)) KiB $2"
}

# stretches: the worst of all files.  Now and then every CPU ticks for a while, which the emulator
# adds to this one's time, so each file has the better of two rounds.
stretches()
{
	for directory in $DIRECTORIES $DIRECTORIES; do
		for file in "$DEBUGFS/$directory"/*; do
			echo "$(./stretch "$file") ${file#"$DEBUGFS"/}"
		done
	done >"$WORK/stretches"
	sort -n "$WORK/stretches" | awk '!seen[$2]++' | tail -n 1 |
		sed "s/^\([0-9]*\) /scale.${KEYS}stretch.$next \1 instructions at most, in /"
}

: "${KEYS:=}"
echo "scale.${KEYS}stretch.none $(./stretch /proc/version) instructions while reading /proc/version"
load hcall_inst
load lockprof
memory defaults "hcall_inst and lockprof"
set_param hcall_inst detail 3
memory attribution "the same with hcall_inst's detail=3"
rmmod hcall_inst
load hcall_inst
load perfmon
set_param lockprof kernel 1
memory recommended "all three modules, with kernel=1"
load lock_load
memory named "that with named locks"
rmmod lock_load hcall_inst lockprof perfmon

load_all
set_param perfmon events cpu-clock,cs
set_param hcall_inst detail 3
set_param lockprof detail 2
for count in 32 128; do
	first=$((count == 32 ? 0 : 32))
	grow_to $count
	# shellcheck disable=SC2046 # a word for each
	work_on $(seq $first $((count - 1)))
	stretches
done

# With so many CPUs, a worker adds up what SysRq prints.
mark_log
echo y >/proc/sysrq-trigger
sleep 1
expect_match SysRq "$(new_log | tr '\n' ' ')" 'totals follow.* 1280 .*the_spinlock.* waited '
