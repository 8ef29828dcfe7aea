#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Two guests' exports, through Debian's node_exporter and Prometheus.  Each server
# listens on a port of the loopback address that the kernel picks.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

MONITORING=$TOP/tools/monitoring

# serve NAME COMMAND...: its address is then in the file NAME.address.
serve()
{
	"${@:2}" --web.listen-address=127.0.0.1:0 >"$1.log" 2>&1 &
	servers+=($!)
	patiently grep -s 'Listening on' "$1.log"
	sed -n 's/.*Listening on.* address=\(127.0.0.1:[0-9]*\).*/\1/p' "$1.log" >"$1.address"
}

# api PATH [PARAMETER=VALUE]...
api()
{
	local arguments=() pair

	for pair in "${@:2}"; do
		arguments+=(--data-urlencode "$pair")
	done
	curl -sSG --noproxy '*' --fail-with-body "${arguments[@]}" \
		"http://$(cat "$fleet/server.address")/api/v1/$1"
}

# instances QUERY [TIME]: those that it has results for.
instances()
{
	api query "query=$1" "time=${2:-}" |
		jq -r '[.data.result[].metric.instance] | unique | join(" ")'
}

is_on_both()
{
	[ "$(instances "$1" 2>/dev/null)" = 'sick well' ]
}

# publish before|after
publish()
{
	local guest

	for guest in sick well; do
		cp "$guest/$1.prom" "$guest/textfiles/new"
		mv "$guest/textfiles/new" "$guest/textfiles/lparprof.prom"
	done
}

# guest NAME STALL_MS OPTION...
guest()
{
	"$TOP/selftests/qemu/boot.sh" "${@:3}" --run "sh /kselftest/lparprof/busy.sh $2" |
		unpack "$1"
	mkdir "$1/textfiles"
	serve "$1" prometheus-node-exporter --collector.disable-defaults --collector.textfile \
		"--collector.textfile.directory=$1/textfiles"
}

start_fleet()
{
	guest sick 1000 --cpu power9
	guest well 0 --cpu power8
	publish before
	cat >prometheus.yml <<-EOF
		global: { scrape_interval: 1s, evaluation_interval: 1s }
		rule_files: [$MONITORING/alerts.yml]
		scrape_configs:
		  - job_name: node
		    static_configs:
		      - { targets: ['$(cat sick.address)'], labels: { instance: sick } }
		      - { targets: ['$(cat well.address)'], labels: { instance: well } }
	EOF
	serve server prometheus --config.file=prometheus.yml --storage.tsdb.path=data
	patiently is_on_both 'count_over_time(lparprof:rtas_slow_calls[5m]) > 2'
	calm=$(date +%s.%N)
	publish after
	patiently is_on_both 'changes(lparprof_enabled_seconds_total[5m] offset 3s) > 0'
}

test_node_exporter_takes_every_line()
{
	local guest

	is_on_both 'node_textfile_scrape_error == 0' || fail "$(cat "$fleet"/{sick,well}.log)"
	for guest in sick well; do
		api query "query={__name__=~'lparprof_.*',instance='$guest'}" >series
		expect_eq "series of $guest" "$(jq '.data.result | length' series)" \
			"$(grep -vc '^#' "$fleet/$guest/after.prom")"
	done
}

test_a_known_load_arrives_exactly()
{
	is_on_both 'lparprof_hcall_errors_total{call="0xf0f0"} == 20' ||
		fail 'not 20 errors on both'
}

test_every_panel_has_data()
{
	local query panels=0

	while read -r query; do
		query=${query//\$instance/.+}
		expect_match "$query" "$(instances "${query//\$__rate_interval/5m}")" 'sick|well'
		panels=$((panels + 1))
	done < <(jq -r '.panels[].targets[].expr' "$MONITORING/dashboard.json")
	expect_eq queries $panels "$(grep -c '"expr"' "$MONITORING/dashboard.json")"
	expect_eq "the dashboard's instances" \
		"$(api label/instance/values 'match[]=lparprof_info' |
		jq -c .data)" '["sick","well"]'
}

test_every_rule_runs_on_metrics_that_exist()
{
	local metric

	api rules | jq '.data.groups[].rules[]' >each
	expect_eq health "$(jq -r .health each | sort -u)" ok
	for metric in $(jq -r .query each | grep -o 'lparprof[_:][a-z_]*' | sort -u); do
		expect_match "$metric" "$(instances "$metric")" 'sick|well'
	done
}

# Five minutes after the calm, "offset 5m" is the calm, and the last sample still stands.
test_the_stall_alerts_for_its_guest_alone()
{
	local query

	query=$(api rules | jq -r '.data.groups[].rules[] | select(.name == "LparRtasStall").query')
	expect_eq alerts "$(instances "$query" $((${calm%.*} + 300)))" sick
}

host_packages curl jq
use_monitoring
mkdir -p "$CACHE/run"
fleet=$(mktemp -d "$CACHE/run/fleet.XXXXXX")
servers=()
trap 'kill "${servers[@]}" || true; wait; rm -rf "$fleet"' EXIT
cd "$fleet"
start_fleet
cd "$OLDPWD"
run_tests
