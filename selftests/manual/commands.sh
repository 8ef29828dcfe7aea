#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Prints each command of the manual that runs lparprof or loads a module, for
# selftests/lparprof/recipes.sh.  Where a page shows the table that it gives, a tab
# and that table's headings follow.

set -euo pipefail
cd "$(dirname "$0")/../.."

{
	awk 'function is_ours(text) { return text ~ /^(lparprof( |$)|modprobe .)|modules-load\.d/ }
		prompted { print prompted (/^[A-Z]+  / ? "\t" $0 : ""); prompted = "" }
		/^```/ { inside = !inside; next }
		inside && sub(/^[$#] /, "") && is_ours($0) { prompted = $0; next }
		inside { sub(/^sudo /, ""); sub(/ +# .*/, ""); if (is_ours($0)) print; next }
		{
			gsub(/`sudo /, "`")
			n = split($0, part, "`")
			for (i = 2; i <= n; i += 2)
				if (is_ours(part[i]))
					print part[i]
		}' README.md docs/*.md | grep -vx 'lparprof: .*'
	sed -n '/^\.SH EXAMPLES/,/^\.SH/{ s/\\-/-/g; s/^\.B //p }' tools/lparprof/lparprof.8
} | tr -s ' ' | LC_ALL=C sort -u
