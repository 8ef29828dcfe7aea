# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034 # the tests use these
#
# For the tests of all three modules together.

# shellcheck source=selftests/lib.sh
. ../../lib.sh

MODULES="hcall_inst lockprof perfmon"
DIRECTORIES="hcall_prof lockprof perfmon"
PMU_EVENTS=instructions,cpu-clock:period=20000000

# Each of them with all its probes attached.
load_all()
{
	load hcall_load
	load perfmon_load
	load hcall_inst detail=2
	load lockprof kernel=1
	load lock_load
	load perfmon events=$PMU_EVENTS functions=perfmon_load_loop
}

# A kernel that preempts may do so in a passage, which then counts as lost.
passages()
{
	set -- region=perfmon_load_loop event=instructions
	_lost=0
	! preempts || _lost=$(sum perfmon/regions lost "$@")
	echo $(($(sum perfmon/regions calls "$@") + _lost))
}

# "hcalls locks regions": what the modules have counted of the known loads.
counted()
{
	echo "$(sum hcall_prof/calls calls opcode=36)" \
		"$(sum lockprof/locks locks name=the_spinlock)" "$(passages)"
}

# expect_exact WHEN: on every CPU, known loads add just what they should.
expect_exact()
{
	# shellcheck disable=SC2046 # three numbers
	set -- "$1" $(counted) "$(cpu_count)"
	for _cpu in $(online_cpus); do
		on_cpu "$_cpu" sh -c "echo call 36 300 >/proc/hcall_load &&
			echo take named.spin_lock 200 >/proc/lock_load &&
			echo loop 10 1000 >/sys/module/perfmon_load/parameters/run"
	done
	expect_eq "$1" "$(counted)" "$(($2 + $5 * 300)) $(($3 + $5 * 200)) $(($4 + $5 * 10))"
}

# Those that are attached, less the one that the kernel keeps for itself.
kprobes()
{
	sed '/trampoline+0x0 *\(\[OPTIMIZED]\)*$/d' "$DEBUGFS/kprobes/list"
}

# Keep all three busy until the test ends.
start_storm()
{
	while [ ! -e "$WORK/calm" ]; do
		echo call $((0x7ff0)) 2000 >/proc/hcall_load
		echo take named.mutex_lock 2000 >/proc/lock_load
		echo masked 10 100000 >/sys/module/perfmon_load/parameters/run
		sleep 0.02
	done &
	STORM=$!
	trap ': >"$WORK/calm"; wait $STORM' EXIT
}
