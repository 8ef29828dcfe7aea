#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # row sets the columns
#
# Names, objects and sites: their lives and their limits.

# shellcheck source=selftests/lockprof/common.sh
. ./common.sh

test_many_locks_of_one_name_cost_no_memory()
{
	start
	run many 1
	bytes=$(info lockprof memory_bytes)
	run many 100000
	expect_eq locks "$(cells $LOCKS locks name=many)" 100001
	expect_eq rows "$(rows $LOCKS) $(rows $SITES)" "1 1"
	expect_eq memory "$(info lockprof memory_bytes)" "$bytes"
}

test_any_name_stays_one_field()
{
	start
	run odd_names
	LC_ALL=C sort >"$WORK/wanted" <<-'EOF'
	xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
	two\040words\012\033[2J
	\050other)
	\055
	\000
	a;b,"c"
	(other)
	EOF
	for table in $LOCKS $SITES; do
		cells "$table" name locks=1 | LC_ALL=C sort | diff "$WORK/wanted" - || fail "$table"
	done
}

test_names_past_the_limit_go_to_other()
{
	start max_names=16
	run names 30 2
	expect_eq limit "$(info lockprof limit.names)" 11
	expect_eq named "$(sum $LOCKS locks name~^name-)" 22
	expect_eq other "$(cells $LOCKS locks 'name=(other)' type=spinlock)" 38
	expect_eq lost "$(info lockprof lost.names)" 38
	run adapters 1
	run use 0 1
	expect_eq "with objects" "$(sum $LOCKS locks)" 67
}

test_sites_past_the_limit_still_count_for_their_name()
{
	start max_sites=16
	run names 30 2
	expect_eq names "$(cells $LOCKS name locks=2 | wc -l)" 30
	expect_eq known "$(sum $SITES locks site~:take:)" 32
	expect_eq other "$(sum $SITES locks 'site=(other)')" 28
	expect_eq lost "$(info lockprof lost.sites)" 28
}

test_a_site_has_its_name_while_its_first_user_is_held_up()
{
	need_kprobes
	start
	echo first_use 1 >/proc/lock_load &
	late=$!
	defer "[ ! -d /proc/$late ] || kill $late"
	eventually grep -q late_snprintf /proc/$late/wchan || fail "it is not held up"
	run first_use 0
	expect_eq meanwhile "$(cells $SITES locks name=raced site~:take_at_one_site:)" 1
	kill $late
	wait $late || true
	expect_eq afterwards "$(cells $SITES locks name=raced)" 2
}

test_objects_have_rows_of_their_own()
{
	start
	run adapters 3
	run use 0 10
	run use 2 7
	expect_eq tx "$(cells $LOCKS locks name=tx group=adapter | xargs)" "10 7"
	expect_eq "two locks of one name" "$(cells $LOCKS locks name=queue index=2)" 14
	expect_eq "each mode" "$(cells $LOCKS locks name=map index=0 | xargs)" "10 10"
	expect_eq rows "$(rows $LOCKS)" 12
	expect_eq site "$(cells $SITES locks name=tx)" 17
	for name in tx map reset; do
		expect_eq "$name holds" "$(sum $LOCKS hold_tb name=$name)" \
			"$(sum $SITES hold_tb name=$name)"
	done
	expect_ge readers "$(cells $LOCKS hold_tb name=map mode=read index=0)" $((10 * TB_PER_US))
}

test_an_unregistered_object_is_gone()
{
	start
	run adapters 3
	run use 0 10
	run use 1 5
	run use 2 1
	hold=$(sum $LOCKS hold_tb name=tx)
	run unregister 0
	run unregister 1
	run unregister 1
	expect_eq indices "$(cells $LOCKS index name=tx | sort | xargs)" "(gone) 2"
	expect_eq hold "$(sum $LOCKS hold_tb name=tx)" "$hold"
	expect_eq gone "$(cells $LOCKS locks name=tx 'index=(gone)')" 15
}

test_a_lock_that_outlives_its_object_spoils_no_other_row()
{
	start max_objects=16
	run adapters 1
	run use 0 3
	run unregister 0
	run churn 40 1
	run use 0 4
	run churn 40 1
	expect_eq tx "$(cells $LOCKS locks name=tx 'index=(gone)')" 7
	expect_eq readers "$(cells $LOCKS locks name=map mode=read 'index=(gone)')" 7
	expect_eq sessions "$(cells $LOCKS locks group=session)" 80
}

