#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The harness fails whatever it must, and passes on a script's own status.

# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../tap.sh"

boot()
{
	"$TOP/selftests/qemu/boot.sh" --smp 1 --dir "$PWD/guest" "$@"
}

test_demo_runs_a_script_and_returns_its_status()
{
	printf '\xef\xbb\xbf#!/bin/sh\r\nlsmod\r\nnproc\r\nuname -r\r\nexit 7\r\n' >script
	! make -C "$TOP" demo "SCRIPT=$PWD/script" KERNEL=6.1 CPU=power8 SMP=3 >output 2>&1 ||
		fail "make ignored the status"
	for line in '^hcall_inst ' '^3$' '^6\.1\.' 'Error 7$'; do
		expect_match output "$(cat output)" "$line"
	done
}

test_demo_ends_with_figures_from_real_work()
{
	make -C "$TOP" demo >output
	expect_match cpu0 "$(grep -A 1 'hcall_inst/cpu0' output)" '^[0-9]+ [0-9]+ [0-9]+ [0-9]+$'
	expect_match disk "$(cat output)" '^264 H_SEND_CRQ [0-9]{3}'
	expect_match network "$(cat output)" '^288 H_SEND_LOGICAL_LAN [0-9]{3}'
}

# Without the panics that usually follow, so that the log alone must tell.
test_a_warning_fails()
{
	expect_failure 125 'failed.*WARNING: .*misbehave' \
		boot --append panic_on_warn=0 --run 'modprobe misbehave how=warn; true'
}

test_an_oops_fails()
{
	expect_failure 125 'failed.*BUG: .*NULL' boot --run 'modprobe misbehave how=oops; true'
}

test_a_hang_fails()
{
	expect_failure 125 'failed.*it hung' boot --silence 10 --run 'modprobe misbehave how=hang'
	expect_failure 125 'failed.*it hung' boot --timeout 1 --run true
}

test_no_verdict_fails()
{
	expect_failure 125 'failed.*no verdict' boot --run 'poweroff -f'
}

test_bad_options_are_refused()
{
	expect_failure 1 "no kernel '5.4'; there are: 5.10 6.1" boot --kernel 5.4 --run true
	expect_failure 1 "no CPU 'power7'" boot --cpu power7 --run true
	expect_failure 1 "'0' is not a number of CPUs" boot --smp 0 --run true
	expect_failure 1 "no hypervisor 'xen'" boot --hypervisor xen --run true
	expect_failure 1 'only the radix MMU' boot --hypervisor kvm --cpu power8 --run true
	expect_failure 1 "it has no 'vmlinux'" boot --kernel "$PWD" --run true
	expect_failure 1 'missing: no such script' boot missing
}

test_the_tally_counts_every_way_to_fail()
{
	mkdir -p tools/scripts selftests/{qemu,fake}
	cp "$TOP/tools/scripts/lib.sh" tools/scripts
	cp "$TOP/selftests/run.sh" selftests
	echo 'full guest --cpu power9' >selftests/qemu/guests
	cat >selftests/fake/jobs <<-'EOF'
	quick good printf 'ok 1 a\nok 2 b # SKIP why\n'
	quick bad printf '# not ok 1 a\nnot ok 1 selftests: x: y\n'
	quick died printf '# ok 1 a\nnot ok 1 selftests: x: y # TIMEOUT\n'
	quick status echo ok 1 a; false
	quick silent true
	EOF
	CACHE=$PWD/cache expect_failure 1 '^3 passed, 4 failed, 1 skipped$' selftests/run.sh quick
}

# report_of ROW: the coverage report, had a guest left just that row for a line of a file.
report_of()
{
	mkdir -p cache/run/coverage
	echo "lockprof/main.c $*" >cache/run/coverage/guest
	CACHE=$PWD/cache "$TOP/selftests/coverage/report.sh"
}

test_coverage_passes_only_when_every_line_has_run()
{
	local sum

	read -r sum _ < <(cksum "$TOP/lockprof/main.c")
	report_of "$sum" 1 1 >output
	expect_eq report "$(cat output)" 'ok 1 lockprof: 1 of 1 lines'
	expect_failure 1 'main.c:1: not executed' report_of "$sum" 1 0
	expect_failure 1 'main.c: changed since' report_of $((sum + 1)) 1 1
}

run_tests
