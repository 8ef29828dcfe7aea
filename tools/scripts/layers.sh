#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# layers.sh module BUILD NAME     the objects of a built module, in the order of its Kbuild
# layers.sh folders BUILD DIR...  the objects in these folders of BUILD, lowest layer first
#
# Prints each use of a symbol from a higher layer, and each circle among the objects.

set -euo pipefail

# Turns "LAYER OBJECT" lines into "USER DEFINER" lines, and complains of upward uses.
uses()
{
	while read -r layer object; do
		"${NM:-nm}" -gP "$object" | sed "s|^|$layer $object |"
	done | awk '
		$4 == "U" { users[++count] = $2; symbols[count] = $3 }
		$4 != "U" { definer[$3] = $2 }
		{ layer[$2] = $1 }
		END {
			if (!NR) { print "no objects to check" >"/dev/stderr"; exit 1 }
			for (i = 1; i <= count; i++) {
				if (!(symbols[i] in definer)) continue
				other = definer[symbols[i]]
				print users[i], other
				if (layer[other] <= layer[users[i]]) continue
				print users[i] " uses " symbols[i] " of " other \
					", which is in a higher layer" >"/dev/stderr"
				failed = 1
			}
			exit failed
		}'
}

cd "$2"
case $1 in
module)
	xargs -n 1 <"$3/$3.mod" | cat -n
	;;
folders)
	for ((layer = 3; layer <= $#; layer++)); do
		printf "$layer %s\n" "${!layer}"/*.o
	done
	;;
esac | uses | tsort >/dev/null
