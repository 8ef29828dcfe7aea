#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kselftest.sh [OPTION of boot.sh]... -- [COLLECTION | COLLECTION:PROGRAM]...
#
# Runs selftests in a guest, through the kernel's runner; by default every
# top-level collection.  ONLY=regex narrows the tests within shell programs, and
# SLOW=seconds replaces their time limits.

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

# The runner exits with 0 whatever the tests say.
relay()
{
	local line failed=0

	while IFS= read -r line; do
		[[ $line != 'not ok '* ]] || failed=1
		printf '%s\n' "$line"
	done
	return $failed
}

"$TOP/selftests/qemu/boot.sh" --timeout $((${SLOW:-0} * 4 + 1200)) \
	--silence "${SLOW:-180}" "${options[@]}" --run "$command" | relay
