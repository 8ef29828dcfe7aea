# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034 # the programs use these variables
#
# What the programs of this collection share.

# shellcheck source=selftests/lib.sh
. "${LIB_DIR:-..}/lib.sh"

LOCKS=lockprof/locks SITES=lockprof/sites CONTENTION=lockprof/contention
STALLS=lockprof/stalls WAITING=lockprof/waiting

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

# csv COLUMNS ARGUMENT...: the rows, without the heading and the time in front.
csv()
{
	columns=$1
	shift
	lparprof locks --csv -o "$columns" "$@" 2>"$WORK/notes" | tr -d '\r' |
		awk -F, -v columns="$columns" 'NR > 1 {
			for (n = split(columns, name, ","); n; n--)
				printf "%s%s", $(NF - n + 1), (n > 1 ? "," : "\n")
		}'
}

# service NAME: make a cgroup of that name, for as_task.
service()
{
	need_cgroups
	if [ ! -d "$WORK/cgroups" ]; then
		mkdir "$WORK/cgroups"
		mount -t cgroup2 none "$WORK/cgroups"
		defer umount "$WORK/cgroups"
	fi
	mkdir "$WORK/cgroups/$1"
	defer eventually rmdir "$WORK/cgroups/$1"
}

# as_task COMM SERVICE COMMAND...: start a process of that name that runs a command of
# lock_load, in that service unless it is "-".  Sets TASK.
as_task()
{
	(
		# Moving waits for a lock too, so the name comes afterwards.
		[ "$2" = - ] || echo 0 >"$WORK/cgroups/$2/cgroup.procs"
		printf %s "$1" >/proc/self/comm
		shift 2
		echo "$*" >/proc/lock_load
		# A holder's cgroup is looked up when the wait ends.
		[ "$1" != grip ] || sleep 0.3
	) &
	TASK=$!
}

# Its result may be another writer's, but only "gripped" itself runs just then.
is_gripped()
{
	echo gripped >/proc/lock_load && read -r _gripped </proc/lock_load && [ "$_gripped" = 1 ]
}

# hog FORM [SERVICE [HOW]]: a process "hog" holds the lock until "run loosen".  Sets HOG.
hog()
{
	as_task hog "${2:--}" grip "$1" "${3:-0}"
	HOG=$TASK
	defer "[ ! -e /proc/lock_load ] || echo loosen >/proc/lock_load"
	eventually is_gripped || fail "$1 is not taken"
}

# is_stuck PID: lockprof says that it has waited for 20 ms.
is_stuck()
{
	_waited=$(cells $WAITING tb "pid=$1")
	[ "${_waited:-0}" -ge $((20000 * TB_PER_US)) ]
}

# victim FORM [SERVICE]: a process "victim" wants the lock, and is stuck.  Sets VICTIM.
victim()
{
	[ -e /proc/self/schedstat ] || [ "$(param lockprof kernel)" = 1 ] ||
		[ "${1%%.*}" != plain ] || skip "this kernel does not note when a task last ran"
	as_task victim "${2:--}" take "$1" 1
	VICTIM=$TASK
	eventually is_stuck $VICTIM || fail "$1 is not stuck in: $(cat "$DEBUGFS/$WAITING")"
}

# The hog lets go, and all finish.
relent()
{
	run loosen
	wait
}

# fields TABLE COLUMNS FILTER...: those columns, which commas separate, of the rows that match.
fields()
{
	_table=$1 _columns=$2
	shift 2
	awk -v columns="$_columns" -v filters="$*" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(filters, filter); next }
		{
			for (i = 1; i <= n; i++) {
				split(filter[i], part, "=")
				if ($at[part[1]] != part[2]) next
			}
			count = split(columns, name, ",")
			for (i = 1; i <= count; i++)
				printf "%s%s", $at[name[i]], i < count ? " " : "\n"
		}' "$DEBUGFS/$_table"
}

# Whether a busy spinlock tells its holder's CPU.  The generic queued one does not.
spinlocks_name_their_holder()
{
	! grep -q ' native_queued_spin_lock_slowpath$' /proc/kallsyms
}
