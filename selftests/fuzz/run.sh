#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# run.sh NAME SEEDS CLANG-ARGUMENT...
#
# Builds a libFuzzer target from the sources and flags that follow, under ASan and
# UBSan, and runs it for FUZZ_SECONDS (600) from the inputs in the directory SEEDS.
# fuzz.h has the entry.  Prints TAP.  The corpus and a failing input stay in the cache.

# shellcheck source=tools/scripts/lib.sh
. "$(dirname "$0")/../../tools/scripts/lib.sh"

[ $# -ge 3 ] || die "usage: run.sh NAME SEEDS CLANG-ARGUMENT..."
name=$1 seeds=$2 dir=$CACHE/fuzz/$1
shift 2

host_packages clang libclang-rt-dev
mkdir -p "$dir/corpus"
: >"$dir/log"
logged "$dir/log" clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	-iquote "$TOP/selftests/fuzz" -o "$dir/fuzzer" "$@"

echo 1..1
if "$dir/fuzzer" "-max_total_time=${FUZZ_SECONDS:-600}" -timeout=60 -max_len=16384 \
	"-artifact_prefix=$dir/" "$dir/corpus" "$seeds" >>"$dir/log" 2>&1; then
	grep -a '^#[0-9]*.DONE' "$dir/log" | sed 's/^#/# /'
	echo "ok 1 fuzz $name"
else
	tail -n 50 "$dir/log" | sed 's/^/# /'
	echo "not ok 1 fuzz $name"
	exit 1
fi
