# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034 # the programs use these variables
#
# What the programs of this collection share.

# shellcheck source=selftests/lib.sh
. "${LIB_DIR:-..}/lib.sh"

LOCKS=lockprof/locks SITES=lockprof/sites CONTENTION=lockprof/contention

# start [PARAMETER...]
start()
{
	load lockprof "$@"
	load lock_load
	TB_PER_US=$(($(info lockprof tb_hz) / 1000000))
}

# load_file MODULE: one that the host has put in /files.
load_file()
{
	insmod "/files/$1.ko"
	defer "[ ! -d /sys/module/$1 ] || rmmod $1"
}

# run COMMAND...: a command of selftests/kmod/lock.
run()
{
	echo "$*" >/proc/lock_load || fail "lock_load refused: $*"
}

# ask COMMAND...: the same, and print its result.
ask()
{
	run "$@"
	cat /proc/lock_load
}

# What the last "take" saw for itself.
seen()
{
	case $1 in
	inside_tb) ask seen 0 ;;
	outside_tb) ask seen 1 ;;
	longest_tb) ask seen 2 ;;
	inside_yields) ask seen 3 ;;
	outside_yields) ask seen 4 ;;
	masks) ask seen 5 ;;
	inside_steals) ask seen 6 ;;
	outside_steals) ask seen 7 ;;
	esac
}

# forms REGEX
forms()
{
	grep -E "$1" /sys/module/lock_load/parameters/forms
}

# row TABLE FILTER...: set locks, hold_tb and so on from the one row that matches.
row()
{
	_table=$1
	shift
	_row=$(awk -v filters="$*" 'NR == 1 { split($0, name); n = split(filters, filter); next }
		{
			for (i = 1; i <= NF; i++) has[name[i] "=" $i] = NR
			for (i = 1; i <= n; i++) if (has[filter[i]] != NR) next
			rows++
			for (i = 1; i <= NF; i++) if ($i ~ /^(-|[0-9]+)$/) print name[i] "=" $i
		}
		END { exit rows != 1 }' "$DEBUGFS/$_table") ||
		fail "not one row with $* in: $(head -n 40 "$DEBUGFS/$_table")"
	eval "$_row"
}

# form_row FORM: the same for the lock that a form takes.
form_row()
{
	case ${1#*.} in
	raw_*) _name=the_raw_spinlock _type=spinlock ;;
	spin*) _name=the_spinlock _type=spinlock ;;
	read_* | write_*) _name=the_rwlock _type=rwlock ;;
	mutex*) _name=the_mutex _type=mutex ;;
	*) _name=the_rwsem _type=rwsem ;;
	esac
	case $1 in
	*read*) _mode='read' ;;
	*) _mode='write' ;;
	esac
	[ "${1%%.*}" = named ] || _name=lock_load:$_name
	row $LOCKS "name=$_name" type=$_type mode=$_mode
}

reset()
{
	set_param lockprof reset 1
}

# rows TABLE
rows()
{
	echo $(($(wc -l <"$DEBUGFS/$1") - 1))
}

# Under a kretprobe, the wait channel is the probe's trampoline.
is_blocked()
{
	grep -q '^State:.[DS]' "/proc/$1/status" &&
		grep -q 'mutex\|rwsem\|take\|visit\|trampoline' "/proc/$1/wchan"
}

# waiter FORM: start a process that takes it, and return once that sleeps.  Sets WAITER.
waiter()
{
	echo "take $1 1" >/proc/lock_load &
	WAITER=$!
	# If the test fails, a process that is still waiting must not block the unloading.
	defer "[ ! -e /proc/lock_load ] || echo let_go >/proc/lock_load"
	eventually is_blocked $WAITER || fail "$1 does not block"
}
