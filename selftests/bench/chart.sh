#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# chart.sh >FILE.svg: draw what selftests/bench/bars names, from the results of
# the last "make bench".

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../tools/scripts/lib.sh"

results=("$CACHE"/bench/*.txt)
[ -e "${results[0]}" ] || die "no results; run 'make bench' first"

table_rows "$TOP/selftests/bench/bars" | awk -v licence="$(sed -n '2s/^#//p' "$0")" '
	function text(x, style, words) {
		svg = svg sprintf("<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y, style, words)
	}
	# Each panel has a scale of its own.
	function panel(  i, width) {
		for (i = 1; i <= bars; i++) {
			y += 20
			width = 1 + 400 * cost[i] / most
			text(250, "text-anchor=\"end\"", label[i])
			svg = svg sprintf("<rect x=\"260\" y=\"%d\" width=\"%d\" ", y - 12, width)
			svg = svg sprintf("height=\"15\" fill=\"%s\"/>\n", colour[i])
			text(266 + width, "", cost[i])
		}
		bars = most = 0
	}
	FILENAME != "-" { value[$1] = $2; next }
	$1 == "title" { panel(); y += 34; $1 = ""; text(10, "font-weight=\"bold\"", $0); next }
	!($2 in value && $3 in value) {
		print "chart.sh: no result for " $2 " or " $3 >"/dev/stderr"
		exit missing = 1
	}
	{
		colour[++bars] = $1 == "ours" ? "#1b6ac9" : "#9aa0a6"
		cost[bars] = value[$2] - value[$3]
		most = cost[bars] > most ? cost[bars] : most
		$1 = $2 = $3 = ""
		label[bars] = $0
	}
	END {
		if (missing)
			exit 1
		panel()
		print "<!--" licence " -->"
		printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" "
		printf "height=\"%d\" font-family=\"sans-serif\" font-size=\"13\">\n", y + 16
		printf "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n", svg
	}' "${results[@]}" -
