# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For the command's tests on the host.  They run a build under ASan and UBSan.

# shellcheck source=selftests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../tap.sh"
# shellcheck source=tools/scripts/debian.sh
. "$TOP/tools/scripts/debian.sh"

HERE=$TOP/selftests/lparprof/host
SOURCE=$TOP/tools/lparprof
SANITIZED=$CACHE/build/tools-sanitized
STRICT=$CACHE/build/tools-strict

tool_packages()
{
	host_packages gcc libc6-dev make pkgconf libjson-c-dev libncurses-dev libkmod-dev \
		libpfm4-dev libzstd-dev "$@"
}

# build_tool DIR [ARGUMENT of make]...
build_tool()
{
	mkdir -p "$1"
	logged "$1/log" flock "$1.lock" \
		env -u MAKEFLAGS make -C "$SOURCE" "-j$(nproc)" "O=$1" "${@:2}"
}

build_sanitized()
{
	build_tool "$SANITIZED" \
		'CFLAGS=-O1 -g -Werror -fsanitize=address,undefined -fno-sanitize-recover=all' "$@"
}

# As a distribution would build it, with the code that only POWER runs, and no sanitizer.
build_strict()
{
	build_tool "$STRICT" LIVE=y CPPFLAGS=-D_FORTIFY_SOURCE=2 LDFLAGS=-Wl,-z,now \
		"CFLAGS=-O2 -Werror -Wlogical-op -Wduplicated-cond -Wpointer-arith -Wcast-align"
}

# use_tool PACKAGE...: put it on PATH, and install what else the tests need.
use_tool()
{
	tool_packages "$@"
	build_sanitized all
	export PATH=$SANITIZED:$PATH TZ=UTC LC_ALL=C.UTF-8
	export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
}

# begin_bench [PROGRAM.c]: puts an optimised build and PROGRAM.test on PATH, and goes to a
# folder that has ./timed and is removed at the end.
# shellcheck disable=SC2120 # it is optional
begin_bench()
{
	local tools=$CACHE/build/tools

	tool_packages
	build_tool "$tools" all ${1:+"PROGRAM=$1" "$tools/$(basename "$1" .c).test"}
	export PATH=$tools:$PATH TZ=UTC
	mkdir -p "$CACHE/run"
	work=$(mktemp -d "$CACHE/run/$(basename "$0" .sh).XXXXXX")
	trap 'rm -rf "$work"' EXIT
	cd "$work" || exit
	gcc -O2 -o timed "$TOP/selftests/lparprof/timed.c"
}

# patiently COMMAND...: wait until it succeeds.  Tries are counted, not seconds, so that
# a busy machine gets longer.
patiently()
{
	local tries=3000

	until "$@" >/dev/null; do
		if [ $((tries -= 1)) = 0 ]; then
			echo "gave up on: $*" >&2
			return 1
		fi
		sleep 0.02
	done
}

# unpack DIR: the lines behind each "== NAME" of the input become that file.
unpack()
{
	mkdir -p "$1"
	awk -v dir="$1" '/^== / { file = dir "/" $2; next } file { print >file }'
}

# sample DIR: a folder of tables with round figures.  512 ticks are a microsecond.
sample()
{
	unpack "$1/hcall_prof" <"$HERE/tables.txt"
}

# sample_history DIR PART...: a recording from 2026-12-25 03:00:00 UTC on; see make_history.c.
sample_history()
{
	build_sanitized "PROGRAM=$HERE/make_history.c" "$SANITIZED/make_history.test"
	make_history.test "$1" 1798167600 "${@:2}"
}

# add_column FILE NAME VALUE...: a last column; rows beyond the values get 0.
add_column()
{
	awk -v cells="${*:2}" 'BEGIN { split(cells, cell) }
		{ print $0, (NR in cell) ? cell[NR] : 0 }' "$1" >column
	mv column "$1"
}

# query FILTER ARGUMENT...: a part of the command's JSON, on one line.
query()
{
	lparprof "${@:2}" --json >query.json || fail "lparprof ${*:2}: status $?"
	jq -c "$1" query.json
}

# expect_error STATUS REGEX ARGUMENT...: that status, one line of error, and no output.
expect_error()
{
	local status=0

	lparprof "${@:3}" >stdout 2>stderr || status=$?
	expect_eq "status of lparprof ${*:3} ($(cat stderr))" $status "$1"
	expect_eq "lines of error from lparprof ${*:3}" "$(wc -l <stderr)" 1
	expect_match "lparprof ${*:3}" "$(cat stderr)" "^lparprof: .*$2"
	[ ! -s stdout ] || fail "lparprof ${*:3} printed: $(cat stdout)"
}

# Prometheus, node_exporter and flamegraph.pl, in the cache: installed, two of them would
# start as services.
use_monitoring()
{
	local packages=(prometheus prometheus-node-exporter libdevel-nytprof-perl)

	once "$PKG/monitoring" "${packages[*]}" \
		debian_unpack host "$HOST_ARCH" "$PKG/monitoring" "${packages[@]}"
	PATH=$PATH:$PKG/monitoring/usr/bin
}

# flamegraph [OPTION]...
# shellcheck disable=SC2120 # they are optional
flamegraph()
{
	perl "$PKG/monitoring/usr/share/perl5/Devel/NYTProf/flamegraph.pl" --countname ns "$@"
}

subcommands()
{
	lparprof --help | sed -n '/^Views:/,/^Options:/s/^  \([a-z]*\) .*/\1/p'
}
