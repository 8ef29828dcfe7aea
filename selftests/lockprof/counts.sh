#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # row sets the columns
#
# The figures of named and rebuilt locks, against loads that are known.

# shellcheck source=selftests/lockprof/common.sh
. ./common.sh

BASIC='spin_lock read_lock write_lock mutex_lock down_read down_write'

# Each form is taken a different number of times, and has a site of its own.
test_every_form_counts_at_its_site()
{
	start
	count=0
	for form in $(forms '^(named|rebuilt|guard)\.'); do
		run take "$form" $((count += 1))
		case $form in
		named.*) site="the_ visit_${form#*.}" ;;
		rebuilt.*) site="lock_load:the_ visit_${form#*.}" ;;
		guard.*) site="lock_load:the_ guard_${form#*.}" ;;
		esac
		case $form in
		*read*) echo "$site read $count" ;;
		*) echo "$site write $count" ;;
		esac
	done | sort >"$WORK/wanted"
	expect_ge forms "$(wc -l <"$WORK/wanted")" 70
	awk 'NR > 1 {
		sub(/the_.*/, "the_", $1)
		split($3, site, ":")
		if (site[1] == "lock_load" && site[3] > 0 && !$6 && ($5 > 0 || $5 == "-"))
			print $1, site[2], $2, $4
	}' "$DEBUGFS/$SITES" | sort | diff "$WORK/wanted" - || fail "the sites differ"
	expect_eq "all locks" "$(sum $LOCKS locks)" "$(sum $SITES locks)"
	expect_eq "lost holds" "$(info lockprof lost.holds)" 0
}

test_forms_mask_what_the_kernel_masks()
{
	start
	for form in $(forms '^(named|rebuilt|guard)\..*(_bh|_irq|_irqsave|_try|spin_lock$)'); do
		run take "$form" 1
		run seen 5
		read -r masks </proc/lock_load
		case $form in
		*_irq*) expect_eq "$form" "$masks" 1 ;;
		*_bh*) expect_eq "$form" "$masks" 2 ;;
		*) expect_eq "$form" "$masks" 0 ;;
		esac
	done
}

test_threads_are_counted_exactly()
{
	start
	for form in named.spin_lock named.spin_trylock_irqsave named.write_lock_bh named.read_lock \
		named.mutex_lock named.down_read named.down_write rebuilt.spin_lock_irq \
		rebuilt.read_lock rebuilt.mutex_lock_killable rebuilt.down_write; do
		reset
		visits=$(ask threads $form 5 600)
		form_row $form
		expect_eq "$form" "$locks" 3000
		expect_le "$form blocks" "$blocks" 3000
		[ "${form#*read}" != "$form" ] || expect_eq "$form excludes" "$visits" 3000
		expect_eq "$form lost" "$(info lockprof lost.holds)" 0
	done
}

# A hold lies between the times measured just inside and just outside the lock.
test_holds_match_known_delays()
{
	start
	for form in $(forms '^(named|rebuilt)\.((spin|read|write|mutex)_lock|down_write)$') \
		$(forms '^guard\.(mutex|spinlock_irqsave)$'); do
		reset
		run take "$form" 4 2000
		form_row "$form"
		expect_ge "$form" "$hold_tb" $((8000 * TB_PER_US))
		expect_between "$form" "$hold_tb" "$(seen inside_tb)" "$(seen outside_tb)"
		expect_between "$form max" "$max_hold_tb" $((hold_tb / 4)) "$(seen longest_tb)"
		expect_eq "$form waits" "$blocks $wait_tb $max_wait_tb" "0 0 0"
	done
}

test_sleeping_readers_have_no_hold_time()
{
	start
	run take named.down_read 3 100
	run take named.down_write 2
	form_row named.down_read
	expect_eq readers "$locks $hold_tb $max_hold_tb $preempted" "3 - - -"
	form_row named.down_write
	expect_eq writers "$locks" 2
}

test_waits_match_known_delays()
{
	need_two_cpus
	start
	for family in named rebuilt; do
		for form in $BASIC; do
			case $form in
			read_lock) holder=write_lock ;;
			down_read) holder=down_write ;;
			write_lock) holder=read_lock ;;
			*) holder=$form ;;
			esac
			run block "$family.$holder" "$family.$form" 2 3000
			measured=$(cat /proc/lock_load)
			form_row "$family.$form"
			expect_eq "$family.$form blocks" "$blocks" 2
			expect_between "$family.$form" "$wait_tb" $((6000 * TB_PER_US)) "$measured"
			expect_between "$family.$form max" "$max_wait_tb" $((wait_tb / 2)) \
				$((wait_tb - 3000 * TB_PER_US))
			reset
		done
	done
}

