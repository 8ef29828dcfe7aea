#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What goes to other programs, as they see it: metrics, alert rules, units, folded stacks.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

exported()
{
	[ -d tables ] || sample tables
	lparprof export --input tables metrics.prom
	promtool check metrics <metrics.prom
	expect_eq 'series that come twice' "$(grep -v '^#' metrics.prom | sed 's/ [^ ]*$//' |
		sort | uniq -d)" ''
}

has_lines()
{
	expect_eq 'lines that are missing' "$(grep -vxFf "$1" || true)" ''
}

test_metrics_are_in_seconds_and_anyone_may_read_them()
{
	exported
	has_lines metrics.prom <<-'EOF'
		lparprof_hcall_calls_total{call="H_ENTER"} 1000
		lparprof_hcall_seconds_total{call="H_ENTER"} 0.1
		lparprof_hcall_retries_total{call="H_SEND_LOGICAL_LAN"} 25
		lparprof_hcall_duration_seconds_bucket{call="H_SEND_LOGICAL_LAN",le="4e-06"} 0
		lparprof_hcall_duration_seconds_bucket{call="H_SEND_LOGICAL_LAN",le="1.6e-05"} 98
		lparprof_hcall_duration_seconds_bucket{call="H_SEND_LOGICAL_LAN",le="0.065536"} 100
		lparprof_hcall_duration_seconds_sum{call="H_SEND_LOGICAL_LAN"} 0.095
		lparprof_rtas_duration_seconds_bucket{call="event-scan",le="0.262144"} 0
		lparprof_rtas_duration_seconds_count{call="event-scan"} 1
		lparprof_hcall_running_seconds 0.5
		lparprof_cpu_steal_seconds_total 1
		lparprof_cpu_online_seconds_total 20
		lparprof_lost_events_total{module="hcall_inst",reason="nesting"} 0
		lparprof_module_loaded{module="lockprof"} 0
	EOF
	expect_eq mode "$(stat -c %a metrics.prom)" 644
}

test_routine_codes_have_a_metric_of_their_own()
{
	sample tables
	add_column tables/hcall_prof/calls normal 7
	add_column tables/hcall_prof/rtas normal 2
	exported
	has_lines metrics.prom <<-'EOF'
		lparprof_hcall_normal_total{call="H_ENTER"} 7
		lparprof_hcall_errors_total{call="H_ENTER"} 10
		lparprof_rtas_normal_total{call="ibm,set-xive"} 2
	EOF
}

test_what_is_not_known_is_no_metric()
{
	sample tables
	sed -i 's/^\([01] [0-9]* [0-9]* [0-9]* [0-9]*\) [0-9]*/\1 -/' tables/hcall_prof/cpus
	exported
	! grep steal metrics.prom || fail 'steal is exported'
}

test_labels_are_escaped_and_bounded()
{
	sample tables
	printf '%s\n' '9000 a"b\134c\012\377 1 999999999 1 1 0 0 1' \
		'(other) (other) 7 1 1 1 0 0 7' \
		>>tables/hcall_prof/rtas
	seq 500 | awk '{ print $1, "call" $1, 1, $1, 1, 1, 0, 0, 1 }' >>tables/hcall_prof/rtas
	exported
	has_lines metrics.prom <<<'lparprof_rtas_calls_total{call="a\"b\\134c\\012\\377"} 1'
	expect_eq 'series and their sum' \
		"$(awk '/^lparprof_rtas_calls_total/ { n++; sum += $2 } END { print n, sum }' \
		metrics.prom)" \
		'101 513'
}

test_alerts_fire_when_they_should()
{
	promtool check rules "$TOP/tools/monitoring/alerts.yml"
	promtool test rules "$HERE/alerts.yml"
}

test_systemd_accepts_the_units()
{
	build_sanitized install "PREFIX=$PWD/usr"
	systemd-analyze verify --man=no usr/lib/systemd/system/* >verdict 2>&1
	expect_eq complaints "$(grep lparprof verdict || true)" ''
	expect_match command "$(cat usr/lib/systemd/system/*.service)" \
		"^ExecStart=$PWD/usr/bin/lparprof "
}

test_a_flame_graph_has_driver_caller_and_hcall()
{
	sample tables
	lparprof hcalls --folded --input tables >stacks
	diff stacks - <<-EOF
		kernel;hpte_insert;H_ENTER 50000000
		ibmveth;ibmveth:poll;tce_free;H_PUT_TCE 900000
		ibmveth;ibmveth:start_xmit;H_SEND_LOGICAL_LAN 500000
		ibmveth;ibmveth:start_xmit;tce_build;H_PUT_TCE 100000
	EOF
	flamegraph stacks >graph.svg 2>complaints
	expect_eq complaints "$(cat complaints)" ''
	expect_match driver "$(cat graph.svg)" '<title>ibmveth \(1,500,000 ns, 2.91%\)'
}

test_a_name_is_one_frame()
{
	sample tables
	printf '%s\n' '8 1 a;b\0409 1 5120000' >>tables/hcall_prof/tasks
	lparprof hcalls --folded --by task --input tables | flamegraph >graph.svg
	expect_match task "$(cat graph.svg)" '<title>a\\073b 9 \(10,000,000 ns'
}

use_tool jq perl systemd
use_monitoring
run_tests