test_objects_past_the_limit_go_to_other()
{
	start max_objects=16
	run adapters 4
	for index in 0 1 2 3; do
		run use $index 1
	done
	expect_eq own "$(cells $LOCKS index name=reset | sort | xargs)" "(other) 0 1"
	expect_eq other "$(cells $LOCKS locks name=reset 'index=(other)')" 2
	expect_eq all "$(sum $LOCKS locks) $(sum $SITES locks)" "28 28"
	expect_eq lost "$(info lockprof lost.objects)" "$(sum $LOCKS locks 'index=(other)')"
	expect_eq "one row for the site" "$(cells $SITES locks name=reset)" 4
}

test_objects_come_and_go_while_the_tables_are_read()
{
	start
	run churn 5000 3 &
	first=$!
	run churn 5000 3 &
	second=$!
	last=0
	while [ "$last" -lt 30000 ] && { kill -0 $first || kill -0 $second; } 2>/dev/null; do
		now=$(sum $LOCKS locks group=session)
		expect_between "the total" "$now" "$last" 30000
		last=$now
	done
	wait $first
	wait $second
	expect_eq rows "$(rows $LOCKS)" 1
	expect_eq gone "$(cells $LOCKS locks name=state 'index=(gone)')" 30000
	expect_eq hold "$(cells $LOCKS hold_tb name=state)" "$(cells $SITES hold_tb name=state)"
	reset
	expect_eq "after reset" "$(rows $LOCKS)" 0
}

# It never unregisters its adapters.
test_a_consumer_that_unloads_leaves_its_figures()
{
	start max_objects=16 max_sites=16
	for round in 1 2 3 4; do
		run adapters 1
		run use 0 2
		run take named.spin_lock 5
		run take rebuilt.mutex_lock 1
		expect_eq "room in round $round" "$(cells $LOCKS locks name=tx index=0)" 2
		rmmod lock_load
		expect_eq gone "$(cells $LOCKS locks name=tx)" $((2 * round))
		insmod "$KSELFTEST/modules/lock_load.ko"
	done
	rmmod lock_load
	expect_eq site "$(cells $SITES locks site~^lock_load:visit_spin_lock:)" 20
	expect_eq rebuilt "$(cells $LOCKS locks name=lock_load:the_mutex)" 4
}

test_a_rebuilt_lock_is_named_by_its_last_member()
{
	start
	run spellings
	expect_eq names "$(awk 'NR > 1 { print $1, $6 }' "$DEBUGFS/$LOCKS" | sort | xargs)" \
		"lock_load:buckets 2 lock_load:lock_of 1 lock_load:member 5 lock_load:pointer 1"
	expect_eq "lost holds" "$(info lockprof lost.holds)" 0
}

# foreign_case CASE SLEEPS LOCKS: the 300 ms between two holds are in neither.
foreign_case()
{
	reset
	run foreign "$1" "$2" 300
	row $LOCKS mode=write
	expect_eq "case $1 $2" "$locks $(info lockprof lost.holds)" "$3 1"
	[ "$3" = 2 ] || expect_eq "case $1 $2 hold" "$hold_tb" 0
	# Only a stall within the last few instructions could reach this.
	expect_le "case $1 $2 hold" "$hold_tb" $((299000 * TB_PER_US))
}

test_a_release_by_other_code_gives_no_false_hold()
{
	start
	foreign_case 0 0 2
	foreign_case 0 1 2
	foreign_case 1 1 1
	foreign_case 2 0 1
	foreign_case 2 1 1
}

test_holds_past_the_limit_are_lost_but_their_locks_count()
{
	start
	run pile 20
	expect_eq locks "$(cells $LOCKS locks name=lock_load:pile)" 20
	expect_eq lost "$(info lockprof lost.holds)" $((20 - $(info lockprof limit.spinning_holds)))
}

test_sleeping_holds_that_share_a_set()
{
	start
	run collide 9
	expect_eq "locks and lost holds" "$(sum $LOCKS locks) $(info lockprof lost.holds)" "9 3"
}

run_tests
