#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The page of a made-up day at 10 s, on this host: its size, and how soon it is written and drawn.

# shellcheck source=selftests/lparprof/page/lib.sh
. "$(dirname "$0")/../../lparprof/page/lib.sh"

TESTS=$TOP/selftests/lparprof/page
use_chromium
begin_bench "$TESTS/troubled.c"

echo '<!doctype html><link rel="icon" href="data:,">' >empty.html
echo "page.empty.open $(node "$TESTS/opening.cjs" empty.html) ms the floor: an empty page"
for cpus in 64 2048; do
	troubled.test $cpus "$MIDNIGHT" 8640 $cpus
	read -r ns _ < <(./timed page.html lparprof --html --input $cpus)
	echo "page.$cpus.write $((ns / 1000000)) ms to write a day of $cpus CPUs"
	echo "page.$cpus.size $(($(stat -c %s page.html) / 1000)) kB its size"
	echo "page.$cpus.open $(node "$TESTS/opening.cjs" page.html) ms until it is drawn"
done
