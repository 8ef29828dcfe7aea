#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# --by with several words, and the filters, against dimensions.txt.

# shellcheck source=selftests/lparprof/host/lib.sh
. "$(dirname "$0")/lib.sh"

make_tables()
{
	[ ! -d tables ] || return 0
	sample tables
	unpack tables/hcall_prof <"$HERE/dimensions.txt"
	add_column tables/hcall_prof/cpus core 0 4
	add_column tables/hcall_prof/cpus node 0 2
	printf '%s_elapsed_tb %s\n' services 2560000000 paths 2560000000 places 2560000000 \
		stacks 1024000000 stack_places 1024000000 >>tables/hcall_prof/info
}

# rows FILTER VIEW [OPTION]...
rows()
{
	make_tables
	query "[.$2[] | $1]" "${@:2}" --input tables
}

# calls OPTION...: the hcalls that they let through.
calls()
{
	rows .calls hcalls "$@" | jq 'add // 0'
}

test_each_dimension_gives_a_column_of_its_name()
{
	expect_eq comm "$(rows '[.comm, .calls, .calls_per_s]' hcalls -c enter --by comm)" \
		'[["postgres",450,90],["dd",50,10]]'
	expect_eq cgroup "$(rows .cgroup hcalls -c enter --by cgroup)" \
		'["/system.slice/db2.service","/system.slice/db2.service/backup"]'
	expect_eq driver "$(rows '[.driver, .calls]' hcalls -c put_tce --by driver)" \
		'[["ibmveth",940],["scsi_mod",60]]'
	expect_eq stack \
		"$(rows '[.stack, .calls, .calls_per_s]' hcalls --by stack | jq -c '.[1]')" \
		'["sys_sendto;ibmveth:xmit;tce_build",42,21]'
	expect_eq core "$(rows '[.core, .calls, .max_ns]' hcalls -c enter --by core)" \
		'[[4,600,117188],[0,400,199998]]'
	expect_eq node "$(rows '[.node, .calls]' hcalls -c enter --by node)" '[[2,600],[0,400]]'
}

