#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# assets.sh [DIR]
#
# Fetches uPlot, the chart library that "lparprof --html" embeds, and copies it to DIR if
# one is given.  A tree from the source tarball has it already.

# shellcheck source=tools/scripts/npm.sh
. "$(dirname "$0")/npm.sh"

# The first script is the source of the second, which a source package must have.
FILES=(LICENSE uPlot.iife.js uPlot.iife.min.js uPlot.min.css)

fetch_uplot()
{
	say FETCH uPlot
	npm_install "$1" --omit=dev
	cp "$1"/node_modules/uplot/{LICENSE,dist/uPlot.{iife.js,iife.min.js,min.css}} "$1/"
}

uplot=$PAGE/uplot
if [ ! -d "$uplot" ]; then
	uplot=$PKG/uplot
	once "$uplot" "$(lock_sum) ${FILES[*]}" fetch_uplot "$uplot"
fi
[ $# = 0 ] || install -D -m 644 -t "$1" "${FILES[@]/#/$uplot/}"
