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
	! make -C "$TOP" demo "SCRIPT=$PWD/script" CPU=power8 SMP=3 >output 2>&1 ||
		fail "make ignored the status"
	for line in '^hcall_inst ' '^3$' '^6\.12\.' 'Error 7$'; do
		expect_match output "$(cat output)" "$line"
	done
}

test_demo_ends_with_figures_from_real_work()
{
	make -C "$TOP" demo KERNEL=5.10 CPU=power8 >output 2>&1
	expect_match kernel "$(cat output)" 'BOOT +Linux 5\.10\.'
	expect_match report "$(cat output)" '^CPUS +HYPERVISOR'
	expect_match cpu0 "$(grep -A 1 'hcall_inst/cpu0' output)" '^[0-9]+ [0-9]+ [0-9]+ [0-9]+$'
	expect_match disk "$(cat output)" '^264 H_SEND_CRQ [0-9]{3}'
	expect_match network "$(cat output)" '^288 H_SEND_LOGICAL_LAN [0-9]{3}'
	grep -A 9 '^{"title":"Hcalls"' "$(sed -n 's/^Open this page.*: //p' output)" |
		grep -q H_ENTER || fail 'the page has no chart of the memory work'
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

# The runner, in a tree whose only quick jobs are those of selftests/fake/jobs.
fake_tree()
{
	mkdir -p tools/scripts selftests/{qemu,fake} cache/run/logs
	cp "$TOP/tools/scripts/lib.sh" tools/scripts
	cp "$TOP/selftests/run.sh" selftests
	cp "$TOP/VERSION" .
	echo 'full guest --cpu power9' >selftests/qemu/guests
}

test_the_tally_counts_every_way_to_fail()
{
	fake_tree
	cat >selftests/fake/jobs <<-'EOF'
	quick good printf 'ok 1 a\nok 2 b # SKIP why\n'
	quick bad printf '# not ok 1 a\nnot ok 1 selftests: x: y\n'
	quick died printf '# ok 1 a\nnot ok 1 selftests: x: y # TIMEOUT\n'
	quick status echo ok 1 a; false
	quick silent true
	EOF
	CACHE=$PWD/cache expect_failure 1 '^3 passed, 4 failed, 1 skipped$' selftests/run.sh quick
}

test_a_resumed_run_repeats_only_what_has_not_passed()
{
	fake_tree
	cat >selftests/fake/jobs <<-'EOF'
	quick good echo >>good; echo ok 1
	quick mended test -e mended && echo ok 1
	EOF
	export CACHE=$PWD/cache
	expect_failure 1 '^1 passed, 1 failed' selftests/run.sh quick
	RESUME=y expect_failure 1 '^1 passed, 1 failed' selftests/run.sh quick
	touch mended
	expect_match resumed "$(RESUME=y selftests/run.sh quick)" '^2 passed, 0 failed'
	expect_eq runs "$(wc -l <good)" 1
	selftests/run.sh quick
	expect_eq "runs, started afresh" "$(wc -l <good)" 2
}

test_the_longest_job_starts_first()
{
	fake_tree
	printf 'quick %s echo ok 1\n' short long new >selftests/fake/jobs
	echo 9 0 0 >cache/run/logs/short.time
	echo 10 0 0 >cache/run/logs/long.time
	expect_eq order "$(JOBS=1 CACHE=$PWD/cache selftests/run.sh quick 2>&1 |
		awk '$1 == "RUN" { print $2 }' | xargs)" 'new long short'
}

test_lint_checks_a_file_again_when_it_changes()
{
	local lint=("$TOP/tools/scripts/lint.sh" style "$PWD/file.sh")

	{ echo '#!/bin/sh' && sed -n 2p "$TOP/.ci/run"; } >file.sh
	"${lint[@]}"
	# shellcheck disable=SC2016 # the finding
	echo 'echo $1' >>file.sh
	expect_failure 1 'not ok . shellcheck' "${lint[@]}"
	expect_failure 1 'not ok . shellcheck' "${lint[@]}"
}

# object PATH DEFINES [USES]
object()
{
	mkdir -p "${1%/*}"
	echo "extern int ${3:-$2}[]; int $2[1]; int *use_$2 = ${3:-$2};" | gcc -c -xc -o "$1" -
}

test_lint_finds_a_use_against_the_layers_and_a_circle()
{
	local layers=("$TOP/tools/scripts/layers.sh" folders .)

	object low/a.o a
	object high/b.o b a
	"${layers[@]}" low high
	expect_failure 1 'high/b.o uses a of low/a.o, which is in a higher' "${layers[@]}" high low
	object high/c.o c d
	object high/d.o d c
	expect_failure 1 'loop' "${layers[@]}" low high
}

# report_of ROW: the coverage report, had a guest left just that row for a line of a file.
report_of()
{
	mkdir -p cache/run/coverage
	echo "lockprof/main.c $*" >cache/run/coverage/guest
	CACHE=$PWD/cache "$TOP/selftests/coverage/report.sh"
}

test_the_coverage_report_lists_lines_and_fails_nothing()
{
	local sum report

	read -r sum _ < <(cksum "$TOP/lockprof/main.c")
	report=$(report_of "$sum" 1 1)
	expect_eq "all run" "$report" 'lockprof: 1 of 1 lines'
	report=$(report_of "$sum" 1 0)
	expect_match "not run" "$report" 'main.c:1: not executed: // SPDX'
	report=$(report_of $((sum + 1)) 1 1)
	expect_eq stale "$report" 'lockprof/main.c: changed since it was counted'
}

# program RUNNER TEXT: a test program that has that text besides one good test.
program()
{
	printf '. %s\n%s\n{\n\t:\n}\n%b\nrun_tests\n' "$1" 'test_good()' "$2" >program
}

test_a_test_that_would_not_run_fails_both_runners()
{
	local runner shell text source

	source=$("$TOP/tools/scripts/kernel.sh" --source)
	mkdir kselftest
	cp "$source/tools/testing/selftests/kselftest/ktap_helpers.sh" kselftest/
	cp "$TOP"/selftests/{lib,machine}.sh .
	touch run_kselftest.sh
	export ONLY=nothing
	for runner in "bash $TOP/selftests/tap.sh" "dash ./lib.sh"; do
		shell=${runner%% *}
		for text in 'test_x() {\n:\n}' 'test_x() { :; }' 'test_x ()\n{ :; }' \
			'\ttest_x()\n{ :; }' 'test_X()\n{ :; }' 'test_x() \n{ :; }' \
			'test_good()\n{ :; }'; do
			program "${runner#* }" "$text"
			expect_failure 1 '^not ok .* test_(x|X|good) would not run' "$shell" program
		done
	done
}

run_tests