test_any_two_go_together_however_they_are_typed()
{
	local all=(comm cgroup driver stack core node) first second want

	want=$(rows '[.node, .comm, .calls]' hcalls --by node,comm)
	expect_eq rows "$want" '[[0,"postgres",400],[2,"dd",50],[2,"postgres",50]]'
	expect_eq twice "$(rows '[.node, .comm, .calls]' hcalls --by comm --by node)" "$want"
	expect_eq loosely "$(rows '[.node, .comm, .calls]' hcalls --by 'Node, COMM,node,')" "$want"
	for first in "${!all[@]}"; do
		for second in "${all[@]:first+1}"; do
			lparprof hcalls -i tables --csv --by "${all[first]},$second" \
				-o "${all[first]},$second" 2>/dev/null >out
			expect_match "${all[first]},$second" \
				"$(sed -n '2s/"[^"]*"/text/g; 2p' out)" '^[^,]+,[^,]+$'
		done
	done
}

test_totals_add_up_the_calls_of_a_service()
{
	make_tables
	expect_eq totals "$(query '.totals[0] | [.cgroup, .calls, .total_ns]' hcalls --by cgroup \
		-i tables)" '["/system.slice/db2.service",550,45100000]'
	expect_eq 'of one hcall' \
		"$(query '[.totals[].calls]' hcalls --by comm -c enter -i tables)" \
		'[450,50]'
}

test_a_cgroup_is_named_as_people_know_it()
{
	local name

	for name in /system.slice/db2.service{,/} system.slice/db2.service db2.service db2 \
		/sys/fs/cgroup{,/systemd,/pids}/system.slice/db2.service \
		{0:,4:pids}:/system.slice/db2.service '*/db2.service' 'db?.service'; do
		expect_eq "$name" "$(calls --cgroup "$name")" 600
	done
	expect_eq 'not at the top' "$(calls --cgroup /db2.service)" 0
	expect_eq 'a part of a name' "$(calls --cgroup db)" 0
	expect_eq root "$(calls --cgroup /) $(calls --cgroup /sys/fs/cgroup/)" '3 3'
	expect_eq container "$(calls --cgroup 3f2a9c0d1e4b)" 30
	expect_eq "systemd's escape" "$(calls --cgroup 'systemd\x2dfsck.slice')" 7
	expect_eq 'our escape' "$(calls --cgroup 'systemd\134x2dfsck.slice')" 7
	expect_eq two "$(calls --cgroup backup,/) $(calls --cgroup backup --cgroup /)" '53 53'
}

test_the_other_filters()
{
	expect_eq comm "$(calls --comm 'post*, dd')" 600
	expect_eq 'a space' "$(calls --comm 'web content')" 20
	expect_eq 'a comma' "$(calls --comm 'a,b;c')" 7
	expect_eq 'longer than the kernel keeps' "$(calls --comm containerd-shim-runc-v2)" 30
	expect_eq driver "$(calls --driver scsi-mod) $(calls --driver kernel)" '60 450'
	expect_eq stack "$(calls --stack xmit) $(calls --stack 'vfs_*') $(calls --stack vfs)" \
		'42 60 0'
	expect_eq core "$(calls --core 1-4 -c enter) $(calls --node 0 -c enter)" '600 400'
	expect_eq 'all of them' "$(calls --comm postgres --cgroup db2 --driver ibmveth \
		--stack xmit --core 4 --node 2 --cpu 1)" 30
	expect_eq 'with a grouping' "$(rows '[.syscall, .calls]' hcalls --by syscall --cgroup db2 \
		--driver ibmveth)" '[["sendto",40]]'
	expect_eq 'among the tasks' "$(rows .pid hcalls --by task --comm dd)" '[600]'
}

test_rtas_calls_have_the_same_dimensions()
{
	expect_eq cgroup "$(rows '[.name, .cgroup, .total_ns]' rtas --by cgroup | jq -c '.[0]')" \
		'["event-scan","/system.slice/rtas_errd.service",1000000000]'
	expect_eq 'node and stack' "$(rows '[.node, .stack]' rtas --by node,stack)" \
		'[[2,"sys_write;ics_rtas_set_affinity;rtas_call"]]'
	expect_eq filter "$(rows '[.name, .calls]' rtas --comm irqbalance)" '[["ibm,set-xive",4]]'
	expect_eq 'another CPU' "$(rows .name rtas --cpu 0)" '[]'
}

test_folded_stacks_are_whole_and_a_name_adds_no_frame()
{
	make_tables
	expect_eq stacks \
		"$(lparprof hcalls -i tables --by stack --driver ibmveth --folded 2>notes)" \
		'sys_sendto;ibmveth:xmit;tce_build;H_PUT_TCE 42000'
	expect_match comm "$(lparprof hcalls -i tables --by stack,comm --folded 2>notes)" \
		'^a,b\\073c;sys_write;.*;tce_build;H_PUT_TCE 60000$'
	lparprof hcalls -i tables --by cgroup,stack --folded 2>notes | flamegraph >graph.svg
	expect_match graph "$(cat graph.svg)" 'scsi_mod:scsi_dma_map \(60,000 ns'
}

test_a_narrow_terminal_keeps_the_inner_end_of_a_stack()
{
	make_tables
	script -qc 'stty cols 80; lparprof hcalls -i tables --by stack' /dev/null >out
	expect_match stack "$(cat out)" ' ~.*scsi_dma_map;tce_build.?$'
}

test_an_interval_subtracts_unless_a_table_began_afresh()
{
	make_tables
	cp -r tables later
	sed -i 's/^\(hcall 8 dd [^ ]*\) 50 /\1 57 /' later/hcall_prof/services
	sed -i 's/^services_elapsed_tb .*/services_elapsed_tb 3072000000/' later/hcall_prof/info
	cp -r tables earlier
	expect_eq more "$(lparprof hcalls --by comm -i tables --csv -o comm,calls,calls_per_s \
		-- cp -rT later tables 2>notes | sed 1d)" dd,7,7
	cp -rT earlier tables
	echo services_generation 1 >>later/hcall_prof/info
	expect_match afresh "$(lparprof hcalls --by comm -i tables --csv -o comm,calls \
		-- cp -rT later tables 2>notes)" '^dd,57$'
	expect_match note "$(cat notes)" 'cleared in mid-interval'
}

test_what_a_figure_leaves_out_is_said()
{
	make_tables
	expect_match children "$(lparprof hcalls -i tables -p 500)" 'no child processes'
	expect_match span "$(lparprof hcalls -i tables --by stack)" \
		'the 2.00s at detail=3, of 10.0s'
	echo 'lost.services 5' >>tables/hcall_prof/info
	expect_match 'a full table' "$(lparprof hcalls -i tables --comm nobody)" \
		'^Nothing of this kind is on record, but hcall_inst lost some'
	echo '8 - sh 9000 512000' >>tables/hcall_prof/tasks
	expect_match 'no pid' "$(lparprof hcalls -i tables --by task)" 'sums short processes'
}

test_what_cannot_be_answered_is_refused()
{
	make_tables
	expect_error 64 'no table can answer --by device together with --by cgroup' \
		hcalls -i tables --by cgroup,device
	expect_error 64 'no table can answer --pid together with --by stack' \
		hcalls -i tables --by stack -p 1
	expect_error 64 "did you mean 'cgroup'" hcalls -i tables --by comm,cgruop
	expect_error 64 'names nothing' hcalls -i tables --by ,
	expect_error 64 'names nothing' hcalls -i tables --comm ''
	expect_error 64 "--node: 'x' is not a list" hcalls -i tables --node x
	expect_error 64 'none of the nodes 1 was online' rtas -i tables --node 1
	expect_error 64 'takes no --cgroup' hcalls -i tables --slowest --cgroup db2
	expect_error 64 'no table has histograms of RTAS calls by comm' rtas -i tables -H --by comm
	expect_error 64 'not by both at once' cpus -i tables --by core --by node
	expect_error 65 'has no figures by cgroup' hcalls -i "$HERE/format-1.json" --by cgroup
	expect_error 65 'does not say which core' hcalls -i "$HERE/format-1.json" --by core
}

use_tool jq bsdutils
use_monitoring
run_tests