test_the_waiter_gets_the_wait_and_the_holder_the_hold()
{
	need_two_cpus
	start
	run block named.spin_lock_bh named.spin_lock_irqsave 3 1000
	expect_eq waiter "$(cells $SITES blocks site~visit_spin_lock_irqsave:)" 3
	expect_eq holder "$(cells $SITES blocks site~visit_spin_lock_bh:)" 0
	expect_ge hold "$(cells $SITES hold_tb site~visit_spin_lock_bh:)" $((3000 * TB_PER_US))
}

test_a_failed_trylock_counts_nothing()
{
	need_two_cpus
	start
	stay_on 0
	for pair in named.spin_lock:named.spin 'named.write_lock:named.(read|write)' \
		named.mutex_lock:named.mutex 'rebuilt.spin_lock:(rebuilt|guard).spin' \
		'rebuilt.mutex_lock:(rebuilt|guard).mutex' \
		'rebuilt.down_write:(rebuilt.down|guard.rwsem)'; do
		tries=$(forms "^${pair#*:}.*_try")
		run hold "${pair%:*}"
		for form in $tries; do
			echo "take $form 3" >/proc/lock_load
			read -r taken </proc/lock_load
			echo "$taken"
		done >>"$WORK/taken"
		run let_go
	done
	expect_ge tries "$(wc -l <"$WORK/taken")" 14
	expect_eq taken "$(sort -u "$WORK/taken")" 0
	expect_eq "only the holders" "$(sum $LOCKS locks) $(sum $LOCKS blocks)" "6 0"
}

test_a_wait_that_is_killed_counts_but_takes_nothing()
{
	start
	run hold named.mutex_lock
	waiter named.mutex_lock_killable
	kill -9 "$WAITER"
	wait "$WAITER" 2>/dev/null || true
	run let_go
	form_row named.mutex_lock
	expect_eq figures "$locks $blocks" "1 1"
	expect_ge wait "$wait_tb" 1
}

test_interrupts_are_counted_exactly()
{
	start
	taken=$(ask interrupted 500)
	expect_eq spinlocks "$(sum $LOCKS locks name=interrupted)" "$taken"
	expect_eq readers "$(sum $LOCKS locks name=shared_with_ticker mode=read)" "$taken"
	expect_eq "lost holds" "$(info lockprof lost.holds)" 0
}

test_the_timebase_goes_back_during_a_hold()
{
	start
	run back_in_hold 3600
	expect_eq lost "$(rows $LOCKS) $(info lockprof lost.clock)" "0 1"
	run back_in_hold 0
	expect_eq afterwards "$(sum $LOCKS locks) $(info lockprof lost.clock)" "1 1"
}

test_a_storm_adds_up()
{
	start kernel=1
	taken=$(ask storm 4 300 1)
	counted=$(sum $LOCKS locks)
	expect_between "named and rebuilt forms" "$counted" $((taken / 4)) "$taken"
	expect_eq sites "$(sum $SITES locks)" "$counted"
	expect_eq waits "$(sum $SITES wait_tb)" "$(sum $LOCKS wait_tb)"
}

test_lockdep_knows_each_class_and_order()
{
	[ -e /proc/lockdep_chains ] || skip "this kernel does not prove locking"
	start
	run nest
	# Releasing the two spinlocks in the order of taking adds a chain without the first.
	grep -B 4 '] &nest_spinlocks\[i\]/1$' /proc/lockdep_chains |
		sed 's/^[^ ]* //' >"$WORK/chains"
	expect_match chains "$(xargs <"$WORK/chains")" \
		'&nest_rwsem &nest_mutex &nest_rwlock (&nest_spinlocks\[i\] ?){2}/1'
	grep -A 3 ': &nest_rwsem$' /proc/lockdep | grep -q -- '-> .* &nest_mutex$' ||
		fail "lockdep has not learnt the order"
}

test_one_name_of_several_types_has_a_row_for_each()
{
	start
	run nest
	expect_eq types "$(cells $LOCKS type name=nest | sort | xargs)" \
		"mutex rwlock rwsem spinlock"
	expect_eq spinlocks "$(cells $LOCKS locks name=nest type=spinlock)" 2
}

run_tests
