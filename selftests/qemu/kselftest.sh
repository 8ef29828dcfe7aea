#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kselftest.sh [OPTION of boot.sh]... -- [COLLECTION | COLLECTION:PROGRAM]...
#
# Runs selftests in a guest, through the kernel's runner; by default every
# top-level collection.  ONLY=regex narrows the tests within shell programs, and
# SLOW=seconds replaces their time limits.  GCOV=y, for the debug kernel, keeps
# line counts for selftests/system/coverage.sh.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../tools/scripts/lib.sh"

options=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do
	options+=("$1")
	shift
done
[ $# = 0 ] || shift
if [ $# = 0 ]; then
	for settings in "$TOP"/selftests/*/settings; do
		set -- "$@" "$(basename "${settings%/*}")"
	done
fi

command="ONLY='${ONLY:-}' /kselftest/run_kselftest.sh ${SLOW:+-o $SLOW}"
for name; do
	case $name in
	*:*) command+=" -t $name" ;;
	*) command+=" -c $name" ;;
	esac
done

command+='; . /kselftest/machine.sh; no_leaks'

# The counts come out as text, behind the tests' own.
counts=/dev/null
if [ -n "${GCOV:-}" ]; then
	build=$CACHE/build/guest-debug-gcov
	counts=$(mktemp)
	trap 'rm "$counts"' EXIT
	command+=" && cd /sys/kernel/debug/gcov$build && for f in \$(find . -name '*.gcda'); do
		mkdir -p /tmp/gcov/\${f%/*} && cat \$f >/tmp/gcov/\$f
	done && tar -czC /tmp/gcov . | base64 | sed 's/^/gcov /'"
fi

# The runner exits with 0 whatever the tests say.
relay()
{
	local line failed=0

	while IFS= read -r line; do
		case $line in
		'gcov '*) echo "${line#* }" >>"$counts" ;;
		'not ok '*) failed=1 ;&
		*) printf '%s\n' "$line" ;;
		esac
	done
	return $failed
}

status=0
"$TOP/selftests/qemu/boot.sh" --timeout $((${SLOW:-0} * 4 + 1200)) \
	--silence "${SLOW:-180}" "${options[@]}" --run "$command" | relay || status=$?
# They replace those of the last run of the same tests.
if [ -s "$counts" ]; then
	mkdir -p "$build/gcov"
	name=$(cksum <<<"${options[*]} $command" | cut -d' ' -f1)
	base64 -d "$counts" >"$build/gcov/$name.tar.gz"
fi
exit $status
