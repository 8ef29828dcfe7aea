#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# lint.sh style [FILE...]   checkpatch, kernel-doc and shellcheck; all files by default
# lint.sh modules KERNEL [SUITE]
#                           the modules with W=1 and sparse against that kernel, and their
#                           layers; with that Debian suite's sparse, if the host's is too old
# lint.sh command           the command with sparse, and its layers
# lint.sh page              the scripts of --html with eslint and tsc --checkJs
#
# Prints TAP.  Several of these programs exit with 0 when they object, so any
# output is a failure.  What has passed is not checked again until it changes.

# shellcheck source=tools/scripts/npm.sh
. "$(dirname "$0")/npm.sh"
# shellcheck source=tools/scripts/debian.sh
. "$(dirname "$0")/debian.sh"

number=0 failed=0

# silent NAME COMMAND...
silent()
{
	local output

	if output=$("${@:2}" 2>&1) && [ -z "$output" ]; then
		echo "ok $((++number)) $1"
	else
		echo "# ${output//$'\n'/$'\n'# }"
		echo "not ok $((++number)) $1"
		failed=1
		return 1
	fi
}

# each NAME REGEX RULES COMMAND...: run it on the files whose names match, but for those
# that have passed since they or the text RULES last changed.
each()
{
	local passed sums stale

	passed=$CACHE/build/lint-style/$1-$(cksum <<<"$3" | cut -d' ' -f1)
	mkdir -p "${passed%/*}"
	touch "$passed"
	sums=$(printf '%s\n' "${files[@]}" | { grep -E "$2" || true; } | xargs -r -d '\n' sha1sum |
		{ grep -vxFf "$passed" || true; })
	mapfile -t stale < <(cut -s -d' ' -f3- <<<"$sums")
	if [ ${#stale[@]} = 0 ]; then
		silent "$1" true
	elif silent "$1" "${@:4}" "${stale[@]}"; then
		echo "$sums" >>"$passed"
	fi
}

# A loop macro cannot help naming its variable more than once, and libzstd chose its names.
# shellcheck disable=SC2317 # silent runs it
kernel_style()
{
	local file line rest

	{
		perl "$1/checkpatch.pl" --no-tree --strict --terse --no-summary --show-types \
			--typedefsfile tools/scripts/typedefs -f "${@:2}" 2>&1 || true
	} | while IFS=: read -r file line rest; do
		[[ $rest != *'CamelCase: <ZSTD_'* ]] || continue
		if [[ $rest != *MACRO_ARG_REUSE* ]] ||
			! sed -n "${line}p" "$file" | grep -q '^#define for_each_'; then
			echo "$file:$line:$rest"
		fi
	done
}

style()
{
	local scripts rules sourced

	host_packages perl shellcheck
	scripts=$(tools/scripts/kernel.sh --source)/scripts
	files=("$@")
	[ $# -gt 0 ] || mapfile -t files < <(find . -name .git -prune -o -name .cache -prune -o \
		-type f -printf '%P\n' | sort)

	rules=$(cat tools/scripts/{lint.sh,typedefs} && cksum "$scripts"/{checkpatch.pl,kernel-doc})
	# A script's findings depend on the files that it sources, which are not executable.
	sourced=$(find selftests tools -name '*.sh' ! -perm -100 -exec cksum {} + | sort)

	each checkpatch '\.(c|h|S|sh|py)$|(Kbuild|Kconfig|Makefile)$' "$rules" \
		kernel_style "$scripts"
	each kernel-doc '\.[ch]$' "$rules" perl "$scripts/kernel-doc" -none -Wall
	each shellcheck '\.(sh|bash)$|/init$|^\.ci/run$' "$rules $sourced" shellcheck -x -f gcc
}

modules()
{
	local kernel build=$CACHE/build/lint-${1//\//_} goals=(modules) module sparse=sparse

	if [ -n "${2:-}" ]; then
		once "$PKG/sysroot/sparse" "$2" debian_programs "$2" "$PKG/sysroot/sparse" sparse
		sparse=$PKG/sysroot/sparse/usr/bin/sparse
	else
		host_packages sparse
	fi
	kernel=$(tools/scripts/kernel.sh "$1")
	# A kernel that is only prepared has no symbols to link against.
	[ -e "$kernel/build/Module.symvers" ] ||
		goals=(hcall_inst/hcall_inst.o lockprof/lockprof.o perfmon/perfmon.o)
	# Only what is compiled is checked, so objects are kept only from runs that passed.
	[ ! -e "$build/passed" ] || find "$build" -name '*.o' -newer "$build/passed" -delete
	[ -e "$build/passed" ] || rm -rf "$build"
	silent "W=1 and sparse on $1" env -u MAKEFLAGS ARCH=powerpc "CROSS_COMPILE=$CROSS" \
		KCFLAGS=-g0 tools/scripts/modules.sh "$kernel/build" "$build" \
		-s "-j$(nproc)" W=1 C=1 "CHECK=$sparse" "${goals[@]}" || return 0
	touch "$build/passed"
	for module in hcall_inst lockprof perfmon; do
		silent "the layers of $module" env "NM=${CROSS}nm" tools/scripts/layers.sh module \
			"$build" $module || true
	done
}

the_command()
{
	local build=$CACHE/build/lint-command

	host_packages gcc libc6-dev make pkgconf sparse lib{json-c,ncurses,kmod,pfm4,zstd}-dev
	mkdir -p "$build"
	logged "$build/log" env -u MAKEFLAGS make -C tools/lparprof "O=$build" CFLAGS=-O0 LIVE=y
	silent "sparse on the command" env -u MAKEFLAGS make -sC tools/lparprof LIVE=y sparse ||
		true
	# shellcheck disable=SC2046 # a word for each folder
	silent "the layers of the command" tools/scripts/layers.sh folders "$build" \
		$(sed -n 's/^LAYERS := //p' tools/lparprof/Makefile) || true
}

# Both tools look for their packages beside the sources, so they get a copy of those.
page()
{
	local build=$CACHE/build/lint-page modules

	modules=$(node_tools)
	rm -rf "$build"
	mkdir -p "$build/tests"
	cp "$PAGE"/*.{js,mjs,json} "$build/"
	cp selftests/lparprof/page/*.cjs "$build/tests/"
	ln -s "$modules" "$build/node_modules"
	cd "$build"
	silent eslint "$modules/.bin/eslint" . || true
	silent "tsc --checkJs" "$modules/.bin/tsc" --checkJs || true
}

cd "$TOP"
case ${1:-} in
style) style "${@:2}" ;;
modules) modules "${@:2}" ;;
command) the_command ;;
page) page ;;
*) die "usage: lint.sh style [FILE...] | modules KERNEL [SUITE] | command | page" ;;
esac
echo "1..$number"
exit $failed
